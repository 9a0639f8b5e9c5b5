"""The two scenarios of "The Importance of Being Earnest in Crowdsourcing Systems" (Tarable and others, 2015)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import logit
from scipy.stats import binom

from tcrowd_desktop.assignment.greedy import Objective, Problem, allocate, tie_breaks
from tcrowd_desktop.assignment.lookahead import MixedLookahead
from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.table import AnswerTable, Pairs
from tcrowd_desktop.inference.methods import fit
from tcrowd_desktop.kinds.discrete import DiscreteLookahead

N_TASKS = 100
CAPACITY = 20
ANSWERS_PER_TASK = (1, 3, 5, 7, 9, 11, 13, 15)
ALGORITHMS = {  # the decision rule, and whether the allocation is greedy
    "Majority": ("majority", False),
    "LRA uniform": ("lra", False),
    "LRA greedy": ("lra", True),
    "MAP greedy": ("map", True),
}
_QUESTION = Question("sign", labels=("-1", "+1"))


@dataclass(frozen=True)
class Scenario:
    class_sizes: tuple[int, ...]
    errors: tuple[tuple[float, ...], ...]  # groups of tasks by classes

    @property
    def worker_class(self) -> Ints:
        return np.repeat(np.arange(len(self.class_sizes)), self.class_sizes)

    @property
    def task_group(self) -> Ints:
        return np.arange(N_TASKS) * len(self.errors) // N_TASKS

    @property
    def class_error(self) -> Floats:
        """Workers by groups."""
        return np.array(self.errors).T[self.worker_class]


SCENARIOS = {
    1: Scenario((30, 120, 150), ((0.1, 0.2, 0.5),)),
    2: Scenario((40, 120, 40), ((0.1, 0.25, 0.5), (0.5, 0.25, 0.1))),
}


def uniform(scenario: Scenario, per_task: int, rng: np.random.Generator) -> Pairs:
    """Each task goes to workers drawn at random from those with capacity left."""
    left, chosen = np.full(sum(scenario.class_sizes), CAPACITY), []
    for _ in range(N_TASKS):
        chosen.append(rng.choice(np.flatnonzero(left), per_task, replace=False))
        left[chosen[-1]] -= 1
    return Pairs(np.repeat(np.arange(N_TASKS), per_task), np.concatenate(chosen))


def greedy(scenario: Scenario, per_task: int, rng: np.random.Generator) -> Pairs:
    """The product's own allocation, by P3, with no task ever settled."""
    accuracy = 1 - scenario.class_error.T[scenario.task_group]
    n_workers, even = accuracy.shape[1], DiscreteLookahead(np.tile([0.5, 0.5, 2, 0], (N_TASKS, 1)))
    problem = Problem(
        MixedLookahead([(even, np.arange(N_TASKS))]),
        logit(accuracy.clip(0.5 + 1e-6, 1 - 1e-9)) * tie_breaks(rng, accuracy.shape),
        room=np.full(N_TASKS, n_workers),
        least=np.zeros(N_TASKS, int),
        enough=np.full(N_TASKS, -1.0),
        capacity=np.full(n_workers, CAPACITY),
        cost=np.zeros(n_workers),
        answers=per_task * N_TASKS,
    )
    allocation = allocate(problem, Objective.INFORMATION)
    return Pairs(allocation.row, allocation.column)


def _simulated_error(
    scenario: Scenario, pairs: Pairs, method: str, hammer_spammer: bool, rng: np.random.Generator
) -> float:
    """Each group of tasks is decided on its own, because a worker's error rate differs between groups."""
    mistakes = 0
    for group, class_error in enumerate(scenario.class_error.T):
        error = (rng.random(len(class_error)) < 2 * class_error) / 2 if hammer_spammer else class_error
        tasks = np.flatnonzero(scenario.task_group == group)
        mine = scenario.task_group[pairs.task] == group
        task, worker = pairs.task[mine] - tasks[0], pairs.worker[mine]
        truth = rng.integers(2, size=len(tasks))
        value = (truth[task] ^ (rng.random(len(task)) < error[worker])).astype(float)
        table = AnswerTable((_QUESTION,), len(tasks), len(error), task, worker, value, class_error=class_error[:, None])
        mistakes += int((fit(table, method).value != truth).sum())
    return mistakes / N_TASKS


def curves(
    scenario: int,
    hammer_spammer: bool,
    answers_per_task: Sequence[int] = ANSWERS_PER_TASK,
    repeats: int = 100,
    seed: int = 0,
) -> dict[str, list[float]]:
    """Per algorithm, the simulated error rate at each of `answers_per_task`.
    In the hammer-spammer case, a class with error e is a share 2e of coin-flippers, and the rest never err."""
    rng, setting = np.random.default_rng(seed), SCENARIOS[scenario]
    found: dict[str, list[float]] = {name: [] for name in ALGORITHMS}
    for per_task in answers_per_task:
        planned, errors = greedy(setting, per_task, rng), np.zeros(len(ALGORITHMS))
        for _ in range(repeats):
            drawn = uniform(setting, per_task, rng)
            errors += [
                _simulated_error(setting, planned if is_greedy else drawn, method, hammer_spammer, rng)
                for method, is_greedy in ALGORITHMS.values()
            ]
        for name, error in zip(ALGORITHMS, errors.tolist(), strict=True):
            found[name].append(error / repeats)
    return found


def exact_curves(scenario: int, answers_per_task: Sequence[int] = ANSWERS_PER_TASK) -> dict[str, list[float]]:
    """Majority and MAP greedy without sampling. Neither learns about workers, so both hold for hammer-spammer too."""
    setting, rng = SCENARIOS[scenario], np.random.default_rng(0)
    mean_errors = setting.class_error.mean(axis=0)  # a worker drawn at random, on each group
    found: dict[str, list[float]] = {"Majority": [], "MAP greedy": []}
    for per_task in answers_per_task:
        by_group = [_vote_error(np.array([per_task]), np.array([error]), np.ones(1)) for error in mean_errors]
        found["Majority"].append(float(np.mean(by_group)))
        pairs = greedy(setting, per_task, rng)
        counts = np.zeros((N_TASKS, len(setting.class_sizes)), int)
        np.add.at(counts, (pairs.task, setting.worker_class[pairs.worker]), 1)
        errors = np.array(setting.errors)[setting.task_group]
        found["MAP greedy"].append(
            float(np.mean(list(map(_vote_error, counts, errors, np.log(1 / errors - 1), strict=True))))
        )
    return found


def _vote_error(counts: Ints, errors: Floats, weights: Floats) -> float:
    """The chance that a weighted vote is wrong, given each class's number of answers. A tie is a coin flip."""
    wrong = np.array(list(product(*(range(count + 1) for count in counts))))
    margin = ((counts - 2 * wrong) @ weights).round(9)
    return float(binom.pmf(wrong, counts, errors).prod(axis=1) @ np.heaviside(-margin, 0.5))
