"""What workers and the operator tell each other about items. Items and workers are ids here.

Comments and skip reasons stay with their answers and skips. One that the operator has read is also copied to `note`.
"""

import time

import numpy as np

from tcrowd_desktop.store.database import Database

_MESSAGES = """
    SELECT item, worker, comment AS text, max(time) AS time, 'comment' AS kind FROM (
        SELECT item, worker, comment, time FROM answer WHERE comment != '' UNION ALL
        SELECT item, worker, comment, time FROM past_answer WHERE comment != '' AND why != 'corrected')
    GROUP BY item, worker, comment
    UNION ALL SELECT item, worker, reason, max(time), 'skip' FROM skip GROUP BY item, worker, reason"""
_ABOUT = "FROM note n WHERE (n.item, n.worker) = (m.item, m.worker)"
_IS_READ = f"EXISTS (SELECT 1 {_ABOUT} AND NOT n.from_operator AND n.text = m.text)"


def inbox(db: Database, unread_only: bool) -> dict[str, np.ndarray]:
    """Workers' comments and skips, newest first, each with the operator's latest reply on that item."""
    return db.array(
        {
            "time": float,
            "worker": object,
            "item": object,
            "kind": object,
            "text": object,
            "read": bool,
            "reply": object,
        },
        f"""SELECT m.time, w.name, i.key, m.kind, m.text, {_IS_READ} AS read,
                   ifnull((SELECT n.text {_ABOUT} AND n.from_operator ORDER BY n.id DESC), '')
            FROM ({_MESSAGES}) m JOIN worker w ON w.id = m.worker JOIN item i ON i.id = m.item
            WHERE NOT (? AND read) ORDER BY m.time DESC""",
        unread_only,
    )


def mark_messages_read(db: Database, item: int | None, worker: int | None) -> int:
    """None stands for all. Returns how many were unread."""
    return db.execute(
        f"""INSERT INTO note (item, worker, from_operator, text, time, read)
            SELECT item, worker, 0, text, time, 1 FROM ({_MESSAGES}) m
            WHERE item = ifnull(?, item) AND worker = ifnull(?, worker) AND NOT {_IS_READ} ORDER BY time""",
        item,
        worker,
    ).rowcount


def add(db: Database, item: int, worker: int, text: str) -> None:
    sql = "INSERT INTO note (item, worker, from_operator, text, time) VALUES (?, ?, 1, ?, ?)"
    db.execute(sql, item, worker, text, time.time())


def list_for_worker(
    db: Database, worker: int, is_read: bool, max_count: int = -1
) -> list[tuple[int, str, str, float, str]]:
    """The operator's notes to a worker, newest first: id, item key, text, time, and the worker's words before it."""
    return db.execute(
        f"""SELECT m.id, i.key, m.text, m.time,
                   ifnull((SELECT n.text {_ABOUT} AND NOT n.from_operator AND n.id < m.id ORDER BY n.id DESC), '')
            FROM note m JOIN item i ON i.id = m.item
            WHERE m.worker = ? AND m.from_operator AND m.read = ? ORDER BY m.id DESC LIMIT ?""",
        *(worker, is_read, max_count),
    ).fetchall()


def mark_read(db: Database, worker: int, notes: list[int]) -> None:
    db.execute_many("UPDATE note SET read = 1 WHERE id = ? AND worker = ?", [(id_, worker) for id_ in notes])


def of_item(db: Database, item: int, worker: int) -> list[str]:
    """All that the operator has told a worker about an item, in a note or with a hand-out, oldest first."""
    rows = db.execute(
        """SELECT text, time FROM note WHERE item = :item AND worker = :worker AND from_operator
           UNION SELECT h.note, h.created FROM handout_task t CROSS JOIN handout h ON h.id = t.handout
           WHERE t.item = :item AND h.worker = :worker AND h.note != '' AND h.state != 'recalled' ORDER BY 2""",
        item=item,
        worker=worker,
    )
    return list(dict.fromkeys(text for text, _ in rows))


def guidelines_seen(db: Database, worker: int) -> str | None:
    return db.value("SELECT guidelines_seen FROM worker WHERE id = ?", worker)


def put_guidelines_seen(db: Database, worker: int, seen: str) -> None:
    db.execute("UPDATE worker SET guidelines_seen = ? WHERE id = ?", seen, worker)
