"""Hand-outs. Items, questions and workers are ids here."""

import time
from collections.abc import Sequence

import numpy as np

from tcrowd_desktop.store.database import Database


def add(
    db: Database, worker: int, deadline: float, tasks: Sequence[np.ndarray], note: str = "", asks_again: bool = False
) -> int:
    """Reserve tasks, as columns of item, question and gain, in the order to answer. Returns the hand-out's id."""
    sql = "INSERT INTO handout (worker, created, deadline, note, asks_again) VALUES (?, ?, ?, ?, ?) RETURNING id"
    handout = db.value(sql, worker, time.time(), deadline, note, asks_again)
    db.insert_columns("handout_task (handout, item, question, gain)", [np.full(len(tasks[0]), handout), *tasks])
    return handout


def close_all_finished(db: Database) -> None:
    for (worker,) in db.execute("SELECT DISTINCT worker FROM handout WHERE state = 'open'").fetchall():
        close_finished(db, worker)


def recall_all(db: Database, worker: int) -> None:
    db.execute("UPDATE handout SET state = 'recalled' WHERE state = 'open' AND worker = ?", worker)


def close_finished(db: Database, worker: int) -> None:
    db.execute(  # tasks are answered in order, so the search for an open one starts at the end
        """UPDATE handout SET state = 'done' WHERE state = 'open' AND worker = ?
           AND (SELECT u.id FROM unanswered_task u WHERE u.handout = handout.id ORDER BY u.id DESC) ISNULL""",
        worker,
    )


def listing(db: Database, most_closed: int) -> dict[str, np.ndarray]:
    """Every open hand-out and the latest closed ones, newest first."""
    columns = {"id": int, "worker": object, "created": float, "deadline": float, "state": object}
    return db.array(
        columns | {"tasks": int, "answered": int, "skipped": int, "items": int, "items_left": int},
        """SELECT h.id, w.name, h.created, h.deadline, h.state, count(*), count(a.id),
                  count(s.id) FILTER (WHERE a.id IS NULL), count(DISTINCT t.item),
                  count(DISTINCT t.item) FILTER (WHERE a.id IS NULL AND s.id IS NULL)
           FROM handout h JOIN worker w ON w.id = h.worker JOIN handout_task t ON t.handout = h.id AND NOT t.ruled_out
           LEFT JOIN answer a ON (a.item, a.question, a.worker) = (t.item, t.question, h.worker)
           LEFT JOIN skip s ON (s.item, s.question, s.worker) = (t.item, t.question, h.worker)
           WHERE h.id IN (SELECT id FROM handout WHERE state = 'open' UNION ALL
                          SELECT * FROM (SELECT id FROM handout WHERE state != 'open' ORDER BY id DESC LIMIT ?))
           GROUP BY h.id ORDER BY h.id DESC""",
        most_closed,
    )


def find_open(db: Database, handout: int) -> tuple[str, float] | None:
    """The worker's name, and the deadline."""
    sql = "SELECT name, deadline FROM handout h JOIN worker w ON w.id = h.worker WHERE h.id = ? AND state = 'open'"
    return db.execute(sql, handout).fetchone()


def unanswered(db: Database, handout: int) -> dict[str, np.ndarray]:
    """By item key and question name, in order."""
    return db.array(
        {"item": object, "question": object, "gain": float},
        """SELECT i.key, q.name, t.gain FROM unanswered_task u JOIN handout_task t ON t.id = u.id
           JOIN item i ON i.id = u.item JOIN question q ON q.id = u.question WHERE u.handout = ? ORDER BY u.id""",
        handout,
    )


def newest(db: Database) -> int:
    return db.value("SELECT max(id) FROM handout")


def set_deadline(db: Database, handout: int, deadline: float) -> None:
    db.execute("UPDATE handout SET deadline = ? WHERE id = ?", deadline, handout)


def close(db: Database, handout: int, state: str) -> None:
    db.execute("UPDATE handout SET state = ? WHERE id = ?", state, handout)
