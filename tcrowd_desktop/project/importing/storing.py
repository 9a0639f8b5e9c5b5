"""Carrying out the plan of an import."""

import time

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.domain.batch import slices
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.team import Role, Worker
from tcrowd_desktop.project.importing.plan import ImportPlan
from tcrowd_desktop.project.importing.rows import Entries
from tcrowd_desktop.project.verbs.hiding import set_visible
from tcrowd_desktop.project.verbs.text_edits import edit_content
from tcrowd_desktop.store import answers, batches, blocks, handouts, import_layouts, items, questions, workers
from tcrowd_desktop.store.database import Database
from tcrowd_desktop.store.values import arrays_to_file

_ANSWERS_AT_ONCE = 200_000


def store_import(db: Database, plan: ImportPlan, before: Snapshot, progress: Progress) -> None:
    found, batch = plan.resolved, plan.resolved.batch
    progress.update("Adding items, questions and workers")
    for place, question in enumerate(found.questions):
        if question not in before.questions[place : place + 1]:
            questions.put(db, question)
    _store_items(db, plan, before)
    import_layouts.put(db, batch.corrections)
    id_of = {question.name: id_ for id_, question in zip(*questions.load(db)[:2], strict=True)}
    in_file = np.array([[*id_of].index(question.name) for question in found.questions], int)
    item_ids, question_ids = items.ids(db), np.array([*id_of.values()], int)[in_file]
    worker_ids, documents = _store_workers(db, plan), found.documents.texts()

    def task_ids(entries: Entries) -> tuple[Ints, Ints]:
        item, question = found.tasks.split(entries.task)
        return item_ids[item], question_ids[question]

    def values(entries: Entries) -> Floats:
        return arrays_to_file(db, in_file[found.tasks.question(entries.task)], entries.value, documents)

    now = time.time()
    for part in slices(len(plan.answers), _ANSWERS_AT_ONCE):
        progress.update("Adding answers", part.start / len(plan.answers))
        new = plan.answers.where(part)
        ids = np.stack([*task_ids(new), worker_ids[new.worker]], axis=1)
        facts = {name: batch.answers[name].to_numpy()[new.row] for name in ("time", "seconds", "origin", "comment")}
        facts["time"] = np.nan_to_num(facts["time"], nan=now)
        facts["seconds"][facts["seconds"] < 0] = np.nan
        answers.retire(db, ids[plan.corrects[part]].tolist())
        answers.add_columns(db, columns := [*ids.T, values(new), *facts.values()])
        blocks.pack_new(db, columns[:6])
    if len(predicted := plan.predictions.entries):
        plan.predictions.store(db, *task_ids(predicted), values(predicted))
    answers.put_known(db, zip(*task_ids(plan.gold), values(plan.gold), strict=True), is_gold=True)
    times = np.nan_to_num(batch.skips["time"].to_numpy()[plan.skips.row], nan=now)
    reasons = batch.skips["comment"].to_numpy()[plan.skips.row]
    answers.add_skips(db, zip(*task_ids(plan.skips), worker_ids[plan.skips.worker], reasons, times, strict=True))
    for worker in np.unique(before.pending.worker):
        handouts.close_finished(db, before.worker_ids[worker])


def _store_items(db: Database, plan: ImportPlan, before: Snapshot) -> None:
    change, new = plan.items, plan.resolved.items[len(before.items.ids) :]
    changed_ids = before.items.ids[before.items.index.get_indexer(list(change.changed))]
    batch = batches.ensure(db, change.batch, change.columns) if change.batch else None
    with edit_content(db, changed_ids, bool(change.visible)):
        items.add_with_content(db, new, change.added, batch)
        items.describe(db, ((key, fields.pop("group", None), fields) for key, fields in change.changed.items()))
        set_visible(db, change.visible)
    if len(change.joining):
        batches.move_items(db, before.items.ids[change.joining], batch)


def _store_workers(db: Database, plan: ImportPlan) -> Ints:
    """Returns the id of each of the plan's workers."""
    batch = plan.resolved.batch
    for name in plan.workers:
        workers.add(db, [name], batch.roles.get(name, Role.PERSON))
    by_name = {worker.name: id_ for id_, worker in zip(*workers.load(db), strict=True)}
    for name in batch.excluded.intersection(plan.workers):
        workers.update(db, by_name[name], Worker(name, batch.roles.get(name, Role.PERSON), excluded=True))
    return np.array([by_name.get(name, 0) for name in plan.resolved.workers], int)
