"""Hand-outs for many workers who ask at the same moment. Ranking all tasks for each of them would keep the last one
waiting, so the tasks are ranked once, and each worker chooses from a share of the best items."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from tcrowd_desktop.assignment import bundles
from tcrowd_desktop.assignment.batches import Choice, choose
from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.assignment.policies import policy_named
from tcrowd_desktop.domain.settings import Settings

_SHARE = 3  # tasks to choose from, per task that is asked for


def deal(context: PolicyContext, counts: Mapping[int, int], settings: Settings) -> Iterator[tuple[int, Choice]]:
    """`counts` are by worker. No item is in two shares, so no choice changes what another is worth."""
    table, wanted = context.table, np.flatnonzero(context.wanted)
    if not len(wanted):
        return
    gain = np.zeros(table.n_tasks)
    gain[wanted] = policy_named(settings.policy).score(context, next(iter(counts)), wanted)
    items = pd.unique(table.tasks.item(bundles.by_gain_per_effort(table, wanted, gain)))
    if context.priority is not None:
        items = items[np.argsort(-context.priority[items], kind="stable")]
    gold = table.known.task[table.known.is_gold]
    for place, (worker, count) in enumerate(counts.items()):
        dealt, met = items[place :: len(counts)], np.zeros(table.n_tasks, bool)
        met[context.held_by(worker)] = True
        share = table.tasks.of_items(dealt)
        share = share[context.wanted[share] & ~met[share]][: _SHARE * count]
        yield worker, choose(context.within(np.concatenate([share, gold])), worker, count, settings)
