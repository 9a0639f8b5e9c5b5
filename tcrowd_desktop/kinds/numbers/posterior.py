"""The posterior of an estimated number: a normal distribution."""

from dataclasses import dataclass

import numpy as np
from scipy.special import erf

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints
from tcrowd_desktop.domain.likelihood import PerPair, Posterior
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.tolerance import Tolerance

Z95 = 1.959964
_LABELS_PER_NUMBER = 0.25  # what a number that is one tolerance off weighs, beside a label's squared error


def chance_within(precision: Floats) -> Floats:
    """That a normal error of this precision is within 1."""
    return erf(np.sqrt(precision / 2))


def rounded(values: Floats, decimals: Ints) -> Floats:
    return np.round(values * 10.0**decimals) / 10.0**decimals


class NormalLookahead:
    def __init__(self, state: Floats) -> None:
        self._precision = state[:, 0].copy()

    def error(self, rows: Ints) -> Floats:
        return 1 - chance_within(self._precision[rows])

    def settling(self, rows: Ints, target: Floats) -> Floats:
        return (1 - self.error(rows) >= target).astype(float)

    def information(self, rows: Ints, weight: Floats) -> Floats:
        return np.log1p(weight / self._precision[rows]) / 2

    def error_after(self, rows: Ints, weight: Floats) -> Floats:
        return 1 - chance_within(self._precision[rows] + weight)

    def add(self, rows: Ints, weight: Floats) -> None:
        self._precision[rows] += weight


@dataclass(frozen=True, eq=False, kw_only=True)
class NormalPosterior(Posterior):
    """Precisions are per squared tolerance, so that no unit is too large or too small."""

    lookahead = NormalLookahead

    precision: Floats
    allowed: Floats  # the tolerance, in the question's unit
    scale: Floats  # what `answer_variance` is measured in, in the question's unit
    decimals: Ints  # that a value is given to
    answer_variance: PerPair
    shared_variance: float  # the error that all answers share, beside one answer's own

    def _answer_precision(self, workers: Ints, items: Ints) -> Floats:
        return ((self.allowed[items] / self.scale[items]) ** 2 / self.answer_variance(workers, items)).clip(max=1e30)

    def weight(self, workers: Ints, items: Ints, awaited: Ints | int = 0, error_factor: Floats | float = 1) -> Floats:
        before = self.effective_n[items] + awaited
        widening = (1 + before * self.shared_variance) * (1 + (before + 1) * self.shared_variance)
        return self._answer_precision(workers, items) / (widening * error_factor)

    def accuracy(self, workers: Ints, items: Ints) -> Floats:
        return chance_within(self._answer_precision(workers, items))

    def entropy(self, items: Ints) -> Floats:
        return np.log(self.allowed[items]) + np.log(2 * np.pi * np.e / self.precision[items]) / 2

    def information(self, items: Ints, weight: Floats) -> Floats:
        return np.log1p(weight / self.precision[items]) / 2

    def error_drop(self, items: Ints, weight: Floats) -> Floats:
        return _LABELS_PER_NUMBER * (1 / self.precision[items] - 1 / (self.precision[items] + weight))

    def confirmed(self, items: Ints, weight: Floats) -> tuple[Floats, Floats]:
        after = self.precision[items] + weight
        return chance_within(after), self.precision[items] / after

    def lookahead_state(self, items: Ints) -> Floats:
        return self.precision[items, None]

    def with_prior(self, question: Question, prior: Floats, keep: Bools) -> NormalPosterior:
        """`prior` has a mean, a precision per squared tolerance, and the least and greatest value that may result."""
        mean, precision, least, greatest = prior.T
        squares = (((mean - self.value) / self.allowed).clip(-1e30, 1e30) ** 2 * precision / 9).clip(max=1e30)
        precision = precision / (1 + squares**2)  # a prediction that is far off is wrong
        return self.times_normal(question, mean, precision, least, greatest, keep)

    def times_normal(
        self, question: Question, mean: Floats, precision: Floats, least: Floats, greatest: Floats, keep: Bools
    ) -> NormalPosterior:
        gap = ((mean - self.value) / self.allowed).clip(-1e30, 1e30)
        total = self.precision + precision
        best = self.value + gap * self.allowed * precision / total
        value = np.where(keep | (precision == 0), self.value, rounded(best, self.decimals).clip(least, greatest))
        deviation = np.hypot(self.allowed / np.sqrt(total), np.where(precision == 0, 0, best - value))
        same = self.effective_n, self.scale, self.answer_variance, self.shared_variance, self.decimals
        return normal_posterior(question, value, deviation, self.tolerance, *same)

    def draw(self, workers: Ints, items: Ints, truth: Floats, rng: np.random.Generator) -> Floats:
        return rng.normal(truth, self.scale[items] * np.sqrt(self.answer_variance(workers, items)))


def normal_posterior(
    question: Question,
    mean: Floats,
    deviation: Floats,
    tolerance: Tolerance,
    effective_n: Floats,
    scale: Floats,
    answer_variance: PerPair,
    shared_variance: float = 0.0,
    decimals: Ints | None = None,
) -> NormalPosterior:
    allowed = tolerance.at(mean).clip(min=1e-100)
    precision = (allowed / np.maximum(deviation, allowed * 1e-15)).clip(min=1e-15) ** 2
    low, high = mean - Z95 * deviation, mean + Z95 * deviation
    if tolerance.relative:  # a proportional error does not change the sign
        factor = np.exp((Z95 * deviation / np.abs(mean).clip(min=1e-100)).clip(max=10))
        low, high = np.where(mean != 0, np.sort([mean / factor, mean * factor], axis=0), [low, high])
    value, low, high = (each.clip(*question.bounds) for each in (mean, low, high))
    if question.option("whole"):
        value, low, high = np.round(value), np.floor(low), np.ceil(high)
    return NormalPosterior(
        value=value,
        confidence=np.where(effective_n > 0, chance_within(precision), 0),
        low=low,
        high=high,
        tied=np.zeros(len(mean), bool),
        effective_n=effective_n,
        tolerance=tolerance,
        precision=precision,
        allowed=allowed,
        scale=scale,
        decimals=1 - np.floor(np.log10(allowed / 10)).astype(int) if decimals is None else decimals,
        answer_variance=answer_variance,
        shared_variance=shared_variance,
    )
