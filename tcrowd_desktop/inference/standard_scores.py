"""Numeric answers on a common scale, so that no model depends on a question's unit."""

from dataclasses import dataclass

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, sum_by
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.kinds.numbers.profile import centre_and_spread


@dataclass(frozen=True, eq=False)
class NumberEstimates:
    """A normal distribution for every task, in its question's unit. Entries of other tasks mean nothing."""

    mean: Floats
    variance: Floats
    spread: Floats  # per question: the robust standard deviation of its answers


class StandardScores:
    """`z` is each numeric answer, less its question's centre, over its spread."""

    def __init__(self, table: AnswerTable) -> None:
        self._table = table
        self.rows = np.flatnonzero(table.numeric[table.question])
        self.task = table.task[self.rows]
        self.worker = table.worker[self.rows]
        self.question = table.question[self.rows]
        self.centre, self.spread = np.zeros(table.n_questions), np.ones(table.n_questions)
        for q in np.flatnonzero(table.numeric).tolist():
            self.centre[q], self.spread[q] = centre_and_spread(table.value[table.by_question[q]])
        self.z = self._standard(table.value[self.rows], self.question)
        known = table.known.where(table.numeric[table.tasks.question(table.known.task)])
        self.known_task = known.task
        self.known_z = self._standard(known.value, table.tasks.question(known.task))

    def _standard(self, values: Floats, question: np.ndarray) -> Floats:
        return ((values - self.centre[question]) / self.spread[question]).clip(-1e30, 1e30)

    def per_task(self, per_answer: Floats) -> Floats:
        return sum_by(self.task, per_answer, self._table.n_tasks)

    def in_units(self, mean: Floats, variance: Floats) -> NumberEstimates:
        """From the common scale back to each question's unit."""
        centre, spread = self._table.per_task(self.centre), self._table.per_task(self.spread)
        return NumberEstimates(centre + spread * mean, variance * spread**2, self.spread)
