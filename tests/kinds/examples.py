"""An example question for each kind. A new kind adds one here, and the contract suite does the rest."""

from dataclasses import dataclass

from tcrowd_desktop.domain.kinds import KINDS
from tcrowd_desktop.domain.questions import Question

CONTENT = {"text": "Ada Lovelace wrote from London.", "image": "street.png"}
TOY = {"colour": "tests.kinds.colour:COLOUR"}  # the toy kind's line in the registry
NAMES = [*KINDS, *TOY]


@dataclass(frozen=True)
class Example:
    labels: tuple[str, ...]
    values: list  # three that plainly differ, as results give them
    bad: object


def _span(start, end, label):
    return {"start": start, "end": end, "label": label}


def _box(x, label):
    return {"x": x, "y": 8, "width": 20, "height": 30.5, "label": label}


EXAMPLES = {
    "categorical": Example(("cat", "dog", "fox"), ["cat", "dog", "fox"], "eel"),
    "ordinal": Example(("low", "middle", "high"), ["low", "middle", "high"], "vast"),
    "continuous": Example((), [1.5, 40.0, 95.0], "many"),
    "ticks": Example(("spots", "stripes"), [["spots"], ["spots", "stripes"], []], ["horns"]),
    "text": Example((), ["12 Main St.", "Écluse №4", "=1+1 <b>"], "x" * 100_000),
    "spans": Example(
        ("person", "place"),
        [[_span(0, 12, "person"), _span(24, 30, "place")], [_span(0, 3, "place")], []],
        [_span(5, 2, "person")],
    ),
    "boxes": Example(
        ("car", "bus"), [[_box(0, "car"), _box(40, "bus")], [_box(70, "car")], []], [_box(0, "car") | {"width": 0}]
    ),
    "colour": Example((), ["#ff8800", "#003366", "#ffffff"], "sky"),
}


def question_of(kind, **more):
    return Question("q", kind, EXAMPLES[kind].labels, fixed_labels=bool(EXAMPLES[kind].labels), **more)
