"""The annotation formats that results can be exported in."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.exchange.annotations import coco, conll, cvat, span_lines, yolo
from tcrowd_desktop.exchange.annotations.model import BOXES, SPANS, Annotations


@dataclass(frozen=True)
class Format:
    title: str
    kind: str  # of the questions that it can hold
    suffixes: tuple[str, ...]
    about: str
    write: Callable[[Annotations, Path, Progress], None]
    has_splits: bool = False


FORMATS = {
    "conll": Format("CoNLL", SPANS, (".conll", ".txt", ".tsv"), "A token and its BIO tag on each line.", conll.write),
    "spans": Format("Spans as JSON Lines", SPANS, (".jsonl",), "Each text with its spans.", span_lines.write),
    "coco": Format("COCO", BOXES, (".json",), "All boxes in one file, which points to the pictures.", coco.write),
    "yolo": Format(
        "YOLO",
        BOXES,
        (".zip",),
        "The pictures, each with a file of its boxes, split into training, validation and test.",
        yolo.write,
        has_splits=True,
    ),
    "cvat": Format("CVAT XML", BOXES, (".xml",), "All boxes in CVAT's format for images.", cvat.write),
}
