"""What the readers of several tools share."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from tcrowd_desktop.domain.batch import factorize
from tcrowd_desktop.domain.import_choices import Use
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.exchange.grids import as_written, text_of
from tcrowd_desktop.exchange.guessing.column_rules import LIKE_TRANSCRIPTS
from tcrowd_desktop.exchange.guessing.samples import Sample, sampled_rows
from tcrowd_desktop.exchange.guessing.vocabulary import meaning, squashed
from tcrowd_desktop.exchange.tables import Builder, Cell, Column, Records, Table, cell_of

OTHER_SHAPE = "region of another shape"  # polygons, masks, stretches of sound
NO_ENTRIES = "[]"


def squashed_names(records: Records) -> set[str]:
    return set(map(squashed, records.names))


def has_prefix(records: Records, *prefixes: str) -> bool:
    return any(name.lower().startswith(prefixes) for name in records.names)


def fixed(record: Mapping[str, Any]) -> dict[str, str]:
    """Its plain fields as text, by squashed name: people change case and spacing."""
    return {squashed(name): text_of(value) for name, value in record.items() if not isinstance(value, list | dict)}


def prefixed(record: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    return {name[len(prefix) :].strip(): v for name, v in record.items() if name[: len(prefix)].lower() == prefix}


def answer_of(value: Any, built: Builder) -> Cell:
    """Blank, and counted, for a structure that no kind of question holds."""
    if value and isinstance(value, dict):
        built.left_out[OTHER_SHAPE] += 1
    elif isinstance(value, list) and any(isinstance(each, list | dict) for each in value):
        built.left_out[OTHER_SHAPE] += len(value)
    else:
        return cell_of(value)
    return ""


def spans_cell(built: Builder, name: str, spans: Iterable[Iterable[Any]], text: Any = "", field: str = "") -> str:
    """`spans` are (start, end, label) in `text`. Space at its end is not imported, so no span reaches into that."""
    if name not in built.hints:
        built.hints[name] = Question(name, "spans", options={"field": field} if field not in ("", "text") else {})

    kept, whole = (len(as_written(text_of(text))), len(as_written(text))) if isinstance(text, str) else (0, 0)
    ended = ((start, kept if type(end) is int and kept < end <= whole else end, label) for start, end, label in spans)
    return _entries({"start": start, "end": end, "label": label} for start, end, label in ended)


def boxes_cell(built: Builder, name: str, boxes: Iterable[Iterable[Any]], field: str = "") -> str:
    """`boxes` are (x, y, width, height, label) in pixels."""
    if name not in built.hints:
        built.hints[name] = Question(name, "boxes", options={"field": field} if field not in ("", "image") else {})
    return _entries(dict(zip(("x", "y", "width", "height", "label"), box, strict=True)) for box in boxes)


def _entries(entries: Iterable[dict[str, Any]]) -> str:
    return json.dumps(list(entries), ensure_ascii=False)


def sort_out_free_text(table: Table, typed: Collection[str] = ()) -> Table:
    """Free text is a question where workers wrote much the same, or wrote nothing else. Otherwise the first such
    column is the answers' comment. `typed` names the columns that are known to come from a text box."""
    for column in table.having(Use.ANSWER):
        sample, alone = Sample([column]), len(table.having(Use.ANSWER)) == 1
        is_comment = meaning(column.name)[0] is Use.COMMENT and not alone
        is_text = sample.is_content or (column.name in typed and not sample.is_numeric)
        if column.name in table.hints or not (is_comment or is_text) or not sample.texts:
            continue
        if alone or (not is_comment and _says_the_same(table, column, sample)):
            table.hints[column.name] = Question(column.name, "text")
        elif any(other.filled.any() for other in table.having(Use.COMMENT)):
            column.use = Use.IGNORE
            table.left_out["further comment"] += sample.n_filled
        else:
            column.use = Use.COMMENT
    table.columns = [column for column in table.columns if column.use is Use.ANSWER or column.filled.any()]
    return table


def _says_the_same(table: Table, column: Column, sample: Sample) -> bool:
    key = next((each for each in table.having(Use.ITEM, Use.CONTENT) if each.filled.all()), None)
    item = factorize(key.values)[0][sampled_rows(len(table.lines))] if key else None
    if item is not None and sample.repeats(item):
        return sample.word_overlap(item) > LIKE_TRANSCRIPTS
    answered = np.any([each.filled for each in table.having(Use.ANSWER)], axis=0)
    is_remark = re.search(r"(?i)why|reason|explan|justif|rationale|comment|note", column.name)
    return sample.n_filled >= 0.9 * int(answered.sum()) and not is_remark
