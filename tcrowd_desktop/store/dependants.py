"""The tables whose rows depend on a question, its labels or an item's text. Every edit and undo iterates this list."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.domain.questions import NOT_APPLICABLE
from tcrowd_desktop.store.database import Database, id_list


class Source(Enum):
    """Who produced a table's values, which decides what an edit may do to them."""

    WORKER = auto()
    OPERATOR = auto()
    MODEL = auto()  # can be computed or imported again, so it is withdrawn where it cannot follow an edit
    HISTORY = auto()  # no longer counts, and is converted to text where it cannot follow an edit


@dataclass(frozen=True)
class ValueTable:
    """A table with the columns `item`, `question` and `value`."""

    name: str
    source: Source
    key: str = "item"  # the columns that identify a row within one question
    is_result: bool = False  # whether a row settles its task
    probability_column: str = ""  # the probability that `value` is correct


VALUE_TABLES = (
    ValueTable("answer", Source.WORKER, key="item, worker"),
    ValueTable("past_answer", Source.HISTORY),
    ValueTable("known", Source.OPERATOR, is_result=True),
    ValueTable("spot_check", Source.OPERATOR, is_result=True),
    ValueTable("prediction", Source.MODEL, key="item, model", probability_column="score"),
    ValueTable("accepted", Source.MODEL, is_result=True, probability_column="confidence"),
    ValueTable("suggestion", Source.MODEL),
)
CURRENT_VALUE_TABLES = tuple(table for table in VALUE_TABLES if table.source is not Source.HISTORY)
MODEL_VALUE_TABLES = tuple(table for table in VALUE_TABLES if table.source is Source.MODEL)
# All tables with the columns `item` and `question`.
TASK_TABLE_NAMES = (*(table.name for table in VALUE_TABLES), "skip", "handout_task", "note", "practice_answer")


class ValueRow(NamedTuple):
    item: int
    table: str
    id: int
    value: float
    source: Source


def list_value_rows(db: Database, question: int, items: Ints | None = None) -> set[ValueRow]:
    """A question's current values other than "not applicable", for `items` or for all items."""
    item_filter = "" if items is None else "AND item IN (SELECT value FROM json_each(:items))"
    sql = f"SELECT item, id, value FROM {{}} WHERE question = :question AND value != {NOT_APPLICABLE} {item_filter}"
    parameters = {"question": question, "items": None if items is None else id_list(items)}
    return {
        ValueRow(item, table.name, id_, value, table.source)
        for table in CURRENT_VALUE_TABLES
        for item, id_, value in db.execute(sql.format(table.name), **parameters)
    }


def delete_value_row(db: Database, row: ValueRow) -> None:
    db.execute(f"DELETE FROM {row.table} WHERE id = ?", row.id)


def withdraw_unfit_model_values(db: Database, question: int, low: float, high: float, is_optional: bool) -> None:
    """Delete the models' values that are outside `low` to `high`, or "not applicable" unless `is_optional`."""
    for table in MODEL_VALUE_TABLES:
        db.execute(
            f"""DELETE FROM {table.name} WHERE question = ?
                AND iif(value = {NOT_APPLICABLE}, NOT ?, value NOT BETWEEN ? AND ?)""",
            *(question, is_optional, low, high),
        )
