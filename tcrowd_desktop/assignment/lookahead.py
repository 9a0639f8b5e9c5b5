"""The look-ahead of tasks of any kinds, put together from their posteriors."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Ints, groups
from tcrowd_desktop.domain.likelihood import Lookahead
from tcrowd_desktop.inference.estimate import Estimate


class MixedLookahead:
    """It has the methods of `Lookahead`. Questions whose posteriors look ahead alike share one part."""

    def __init__(self, parts: Sequence[tuple[Lookahead, Ints]]) -> None:
        """Each part comes with the rows that it stands for."""
        self._parts = [part for part, _ in parts]
        self._part, self._place = np.zeros((2, sum(len(rows) for _, rows in parts)), int)
        for k, (_, rows) in enumerate(parts):
            self._part[rows], self._place[rows] = k, np.arange(len(rows))

    @classmethod
    def of(cls, estimate: Estimate, tasks: Ints) -> Self:
        item, question = estimate.table.tasks.split(tasks)
        states: dict[type[Lookahead], list[tuple[Floats, Ints]]] = {}
        for posterior, rows in zip(estimate.posteriors, groups(question, len(estimate.posteriors)), strict=True):
            states.setdefault(posterior.lookahead, []).append((posterior.lookahead_state(item[rows]), rows))
        joined = {part: [*map(np.concatenate, zip(*each, strict=True))] for part, each in states.items()}
        return cls([(part(state), rows) for part, (state, rows) in joined.items()])

    def error(self, rows: Ints) -> Floats:
        return self._each("error", rows)

    def settling(self, rows: Ints, target: Floats) -> Floats:
        return self._each("settling", rows, target)

    def information(self, rows: Ints, weight: Floats) -> Floats:
        return self._each("information", rows, weight)

    def error_after(self, rows: Ints, weight: Floats) -> Floats:
        return self._each("error_after", rows, weight)

    def add(self, rows: Ints, weight: Floats) -> None:
        self._each("add", rows, weight)

    def _each(self, method: str, rows: Ints, *per_row: Floats) -> Floats:
        result = np.zeros(len(rows))
        for k, part in enumerate(self._parts):
            if (own := self._part[rows] == k).any():
                result[own] = getattr(part, method)(self._place[rows[own]], *(x[own].astype(float) for x in per_row))
        return result
