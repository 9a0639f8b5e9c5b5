"""Which tasks are drawn for spot checks.

Every item has a permanent random place in a line, and a question's sample is its first answered tasks in that line.
So the sample stays random as the project grows: tasks that are answered later take their places in it, and are drawn
next. An item's questions are drawn together, which saves the operator from reading it twice.
"""

from dataclasses import replace

import numpy as np

from tcrowd_desktop.domain.arrays import Bools, Ints
from tcrowd_desktop.domain.table import AnswerTable

_LEAST_COVERAGE = 0.8  # of the tasks that would have been drawn


def random_order(ids: Ints) -> Ints:
    """By a hash of each id, so that adding items does not reorder the others."""
    return np.argsort(random_keys(ids))


def random_keys(ids: Ints) -> Ints:
    """SplitMix64."""
    key = ids.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        key = (key ^ key >> np.uint64(shift)) * np.uint64(factor)
    return key ^ key >> np.uint64(31)


def drawable(table: AnswerTable) -> Bools:
    """Per task: whether it has a result that the operator has not set by hand."""
    can_be_drawn = table.answers_per_task > 0
    can_be_drawn[table.known.task] = False
    can_be_drawn[table.spot_checks.task] = table.answers_per_task[table.spot_checks.task] > 0
    return can_be_drawn


def covered(line: Ints, visited: Bools) -> Ints:
    """The longest start of `line` of which nearly all has been visited."""
    enough = np.flatnonzero(np.cumsum(visited[line]) >= _LEAST_COVERAGE * np.arange(1, len(line) + 1))
    return line[: enough.max(initial=-1) + 1]


def with_sample_marked(table: AnswerTable, order: Ints, passed_over: Ints) -> AnswerTable:
    """A check is in the sample if nearly all tasks before it in `order` were checked too, or `passed_over`.
    That leaves out tasks that were picked by hand, and checks that no longer stand for a project that has grown."""
    checks, population = table.spot_checks, drawable(table)
    visited, in_sample = np.zeros((2, table.n_tasks), bool)
    visited[checks.task] = visited[passed_over] = True
    for q in np.unique(table.tasks.question(checks.task)).tolist():
        line = table.tasks.task(order, q)
        line = line[population[line]][: 2 * (len(checks.task) + len(passed_over))]
        in_sample[covered(line, visited)] = True
    return replace(table, spot_checks=replace(checks, in_sample=in_sample[checks.task]))
