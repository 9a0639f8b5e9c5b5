"""A shift in whole items: a worker who opens an item answers all that it still needs."""

import math

import numpy as np
import pandas as pd

from tcrowd_desktop.assignment import bundles
from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.assignment.shift import Limits
from tcrowd_desktop.assignment.stopping import room
from tcrowd_desktop.domain.arrays import Ints, no_ints
from tcrowd_desktop.domain.table import Pairs


def in_items(context: PolicyContext, limits: Limits, items: Ints) -> Limits:
    """`limits`, which count answers, for items of the usual size; `items` is the most for each worker."""
    size = tasks_per_item(context)
    answers = limits.answers if math.isinf(limits.answers) else math.ceil(limits.answers / size)
    return Limits(
        np.minimum(items, np.ceil(limits.capacity / size).astype(int)), limits.cost * size, answers, limits.money
    )


def tasks_per_item(context: PolicyContext) -> float:
    """How many open tasks an item has, on average, if it has any."""
    table = context.table
    counts = np.bincount(table.tasks.item(pd.unique(bundles.set_of(table, np.flatnonzero(context.open)))))
    return float(counts[counts > 0].mean()) if counts.any() else 1.0


def completed(context: PolicyContext, planned: Pairs, limits: Limits, items: Ints) -> Pairs:
    """Each worker's first `items` planned items, with all their open tasks that the worker has not met.
    An item that would pass a limit is left out whole."""
    table, left = context.table, room(context.table, context.pending)
    is_gold = np.zeros(table.n_tasks, bool)
    is_gold[table.known.task[table.known.is_gold]] = True
    answers, money, workers, shares = limits.answers, limits.money, np.unique(planned.worker), []
    for worker in workers.tolist():
        own = planned.task[planned.worker == worker]
        tasks = table.tasks.of_items(pd.unique(table.tasks.item(own))[: items[worker]])
        checks = is_gold[tasks] & np.isin(table.tasks.item(tasks), table.tasks.item(own[is_gold[own]]))
        tasks = bundles.whole_sets(table, tasks[context.open[tasks] | checks])
        met = np.append(context.held_by(worker), context.barred.task[context.barred.worker == worker])
        tasks = tasks[~np.isin(tasks, met) & ((left[tasks] > 0) | is_gold[tasks])]
        cost = limits.cost[worker]
        most = min(limits.capacity[worker], answers, money / cost + 1e-9 if cost else math.inf)
        if (fit := len(bundles.first_sets(table, tasks, most))) < len(tasks):
            item = table.tasks.item(tasks)
            tasks = tasks[:fit][item[:fit] != item[fit]]
        left[tasks] -= 1
        given = bundles.count_sets(table, tasks)
        answers, money = answers - given, money - cost * given
        shares.append(tasks)
    return Pairs(np.concatenate([no_ints(), *shares]), np.repeat(workers, list(map(len, shares))))
