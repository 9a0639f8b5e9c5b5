"""Sending work back. The earlier answers stay in the history, and stop counting."""

from collections.abc import Sequence

import numpy as np

from tcrowd_desktop.assignment.bundles import sets_per_worker
from tcrowd_desktop.assignment.conditions import has_conditions
from tcrowd_desktop.domain.arrays import Bools, Ints
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.table import Pairs
from tcrowd_desktop.domain.team import Role
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.selection import (
    Items,
    Names,
    counted_items,
    listed,
    selected_tasks,
    task_mask,
    with_all_parts,
)
from tcrowd_desktop.project.verbs import revising
from tcrowd_desktop.project.verbs.answering import check_note
from tcrowd_desktop.project.verbs.handing_out import add_handout
from tcrowd_desktop.project.verbs.withdrawing import close_orphaned
from tcrowd_desktop.store import handouts, models, past_answers, review


def ask_again(tx: Transaction, items: Items, question: Names = None, note: str = "", workers: Names = None) -> int:
    """Hand tasks back to those who answered them, or only to `workers`. Their decisions are released, and gold stays.
    A worker who is paused, or has been shown the correct value, loses the answer too, and the task goes to whoever is
    next. Accepted predictions of the tasks are withdrawn. Returns how many answers went."""
    check_note(note)
    snapshot = tx.snapshot()
    table = snapshot.answers
    tasks = with_all_parts(snapshot, selected_tasks(snapshot, items, question))
    asked = _people(snapshot)
    if workers is not None:
        asked &= np.isin(np.arange(len(asked)), [snapshot.worker_index(name) for name in listed(workers)])
    rows = np.flatnonzero(task_mask(snapshot, tasks)[table.task] & asked[table.worker])
    withdrawn = _withdraw_accepted(tx, snapshot, tasks if workers is None else table.task[rows])
    if not len(rows) and not len(withdrawn):
        raise InputError("None of these tasks has an answer to ask for again.")
    _set_aside(tx, snapshot, rows)
    decided = np.intersect1d(table.task[rows], table.known.task[~table.known.is_gold])
    review.release(tx.db, *snapshot.task_ids(decided))
    returned_rows = rows[~_find_disclosed_answers(snapshot)[rows]]
    _hand_back(tx, snapshot, table.task[returned_rows], table.worker[returned_rows], note)
    action = f"Asked again about {counted_items(snapshot, np.append(table.task[rows], withdrawn))}"
    tx.record(action, new_epoch=True)
    if has_conditions(table) and close_orphaned(tx):
        tx.record(action)
    return int(sets_per_worker(table, Pairs(table.task[rows], table.worker[rows])).sum())


def split_label(tx: Transaction, question: str, label: str, into: Sequence[str], note: str = "") -> int:
    """Replace a label by two or more, and ask again about each item that somebody gave it. Gold, decisions and spot
    checks with that label are released. Returns how many items that is."""
    check_note(note)
    snapshot, table = tx.snapshot(), tx.snapshot().answers
    into = [name.strip() for name in listed(into)]
    revision = revising.unchanged_labels(tx, question, label)
    if len(into) < 2:
        raise InputError(f"Give two or more labels to split {quoted(label)} into.")
    chose = revising.holds_label(snapshot, question, label, table.question, table.value)
    fixed = np.flatnonzero(~np.isnan(table.fixed))
    wrong = revising.holds_label(snapshot, question, label, table.tasks.question(fixed), table.fixed[fixed])
    released = with_all_parts(snapshot, fixed[wrong])
    is_open = ~task_mask(snapshot, np.setdiff1d(fixed, released))
    tasks = with_all_parts(snapshot, np.append(table.task[chose & is_open[table.task]], released))
    # A dissenting answer goes too: left alone, it would become the result.
    again = task_mask(snapshot, tasks)[table.task] & _people(snapshot)[table.worker]
    _set_aside(tx, snapshot, np.flatnonzero(again | chose))
    review.release(tx.db, *snapshot.task_ids(released), spot_checks=True)
    _withdraw_accepted(tx, snapshot, tasks)
    tx.record(f"Set aside the label {label}", new_epoch=True)
    labels, index = list(revision.items()), list(revision).index(label)
    labels[index : index + 1] = [
        (name, revision.get(name, [])) for name in into if name == label or name not in revision
    ]
    revising.store_revision(tx, question, labels, {label: into})

    after = tx.snapshot()
    again &= ~_find_disclosed_answers(snapshot)
    item, worker = np.unique([table.item[again], table.worker[again]], axis=1)
    places = np.array(after.whole_question(question)[1])
    _hand_back(tx, after, after.table.tasks.task(item[:, None], places).ravel(), worker.repeat(len(places)), note)
    tx.record(f"Split the label {label} of {question} into {', '.join(into)}")
    return len(np.unique(table.tasks.item(tasks)))


def _people(snapshot: Snapshot) -> Bools:
    """Per worker: whether it is a person whose answers count."""
    return np.array([worker.role is not Role.MODEL and not worker.excluded for worker in snapshot.workers], bool)


def _find_disclosed_answers(snapshot: Snapshot) -> Bools:
    """Per answer: whether its worker has been shown the task's correct value."""
    table, disclosures = snapshot.answers, snapshot.disclosures
    answer_keys, disclosure_keys = (
        pairs.task * np.int64(table.n_workers) + pairs.worker for pairs in (table, disclosures)
    )
    return np.isin(answer_keys, disclosure_keys)


def _withdraw_accepted(tx: Transaction, snapshot: Snapshot, tasks: Ints) -> Ints:
    """An accepted prediction would settle its task as soon as the answers are gone. Returns the tasks that had one."""
    accepted_tasks = snapshot.answers.accepted.task
    withdrawn = accepted_tasks[task_mask(snapshot, tasks)[accepted_tasks]]
    models.withdraw(tx.db, zip(*(ids.tolist() for ids in snapshot.task_ids(withdrawn)), strict=True))
    return withdrawn


def _set_aside(tx: Transaction, snapshot: Snapshot, rows: Ints) -> None:
    past_answers.set_aside(tx.db, snapshot.answer_ids[rows])
    handouts.close_all_finished(tx.db)


def _hand_back(tx: Transaction, snapshot: Snapshot, tasks: Ints, workers: Ints, note: str) -> None:
    """Each task to its worker. It takes the place of an answer, so neither cap nor budget stands in its way."""
    for worker in np.flatnonzero(snapshot.active).tolist():
        open_tasks = snapshot.pending.task[snapshot.pending.worker == worker]
        if len(worker_tasks := np.setdiff1d(tasks[workers == worker], open_tasks)):
            add_handout(tx, snapshot, worker, worker_tasks, note=note, asks_again=True)
