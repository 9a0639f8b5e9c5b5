"""Prodigy's JSON Lines."""

from collections import Counter
from itertools import takewhile
from typing import Any

from tcrowd_desktop.domain.batch import objects
from tcrowd_desktop.domain.import_choices import ImportChoices, Use
from tcrowd_desktop.exchange.grids import text_of
from tcrowd_desktop.exchange.guessing.keys import flat
from tcrowd_desktop.exchange.tables import SKIP, TIME, WORKER, Builder, Cell, Key, Records, Table, ticked
from tcrowd_desktop.exchange.tools.common import OTHER_SHAPE, boxes_cell, sort_out_free_text, spans_cell

_SHOWN = ("text", "image", "audio", "video", "html", "id")
_TYPED = ("user_input", "transcript")


def recognises(records: Records) -> bool:
    return "answer" in records.names and bool({"_input_hash", "_task_hash"} & records.names)


def read(records: Records, choices: ImportChoices) -> Table:
    built = Builder(records.origin)
    for line, row in records.rows:
        cells: dict[Key, Cell] = {(Use.ITEM, "_input_hash"): text_of(row.get("_input_hash"))}
        for name in _SHOWN:
            if name in row:  # a picture may be embedded, with its file's name beside it
                embedded = str(row[name]).startswith("data:")
                cells[Use.CONTENT, name] = text_of(row.get("path") if embedded else row[name])
        cells |= {WORKER: text_of(row.get("_annotator_id") or row.get("_session_id"))}
        cells |= {TIME: text_of(row.get("_timestamp"))}
        built.add(line, cells | _answer(row, built))
    table = sort_out_free_text(built.table(file_is_worker=True), _TYPED)
    for column in table.having(Use.WORKER):
        names = _people({flat(session) for session in column.values if session})
        if names:
            column.values = objects(names.get(session, "") for session in column.values)
            table.notes.append("Annotators are named without their dataset, so that one person is one worker.")
        elif all(flat(session)[:4].isdecimal() for session in column.values):  # sessions named by their time
            column.use = Use.IGNORE
    return table


def _people(sessions: set[str]) -> dict[str, str]:
    """A session is `<dataset>-<name>`, and either part may hold hyphens. Empty if they do not look like that."""
    parts = {session: session.rpartition("-") for session in sessions}
    datasets = Counter(dataset for dataset, _, _ in parts.values())
    if len(datasets) > 1 and min(datasets.values()) > 1 and all(d and n[:1].isalpha() for d, _, n in parts.values()):
        return {session: name for session, (_, _, name) in parts.items()}
    words = zip(*(session.split("-")[:-1] for session in sessions), strict=False)
    dataset = "-".join(same[0] for same in takewhile(lambda each: len(set(each)) == 1, words))
    names = {s: s.removeprefix(f"{dataset}-") if dataset else s.partition("-")[2] for s in sessions}
    return names if all(name[:1].isalpha() for name in names.values()) else {}


def _answer(row: dict[str, Any], built: Builder) -> dict[Key, Cell]:
    verdict = text_of(row.get("answer")).lower()
    if verdict == "ignore":
        return {SKIP: "yes"}
    view, cells = text_of(row.get("_view_id")), dict[Key, Cell]()
    is_choice, is_typed = "options" in row or "accept" in row, any(name in row for name in _TYPED)
    is_marked = "manual" in view or ("spans" in row and not row.get("label") and (view == "blocks" or not is_choice))
    if not (is_choice or is_marked or (is_typed and not row.get("label")) or view == "text_input"):
        cells[Use.ANSWER, text_of(row.get("label")) or "answer"] = verdict
    elif verdict != "accept":
        built.left_out["rejected task"] += 1
        return {}
    if is_choice:
        multiple = (row.get("config") or {}).get("choice_style") == "multiple"
        titles = {text_of(o["id"]): o.get("text") for o in row.get("options") or [] if isinstance(o.get("id"), int)}
        chosen = ticked((titles.get(text_of(each)) or each for each in row.get("accept") or []), multiple)
        cells[Use.ANSWER, "choice"] = chosen
        built.left_out["task with no choice"] += not chosen
    if is_marked:
        cells |= _marks(row, built)
    return cells | {(Use.ANSWER, name): text_of(row[name]) for name in _TYPED if name in row}


def _marks(row: dict[str, Any], built: Builder) -> dict[Key, Cell]:
    spans = row.get("spans") or []
    if "audio_spans" in row:
        built.left_out[OTHER_SHAPE] += len(row["audio_spans"])
        return {}
    if "image" not in row:
        found = spans_cell(built, "spans", ((s["start"], s["end"], s.get("label")) for s in spans), row.get("text"))
        return {(Use.ANSWER, "spans"): found}
    boxes = []
    for span in spans:  # any shape becomes the box around it
        xs, ys = zip(*span["points"], strict=True) if "points" in span else _ends(span)
        boxes.append((min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys), span.get("label")))
    return {(Use.ANSWER, "boxes"): boxes_cell(built, "boxes", boxes)}


def _ends(box: dict[str, Any]) -> tuple[tuple[float, float], ...]:
    return (box["x"], box["x"] + box["width"]), (box["y"], box["y"] + box["height"])
