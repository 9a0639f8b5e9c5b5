"""doccano: a file per project member."""

from typing import Any

from tcrowd_desktop.domain.import_choices import ImportChoices, Use
from tcrowd_desktop.exchange.formats.records import parsed
from tcrowd_desktop.exchange.grids import text_of
from tcrowd_desktop.exchange.guessing.vocabulary import meaning
from tcrowd_desktop.exchange.tables import (
    COMMENT,
    ITEM,
    WORKER,
    Builder,
    Cell,
    Key,
    Records,
    Table,
    content_cells,
    ticked,
)
from tcrowd_desktop.exchange.tools.common import answer_of, boxes_cell, sort_out_free_text, spans_cell

_OWN = (
    "id",
    "label",
    "labels",
    "cats",
    "entities",
    "relations",
    "Comments",
    "annotations",
    "annotation_approver",
    "bbox",
)
_BOX = ("x", "y", "width", "height", "label")


def recognises(records: Records) -> bool:
    names = records.names
    if "id" not in names or ("Comments" not in names and any(meaning(name)[0] is Use.WORKER for name in names)):
        return False
    if {"annotations", "annotation_approver"} <= names:
        return True
    old = "data" in names and records.origin.unit == "line" and records.origin.typed
    shown = names & {"text", "data", "filename"}
    return bool(shown and names & {"label", "cats", "entities", "bbox"}) and ("Comments" in names or old)


def read(records: Records, choices: ImportChoices) -> Table:
    built = Builder(records.origin)
    rows = list(records.rows)
    joined = [row.get("label") for _, row in rows] if not records.origin.typed else []
    # A CSV joins labels with `#`, unless a label such as `C#` shows that they may hold one.
    splits = bool(joined) and not any("" in str(text).split("#") for text in joined if text)
    for line, row in rows:
        item: dict[Key, Cell] = {ITEM: text_of(row.get("id"))} | content_cells(row, but=_OWN)
        if "annotations" in row:
            built.add(line, item)
            for user, given in _by_user(row["annotations"]).items():
                answer = _spans(built, given, row.get("text")) if "start_offset" in given[0] else None
                labels = ticked(each.get("label") for each in given)
                built.add(line, item | {WORKER: user, (Use.ANSWER, "spans" if answer else "label"): answer or labels})
            continue
        text = row.get("text", row.get("data"))
        label = parsed(row.get("cats", row.get("label", row.get("labels"))))
        cells: dict[Key, Cell] = {}
        if label and isinstance(label, list) and isinstance(label[0], list | dict):
            cells[Use.ANSWER, "spans"] = _spans(built, label, text)
        else:
            is_joined = splits and isinstance(label, str)
            cells[Use.ANSWER, "label"] = ticked(label.split("#")) if is_joined else answer_of(label, built)
        if entities := parsed(row.get("entities")):
            cells[Use.ANSWER, "spans"] = _spans(built, entities, text)
        if boxes := parsed(row.get("bbox")):
            cells[Use.ANSWER, "boxes"] = boxes_cell(built, "boxes", ([*map(box.get, _BOX)] for box in boxes))
        built.left_out["relation"] += len(parsed(row.get("relations")) or [])
        comments = parsed(row.get("Comments")) or []
        comment = " ".join(map(text_of, comments)) if isinstance(comments, list) else text_of(comments)
        built.add(line, item | cells | {COMMENT: comment})
    table = sort_out_free_text(built.table(local_keys=True, file_is_worker=True))
    if {"spans", "boxes"} & table.hints.keys() and "annotations" not in records.names:
        table.notes.append("doccano writes an item with nothing marked like one that nobody saw, so it is no answer.")
    if records.origin.name.rpartition("/")[2].startswith("all."):
        table.notes.append("doccano's shared annotation keeps no authors, so 'all' is one worker.")
    return table


def _by_user(annotations: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    given: dict[str, list[dict[str, Any]]] = {}
    for each in annotations:
        given.setdefault(text_of(each.get("user")), []).append(each)
    return given


def _spans(built: Builder, spans: list[Any], text: Any) -> str:
    keys = ("start_offset", "end_offset", "label")
    return spans_cell(built, "spans", ([*map(s.get, keys)] if isinstance(s, dict) else s for s in spans), text)
