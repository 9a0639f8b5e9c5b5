"""Suggestions: fields that start filled in with a prediction."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.domain.errors import StorageError
from tcrowd_desktop.domain.kinds import Storage
from tcrowd_desktop.domain.questions import NOT_APPLICABLE_TEXT, whole_questions
from tcrowd_desktop.domain.sampling import random_keys
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.store import links, models, state
from tcrowd_desktop.store.values import arrays_to_file, exported, stored_questions

_BLIND_EVERY = 5  # one item in so many is answered without suggestions, so that predictions can still be judged
_LEAST_CONFIDENCE = 0.5  # except for a text, spans or boxes, which help even if they need a correction


def suggestions(services: Services, worker: str, items: Iterable[object]) -> dict[str, dict[str, object]]:
    """By item and question: what the worker's fields start with. It never waits for a fit.

    A task is suggested only to its first worker, since two who accept one suggestion would seem to confirm each
    other. What was shown is stored, so it stays the same and tells whether the worker changed it."""
    with services.file.read() as tx:
        if not state.settings(tx.db).suggestions:
            return {}
        snapshot, analysis = tx.snapshot(), services.fits.last
        index, places = snapshot.worker_index(worker), snapshot.items.index.get_indexer([*map(str, items)])
        places = places[places >= 0]
        fresh = analysis if analysis and analysis.snapshot.epoch == snapshot.epoch else None
        tasks = _suggestible(snapshot, fresh, index, places) if fresh else places[:0]
        shown = [models.suggestions(tx.db, snapshot.items.ids[k], snapshot.worker_ids[index]) for k in places]
    seen = {(snapshot.items.ids[k], q) for k, own in zip(places, shown, strict=True) for q in own}
    tasks = tasks[np.array([pair not in seen for pair in zip(*snapshot.task_ids(tasks), strict=True)], bool)]
    db, worker_id = services.file.db, int(snapshot.worker_ids[index])
    if fresh and len(tasks):
        with suppress(StorageError), db.transaction(write=True):
            if state.revision_and_epoch(db)[1] == snapshot.epoch:
                table = fresh.table
                values = arrays_to_file(
                    db, table.tasks.question(tasks), fresh.estimate.predictions[0][tasks], table.documents
                )
                rows = zip(*snapshot.task_ids(tasks), values, strict=True)
                models.add_suggestions(db, ((item, q, worker_id, value) for item, q, value in rows))
    with services.file.read() as tx:
        asked, found = list(stored_questions(tx.db).values()), dict[str, dict[str, object]]()
        for id_ in snapshot.items.ids[places].tolist():
            own = models.suggestions(tx.db, id_, worker_id)
            for whole, parts in whole_questions([each.question for each in asked]) if own else ():
                if all(asked[q].id in own for q in parts):
                    given = [exported(tx.db, asked[q], own[asked[q].id]) for q in parts]
                    value = NOT_APPLICABLE_TEXT if NOT_APPLICABLE_TEXT in given else whole.codec.join(whole, given)
                    found.setdefault(links.item_key(tx.db, id_) or "", {})[whole.name] = value
    return found


def _suggestible(snapshot: Snapshot, analysis: Analysis, worker: int, items: Ints) -> Ints:
    table, pending, (value, confidence) = snapshot.answers, snapshot.pending, analysis.estimate.predictions
    tasks = table.tasks.of_items(items[random_keys(snapshot.items.ids[items]) % _BLIND_EVERY > 0])
    handed, first = np.unique(pending.task, return_index=True)
    tasks = tasks[np.isin(tasks, handed[pending.worker[first] == worker]) & (table.answers_per_task[tasks] == 0)]
    evidence, question = analysis.estimate.evidence, table.tasks.question(tasks)
    is_document = np.array([each.codec.storage is Storage.DOCUMENT for each in table.questions], bool)
    # Until content has proved itself, its prediction is only the commonest label.
    proved = np.array([each.interest is not None for each in evidence.learned] if evidence else is_document, bool)
    sure = ~(confidence[tasks] < _LEAST_CONFIDENCE) & (proved[question] | bool(snapshot.models))
    return tasks[~np.isnan(value[tasks]) & (sure | is_document[question])]
