"""Giving the next batch to workers whose queues have run out."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

import numpy as np

from tcrowd_desktop.assignment.allowance import Allowance
from tcrowd_desktop.assignment.dealing import deal
from tcrowd_desktop.assignment.rationing import ration
from tcrowd_desktop.domain.arrays import no_ints
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.locking import serialize
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.project.verbs.answering import record_each, worker_id_of
from tcrowd_desktop.project.verbs.handing_out import propose, propose_then_write, reserve_rows, store_handout
from tcrowd_desktop.store import state

_ITEMS, _MOST_TASKS = 20, 200
_MOST_IN_TURN = 3  # workers; more share one ranking


def refill(services: Services, worker: str) -> int:
    """Hand the next best batch to a worker whose queue is empty, if the operator allows it. Returns its size."""
    with services.file.read() as tx:
        worker_id_of(tx, worker)
    return refill_all(services, [worker])[0]


def refill_all(
    services: Services, workers: Sequence[str], refused_items: Mapping[str, Collection[int]] | None = None
) -> list[int]:
    """As `refill`, for workers who ask at the same moment. A worker's queue counts as empty if it holds only their
    `refused_items`, whose replies wait for a correction."""
    with services.file.read() as tx:
        if not state.settings(tx.db).auto_refill:
            return [0] * len(workers)
    with serialize(services.handout_lock, services.file.db):
        with services.file.read() as tx:
            snapshot = tx.snapshot()
            active = set(snapshot.worker_names[snapshot.active]) if snapshot.table.n_tasks else set()
            due = [
                w
                for w in dict.fromkeys(workers)
                if w in active and not has_open_items(tx, w, (refused_items or {}).get(w, ()))
            ]
        taken = _deal(services, due) if len(due) > _MOST_IN_TURN else {}
        for worker in (worker for worker in due if not taken.get(worker)):
            make_proposal = partial(propose, services, worker, _size(snapshot))
            with propose_then_write(services, make_proposal, undo=False) as (tx, estimates, proposal):
                taken[worker] = len(reserve_rows(tx, estimates, worker, proposal))
                if taken[worker]:
                    tx.record(_took(taken[worker]), worker=worker)
    return [taken.get(worker, 0) for worker in workers]


def has_open_items(tx: Transaction, worker: str, refused_items: Collection[int] = ()) -> bool:
    """Whether the worker's queue holds an item whose id is not in `refused_items`."""
    head, _ = tx.queues.read(worker_id_of(tx, worker), len(refused_items) + 1)
    return any(item not in refused_items for item in head)


def _deal(services: Services, workers: Sequence[str]) -> dict[str, int]:
    analysis = services.fits.for_handouts()
    seen, context = analysis.snapshot, analysis.live_context
    counts = {k: ration(seen, context, k, _size(seen), seen.active) for k in map(seen.worker_index, workers)}
    choices = dict(deal(context, counts, seen.settings))
    with services.file.write(undo=False) as tx:
        snapshot = tx.snapshot()
        if snapshot.epoch != seen.epoch:  # the indices mean something else now
            return {}
        chosen_tasks = np.concatenate([no_ints(), *(choice.tasks for choice in choices.values())])
        allowance = Allowance(snapshot, chosen_tasks, analysis.estimate.value)
        taken = {
            snapshot.workers[k].name: len(store_handout(tx, snapshot, allowance, k, choice.tasks, choice.gain)[0])
            for k, choice in choices.items()
            if snapshot.active[k]
        }
        record_each(tx, [(worker, _took(count)) for worker, count in taken.items() if count])
    return taken


def _size(snapshot: Snapshot) -> int:
    return min(_ITEMS * len(snapshot.questions), _MOST_TASKS)


def _took(count: int) -> str:
    return f"Took {counted(count, 'task')}"
