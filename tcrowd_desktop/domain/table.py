"""The answers as arrays: what inference and assignment work on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, Objects, groups, no_floats, no_ints, places_in
from tcrowd_desktop.domain.kinds import Content, Storage
from tcrowd_desktop.domain.limits import check_count, check_size
from tcrowd_desktop.domain.questions import NOT_APPLICABLE, Question
from tcrowd_desktop.domain.tasks import TaskIndex
from tcrowd_desktop.domain.tolerance import Tolerance


@dataclass(frozen=True)
class Known:
    """Tasks that the operator fixed."""

    task: Ints = field(default_factory=no_ints)
    value: Floats = field(default_factory=no_floats)
    is_gold: Bools = field(default_factory=lambda: np.zeros(0, bool))  # else a decision

    def where(self, keep: Bools) -> Known:
        return Known(self.task[keep], self.value[keep], self.is_gold[keep])


@dataclass(frozen=True)
class SpotChecks:
    """True values of tasks that were drawn at random from the answered ones. They are not among `Known`, since they
    measure the estimates that were made without them."""

    task: Ints = field(default_factory=no_ints)
    value: Floats = field(default_factory=no_floats)
    in_sample: Bools = field(default_factory=lambda: np.zeros(0, bool))  # else it fixes its task, and measures nothing

    def where(self, keep: Bools) -> SpotChecks:
        return SpotChecks(self.task[keep], self.value[keep], self.in_sample[keep])


@dataclass(frozen=True)
class Accepted:
    """Predictions that the operator took as the results of unanswered tasks. No method learns from them."""

    task: Ints = field(default_factory=no_ints)
    value: Floats = field(default_factory=no_floats)
    confidence: Floats = field(default_factory=no_floats)


def _no_content(items: Ints) -> Sequence[Content]:
    return [{}] * len(items)


@dataclass(frozen=True)
class Pairs:
    """Tasks, each with a worker: open hand-outs, or skips."""

    task: Ints = field(default_factory=no_ints)
    worker: Ints = field(default_factory=no_ints)


@dataclass(frozen=True, eq=False)
class AnswerTable:
    """Items, questions and workers are indices, and `tasks` numbers the tasks.

    `task`, `worker` and `value` have one entry per answer, at most one per task and worker.
    A value is a number, or an index of a label or a document (see `Storage`), or `NOT_APPLICABLE`.
    """

    questions: tuple[Question, ...]
    n_items: int
    n_workers: int
    task: Ints
    worker: Ints
    value: Floats
    known: Known = field(default_factory=Known)
    item_group: Ints | None = None  # per item; None when there are no groups
    class_error: Floats | None = None  # workers by groups: the error rate of their reputation class, or NaN
    documents: Objects = field(default_factory=lambda: np.zeros(0, object))
    spot_checks: SpotChecks = field(default_factory=SpotChecks)
    content: Callable[[Ints], Sequence[Content]] = _no_content  # reads the fields of these items that workers see
    suggested: Ints = field(default_factory=no_ints)  # the tasks with an answer that started from a prediction
    accepted: Accepted = field(default_factory=Accepted)
    prior_record: Floats | None = None  # per worker: accuracy elsewhere and its effective answers, or two NaN

    def __post_init__(self) -> None:
        check_size(self.n_items, self.n_questions)
        check_count("workers", self.n_workers)
        check_count("answers", len(self))

    def __len__(self) -> int:
        return len(self.task)

    @property
    def n_questions(self) -> int:
        return len(self.questions)

    @property
    def n_tasks(self) -> int:
        return self.n_items * self.n_questions

    @cached_property
    def tasks(self) -> TaskIndex:
        return TaskIndex(self.n_items, self.n_questions)

    @cached_property
    def item(self) -> Ints:
        return self.tasks.item(self.task)

    @cached_property
    def question(self) -> Ints:
        return self.task - self.tasks.task(self.item, 0)

    @cached_property
    def numeric(self) -> Bools:
        """Per question."""
        return self._stored_as(Storage.NUMBER)

    @cached_property
    def labelled(self) -> Bools:
        """Per question: whether its value is one label."""
        return self._stored_as(Storage.LABEL)

    def _stored_as(self, storage: Storage) -> Bools:
        return np.array([question.codec.storage is storage for question in self.questions], bool)

    @cached_property
    def fixed(self) -> Floats:
        """Per task: its gold, decision or spot check, or NaN."""
        fixed = np.full(self.n_tasks, np.nan)
        fixed[self.spot_checks.task] = self.spot_checks.value
        fixed[self.known.task] = self.known.value
        return fixed

    @cached_property
    def predicted(self) -> Bools:
        """Per task: whether its result is an accepted prediction. An answer or a fixed value overrides that."""
        predicted = np.zeros(self.n_tasks, bool)
        predicted[self.accepted.task] = True
        return predicted & (self.answers_per_task == 0) & np.isnan(self.fixed) if predicted.any() else predicted

    @cached_property
    def sampled_checks(self) -> Ints:
        """The answered tasks whose spot checks measure the accuracy."""
        tasks = self.spot_checks.task[self.spot_checks.in_sample]
        return tasks[self.answers_per_task[tasks] > 0]

    @cached_property
    def applicable(self) -> AnswerTable:
        """The table without any value that says "not applicable"."""
        if not any(question.optional for question in self.questions):
            return self
        known, checks = (each.value != NOT_APPLICABLE for each in (self.known, self.spot_checks))
        rest = self.where(self.value != NOT_APPLICABLE)
        return replace(rest, known=self.known.where(known), spot_checks=self.spot_checks.where(checks))

    @cached_property
    def n_labels(self) -> Ints:
        """Per question. At least two: a label that nobody has contradicted may still be wrong."""
        return np.array([max(len(question.labels), 2) for question in self.questions], np.int64)

    @cached_property
    def answers_per_task(self) -> Ints:
        return np.bincount(self.task, minlength=self.n_tasks)

    @cached_property
    def checked(self) -> Bools:
        """Per task: whether an answer to it can be compared with another, with gold or with a decision."""
        checked = self.answers_per_task > 1
        checked[self.known.task] = checked[self.spot_checks.task] = True
        return checked

    @cached_property
    def labels_per_task(self) -> Ints:
        """0 where the value is no label."""
        return self.per_task(np.where(self.labelled, self.n_labels, 0))

    @cached_property
    def answers_per_worker(self) -> Ints:
        return np.bincount(self.worker, minlength=self.n_workers)

    @cached_property
    def by_question(self) -> Sequence[Ints]:
        """The positions of each question's answers."""
        return groups(self.question, self.n_questions)

    def per_task(self, per_question: np.ndarray) -> np.ndarray:
        return self.tasks.from_questions(per_question)

    def distance(self, question: Ints, first: Floats, second: Floats, documents: Objects | None = None) -> Floats:
        """Pair by pair, each by its question's kind. NaN where a value is missing, and infinite where only one is
        "not applicable". Pass an estimate's `documents` if some values are from it."""
        texts = self.documents if documents is None else documents
        distance = np.where(np.isnan(first + second), np.nan, np.where(first == second, 0, np.inf))
        unequal = np.flatnonzero(np.isinf(distance) & (first != NOT_APPLICABLE) & (second != NOT_APPLICABLE))
        for asked, own in zip(self.questions, groups(question[unequal], self.n_questions), strict=True):
            pair = [side[unequal[own]] for side in (first, second)]
            if asked.codec.storage is Storage.DOCUMENT:
                pair = [texts[side.astype(int)] for side in pair]
            distance[unequal[own]] = asked.codec.distance(asked, *pair)
        return distance

    def differ(
        self,
        question: Ints,
        values: Floats,
        references: Floats,
        tolerances: Sequence[Tolerance],
        documents: Objects | None = None,
    ) -> Bools:
        """Pair by pair: whether a value is beyond its question's tolerance of the reference. False if one is NaN."""
        absolute, relative = np.array([(each.absolute, each.relative) for each in tolerances]).reshape(-1, 2).T
        allowed = np.maximum(absolute[question], relative[question] * np.abs(references))
        return self.distance(question, values, references, documents) > allowed * (1 + 1e-9)

    def where(self, keep: Bools | Ints) -> AnswerTable:
        """The same table with only some of the answers."""
        return replace(self, task=self.task[keep], worker=self.worker[keep], value=self.value[keep])

    def of_items(self, items: Ints) -> AnswerTable:
        """The answers and known values of these items, which ascend and are numbered afresh. It has no spot checks."""
        place, narrower = places_in(items, self.n_items), TaskIndex(len(items), self.n_questions)

        def renumbered(tasks: Ints) -> Ints:
            item, question = self.tasks.split(tasks)
            return narrower.task(place[item], question)

        rows, known = np.flatnonzero((place >= 0)[self.item]), self.known
        known = known.where(place[self.tasks.item(known.task)] >= 0)
        return replace(
            self,
            n_items=len(items),
            task=renumbered(self.task[rows]),
            worker=self.worker[rows],
            value=self.value[rows],
            known=replace(known, task=renumbered(known.task)),
            spot_checks=SpotChecks(),
            suggested=renumbered(self.suggested[place[self.tasks.item(self.suggested)] >= 0]),
            accepted=Accepted(),
            item_group=None if self.item_group is None else self.item_group[items],
            content=lambda own: self.content(items[own]),
        )

    def plus(self, task: Ints, worker: Ints, value: Floats) -> AnswerTable:
        """The same table with further answers."""
        task, worker = np.concatenate([self.task, task]), np.concatenate([self.worker, worker])
        return replace(self, task=task, worker=worker, value=np.concatenate([self.value, value]))
