"""Potato's annotated instances, as a table with a column `schema:::label` each, or as JSON Lines."""

from collections import defaultdict
from typing import Any

from tcrowd_desktop.domain.import_choices import ImportChoices, Use
from tcrowd_desktop.domain.values import UNMARKED, fold
from tcrowd_desktop.exchange.formats.records import parsed
from tcrowd_desktop.exchange.grids import text_of
from tcrowd_desktop.exchange.tables import ITEM, WORKER, Builder, Cell, Key, Records, Table, ticked
from tcrowd_desktop.exchange.tools.common import sort_out_free_text, spans_cell

COLUMNS = ("user", "instance_id", "displayed_text")
_SEPARATOR, _SPANS = ":::", "span_annotation"
_ENTRY_FIELDS = ("text_box", "slider", "number")


def recognises(records: Records) -> bool:
    is_table = "instance_id" in records.names and any(_SEPARATOR in name for name in records.names)
    return is_table or "label_annotations" in records.names


def read(records: Records, choices: ImportChoices) -> Table:
    built = Builder(records.origin)
    rows = [(line, row, _given(row)) for line, row in records.rows]
    seen: dict[tuple[str, str], set[str]] = defaultdict(set)
    for *_, given in rows:
        for key, value in given.items():
            seen[key].add(fold(value))
    # An option's cell always says the same; a text box or a row of a rating grid holds the answer itself.
    entries = {key for key, values in seen.items() if key[1] in _ENTRY_FIELDS or len(values - {"false"}) > 1}
    has_spans = any(_spans(row) for _, row, _ in rows)
    for line, row, given in rows:
        cells: dict[Key, Cell] = {ITEM: text_of(row.get("instance_id", row.get("id")))}
        cells[Use.CONTENT, "text"] = text_of(row.get("displayed_text"))
        cells[WORKER] = text_of(row.get("user") or row.get("user_id"))
        chosen: dict[str, list[str]] = defaultdict(list)
        for (schema, label), value in given.items():
            if (schema, label) in entries:
                cells[Use.ANSWER, schema if label in _ENTRY_FIELDS else f"{schema}: {label}"] = value
            elif fold(value) not in UNMARKED or fold(value) == fold(label) or value.isdecimal():
                chosen[schema].append(label.removeprefix("scale_"))
        cells |= {(Use.ANSWER, schema): ticked(labels) for schema, labels in chosen.items()}
        if has_spans:
            cells[Use.ANSWER, "spans"] = spans_cell(built, "spans", _spans(row), row.get("displayed_text"))
        built.add(line, cells)
    typed = [schema for schema, label in entries if label == "text_box"]
    return sort_out_free_text(built.table(file_is_worker=True), typed)


def _given(row: dict[str, Any]) -> dict[tuple[str, str], str]:
    """By schema and label."""
    pairs = [(tuple(name.split(_SEPARATOR, 1)), value) for name, value in row.items() if _SEPARATOR in name]
    for schema, values in (row.get("label_annotations") or {}).items():
        listed = values.items() if isinstance(values, dict) else (pair for each in values for pair in each.items())
        pairs += [((schema, label), value) for label, value in listed]
    return {(key[0], key[1]): text for key, value in pairs if key[0] != _SPANS and (text := text_of(value))}


def _spans(row: dict[str, Any]) -> list[tuple[Any, Any, Any]]:
    listed = parsed(row.get("span_annotations")) or []
    return [(s["start"], s["end"], s.get("annotation") or s.get("name")) for s in listed if isinstance(s, dict)]
