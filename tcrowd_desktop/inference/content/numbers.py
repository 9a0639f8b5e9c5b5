"""Predictions of an estimated number: one regression weighs the sources together."""

from dataclasses import dataclass, replace

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.domain.likelihood import Posterior
from tcrowd_desktop.domain.predictions import ModelPredictions
from tcrowd_desktop.inference.content.constants import CONSTANTS as C
from tcrowd_desktop.inference.content.learners import Learners
from tcrowd_desktop.inference.content.source import Answered, Learned, by_model, is_clear
from tcrowd_desktop.kinds.numbers.posterior import NormalPosterior

_WIDE_RANGE = 20  # of the ninth decile over the first, from which logarithms are predicted


@dataclass(frozen=True, eq=False)
class LearnedNumbers(Learned):
    deviation: Floats  # per item. It includes the answers' own error, which keeps the prior on the weak side.

    def applied(self, answered: Answered, items: Ints) -> Posterior:
        """An undisputed number stays as typed, and a disputed one stays between its answers."""
        posterior = answered.posterior
        if not isinstance(posterior, NormalPosterior):
            return posterior
        precision = (posterior.allowed / self.deviation[items]).clip(max=1e15) ** 2 * answered.weight * (items >= 0)
        least, greatest = posterior.value.copy(), posterior.value.copy()
        np.minimum.at(least, answered.item, answered.value)
        np.maximum.at(greatest, answered.item, answered.value)
        prior = np.column_stack([self.value[items], precision, least, greatest])
        return posterior.with_prior(answered.question, prior, ~np.isnan(answered.undisputed))


def learn_numbers(answered: Answered, learners: Learners, models: ModelPredictions) -> Learned:
    from scipy.optimize import nnls  # it takes a while to load

    posterior, examples, calibrating = answered.posterior, answered.examples, answered.calibrating
    values = np.where(np.isnan(answered.known), posterior.value, answered.known)[examples].astype(float)
    if not len(calibrating):
        return Learned(*np.full((2, answered.table.n_items), np.nan))
    ordered = np.sort(values)
    low, high = ordered[len(values) // 100], ordered[-1 - len(values) // 100]  # so that no typing error leads
    logarithmic = low > 0 and np.quantile(values, 0.9) > _WIDE_RANGE * np.quantile(values, 0.1)
    forth, back = (np.log, np.exp) if logarithmic else (np.positive, np.positive)
    centre, spread = forth(values.clip(low, high)).mean(), max(forth(high) - forth(low), 1e-100)
    targets = (forth(values.clip(low, high)) - centre) / spread
    sources = [each[:, 0] for each in learners.scores(examples, targets[:, None])]
    for model in by_model(models):
        sources.append(np.zeros(answered.table.n_items))
        sources[-1][model.task] = (forth(model.value.clip(low, high)) - centre) / spread
    scores = np.column_stack([np.zeros(answered.table.n_items), *sources])
    rows, targets = examples[calibrating], targets[calibrating]
    scores -= scores[rows].mean(axis=0)
    fitted = scores @ nnls(scores[rows], targets - targets.mean())[0] + targets.mean()
    value = back((fitted * spread + centre).clip(forth(low), forth(high)))
    value = np.round(value) if answered.question.option("whole") else value
    near = np.abs(value[rows] - values[calibrating]) <= posterior.tolerance.at(values[calibrating])
    confidence = np.full(len(value), near.sum() / (len(near) + 1))
    variance = max(np.mean((fitted[rows] - targets) ** 2), 1e-6)
    left = variance / max(targets.var(), 1e-12)
    if left > 1 - C.least_explained or not is_clear(-np.log(left) * len(rows) / 2, len(rows), len(sources)):
        return Learned(value, confidence)
    learned = LearnedNumbers(value, confidence, np.sqrt(variance) * spread * (value if logarithmic else 1 + 0 * value))
    learned = replace(learned, interest=np.full(len(value), left))
    return learned if _passes_checks(answered, learned) else Learned(value, confidence)


def _passes_checks(answered: Answered, learned: Learned) -> bool:
    """False where spot checks show that the prior leads away from the truth."""
    items, truth = answered.checks
    if len(items) < 2:
        return True
    after = learned.applied(answered, np.arange(answered.table.n_items))
    loss = np.abs(after.value[items] - truth) - np.abs(answered.posterior.value[items] - truth)
    return bool(loss.sum() <= np.sqrt(loss @ loss))
