"""A project at one revision, safe to pass between threads."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, Objects
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.layout import FieldLayout
from tcrowd_desktop.domain.predictions import Model, ModelPredictions
from tcrowd_desktop.domain.questions import Question, whole_questions
from tcrowd_desktop.domain.sampling import random_order
from tcrowd_desktop.domain.settings import Settings
from tcrowd_desktop.domain.table import AnswerTable, Pairs
from tcrowd_desktop.domain.team import Reputation, Role, Worker
from tcrowd_desktop.domain.wording import quoted


@dataclass(frozen=True)
class ItemBatch:
    """A named set of items, usually one import."""

    name: str
    priority: int = 0  # batches with a higher one are handed out first
    deadline: float | None = None  # in Unix seconds
    columns: tuple[str, ...] = ()  # those of the file that it came from


@dataclass(frozen=True, eq=False)
class Items:
    ids: Ints  # in the project file, ascending
    keys: Objects
    group: Ints  # an index into group_names
    group_names: tuple[str, ...]  # "" stands for no group
    batch: Ints  # an index into the snapshot's batches, or -1

    @cached_property
    def index(self) -> pd.Index:
        return pd.Index(self.keys, dtype=object)

    @cached_property
    def random_order(self) -> Ints:
        """In which they are drawn for spot checks."""
        return random_order(self.ids)


@dataclass(frozen=True, eq=False)
class Snapshot:
    revision: int  # rises with every change
    epoch: int  # rises when indices may have shifted; within an epoch, answers and workers are only appended
    settings: Settings
    items: Items
    workers: tuple[Worker, ...]
    reputations: tuple[Reputation, ...]
    answers: AnswerTable  # all of them, oldest first, excluded workers' too
    time: Floats  # per answer, in Unix seconds
    seconds: Floats  # per answer: the time spent on its item, or NaN
    pending: Pairs  # handed out, and not yet answered, skipped or overdue
    skips: Pairs
    disclosures: Pairs  # the worker has been shown the task's correct value
    answer_ids: Ints
    question_ids: Ints
    worker_ids: Ints
    label_ids: tuple[Ints, ...]  # per question
    fields: tuple[FieldLayout, ...]  # those that the operator has laid out
    batches: tuple[ItemBatch, ...]
    batch_ids: Ints
    unchecked_tasks: Ints  # drawn for a spot check, but the operator could not tell their value
    practice_tasks: Ints  # gold that newcomers are shown, so it is never handed out
    adopted: Floats  # per known value: when it was taken from the answers; NaN if the operator gave it
    models: tuple[Model, ...]
    predictions: Callable[[], ModelPredictions]  # reads them, once per epoch

    @property
    def questions(self) -> tuple[Question, ...]:
        return self.answers.questions

    @cached_property
    def worker_names(self) -> Objects:
        return np.array([worker.name for worker in self.workers], object)

    @cached_property
    def question_names(self) -> Objects:
        return np.array([question.name for question in self.questions], object)

    @cached_property
    def active(self) -> Bools:
        """Per worker: whether they get hand-outs."""
        return np.array([not (w.paused or w.excluded or w.role is Role.MODEL) for w in self.workers], bool)

    @cached_property
    def counted(self) -> Bools:
        """Per answer: whether inference sees it."""
        return np.array([not worker.excluded for worker in self.workers], bool)[self.answers.worker]

    @property
    def adopted_tasks(self) -> Ints:
        """Those whose known value came from their answers, so that it cannot test a result made from them."""
        return self.answers.known.task[~np.isnan(self.adopted)]

    @cached_property
    def made_known(self) -> Bools:
        """Per answer: whether it is one that its task's known value was taken from."""
        when = np.full(self.answers.n_tasks, np.nan)
        when[self.answers.known.task] = self.adopted
        return self.time <= when[self.answers.task]

    @cached_property
    def table(self) -> AnswerTable:
        """The answers that count."""
        return self.answers.where(self.counted) if any(worker.excluded for worker in self.workers) else self.answers

    @cached_property
    def eligible_tasks(self) -> Bools | None:
        """Per task: whether it may be handed out. None if all may. Gold that any worker is shown tests nobody."""
        known = self.answers.known
        public_gold = np.union1d(self.practice_tasks, np.intersect1d(known.task[known.is_gold], self.disclosures.task))
        return ~np.isin(np.arange(self.answers.n_tasks), public_gold) if len(public_gold) else None

    @cached_property
    def barred_pairs(self) -> Pairs:
        """The tasks that a worker must not be handed, apart from those that they have answered or hold."""
        skips, disclosures = self.skips, self.disclosures
        return Pairs(np.append(skips.task, disclosures.task), np.append(skips.worker, disclosures.worker))

    @cached_property
    def batch_ranks(self) -> Ints:
        """Per batch, and last for the items in none: higher goes first. That is by priority, and then by deadline."""
        keys = [*((batch.priority, -(batch.deadline or np.inf)) for batch in self.batches), (0, -np.inf)]
        ranks = {key: rank for rank, key in enumerate(sorted(set(keys)))}
        return np.array([ranks[key] for key in keys])

    @cached_property
    def item_priority(self) -> Floats | None:
        """Per item: its batch's rank. None if all are equal."""
        return self.batch_ranks[self.items.batch].astype(float) if self.batch_ranks.any() else None

    @cached_property
    def model_key(self) -> tuple[object, ...]:
        """All that an estimate depends on, besides the answers and known values."""
        team = [
            (k, *own) for k, w in enumerate(self.workers) if any(own := (w.excluded, w.reputation, w.prior_accuracy))
        ]
        return (self.epoch, self.questions, self.settings.method, team, self.reputations)

    @cached_property
    def data_key(self) -> tuple[object, ...]:
        """Equal for two snapshots that give the same estimate."""
        known, checks = self.answers.known, self.answers.spot_checks
        accepted = self.answers.accepted
        fixed = tuple(
            each.tobytes()
            for each in (known.task, known.value, known.is_gold, checks.task, checks.value, checks.in_sample)
        )
        fixed += (accepted.task.tobytes(), accepted.value.tobytes())
        # Ids only rise within an epoch, so these two identify the answers. A skip can remove one without adding any.
        answer_key = (len(self.answer_ids), self.answer_ids[-1:].tolist())
        return (self.model_key, len(self.workers), answer_key, fixed)

    def worker_index(self, name: str) -> int:
        return _position(self.worker_names, name, "worker")

    def question_index(self, name: str) -> int:
        return _position(self.question_names, name, "question")

    def whole_question(self, name: str) -> tuple[Question, tuple[int, ...]]:
        """A question as people know it, or one part of one, with the indices that it is stored at."""
        for question, places in whole_questions(self.questions):
            if question.name == name:
                return question, places
        place = self.question_index(name)
        return self.questions[place], (place,)

    def batch_index(self, name: str) -> int:
        folded = [batch.name.casefold() for batch in self.batches]
        if str(name).strip().casefold() not in folded:
            raise InputError(f"This project has no batch {quoted(name)}.")
        return folded.index(str(name).strip().casefold())

    def item_index(self, key: object) -> int:
        if str(key) not in self.items.index:
            raise InputError(f"This project has no item {quoted(key)}.")
        return int(self.items.index.get_loc(str(key)))

    def task_index(self, item: object, question: str) -> int:
        return self.answers.tasks.task(self.item_index(item), self.question_index(question))

    def task_ids(self, tasks: Ints) -> tuple[Ints, Ints]:
        """The item and question ids that the project file knows these tasks by."""
        item, question = self.answers.tasks.split(tasks)
        return self.items.ids[item], self.question_ids[question]


def _position(names: Objects, name: str, what: str) -> int:
    found = np.flatnonzero(names == name)
    if not len(found):
        raise InputError(f"This project has no {what} {quoted(name)}.")
    return int(found[0])
