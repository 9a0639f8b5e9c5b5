"""The tasks whose correct value a worker has been shown. Items, questions and workers are ids here.

A disclosure cannot be taken back, so the table is outside undo, survives a restore and has no foreign keys.
"""

from collections.abc import Iterable

from tcrowd_desktop.store.database import Database

type Disclosure = tuple[int, int, int]  # item, question, worker


def add(db: Database, disclosures: Iterable[Disclosure]) -> int:
    """Returns the number of new rows."""
    sql = "INSERT OR IGNORE INTO disclosure (item, question, worker) VALUES (?, ?, ?)"
    return db.execute_many(sql, disclosures).rowcount


def list_all(db: Database) -> list[Disclosure]:
    return db.execute("SELECT item, question, worker FROM disclosure ORDER BY id").fetchall()


def find_questions(db: Database, item: int, worker: int) -> set[int]:
    rows = db.execute("SELECT question FROM disclosure WHERE item = ? AND worker = ?", item, worker)
    return {question for (question,) in rows}


def copy_question(db: Database, source: int, target: int) -> None:
    sql = """INSERT OR IGNORE INTO disclosure (item, question, worker)
             SELECT item, ?, worker FROM disclosure WHERE question = ?"""
    db.execute(sql, target, source)
