"""Batches of items."""

import json
from collections.abc import Sequence

import numpy as np

from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.domain.snapshot import ItemBatch
from tcrowd_desktop.store.database import Database, id_list


def load(db: Database) -> tuple[Ints, tuple[ItemBatch, ...]]:
    """Their ids and the batches, oldest first."""
    rows = db.execute("SELECT id, name, priority, deadline, columns FROM batch ORDER BY id").fetchall()
    found = (
        ItemBatch(name, priority, deadline, tuple(json.loads(columns))) for _, name, priority, deadline, columns in rows
    )
    return np.array([row[0] for row in rows], int), tuple(found)


def ensure(db: Database, name: str, columns: Sequence[str] = ()) -> int:
    """The id of the batch of this name in any letter case. A new one is made, with `columns`, if there is none."""
    for id_, batch in zip(*load(db), strict=True):
        if batch.name.casefold() == name.casefold():
            return int(id_)
    return db.value("INSERT INTO batch (name, columns) VALUES (?, ?) RETURNING id", name, json.dumps(list(columns)))


def update(db: Database, id_: int, batch: ItemBatch) -> None:
    sql = "UPDATE batch SET name = ?, priority = ?, deadline = ? WHERE id = ?"
    db.execute(sql, batch.name, batch.priority, batch.deadline, id_)


def move_items(db: Database, items: Ints, batch: int | None) -> int:
    """Returns how many items changed their batch. A change that does this starts a new epoch."""
    sql = "UPDATE item SET batch = :batch WHERE id IN (SELECT value FROM json_each(:items)) AND batch IS NOT :batch"
    return db.execute(sql, batch=batch, items=id_list(items)).rowcount


def remove(db: Database, batch: int) -> None:
    """Its items stay, in no batch."""
    db.execute("UPDATE item SET batch = NULL WHERE batch = ?", batch)
    db.execute("DELETE FROM batch WHERE id = ?", batch)
