"""All that a policy may look at."""

import copy
from dataclasses import dataclass, field
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from tcrowd_desktop.assignment import duplicates, stopping
from tcrowd_desktop.assignment.conditions import ConditionGate, has_conditions
from tcrowd_desktop.assignment.structure import ErrorStructure
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, sum_by
from tcrowd_desktop.domain.table import AnswerTable, Pairs
from tcrowd_desktop.inference.estimate import Estimate, Quality

# Every hand-out makes a new context, but the structure changes only with a new fit, which has a new `quality`.
_structures: WeakKeyDictionary[Quality, ErrorStructure] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class PolicyContext:
    table: AnswerTable
    estimate: Estimate
    pending: Pairs = field(default_factory=Pairs)  # answers on their way
    barred: Pairs = field(default_factory=Pairs)  # other tasks that a worker must not get, such as skips
    seed: int = 0
    team: Bools | None = None  # per worker: whether they can still answer; None where anybody may join
    eligible: Bools | None = None  # per task: whether it may be handed out at all
    priority: Floats | None = None  # per item: higher ones go first

    @property
    def structure(self) -> ErrorStructure:
        if self.estimate.quality not in _structures:
            _structures[self.estimate.quality] = ErrorStructure(self.table, self.estimate)
        return _structures[self.estimate.quality]

    @cached_property
    def settled(self) -> Bools:
        """Per task. It is true where a task does not apply."""
        return self._sure & ~self.conflicts

    @cached_property
    def _sure(self) -> Bools:
        return stopping.settled(self.table, self.estimate)

    @cached_property
    def conflicts(self) -> Bools:
        """Per task: it would be settled, but its near-duplicates have another label."""
        return duplicates.conflicts(self.table, self.estimate, self._sure)

    @property
    def at_cap(self) -> Bools:
        """Per task: it has the most answers that its question allows."""
        return stopping.room(self.table, Pairs()) <= 0

    @property
    def nobody_left(self) -> Bools:
        """Per task: the whole team has answered or skipped it."""
        if self.team is None:
            return np.zeros(self.table.n_tasks, bool)
        met = np.concatenate([each.task[self.team[each.worker]] for each in (self.table, self.barred)])
        return np.bincount(met, minlength=self.table.n_tasks) >= max(int(self.team.sum()), 1)

    @cached_property
    def needs_review(self) -> Bools:
        """Per task: it is unsettled, and more answers are not allowed, cannot be had, or would not help."""
        table, stuck = self.table, self.at_cap | self.nobody_left
        if self.team is not None:
            asked = np.flatnonzero(~stuck & ~self.settled & (table.answers_per_task > 1))
            stuck[asked] = stopping.futile(table, self.estimate, asked, self.team)
        return (stuck | self.conflicts) & ~self.settled

    @cached_property
    def on_the_way(self) -> Ints:
        """Per task."""
        return np.bincount(self.pending.task, minlength=self.table.n_tasks)

    @cached_property
    def if_confirmed(self) -> tuple[Ints, Floats, Floats]:
        """The tasks that have answers on their way and, should those agree with the estimate, each one's confidence
        and the share of its doubt that is left."""
        pending, estimate = self.pending, self.estimate
        tasks, place = np.unique(pending.task, return_inverse=True)
        if not len(tasks):
            return tasks, np.zeros(0), np.zeros(0)
        others = (self.on_the_way[pending.task] - 1) // 2
        weight = sum_by(place, estimate.answer_weight(pending.worker, pending.task, others), len(tasks))
        confidence, left = estimate.by_question(lambda each, *rest: each.confirmed(*rest), tasks, weight)
        return tasks, confidence, left

    @cached_property
    def doubt_left(self) -> Floats:
        """Per task; 1 where nothing is on its way."""
        left, (tasks, _, shares) = np.ones(self.table.n_tasks), self.if_confirmed
        left[tasks] = shares
        return left

    @cached_property
    def room(self) -> Ints:
        """Per task: how many more answers may be asked for. Do not modify it."""
        return stopping.room(self.table, self.pending)

    @cached_property
    def gate(self) -> ConditionGate:
        return ConditionGate(self.table, self.estimate.value, self.pending, self.barred)

    @cached_property
    def open(self) -> Bools:
        """Per task: whether it needs further answers, and may get them."""
        is_open = ~self.settled & ~self.needs_review & (self.room > 0)
        return is_open if self.eligible is None else is_open & self.eligible

    @cached_property
    def wanted(self) -> Bools:
        """Per task: whether another answer should be asked for now, and not only once those on their way are in."""
        wanted, (tasks, confidence, _) = self.open.copy(), self.if_confirmed
        answers = self.table.answers_per_task[tasks] + self.on_the_way[tasks]
        wanted[tasks] &= ~stopping.Rule.of(self.table, tasks).met(confidence, answers)
        return wanted

    def within(self, tasks: Ints) -> PolicyContext:
        """With only these tasks eligible. What has been worked out for all tasks is kept."""
        eligible = np.zeros(self.table.n_tasks, bool)
        eligible[tasks] = True if self.eligible is None else self.eligible[tasks]
        narrowed = copy.copy(self)
        vars(narrowed).update(eligible=eligible, open=self.open & eligible, wanted=self.wanted & eligible)
        vars(narrowed).update(gate=self.gate, room=self.room)
        return narrowed

    def unseen_by(self, worker: int) -> Ints:
        """The tasks that apply and are eligible, and that the worker has not met."""
        unseen = self.estimate.applies & (True if self.eligible is None else self.eligible)
        unseen[self._answered_by(worker)] = False
        for seen in (self.pending, self.barred):
            unseen[seen.task[seen.worker == worker]] = False
        return np.flatnonzero(unseen)

    def find_available(self, worker: int) -> Ints:
        """Return the tasks of `unseen_by`, without conditional ones that need a parent which `worker` cannot get."""
        unseen = self.unseen_by(worker)
        return unseen[self.gate.find_available(worker, unseen, self.room)] if has_conditions(self.table) else unseen

    def held_by(self, worker: int) -> Ints:
        """The tasks that a worker has answered or is about to."""
        return np.concatenate([self._answered_by(worker), self.pending.task[self.pending.worker == worker]])

    @cached_property
    def _answered(self) -> dict[int, Ints]:
        return {}

    def _answered_by(self, worker: int) -> Ints:
        if worker not in self._answered:
            self._answered[worker] = self.table.task[np.flatnonzero(self.table.worker == worker)]
        return self._answered[worker]

    def error_factor(self, worker: int, tasks: Ints) -> Floats:
        """`ErrorStructure.factor`, which costs nothing unless the worker has begun one of these items."""
        table, factor = self.table, np.ones(len(tasks))
        begun = np.zeros(table.n_items, bool)
        begun[table.tasks.item(self._answered_by(worker))] = True
        at = np.flatnonzero(begun[table.tasks.item(tasks)])
        if len(at):
            factor[at] = self.structure.factor(worker, tasks[at])
        return factor
