"""Choosing tasks for a worker, and reserving them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.result import Analysis, Names
from tcrowd_desktop.assignment.allowance import Allowance
from tcrowd_desktop.assignment.batches import choose
from tcrowd_desktop.assignment.budget import remaining_budget
from tcrowd_desktop.assignment.bundles import largest_set
from tcrowd_desktop.assignment.conditions import has_conditions
from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.assignment.rationing import ration
from tcrowd_desktop.assignment.reasons import reasons
from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.team import Role, Worker
from tcrowd_desktop.domain.wording import moment_text, quoted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.locking import serialize
from tcrowd_desktop.project.selection import Items, counted_items, selected_tasks, task_mask, with_all_parts
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.store import deadlines, handouts

_MAX_RETRIES = 2  # of an outdated proposal; the reservation enforces caps and the budget in any case


def propose(
    services: Services,
    worker: str,
    count: int,
    batch: str | None = None,
    items: Items | None = None,
    whole_items: bool = False,
) -> pd.DataFrame:
    """The `count` most useful tasks for a worker, as item, question, gain and reason, with the gold that is due.
    Nothing is reserved. There are fewer where the stop rules or the budget allow no more.
    `batch` and `items` limit the choice. With `whole_items`, `count` is in items, each with all that it still needs."""
    if count < 1:
        raise InputError("The number of tasks must be at least 1.")
    analysis = services.fits.for_handouts()
    snapshot, context = analysis.snapshot, narrowed(analysis, batch, items)
    index = active_worker(snapshot, worker)
    affordable = remaining_budget(snapshot).buys(snapshot.workers[index])
    most = ration(snapshot, context, index, count * len(snapshot.questions) if whole_items else count, snapshot.active)
    choice = choose(context, index, min(most, (affordable or most) * largest_set(snapshot.table)), snapshot.settings)
    tasks = _whole_items(context, index, choice.tasks, count) if whole_items else choice.tasks
    tasks = context.gate.add_parents(index, tasks, context.room)
    tasks = tasks[np.isin(tasks, Allowance(snapshot, tasks, analysis.estimate.value).take(index, tasks))]
    gain = pd.Series(choice.gain, choice.tasks).reindex(tasks, fill_value=0.0).to_numpy()
    why = reasons(context, index, worker, tasks, np.isin(tasks, choice.tasks[choice.for_overlap]))
    return pd.DataFrame({**analysis.names.tasks(tasks), "gain": gain, "reason": why})


def narrowed(analysis: Analysis, batch: str | None, items: Items | None) -> PolicyContext:
    """The context for hand-outs, limited to a batch and to a selection where those are given."""
    snapshot, context = analysis.snapshot, analysis.live_context
    if batch is None and items is None:
        return context
    eligible = np.ones(snapshot.table.n_tasks, bool) if context.eligible is None else context.eligible.copy()
    if batch is not None:
        eligible &= snapshot.table.tasks.from_items(snapshot.items.batch == snapshot.batch_index(batch))
    if items is not None:
        eligible &= task_mask(snapshot, with_all_parts(snapshot, selected_tasks(snapshot, items)))
    return replace(context, eligible=eligible)


def _whole_items(context: PolicyContext, worker: int, chosen: Ints, count: int) -> Ints:
    """The first `count` items of `chosen`, each with its wanted or gold tasks that the worker has not met."""
    table, unseen = context.table, context.unseen_by(worker)
    worth = context.wanted.copy()
    worth[np.append(chosen, table.known.task[table.known.is_gold])] = True
    tasks = table.tasks.of_items(pd.unique(table.tasks.item(chosen))[:count])
    return tasks[worth[tasks] & np.isin(tasks, unseen)]


@contextmanager
def write_handouts(services: Services, undo: bool = True) -> Iterator[tuple[Transaction, Floats | None]]:
    """Open a write transaction, and yield it with the `estimates` that `ConditionGate` takes. They are computed before
    the transaction, so that workers' answers do not wait for them, and only for a project with conditions."""
    analysis = services.fits.latest() if has_conditions(services.file.snapshot().answers) else None
    with services.file.write(undo) as tx:
        snapshot = tx.snapshot()
        if not has_conditions(snapshot.answers):
            analysis = None
        elif analysis is None or analysis.snapshot.epoch != snapshot.epoch:
            analysis = services.fits.latest()
        yield tx, analysis.estimate.value if analysis else None


def reserve(services: Services, worker: str, tasks: pd.DataFrame) -> pd.DataFrame:
    """Hand out rows of a proposal, and return those reserved. A "tick all that apply" set goes whole, and a conditional
    task goes with the parents that it needs. Left out are tasks that the worker has met since, that have reached their
    cap, that pass the budget, or that need a parent which the worker cannot get."""
    with write_handouts(services) as (tx, estimates):
        return reserve_rows(tx, estimates, worker, tasks)


def reserve_rows(tx: Transaction, estimates: Floats | None, worker: str, tasks: pd.DataFrame) -> pd.DataFrame:
    """`reserve`, inside `write_handouts`."""
    snapshot = tx.snapshot()
    index = active_worker(snapshot, worker)
    tasks = tasks.drop_duplicates(["item", "question"])
    wanted = task_indices(snapshot, tasks)
    gain = tasks["gain"].fillna(0.0).to_numpy(float) if "gain" in tasks else np.zeros(len(tasks))
    given, gain = store_handout(tx, snapshot, Allowance(snapshot, wanted, estimates), index, wanted, gain)
    if len(given):
        tx.record(f"Handed {counted_items(snapshot, given)} to {worker}")
    tasks = tasks.set_axis(wanted).reindex(given).reset_index(drop=True)
    return tasks.assign(**Names.of(snapshot).tasks(given), gain=gain)


def store_handout(
    tx: Transaction, snapshot: Snapshot, allowance: Allowance, worker: int, wanted: Ints, gain: Floats
) -> tuple[Ints, list[float]]:
    """Returns the tasks that were reserved, and their gains."""
    given, gain_of = allowance.take(worker, wanted), dict(zip(wanted.tolist(), gain.tolist(), strict=True))
    gains = [gain_of.get(task, 0.0) for task in given.tolist()]
    if len(given):
        add_handout(tx, snapshot, worker, given, np.array(gains))
    return given, gains


def add_handout(
    tx: Transaction,
    snapshot: Snapshot,
    worker: int,
    tasks: Ints,
    gain: Floats | None = None,
    note: str = "",
    asks_again: bool = False,
) -> None:
    """Reserve these very tasks. The caller checks them, and records the change."""
    deadline = time.time() + 3600 * snapshot.settings.deadline_hours
    columns = (*snapshot.task_ids(tasks), np.zeros(len(tasks)) if gain is None else gain)
    handouts.add(tx.db, snapshot.worker_ids[worker], deadline, columns, note, asks_again)


def hand_out(
    services: Services,
    worker: str,
    count: int,
    batch: str | None = None,
    items: Items | None = None,
    whole_items: bool = False,
) -> pd.DataFrame:
    """Propose and reserve. Workers who ask at the same moment take turns, so each sees the other's tasks."""
    make_proposal = partial(propose, services, worker, count, batch, items, whole_items)
    with (
        serialize(services.handout_lock, services.file.db),
        propose_then_write(services, make_proposal) as (tx, estimates, proposal),
    ):
        return reserve_rows(tx, estimates, worker, proposal)


@contextmanager
def propose_then_write[Proposal](
    services: Services, make_proposal: Callable[[], Proposal], undo: bool = True
) -> Iterator[tuple[Transaction, Floats | None, Proposal]]:
    """Call `make_proposal` outside a transaction, then enter `write_handouts`. A caller that holds the database lock
    bypasses `handout_lock`, so the proposal is recomputed if another hand-out was added in the meantime."""
    for attempt in range(_MAX_RETRIES + 1):
        with services.file.read() as tx:
            newest_id = handouts.newest(tx.db)
        proposal = make_proposal()
        with write_handouts(services, undo) as (tx, estimates):
            if attempt == _MAX_RETRIES or handouts.newest(tx.db) == newest_id:
                yield tx, estimates, proposal
                return


def why_no_tasks(services: Services, worker: str) -> str:
    """One sentence for a worker whose queue is empty. It gives away no estimate and nobody's answers."""
    analysis = services.fits.latest()
    snapshot = analysis.snapshot
    index = snapshot.worker_index(worker)
    if snapshot.workers[index].paused:
        return "You are paused, so you get no new tasks for now."
    if why_barred(snapshot.workers[index]):
        return "You get no new tasks for now; ask the operator."
    if not snapshot.table.n_tasks:
        return "This project has no tasks yet."
    needed = ~analysis.live_context.settled & ~analysis.live_context.needs_review
    if not needed.any():
        done = analysis.context.settled.all()
        return "All tasks are settled; thank you." if done else "All tasks have their answers; thank you."
    if remaining_budget(snapshot).buys(snapshot.workers[index]) == 0:
        return "The project's budget is spent or handed out, so there are no more tasks for now."
    unseen = analysis.live_context.unseen_by(index)
    if not needed[unseen].any():
        return "You have done all that you can; the remaining tasks need other people's answers."
    is_wanted = analysis.live_context.wanted
    if is_wanted[unseen].any() and not is_wanted[analysis.live_context.find_available(index)].any():
        return "The remaining tasks depend on earlier questions, which somebody else must answer first."
    with services.file.read() as tx:
        deadline = deadlines.next_of_others(tx.db, snapshot.worker_ids[index])
    if deadline and not is_wanted[unseen].any():
        until = moment_text(deadline)
        return f"The remaining tasks are reserved by others until {until}; the operator can release them sooner."
    if snapshot.answers.answers_per_worker[index]:
        return "You have finished your tasks; ask the operator for more."
    return "Nothing has been handed out to you yet; ask the operator for tasks."


def why_barred(worker: Worker) -> str:
    """Why a worker gets no hand-outs; empty for one who does."""
    causes = {
        "is paused": worker.paused,
        "is a model, and models get no hand-outs": worker.role is Role.MODEL,
        "is excluded, so further answers would not count": worker.excluded,
    }
    return next((f"The worker {quoted(worker.name)} {cause}." for cause, holds in causes.items() if holds), "")


def active_worker(snapshot: Snapshot, name: str) -> int:
    index = snapshot.worker_index(name)
    if cause := why_barred(snapshot.workers[index]):
        raise InputError(cause)
    return index


def task_indices(snapshot: Snapshot, tasks: pd.DataFrame) -> Ints:
    item = snapshot.items.index.get_indexer(tasks["item"].astype(str))
    question = pd.Index(snapshot.question_names).get_indexer(tasks["question"])
    for row in np.flatnonzero((item < 0) | (question < 0))[:1]:
        snapshot.task_index(tasks["item"].iloc[row], tasks["question"].iloc[row])  # names the stranger
    return snapshot.table.tasks.task(item, question)
