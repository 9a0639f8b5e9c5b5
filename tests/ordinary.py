"""Ordinary projects of small simulated teams. Each maker takes a random generator and a number of items."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tcrowd_desktop import infer


@dataclass(frozen=True)
class Case:
    truth: np.ndarray
    given: np.ndarray  # what each worker would answer, workers by items
    depth: object  # answers per item
    kind: str | None = "categorical"
    within: float = 0.0  # a number is right within this share of the truth
    rare: bool = False  # the error is then 1 - F1 of the label 1

    def answers(self, rng):
        worker, item = np.nonzero(np.argsort(np.argsort(rng.random(self.given.shape), axis=0), axis=0) < self.depth)
        return pd.DataFrame({"item": item, "question": "q", "worker": worker, "value": self.given[worker, item]})

    def right(self, value):
        return np.abs(np.asarray(value, float) - self.truth) <= self.within * np.abs(self.truth) + 1e-6

    def error(self, value):
        if not self.rare:
            return 1 - self.right(value).mean()
        found = np.asarray(value, float) == 1
        return 1 - 2 * (found & (self.truth == 1)).sum() / max(found.sum() + self.truth.sum(), 1)

    def plain_error(self, answers):
        """Of the best of the plain methods."""
        if self.kind == "continuous":
            return min(self.error(answers.groupby("item").value.agg(how)) for how in ("mean", "median"))
        return min(self.error(infer(answers, {"q": "categorical"}, m).tasks.value) for m in ("majority", "dawid_skene"))

    def tasks(self, answers):
        return infer(answers, {"q": self.kind} if self.kind else None).tasks

    def overclaimed(self, tasks):
        """The share of tasks that are settled at 95% and wrong, beyond what that target allows."""
        settled = tasks.confidence.to_numpy() >= 0.95
        return max((settled & ~self.right(tasks.value)).mean() - 0.05 * settled.mean(), 0)


def noisy(rng, truth, accuracies, count):
    mistakes = (truth + rng.integers(1, count, (len(accuracies), len(truth)))) % count
    return np.where(rng.random(mistakes.shape) < np.asarray(accuracies)[:, None], truth, mistakes)


def sometimes(rng, share, values, otherwise):
    return np.where(rng.random(np.shape(otherwise)) < share, values, otherwise)


def uneven_team(rng, n):
    truth = rng.choice(5, n, p=[0.5, 0.25, 0.15, 0.07, 0.03])
    return Case(truth, noisy(rng, truth, rng.uniform(0.7, 0.97, 5), 5), rng.integers(1, 4, n))


def two_workers(rng, n):
    truth = rng.integers(3, size=n)
    return Case(truth, noisy(rng, truth, [0.9, 0.85], 3), 2)


def two_careful_one_sloppy(rng, n):
    truth = rng.integers(3, size=n)
    return Case(truth, noisy(rng, truth, [0.99, 0.98, 0.6], 3), 3)


def two_careful_two_sloppy(rng, n):
    truth = rng.integers(4, size=n)
    return Case(truth, noisy(rng, truth, [0.98, 0.98, 0.7, 0.65], 4), 3)


def two_share_a_misreading(rng, n):
    """They take the label 1 for 0 most of the time."""
    truth = rng.integers(4, size=n)
    given = noisy(rng, truth, [0.95] * 5, 4)
    given[:2] = sometimes(rng, 0.8 * (truth == 1), 0, given[:2])
    return Case(truth, given, 3)


def one_copies(rng, n):
    truth = rng.integers(4, size=n)
    given = noisy(rng, truth, [0.68, 0.68, 0.9, 0.88], 4)
    given[1] = sometimes(rng, rng.uniform(0.8, 1), given[0], given[1])
    return Case(truth, given, 4)


def three_share_a_sheet(rng, n):
    truth = rng.integers(2, size=n)
    given = noisy(rng, truth, [0.72] * 3 + [0.92] * 3, 2)
    given[1:3] = sometimes(rng, 0.95, given[0], given[1:3])
    return Case(truth, given, 3)


def lazy_pair(rng, n):
    count = rng.integers(3, 7)
    truth = rng.integers(count, size=n)
    given = noisy(rng, truth, [0.9, 0.9, 0.96], count)
    given[:2] = sometimes(rng, rng.uniform(0.55, 0.8), 0, given[:2])
    return Case(truth, given, 3)


def lazy_yes_no(rng, n):
    truth = (rng.random(n) < 0.4) * 1
    given = noisy(rng, truth, [0.95, 0.95, 0.95], 2)
    given[:2] = sometimes(rng, 0.7, 0, given[:2])
    return Case(truth, given, 3)


def one_lazy_of_five(rng, n):
    truth = rng.integers(4, size=n)
    given = noisy(rng, truth, [0.9] * 5, 4)
    given[0] = sometimes(rng, 0.85, 0, given[0])
    return Case(truth, given, 2)


def a_guesser(rng, n):
    truth = rng.integers(2, size=n)
    return Case(truth, noisy(rng, truth, [0.5, 0.9, 0.9, 0.85], 2), 2)


def swapped_labels(rng, n):
    truth = rng.integers(3, size=n)
    given = noisy(rng, truth, [0.92] * 4, 3)
    given[0] = np.array([1, 0, 2])[given[0]]
    return Case(truth, given, 2)


def rare_defects(rng, n):
    truth = (rng.random(3 * n) < 0.012) * 1
    said = rng.random((4, 3 * n)) < np.where(truth, 0.88, rng.uniform(0.002, 0.01))
    return Case(truth, said * 1, 1 + (rng.random(3 * n) < 0.08), rare=True)


def rare_and_noisy(rng, n):
    truth = (rng.random(n) < 0.04) * 1
    return Case(truth, noisy(rng, truth, rng.uniform(0.85, 0.95, 5), 2), 3)


def generous_rater(rng, n):
    truth = rng.integers(1, 6, n)
    step = rng.choice([-1, 0, 1], (3, n), p=[0.08, 0.84, 0.08])
    step[0] += rng.random(n) < 0.8
    return Case(truth, (truth + step).clip(1, 5), 2, "ordinal")


def numbered_classes(rng, n):
    truth = rng.integers(37, size=n)
    return Case(truth, noisy(rng, truth, rng.uniform(0.75, 0.95, 4), 37), rng.integers(2, 4, n), None)


def copied_amounts(rng, n):
    truth = np.exp(rng.normal(4.5, 1.3, n)).round(2)
    slips = (truth * rng.choice([10, 100, 0.1, 1.01, 0.93], (4, n))).round(2)
    return Case(
        truth,
        sometimes(rng, rng.uniform(0.02, 0.15, (4, 1)), slips, np.tile(truth, (4, 1))),
        rng.integers(1, 4, n),
        "continuous",
    )


def copied_years(rng, n):
    truth = rng.integers(1890, 2025, n)
    slips = truth + rng.choice([-100, -10, -9, -1, 1, 9, 10], (3, n))
    return Case(truth, sometimes(rng, 0.1, slips, np.tile(truth, (3, 1))), rng.integers(1, 4, n), "continuous")


def sparse_counts(rng, n):
    truth = rng.poisson(3, n) * (rng.random(n) < 0.13)
    slips = (truth + rng.choice([-1, 1], (4, n))).clip(0)
    return Case(
        truth,
        sometimes(rng, np.where(truth, 0.2, 0.02), slips, np.tile(truth, (4, 1))),
        rng.integers(1, 4, n),
        "continuous",
    )


def crowded_counts(rng, n):
    truth = rng.poisson(12, n)
    return Case(truth, truth + rng.choice([-2, -1, 0, 1], (5, n), p=[0.04, 0.2, 0.64, 0.12]), 3, "continuous")


def guessed_prices(rng, n):
    truth = np.exp(rng.normal(3, 2.2, n)).round(2) + 0.2
    given = truth * np.exp(rng.normal(0, rng.uniform(0.05, 0.16, (4, 1)), (4, n)))
    return Case(truth, given.round(2), rng.integers(2, 4, n), "continuous", 0.15)


def ages_with_an_offset(rng, n):
    truth = rng.uniform(25, 70, n).round()
    given = truth + rng.normal(0, 3, (4, n)) + np.array([[7], [0], [0], [0]])
    return Case(truth, given.round(), 2, "continuous", 0.15)


def weights_with_typos(rng, n):
    truth = rng.normal(70, 12, n).round(1)
    given = (truth + rng.normal(0, 1.5, (4, n))).round(1)
    return Case(truth, sometimes(rng, 0.03, given * 10, given), rng.integers(1, 4, n), "continuous", 0.1)


def copied_estimates(rng, n):
    truth = rng.normal(100, 25, n)
    given = (truth + rng.normal(0, [[9], [9], [4], [4]], (4, n))).round(1)
    given[1] = given[0]
    return Case(truth, given, 4, "continuous", 0.12)


MAKERS = [
    *(uneven_team, two_workers, two_careful_one_sloppy, two_careful_two_sloppy, two_share_a_misreading, one_copies),
    *(three_share_a_sheet, lazy_pair, lazy_yes_no, one_lazy_of_five, a_guesser, swapped_labels, rare_defects),
    *(rare_and_noisy, generous_rater, numbered_classes, copied_amounts, copied_years, sparse_counts, crowded_counts),
    *(guessed_prices, ages_with_an_offset, weights_with_typos, copied_estimates),
]


def score(make, n_items, seeds):
    """In percent, a line per seed."""
    lines = []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        case = make(rng, n_items)
        answers = case.answers(rng)
        tasks = case.tasks(answers)
        error, settled = case.error(tasks.value), (tasks.confidence >= 0.95).mean()
        lines.append((error, error - case.plain_error(answers), settled, case.overclaimed(tasks)))
    return 100 * pd.DataFrame(lines, columns=["error", "excess", "settled", "overclaimed"])
