"""Boxes as arrays of corners: left, top, right and bottom on the last axis."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Ints

DECIMALS = 4  # that are stored: enough for coordinates that are shares of the picture's size
_PAIRS_AT_ONCE = 200_000


@dataclass(frozen=True, eq=False)
class BoxLists:
    """The boxes of many values, one value after another."""

    corners: Floats
    label: Ints
    owner: Ints  # the value that each box is in
    count: Ints  # per value

    @classmethod
    def read(cls, texts: Iterable[str], labels: Sequence[str]) -> BoxLists:
        index = {label: k for k, label in enumerate(labels)}
        numbers: list[float] = []
        counts = []
        for text in texts:
            boxes = json.loads(text)
            counts.append(len(boxes))
            for box in boxes:
                numbers += box["x"], box["y"], box["width"], box["height"], index[box["label"]]
        rows, count = np.array(numbers, float).reshape(-1, 5), np.array(counts, int)
        corners = np.hstack([rows[:, :2], rows[:, :2] + rows[:, 2:4]])
        return cls(corners, rows[:, 4].astype(int), np.repeat(np.arange(len(count)), count), count)


def sides(corners: Floats) -> Floats:
    """Width and height."""
    return corners[..., 2:] - corners[..., :2]


def iou(first: Floats, second: Floats) -> Floats:
    """Intersection over union, pair by pair."""
    a, b = np.moveaxis(first, -1, 0), np.moveaxis(second, -1, 0)
    width = np.maximum(np.minimum(a[2], b[2]) - np.maximum(a[0], b[0]), 0)
    shared = width * np.maximum(np.minimum(a[3], b[3]) - np.maximum(a[1], b[1]), 0)
    return shared / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared)


def overlapping(
    first: Floats, first_group: Ints, second: Floats, second_group: Ints, least: float
) -> tuple[Ints, Ints, Floats]:
    """The pairs of a first and a second box in one group whose IoU is `least` or more, and that IoU."""
    order = np.argsort(second_group, kind="stable")
    start, stop = (np.searchsorted(second_group[order], first_group, side) for side in ("left", "right"))
    count = stop - start
    found = []
    for part in np.split(np.arange(len(first)), np.flatnonzero(np.diff(count.cumsum() // _PAIRS_AT_ONCE)) + 1):
        i = np.repeat(part, count[part])
        j = order[np.arange(len(i)) + np.repeat(stop[part] - count[part].cumsum(), count[part])]
        overlap = iou(first[i], second[j])
        kept = overlap >= least
        found.append((i[kept], j[kept], overlap[kept]))
    rows, columns, overlaps = map(np.concatenate, zip(*found, strict=True))
    return rows, columns, overlaps


def match(first: Ints, second: Ints, score: Floats) -> Ints:
    """Greedy one-to-one matching: the places of the pairs that are chosen, taking the highest score first."""
    left = np.argsort(-score, kind="stable")
    chosen = [left[:0]]
    while len(left):
        a, b = first[left], second[left]
        best = _is_first(a) & _is_first(b)
        chosen.append(left[best])
        left = left[~(np.isin(a, a[best]) | np.isin(b, b[best]))]
    return np.concatenate(chosen)


def _is_first(values: Ints) -> np.ndarray:
    places = np.arange(len(values))
    earliest = np.empty(values.max() + 1, int)
    earliest[values] = len(values)
    np.minimum.at(earliest, values, places)
    return earliest[values] == places


def rounded(number: float, decimals: int) -> float:
    """A whole number is an `int`, so that 5 and 5.0 are written alike."""
    number = number if number % 1 == 0 else round(number, decimals)
    return int(number) if number % 1 == 0 else number
