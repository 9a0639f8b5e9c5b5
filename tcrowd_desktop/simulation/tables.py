"""Tables from the generator of section 6.5 of the T-Crowd paper."""

from dataclasses import dataclass, replace

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Ints, no_floats, no_ints
from tcrowd_desktop.domain.kinds import CONTINUOUS
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.tcrowd import ProductNoise

DOMAIN = 1000.0


def draw_answers(
    table: AnswerTable, tasks: Ints, truth: Floats, accuracy: Floats, variance: Floats, rng: np.random.Generator
) -> Floats:
    """Equations 1 and 3: one answer to each of `tasks`. A label uses its `accuracy`, and a number its `variance`."""
    question = table.tasks.question(tasks)
    n_labels = table.n_labels[question]
    right = rng.random(len(tasks)) < accuracy
    label = np.where(right, truth, (truth + rng.integers(1, n_labels)) % n_labels)
    return np.where(table.numeric[question], rng.normal(truth, variance**0.5), label)


def with_noise(table: AnswerTable, share: float, rng: np.random.Generator) -> AnswerTable:
    """Section 6.5.2: that share of the answers get a random label, or a normal error as wide as their question."""
    deviation = np.array([table.value[rows].std() if len(rows) else 0 for rows in table.by_question])[table.question]
    labels = rng.integers(table.n_labels[table.question])
    spoiled = np.where(table.numeric[table.question], rng.normal(table.value, deviation), labels)
    return replace(table, value=np.where(rng.random(len(table)) < share, spoiled, table.value))


@dataclass(frozen=True, eq=False)
class World:
    """A table with known truth, and simulated workers who follow the paper's model."""

    blank: AnswerTable  # no answers yet
    truth: Floats
    noise: ProductNoise

    def answer(self, worker: int, tasks: Ints, rng: np.random.Generator) -> Floats:
        accuracy, variance = self.noise.accuracy(worker, tasks), self.noise.variance(worker, tasks)
        return draw_answers(self.blank, tasks, self.truth[tasks], accuracy, variance, rng)

    def answered(self, overlap: int, rng: np.random.Generator) -> AnswerTable:
        """Each item goes whole to `overlap` workers, drawn at random."""
        table = self.blank
        chosen = np.argsort(rng.random((table.n_items, table.n_workers)), axis=1)[:, :overlap]
        parts = []
        for worker in range(table.n_workers):
            items = np.flatnonzero((chosen == worker).any(axis=1))
            tasks = table.tasks.of_items(items)
            parts.append((tasks, np.full(len(tasks), worker), self.answer(worker, tasks, rng)))
        task, workers, value = map(np.concatenate, zip(*parts, strict=True))
        return replace(table, task=task, worker=workers, value=value)


def generate(
    rng: np.random.Generator,
    n_items: int = 174,
    n_questions: int = 10,
    share_categorical: float = 0.5,
    difficulty: float = 1.0,
    n_workers: int = 30,
) -> World:
    """The paper takes its workers from answers that are not public; these have log-normal variances."""
    questions, truth = [], np.empty((n_items, n_questions))
    for q in range(n_questions):
        if q < round(share_categorical * n_questions):
            labels = tuple("abcdefghij"[: rng.integers(2, 11)])
            questions.append(Question(f"label {q + 1}", labels=labels))
            truth[:, q] = rng.integers(len(labels), size=n_items)
        else:
            questions.append(Question(f"number {q + 1}", CONTINUOUS))
            truth[:, q] = rng.uniform(0, DOMAIN, n_items)
    blank = AnswerTable(tuple(questions), n_items, n_workers, no_ints(), no_ints(), no_floats())
    item, question = (rng.normal(-0.045, 0.3, size) for size in (n_items, n_questions))  # each factor averages 1
    worker = rng.normal(-0.4, 1.0, n_workers)
    noise = ProductNoise(item, question + np.log(difficulty), worker, blank.n_labels, np.full(n_questions, DOMAIN / 5))
    return World(blank, truth.ravel(), noise)
