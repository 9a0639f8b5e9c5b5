"""Actions on a selection of items or tasks. Each is one step of undo, and returns how many it acted on,
with "tick all that apply" as one task.
"""

from collections.abc import Mapping

import numpy as np

from tcrowd_desktop.assignment.bundles import count_sets
from tcrowd_desktop.domain.arrays import Floats, Ints, Objects
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Storage
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.selection import Items, Names, counted_items, selected_items, selected_tasks, task_mask
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.project.verbs.hiding import find_leaking_new_fields, hide_fields
from tcrowd_desktop.project.verbs.text_edits import edit_content
from tcrowd_desktop.store import answers, handouts, review
from tcrowd_desktop.store import items as item_rows
from tcrowd_desktop.store.values import arrays_to_file, parse_values, stored_questions, to_file


def decide_tasks(services: Services, items: Items, question: Names = None, value: object = None) -> int:
    """Settle tasks with `value` or, without one, with their estimates. Gold stays as it is."""
    return _fix(services, items, question, value, is_gold=False)


def make_gold(
    services: Services, items: Items, question: Names = None, value: object = None, explanation: str = ""
) -> int:
    """Give tasks `value` as their gold or, without one, their estimates."""
    return _fix(services, items, question, value, is_gold=True, explanation=explanation)


def _fix(services: Services, items: Items, question: Names, value: object, is_gold: bool, explanation: str = "") -> int:
    while True:
        analysis = services.fits.infer() if value is None else None
        with services.file.write() as tx:
            snapshot = tx.snapshot()
            if analysis and analysis.snapshot.epoch != snapshot.epoch:
                continue  # the tasks were renumbered during the fit
            tasks, known = selected_tasks(snapshot, items, question), snapshot.table.known
            if not is_gold:
                tasks = tasks[~task_mask(snapshot, known.task[known.is_gold])[tasks]]
            if analysis:
                estimate = analysis.estimate
                tasks = tasks[~np.isnan(estimate.value[tasks]) & estimate.applies[tasks]]
                count = fix_tasks(tx, snapshot, tasks, estimate.value[tasks], estimate.documents, is_gold, explanation)
            else:
                count = _put(tx, snapshot, tasks, _file_values(tx, snapshot, tasks, value), is_gold, explanation)
            if count:
                verb = "Made gold of" if is_gold else "Accepted the estimates of" if analysis else "Decided"
                tx.record(f"{verb} {counted_items(snapshot, tasks)}")
            return count and count_sets(snapshot.table, tasks)


def fix_tasks(
    tx: Transaction,
    snapshot: Snapshot,
    tasks: Ints,
    values: Floats,
    documents: Objects,
    is_gold: bool,
    explanation: str = "",
) -> int:
    """Store array values that come from the answers as gold or decisions. The caller records the change."""
    stored = arrays_to_file(tx.db, snapshot.table.tasks.question(tasks), values, documents)
    return _put(tx, snapshot, tasks, stored, is_gold, explanation, adopted=True)


def _put(
    tx: Transaction,
    snapshot: Snapshot,
    tasks: Ints,
    stored: Floats,
    is_gold: bool,
    explanation: str,
    adopted: bool = False,
) -> int:
    order = np.argsort(tasks)  # in the order of the file's index
    columns = (*snapshot.task_ids(tasks[order]), stored[order])
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return answers.put_known(tx.db, rows, is_gold, explanation, adopted)


def _file_values(tx: Transaction, snapshot: Snapshot, tasks: Ints, value: object) -> Floats:
    """One typed value, as the file holds it for each task."""
    item, question = snapshot.table.tasks.split(tasks)
    places = np.unique(question)
    names = {snapshot.questions[q].whole_name for q in places}
    if len(names) > 1:
        raise InputError(f"The value {quoted(value)} can go to one question only; choose the question.")
    if not names:
        return np.zeros(0)
    name = names.pop()
    if len(places) == 1 and not isinstance(value, list | tuple | set):
        name = snapshot.questions[places[0]].name
    asked = stored_questions(tx.db)
    if name in asked and asked[name].question.codec.storage is Storage.DOCUMENT:
        for content in snapshot.table.content(item):
            parse_values(asked, {name: value}, content)  # a span or a box must fit each item
    stored = {
        each.question.name: to_file(tx.db, each, parsed) for each, parsed in parse_values(asked, {name: value}).items()
    }
    return np.array([stored.get(each, np.nan) for each in snapshot.question_names])[question]


def release_tasks(tx: Transaction, items: Items, question: Names = None) -> int:
    """Take back gold and decisions, so that the answers speak again."""
    snapshot = tx.snapshot()
    tasks = np.intersect1d(selected_tasks(snapshot, items, question), snapshot.table.known.task)
    if len(tasks):
        review.release(tx.db, *snapshot.task_ids(tasks))
        tx.record(f"Released {counted_items(snapshot, tasks)}")
    return count_sets(snapshot.table, tasks)


def edit_items(tx: Transaction, items: Items, fields: Mapping[str, str | None]) -> int:
    """Give items these fields; None removes a field. The field `group` is the item's group."""
    snapshot = tx.snapshot()
    texts = {str(name): None if text is None else str(text) for name, text in fields.items()}
    if not all(map(str.strip, texts)):
        raise InputError("A field needs a name.")
    group = (texts.pop("group") or "").strip() if "group" in texts else None
    item_ids = snapshot.items.ids[selected_items(snapshot, items)]
    leaking_fields = find_leaking_new_fields(snapshot, [texts])
    with edit_content(tx.db, item_ids):
        count = item_rows.edit(tx.db, item_ids, group, texts)
    if count:
        tx.record(f"Edited {counted(count, 'item')}{hide_fields(tx.db, leaking_fields)}", new_epoch=True)
    return count


def remove_items(tx: Transaction, items: Items) -> int:
    """With their answers, gold and notes."""
    snapshot = tx.snapshot()
    ids = snapshot.items.ids[selected_items(snapshot, items)]
    if len(ids):
        item_rows.remove(tx.db, ids)
        handouts.close_all_finished(tx.db)
        tx.record(f"Removed {counted(len(ids), 'item')}", new_epoch=True)
    return len(ids)
