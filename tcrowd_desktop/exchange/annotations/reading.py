"""From an annotation file to a table of one worker's answers."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePosixPath

from tcrowd_desktop.domain.batch import Origin
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.import_choices import LAYOUTS, ImportChoices, Use
from tcrowd_desktop.domain.items import named_path
from tcrowd_desktop.domain.paths import resolve_parent
from tcrowd_desktop.domain.pictures import upright_size
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.exchange.annotations import coco, conll, cvat, span_lines, yolo
from tcrowd_desktop.exchange.annotations.model import Annotations
from tcrowd_desktop.exchange.formats.records import read_documents
from tcrowd_desktop.exchange.grids import text_of
from tcrowd_desktop.exchange.sources import CONLL, JSON, YOLO_LABELS, Source
from tcrowd_desktop.exchange.tables import ITEM, WORKER, Builder, Cell, Key, Records, Table
from tcrowd_desktop.exchange.tools.common import boxes_cell, spans_cell


def read_text(
    file: Source, start: str, text: Callable[[], str], choices: ImportChoices, progress: Progress
) -> Table | None:
    """None unless the file is in one of the formats that are no table or list of records. `start` is its beginning."""
    layout = choices.layout or _layout(file, start, text, choices)
    if layout == "conll":
        found = conll.read(text(), progress)
    elif layout == "cvat":
        found = cvat.read(file.name, text(), progress)
    elif layout == "coco":
        found = coco.read(file.name, read_documents(file.name, text(), progress)[0][1])
    elif layout == "yolo":
        if not file.folder:
            raise InputError(f"{file.name} must lie in a folder with YOLO's pictures; unpack it first.")
        found = yolo.read(file.name, text(), file.folder, progress)
    else:
        return None
    if not found.items:
        things = "texts" if found.in_texts else "pictures"
        raise InputError(f"{file.name} holds no {things} in the format {LAYOUTS[layout]}.")
    if not found.in_texts and not found.folder and file.folder:
        found.folder = _picture_folder(file.folder, PurePosixPath(file.name).stem, found)
    return _table(found, file.name, layout, choices, progress)


def read_span_records(records: Records | Table, choices: ImportChoices, progress: Progress) -> Table | None:
    if isinstance(records, Table):
        return None
    if choices.layout == "spans" or (not choices.layout and span_lines.recognises(records)):
        return _table(span_lines.read(records), records.origin.name, "spans", choices, progress)
    return None


def _layout(file: Source, start: str, text: Callable[[], str], choices: ImportChoices) -> str:
    name = PurePosixPath(file.name).name.lower()
    if (name in YOLO_LABELS and choices.content != "items") or file.suffix in (".yaml", ".yml"):
        return "yolo"
    if file.suffix == ".xml" or start.lstrip("\ufeff").startswith("<?xml"):
        return "cvat"
    if file.suffix in JSON:
        return "coco" if coco.recognises(text()) else ""
    return "conll" if file.suffix in CONLL or conll.recognises(start.lstrip("\ufeff")) else ""


def _picture_folder(home: Path, stem: str, found: Annotations) -> Path:
    """Where the file says, beside it, or where COCO's and CVAT's data sets have their pictures."""
    subset = stem.rpartition("_")[2]
    for place in (found.stated_folder, "", "images", f"../images/{subset}", f"../{subset}", "../images"):
        if folder := named_path(home, place):
            paths = (named_path(folder, item.subject) for item in found.items[:20])
            if any(path and upright_size(path) for path in paths):
                return folder
    return home


def _table(found: Annotations, name: str, layout: str, choices: ImportChoices, progress: Progress) -> Table:
    built, refused = Builder(Origin(name, found.unit, typed=True)), {}
    question = choices.question.strip() or found.question or found.kind
    field = found.subject_field or ("text" if found.in_texts else "image")
    for item in found.items:
        progress.update(f"Reading {name}")
        size = found.measure(item)
        if size and item.size and size != item.size:
            sizes = [f"{width} by {height}" for width, height in (size, item.size)]
            item.fault = f"its picture is {sizes[0]} pixels when upright, but its boxes were drawn on one of {sizes[1]}"
        if item.fault:
            refused[item.line] = item.fault
            continue
        picture = found.picture(item)
        subject = str(resolve_parent(picture)) if picture and size else text_of(item.subject)
        cells: dict[Key, Cell] = {ITEM: item.key, (Use.CONTENT, field): subject}
        cells |= {(Use.HIDDEN, key): text for key, text in item.extra.items()}
        cells |= {WORKER: item.worker} if item.worker else {}
        if item.answered:
            rows = (each.values() for each in item.value)
            cells[Use.ANSWER, question] = (
                spans_cell(built, question, rows, item.subject)
                if found.in_texts
                else boxes_cell(built, question, rows, field)
            )
        built.add(item.line, cells)
    if question in built.hints:
        built.hints[question] = replace(
            built.hints[question], labels=tuple({fold(label): label for label in found.labels if label}.values())
        )
    built.left_out += found.left_out
    facts = {"layout": layout, "tool": layout, "content": choices.content or "answers", "file_is_worker": True}
    return built.table(local_keys=found.local_keys, refused=refused, notes=found.notes, **facts)
