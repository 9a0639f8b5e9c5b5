"""Answers, gold and decisions. Items, questions and workers are ids here."""

import time
from collections.abc import Iterable, Sequence

import numpy as np

from tcrowd_desktop.store import blocks
from tcrowd_desktop.store.database import Database

_COLUMNS = "item, question, worker, value, time, seconds, origin, comment"
_KEPT = f"{_COLUMNS}, suggested"  # in the history
Answer = tuple[int, int, int, float, float, float | None, str, str]


def add(db: Database, answers: Iterable[Answer]) -> None:
    db.execute_many(f"INSERT INTO answer ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", answers)


def add_columns(db: Database, columns: Sequence[np.ndarray]) -> None:
    """Many answers, as one array per field of `Answer`. NaN is stored as NULL."""
    db.insert_columns(f"answer ({_COLUMNS})", columns)


def replaced(db: Database) -> set[tuple[int, int, int, float | str]]:
    """The (item, question, worker, value) of every answer that was corrected."""
    return set(db.execute("SELECT item, question, worker, ifnull(text, value) FROM past_answer"))


def retire(db: Database, keys: Iterable[tuple[int, int, int]]) -> None:
    """Move the current answers for these (item, question, worker) to the history, to make room for corrections."""
    keys, match = list(keys), "FROM answer WHERE item = ? AND question = ? AND worker = ?"
    db.execute_many(f"INSERT INTO past_answer (answer, {_KEPT}) SELECT id, {_KEPT} {match}", keys)
    db.execute_many(f"DELETE {match}", keys)


def current(db: Database, item: int, worker: int) -> dict[int, tuple[float, str]]:
    """One worker's value and comment for each question of an item."""
    rows = db.execute("SELECT question, value, comment FROM answer WHERE item = ? AND worker = ?", item, worker)
    return {question: (value, comment) for question, value, comment in rows}


def notes(db: Database) -> dict[str, np.ndarray]:
    """Every answer's origin and comment, oldest first. Only the unusual ones are read."""
    ids = np.concatenate([part["id"].copy() for part in blocks.answers_after(db, 0)])
    usual = str(db.value("SELECT origin FROM answer WHERE id = ?", ids[len(ids) // 2]) if len(ids) else "")
    sql = "SELECT id, CAST(origin AS TEXT), CAST(comment AS TEXT) FROM answer WHERE origin != ? OR comment != ''"
    found = db.array({"id": int, "origin": object, "comment": object}, sql, usual)
    texts = {"origin": np.array([usual], object).repeat(len(ids)), "comment": np.full(len(ids), "", object)}
    for name, column in texts.items():
        column[ids.searchsorted(found["id"])] = found[name]
    return texts


def add_skips(db: Database, skips: Iterable[tuple[int, int, int, str, float]]) -> int:
    """Rows are (item, question, worker, reason, time). Returns how many were new."""
    sql = "INSERT OR IGNORE INTO skip (item, question, worker, reason, time) VALUES (?, ?, ?, ?, ?)"
    return db.execute_many(sql, skips).rowcount


def put_known(
    db: Database, values: Iterable[tuple[int, int, float]], is_gold: bool, explanation: str = "", adopted: bool = False
) -> int:
    """Fix tasks (item, question, value). An earlier explanation stays with its value. Returns how many changed.
    `adopted` says that the values come from the answers, and not from the operator."""
    rows, now = np.array(list(values), object).reshape(-1, 3), time.time()
    return db.insert_columns(
        "known (item, question, value, is_gold, time, explanation, adopted)",
        [
            *rows.T,
            *(np.full(len(rows), each, object) for each in (is_gold, now, explanation, now if adopted else None)),
        ],
        """ON CONFLICT (item, question) DO UPDATE
           SET value = excluded.value, is_gold = excluded.is_gold, time = excluded.time,
               adopted = iif(value = excluded.value AND adopted ISNULL, NULL, excluded.adopted),
               practice = practice AND excluded.is_gold,
               explanation = iif(value = excluded.value AND excluded.explanation = '',
                                 explanation, excluded.explanation)
           WHERE value != excluded.value OR is_gold != excluded.is_gold
                 OR excluded.explanation NOT IN ('', explanation)""",
    )


def put_spot_checks(db: Database, values: Iterable[tuple[int, int, float | None]]) -> None:
    """Rows are (item, question, value), with None where the operator could not tell."""
    now = time.time()
    db.execute_many(
        """INSERT INTO spot_check (item, question, value, time) VALUES (?, ?, ?, ?)
           ON CONFLICT (item, question) DO UPDATE SET value = excluded.value, time = excluded.time""",
        ((*row, now) for row in values),
    )
