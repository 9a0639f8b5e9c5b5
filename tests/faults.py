"""Simulated teams in which some workers have a planted fault."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tcrowd_desktop.analytics.flags.flag import Fault
from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.domain.kinds import CATEGORICAL, CONTINUOUS
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.table import AnswerTable, Known

_PLANTED = (
    *(Fault.GUESSING, Fault.SAME_ANSWER, Fault.TOO_FAST, Fault.SWAPPED),
    *(Fault.OFFSET, Fault.UNIT, Fault.DROPPED, Fault.SHARED),
)
_UNITS = (2.54, 2.2, 1.61, 10, 100, 60)


@dataclass(frozen=True)
class Shape:
    labels: tuple[int, ...] = (4,)  # each question's number of labels; 0 makes it numeric
    n_workers: int = 12
    overlap: int = 3
    answers_per_worker: int = 200
    balance: float = 1.0  # each label is this much as common as the one before
    gold: float = 0.0  # the share of tasks

    @property
    def faults(self) -> list[Fault]:
        """Those that its questions allow."""
        barred = [] if max(self.labels) else [Fault.SWAPPED]
        barred += [] if 0 in self.labels else [Fault.OFFSET, Fault.UNIT]
        return [fault for fault in _PLANTED if fault not in barred]


@dataclass(frozen=True, eq=False)
class PlantedTeam:
    table: AnswerTable
    time: Floats
    seconds: Floats
    truth: Floats
    faults: dict[int, Fault]  # by worker; both workers who share mistakes are listed


def plant(rng: np.random.Generator, shape: Shape, faults: Sequence[Fault] = ()) -> PlantedTeam:
    """Sound workers differ in skill, speed and slight bias, and items in difficulty. Hard items have a tempting
    wrong label, so that sound workers share some mistakes too."""
    planted = [each for fault in faults for each in [fault] * (2 if fault is Fault.SHARED else 1)]
    fault_of = dict(enumerate(planted))
    copies = [k for k, fault in fault_of.items() if fault is Fault.SHARED][1::2]
    world = _World(rng, shape)
    items = world.deal(copies)
    values = [world.sound_answers(own) for own in items]
    seconds = [rng.lognormal(np.log(8) + rng.normal(0, 0.3), 0.5, len(own)) for own in items]
    for k, fault in fault_of.items():
        if fault is Fault.TOO_FAST:
            seconds[k] = rng.lognormal(np.log(8 * rng.uniform(0.08, 0.25)), 0.5, len(items[k]))
        if k in copies:
            _, own, source = np.intersect1d(items[k], items[k - 1], return_indices=True)
            copied = rng.random(len(own)) < rng.uniform(0.85, 1)
            values[k][own[copied]] = values[k - 1][source[copied]]
        world.spoil(values[k], fault)

    width = len(shape.labels)
    task = (np.concatenate(items)[:, None] * width + np.arange(width)).ravel()
    worker = np.repeat(np.arange(shape.n_workers), [len(own) * width for own in items])
    time = np.repeat(np.concatenate([np.sort(rng.uniform(0, 1e6, len(own))) for own in items]), width)
    truth, order = world.truth.ravel(), np.argsort(time, kind="stable")
    gold = np.flatnonzero(rng.random(len(truth)) < shape.gold)
    answers = task[order], worker[order], np.concatenate(values).ravel()[order]
    known = Known(gold, truth[gold], np.ones(len(gold), bool))
    table = AnswerTable(world.questions, len(world.truth), shape.n_workers, *answers, known)
    return PlantedTeam(table, time[order], np.repeat(np.concatenate(seconds), width)[order], truth, fault_of)


class _World:
    def __init__(self, rng: np.random.Generator, shape: Shape) -> None:
        self.rng, self.shape = rng, shape
        self.n_labels = np.array(shape.labels)
        self.numeric = self.n_labels == 0
        self.questions = tuple(
            Question(f"question {q + 1}", CATEGORICAL if n else CONTINUOUS, tuple(map(str, range(n))))
            for q, n in enumerate(shape.labels)
        )
        self.per_worker = shape.answers_per_worker // len(shape.labels)
        n_items = -(-self.per_worker * shape.n_workers // shape.overlap)
        self.truth = np.column_stack([self._draw(n, n_items) for n in shape.labels])
        self.noise = rng.uniform(4, 9, len(shape.labels))  # a typical worker's, where the truth's deviation is 25
        self.hardness = rng.lognormal(-0.125, 0.5, (n_items, 1))
        self.tempting = self._other_labels(self.truth)

    def _draw(self, n_labels: int, count: int) -> Floats:
        if not n_labels:
            return self.rng.normal(100, 25, count)
        odds = self.shape.balance ** np.arange(n_labels)
        return self.rng.choice(n_labels, count, p=odds / odds.sum()).astype(float)

    def _other_labels(self, truth: Floats) -> Floats:
        n = self.n_labels.clip(min=2)
        return (truth + self.rng.integers(1, n, truth.shape)) % n

    def deal(self, copies: list[int]) -> list[Ints]:
        """Each worker's items, in the order of answering. Most items of a copier are also their source's."""
        left = np.full(self.shape.n_workers, float(self.per_worker))
        items: list[list[int]] = [[] for _ in left]
        for item in range(len(self.truth)):
            urge = np.where(left > 0, left + self.rng.uniform(0, 3, len(left)), -np.inf)
            for k in copies:
                if self.rng.random() < 0.7 and min(left[k], left[k - 1]) > 0:
                    urge[k] = urge[k - 1]
            for k in np.argsort(-urge)[: min(self.shape.overlap, int((left > 0).sum()))]:
                items[k].append(item)
                left[k] -= 1
        return [self.rng.permutation(own) for own in items]

    def sound_answers(self, items: Ints) -> Floats:
        rng, truth = self.rng, self.truth[items]
        lapse = rng.uniform(0.1, 0.45) * (1 - 1 / self.n_labels.clip(min=2))  # of the way from perfect to chance
        wrong = np.where(rng.random(truth.shape) < 0.3, self.tempting[items], self._other_labels(truth))
        labels = np.where(rng.random(truth.shape) < lapse * self.hardness[items], wrong, truth)
        bias = rng.normal(0, 0.2, len(self.noise))
        noise = rng.lognormal(0, 0.3) * np.sqrt(self.hardness[items]) * rng.standard_t(6, truth.shape) * 0.82
        return np.where(self.numeric, (truth + self.noise * (bias + noise)).round(1), labels)

    def spoil(self, values: Floats, fault: Fault) -> None:
        """In place; `values` is one worker's items by the questions."""
        rng, n = self.rng, len(values)
        guesses = np.column_stack([rng.integers(k, size=n) if k else rng.uniform(40, 160, n) for k in self.n_labels])
        if fault is Fault.GUESSING:
            values[:] = guesses
        elif fault is Fault.SAME_ANSWER:
            values[rng.random(n) < rng.uniform(0.93, 1)] = guesses[0]
        elif fault in (Fault.TOO_FAST, Fault.DROPPED):
            start, share = (0, 0.25) if fault is Fault.TOO_FAST else (rng.uniform(0.4, 0.7), rng.uniform(0.7, 1))
            lapsed = (np.arange(n) >= start * n) & (rng.random(n) < share)
            values[lapsed] = guesses[lapsed]
        elif fault is Fault.SWAPPED:
            q = rng.choice(np.flatnonzero(~self.numeric))
            one, other = rng.choice(min(self.n_labels[q], 4), 2, replace=False)
            values[:, q] = np.select([values[:, q] == one, values[:, q] == other], [other, one], values[:, q])
        elif fault is Fault.OFFSET:
            q = rng.choice(np.flatnonzero(self.numeric))
            values[:, q] += rng.choice([-1, 1]) * rng.uniform(1.5, 4) * self.noise[q]
        elif fault is Fault.UNIT:
            values[:, rng.choice(np.flatnonzero(self.numeric))] *= rng.choice(_UNITS) ** rng.choice([-1, 1])
