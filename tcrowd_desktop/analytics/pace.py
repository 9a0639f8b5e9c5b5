"""How long workers take."""

from dataclasses import dataclass

import numpy as np

from tcrowd_desktop.analytics.stats import codes, median_by
from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.domain.table import AnswerTable


@dataclass(frozen=True, eq=False)
class Pace:
    """Per worker; the times are medians, and NaN for a worker who was never timed."""

    per_item: Floats
    per_answer: Floats
    n_timed: Ints  # items


def pace(table: AnswerTable, seconds: Floats) -> Pace:
    """`seconds` repeats the time spent on an item for each answer that was given in that visit."""
    rows = np.flatnonzero(seconds > 0)
    visit = codes(table.worker[rows], table.item[rows], seconds[rows])[0]
    _, first, answers = np.unique(visit, return_index=True, return_counts=True)
    worker, spent = table.worker[rows[first]], seconds[rows[first]]
    per_item, per_answer = (median_by(worker, times, table.n_workers) for times in (spent, spent / answers))
    return Pace(per_item, per_answer, np.bincount(worker, minlength=table.n_workers))
