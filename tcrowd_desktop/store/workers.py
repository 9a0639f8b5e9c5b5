"""Workers and reputation classes."""

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.domain.team import Reputation, Role, Worker
from tcrowd_desktop.store.database import Database


def load(db: Database) -> tuple[Ints, tuple[Worker, ...]]:
    rows = db.execute(
        """SELECT w.id, w.name, role, paused, excluded, r.name, capacity, cost, prior_accuracy, prior_answers
           FROM worker w LEFT JOIN reputation r ON r.id = w.reputation ORDER BY w.id"""
    )
    return _built(tuple(rows))


@lru_cache(maxsize=1)  # read after every answer, and seldom different
def _built(rows: tuple[tuple[Any, ...], ...]) -> tuple[Ints, tuple[Worker, ...]]:
    workers = (Worker(row[1], Role(row[2]), bool(row[3]), bool(row[4]), *row[5:]) for row in rows)
    return np.array([row[0] for row in rows], int), tuple(workers)


def reputations(db: Database) -> tuple[Reputation, ...]:
    rows = db.execute("SELECT name, error, group_errors FROM reputation ORDER BY id")
    return tuple(Reputation(name, error, json.loads(groups)) for name, error, groups in rows)


def add(db: Database, names: Iterable[str], role: Role = Role.PERSON) -> None:
    db.execute_many("INSERT INTO worker (name, role) VALUES (?, ?)", ((name, role) for name in names))


def update(db: Database, id_: int, worker: Worker) -> None:
    db.execute(
        """UPDATE worker SET name = ?, role = ?, paused = ?, excluded = ?,
           reputation = (SELECT id FROM reputation WHERE name = ?), capacity = ?, cost = ?,
           prior_accuracy = ?, prior_answers = ? WHERE id = ?""",
        *(worker.name, worker.role, worker.paused, worker.excluded, worker.reputation, worker.capacity, worker.cost),
        *(worker.prior_accuracy, worker.prior_answers, id_),
    )


def outdated_by_merge(db: Database, source: int, target: int) -> list[tuple[int, int, int]]:
    """For each task that both answered, the earlier answer's (item, question, worker)."""
    return db.execute(
        """SELECT a.item, a.question, iif((a.time, a.id) < (b.time, b.id), a.worker, b.worker)
           FROM answer a JOIN answer b USING (item, question) WHERE a.worker = ? AND b.worker = ?""",
        source,
        target,
    ).fetchall()


def merge(db: Database, source: int, target: int) -> None:
    """Call once no task has an answer from both."""
    db.execute(  # of a task that is out to both, the hand-out with the later deadline keeps it
        """DELETE FROM handout_task WHERE id IN (
            SELECT id FROM (
                SELECT id, row_number() OVER (PARTITION BY item, question ORDER BY deadline DESC) AS place
                FROM unanswered_task WHERE worker IN (?, ?))
            WHERE place > 1)""",
        source,
        target,
    )
    for table in ("answer", "past_answer", "handout", "note"):
        db.execute(f"UPDATE {table} SET worker = ? WHERE worker = ?", target, source)
    for table in ("skip", "practice_answer"):
        db.execute(f"UPDATE OR IGNORE {table} SET worker = ? WHERE worker = ?", target, source)
    for table in ("skip", "practice_answer", "link"):
        db.execute(f"DELETE FROM {table} WHERE worker = ?", source)
    db.execute(
        """INSERT OR IGNORE INTO disclosure (item, question, worker)
           SELECT item, question, ? FROM disclosure WHERE worker = ?""",
        target,
        source,
    )
    db.execute("DELETE FROM worker WHERE id = ?", source)
