"""The results of one Label Studio annotation, as cells."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from tcrowd_desktop.domain.import_choices import Use
from tcrowd_desktop.domain.kinds import CONTINUOUS, ORDINAL
from tcrowd_desktop.domain.questions import NOT_APPLICABLE_TEXT, Question
from tcrowd_desktop.domain.values import to_number
from tcrowd_desktop.exchange.grids import as_written, text_of
from tcrowd_desktop.exchange.tables import Builder, Cell, Key, cell_of, ticked
from tcrowd_desktop.exchange.tools.common import OTHER_SHAPE, boxes_cell, spans_cell

NOT_APPLICABLE_SUFFIX = f" ({NOT_APPLICABLE_TEXT})"  # of the control that stands beside an optional question
_KINDS = {"rating": ORDINAL, "number": CONTINUOUS}
_REGION_KEYS = {"start", "x", "points", "ranges", "sequence", "rle"}
_ABOUT_REGION = {"choices", "rating", "number", "taxonomy"}


class Results:
    """Reads results into one table."""

    def __init__(self, built: Builder) -> None:
        self.built = built
        self.typed: set[str] = set()  # the questions that are text boxes
        self.marked: set[str] = set()  # those whose answers are spans or boxes
        self.quotes: dict[str, list[bool]] = {}  # per span that quotes its text: whether the task has that there

    def cells(self, results: Iterable[dict[str, Any]], data: Mapping[str, Any]) -> dict[Key, Cell]:
        cells: dict[Key, Cell] = {}
        regions: dict[str, list[dict[str, Any]]] = {}
        for result in results:
            name, value = text_of(result.get("from_name")), result.get("value")
            if not value or not name:
                self.built.left_out["relation"] += 1
            elif is_region(value):
                regions.setdefault(name, []).append(result | value)
            elif name.endswith(NOT_APPLICABLE_SUFFIX):
                cells[Use.ANSWER, name.removesuffix(NOT_APPLICABLE_SUFFIX)] = NOT_APPLICABLE_TEXT
            elif cell := self._value(name, value):
                cells[Use.ANSWER, name] = cell
        for name, found in regions.items():
            if cell := self._regions(name, found, data):
                self.marked.add(name)
                cells[Use.ANSWER, name] = cell
        return cells

    def _value(self, name: str, value: dict[str, Any]) -> Cell:
        for key, kind in _KINDS.items():
            if key in value:
                if name not in self.built.hints:
                    self.built.hints[name] = Question(name, kind)
                return text_of(value[key])
        for key in ("choices", "taxonomy"):
            if key in value:
                paths = [value[key]] if isinstance(value[key], str) else value[key]
                labels = [" > ".join(map(text_of, path)) if isinstance(path, list) else path for path in paths]
                return ticked(labels, multiple=not labels)
        if "text" in value:
            self.typed.add(name)
            return text_of(" ".join(map(str, value["text"])) if isinstance(value["text"], list) else value["text"])
        for key in ("selected", "datetime"):
            if key in value:
                return cell_of(value[key])
        self.built.left_out[OTHER_SHAPE] += 1
        return ""

    def _regions(self, name: str, regions: list[dict[str, Any]], data: Mapping[str, Any]) -> Cell:
        spans, boxes, field = [], [], ""
        for region in regions:
            labels = region.get("labels") or region.get("rectanglelabels") or []
            if _ABOUT_REGION & region.keys() or isinstance(region.get("text"), list):
                self.built.left_out["answer about one region"] += 1
            elif labels and _is_span(region):
                field, start, end = _located(region, data)
                if covered := region.get("text"):
                    self.quotes.setdefault(name, []).append(as_written(data.get(field, ""))[start:end] == covered)
                spans += [(start, end, label) for label in labels]
            elif labels and {"height", "original_width"} <= region.keys():
                field = region["to_name"] if region.get("to_name") in data else ""
                boxes += [(*_upright(region), label) for label in labels]
            elif region.get("type") != "rectangle":  # its labels come as a result of their own
                self.built.left_out[OTHER_SHAPE] += 1
        if spans:
            return spans_cell(self.built, name, spans, data.get(field), field)
        return boxes_cell(self.built, name, boxes, field) if boxes else ""


def is_region(value: Mapping[str, Any]) -> bool:
    return not _REGION_KEYS.isdisjoint(value)


def _is_span(region: Mapping[str, Any]) -> bool:
    """Not a stretch of sound, nor of HTML or a dialogue, which count from an element."""
    is_other = {"original_length", "channel", "startOffset"} & region.keys()
    return not is_other and all(to_number(region.get(end)).is_integer() for end in ("start", "end"))


def _located(span: dict[str, Any], data: Mapping[str, Any]) -> tuple[str, int, int]:
    """The field that a span is in, and its offsets in code points. Old versions counted UTF-16 units."""
    start, end, covered = int(to_number(span["start"])), int(to_number(span["end"])), str(span.get("text") or "")
    texts = {name: as_written(text) for name, text in data.items() if isinstance(text, str)}
    names = sorted(texts, key=lambda name: (name != span.get("to_name"), name != "text", -len(texts[name])))
    for name in names if covered else ():
        if texts[name][start:end] == covered:
            return name, start, end
        before = texts[name].encode("utf-16-le")[: 2 * start].decode("utf-16-le", "ignore")
        if texts[name].startswith(covered, len(before)):
            return name, len(before), len(before) + len(covered)
    return next(iter(names), ""), start, end


def _upright(box: dict[str, Any]) -> tuple[float, ...]:
    """From percentages to pixels. A turned box becomes the upright one around it."""
    x, width = (box[key] * box["original_width"] / 100 for key in ("x", "width"))
    y, height = (box[key] * box["original_height"] / 100 for key in ("y", "height"))
    if not (turn := math.radians(box.get("rotation") or 0)):
        return x, y, width, height
    corners = [(across, down) for across in (0, width) for down in (0, height)]
    xs = [x + across * math.cos(turn) - down * math.sin(turn) for across, down in corners]
    ys = [y + across * math.sin(turn) + down * math.cos(turn) for across, down in corners]
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)
