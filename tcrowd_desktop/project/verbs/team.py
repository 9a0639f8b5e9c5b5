"""Adding, renaming, pausing, excluding and merging workers."""

from dataclasses import replace

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.team import Role
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.store import answers, former_names, handouts, workers


def add_worker(tx: Transaction, name: str, role: Role = Role.PERSON) -> None:
    workers.add(tx.db, [_free_name(tx.snapshot(), name)], role)
    tx.record(f"Added the worker {name.strip()}")


def rename_worker(tx: Transaction, name: str, new_name: str) -> None:
    _update_worker(tx, name, name=_free_name(tx.snapshot(), new_name, but=name))
    former_names.record(tx.db, former_names.WORKERS, {name: new_name.strip()})
    tx.record(f"Renamed {name} to {new_name.strip()}")


def pause_worker(tx: Transaction, name: str, paused: bool = True) -> None:
    """A paused worker gets no new tasks; their answers still count."""
    _update_worker(tx, name, paused=paused)
    tx.record(f"{'Paused' if paused else 'Resumed'} {name}")


def exclude_worker(tx: Transaction, name: str, excluded: bool = True) -> None:
    """An excluded worker's answers are kept, but not counted."""
    _update_worker(tx, name, excluded=excluded)
    tx.record(f"{'Excluded' if excluded else 'Restored'} the answers of {name}")


def merge_workers(tx: Transaction, name: str, into: str) -> None:
    """Two names for one person: `into` gets all the work of `name`, which goes, and its link with it.
    Where both answered a task, the later answer stands and the earlier moves to the history."""
    snapshot = tx.snapshot()
    source, target = (snapshot.worker_ids[snapshot.worker_index(each)] for each in (name, into))
    if source == target:
        raise InputError("Choose two different workers to merge.")
    answers.retire(tx.db, workers.outdated_by_merge(tx.db, source, target))
    workers.merge(tx.db, source, target)
    former_names.record(tx.db, former_names.WORKERS, {name: into})
    handouts.close_finished(tx.db, target)
    tx.record(f"Merged {name} into {into}", new_epoch=True)


def _update_worker(tx: Transaction, worker: str, /, **values: object) -> None:
    snapshot = tx.snapshot()
    index = snapshot.worker_index(worker)
    workers.update(tx.db, snapshot.worker_ids[index], replace(snapshot.workers[index], **values))  # type: ignore[arg-type]


def _free_name(snapshot: Snapshot, name: str, but: str | None = None) -> str:
    name = name.strip()
    if not name:
        raise InputError("A worker needs a name.")
    for taken in snapshot.worker_names:
        if taken != but and taken.casefold() == name.casefold():
            raise InputError(f"There is already a worker named {quoted(taken)}.")
    return name
