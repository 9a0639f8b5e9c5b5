"""Each worker's habits: how often they miss a span, invent one, misplace an edge or choose another label."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Ints, sum_by
from tcrowd_desktop.kinds.spans.constants import CONSTANTS as C

MISS, INVENT, SHORT, LONG, MISLABEL = range(5)
_HIGHEST = np.array([[0.98], [3], [0.45], [0.45], [0.9]])


@dataclass(frozen=True, eq=False)
class SpanRates:
    """Expected counts, by sort of error and worker."""

    errors: Floats
    chances: Floats  # to make that error
    team_error: Floats  # one number: 1 - accuracy of the average answer that they were counted on; NaN before any

    @classmethod
    def start(cls, n_workers: int, arrays: Mapping[str, np.ndarray]) -> SpanRates:
        if "errors" not in arrays:
            return cls(np.zeros((5, n_workers)), np.zeros((5, n_workers)), np.array(np.nan))
        more = ((0, 0), (0, max(0, n_workers - arrays["errors"].shape[1])))
        return cls(np.pad(arrays["errors"], more), np.pad(arrays["chances"], more), arrays["team_error"])

    @classmethod
    def count(cls, errors: Floats, chances: Floats, worker: Ints, n_workers: int, accuracy: Floats) -> SpanRates:
        """From counts per answer."""
        independent = 1 / (1 + C.span_correlation * chances)
        sums = (np.array([sum_by(worker, row, n_workers) for row in side * independent]) for side in (errors, chances))
        return cls(next(sums), next(sums), np.array(1 - accuracy.mean()))

    def usual_error(self, accuracy: Floats) -> float:
        return float(np.nan_to_num(self.team_error, nan=1 - accuracy.mean()))

    def of(self, worker: Ints, accuracy: Floats) -> Floats:
        """By sort of error and answer. A worker starts from the team's rates, scaled by their shared skill."""
        team_error = self.usual_error(accuracy)
        shares = np.array(C.error_shares)
        expected = shares * max(C.team_prior * team_error, C.least_errors)
        team = (self.errors.sum(axis=1) + expected) / (self.chances.sum(axis=1) + C.team_prior)
        prior = C.worker_prior * np.outer(team, (1 - accuracy) / team_error)
        prior = np.maximum(prior, shares[:, None] * C.least_errors / 2)
        rates = (self.errors[:, worker] + prior) / (self.chances[:, worker] + C.worker_prior)
        return np.clip(rates, 5e-4, _HIGHEST)
