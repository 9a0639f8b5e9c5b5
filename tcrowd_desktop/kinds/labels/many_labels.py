"""The likelihood of a label from a long list: a worker knows it, or else guesses by the labels' frequencies."""

import numpy as np
from scipy.special import expit

from tcrowd_desktop.domain.arrays import Floats, Ints, distinct, sum_by
from tcrowd_desktop.domain.likelihood import Iteration, Parameters, PerPair, Posterior, QuestionData
from tcrowd_desktop.kinds.constants import CONSTANTS as C
from tcrowd_desktop.kinds.labels.calibration import calibrated
from tcrowd_desktop.kinds.labels.confusion import knowing_score
from tcrowd_desktop.kinds.labels.posterior import MOST_LISTED, count_labels, listed


class ManyLabelsLikelihood:
    """A candidate is an item with a label that some answer names. The other labels are weighed together."""

    def __init__(self, data: QuestionData) -> None:
        self.data, size = data, count_labels(data.question)
        self._given = data.value.astype(np.int64)
        keys, self._candidate = distinct(data.item * size + self._given, data.n_items * size)
        self._item, self._label = np.divmod(keys, size)
        counts = sum_by(self._given, data.weight, size) + C.frequency_prior
        self.frequency = data.start.get("frequency", counts / counts.sum())
        self.chance = float(self.frequency @ self.frequency)
        self._unnamed = (1 - sum_by(self._item, self.frequency[self._label], data.n_items)).clip(min=1e-30)
        self._right: Floats | None = None
        self._calibration = data.start.get("calibration")

    def _probability(self, level: Floats) -> tuple[Floats, Floats, float]:
        """Of each candidate, and of each item's other labels together; and the summed log normaliser."""
        data = self.data
        evidence = np.log1p(np.exp(level)[data.unit] / self.frequency[self._given]) * data.weight
        score = np.log(self.frequency)[self._label] + sum_by(self._candidate, evidence, len(self._item))
        top = np.zeros(data.n_items)
        np.maximum.at(top, self._item, score)
        odds, rest = np.exp(score - top[self._item]), self._unnamed * np.exp(-top)
        total = sum_by(self._item, odds, data.n_items) + rest
        return odds / total[self._item], rest / total, float((top + np.log(total)).sum())

    def e_step(self, level: Floats) -> Iteration:
        data, before = self.data, self._right
        probability, _, objective = self._probability(level)
        known, self._calibration = data.known[data.item], None
        self._right = np.where(np.isnan(known), probability[self._candidate], known == data.value) * data.compared
        moved = 1.0 if before is None else np.abs(self._right - before).sum() / max(data.compared.sum(), 1)
        return Iteration(objective, float(moved))

    def score(self, level: Floats) -> tuple[Floats, Floats]:
        data = self.data
        right = data.per_unit(data.weight * (0 if self._right is None else self._right))
        return knowing_score(level, right, data.per_unit(data.weight * data.compared), self.chance)

    def accuracy(self, level: Floats) -> Floats:
        return self.chance + (1 - self.chance) * expit(level)

    def posterior(self, level: Floats, level_of: PerPair) -> Posterior:
        data, chance = self.data, self.chance
        probability, rest, _ = self._probability(level)
        label, probability = listed(self._item, self._label, probability, data.n_items, MOST_LISTED)
        rest = np.maximum(rest, 1 - probability.sum(axis=1) - 1e-12)
        with np.errstate(divide="ignore"):
            score = np.log(np.vstack([probability.T, rest.clip(min=1e-300)]))

        def accuracy(workers: Ints, items: Ints) -> Floats:
            return chance + (1 - chance) * expit(level_of(workers, items))

        error = 1 - float(self.accuracy(level)[data.unit].mean()) if len(data.unit) else 0.0
        posterior, self._calibration = calibrated(
            data, label, score, np.ones((1, 1)), data.effective_n, accuracy, error, self._calibration
        )
        return posterior

    def parameters(self) -> Parameters:
        return {"frequency": self.frequency, "calibration": np.asarray(self._calibration)}
