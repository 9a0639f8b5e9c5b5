"""The team's own models, and what they predict. Items and questions are ids here."""

from collections.abc import Iterable, Mapping

import numpy as np

from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.domain.predictions import Model
from tcrowd_desktop.store.database import Database, id_list

# `prediction.probabilities` holds these, so that it follows labels that are renamed or reordered.
PROBABILITY = np.dtype([("label", "<i8"), ("probability", "<f4")])


def load(db: Database) -> dict[int, Model]:
    """By id, oldest first."""
    rows = db.execute("SELECT id, name, version, excluded FROM model ORDER BY id")
    return {id_: Model(str(name), str(version), bool(excluded)) for id_, name, version, excluded in rows}


def add(db: Database, model: Model) -> int:
    db.execute(
        "INSERT INTO model (name, version, excluded) VALUES (?, ?, ?)", model.name, model.version, model.excluded
    )
    return db.value("SELECT max(id) FROM model")


def exclude(db: Database, model: int, excluded: bool) -> None:
    db.execute("UPDATE model SET excluded = ? WHERE id = ?", excluded, model)


def delete(db: Database, model: int) -> None:
    db.execute("DELETE FROM prediction WHERE model = ?", model)
    db.execute("DELETE FROM model WHERE id = ?", model)


def packed(probabilities: Mapping[int, float]) -> bytes | None:
    """From probabilities by label id."""
    return np.array([*probabilities.items()], PROBABILITY).tobytes() if probabilities else None


def put_predictions(db: Database, rows: Iterable[tuple[int, int, int, float, float, bytes | None]]) -> None:
    """Rows are (model, item, question, value, score or NaN, `packed` probabilities)."""
    db.execute_many(
        """INSERT INTO prediction (model, item, question, value, score, probabilities) VALUES (?, ?, ?, ?, ?, ?)
           ON CONFLICT (item, question, model) DO UPDATE
           SET value = excluded.value, score = excluded.score, probabilities = excluded.probabilities""",
        rows,
    )


def predictions(db: Database) -> dict[str, np.ndarray]:
    columns = {"model": int, "item": int, "question": int, "value": float, "score": float, "probabilities": object}
    return db.array(columns, f"SELECT {', '.join(columns)} FROM prediction ORDER BY id")


def accept(db: Database, rows: Iterable[tuple[int, int, float, float]]) -> None:
    """Rows are (item, question, value, confidence)."""
    db.execute_many(
        """INSERT INTO accepted (item, question, value, confidence) VALUES (?, ?, ?, ?)
           ON CONFLICT (item, question) DO UPDATE SET value = excluded.value, confidence = excluded.confidence""",
        rows,
    )


def withdraw(db: Database, tasks: Iterable[tuple[int, int]]) -> None:
    db.execute_many("DELETE FROM accepted WHERE item = ? AND question = ?", tasks)


def find_items_with_accepted(db: Database, items: Ints) -> Ints:
    sql = "SELECT DISTINCT item FROM accepted WHERE item IN (SELECT value FROM json_each(?))"
    return db.array({"item": int}, sql, id_list(items))["item"]


def withdraw_item(db: Database, item: int) -> None:
    db.execute("DELETE FROM accepted WHERE item = ?", item)


def suggestions(db: Database, item: int, worker: int) -> dict[int, float]:
    """What the worker has been shown, by question."""
    return dict(db.execute("SELECT question, value FROM suggestion WHERE item = ? AND worker = ?", item, worker))


def add_suggestions(db: Database, rows: Iterable[tuple[int, int, int, float]]) -> None:
    """Rows are (item, question, worker, value)."""
    db.execute_many("INSERT OR IGNORE INTO suggestion (item, question, worker, value) VALUES (?, ?, ?, ?)", rows)
