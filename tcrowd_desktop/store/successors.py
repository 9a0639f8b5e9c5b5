"""What became of merged and split labels, by id, for replies and packets that were made before the change."""

from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from tcrowd_desktop.store.database import Database

type IdTable = Literal["label", "question"]  # an option of a tick list is a row of `question`
ID_TABLES: tuple[IdTable, IdTable] = ("label", "question")


def load(db: Database, table: IdTable) -> dict[int, int | None]:
    """Maps each removed id to the id that it was merged into, or to None if it was split."""
    return dict(db.execute("SELECT old_id, new_id FROM successor WHERE id_table = ?", table))


def record(db: Database, table: IdTable, new_ids: Mapping[int, int | None]) -> None:
    """Earlier merges into a removed id follow it, so `load` never returns a chain."""
    rows = [(new_id, table, old_id) for old_id, new_id in new_ids.items()]
    db.execute_many("UPDATE successor SET new_id = ? WHERE id_table = ? AND new_id = ?", rows)
    db.execute_many("INSERT OR REPLACE INTO successor (new_id, id_table, old_id) VALUES (?, ?, ?)", rows)


def load_narrowed(db: Database, table: IdTable) -> dict[int, int]:
    """Maps each label that kept its name and id through a split to the first id that its latest split added.
    A form that had no id from there on offered the label in its wider meaning."""
    return dict(db.execute("SELECT old_id, max(first_new_id) FROM narrowed_label WHERE id_table = ? GROUP BY 1", table))


def record_narrowing(db: Database, table: IdTable, old_id: int, new_ids: Collection[int]) -> None:
    if new_ids:
        sql = "INSERT INTO narrowed_label (id_table, old_id, first_new_id) VALUES (?, ?, ?)"
        db.execute(sql, table, old_id, min(new_ids))


def predates_split(first_new_id: int | None, form_ids: Iterable[int], current_ids: Iterable[int]) -> bool:
    """Whether a form with the labels `form_ids` was made before the split that added `first_new_id`."""
    return first_new_id is not None and max(form_ids, default=0) < first_new_id <= max(current_ids)
