"""What may still be handed out."""

import numpy as np

from tcrowd_desktop.assignment import bundles
from tcrowd_desktop.assignment.budget import remaining_budget
from tcrowd_desktop.assignment.conditions import ConditionGate
from tcrowd_desktop.assignment.stopping import room
from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.domain.snapshot import Snapshot


class Allowance:
    """For hand-outs out of `wanted`, one to a worker. Each uses up room and budget for those after it.
    `estimates` is as for `ConditionGate`."""

    def __init__(self, snapshot: Snapshot, wanted: Ints, estimates: Floats | None) -> None:
        table = snapshot.table
        self._gate = ConditionGate.from_snapshot(snapshot, estimates)
        self._snapshot, self._budget = snapshot, remaining_budget(snapshot)
        self._room = room(table, snapshot.pending)
        self._room[table.known.task] = len(snapshot.workers)  # gold has no cap, since everybody may be checked on it
        in_play = np.zeros(table.n_tasks, bool)
        in_play[bundles.whole_sets(table, wanted)] = True
        met = []
        for pairs in (snapshot.answers, snapshot.pending, snapshot.barred_pairs):
            rows = np.flatnonzero(in_play[pairs.task])
            met.append(pairs.worker[rows].astype(np.int64) * table.n_tasks + pairs.task[rows])
        self._met = np.sort(np.concatenate(met))

    def take(self, worker: int, tasks: Ints) -> Ints:
        """Those of `tasks` that the worker gets, in their order, each with its set and the parents it needs."""
        table, member = self._snapshot.table, self._snapshot.workers[worker]
        tasks = bundles.whole_sets(table, tasks)
        keys = worker * table.n_tasks + tasks
        unmet = self._met.searchsorted(keys, "left") == self._met.searchsorted(keys, "right")
        tasks = self._gate.add_parents(worker, tasks[unmet & (self._room[tasks] > 0)], self._room)
        if (affordable := self._budget.buys(member)) is not None:
            tasks = bundles.first_sets(table, tasks, affordable)
        self._room[tasks] -= 1
        self._budget = self._budget.after(member, bundles.count_sets(table, tasks))
        return tasks
