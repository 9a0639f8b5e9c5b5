"""One worker's tasks, read without a snapshot, so the cost does not grow with the project's answers."""

import time
from collections.abc import Iterable

from tcrowd_desktop.store.database import Database


def worker_id(db: Database, name: str) -> int | None:
    return db.value("SELECT id FROM worker WHERE name = ?", name)


def open_handout(db: Database, worker: int) -> int:
    return db.value("SELECT max(id) FROM handout WHERE state = 'open' AND worker = ?", worker)


def name_today(db: Database, worker: int, handout: int) -> str | None:
    """The worker's name or, if they were merged into another, that of whoever has their hand-out."""
    sql = """SELECT name FROM worker WHERE id IN (:worker, (SELECT worker FROM handout WHERE id = :handout))
             ORDER BY id = :worker DESC"""
    return db.value(sql, worker=worker, handout=handout)


def item_id(db: Database, key: str) -> int | None:
    return db.value("SELECT id FROM item WHERE key = ?", key)


def open_items(db: Database, worker: int) -> list[tuple[int, str, list[int], float]]:
    """Each item's id, key, open questions and deadline, in the order they were handed out."""
    rows = db.execute(
        """SELECT i.id, i.key, group_concat(DISTINCT u.question), min(u.deadline)
           FROM unanswered_task u JOIN item i ON i.id = u.item
           WHERE u.worker = ? AND u.deadline > ? GROUP BY u.item ORDER BY min(u.id)""",
        worker,
        time.time(),
    )
    return [(id_, key, sorted(map(int, questions.split(","))), deadline) for id_, key, questions, deadline in rows]


def find_open_questions(db: Database, item: int, worker: int) -> list[int]:
    """The questions of an item that are in the worker's queue, ascending."""
    sql = "SELECT DISTINCT question FROM unanswered_task WHERE item = ? AND +worker = ? AND deadline > ? ORDER BY 1"
    return [question for (question,) in db.execute(sql, item, worker, time.time())]


def handed(db: Database, item: int, worker: int) -> set[int]:
    """The questions of an item that were ever handed to the worker, whatever became of the hand-out."""
    rows = db.execute(
        """SELECT t.question FROM handout_task t CROSS JOIN handout h ON h.id = t.handout
           WHERE t.item = ? AND h.worker = ?""",
        item,
        worker,
    )
    return {question for (question,) in rows}


def is_at_hand(db: Database, item: int, worker: int) -> bool:
    """Whether the worker has the item in their queue, or has answered or skipped it."""
    sql = """SELECT EXISTS (SELECT 1 FROM unanswered_task WHERE item = :item AND worker = :worker AND deadline > :now)
             OR EXISTS (SELECT 1 FROM answer WHERE item = :item AND worker = :worker)
             OR EXISTS (SELECT 1 FROM skip WHERE item = :item AND worker = :worker)"""
    return bool(db.value(sql, item=item, worker=worker, now=time.time()))


def stamps(db: Database, item: int, worker: int) -> dict[int, tuple[int, str]]:
    """The id and origin of the worker's current answer to each question of an item."""
    rows = db.execute("SELECT question, id, origin FROM answer WHERE item = ? AND worker = ?", item, worker)
    return {question: (id_, origin) for question, id_, origin in rows}


def corrected(db: Database, item: int, worker: int) -> set[tuple[int, float, str]]:
    """The question, value and comment of each answer that the worker has since replaced, if it still has a value."""
    sql = "SELECT question, value, comment FROM past_answer WHERE item = ? AND worker = ? AND text ISNULL"
    return set(db.execute(sql, item, worker))


def drop_skips(db: Database, keys: Iterable[tuple[int, int, int]], unless: str | None = None) -> None:
    """Keys are (item, question, worker). A skip whose reason is `unless` stays."""
    sql = "DELETE FROM skip WHERE item = ? AND question = ? AND worker = ? AND reason IS NOT ?"
    db.execute_many(sql, ((*key, unless) for key in keys))


def has_skipped(db: Database, item: int, worker: int) -> bool:
    return bool(db.value("SELECT 1 FROM skip WHERE item = ? AND worker = ?", item, worker))


def ruled_out(db: Database, item: int, worker: int) -> set[int]:
    """The questions of an item that the worker's own answers ruled out, and that have not gone to them again."""
    sql = """SELECT t.question FROM handout_task t CROSS JOIN handout h ON h.id = t.handout
             WHERE t.item = ? AND h.worker = ? GROUP BY t.question HAVING min(t.ruled_out)"""
    return {question for (question,) in db.execute(sql, item, worker)}


def rule_out(db: Database, keys: Iterable[tuple[int, int, int]]) -> int:
    sql = """UPDATE handout_task SET ruled_out = 1 WHERE item = ? AND question = ? AND NOT ruled_out
             AND (SELECT worker FROM handout WHERE id = handout) = ?"""
    return db.execute_many(sql, keys).rowcount


def mark_suggested(db: Database, keys: Iterable[tuple[int, int, int]]) -> None:
    sql = "UPDATE answer SET suggested = 1 WHERE item = ? AND question = ? AND worker = ? AND NOT suggested"
    db.execute_many(sql, keys)


def seconds_per_item(db: Database, worker: int, since: float) -> list[float | None]:
    """For each handed-out item that the worker has answered since then."""
    sql = """SELECT max(a.seconds) FROM handout h CROSS JOIN handout_task t ON t.handout = h.id
             CROSS JOIN answer a ON (a.item, a.question, a.worker) = (t.item, t.question, h.worker)
             WHERE h.worker = ? AND a.time >= ? GROUP BY a.item"""
    return [seconds for (seconds,) in db.execute(sql, worker, since)]
