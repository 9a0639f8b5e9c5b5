"""What spot checks do to the confidence of a value that is right or wrong."""

import numpy as np
from scipy.special import expit, logit, softmax

from tcrowd_desktop.domain.arrays import Bools, Floats

_SHIFTS = np.linspace(-5, 5, 41)
_SHARED_ERRORS = np.append(0.0, np.geomspace(0.005, 0.95, 40))


def corrections(confidence: Floats, right: Bools) -> tuple[Floats, Floats, Floats]:
    """Equation 13: a grid of shifts of the log odds and of shared errors, and each point's posterior probability."""
    shift, shared = (axis.ravel() for axis in np.meshgrid(_SHIFTS, _SHARED_ERRORS))
    # The tails are heavy, so that a few checks can overrule a model that is plainly wrong.
    prior = -2 * np.log1p((shift / 1.5) ** 2 / 3) + np.where(shared > 0, -2.5 - np.log1p(shared / 0.1), 0)
    levels, level = np.unique(logit(confidence.clip(1e-4, 1 - 1e-4)).round(1), return_inverse=True)
    chance = corrected(expit(levels), shift[:, None], shared[:, None])
    hits, misses = (np.bincount(level, each, len(levels)) for each in (right, ~right))
    return shift, shared, softmax(prior + np.log(chance) @ hits + np.log1p(-chance) @ misses)


def corrected(confidence: Floats, shift: Floats | float, shared_error: Floats | float) -> np.ndarray:
    return expit(logit(confidence.clip(1e-9, 1 - 1e-9)) + shift) * (1 - shared_error)


def mean_correction(confidence: Floats, right: Bools) -> Floats:
    """The shift and the shared error; both are zero without a spot check."""
    if not len(right):
        return np.zeros(2)
    shift, shared, probability = corrections(confidence, right)
    return np.array([shift @ probability, shared @ probability])
