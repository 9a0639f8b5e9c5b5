"""The greedy allocation of Tarable, Nordio, Leonardi and Ajmone Marsan: always add the most useful pair of task and
worker. Pairs within `_SLACK` of the best are added together, which is what makes it quick."""

import math
from copy import deepcopy
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from tcrowd_desktop.assignment.lookahead import MixedLookahead
from tcrowd_desktop.domain.arrays import Floats, Ints, no_ints
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.wording import quoted

_SLACK = 0.02
_LARGEST_STEP = 1024
_TIE_BREAK = 1e-3  # the weight of information beside P1 or P2
_WORTHLESS = 1e-9  # nats
_CENT = 1e-9  # forgives rounding in sums of money


class Objective(StrEnum):
    MEAN_ERROR = "P1"
    WORST_ERROR = "P2"
    INFORMATION = "P3"

    @classmethod
    def named(cls, text: object) -> Objective:
        try:
            return cls(str(text).strip().upper())
        except ValueError:
            raise InputError(f"{quoted(text)} is not an objective; use {', '.join(cls)}.") from None


@dataclass(frozen=True, eq=False)
class Problem:
    """Rows are tasks, as in `lookahead`, and columns are workers."""

    lookahead: MixedLookahead
    weight: Floats  # rows by columns; 0 where the worker must not get the task
    room: Ints  # per row: the most answers to add
    least: Ints  # per row: the answers to add however sure it is
    enough: Floats  # per row: the expected error at which it needs no more
    capacity: Ints  # per column
    cost: Floats  # per column
    answers: float = math.inf
    money: float = math.inf


@dataclass(frozen=True, eq=False)
class Allocation:
    """One entry per assignment, in the order they were chosen."""

    row: Ints
    column: Ints
    information: float
    error: Floats  # per row, once all are answered


def allocate(problem: Problem, objective: Objective, progress: Progress | None = None) -> Allocation:
    """Where money runs out, choosing by gain per cost is tried too, and the better allocation is kept."""
    run = _Greedy(problem, objective, thrifty=False)
    found = [run.finish(progress or Progress())]
    if run.short_of_money and np.ptp(problem.cost) > 0:
        found.append(_Greedy(problem, objective, thrifty=True).finish(progress or Progress()))
    return max(found, key=lambda allocation: _worth(allocation, objective))


def _worth(allocation: Allocation, objective: Objective) -> tuple[float, float]:
    information = allocation.information
    if objective is Objective.INFORMATION:
        return information, 0
    error = allocation.error.sum() if objective is Objective.MEAN_ERROR else allocation.error.max(initial=0)
    return -float(error), information


def running_totals(keys: Ints, amounts: Ints) -> Ints:
    """For each entry, the sum of the amounts up to and including it that have the same key."""
    order = np.argsort(keys, kind="stable")
    sums, totals = np.cumsum(amounts[order]), np.empty(len(keys), int)
    totals[order] = sums - (sums - amounts[order])[np.searchsorted(keys[order], keys[order])]
    return totals


class _Greedy:
    """Each row keeps an offer: its best column, and that pair's priority. When the column fills up, the offer is
    too high rather than too low, so it is renewed only once it comes to the top."""

    def __init__(self, problem: Problem, objective: Objective, thrifty: bool) -> None:
        self.problem, self.objective, self.thrifty = problem, objective, thrifty
        self.lookahead, self.weight = deepcopy(problem.lookahead), problem.weight.copy()
        self.capacity, self.answers, self.money = problem.capacity.copy(), problem.answers, problem.money + _CENT
        self.short_of_money, self.gained = False, 0.0
        self.given, self.column = np.zeros((2, len(problem.room)), int)
        self.priority, self.information = np.zeros((2, len(problem.room)))
        self.error = self.lookahead.error(np.arange(len(problem.room)))

    def finish(self, progress: Progress) -> Allocation:
        steps = [(no_ints(), no_ints())]
        at_first = self._slots()
        for start in range(0, len(self.priority) if at_first else 0, _LARGEST_STEP):
            self._offer(np.arange(start, min(start + _LARGEST_STEP, len(self.priority))))
        while (slots := self._slots()) and (top := self.priority.max()) > 0:
            progress.update("Planning…", 1 - slots / at_first)
            floor = top * (1 - _SLACK)
            rows: Ints = np.flatnonzero(self.priority >= floor)
            if len(rows) > _LARGEST_STEP:
                rows = np.sort(rows[np.argpartition(-self.priority[rows], _LARGEST_STEP)[:_LARGEST_STEP]])
            rows = rows[np.argsort(-self.priority[rows], kind="stable")]
            self._offer(rows[self._can_take()[self.column[rows]] < 1])
            # Steps shrink toward the end: under P1 an answer can make the next one on its task the best of all.
            rows = self._within_limits(rows[self.priority[rows] >= floor])[: max(slots // 10, 1)]
            if len(rows):
                steps.append(self._take(rows))
        row, column = map(np.concatenate, zip(*steps, strict=True))
        return Allocation(row, column, self.gained, self.error)

    def _can_take(self) -> Floats:
        """Per column: how many more answers all the limits allow."""
        cost, most = self.problem.cost, np.minimum(self.capacity, self.answers)
        by_money = np.floor(np.divide(self.money, cost, out=np.full(len(cost), np.inf), where=cost > 0))
        self.short_of_money |= bool((by_money < np.minimum(most, 1)).any())
        return np.minimum(most, by_money).clip(min=0)

    def _slots(self) -> int:
        """No more than this many assignments can still be made."""
        can_take, cost = self._can_take(), self.problem.cost
        cheapest = cost[can_take > 0].min(initial=math.inf)
        by_money = self.money / cheapest if 0 < cheapest < math.inf else math.inf
        return int(min(self.answers, can_take.sum(), (self.problem.room - self.given).sum(), by_money))

    def _within_limits(self, rows: Ints) -> Ints:
        rows = rows[running_totals(self.column[rows], np.ones(len(rows), int)) <= self.capacity[self.column[rows]]]
        paid = np.cumsum(self.problem.cost[self.column[rows]])
        # The first offer was checked already, and rounding must not turn it down for ever.
        return rows[: max(np.count_nonzero((paid <= self.money) & (np.arange(len(rows)) + 1 <= self.answers)), 1)]

    def _take(self, rows: Ints) -> tuple[Ints, Ints]:
        columns = self.column[rows]
        self.lookahead.add(rows, self.weight[rows, columns])
        self.error[rows] = self.lookahead.error(rows)
        self.weight[rows, columns] = 0
        self.given[rows] += 1
        self.gained += self.information[rows].sum()
        np.subtract.at(self.capacity, columns, 1)
        self.answers -= len(rows)
        self.money -= float(self.problem.cost[columns].sum())
        self._offer(rows)
        return rows, columns

    def _offer(self, rows: Ints) -> None:
        if not len(rows):
            return
        problem, given = self.problem, self.given[rows]
        self.priority[rows] = 0
        wanted = (self.error[rows] > problem.enough[rows]) | (given < problem.least[rows])
        rows, columns = self._candidates(rows[wanted & (given < problem.room[rows])])
        if not len(rows):
            return
        weight = self.weight[rows, columns]
        gain = information = self.lookahead.information(rows, weight)
        if self.objective is Objective.MEAN_ERROR:
            gain = (self.error[rows] - self.lookahead.error_after(rows, weight)).clip(min=0) + _TIE_BREAK * information
        if self.thrifty:
            gain = gain / np.maximum(problem.cost[columns], problem.cost.max() * 1e-6)
        gain = np.where(information > _WORTHLESS, gain, 0)
        order = np.lexsort((-gain, rows))
        best = order[np.diff(rows[order], prepend=-1) > 0]
        rows, gain, information = rows[best], gain[best], information[best]
        if self.objective is Objective.WORST_ERROR:
            gain = self.error[rows] * (1 + _TIE_BREAK * information) * (gain > 0)
        self.column[rows], self.priority[rows], self.information[rows] = columns[best], gain, information

    def _candidates(self, rows: Ints) -> tuple[Ints, Ints]:
        """Pairs worth scoring. More weight never gains less, so that is the best free worker or, where cost
        counts, everyone better than all who are cheaper."""
        free = np.flatnonzero(self._can_take())
        if not len(free) or not len(rows):
            return no_ints(), no_ints()
        free = free[np.argsort(self.problem.cost[free], kind="stable")]
        weight = self.weight[rows][:, free]
        if self.thrifty:
            row, column = np.nonzero(np.diff(np.maximum.accumulate(weight, axis=1), axis=1, prepend=0) > 0)
        else:
            column = weight.argmax(axis=1)
            row = np.flatnonzero(weight[np.arange(len(rows)), column] > 0)
            column = column[row]
        return rows[row], free[column]


def tie_breaks(rng: np.random.Generator, shape: int | tuple[int, int]) -> Floats:
    """Factors that lower weights by a hair, so that equal workers share the work."""
    return 1 - 1e-4 * rng.random(shape)
