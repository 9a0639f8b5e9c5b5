"""Zooniverse's export of classifications."""

from collections.abc import Iterator
from typing import Any

from tcrowd_desktop.domain.batch import objects
from tcrowd_desktop.domain.import_choices import ImportChoices, Use
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.exchange.formats.records import parsed
from tcrowd_desktop.exchange.grids import text_of
from tcrowd_desktop.exchange.tables import TIME, WORKER, Builder, Cell, Key, Records, Table, ticked
from tcrowd_desktop.exchange.tools.common import NO_ENTRIES, answer_of, boxes_cell, sort_out_free_text

COLUMNS = (
    "classification_id",
    "user_name",
    "created_at",
    "gold_standard",
    "annotations",
    "subject_data",
    "subject_ids",
)
_PRIVATE = ("#", "!", "//")  # a subject's fields that volunteers do not see while they classify
_BOX = ("x", "y", "width", "height")


def recognises(records: Records) -> bool:
    return {"classification_id", "annotations", "subject_ids"} <= records.names


def read(records: Records, choices: ImportChoices) -> Table:
    built = Builder(records.origin)
    for line, row in records.rows:
        cells: dict[Key, Cell] = {(Use.ITEM, "subject_ids"): text_of(row["subject_ids"])}
        cells |= {WORKER: text_of(row.get("user_name") or row.get("user_id")), TIME: text_of(row.get("created_at"))}
        for subject in (parsed(row.get("subject_data")) or {}).values():
            for name, value in subject.items():
                if name != "retired":
                    cells[Use.HIDDEN if name.startswith(_PRIVATE) else Use.CONTENT, name] = text_of(value)
        use = Use.GOLD if fold(row.get("gold_standard", "")) == "true" else Use.ANSWER
        for name, value in _tasks(parsed(row["annotations"]) or []):
            cells[use, name] = _cell(built, name, value)
        built.add(line, cells)
    table = built.table()
    for column in table.having(Use.ANSWER):
        nothing = NO_ENTRIES if column.name in table.hints else ("",)
        column.values = objects(nothing if cell == NO_ENTRIES else cell for cell in column.values)
    return sort_out_free_text(table)


def _tasks(annotations: list[dict[str, Any]]) -> Iterator[tuple[str, Any]]:
    for each in annotations:
        value = each.get("value")
        if value and isinstance(value, list) and all(isinstance(part, dict) and "task" in part for part in value):
            yield from _tasks(value)
        else:
            yield text_of(each.get("task_label")).partition("\n")[0][:100] or text_of(each["task"]), value


def _cell(built: Builder, name: str, value: Any) -> Cell:
    if value == []:
        return NO_ENTRIES
    if isinstance(value, list) and all(isinstance(each, dict) for each in value):
        if all(set(_BOX) <= each.keys() for each in value):
            return boxes_cell(built, name, ([*map(e.get, _BOX), e.get("tool_label") or "box"] for e in value))
        if all("choice" in each for each in value):  # a survey task
            return ticked(each["choice"] for each in value)
        if all("option" in each for each in value):  # drop-down lists
            return " > ".join(text_of(each.get("label") or each.get("value")) for each in value)
    return answer_of(value, built)
