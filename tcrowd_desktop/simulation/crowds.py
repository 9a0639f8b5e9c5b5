"""Where a simulation's answers come from: a generated table, a replay, or a model of a real team."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, no_floats, no_ints, places_in
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.domain.tasks import TaskIndex
from tcrowd_desktop.inference.estimate import Estimate
from tcrowd_desktop.kinds.constants import CONSTANTS
from tcrowd_desktop.kinds.numbers.profile import centre_and_spread
from tcrowd_desktop.simulation.tables import generate, with_noise

SAMPLED_TASKS = 3_000  # a larger project is simulated on a sample of its items
MOST_WORKERS = 100
MOST_QUESTIONS = 100
MOST_GENERATED_TASKS = 20_000
_DRAWS = 8


@dataclass(frozen=True, eq=False)
class Crowd:
    """Every answer that could be asked for is fixed beforehand, so that all policies face the same luck."""

    pool: AnswerTable
    truth: Floats  # per task; NaN where it is not scored
    presence: Floats  # per worker: how often they come for work

    @property
    def tolerance(self) -> Floats:
        """Per question: how near a number must come to count as right. It is the same for every method."""
        spreads = [centre_and_spread(self.pool.value[rows])[1] for rows in self.pool.by_question]
        pairs = zip(self.pool.questions, spreads, strict=True)
        return np.array([question.tolerance or CONSTANTS.tolerance_in_spreads * spread for question, spread in pairs])


class CrowdSource(Protocol):
    def draw(self, rng: np.random.Generator) -> Crowd:
        """The crowd of one repeat."""


def check_range(what: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{what} must be from {low:,} to {high:,}.")


@dataclass(frozen=True)
class Generated:
    """Section 6.5 of the T-Crowd paper."""

    n_items: int = 174
    n_questions: int = 10
    share_categorical: float = 0.5
    difficulty: float = 1.0
    n_workers: int = 30
    noise: float = 0.0  # the share of answers that are spoiled

    def __post_init__(self) -> None:
        check_range("The number of questions", self.n_questions, 1, MOST_QUESTIONS)
        check_range("The number of items", self.n_items, 2, MOST_GENERATED_TASKS // self.n_questions)
        check_range("The number of workers", self.n_workers, 2, MOST_WORKERS)
        check_range("The share of label questions", self.share_categorical, 0, 1)
        check_range("The difficulty", self.difficulty, 0.01, 100)
        check_range("The share of spoiled answers", self.noise, 0, 1)

    def answered(self, overlap: int, rng: np.random.Generator) -> tuple[AnswerTable, Floats]:
        """A table with `overlap` answers on every task, and its truth."""
        # Drawn first, so that a seed gives the same workers whatever the table's shape.
        team = generate(rng, 1, 1, n_workers=self.n_workers).noise.worker
        world = generate(rng, self.n_items, self.n_questions, self.share_categorical, self.difficulty, self.n_workers)
        world = replace(world, noise=replace(world.noise, worker=team))
        return with_noise(world.answered(overlap, rng), self.noise, rng), world.truth

    def draw(self, rng: np.random.Generator) -> Crowd:
        return Crowd(*self.answered(self.n_workers, rng), np.ones(self.n_workers))


@dataclass(frozen=True, eq=False)
class Replay:
    """A worker can give only the answers that they really gave, and comes as often as they really worked."""

    crowd: Crowd

    @classmethod
    def of(cls, table: AnswerTable, truth: Floats, rng: np.random.Generator) -> Replay:
        items, tasks = _sample(table, ~np.isnan(truth), rng)
        place = places_in(tasks, table.n_tasks)
        kept = table.where(place[table.task] >= 0)
        pool = replace(_blank(table, items), task=place[kept.task], worker=kept.worker, value=kept.value)
        return cls(Crowd(pool, truth[tasks], pool.answers_per_worker.astype(float)))

    def draw(self, rng: np.random.Generator) -> Crowd:
        return self.crowd


@dataclass(frozen=True, eq=False)
class Team:
    """Simulated workers who are as accurate, and as busy, as real ones were estimated to be."""

    blank: AnswerTable
    truth: Floats
    answers: Floats  # repeats by workers by tasks
    presence: Floats

    @classmethod
    def of(cls, table: AnswerTable, estimate: Estimate, workers: Ints, rng: np.random.Generator) -> Team:
        workers = workers[np.argsort(-table.answers_per_worker[workers], kind="stable")[:MOST_WORKERS]]
        items, tasks = _sample(table, table.answers_per_task > 0, rng)
        truth = _with_gaps_filled(TaskIndex(len(items), table.n_questions), estimate.value[tasks], rng)
        every = (np.tile(tasks, len(workers)), np.repeat(workers, len(tasks)), np.tile(truth, len(workers)))
        answers = [
            estimate.by_question(lambda posterior, items, own, true: posterior.draw(own, items, true, rng), *every)
            for _ in range(_DRAWS)
        ]
        class_error = None if table.class_error is None else table.class_error[workers]
        blank = replace(_blank(table, items), n_workers=len(workers), class_error=class_error)
        blank = replace(blank, documents=estimate.documents)
        shape = (_DRAWS, len(workers), len(tasks))
        return cls(blank, truth, np.reshape(answers, shape), table.answers_per_worker[workers] + 1.0)

    def draw(self, rng: np.random.Generator) -> Crowd:
        """Each answer is one of those drawn beforehand, since a posterior does not travel to another process."""
        worker, task = np.indices(self.answers.shape[1:]).reshape(2, -1)
        value = self.answers[rng.integers(_DRAWS, size=len(task)), worker, task]
        return Crowd(self.blank.plus(task, worker, value), self.truth, self.presence)


def _with_gaps_filled(index: TaskIndex, values: Floats, rng: np.random.Generator) -> Floats:
    """A task without a value gets that of another task of its question."""
    for column in index.grid(values).T:
        gaps = np.isnan(column)
        column[gaps] = 0 if gaps.all() else rng.choice(column[~gaps], gaps.sum())
    return values


def _sample(table: AnswerTable, wanted: Bools, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Some of the answered items, first those with a `wanted` task, and all their tasks."""
    items = rng.permutation(np.flatnonzero(np.bincount(table.item)))
    first = np.isin(items, table.tasks.item(np.flatnonzero(wanted)))
    items = np.sort(items[np.argsort(~first, kind="stable")[: max(SAMPLED_TASKS // table.n_questions, 10)]])
    return items, table.tasks.of_items(items)


def _blank(table: AnswerTable, items: Ints) -> AnswerTable:
    blank = AnswerTable(table.questions, len(items), table.n_workers, no_ints(), no_ints(), no_floats())
    group = None if table.item_group is None else table.item_group[items]
    return replace(blank, item_group=group, class_error=table.class_error, documents=table.documents)
