"""The practice round. Items, questions and workers are ids here."""

from collections.abc import Iterable

from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.store.database import Database, id_list


def choose(db: Database, items: Ints) -> int:
    """Make the gold of these items, and no other, the practice round. Returns how many tasks changed."""
    wanted = "(is_gold AND item IN (SELECT value FROM json_each(:items)))"
    return db.execute(f"UPDATE known SET practice = {wanted} WHERE practice != {wanted}", items=id_list(items)).rowcount


def tasks(db: Database, worker: int) -> list[tuple[str, int, bool | None]]:
    """Each practice task's item key and question, and whether the worker got it right, if they have tried."""
    return db.execute(
        """SELECT i.key, k.question, p.correct FROM known k JOIN item i ON i.id = k.item
           LEFT JOIN practice_answer p ON (p.item, p.question, p.worker) = (k.item, k.question, ?)
           WHERE k.practice ORDER BY k.item""",
        worker,
    ).fetchall()


def explanations(db: Database, item: int) -> dict[int, str]:
    """By question, for the item's practice tasks."""
    return dict(db.execute("SELECT question, explanation FROM known WHERE item = ? AND practice", item))


def is_exempt(db: Database, worker: int) -> bool:
    return bool(db.value("SELECT skips_practice FROM worker WHERE id = ?", worker))


def exempt(db: Database, workers: Ints) -> None:
    db.execute("UPDATE worker SET skips_practice = 1 WHERE id IN (SELECT value FROM json_each(?))", id_list(workers))


def add_answers(db: Database, rows: Iterable[tuple[int, int, int, bool]]) -> int:
    """Rows are (item, question, worker, correct). Only a first try counts. Returns how many were new."""
    sql = "INSERT OR IGNORE INTO practice_answer (item, question, worker, correct) VALUES (?, ?, ?, ?)"
    return db.execute_many(sql, rows).rowcount


def restart(db: Database, worker: int) -> None:
    db.execute("DELETE FROM practice_answer WHERE worker = ?", worker)
    db.execute("UPDATE worker SET skips_practice = 0 WHERE id = ?", worker)
