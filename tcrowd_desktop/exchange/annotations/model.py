"""What the annotation formats hold: for each item, one list of spans or boxes."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.items import named_path
from tcrowd_desktop.domain.kinds import kind_named
from tcrowd_desktop.domain.paths import seen_from
from tcrowd_desktop.domain.pictures import upright_size
from tcrowd_desktop.domain.wording import quoted

SPANS, BOXES = "spans", "boxes"  # the kinds that these formats make
Size = tuple[int, int]


@dataclass
class Annotation:
    key: str
    subject: str  # the item's text, or the path of its picture
    value: list[dict[str, Any]]
    line: int = 0  # where it was read
    size: Size | None = None  # of the picture, as the file states it
    worker: str = ""
    fault: str = ""  # why it cannot be used
    answered: bool = True
    extra: dict[str, str] = field(default_factory=dict)  # the item's other fields


@dataclass
class Annotations:
    kind: str
    items: list[Annotation] = field(default_factory=list)
    labels: tuple[str, ...] = ()
    question: str = ""
    subject_field: str = ""  # the name of the item field that holds each subject
    folder: Path | None = None  # that the paths of pictures start from
    allowed_directories: Sequence[Path] = ()  # the network directories that pictures may be read from
    stated_folder: str = ""  # where the file says that they start from, seen from the file
    unit: str = "line"  # what each `line` counts
    local_keys: bool = False
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    splits: list[str] = field(default_factory=list)  # per item, when writing a format that has splits

    @property
    def in_texts(self) -> bool:
        """Whether the subjects are texts, and not pictures."""
        return kind_named(self.kind).marks_text

    def picture(self, item: Annotation) -> Path | None:
        return named_path(self.folder, item.subject, self.allowed_directories) if self.folder and item.subject else None

    def measure(self, item: Annotation) -> Size | None:
        path = self.picture(item)
        return upright_size(path) if path else None

    def file_names(self, export: Path) -> tuple[str, list[str]]:
        """The way from an export to the folder that holds all pictures, and each item's path within that folder.
        Other tools match pictures by such paths, and refuse one that leads upwards."""
        paths = [Path(os.path.normpath(self.picture(item) or "")) for item in self.items]
        home = export.absolute().parent
        anchor = next((path.anchor for path in paths if path.anchor), home.anchor)
        folder = Path(os.path.commonpath([path.parent for path in paths if path.anchor == anchor] or [home]))
        named = zip(self.items, paths, strict=True)
        return seen_from(home, folder), [seen_from(folder, path) if path.anchor else item.key for item, path in named]

    def size(self, item: Annotation) -> Size:
        """For a format that cannot do without it."""
        if size := self.measure(item):
            return size
        raise InputError(f"The picture of the item {quoted(item.key)} cannot be read, and this format needs its size.")


def box(x: Any, y: Any, width: Any, height: Any, label: str) -> dict[str, Any]:
    return {"x": x, "y": y, "width": width, "height": height, "label": label}


def corners(each: dict[str, Any]) -> tuple[float, float, float, float]:
    return each["x"], each["y"], round(each["x"] + each["width"], 4), round(each["y"] + each["height"], 4)
