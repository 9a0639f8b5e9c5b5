"""What is left to spend. Open hand-outs count as spent; a model's answers do not count as answers.
An answer to "tick all that apply" is one answer."""

import math
from dataclasses import dataclass

import numpy as np

from tcrowd_desktop.assignment.bundles import sets_per_worker
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.team import Role, Worker

_ROUNDING = 1e-9  # so that 0.30 buys three answers at 0.10


@dataclass(frozen=True)
class Budget:
    """None stands for no limit."""

    answers: int | None
    money: float | None

    def buys(self, worker: Worker) -> int | None:
        """How many more answers of this worker it pays for."""
        by_money = math.floor(self.money / worker.cost + _ROUNDING) if self.money is not None and worker.cost else None
        return min((limit for limit in (self.answers, by_money) if limit is not None), default=None)

    def after(self, worker: Worker, answers: int) -> Budget:
        return Budget(
            None if self.answers is None else self.answers - answers,
            None if self.money is None else max(self.money - answers * (worker.cost or 0.0), 0.0),
        )


def spent(snapshot: Snapshot) -> tuple[int, float]:
    """In answers, and in money at today's costs. A worker without a cost is free."""
    given = sets_per_worker(snapshot.answers, snapshot.answers) + sets_per_worker(snapshot.answers, snapshot.pending)
    people = np.array([worker.role is not Role.MODEL for worker in snapshot.workers], bool)
    return int(given[people].sum()), float(given @ np.array([worker.cost or 0.0 for worker in snapshot.workers]))


def remaining_budget(snapshot: Snapshot) -> Budget:
    settings = snapshot.settings
    if settings.budget_answers is None and settings.budget_money is None:
        return Budget(None, None)
    answers, money = spent(snapshot)
    return Budget(
        None if settings.budget_answers is None else max(settings.budget_answers - answers, 0),
        None if settings.budget_money is None else max(settings.budget_money - money, 0.0),
    )
