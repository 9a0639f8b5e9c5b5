"""The rule for handing out conditional tasks.

The answering page applies a condition only if the worker has the parent question in the same form. So a conditional
task goes to a worker only if, for each parent, either the parent's value meets the condition, or the worker gets the
parent task in the same hand-out or has it open already."""

from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Self

import numpy as np

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, no_ints, places_in
from tcrowd_desktop.domain.conditions import meets_condition
from tcrowd_desktop.domain.questions import whole_questions
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.table import AnswerTable, Pairs


@dataclass(frozen=True, eq=False)
class _Condition:
    child: list[int]  # question indices; a tick list has one per option
    parent: list[int]
    is_met: Bools  # per item: whether the parent's value meets the condition


def has_conditions(table: AnswerTable) -> bool:
    return any(question.only_if for question in table.questions)


class ConditionGate:
    """Applies the rule. Without conditions, each method returns at once and `estimates` may be None.

    `estimates` has each task's value (estimate, gold, decision or accepted prediction), or NaN.
    A `room` argument has the number of answers that each task may still get; None stands for no cap."""

    def __init__(
        self, table: AnswerTable, estimates: Floats | None, pending: Pairs, barred: Pairs, assume_met: bool = False
    ) -> None:
        """With `assume_met`, any value of a parent meets the condition."""
        self._table, self._pending, self._barred = table, pending, barred
        self._conditions: list[_Condition] = []  # in topological order of their children
        if not has_conditions(table):
            return
        if estimates is None:
            raise ValueError("`estimates` is required for a table with conditions.")
        values = table.tasks.grid(estimates)
        self._has_no_value = np.isnan(values)
        self._rank = np.zeros(table.n_questions, int)  # a parent's is lower than its children's
        questions = {whole.name: (whole, parts) for whole, parts in whole_questions(table.questions)}
        parent_names = {name: list(whole.only_if) for name, (whole, _) in questions.items()}
        for rank, name in enumerate(TopologicalSorter(parent_names).static_order()):
            child, child_parts = questions[name]
            self._rank[list(child_parts)] = rank
            for parent_name, labels in child.only_if.items():
                parent, parent_parts = questions[parent_name]
                is_met = meets_condition(table, parent, parent_parts, labels, values)
                if assume_met:
                    is_met = ~self._has_no_value[:, list(parent_parts)].all(axis=1)
                self._conditions.append(_Condition(list(child_parts), list(parent_parts), is_met))

    @classmethod
    def from_snapshot(cls, snapshot: Snapshot, estimates: Floats | None, assume_met: bool = False) -> Self:
        return cls(snapshot.answers, estimates, snapshot.pending, snapshot.barred_pairs, assume_met)

    def find_waiting(self, tasks: Ints) -> Bools:
        """Return for each of `tasks` whether it has a condition that no value meets, so that it needs its parent."""
        is_waiting = np.zeros(len(tasks), bool)
        for condition in self._conditions:
            item, question = self._table.tasks.split(tasks)
            is_waiting |= np.isin(question, condition.child) & ~condition.is_met[item]
        return is_waiting

    def find_available(self, worker: int, tasks: Ints, room: Ints | None) -> Bools:
        """Return for each of `tasks` whether `worker` can get it, if necessary together with its parents."""
        if not self.find_waiting(tasks).any():
            return np.ones(len(tasks), bool)
        items, cells = self._locate(tasks)
        is_supported, _ = self._compute_supported(worker, items, (no_ints(), no_ints()), room)
        is_available = np.ones_like(is_supported)
        for condition in self._conditions:
            is_available[:, condition.child] &= _check_condition(condition, items, is_supported)
        return is_available[cells]

    def add_parents(self, worker: int, tasks: Ints, room: Ints | None) -> Ints:
        """Return the distinct `tasks` that `worker` can get, in order, each preceded by the parents that it needs.
        Every prefix of the result therefore follows the rule too. Only a parent without a value is added."""
        if not self.find_waiting(tasks).any():
            return tasks
        items, cells = self._locate(tasks)
        is_supported, is_open = self._compute_supported(worker, items, cells, room)
        position = np.full(is_open.shape, np.inf)  # in the result; infinite for a task that is left out
        position[cells] = np.arange(len(tasks))
        position[~is_supported] = np.inf
        for condition in reversed(self._conditions):
            parent, is_needed = condition.parent, ~condition.is_met[items]
            is_needed &= ~(is_open & is_supported)[:, parent].any(axis=1)
            earliest = position[:, condition.child + parent].min(axis=1, keepdims=True)
            is_needed &= np.isfinite(position[:, condition.child]).any(axis=1)
            position[:, parent] = np.where(is_needed[:, None] & is_supported[:, parent], earliest, position[:, parent])
        row, question = np.nonzero(np.isfinite(position))
        order = np.lexsort((self._rank[question], position[row, question]))
        return self._table.tasks.task(items[row], question)[order]

    def find_unsupported(self) -> Pairs:
        """Return the open tasks that break the rule by now, because a parent's task closed or its value changed."""
        pending, tasks, workers = self._pending, [no_ints()], [no_ints()]
        for worker in np.unique(pending.worker[self.find_waiting(pending.task)]).tolist():
            open_tasks = np.unique(pending.task[pending.worker == worker])
            items, cells = self._locate(open_tasks)
            is_supported = self._drop_unsupported(items, self._build_mask(items, self._pending, worker))
            tasks.append(open_tasks[~is_supported[cells]])
            workers.append(np.full(len(tasks[-1]), worker))
        return Pairs(np.concatenate(tasks), np.concatenate(workers))

    def _locate(self, tasks: Ints) -> tuple[Ints, tuple[Ints, Ints]]:
        """Return the items of `tasks`, and each task's cell in a grid of those items by questions."""
        item, question = self._table.tasks.split(tasks)
        items, row = np.unique(item, return_inverse=True)
        return items, (row, question)

    def _build_mask(self, items: Ints, pairs: Pairs | AnswerTable, worker: int) -> Bools:
        """Return a grid of `items` by questions that is true for the tasks that `pairs` has for `worker`."""
        item, question = self._table.tasks.split(pairs.task[pairs.worker == worker])
        row = places_in(items, self._table.n_items)[item]
        mask = np.zeros((len(items), self._table.n_questions), bool)
        mask[row[row >= 0], question[row >= 0]] = True
        return mask

    def _compute_supported(
        self, worker: int, items: Ints, requested: tuple[Ints, Ints], room: Ints | None
    ) -> tuple[Bools, Bools]:
        """Return two grids: the requested, open or addable tasks that follow the rule, and the open tasks."""
        is_open = self._build_mask(items, self._pending, worker)
        is_closed = self._build_mask(items, self._table, worker) | self._build_mask(items, self._barred, worker)
        is_candidate = self._has_no_value[items] & ~is_closed
        if room is not None:
            is_candidate &= self._table.tasks.grid(room)[items] > 0
        is_candidate[requested] = True
        return self._drop_unsupported(items, is_candidate | is_open), is_open

    def _drop_unsupported(self, items: Ints, grid: Bools) -> Bools:
        """Clear each task of `grid` that has an unmet condition whose parent is not in `grid`, through chains."""
        for condition in self._conditions:
            grid[:, condition.child] &= _check_condition(condition, items, grid)
        return grid


def _check_condition(condition: _Condition, items: Ints, grid: Bools) -> Bools:
    """Return a column with a row per item: whether a value meets `condition`, or `grid` has the parent task."""
    return (condition.is_met[items] | grid[:, condition.parent].any(axis=1))[:, None]
