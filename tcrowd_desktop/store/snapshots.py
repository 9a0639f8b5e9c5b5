"""From the project file to a `Snapshot`. Within an epoch, only new answers are read."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import islice

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.arrays import Floats, Ints, Objects, groups, no_ints
from tcrowd_desktop.domain.kinds import Storage
from tcrowd_desktop.domain.layout import FieldLayout, visible_fields
from tcrowd_desktop.domain.limits import check_size
from tcrowd_desktop.domain.predictions import Model, ModelPredictions
from tcrowd_desktop.domain.questions import NOT_APPLICABLE, Question
from tcrowd_desktop.domain.sampling import with_sample_marked
from tcrowd_desktop.domain.snapshot import Items, Snapshot
from tcrowd_desktop.domain.table import Accepted, AnswerTable, Known, Pairs, SpotChecks
from tcrowd_desktop.domain.tasks import TaskIndex
from tcrowd_desktop.domain.team import Reputation, Worker
from tcrowd_desktop.domain.values import LARGEST_NUMBER
from tcrowd_desktop.store import batches, blocks, documents, fields, items, models, questions, state, workers
from tcrowd_desktop.store.database import Damaged, Database

Columns = dict[str, np.ndarray]
_TASK: dict[str, type] = {"item": int, "question": int}
_PAIR = _TASK | {"worker": int}
_ANSWER = {"id": int, "task": int, "worker": int, "value": float, "time": float, "seconds": np.float32}
_SPARE_ANSWERS = 10_000


class SnapshotReader:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._last: Snapshot | None = None
        self._last_retired = 0
        self._documents = _Documents()
        self._next_deadline = 0.0

    def forget_uncommitted(self) -> None:
        """Call after a rollback: a revision that was read inside that transaction never happened."""
        if self._last is not None:
            last, self._last = self._last, None
            with self._db.transaction():
                if last.revision <= state.revision_and_epoch(self._db)[0]:
                    self._last = last

    def read(self) -> Snapshot:
        with self._db.transaction():
            try:
                revision, epoch = state.revision_and_epoch(self._db)
                if self._last is None or self._last.revision != revision or time.time() >= self._next_deadline:
                    same_epoch = self._last if self._last and self._last.epoch == epoch else None
                    self._last = self._read(revision, epoch, same_epoch)
            except (ValueError, TypeError, AttributeError, OverflowError, RecursionError, IndexError) as error:
                self._last = None
                raise Damaged(self._db.path) from error  # it holds what no verb would have written
            return self._last

    def _read(self, revision: int, epoch: int, last: Snapshot | None) -> Snapshot:
        db = self._db
        all_items = last.items if last else items.load(db)
        question_ids, all_questions, label_ids = questions.load(db)
        worker_ids, team = workers.load(db)
        reputations = workers.reputations(db)
        check_size(len(all_items.ids), len(all_questions))
        layout = last.fields if last else fields.load(db)
        batch_ids, all_batches = batches.load(db)
        self._documents = (self._documents if last else _Documents()).updated(
            db, question_ids, all_questions, label_ids
        )
        index = _Indexer(all_items.ids, question_ids, all_questions, label_ids, worker_ids, self._documents)
        answers = self._answers(index, last)
        if last and state.operator_revision(db) <= last.revision:
            fixed = (
                last.answers.known,
                last.answers.spot_checks,
                last.answers.accepted,
                last.unchecked_tasks,
                last.practice_tasks,
                last.adopted,
            )
        else:
            fixed = _fixed(db, index)
        known, spot_checks, accepted, unchecked_tasks, practice_tasks, adopted = fixed
        sql = "SELECT item, question FROM answer WHERE suggested AND id > ?"
        suggested = index.tasks(db.array(_TASK, sql, int(last.answer_ids[-1:].sum()) if last else 0))
        all_models = models.load(db)
        sql = "SELECT item, question, worker, deadline FROM unanswered_task WHERE deadline > ? ORDER BY id"
        pending = db.array(_TASK | {"worker": int, "deadline": float}, sql, time.time())
        self._next_deadline = pending["deadline"].min(initial=np.inf)
        table = AnswerTable(
            all_questions,
            len(all_items.ids),
            len(team),
            answers["task"],
            answers["worker"],
            answers["value"],
            known,
            all_items.group if len(all_items.group_names) > 1 else None,
            _class_errors(team, reputations, all_items),
            documents=self._documents.texts,
            spot_checks=spot_checks,
            suggested=np.append(last.answers.suggested, suggested) if last else suggested,
            accepted=accepted,
            content=_ContentReader(db, all_items.ids, layout),
            prior_record=_prior_record(team),
        )
        if len(table.spot_checks.task):
            table = with_sample_marked(table, all_items.random_order, unchecked_tasks)
        snapshot = Snapshot(
            revision=revision,
            epoch=epoch,
            settings=state.settings(db),
            items=all_items,
            workers=team,
            reputations=reputations,
            answers=table,
            time=answers["time"],
            seconds=answers["seconds"],
            pending=index.pairs(pending),
            skips=index.pairs(db.array(_PAIR, "SELECT item, question, worker FROM skip")),
            disclosures=index.find_existing_pairs(db.array(_PAIR, "SELECT item, question, worker FROM disclosure")),
            answer_ids=answers["id"],
            question_ids=question_ids,
            worker_ids=worker_ids,
            label_ids=label_ids,
            fields=layout,
            batches=all_batches,
            batch_ids=batch_ids,
            unchecked_tasks=unchecked_tasks,
            practice_tasks=practice_tasks,
            adopted=adopted,
            models=tuple(all_models.values()),
            predictions=last.predictions if last else cache(partial(_predictions, db, index, all_models, epoch)),
        )
        # The old table keeps all that has been computed from it.
        return replace(snapshot, answers=last.answers) if last and last.data_key == snapshot.data_key else snapshot

    def _answers(self, index: _Indexer, last: Snapshot | None) -> Columns:
        db = self._db
        seen = int(last.answer_ids[-1:].sum()) if last else 0
        new = index.answers(blocks.answers_after(db, seen), blocks.count_after(db, seen))
        since, self._last_retired = self._last_retired, db.value("SELECT coalesce(max(id), 0) FROM past_answer")
        if last is None:
            return new
        old: Columns = {"id": last.answer_ids, "time": last.time, "seconds": last.seconds}
        old |= {"task": last.answers.task, "worker": last.answers.worker, "value": last.answers.value}
        retired = db.array({"answer": int}, "SELECT answer FROM past_answer WHERE id > ?", since)["answer"]
        if len(retired):
            kept = ~np.isin(old["id"], retired)
            old = {name: column[kept] for name, column in old.items()}
        return {name: _extended(column, new[name]) for name, column in old.items()} if len(new["id"]) else old


def _fixed(db: Database, index: _Indexer) -> tuple[Known, SpotChecks, Accepted, Ints, Ints, Floats]:
    """Gold and decisions, spot checks, accepted predictions, unchecked tasks, practice tasks, and times of adoption."""

    def by_task(table: str, columns: dict[str, type], condition: str = "1") -> Columns:
        rows = db.array(_TASK | columns, f"SELECT {', '.join(_TASK | columns)} FROM {table} WHERE {condition}")
        rows["task"] = index.tasks(rows)
        order = np.argsort(rows["task"])
        return {name: column[order] for name, column in rows.items()}

    known = by_task("known", {"value": float, "is_gold": bool, "practice": bool, "adopted": float})
    checks = by_task("spot_check", {"value": float}, "value NOTNULL")
    accepted = by_task("accepted", {"value": float, "confidence": float})
    return (
        Known(known["task"], index.values(known), known["is_gold"]),
        SpotChecks(checks["task"], index.values(checks), np.ones(len(checks["task"]), bool)),
        Accepted(accepted["task"], index.values(accepted), accepted["confidence"].clip(0, 1)),
        by_task("spot_check", {}, "value ISNULL")["task"],
        known["task"][known["practice"]],
        known["adopted"],
    )


def _predictions(db: Database, index: _Indexer, known: dict[int, Model], epoch: int) -> ModelPredictions:
    """There are none once the epoch has passed, since a snapshot of it can no longer number them."""
    with db.transaction():
        if state.revision_and_epoch(db)[1] != epoch:
            return ModelPredictions(tuple(known.values()))
        rows = models.predictions(db)
    try:
        given = [each or b"" for each in rows["probabilities"]]
        listed = np.frombuffer(b"".join(given), models.PROBABILITY)
        row = np.repeat(np.arange(len(given)), np.fromiter(map(len, given), int) // listed.itemsize)
        label = index.labels(listed["label"], rows["question"][row])
        own = _places(pd.Index(known), rows["model"]), index.tasks(rows), index.values(rows), rows["score"].clip(0, 1)
        chances = np.nan_to_num(listed["probability"][label >= 0].astype(float)).clip(0, 1)
        return ModelPredictions(tuple(known.values()), *own, row[label >= 0], label[label >= 0], chances)
    except (ValueError, TypeError, IndexError) as error:
        raise Damaged(db.path) from error


def _extended(column: np.ndarray, more: np.ndarray) -> np.ndarray:
    """For the newest snapshot's columns: `more` goes into spare room, which earlier snapshots do not see."""
    size, space = len(column) + len(more), column.base
    if space is None or len(space) < size:
        space = np.empty(size + _SPARE_ANSWERS, column.dtype)
        space[: len(column)] = column
    space[len(column) : size] = more
    return space[:size]


@dataclass(frozen=True, eq=False)
class _ContentReader:
    """Reads the visible fields of items when a model asks for them."""

    db: Database
    item_ids: Ints
    layout: tuple[FieldLayout, ...]

    def __call__(self, indices: Ints) -> list[dict[str, str]]:
        distinct, places = np.unique(indices, return_inverse=True)
        with self.db.transaction():
            found = items.content_of(self.db, self.item_ids[distinct])
        shown = [visible_fields(self.layout, own) for own in found] if self.layout else found
        return [shown[place] for place in places.tolist()]


@dataclass(frozen=True, eq=False)
class _Documents:
    """The documents that have been read in this epoch."""

    ids: Ints = field(default_factory=no_ints)  # ascending
    question: Ints = field(default_factory=no_ints)  # per id
    place: Ints = field(default_factory=no_ints)  # per id: its index in `texts`
    texts: Objects = field(default_factory=lambda: np.zeros(0, object))  # each once
    places: dict[str, int] = field(default_factory=dict)  # by text; later instances share it and add to it

    def updated(self, db: Database, ids: Ints, asked: Sequence[Question], label_ids: Sequence[Ints]) -> _Documents:
        sql = "SELECT id, question, text FROM document WHERE id > ? ORDER BY id"
        new = db.array({"id": int, "question": int, "text": object}, sql, int(self.ids[-1:].sum()))
        if not len(new["id"]):
            return self
        for q, rows in enumerate(groups(_places(pd.Index(ids), new["question"]), len(ids))):
            new["text"][rows] = documents.with_names(asked[q], label_ids[q], new["text"][rows].tolist())
        places = self.places
        place = [places.setdefault(text, len(places)) for text in new["text"]]
        added = np.array([*islice(reversed(places), len(places) - len(self.texts))][::-1], object)
        all_ids, question = np.append(self.ids, new["id"]), np.append(self.question, new["question"])
        return _Documents(all_ids, question, np.append(self.place, place), np.append(self.texts, added), places)


class _Indexer:
    """From the file's ids to array indices."""

    def __init__(
        self,
        items: Ints,
        ids: Ints,
        asked: Sequence[Question],
        labels: Sequence[Ints],
        workers: Ints,
        texts: _Documents,
    ) -> None:
        self._items, self._questions, self._workers = pd.Index(items), pd.Index(ids), pd.Index(workers)
        self._tasks = TaskIndex(len(items), len(ids))
        self._storage = np.array([question.codec.storage.value for question in asked], int)
        sizes = [len(own) for own in labels]
        label_places = np.concatenate([no_ints(), *map(np.arange, sizes)])
        # What a value may refer to: the ids, each one's question, and each one's index.
        self._referred = {
            Storage.LABEL: (pd.Index(np.concatenate([no_ints(), *labels]), float), np.repeat(ids, sizes), label_places),
            Storage.DOCUMENT: (pd.Index(texts.ids, float), texts.question, texts.place),
        }

    def answers(self, parts: Iterable[np.ndarray], count: int) -> Columns:
        """Part by part, so that the steps between take little memory."""
        columns: Columns = {name: np.empty(count + _SPARE_ANSWERS, kind) for name, kind in _ANSWER.items()}
        end = 0
        for part in filter(len, parts):
            rows = {name: part[name].copy() for name in part.dtype.names or ()}
            rows |= {"task": self.tasks(rows), "worker": self.workers(rows), "value": self.values(rows)}
            end += len(part)
            for name, column in columns.items():
                column[end - len(part) : end] = rows[name]
        if end != count:
            raise ValueError("the blocks hold other answers than the rows")
        return {name: column[:end] for name, column in columns.items()}

    def tasks(self, rows: Columns) -> Ints:
        item, question = _places(self._items, rows["item"]), _places(self._questions, rows["question"])
        return self._tasks.task(item, question)

    def workers(self, rows: Columns) -> Ints:
        return _places(self._workers, rows["worker"])

    def labels(self, ids: Ints, questions: Ints) -> Ints:
        """-1 for a label that its question no longer has."""
        known, question, place = self._referred[Storage.LABEL]
        found = known.get_indexer(ids.astype(float))
        return np.where(np.append(question, -1)[found] == questions, np.append(place, -1)[found], -1)

    def pairs(self, rows: Columns) -> Pairs:
        return Pairs(self.tasks(rows), self.workers(rows))

    def find_existing_pairs(self, rows: Columns) -> Pairs:
        """`pairs` for a table without foreign keys: rows of removed items, questions and workers are left out."""
        indexes = {"item": self._items, "question": self._questions, "worker": self._workers}
        exists = np.all([index.get_indexer(rows[name]) >= 0 for name, index in indexes.items()], axis=0)
        return self.pairs({name: column[exists] for name, column in rows.items()})

    def values(self, rows: Columns) -> Floats:
        values = rows["value"]
        given, storage = values != NOT_APPLICABLE, self._storage[_places(self._questions, rows["question"])]
        if (given & (abs(values) > LARGEST_NUMBER)).any():
            raise ValueError("a value is too large")
        for kind, (ids, question, place) in self._referred.items():
            if (own := given & (storage == kind.value)).any():
                found = _places(ids, values[own])
                if (question[found] != rows["question"][own]).any():
                    raise ValueError("a value does not fit its question")
                values[own] = place[found]
        return values


def _places(known: pd.Index, ids: np.ndarray) -> Ints:
    places = known.get_indexer(ids.astype(known.dtype, copy=False)) if len(ids) else no_ints()
    if (places < 0).any():
        raise ValueError("a row refers to one that is missing")
    return places


def _class_errors(team: tuple[Worker, ...], reputations: tuple[Reputation, ...], all_items: Items) -> Floats | None:
    if not any(worker.reputation for worker in team):
        return None
    names = all_items.group_names or ("",)
    errors = {r.name: [r.group_errors.get(group, r.error) for group in names] for r in reputations}
    return np.array([errors[w.reputation] if w.reputation else [np.nan] * len(names) for w in team])


def _prior_record(team: tuple[Worker, ...]) -> Floats | None:
    if not any(worker.prior_answers for worker in team):
        return None
    return np.array([(worker.prior_accuracy, worker.prior_answers) for worker in team], float)
