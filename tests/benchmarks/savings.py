"""Answers per task that match five combined plainly: python -m tests.benchmarks.savings FOLDER [POLICY]

FOLDER is as for `accuracy`. Only sets of labels or of numbers with well over five answers per task leave a
policy any choice.
"""

import sys
from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd

from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.assignment.ranking import rank
from tcrowd_desktop.domain.table import Known
from tcrowd_desktop.inference.methods import fit
from tcrowd_desktop.inference.metrics import error_rate, mnad
from tcrowd_desktop.project.frames import to_table
from tests.benchmarks.accuracy import read_sets

PLAIN, STEP, SEEDS = 5, 0.2, 5


def error(table, value, truth):
    return (mnad if table.numeric.all() else error_rate)(table, value, truth)


def place_in_task(table):
    return pd.Series(table.task).groupby(table.task).cumcount().to_numpy()


def plain_error(table, truth, rng):
    shuffled = (table.where(rng.permutation(len(table))) for _ in range(20))
    fives = [each.where(place_in_task(each) < PLAIN) for each in shuffled]
    methods = ("mean", "median") if table.numeric.all() else ("majority",)
    return min(np.mean([error(table, fit(five, method).value, truth) for five in fives]) for method in methods)


def errors_by_round(table, truth, policy, rng):
    """A round adds an answer to a fifth of the tasks."""
    table = table.where(rng.permutation(len(table)))
    given = place_in_task(table) == 0
    while True:
        context = PolicyContext(table.where(given), fit(table.where(given)))
        yield error(table, context.estimate.value, truth)
        offers, served = {}, np.zeros(table.n_tasks, bool)
        for worker in rng.permutation(table.worker).tolist():
            if worker not in offers:
                own = np.flatnonzero((table.worker == worker) & ~given)
                places = pd.Index(rank(context, worker, policy).tasks).get_indexer(table.task[own])
                offers[worker] = own[places.argsort()]
            best = offers[worker][~served[table.task[offers[worker]]]][:1]
            given[best] = served[table.task[best]] = True
            if served.sum() >= STEP * table.n_tasks:
                break


def main(folder, policy=None):
    for name, (answers, known, questions) in read_sets(folder).items():
        kinds = dict(zip(questions["question"], questions["kind"], strict=True))
        if set(kinds.values()) not in ({"categorical"}, {"continuous"}):
            continue
        table, _ = to_table(answers, kinds, gold=known)
        if len(table) < 8.5 * table.n_tasks:
            continue
        truth = np.full(table.n_tasks, np.nan)
        truth[table.known.task] = table.known.value
        table = replace(table, known=Known())
        goal = plain_error(table, truth, np.random.default_rng(0))
        replays = [errors_by_round(table, truth, policy, np.random.default_rng(seed)) for seed in range(SEEDS)]
        needed = next(n for n in count(1, STEP) if np.mean([*map(next, replays)]) <= goal or n > 7)
        print(f"{name:<20} error {goal:.3f}  answers per task {needed:.1f}  saving {PLAIN / needed:.2f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
