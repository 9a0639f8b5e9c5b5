"""How uncertainty has fallen as answers came in."""

import numpy as np

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.em import Run
from tcrowd_desktop.inference.estimate import Estimate
from tcrowd_desktop.inference.methods import fit

_MOST_POINTS = 12
_ANSWERS_TO_SPEND = 1_500_000  # bounds the work on a large project


def point(table: AnswerTable, estimate: Estimate) -> tuple[float, float]:
    """Answers per task, and the mean chance that an estimate is wrong."""
    return len(table) / table.n_tasks, float(1 - estimate.confidence.mean())


def earlier_points(analysis: Analysis) -> list[tuple[float, float]]:
    """The oldest answers alone, weighed with what is known about the workers today."""
    table = analysis.table
    count = min(_MOST_POINTS, _ANSWERS_TO_SPEND // max(len(table), table.n_tasks, 1), len(table))
    run = Run(analysis.estimate.parameters, max_iterations=0)
    parts = (table.where(np.arange(len(table) * k // count)) for k in range(1, count))
    return [point(part, fit(part, analysis.snapshot.settings.method, run)) for part in parts]
