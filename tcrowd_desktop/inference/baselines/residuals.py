"""Worker quality for methods that have no model of it, from how far answers fall from the estimates.

Each question has a usual loss: an error rate, or a variance. A worker has one factor on it for all questions.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincinv

from tcrowd_desktop.domain.arrays import Floats, Ints, sum_by
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.domain.tasks import TaskIndex
from tcrowd_desktop.inference.baselines.voting import USUAL_ACCURACY
from tcrowd_desktop.inference.estimate import Quality
from tcrowd_desktop.inference.probabilities import LabelProbabilities
from tcrowd_desktop.inference.standard_scores import NumberEstimates
from tcrowd_desktop.inference.tcrowd import chance_within_epsilon, checked_share

_USUAL_VARIANCE = 0.5  # in squared spreads; assumed until answers say otherwise
_PRIOR_ANSWERS = 3.0
_PRIOR_MISTAKES = 3.0  # the weight of the belief that a worker is like the others
_LARGEST_MISS = 5.0  # in spreads, so that one typing error does not set a variance


@dataclass(frozen=True, eq=False)
class ScaledNoise:
    loss: Floats  # per question: an error rate, or a variance in squared spreads
    factor: Floats  # per worker
    n_labels: Ints
    spread: Floats

    def _loss(self, worker: Ints | int, tasks: Ints) -> tuple[Floats, Ints]:
        question = TaskIndex(0, len(self.loss)).question(tasks)
        return self.loss[question] * np.append(self.factor, 1)[worker], question

    def accuracy(self, worker: Ints | int, tasks: Ints) -> Floats:
        loss, question = self._loss(worker, tasks)
        return np.maximum(1 - loss, 1 / self.n_labels[question])

    def variance(self, worker: Ints | int, tasks: Ints) -> Floats:
        loss, question = self._loss(worker, tasks)
        return loss * self.spread[question] ** 2


def _squared_misses(table: AnswerTable, estimate: Floats, spread: Floats) -> Floats:
    """In squared spreads, for a table of numeric answers. They fall short of the true ones by `checked_share`."""
    truth = estimate.copy()
    truth[table.known.task] = table.known.value
    return (np.abs(table.value - truth[table.task]) / spread[table.question]).clip(max=_LARGEST_MISS) ** 2


def _chance_right(table: AnswerTable, labels: LabelProbabilities) -> Floats:
    label = table.value.astype(np.int64)
    if labels.n_unlisted[table.answers_per_task > 0].any():
        return labels.chance_of(table.task, label)
    return labels.probability[labels.start[table.task] + label]  # every label is listed, so no search is needed


def _per_question(table: AnswerTable, loss: Floats, checked: Floats, usual: float) -> Floats:
    total, count = (sum_by(table.question, part, table.n_questions) for part in (loss, checked))
    return (total + _PRIOR_ANSWERS * usual) / (count + _PRIOR_ANSWERS)


def of_kind(table: AnswerTable, numeric: bool) -> AnswerTable:
    """Only the numeric answers, or only the label answers."""
    if (table.numeric == numeric).all():
        return table
    return table.where(table.numeric[table.question] == numeric)


def number_variance(table: AnswerTable, estimate: Floats, spread: Floats) -> Floats:
    """Per question: the variance of an answer, in squared spreads."""
    table = of_kind(table, numeric=True)
    return _per_question(table, _squared_misses(table, estimate, spread), checked_share(table), _USUAL_VARIANCE)


def judge(table: AnswerTable, labels: LabelProbabilities, numbers: NumberEstimates) -> tuple[Quality, ScaledNoise]:
    """A worker's factor has a gamma posterior: their observed loss against the loss expected of them."""
    voted, measured = of_kind(table, numeric=False), of_kind(table, numeric=True)
    checked = checked_share(voted)
    wrong = (1 - _chance_right(voted, labels)) * checked
    error = _per_question(voted, wrong, checked, 1 - USUAL_ACCURACY)
    variance = number_variance(measured, numbers.mean, numbers.spread)
    surprise = _squared_misses(measured, numbers.mean, numbers.spread) / variance[measured.question]

    def per_worker(of_labels: Floats, of_numbers: Floats) -> Floats:
        total = sum_by(voted.worker, of_labels, table.n_workers) + sum_by(measured.worker, of_numbers, table.n_workers)
        return total + _PRIOR_MISTAKES

    usual = error[voted.question]
    observed = per_worker(wrong, surprise / 2)
    expected = per_worker(usual * checked, checked_share(measured) / 2)
    factors = np.stack([observed, gammaincinv(observed, 0.975), gammaincinv(observed, 0.025)]) / expected
    # As in T-Crowd, labels set the scale where there are any: there, quality is the share of right answers.
    if len(voted):
        quality = (1 - usual.mean() * factors).clip(min=0)
    else:
        typical = variance[measured.question].mean() if len(measured) else _USUAL_VARIANCE
        quality = chance_within_epsilon(np.log(typical * factors))
    noise = ScaledNoise(np.where(table.numeric, variance, error), factors[0], table.n_labels, numbers.spread)
    return Quality(*quality), noise
