"""How each worker errs: by missing objects, inventing them, mislabelling them or drawing them loosely."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.kinds.boxes.constants import CONSTANTS as C
from tcrowd_desktop.kinds.boxes.posterior import sums

MISS, INVENT, MISLABEL, VARIANCE = range(4)


@dataclass(frozen=True, eq=False)
class BoxRates:
    """A rate is events over exposure, with a gamma prior whose mean follows the worker's shared skill."""

    events: Floats  # workers by rates
    exposure: Floats
    team: Floats  # per rate: its value for a worker who is right half the time

    @classmethod
    def start(cls, n_workers: int, given: Mapping[str, np.ndarray]) -> BoxRates:
        events, exposure = np.zeros((2, n_workers, 4))
        if "events" in given:
            n = min(n_workers, len(given["events"]))
            events[:n], exposure[:n] = given["events"][:n], given["exposure"][:n]
        return cls(events, exposure, np.array(given.get("team", C.rates)))

    def of(self, worker: Ints, accuracy: Floats) -> Floats:
        """Rates by answers."""
        prior, strength = self.team * _scale(accuracy), np.array(C.worker_prior)
        return ((self.events[worker] + strength) / (self.exposure[worker] + strength / prior)).T

    def learned(self, worker: Ints, accuracy: Floats, events: Floats, exposure: Floats) -> BoxRates:
        """From each answer's events and exposure, as rates by answers."""
        events, exposure, scaled = (
            sums(worker, each, len(self.events)).T for each in (events, exposure, exposure * _scale(accuracy).T)
        )
        # However much one worker has done, they count as one member of the team.
        share, strength = 1 / (1 + scaled * self.team / C.worker_prior), np.array(C.team_prior)
        team = ((share * events).sum(0) + strength) / ((share * scaled).sum(0) + strength / C.rates)
        # Two answers cannot tell one's miss from the other's invention, so for the team these keep their ratio.
        team[INVENT] = team[MISS] * C.rates[INVENT] / C.rates[MISS]
        return BoxRates(events, exposure, team)


def _scale(accuracy: Floats) -> Floats:
    accuracy = accuracy.clip(0.1, 0.99)[:, None]
    return ((1 - accuracy) / accuracy) ** np.array(C.rate_powers)
