"""A shift for the whole team: from the state of a project to an allocation, and what to expect of it."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tcrowd_desktop.assignment import bundles
from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.assignment.greedy import Objective, Problem, allocate, running_totals, tie_breaks
from tcrowd_desktop.assignment.lookahead import MixedLookahead
from tcrowd_desktop.assignment.stopping import Rule, room
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, no_ints, places_in
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.table import Pairs

MAX_PAIRS = 50_000_000  # tasks weighed, times workers
_EASY_PAIRS = 2_000_000  # past this, only the most doubtful tasks are weighed


@dataclass(frozen=True, eq=False)
class Limits:
    capacity: Ints  # per worker; 0 for one who takes no part
    cost: Floats  # per worker
    answers: float = math.inf
    money: float = math.inf


@dataclass(frozen=True, eq=False)
class Effect:
    """Planned answers are taken to be independent of each other. Open hand-outs count as answered, before and after."""

    information: Floats  # per planned answer, in nats
    error_removed: Floats  # per planned answer
    accuracy: Floats  # per planned answer: its chance of being right, or within tolerance
    wrong_before: float  # the expected number of wrong values among all tasks
    wrong_after: float
    settled_before: int  # the expected number of settled tasks
    settled_after: int


def plan_shift(
    context: PolicyContext, limits: Limits, objective: Objective, progress: Progress, by_item: bool = False
) -> Pairs:
    """The most useful assignments first. A task gets no more once its expected confidence meets its target.
    `by_item` lets an item's most doubtful task stand for it, so that `limits` count items."""
    table, team = context.table, np.flatnonzero(limits.capacity > 0)
    tasks = _shortlist(context, int(min(float(limits.capacity.sum()), limits.answers)), team, by_item)
    if not len(tasks) or not len(team):
        return Pairs()
    weight = np.empty((len(tasks), len(team)), np.float32)
    items, item = np.unique(table.tasks.item(tasks), return_inverse=True)
    rng = np.random.default_rng(context.seed)
    for column, worker in enumerate(team.tolist()):
        progress.update("Weighing the team…", column / len(team))
        # One tie-break per item, so that its questions go to the same worker where their weights allow.
        weight[:, column] = (
            context.estimate.answer_weight(worker, tasks).clip(max=1e30) * tie_breaks(rng, len(items))[item]
        )
        weight[~context.gate.find_available(worker, tasks, context.room), column] = 0
    row_of, column_of = places_in(tasks, table.n_tasks), places_in(team, table.n_workers)
    for met in (table, context.pending, context.barred):
        row, columns = row_of[met.task], column_of[met.worker]
        inside = (row >= 0) & (columns >= 0)
        weight[row[inside], columns[inside]] = 0
    least, target = _stop_rule(context, tasks)
    problem = Problem(
        _lookahead(context, tasks),
        weight,
        room(table, context.pending)[tasks],
        least,
        1 - target,
        limits.capacity[team],
        limits.cost[team],
        limits.answers,
        limits.money,
    )
    allocation = allocate(problem, objective, progress)
    planned = Pairs(tasks[allocation.row], team[allocation.column])
    return planned if by_item or bundles.largest_set(table) == 1 else _with_whole_sets(context, planned)


def apply_conditions(context: PolicyContext, planned: Pairs, limits: Limits) -> Pairs:
    """Add the parents that each worker's conditional tasks need, and drop the tasks whose parents are unavailable.
    Where `limits` leave no slack, the parents displace the worker's last tasks."""
    table = context.table
    if not context.gate.find_waiting(planned.task).any():
        return planned
    remaining_room = context.room - np.bincount(planned.task, minlength=table.n_tasks)
    counts, workers, shares = bundles.sets_per_worker(table, planned), np.unique(planned.worker), []
    for worker in workers.tolist():
        tasks, cost = planned.task[planned.worker == worker], limits.cost[worker]
        remaining_room[tasks] += 1
        counts[worker] = 0
        money_limit = (limits.money - counts @ limits.cost) / cost + 1e-9 if cost else math.inf
        max_count = min(limits.capacity[worker], limits.answers - counts.sum(), money_limit)
        tasks = bundles.first_sets(table, context.gate.add_parents(worker, tasks, remaining_room), max_count)
        remaining_room[tasks] -= 1
        counts[worker] = bundles.count_sets(table, tasks)
        shares.append(tasks)
    return Pairs(np.concatenate(shares), np.repeat(workers, list(map(len, shares))))


def effect_of(context: PolicyContext, planned: Pairs) -> Effect:
    touched = np.zeros(context.table.n_tasks, bool)
    touched[planned.task] = touched[context.pending.task] = True
    touched &= np.isnan(context.table.fixed) & context.estimate.applies
    tasks = np.flatnonzero(touched)
    lookahead, rows = _lookahead(context, tasks), np.arange(len(tasks))
    least, target = _stop_rule(context, tasks)
    before, settled_before = lookahead.error(rows), lookahead.settling(rows, target) @ (least <= 0)
    information, removed, accuracy = _foresee(context, lookahead, tasks, planned)
    after, added = lookahead.error(rows), np.bincount(planned.task, minlength=len(touched))[tasks]
    # A task with no answer has no value yet, so it cannot be right by luck.
    blank = np.isnan(context.estimate.value) & context.estimate.applies
    before[blank[tasks] & (context.on_the_way[tasks] == 0)] = 1
    wrong_elsewhere = np.where(blank, 1, 1 - context.estimate.confidence)[~touched].sum()
    settled_elsewhere = np.count_nonzero((context.settled & context.estimate.applies)[~touched])
    return Effect(
        information,
        removed,
        accuracy,
        float(wrong_elsewhere + before.sum()),
        float(wrong_elsewhere + after.sum()),
        round(float(settled_elsewhere + settled_before)),
        round(float(settled_elsewhere + lookahead.settling(rows, target) @ (least <= added))),
    )


def _shortlist(context: PolicyContext, slots: int, team: Ints, by_item: bool) -> Ints:
    """Open tasks. A set of ticks goes out whole, so its most doubtful one stands for it."""
    table, n_workers = context.table, len(team)
    tasks = np.flatnonzero(context.open)
    doubt = (1 - context.estimate.confidence[tasks]) / (1 + context.on_the_way[tasks])
    tasks = tasks[np.argsort(-doubt, kind="stable")]
    if (is_waiting := context.gate.find_waiting(tasks)).any():
        # A task that needs its parent comes last, so that it stands for its item only if no other task does.
        waiting, is_available = tasks[is_waiting], np.zeros(is_waiting.sum(), bool)
        for worker in team.tolist():
            is_available[~is_available] = context.gate.find_available(worker, waiting[~is_available], context.room)
        tasks = np.concatenate([tasks[~is_waiting], waiting[is_available]])
    tasks = tasks[~pd.Index(table.tasks.item(tasks) if by_item else bundles.set_of(table, tasks)).duplicated()]
    tasks = tasks[: max(2 * slots, _EASY_PAIRS // max(n_workers, 1))]
    if len(tasks) * n_workers > MAX_PAIRS:
        raise InputError(
            f"A shift of {slots:,} answers for {n_workers:,} workers is too large to plan at once; "
            "set a lower budget or capacity."
        )
    return np.sort(tasks)


def _stop_rule(context: PolicyContext, tasks: Ints) -> tuple[Ints, Floats]:
    """The answers that each task still needs at least, and its target."""
    rule = Rule.of(context.table, tasks)
    return rule.min_answers - context.table.answers_per_task[tasks] - context.on_the_way[tasks], rule.target


def _lookahead(context: PolicyContext, tasks: Ints) -> MixedLookahead:
    lookahead = MixedLookahead.of(context.estimate, tasks)
    _foresee(context, lookahead, tasks, context.pending)
    return lookahead


def _foresee(context: PolicyContext, lookahead: MixedLookahead, tasks: Ints, pairs: Pairs) -> Floats:
    """Add those of `pairs` that are about `tasks`. Returns their information, error removed and accuracy."""
    row = places_in(tasks, context.table.n_tasks)[pairs.task]
    weight, found = context.estimate.answer_weight(pairs.worker, pairs.task), np.zeros((2, len(row)))
    order, turn = np.argsort(-weight), np.empty(len(row), int)  # a task's best worker is credited first
    turn[order] = running_totals(row[order], (row[order] >= 0).astype(int))
    for each in range(1, turn.max(initial=0) + 1):
        now = np.flatnonzero(turn == each)
        rows = row[now]
        information, before = lookahead.information(rows, weight[now]), lookahead.error(rows)
        lookahead.add(rows, weight[now])
        found[:, now] = information, before - lookahead.error(rows)
    return np.vstack([found.clip(min=0), context.estimate.answer_accuracy(pairs.worker, pairs.task)])


def _with_whole_sets(context: PolicyContext, planned: Pairs) -> Pairs:
    table, tasks, workers = context.table, planned.task, planned.worker
    members = [bundles.whole_sets(table, np.array([q])) for q in range(table.n_questions)]
    question = table.tasks.question(tasks)
    sizes = np.array(list(map(len, members)))[question]
    parts = np.concatenate([no_ints(), *(members[q] for q in question.tolist())])
    tasks = table.tasks.task(np.repeat(table.tasks.item(tasks), sizes), parts)
    pairs = Pairs(tasks, np.repeat(workers, sizes))
    keep = _unmet(context, pairs)
    keep &= running_totals(tasks, keep.astype(int)) <= room(table, context.pending)[tasks]
    return Pairs(pairs.task[keep], pairs.worker[keep])


def _unmet(context: PolicyContext, pairs: Pairs) -> Bools:
    width = context.table.n_workers
    met = [each.task * width + each.worker for each in (context.table, context.pending, context.barred)]
    return ~np.isin(pairs.task * width + pairs.worker, np.concatenate(met))
