"""Labelled boxes on a picture, in pixels of the picture as it is displayed upright."""

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Objects
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.items import CONVERTED_SUFFIXES, media_kind
from tcrowd_desktop.domain.kinds import Content, Option
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.values import to_number
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.kinds.boxes.constants import CONSTANTS as C
from tcrowd_desktop.kinds.boxes.geometry import DECIMALS, BoxLists, match, overlapping, rounded
from tcrowd_desktop.kinds.documents import DocumentAnswers, Merger
from tcrowd_desktop.kinds.labelled_lists import Entry, LabelledListKind

LARGEST_COORDINATE = 1_000_000


class Boxes(LabelledListKind):
    name = "boxes"
    title = "Boxes on a picture"
    noun, plural = "box", "boxes"
    script = "boxes.js"
    coordinates = ("x", "y", "width", "height")
    most = 1000
    tolerance = 0.05  # every box must be right, but for one in about a dozen
    options = (
        Option("field", "Picture to draw on", "", names_field=True),
        Option(
            "overlap",
            "Two boxes agree when they share",
            "50",
            {"30": "30% of their area (loose)", "50": "50% of their area (usual)", "75": "75% of their area (tight)"},
        ),
    )

    def checked(self, question: Question, coordinates: Sequence[Any], content: Content | None) -> tuple[float, ...]:
        x, y, width, height = numbers = tuple(map(_coordinate, self.coordinates, coordinates, strict=True))
        if width <= 0 or height <= 0:
            raise InputError(f"The box at ({x}, {y}) is empty: its width and height must be above zero.")
        if x + width <= 0 or y + height <= 0:
            raise InputError(f"The box at ({x}, {y}) lies outside the picture.")
        return numbers

    def show(self, question: Question, stored: str) -> str:
        counts = Counter(box["label"] for box in json.loads(stored))
        return ", ".join(f"{counts[label]} × {label}" for label in question.labels if label in counts) or "no boxes"

    def describe(self, question: Question, stored: str, content: Content) -> str:
        boxes = ("{label} {width:.0f}×{height:.0f} at ({x:.0f}, {y:.0f})".format(**box) for box in json.loads(stored))
        return ", ".join(boxes) or self.show(question, stored)

    def marked_field(self, question: Question, content: Content) -> str:
        """The field that the question names, or else the item's first picture. One that needs conversion comes last,
        so that boxes stored by an earlier release stay on the picture that they were drawn on."""
        pictures = [name for name, text in content.items() if media_kind(text) == "image"]
        pictures.sort(key=lambda name: content[name].lower().endswith(CONVERTED_SUFFIXES))
        return question.option("field") or next(iter(pictures), "")

    def distance(self, question: Question, first: Objects, second: Objects) -> Floats:
        """The share of both values' boxes that have no partner with the same label in the same place: 1 - F1."""
        a, b = BoxLists.read(first, question.labels), BoxLists.read(second, question.labels)
        i, j, overlap = overlapping(a.corners, a.owner, b.corners, b.owner, least_overlap(question))
        same = a.label[i] == b.label[j]
        paired = np.bincount(a.owner[i[same][match(i[same], j[same], overlap[same])]], minlength=len(first))
        return (a.count + b.count - 2 * paired) / np.maximum(a.count + b.count, 1)

    def pairs(self, question: Question, given: Sequence[Entry], right: Sequence[Entry]) -> list[tuple[Entry, Entry]]:
        """Plain Python, as it is called for one answer at a time."""
        near = []
        for a in given:
            for b in right:
                width = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
                if width > 0 and (height := min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])) > 0:
                    overlap = width * height / (a[2] * a[3] + b[2] * b[3] - width * height)
                    if overlap >= (C.same_label_iou if a[-1] == b[-1] else C.other_label_iou):
                        near.append((overlap + C.same_label_bonus * (a[-1] == b[-1]), a, b))
        pairs: dict[Entry, Entry] = {}
        taken = set()
        for _, a, b in sorted(near, reverse=True):
            if a not in pairs and b not in taken:
                pairs[a] = b
                taken.add(b)
        return list(pairs.items())

    def field(self, question: Question) -> dict[str, Any]:
        return {"field": question.option("field"), "most": self.most, "overlap": least_overlap(question)}

    def merger(self, answers: DocumentAnswers, start: Mapping[str, np.ndarray]) -> Merger:
        from tcrowd_desktop.kinds.boxes.merger import BoxMerger  # it loads scipy

        question = answers.question
        return BoxMerger(answers, start, self, least_overlap(question), question.tolerance or self.tolerance)


def least_overlap(question: Question) -> float:
    """The intersection over union at which two boxes are in the same place."""
    return int(question.option("overlap")) / 100


def _coordinate(name: str, value: object) -> float:
    number: Any = value if type(value) in (int, float) else math.nan if isinstance(value, bool) else to_number(value)
    if not abs(number) <= LARGEST_COORDINATE:
        raise InputError(
            f"A box has {quoted(value)} as its {name}, which must be a number up to {LARGEST_COORDINATE:,}."
        )
    return rounded(number, DECIMALS)


BOXES = Boxes()
