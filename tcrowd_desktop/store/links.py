"""Workers' personal links."""

from tcrowd_desktop.store.database import Database


def tokens(db: Database) -> dict[str, str]:
    """By the worker's name."""
    return dict(db.execute("SELECT w.name, l.token FROM link l JOIN worker w ON w.id = l.worker ORDER BY w.id"))


def owner(db: Database, token: str) -> str | None:
    return db.value("SELECT w.name FROM link l JOIN worker w ON w.id = l.worker WHERE l.token = ?", token)


def add(db: Database, worker: int, token: str) -> None:
    db.execute("INSERT INTO link (worker, token) VALUES (?, ?)", worker, token)


def remove(db: Database, worker: int) -> bool:
    return db.execute("DELETE FROM link WHERE worker = ?", worker).rowcount > 0


def item_key(db: Database, item: int) -> str | None:
    return db.value("SELECT key FROM item WHERE id = ?", item)
