"""The protocols between a kind and the code that infers and hands out. Each works on one question, so its tasks are
numbered as the items are."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, Objects, looked_up, sum_by
from tcrowd_desktop.domain.kinds import Content
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.tolerance import Tolerance

Parameters = Mapping[str, np.ndarray]
PerPair = Callable[[Ints, Ints], Floats]  # from workers and items, pair by pair; one past the last worker is a newcomer


@dataclass(frozen=True)
class Iteration:
    objective: float
    change: float  # how far the fit moved


@dataclass(frozen=True, eq=False)
class QuestionData:
    """One question's answers. A unit is a worker on one group of items, and has one skill level."""

    question: Question
    n_items: int
    item: Ints  # per answer
    worker: Ints  # per answer: an index into `workers`
    unit: Ints  # per answer
    value: Floats
    weight: Floats  # per answer: 1, or its share of the vote that it has in common with copies
    workers: Ints  # those who answered, ascending
    unit_worker: Ints  # per unit: an index into `workers`
    known: Floats  # per item: its gold, decision or spot check, or NaN
    checked: Ints  # the items whose spot checks are a random sample; they may be held out of `known`
    checked_value: Floats
    documents: Objects
    content: Callable[[Ints], Sequence[Content]]
    start: Parameters  # from an earlier fit; with these and no E-step, a posterior depends on nothing else

    @cached_property
    def effective_n(self) -> Floats:
        """Per item: its answers, with copies counted once."""
        return sum_by(self.item, self.weight, self.n_items)

    @cached_property
    def compared(self) -> Bools:
        """Per answer: whether there is a known value, or an answer that is no copy, to compare it with."""
        return ((self.effective_n > 1.4) | ~np.isnan(self.known))[self.item]

    @cached_property
    def n_workers(self) -> int:
        """Who have answered this question, also in the fit that gave `start`."""
        return max(len(self.workers), len(self.start.get("workers", ())))

    def per_unit(self, per_answer: Floats | Bools) -> np.ndarray:
        return sum_by(self.unit, per_answer, len(self.unit_worker))

    def per_worker(self, per_answer: Floats | Ints | Bools) -> Floats:
        return sum_by(self.worker, per_answer, len(self.workers))

    def per_item(self, per_answer: Floats | Bools) -> Floats:
        return sum_by(self.item, per_answer, self.n_items)

    def started(self, name: str) -> np.ndarray:
        """A parameter that was stored by worker, for today's workers; zero for one who is new."""
        return looked_up(self.start["workers"], self.start[name], self.workers)


class Likelihood(Protocol):
    """One question's share of the default model. A `level` is a skill per unit, on the log-odds scale."""

    @property
    def chance(self) -> float:
        """How often an answer is right without any skill."""

    def e_step(self, level: Floats) -> Iteration:
        """Weigh the answers again, and learn what is particular to this question. The change is per answered task."""

    def score(self, level: Floats) -> tuple[Floats, Floats]:
        """Per unit: the slope of the expected log likelihood in its level, and the information."""

    def accuracy(self, level: Floats) -> Floats:
        """Per unit: the chance that an answer is right."""

    def posterior(self, level: Floats, level_of: PerPair) -> Posterior:
        """From the answers alone, known values left out, and calibrated by the spot checks."""

    def parameters(self) -> Parameters:
        """For `QuestionData.start`. Call it after `posterior`."""


class Lookahead(Protocol):
    """What some tasks are expected to look like once planned answers are in, before anybody knows what those say.
    Each row is a task, and a `weight` is that of `Posterior.weight`."""

    def __init__(self, state: Floats) -> None: ...

    def error(self, rows: Ints) -> Floats:
        """The chance that the value will be wrong."""

    def settling(self, rows: Ints, target: Floats) -> Floats:
        """The chance that confidence will meet `target`."""

    def information(self, rows: Ints, weight: Floats) -> Floats:
        """What one more answer tells about the truth, in nats."""

    def error_after(self, rows: Ints, weight: Floats) -> Floats: ...

    def add(self, rows: Ints, weight: Floats) -> None:
        """Plan one more answer for each of `rows`, which all differ."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Posterior:
    """What is believed about one question's tasks. Every array field has an entry per item.

    The worth of an answer is its *weight*: what it adds to the log odds of a value, or to its precision. The weights
    of several answers add up, and all that hand-outs, stopping and forecasts need is derived from them.
    """

    lookahead: ClassVar[type[Lookahead]]

    value: Floats | Objects  # the best value as its kind stores it; meaningless without an answer
    confidence: Floats
    low: Floats  # of a 95% interval; NaN where values have no order
    high: Floats
    tied: Bools
    effective_n: Floats
    tolerance: Tolerance

    def weight(self, workers: Ints, items: Ints, awaited: Ints | int = 0, error_factor: Floats | float = 1) -> Floats:
        """Of each worker's answer to each item, if it comes after `awaited` others and errs that many times as much."""
        raise NotImplementedError

    def accuracy(self, workers: Ints, items: Ints) -> Floats:
        """The chance that each worker's answer to each item is right."""
        raise NotImplementedError

    def entropy(self, items: Ints) -> Floats:
        raise NotImplementedError

    def information(self, items: Ints, weight: Floats) -> Floats:
        """The expected fall in entropy, in nats."""
        raise NotImplementedError

    def error_drop(self, items: Ints, weight: Floats) -> Floats:
        """The expected fall in squared error, on a scale where a wrong label costs about 1."""
        raise NotImplementedError

    def confirmed(self, items: Ints, weight: Floats) -> tuple[Floats, Floats]:
        """If answers of this weight agree with the value: its confidence, and the share of doubt that is left."""
        raise NotImplementedError

    def lookahead_state(self, items: Ints) -> Floats:
        """A row per item, for `lookahead`."""
        raise NotImplementedError

    def draw(self, workers: Ints, items: Ints, truth: Floats, rng: np.random.Generator) -> Floats:
        """A simulated answer by each worker to each item, as an array value."""
        raise NotImplementedError

    def with_prior(self, question: Question, prior: Floats, keep: Bools) -> Self:
        """Multiplied by what predictions say: a row per item, in the form that each subclass describes.
        The items to `keep` hold on to their value, and change only in confidence."""
        return self

    def updated(self, items: Ints, newer: Self) -> Self:
        """With these items' entries taken from the posterior of those items alone."""
        changes: dict[str, Any] = {}
        for field in fields(self):
            if isinstance(old := getattr(self, field.name), np.ndarray):
                changes[field.name] = old.copy()
                changes[field.name][items] = getattr(newer, field.name)
        return replace(self, **changes)
