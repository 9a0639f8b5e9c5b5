"""The loop that every iterative method shares."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from tcrowd_desktop.domain.arrays import Floats
from tcrowd_desktop.domain.likelihood import Iteration, Parameters
from tcrowd_desktop.domain.progress import Progress


class Stop(StrEnum):
    CONVERGED = "converged"
    CAPPED = "capped"
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class Trace:
    steps: tuple[Iteration, ...] = ()
    stop: Stop = Stop.CONVERGED


@dataclass(frozen=True)
class Run:
    """How to fit. With `start` and no iterations, a method only applies those parameters to the answers."""

    start: Parameters = field(default_factory=dict)  # from the same method, items and questions
    max_iterations: int = 200
    progress: Progress = field(default_factory=Progress)
    on_step: Callable[[Iteration], object] = lambda step: None

    def initial(self, name: str, default: Floats) -> Floats:
        """A warm start where there is one. Workers who have joined since keep their default."""
        values = np.array(default, float)
        earlier = self.start.get(name)
        if earlier is not None and earlier.shape[1:] == values.shape[1:] and len(earlier) <= len(values):
            values[: len(earlier)] = earlier
        return values


def iterate(advance: Callable[[], Iteration], run: Run, tolerance: float) -> Trace:
    steps: list[Iteration] = []
    while len(steps) < run.max_iterations:
        if run.progress.cancelled:
            return Trace(tuple(steps), Stop.CANCELLED)
        steps.append(advance())
        run.on_step(steps[-1])
        if steps[-1].change < tolerance:
            return Trace(tuple(steps), Stop.CONVERGED)
    return Trace(tuple(steps), Stop.CAPPED)
