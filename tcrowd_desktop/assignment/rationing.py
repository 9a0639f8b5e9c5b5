"""A budget too small for the targets goes mostly to the workers whose answers are worth most."""

import math

import numpy as np

from tcrowd_desktop.assignment.batches import CHECKS
from tcrowd_desktop.assignment.budget import remaining_budget
from tcrowd_desktop.assignment.bundles import count_sets
from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.assignment.policies import DEFAULT_POLICY
from tcrowd_desktop.domain.arrays import Bools
from tcrowd_desktop.domain.snapshot import Snapshot

_ANSWERS_PER_OPEN_TASK = 2  # a budget that pays for fewer is short
_SMALL_ERROR = 0.05  # nobody gets less for being wrong more seldom than this
_LEAST_SHARE = 0.1  # so that a worker who improves is noticed


def ration(snapshot: Snapshot, context: PolicyContext, worker: int, count: int, active: Bools) -> int:
    """How many of `count` tasks to give. A worker who is wrong twice as often as the team's best quarter
    gets half; under a budget in money, being half as dear makes up for that."""
    budget = remaining_budget(snapshot)
    affordable = budget.buys(snapshot.workers[worker])
    if affordable is None or (snapshot.settings.policy or DEFAULT_POLICY) != DEFAULT_POLICY:
        return count
    if affordable >= _ANSWERS_PER_OPEN_TASK * count_sets(context.table, np.flatnonzero(context.wanted)):
        return count
    known = active & (context.table.answers_per_worker >= 2 * CHECKS)  # half of the first answers are checked
    if not known[worker]:
        return count
    cost = np.array([1.0 if affordable == budget.answers else each.cost or np.nan for each in snapshot.workers])
    team = known & ~np.isnan(cost)
    price = cost * np.maximum(1 - context.estimate.quality.value, _SMALL_ERROR)
    return math.ceil(count * np.clip(np.quantile(price[team], 0.25) / price[worker], _LEAST_SHARE, 1))
