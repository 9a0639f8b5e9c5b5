"""The posterior of a value that is either right or wrong, summed up by the chances of its two likeliest options."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import entr, expit, logit

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints
from tcrowd_desktop.domain.likelihood import PerPair, Posterior, QuestionData
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.kinds.constants import CONSTANTS as C

_FUTURES = 12
_TINY = 1e-300


def answer_chances(weight: Floats, n_options: Floats | int) -> tuple[Floats, Floats]:
    """The chance that an answer of this weight is right, and that it is any one wrong option."""
    wrong = 1 / (np.exp(weight.clip(0, 25)) + n_options - 1)
    return 1 - (n_options - 1) * wrong, wrong


def redundancy_of(data: QuestionData) -> float:
    """How far the answers to one task repeat each other, until spot checks tell. On public data, open crowds' do so
    far more than a small team's."""
    in_team, in_crowd = C.redundancy
    in_crowd -= C.redundancy_per_label / max(len(data.question.labels), 2)
    return float(np.interp(data.n_workers, C.team_and_crowd, (in_team, in_crowd)))


def tempering(effective_n: Floats, redundancy: float) -> Floats:
    """Equation 10: the factor on a task's log odds, as answers to one task partly repeat each other."""
    return np.maximum(effective_n, 1) ** -redundancy


def binomial_score(level: Floats, right: Floats, compared: Floats) -> tuple[Floats, Floats]:
    """`Likelihood.score` where the level is the log odds of a right answer."""
    chance = expit(level)
    return right - compared * chance, compared * chance * (1 - chance)


class DiscreteLookahead:
    """Each task has a few possible futures: a weight, and the chances of the likeliest option and of its closest
    rival. The other options share the rest. An answer splits each future in three, and neighbours then merge,
    which keeps the expected error."""

    def __init__(self, state: Floats) -> None:
        first, second, self._n_options, self._shared_error = state.T
        start = np.stack([np.full(len(first), 1 / _FUTURES), first, second])
        self._futures = np.repeat(start[:, :, None], _FUTURES, axis=2)

    def error(self, rows: Ints) -> Floats:
        share, first, _ = self._futures[:, rows]
        return 1 - (share * first).sum(axis=1) * (1 - self._shared_error[rows])

    def settling(self, rows: Ints, target: Floats) -> Floats:
        share, first, _ = self._futures[:, rows]
        return (share * (first >= (target / (1 - self._shared_error[rows]))[:, None])).sum(axis=1)

    def _parts(self, rows: Ints, weight: Floats) -> tuple[Floats, ...]:
        share, first, second = self._futures[:, rows]
        others = self._n_options[rows, None] - 2
        other = (1 - first - second).clip(min=0) / others.clip(min=1)
        return share, first, second, other, others, *answer_chances(weight[:, None], others + 2)

    def information(self, rows: Ints, weight: Floats) -> Floats:
        share, *parts = self._parts(rows, weight)
        return (share * _information(*parts)).sum(axis=1)

    def error_after(self, rows: Ints, weight: Floats) -> Floats:
        share, first, second, other, others, right, wrong = self._parts(rows, weight)
        kept = wrong * first
        sure = right * first + np.maximum(right * second, kept) + others * np.maximum(right * other, kept)
        return 1 - (share * sure).sum(axis=1) * (1 - self._shared_error[rows])

    def add(self, rows: Ints, weight: Floats) -> None:
        share, first, second, other, others, right, wrong = self._parts(rows, weight)
        # Three outcomes: the answer names the likeliest option, its rival, or any other.
        named = np.hstack([first, second, other])
        leader = wrong * np.hstack([second, first, first])
        runner_up = wrong * np.hstack([other, other, second])
        count = np.hstack([share, share, share * others])
        chance, backed = wrong + (right - wrong) * named, right * named
        top, rival = np.maximum(backed, leader), np.maximum(np.minimum(backed, leader), runner_up)
        # Outcomes that cannot happen are spread among the others, so that they force no real ones to merge.
        place = top / chance
        binary = others[:, 0] == 0
        place[binary, 2 * _FUTURES :] = np.sort(place[binary, : 2 * _FUTURES], axis=1)[:, ::2]
        order = np.argsort(place, axis=1)[None]
        joint = np.take_along_axis(count * np.stack([chance, top, rival]), order, axis=2)
        merged = joint[:, :, 0::3] + joint[:, :, 1::3] + joint[:, :, 2::3]
        merged[1:] /= merged[0] + _TINY
        self._futures[:, rows] = merged


def _information(first: Floats, second: Floats, other: Floats, others: Floats, right: Floats, wrong: Floats) -> Floats:
    """The mutual information between truth and answer."""
    edge = right - wrong
    spread = entr(wrong + edge * first) + entr(wrong + edge * second) + others * entr(wrong + edge * other)
    return (spread - entr(right) - (others + 1) * entr(wrong)).clip(min=0)


@dataclass(frozen=True, eq=False, kw_only=True)
class DiscretePosterior(Posterior):
    lookahead = DiscreteLookahead

    first: Floats  # the chance of the likeliest option, apart from `shared_error`
    second: Floats
    n_options: int
    answer_accuracy: PerPair
    redundancy: float = 0.0
    shared_error: float = 0.0  # the chance of an error that no further answer would show

    def accuracy(self, workers: Ints, items: Ints) -> Floats:
        return self.answer_accuracy(workers, items)

    def weight(self, workers: Ints, items: Ints, awaited: Ints | int = 0, error_factor: Floats | float = 1) -> Floats:
        alone = logit(self.accuracy(workers, items).clip(1e-9, 1 - 1e-9)) + np.log((self.n_options - 1) / error_factor)
        before = self.effective_n[items] + awaited
        after = tempering(before + 1, self.redundancy)
        # One more answer also tempers those that the task has. That costs nothing where they are tied.
        lead = np.log(self.first[items].clip(min=1e-9) / self.second[items].clip(min=1e-9))
        own = alone.clip(min=0) * after
        return np.maximum(own - lead * (1 - after / tempering(before, self.redundancy)), own * (1 - self.redundancy))

    def _options(self, items: Ints) -> tuple[Floats, Floats, Floats, Floats]:
        """The chances of the first, the second and each other option, and how many others there are."""
        first, second, others = self.first[items], self.second[items], np.array(self.n_options - 2.0)
        return first, second, (1 - first - second).clip(min=0) / max(self.n_options - 2, 1), others

    def entropy(self, items: Ints) -> Floats:
        first, second, other, others = self._options(items)
        return entr(first) + entr(second) + others * entr(other)

    def information(self, items: Ints, weight: Floats) -> Floats:
        return _information(*self._options(items), *answer_chances(weight, self.n_options))

    def error_drop(self, items: Ints, weight: Floats) -> Floats:
        """In the Brier score. Unlike the error rate, it falls even where it takes two answers to change the value."""
        first, second, other, others = self._options(items)
        right, wrong = answer_chances(weight, self.n_options)
        purity = first**2 + second**2 + others * other**2

        def after(named: Floats) -> Floats:
            """The purity after an answer that names an option of this chance, times the chance of that answer."""
            return (wrong**2 * purity + (right**2 - wrong**2) * named**2) / (wrong + (right - wrong) * named)

        return (after(first) + after(second) + others * after(other) - purity).clip(min=0)

    def confirmed(self, items: Ints, weight: Floats) -> tuple[Floats, Floats]:
        chance = (self.confidence[items] / (1 - self.shared_error)).clip(max=1)
        left = 1 / (1 - chance + chance * np.exp(weight.clip(max=50)))
        return (1 - (1 - chance) * left) * (1 - self.shared_error), left

    def with_prior(self, question: Question, prior: Floats, keep: Bools) -> Self:
        """`prior` is added to the log odds of the value, which never changes."""
        chance = expit(logit((self.confidence / (1 - self.shared_error)).clip(0, 1)) + prior)
        first = np.maximum(chance, (1 - chance) / (self.n_options - 1))
        second = np.minimum(self.second * (1 - first) / (1 - self.first).clip(min=1e-12), np.minimum(first, 1 - first))
        changes = {"confidence": chance * (1 - self.shared_error), "first": first, "second": second}
        changed: dict[str, Any] = {
            name: np.where(prior == 0, getattr(self, name), new) for name, new in changes.items()
        }
        return replace(self, **changed)

    def lookahead_state(self, items: Ints) -> Floats:
        constants = np.broadcast_to([self.n_options, self.shared_error], (len(items), 2))
        return np.column_stack([self.first[items], self.second[items], constants])

    def draw(self, workers: Ints, items: Ints, truth: Floats, rng: np.random.Generator) -> Floats:
        """A wrong answer is the true value of another of the items."""
        return np.where(rng.random(len(items)) < self.accuracy(workers, items), truth, rng.permutation(truth))
