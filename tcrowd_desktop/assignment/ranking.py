"""A worker's tasks, best first. The first K are the batch of section 5.3."""

from dataclasses import dataclass

import numpy as np

from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.assignment.policies import policy_named
from tcrowd_desktop.domain.arrays import Floats, Ints, sort_with_order


@dataclass(frozen=True, eq=False)
class Ranking:
    tasks: Ints
    gain: Floats


def best_first(score: Floats) -> Ints:
    """A stable order, several times faster than a stable sort of floats where few of them tie."""
    order = np.argsort(-score)
    level = np.empty(len(score), np.int64)
    level[order] = np.cumsum(np.diff(score[order], prepend=np.inf) != 0)
    return sort_with_order(level)[1]


def rank(context: PolicyContext, worker: int, policy: str | None = None) -> Ranking:
    """Every task that the worker has not seen. Under the default policy settled ones come last, with no gain."""
    chosen = policy_named(policy)
    tasks = context.unseen_by(worker)
    gain = chosen.score(context, worker, tasks) if len(tasks) else np.zeros(0)
    order = best_first(gain)
    if chosen.settled_last:
        last = context.settled[tasks]
        order, gain = np.concatenate([order[~last[order]], order[last[order]]]), np.where(last, 0, gain)
    return Ranking(tasks[order], gain[order])
