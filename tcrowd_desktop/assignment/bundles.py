"""Tasks that go to a worker together."""

import numpy as np
import pandas as pd

from tcrowd_desktop.assignment.ranking import best_first
from tcrowd_desktop.domain.arrays import Floats, Ints, sum_by
from tcrowd_desktop.domain.questions import whole_questions
from tcrowd_desktop.domain.table import AnswerTable, Pairs

OPENING = 3.0  # the effort of opening an item, in answers
USEFUL = 0.5  # of the gain of an item's best question


def by_gain_per_effort(table: AnswerTable, tasks: Ints, gain: Floats) -> Ints:
    """Ascending `tasks` in bundles, best first. An item's useful questions make one bundle,
    and its other questions a second, later one."""
    item = np.append(0, np.cumsum(np.diff(table.tasks.item(tasks)) > 0))  # numbered anew, for few of many items
    gain = gain[tasks] - min(float(gain[tasks].min()), 0)  # an entropy can be negative
    best = np.zeros(item[-1] + 1)
    np.maximum.at(best, item, gain)
    bundle = 2 * item + (gain < USEFUL * best[item])
    size = 2 * len(best)
    worth = sum_by(bundle, gain, size) / (OPENING + np.bincount(bundle, minlength=size))
    return tasks[best_first(worth[bundle])]


def _first_of_set(table: AnswerTable) -> Ints:
    """Per question: the first one of its "tick all that apply" set, or itself."""
    first = np.zeros(table.n_questions, int)
    for _, parts in whole_questions(table.questions):
        first[list(parts)] = parts[0]
    return first


def set_of(table: AnswerTable, tasks: Ints) -> Ints:
    """Equal for tasks that are shown as one question."""
    question = table.tasks.question(tasks)
    return tasks - question + _first_of_set(table)[question]


def whole_sets(table: AnswerTable, tasks: Ints) -> Ints:
    """`tasks` in their order, each with the rest of its set."""
    first = _first_of_set(table)
    sets = pd.unique(set_of(table, tasks))
    question = table.tasks.question(sets)
    sizes, members = np.bincount(first, minlength=len(first)), np.argsort(first, kind="stable")
    size, start = sizes[question], (np.cumsum(sizes) - sizes)[question]
    place = np.arange(size.sum()) + np.repeat(start - (np.cumsum(size) - size), size)
    return np.repeat(sets - question, size) + members[place]


def count_sets(table: AnswerTable, tasks: Ints) -> int:
    """How many tasks these are to people, for whom a set is one."""
    return len(pd.unique(set_of(table, tasks)))


def sets_per_worker(table: AnswerTable, pairs: Pairs | AnswerTable) -> Ints:
    """Each worker's answers or hand-outs, with those of a set as one."""
    first = _first_of_set(table)
    has_parts = np.bincount(first)[first] > 1
    if not has_parts.any():
        return np.bincount(pairs.worker, minlength=table.n_workers)
    is_part, width = has_parts[table.tasks.question(pairs.task)], max(table.n_workers, 1)
    sets = pd.unique(set_of(table, pairs.task[is_part]).astype(np.int64) * width + pairs.worker[is_part])
    return np.bincount(np.append(pairs.worker[~is_part], sets % width), minlength=table.n_workers)


def first_sets(table: AnswerTable, tasks: Ints, most: float) -> Ints:
    """Those of `tasks` that belong to their first `most` sets."""
    return tasks[pd.factorize(set_of(table, tasks))[0] + 1 <= most]


def largest_set(table: AnswerTable) -> int:
    return int(np.bincount(_first_of_set(table)).max(initial=1))


def cut(table: AnswerTable, tasks: Ints, most: int) -> Ints:
    """The first `most` tasks, or fewer where that would split a set."""
    if len(tasks) <= most:
        return tasks
    sets = set_of(table, tasks[: most + 1])
    return tasks[:most][sets[:most] != sets[most]]
