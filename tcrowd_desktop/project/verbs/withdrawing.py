"""Closing open conditional tasks whose parent is no longer open for the worker and does not meet the condition."""

import numpy as np

from tcrowd_desktop.assignment.bundles import sets_per_worker
from tcrowd_desktop.assignment.conditions import ConditionGate, has_conditions
from tcrowd_desktop.domain.arrays import Floats
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.project.verbs.handing_out import write_handouts
from tcrowd_desktop.store import handouts, queues


def withdraw_unsupported(services: Services) -> int:
    """Close such tasks and return their number. The window and the server call it after each fit, because a deadline
    or a changed estimate is no action of the operator's. For the same reason it is no step of undo."""
    if services.file.db.read_only_reason or not has_conditions(services.file.snapshot().answers):
        return 0
    if not len(services.fits.latest().live_context.gate.find_unsupported().task):
        return 0
    with write_handouts(services, undo=False) as (tx, estimates):
        return close_unsupported(tx, estimates)


def close_orphaned(tx: Transaction) -> int:
    """`close_unsupported` without a fit: it closes only the tasks of which a parent has no value at all."""
    table = tx.snapshot().table
    has_value = (table.answers_per_task > 0) | ~np.isnan(table.fixed) | table.predicted
    return _close_tasks(
        tx, ConditionGate.from_snapshot(tx.snapshot(), np.where(has_value, 0.0, np.nan), assume_met=True)
    )


def close_unsupported(tx: Transaction, estimates: Floats | None) -> int:
    """A closed task is neither answered nor skipped, so it can go out again, and a late answer is still accepted."""
    return _close_tasks(tx, ConditionGate.from_snapshot(tx.snapshot(), estimates))


def _close_tasks(tx: Transaction, gate: ConditionGate) -> int:
    snapshot, unsupported = tx.snapshot(), gate.find_unsupported()
    if not len(unsupported.task):
        return 0
    worker_ids = snapshot.worker_ids[unsupported.worker]
    queues.rule_out(tx.db, zip(*snapshot.task_ids(unsupported.task), worker_ids, strict=True))
    for worker_id in np.unique(worker_ids).tolist():
        handouts.close_finished(tx.db, worker_id)
    task_count = int(sets_per_worker(snapshot.answers, unsupported).sum())
    tx.record(f"Withdrew {counted(task_count, 'open task')} with an unmet condition")
    return task_count
