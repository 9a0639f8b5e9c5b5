"""Handing out chosen items, and the pilot: everybody labels the same items."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.pilot import pilot_result
from tcrowd_desktop.assignment.budget import remaining_budget
from tcrowd_desktop.assignment.bundles import count_sets
from tcrowd_desktop.assignment.conditions import ConditionGate
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, no_ints
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.items import media_kind
from tcrowd_desktop.domain.kinds import Storage
from tcrowd_desktop.domain.questions import NOT_APPLICABLE, LabelGuide, whole_questions
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.team import Role
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.selection import (
    Items,
    Names,
    counted_items,
    listed,
    selected_items,
    selected_tasks,
    task_mask,
    with_all_parts,
)
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.project.verbs.answering import check_note
from tcrowd_desktop.project.verbs.bulk import fix_tasks
from tcrowd_desktop.project.verbs.handing_out import active_worker, add_handout, write_handouts
from tcrowd_desktop.project.verbs.reporting import current_insight
from tcrowd_desktop.project.verbs.revising import edit_question
from tcrowd_desktop.store import items as item_rows

_LONGEST_EXAMPLE = 500  # characters; a longer item is passed over, since cutting it may drop what decides its label


def hand_out_items(services: Services, items: Items, workers: Names, question: Names = None, note: str = "") -> int:
    """Give each of these workers all of the selected tasks that they have not met, whatever the stop rules say.
    A conditional task goes with the parents that it needs, or not at all. Returns how many tasks went out in all."""
    with write_handouts(services) as (tx, estimates):
        return _give(tx, estimates, items, workers, question, note, is_pilot=False)


def pilot(services: Services, items: Items, workers: Names = None) -> int:
    """Every worker gets every one of these items. Without `workers`, it is the whole team."""
    with write_handouts(services) as (tx, estimates):
        return _give(tx, estimates, items, workers, None, "", is_pilot=True)


def _give(
    tx: Transaction, estimates: Floats | None, items: Items, workers: Names, question: Names, note: str, is_pilot: bool
) -> int:
    check_note(note)
    snapshot = tx.snapshot()
    team = (
        np.flatnonzero(snapshot.active).tolist()
        if workers is None
        else [active_worker(snapshot, w) for w in listed(workers)]
    )
    if not len(team):
        raise InputError("There is nobody to hand the items to; add or resume a worker.")
    tasks = with_all_parts(snapshot, selected_tasks(snapshot, items, question))
    if not len(tasks):
        raise InputError("There are no tasks to hand out; choose items, and add a question if there is none.")
    budget, total, served = remaining_budget(snapshot), 0, 0
    gate = ConditionGate.from_snapshot(snapshot, estimates)
    for worker in team:
        met = [p.task[p.worker == worker] for p in (snapshot.answers, snapshot.pending, snapshot.barred_pairs)]
        worker_tasks = gate.add_parents(worker, tasks[~task_mask(snapshot, np.concatenate(met))[tasks]], room=None)
        affordable, price = budget.buys(snapshot.workers[worker]), count_sets(snapshot.table, worker_tasks)
        if affordable is not None and affordable < price:
            raise InputError("The budget does not pay for all of these tasks; raise it, or choose fewer items.")
        if len(worker_tasks):
            add_handout(tx, snapshot, worker, worker_tasks, note=note)
            budget, total, served = budget.after(snapshot.workers[worker], price), total + price, served + 1
    if is_pilot:
        item_rows.add_to_pilot(tx.db, snapshot.items.ids[np.unique(snapshot.table.tasks.item(tasks))])
        tx.record(f"Started a pilot of {counted_items(snapshot, tasks)} with {counted(len(team), 'worker')}")
    elif total:
        tx.record(f"Handed {counted_items(snapshot, tasks)} to {counted(served, 'worker')}")
    return total


def pilot_items(tx: Transaction) -> list[str]:
    """The keys of the items that have been in a pilot."""
    return item_rows.pilot_keys(tx.db)


def adopt_pilot(services: Services, items: Items | None = None, examples: bool = True) -> int:
    """Make gold of the tasks on which the pilot's workers all agree, and return how many. A task that
    somebody has yet to answer is left. With `examples`, a label that has no example in the guidelines gets the
    shortest such item. The guidelines then give that value away, so it becomes a decision and not gold."""
    services.fits.infer()  # so that little is left to fit while the file is held
    with services.file.write() as tx:
        snapshot, insight = tx.snapshot(), current_insight(services)
        chosen = selected_items(snapshot, pilot_items(tx) if items is None else items)
        tasks = np.concatenate([no_ints(), *pilot_result(insight, chosen).agreed_tasks])
        waiting = with_all_parts(snapshot, np.append(snapshot.pending.task, snapshot.table.known.task))
        tasks = np.setdiff1d(tasks[insight.analysis.estimate.applies[tasks]], waiting)
        values = _middle_answers(snapshot, tasks)
        shown = _add_examples(tx, snapshot, tasks, values) if examples else np.zeros(len(tasks), bool)
        for own, is_gold in ((shown, False), (~shown, True)):
            own = own & ~np.isnan(values)
            fix_tasks(tx, snapshot, tasks[own], values[own], snapshot.table.documents, is_gold)
        if len(tasks):
            tx.record(f"Adopted {counted_items(snapshot, tasks)} that the pilot agreed on")
    return count_sets(snapshot.table, tasks[own])


def _middle_answers(snapshot: Snapshot, tasks: Ints) -> Floats:
    """For each task, the people's median answer, which is one that was given."""
    table, people = snapshot.table, np.array([worker.role is not Role.MODEL for worker in snapshot.workers], bool)
    rows = task_mask(snapshot, tasks)[table.task] & people[table.worker]
    given = pd.Series(table.value[rows]).groupby(table.task[rows])
    return given.quantile(0.5, interpolation="lower").reindex(tasks).to_numpy(float)


def _add_examples(tx: Transaction, snapshot: Snapshot, tasks: Ints, values: Floats) -> Bools:
    """Returns, per task, whether the guidelines now give its value away."""
    item, question = snapshot.table.tasks.split(tasks)
    texts = np.array(
        [" ".join(t for t in own.values() if not media_kind(t)).strip() for own in snapshot.table.content(item)], object
    )
    by_length = sorted(
        (row for row, text in enumerate(texts) if 0 < len(text) <= _LONGEST_EXAMPLE), key=lambda row: len(texts[row])
    )
    shown = np.zeros(len(tasks), bool)
    for whole, places in whole_questions(snapshot.questions):
        guides = dict(whole.label_guides)
        for row in (row for row in by_length if question[row] in places):
            part, value = snapshot.questions[question[row]], values[row]
            if part.codec.storage is not Storage.LABEL or value == NOT_APPLICABLE or (part.tick_set and value != 1):
                continue
            label = part.tick_option if part.tick_set else part.show(value)
            if not (guide := guides.get(label, LabelGuide())).example:
                guides[label] = replace(guide, example=" ".join(texts[row].split()))
                shown |= (item == item[row]) & np.isin(question, places)
        edit_question(tx, whole.name, label_guides=guides)
    return shown
