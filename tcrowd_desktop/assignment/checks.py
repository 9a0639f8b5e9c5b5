"""Gold and overlap for a planned shift. Without them, a first shift on fresh items would give each task one answer,
and nothing would ever correct the reputation classes."""

import numpy as np

from tcrowd_desktop.assignment import bundles
from tcrowd_desktop.assignment.batches import CHECKS, gold_due, with_gold_mixed_in
from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.assignment.shift import Limits
from tcrowd_desktop.assignment.stopping import room
from tcrowd_desktop.domain.arrays import Ints, no_ints
from tcrowd_desktop.domain.settings import Settings
from tcrowd_desktop.domain.table import Pairs


def with_checks(context: PolicyContext, planned: Pairs, limits: Limits, settings: Settings) -> Pairs:
    """By worker, in the order to answer. Checks take the place of a worker's least useful tasks, so every limit
    still holds; only gold is added on top, where capacity is left and there is no budget."""
    table, rng = context.table, np.random.default_rng([context.seed, len(context.table)])
    before = table.answers_per_task + context.on_the_way
    asked, most = before + np.bincount(planned.task, minlength=table.n_tasks), before + room(table, context.pending)
    has_gold, unlimited = table.known.is_gold.any(), np.isinf([limits.answers, limits.money]).all()
    workers, shares = np.unique(planned.worker), []
    for worker in workers.tolist():
        work, held = planned.task[planned.worker == worker], context.held_by(worker)
        met = np.concatenate([held, work, context.barred.task[context.barred.worker == worker]])
        np.subtract.at(asked, work, 1)
        gold = no_ints()
        if has_gold:
            offered, due = gold_due(context, worker, len(work), settings, rng)
            gold = _first(context, offered, met, min(due, len(work) // 2))
            size = bundles.count_sets(table, work)
            gold = bundles.first_sets(table, gold, size // 2)
            places = limits.capacity[worker] if unlimited else size
            work = bundles.first_sets(table, work, places - bundles.count_sets(table, gold))
        alone = work[asked[work] == 0]
        checked = int((asked[held] > 1).sum()) + len(work) - len(alone) + len(gold)
        due = min(min(CHECKS, (len(held) + len(work)) // 2) - checked, len(alone) // 2)
        if due > 0:
            others = np.flatnonzero((asked == 1) & (asked < most) & ~context.settled)
            shared = _first(context, _familiar_first(context, others, work, rng), met, due)
            shared = bundles.first_sets(table, shared[asked[shared] < most[shared]], bundles.count_sets(table, alone))
            last = bundles.first_sets(table, alone[::-1], bundles.count_sets(table, shared))
            dropped = bundles.whole_sets(table, last)
            work = np.concatenate([shared, work[~np.isin(work, dropped)]])
        asked[work] += 1
        shares.append(with_gold_mixed_in(table.tasks, work, gold[~np.isin(gold, work)], True, rng))
    return Pairs(np.concatenate([no_ints(), *shares]), np.repeat(workers, list(map(len, shares))))


def _first(context: PolicyContext, tasks: Ints, met: Ints, most: int) -> Ints:
    """Up to `most` of `tasks` that are not in `met`, in whole sets."""
    whole = bundles.whole_sets(context.table, tasks[~np.isin(tasks, met)][:most])
    return bundles.cut(context.table, whole[~np.isin(whole, met)], most)


def _familiar_first(context: PolicyContext, tasks: Ints, work: Ints, rng: np.random.Generator) -> Ints:
    """`tasks` shuffled by item, but those in the item groups of `work` first."""
    table = context.table
    item = table.tasks.item(tasks)
    place = rng.random(table.n_items)[item]
    if table.item_group is not None:
        place += ~np.isin(table.item_group[item], table.item_group[table.tasks.item(work)])
    return tasks[np.argsort(place, kind="stable")]
