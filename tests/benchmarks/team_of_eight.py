"""The whole loop through `Project` with a simulated team of eight: python -m tests.benchmarks.team_of_eight

Each worker in turn takes a hand-out, and only then do all answer. The result on a budget of 1.5 answers per task
is set against three answers per task with majority vote and mean; then the team goes on until nothing is left.
"""

import argparse
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tcrowd_desktop import Project, Question

QUESTIONS = (
    Question("yes or no", labels=("no", "yes")),
    Question("one of four", labels=tuple("abcd")),
    Question("one of six", labels=tuple("abcdef")),
    Question("age", "continuous", tolerance=8),
    Question("price", "continuous", tolerance=120),
)
SPREAD = np.array([0, 0, 0, 15, 200])  # of the true numbers
NUMERIC = SPREAD > 0
N_LABELS = np.array([len(question.labels) or 2 for question in QUESTIONS])
BATCH = 25


@dataclass(frozen=True)
class Simulated:
    error: float  # on the labels of a typical item
    miss: float  # on its numbers, in spreads
    offset: float = 0.0  # in spreads
    guesses: float = 0.0  # the share of answers given without looking
    favourite: float = 0.0  # the share of labels for which the first is clicked
    typos: float = 0.0  # the share of numbers typed ten times too large
    tires: float = 0.0  # how much worse at the end than at the start


TEAMS = {
    "mixed skill": [
        Simulated(error, miss)
        for error, miss in zip(
            (0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4), (0.1, 0.15, 0.2, 0.25, 0.35, 0.45, 0.6, 0.9), strict=True
        )
    ],
    "with rule-breakers": [
        Simulated(0.02, 0.1),
        Simulated(0.05, 0.15),
        Simulated(0.08, 0.25, typos=0.01),
        Simulated(0.1, 0.25, offset=0.6),
        Simulated(0.08, 0.2, tires=2),
        Simulated(0.12, 0.35, favourite=0.3),
        Simulated(0.25, 0.6),
        Simulated(0.2, 0.4, guesses=0.8),
    ],
}


class World:
    """Hard items are hard for everybody, and half of all mistakes on a task fall on the same label."""

    def __init__(self, n_items, rng):
        self.rng, shape = rng, (n_items, len(QUESTIONS))
        self.question = np.tile(np.arange(shape[1]), n_items)
        self.truth = self.guess(self.question)
        self.difficulty = np.repeat(rng.lognormal(-0.08, 0.4, n_items), shape[1])
        self.decoy = self.other_label(np.arange(len(self.truth)))

    def guess(self, question):
        return np.where(
            NUMERIC[question], self.rng.normal(4, 1, len(question)) * SPREAD[question], self.label(question)
        )

    def label(self, question):
        return self.rng.integers(N_LABELS[question])

    def other_label(self, tasks):
        n_labels = N_LABELS[self.question[tasks]]
        return (self.truth[tasks] + self.rng.integers(1, n_labels)) % n_labels

    def answer(self, worker, tasks, lateness):
        question, truth = self.question[tasks], self.truth[tasks]
        hard = self.difficulty[tasks] * (1 + worker.tires * lateness)
        wrong, decoyed, favourite, typo, guessed = self.rng.random((5, len(tasks)))
        mistake = np.where(decoyed < 0.5, self.decoy[tasks], self.other_label(tasks))
        label = np.where(wrong < np.minimum(worker.error * hard, 1 - 1 / N_LABELS[question]), mistake, truth)
        label = np.where(favourite < worker.favourite, 0, label)
        number = truth + SPREAD[question] * self.rng.normal(worker.offset, worker.miss * hard**0.5)
        number = np.where(typo < worker.typos, 10 * number, number)
        return np.where(guessed < worker.guesses, self.guess(question), np.where(NUMERIC[question], number, label))

    def errors(self, value):
        """The share of wrong labels, and the numbers' root mean squared error in spreads."""
        numeric = NUMERIC[self.question]
        miss = np.nan_to_num((value - self.truth)[numeric] / SPREAD[self.question[numeric]], nan=1)
        return (value != self.truth)[~numeric].mean(), np.sqrt((miss**2).mean())

    def plain_errors(self, team):
        tasks = np.arange(len(self.truth))
        given = np.array([self.answer(worker, tasks, tasks / len(tasks)) for worker in team])
        chosen = self.rng.random((len(team), len(tasks) // len(QUESTIONS))).argsort(axis=0)[:3]
        first, second, third = given[chosen.repeat(len(QUESTIONS), axis=1), tasks]
        vote = np.where(second == third, second, first)
        return self.errors(np.where(NUMERIC[self.question], (first + second + third) / 3, vote))


def work(project, world, team, until=10**9):
    """Until nobody gets a task, or there are this many answers."""
    names = [f"simulated {k}" for k in range(len(team))]
    place = {question.name: q for q, question in enumerate(QUESTIONS)}

    def take(name):
        left = until - len(project.snapshot().answers) - len(project.snapshot().pending.task)
        return len(project.hand_out(name, min(BATCH, left))) if left else 0

    while sum(map(take, world.rng.permutation(names).tolist())):
        lateness = min(len(project.snapshot().answers) / (1.5 * len(world.truth)), 1)
        with project.change("A round of answers"):
            for name, worker in zip(names, team, strict=True):
                for item in project.queue(name):
                    tasks = np.array([int(item.key) * len(QUESTIONS) + place[q.name] for q in item.questions])
                    values = zip(item.questions, world.answer(worker, tasks, lateness), strict=True)
                    project.submit(name, item.key, {q.name: q.labels[int(v)] if q.labels else v for q, v in values})


def trial(team, n_items, seed, folder, equal_shares):
    world = World(n_items, np.random.default_rng(seed))
    n_tasks = len(world.truth)
    plain = np.mean([world.plain_errors(team) for _ in range(20)], axis=0)
    with Project.create(folder / "team.tcrowd") as project:
        with project.change("Set up"):
            project.add_items({str(item): {} for item in range(n_items)})
            for question in QUESTIONS:
                project.add_question(question)
            for k in range(len(team)):
                project.add_worker(f"simulated {k}")
            project.configure(budget_answers=None if equal_shares else 3 * n_tasks // 2)
        work(project, world, team, until=3 * n_tasks // 2)
        half, status = world.errors(project.infer().estimate.value), project.status()
        project.configure(budget_answers=None)
        work(project, world, team)
        end = project.infer()
    tolerance = np.array([question.tolerance or 0 for question in QUESTIONS])[world.question]
    right, settled = np.abs(end.estimate.value - world.truth) <= tolerance, end.context.settled
    needed = len(end.table) - status["answers"]
    return {
        "wrong labels, 3 plain": plain[0],
        "wrong labels, 1.5": half[0],
        "  as expected by the model": status["expected_wrong_labels"] / status["labels"],
        "number error, 3 plain": plain[1],
        "number error, 1.5": half[1],
        "answers per task at the end": len(end.table) / n_tasks,
        "settled at the end": settled.mean(),
        "settled labels right": right[settled & ~NUMERIC[world.question]].mean(),
        "settled numbers right": right[settled & NUMERIC[world.question]].mean(),
        "answers forecast / needed": status["answers_needed"] / max(needed, 1),
        "needed within the range": status["answers_needed_low"] <= needed <= status["answers_needed_high"],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=300)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--equal-shares", action="store_true", help="stop at 1.5 without telling the project")
    options, means = parser.parse_args(), {}
    for title, team in TEAMS.items():
        trials = []
        for seed in range(options.seeds):
            with tempfile.TemporaryDirectory() as folder:
                trials.append(trial(team, options.items, seed, Path(folder), options.equal_shares))
        means[title] = pd.DataFrame(trials).mean()
    print(pd.DataFrame(means).round(3).to_string())


if __name__ == "__main__":
    main()
