"""Planning a shift for the whole team."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.assignment.allowance import Allowance
from tcrowd_desktop.assignment.budget import remaining_budget
from tcrowd_desktop.assignment.bundles import sets_per_worker
from tcrowd_desktop.assignment.checks import with_checks
from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.assignment.greedy import Objective
from tcrowd_desktop.assignment.shift import Effect, Limits, apply_conditions, effect_of, plan_shift
from tcrowd_desktop.assignment.whole_items import completed, in_items
from tcrowd_desktop.domain.arrays import Floats, Ints, sum_by
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.table import Pairs
from tcrowd_desktop.domain.team import Worker
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.selection import Items, Names, listed
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.project.verbs.handing_out import narrowed, store_handout, task_indices, why_barred, write_handouts
from tcrowd_desktop.project.verbs.reputations import MAX_CAPACITY

DEFAULT_CAPACITY = 100


@dataclass(frozen=True, eq=False)
class Plan:
    tasks: pd.DataFrame  # worker, item, question, gain; by worker, in the order to answer
    workers: pd.DataFrame  # worker, capacity, tasks, items, cost, accuracy, errors_removed; one row for everybody
    team: tuple[Worker, ...]  # in the order of `workers`, which `tasks` follows too
    effect: Effect
    limit: str  # one sentence: why the plan is no larger
    analysis: Analysis = field(repr=False)  # what it was made from


def make_plan(
    services: Services,
    objective: str = Objective.INFORMATION,
    answers: int | None = None,
    money: float | None = None,
    capacity: int = DEFAULT_CAPACITY,
    progress: Progress | None = None,
    batch: str | None = None,
    items: Items | None = None,
    whole_items: bool = False,
    workers: Names = None,
) -> Plan:
    """Nothing is reserved. `answers` and `money` limit this shift, within what is left of the project's budget.
    `capacity` is for workers without their own; tasks that a worker already holds count toward it.
    `batch`, `items` and `workers` limit the choice. With `whole_items`, `capacity` is in items and holds for
    everybody, and each item goes out with all that it still needs."""
    if not all(limit is None or limit >= 0 for limit in (answers, money)) or not 0 <= capacity <= MAX_CAPACITY:
        raise InputError(f"A plan needs a budget of zero or more, and a capacity from 0 to {MAX_CAPACITY:,}.")
    chosen, analysis = Objective.named(objective), services.fits.for_handouts()
    snapshot, context = analysis.snapshot, narrowed(analysis, batch, items)
    limits = _limits(snapshot, answers, money, MAX_CAPACITY if whole_items else capacity)
    if workers is not None:
        asked = [snapshot.worker_index(name) for name in listed(workers)]
        limits = replace(limits, capacity=limits.capacity * np.isin(np.arange(len(snapshot.workers)), asked))
    most_items = (capacity - items_held(snapshot)).clip(min=0)
    shift = in_items(context, limits, most_items) if whole_items else limits
    planned = _by_priority(context, shift, chosen, progress or Progress(), whole_items)
    limit = _limit(snapshot, context, shift, sets_per_worker(snapshot.table, planned))
    if whole_items:
        # Checks are counted in tasks, so they are added to completed items, and their own items completed in turn.
        planned = with_checks(context, completed(context, planned, limits, most_items), limits, snapshot.settings)
        planned = completed(context, planned, limits, most_items)
    else:
        planned = with_checks(context, planned, limits, snapshot.settings)
    planned = apply_conditions(context, planned, limits)
    effect = effect_of(context, planned)

    n_workers = len(snapshot.workers)
    visits = np.unique(snapshot.table.tasks.item(planned.task) * n_workers + planned.worker)
    tasks = {"worker": snapshot.worker_names[planned.worker], **analysis.names.tasks(planned.task)}
    counts = np.bincount(planned.worker, minlength=n_workers)
    shares = {
        "worker": snapshot.worker_names,
        "capacity": limits.capacity,
        "tasks": counts,
        "items": np.bincount(visits % max(n_workers, 1), minlength=n_workers),
        "cost": sets_per_worker(snapshot.table, planned) * limits.cost,
        "accuracy": sum_by(planned.worker, effect.accuracy, n_workers) / np.where(counts, counts, np.nan),
        "errors_removed": sum_by(planned.worker, effect.error_removed, n_workers),
    }
    return Plan(
        pd.DataFrame({**tasks, "gain": effect.information}),
        pd.DataFrame(shares),
        snapshot.workers,
        effect,
        limit,
        analysis,
    )


def hand_out_plan(services: Services, plan: Plan, progress: Progress | None = None) -> int:
    """One hand-out per worker, all in one change. Returns how many tasks were reserved: as with `reserve`,
    those that no longer fit are left out, and so is a worker who has been paused since."""
    with write_handouts(services) as (tx, estimates):
        return _reserve_plan(tx, estimates, plan, progress)


def _reserve_plan(tx: Transaction, estimates: Floats | None, plan: Plan, progress: Progress | None) -> int:
    given, shares = [], plan.tasks.groupby("worker", sort=False).indices
    snapshot = tx.snapshot()
    wanted, gain = task_indices(snapshot, plan.tasks), plan.tasks["gain"].fillna(0.0).to_numpy(float)
    allowance = Allowance(snapshot, wanted, estimates)
    for done, (name, rows) in enumerate(shares.items()):
        if progress:
            progress.update("Handing out the plan…", done / len(shares))
        worker = snapshot.worker_index(name)
        if not why_barred(snapshot.workers[worker]):
            tasks, _ = store_handout(tx, snapshot, allowance, worker, wanted[rows], gain[rows])
            given += [tasks] if len(tasks) else []
    if given:
        items = sum(len(np.unique(snapshot.table.tasks.item(tasks))) for tasks in given)
        tx.record(f"Handed out {counted(items, 'item')} to {counted(len(given), 'worker')}")
    return sum(map(len, given))


def items_held(snapshot: Snapshot) -> Ints:
    """Per worker: the items that they have yet to answer."""
    pending, n_workers = snapshot.pending, max(len(snapshot.workers), 1)
    visits = np.unique(snapshot.table.tasks.item(pending.task) * n_workers + pending.worker)
    return np.bincount(visits % n_workers, minlength=len(snapshot.workers))


def _by_priority(
    context: PolicyContext, limits: Limits, objective: Objective, progress: Progress, by_item: bool = False
) -> Pairs:
    """Each rank of batches is planned with the capacity and the budget that the higher ones leave."""
    if context.priority is None:
        return plan_shift(context, limits, objective, progress, by_item)
    ranks, shares = context.table.tasks.from_items(context.priority), [Pairs()]
    for rank in np.unique(context.priority)[::-1]:
        eligible = (ranks == rank) & (True if context.eligible is None else context.eligible)
        shares.append(share := plan_shift(replace(context, eligible=eligible), limits, objective, progress, by_item))
        counts = sets_per_worker(context.table, share)
        answers, money = limits.answers - int(counts.sum()), max(limits.money - float(counts @ limits.cost), 0.0)
        limits = Limits((limits.capacity - counts).clip(min=0), limits.cost, answers, money)
    return Pairs(np.concatenate([each.task for each in shares]), np.concatenate([each.worker for each in shares]))


def _limits(snapshot: Snapshot, answers: int | None, money: float | None, capacity: int) -> Limits:
    team, budget = snapshot.workers, remaining_budget(snapshot)
    whole = np.array([0 if why_barred(w) else capacity if w.capacity is None else w.capacity for w in team], int)
    return Limits(
        (whole - sets_per_worker(snapshot.table, snapshot.pending)).clip(min=0),
        np.array([worker.cost or 0.0 for worker in team]),
        *(
            min(math.inf if limit is None else limit for limit in both)
            for both in ((answers, budget.answers), (money, budget.money))
        ),
    )


def _limit(snapshot: Snapshot, context: PolicyContext, limits: Limits, counts: Ints) -> str:
    idle = counts < limits.capacity
    if not context.table.n_tasks:
        return "There are no tasks yet; import items and add a question."
    if all(map(why_barred, snapshot.workers)):
        return "Nobody can take tasks; add or resume a worker on the Workers page."
    if context.settled.all():
        return "Every task is settled."
    if not idle.any():
        return "Everybody is at capacity, counting what they have yet to answer."
    if counts.sum() >= limits.answers or counts @ limits.cost + limits.cost[idle].min() > limits.money:
        return "The budget allows no more."
    if context.gate.find_waiting(np.flatnonzero(context.open)).any():
        return "Capacity is left over: other tasks should be sure enough, are at their cap, or wait for a condition."
    return "Capacity is left over: more answers would go to tasks that should be sure enough, or are at their cap."
