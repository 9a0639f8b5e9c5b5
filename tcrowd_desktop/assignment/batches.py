"""One hand-out: the best wanted tasks, with the gold and the overlap that show how good the worker is."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tcrowd_desktop.assignment import bundles
from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.assignment.policies import policy_named
from tcrowd_desktop.assignment.ranking import best_first
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints
from tcrowd_desktop.domain.settings import Settings
from tcrowd_desktop.domain.tasks import TaskIndex
from tcrowd_desktop.inference.dependence import copies_among

CHECKS = 30  # answers that somebody else, or gold, can check, before a worker stops being a newcomer
FIRST_GOLD = 5  # of those, how many should be gold


@dataclass(frozen=True, eq=False)
class Choice:
    tasks: Ints
    gain: Floats
    for_overlap: Bools


def choose(context: PolicyContext, worker: int, count: int, settings: Settings) -> Choice:
    """Up to `count` tasks, an item's together. Only a single "tick all that apply" set can be more than that."""
    table = context.table
    unseen = context.find_available(worker)
    wanted = unseen[context.wanted[unseen]]
    wanted = wanted[copies_among(table, context.estimate.copying, wanted, np.full(len(wanted), worker)) < 0.5]
    gain = np.zeros(table.n_tasks)
    if not len(wanted):
        return Choice(wanted, gain[wanted], np.zeros(0, bool))
    gain[wanted] = policy_named(settings.policy).score(context, worker, wanted)
    order = bundles.by_gain_per_effort(table, wanted, gain) if settings.bundle else wanted[best_first(gain[wanted])]
    if context.priority is not None:
        order = order[np.argsort(-context.priority[table.tasks.item(order)], kind="stable")]
    order = context.gate.add_parents(worker, order, context.room)
    count = min(count, table.n_tasks, 2 * len(order))  # so that checks do not outweigh the work that is left
    is_unseen = np.zeros(table.n_tasks, bool)
    is_unseen[unseen] = True

    def first(tasks: Ints, most: int) -> Ints:
        whole = bundles.whole_sets(table, pd.unique(tasks[: 2 * most]))
        return bundles.cut(table, context.gate.add_parents(worker, whole[is_unseen[whole]], context.room), most)

    rng = np.random.default_rng([context.seed, worker, len(table)])
    gold, due = gold_due(context, worker, count, settings, rng)
    gold = first(gold[is_unseen[gold]], due)
    overlap = first(*_overlap(context, worker, order, count, len(gold)))
    work = first(np.concatenate([overlap, order[:count]]), count - len(gold))
    if not len(work) and not len(gold):
        work = bundles.whole_sets(table, order[:1])
    gold = np.setdiff1d(gold, work)
    tasks = with_gold_mixed_in(table.tasks, work, gold, settings.bundle, rng)
    return Choice(tasks, gain[tasks], np.isin(tasks, overlap))


def gold_due(
    context: PolicyContext, worker: int, count: int, settings: Settings, rng: np.random.Generator
) -> tuple[Ints, int]:
    """The gold tasks, shuffled by item, and how many are due. The rate holds over all of a worker's hand-outs,
    however small they are, but gold that was missed long ago is not made up for in one go."""
    table, rate = context.table, settings.gold_rate
    gold, held = table.known.task[table.known.is_gold], context.held_by(worker)
    if not len(gold):
        return gold, 0
    had = int(np.isin(held, gold).sum())
    size = max(np.bincount(pd.factorize(bundles.set_of(table, gold))[0]), default=1)
    behind = math.floor(rate * (len(held) + count) + 0.5) - had
    at_first = min(FIRST_GOLD - had, (len(held) + count) // 4 - had) if rate > 0 else 0
    due = max(min(behind, max(math.ceil(rate * count), size)), at_first, 0)
    shuffled = np.argsort(rng.random(table.n_items)[table.tasks.item(gold)], kind="stable")
    return gold[shuffled], int(min(due, count))


def _overlap(context: PolicyContext, worker: int, order: Ints, count: int, n_gold: int) -> tuple[Ints, int]:
    """Tasks on which the worker can be compared with others, and how many are due: half of a newcomer's work."""
    held = context.held_by(worker)
    asked = context.table.answers_per_task + context.on_the_way
    checked = int(((asked[held] > 1) | np.isin(held, context.table.known.task)).sum()) + n_gold
    due = min(min(CHECKS, (len(held) + count) // 2) - checked, (count + 1) // 2, count - n_gold)
    if due <= 0:
        return order[:0], 0
    shared = order[asked[order] > 0]
    # Whole items, so that every question is checked; first those that nobody else is working on.
    item = pd.factorize(context.table.tasks.item(shared))[0]
    shared = shared[np.lexsort((item, context.on_the_way[shared]))]
    # Where others' answers settle tasks alone, a newcomer would never be checked.
    if len(shared) < min(due, len(order)):
        spare = ~context.wanted & (asked > 0) & (context.room > 0)
        spare &= np.isnan(context.table.fixed) & (True if context.eligible is None else context.eligible)
        unseen = context.find_available(worker)
        shared = np.concatenate([shared, unseen[spare[unseen]]])
    return shared, due


def with_gold_mixed_in(index: TaskIndex, work: Ints, gold: Ints, bundle: bool, rng: np.random.Generator) -> Ints:
    """Gold goes to random places, so that it looks like any other item."""
    tasks = np.concatenate([work, gold])
    gold_item, gold_items = pd.factorize(index.item(gold))
    place = np.concatenate([np.arange(len(work)), rng.uniform(-1, len(work), len(gold_items))[gold_item]])
    if bundle:
        item, earliest = pd.factorize(index.item(tasks))[0], np.full(len(tasks), np.inf)
        np.minimum.at(earliest, item, place)
        place = earliest[item]
    return tasks[np.argsort(place, kind="stable")]
