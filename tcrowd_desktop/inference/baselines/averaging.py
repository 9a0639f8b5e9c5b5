"""Weighted means and medians of each task's numbers, in their questions' units."""

from functools import cached_property

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.baselines.residuals import number_variance
from tcrowd_desktop.inference.baselines.voting import in_answers
from tcrowd_desktop.inference.standard_scores import NumberEstimates, StandardScores

_HALF_SLACK = 1e-9  # rounding must not decide whether a running share has reached one half


class Averages(StandardScores):
    """A `weight` is positive, one per numeric answer. Tasks without answers get their question's centre."""

    def __init__(self, table: AnswerTable) -> None:
        super().__init__(table)
        self.table, self.value = table, table.value[self.rows]
        self.equal = np.ones(len(self.rows))

    def mean(self, weight: Floats) -> Floats:
        total = self.per_task(weight)
        return np.divide(self.per_task(weight * self.value), total, out=self._centres(), where=total > 0)

    def median(self, weight: Floats) -> Floats:
        """Where the weight splits evenly, halfway between the two middle answers."""
        order, median = self._order, self._centres()
        answered = np.flatnonzero(np.bincount(self.task))
        # Each task's shares sum to one, so the k-th answered task is half done at k + 0.5.
        running = np.cumsum((weight / self.per_task(weight)[self.task])[order])
        ends = np.concatenate([[0], running])[np.searchsorted(self.task[order], answered)] + 0.5
        low, high = (self.value[order[np.searchsorted(running, ends + side)]] for side in (-_HALF_SLACK, _HALF_SLACK))
        median[answered] = (low + high) / 2
        return median

    @cached_property
    def deviation(self) -> Floats:
        """Per answer: the standard deviation of its task's answers; zero where they are all one value."""
        count = self.table.answers_per_task[self.task]
        miss = self.z - self.per_task(self.z / count)[self.task]
        deviation = np.sqrt(self.per_task(miss**2 / count))[self.task]
        return np.where(deviation > 1e-9, deviation * self.spread[self.question], 0)

    def misses(self, estimate: Floats) -> Floats:
        """Per answer: how far it lies from the estimate or, where there is one, from the known value."""
        truth = estimate.copy()
        truth[self.table.known.task] = self.table.known.value
        return self.value - truth[self.task]

    def estimates(self, estimate: Floats, weight: Floats, is_median: bool = False) -> NumberEstimates:
        """The variance is that of an average of so many answers, which scatter as their question's do."""
        table = self.table
        worth = self.per_task(in_answers(self.task, weight, table.n_tasks))
        if is_median:
            worth = np.where(worth > 2, (worth * 2 / np.pi).clip(min=2), worth)
        scatter = table.per_task(number_variance(table, estimate, self.spread))
        variance = np.divide(scatter, worth, out=np.ones(table.n_tasks), where=worth > 0)
        return NumberEstimates(estimate, variance * table.per_task(self.spread) ** 2, self.spread)

    def _centres(self) -> Floats:
        return self.table.per_task(self.centre)

    @cached_property
    def _order(self) -> Ints:
        return np.lexsort((self.value, self.task))
