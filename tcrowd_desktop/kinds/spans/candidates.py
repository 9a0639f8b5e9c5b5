"""The distinct spans that answers propose, which of them are rivals, and what each answer says about each."""

from array import array
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.arrays import Floats, Ints, sum_by
from tcrowd_desktop.kinds.labelled_lists import Entry

_MOST_OVERLAPS = 60  # per span, with those that start after it; this bounds the work on a pile of spans
_OFFSETS = 2**24  # above any offset
SAME, INSIDE, OUTSIDE = range(3)  # where one edge of a worker's span lies, seen from a candidate


class Candidates:
    """Sorted by task, start, end and label. Two that overlap are rivals, as readings of one thing, unless some answer
    has both. A mark is the span of an answer that is a candidate itself, or else its nearest rival there."""

    def __init__(self, task: Ints, answers: Iterable[Sequence[Entry]], labels: Sequence[str]) -> None:
        place, flat, counts = {label: k for k, label in enumerate(labels)}, array("q"), []
        for spans in answers:
            flat.extend([number for start, end, label in spans for number in (start, end, place[label])])
            counts.append(len(spans))
        self.count = np.array(counts, np.int64)
        self.span_answer = np.repeat(np.arange(len(task)), self.count)
        rows = np.vstack([task[self.span_answer], np.array(flat, np.int64).reshape(-1, 3).T])
        order = np.lexsort((rows[2] * len(labels) + rows[3], rows[0] * _OFFSETS + rows[1]))
        new = np.diff(rows[:, order], prepend=-1).any(axis=0)
        self.task, self.start, self.end, self.label = rows[:, order[new]]
        self.span_candidate = np.empty(len(order), np.int64)
        self.span_candidate[order] = np.cumsum(new) - 1
        self.voters = np.bincount(self.span_candidate, minlength=len(self))

        one, other = self._overlapping()
        pair, span = _members(self.voters, other)
        answer = self.span_answer[order[span]]
        has_both = (
            pd.Index(self.span_answer * len(self) + self.span_candidate).get_indexer(answer * len(self) + one[pair])
            >= 0
        )
        rivals = sum_by(pair, has_both, len(one)) == 0
        self.one, self.rival = one[rivals], other[rivals]  # each pair of rivals, both ways round
        self.overlap = self._overlap(self.one, self.rival)

        pair, answer = pair[rivals[pair]], answer[rivals[pair]]
        candidate, said = (np.concatenate([self.span_candidate, side[pair]]) for side in (one, other))
        answer, overlap = np.concatenate([self.span_answer, answer]), self._overlap(candidate, said)
        keys = candidate * len(task) + answer
        order = np.lexsort((-overlap - 1e-6 * (self.label[candidate] == self.label[said]), keys))
        marks = order[np.diff(keys[order], prepend=-1) != 0]
        self.mark_candidate, self.mark_answer, self.mark_span = candidate[marks], answer[marks], said[marks]
        self.mark_overlap = overlap[marks]
        inward = (
            self.start[self.mark_span] - self.start[self.mark_candidate],
            self.end[self.mark_candidate] - self.end[self.mark_span],
        )
        self.mark_edges = np.array(
            [np.select([each == 0, each > 0], [SAME, INSIDE], OUTSIDE) for each in inward], np.int8
        )

    def __len__(self) -> int:
        return len(self.task)

    def over_marks(self, per_mark: Floats) -> Floats:
        return sum_by(self.mark_candidate, per_mark, len(self))

    def choose(self, chance: Floats, wanted: np.ndarray) -> Ints:
        """The wanted candidates, but for those that a likelier chosen one rivals."""
        chosen = wanted.copy()
        clash = wanted[self.one] & wanted[self.rival]
        one, rival = self.one[clash], self.rival[clash]
        order = np.lexsort((one, -chance[one]))
        for winner, loser in zip(one[order].tolist(), rival[order].tolist(), strict=True):
            if chosen[winner]:
                chosen[loser] = False
        return np.flatnonzero(chosen)

    def _overlapping(self) -> tuple[Ints, Ints]:
        after = np.arange(len(self)) + 1
        later = np.searchsorted(self.task * _OFFSETS + self.start, self.task * _OFFSETS + self.end) - after
        first, step = _steps(np.minimum(later, _MOST_OVERLAPS))
        return np.concatenate([first, first + 1 + step]), np.concatenate([first + 1 + step, first])

    def _overlap(self, a: Ints, b: Ints) -> Floats:
        """Intersection over union."""
        start, end = self.start, self.end
        shared = np.minimum(end[a], end[b]) - np.maximum(start[a], start[b])
        return shared / (np.maximum(end[a], end[b]) - np.minimum(start[a], start[b]))


def _steps(counts: Ints) -> tuple[Ints, Ints]:
    """Each position repeated by its count, and beside it 0, 1, 2 and so on."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


def _members(sizes: Ints, groups: Ints) -> tuple[Ints, Ints]:
    """For consecutive groups of these sizes: each position in `groups`, with each member of the group that it names."""
    position, step = _steps(sizes[groups])
    return position, (np.cumsum(sizes) - sizes)[groups[position]] + step
