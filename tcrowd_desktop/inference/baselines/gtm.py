"""The Gaussian truth model (Zhao and Han, 2012): each task's answers as z-scores, and one variance per worker."""

import numpy as np

from tcrowd_desktop.domain.arrays import sum_by
from tcrowd_desktop.domain.likelihood import Iteration
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.baselines.averaging import Averages
from tcrowd_desktop.inference.baselines.completion import complete
from tcrowd_desktop.inference.em import Run, iterate
from tcrowd_desktop.inference.estimate import Estimate

PRIOR_SHAPE = PRIOR_SCALE = 10.0  # of the inverse gamma prior on a worker's variance
TOLERANCE = 1e-4
_LARGEST_Z = 5.0  # gold can lie any distance from answers that nearly agree


class _Model:
    def __init__(self, table: AnswerTable, run: Run) -> None:
        self.averages = averages = Averages(table)
        self._mean = averages.mean(averages.equal)
        self._varied = averages.deviation > 0  # unanimous answers have no z-score
        self._scale = np.where(self._varied, averages.deviation, np.inf)
        self._count = sum_by(averages.worker, self._varied, table.n_workers) + 2 * (PRIOR_SHAPE + 1)
        self.variance = run.initial("variance", np.ones(table.n_workers))
        self._expect()

    def _expect(self) -> float:
        """The truth has a standard normal prior: one more answer, of weight one, at the task's mean."""
        averages = self.averages
        self.weight = 1 / self.variance[averages.worker]
        pull = averages.per_task(self.weight * (averages.value - self._mean[averages.task]))
        self.estimate = self._mean + pull / (averages.per_task(self.weight) + 1)
        miss = (averages.misses(self.estimate) / self._scale).clip(-_LARGEST_Z, _LARGEST_Z)
        self._squares = sum_by(averages.worker, miss**2, len(self.variance)) + 2 * PRIOR_SCALE
        return -float((self._squares / self.variance + self._count * np.log(self.variance)).sum()) / 2

    def advance(self) -> Iteration:
        old, self.variance = self.variance, self._squares / self._count
        return Iteration(self._expect(), float(np.abs(self.variance - old).max(initial=0)))


def fit(table: AnswerTable, run: Run) -> Estimate:
    model = _Model(table, run)
    trace = iterate(model.advance, run, TOLERANCE)
    numbers = model.averages.estimates(model.estimate, model.weight)
    return complete(table, None, numbers, {"variance": model.variance}, trace)
