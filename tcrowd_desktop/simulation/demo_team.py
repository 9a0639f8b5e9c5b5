"""The simulated workers of the demos."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np


@dataclass(frozen=True)
class SimulatedWorker:
    name: str
    clumsiness: float  # 1 is typical
    offset: float = 0.0  # on estimated numbers and the edges of boxes, in typical errors
    seconds: float = 12.0
    invents: float = 0.2  # the share of their errors in spans and boxes that add one; the rest miss one

    def errs(self, odds: float, rng: np.random.Generator) -> bool:
        """`odds` are those of an error by a typical worker."""
        return rng.random() > 1 / (1 + odds * self.clumsiness)

    def label(self, truth: str, others: Sequence[str], odds: float, rng: np.random.Generator) -> str:
        return pick([label for label in others if label != truth], rng) if self.errs(odds, rng) else truth


class DemoItem(Protocol):
    @property
    def truth(self) -> Mapping[str, Any]:
        """By question, for those that apply."""

    def answers(self, worker: SimulatedWorker, rng: np.random.Generator) -> dict[str, Any]:
        """By question, for those that apply according to this worker."""


def pick(choices: Sequence[str], rng: np.random.Generator) -> str:
    return choices[int(rng.integers(len(choices)))]


TEAM = (
    SimulatedWorker("Simulated expert", 0.25, seconds=15),
    SimulatedWorker("Simulated careful", 0.5, seconds=18),
    SimulatedWorker("Simulated steady", 0.8),
    SimulatedWorker("Simulated average", 1.1),
    SimulatedWorker("Simulated trainee", 2.2, seconds=20, invents=0.8),
    SimulatedWorker("Simulated biased", 0.8, offset=2.2),
    SimulatedWorker("Simulated careless", 9.0, seconds=2.5, invents=0.05),
)
