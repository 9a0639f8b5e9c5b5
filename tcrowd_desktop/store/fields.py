"""The layout of the items' fields."""

import json
from collections.abc import Sequence

from tcrowd_desktop.domain.layout import FieldLayout
from tcrowd_desktop.store.database import Database


def load(db: Database) -> tuple[FieldLayout, ...]:
    """The fields that the operator has laid out, in order."""
    rows = db.execute("SELECT name, visible, type, size, beside FROM field ORDER BY position")
    return tuple(
        FieldLayout(name, bool(visible), type_, size, bool(beside)) for name, visible, type_, size, beside in rows
    )


def names(db: Database, first_item: int = 0) -> list[str]:
    """Every field of the items whose id is `first_item` or higher, in the order of first appearance."""
    sql = "SELECT DISTINCT f.key FROM item i, json_each(i.content) f WHERE i.id >= ?"
    return [name for (name,) in db.execute(sql, first_item)]


def replace(db: Database, layout: Sequence[FieldLayout]) -> None:
    """A field keeps its row, so the undo log holds only the columns that change."""
    sql = "DELETE FROM field WHERE name NOT IN (SELECT value FROM json_each(?))"
    db.execute(sql, json.dumps([field.name for field in layout]))
    for position, field in enumerate(layout):
        put(db, field, position)


def reinsert(db: Database, field: FieldLayout, position: int) -> None:
    """Give the field a new row, which no earlier undo step refers to."""
    db.execute("DELETE FROM field WHERE name = ?", field.name)
    put(db, field, position)


def put(db: Database, field: FieldLayout, position: int) -> None:
    db.execute(
        """INSERT INTO field (name, position, visible, type, size, beside) VALUES (?, ?, ?, ?, ?, ?)
           ON CONFLICT (name) DO UPDATE SET position = excluded.position, visible = excluded.visible,
           type = excluded.type, size = excluded.size, beside = excluded.beside""",
        *(field.name, position, field.visible, field.type, field.size, field.beside),
    )
