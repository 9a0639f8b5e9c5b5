"""When a prediction may overrule a lone answer. Either may be wrong, so it takes evidence about which is."""

import numpy as np
from scipy.special import softmax

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, sum_by
from tcrowd_desktop.inference.content.constants import CONSTANTS as C

_GUESSING = np.linspace(0, 1, 5)  # the shares of answers that a worker may guess, beyond what the team does
_GUESSING_PRIOR = np.array([3, 0.3, 0.3, 0.3, 0.3])  # in workers


def lead(log_ratio: Floats, given: Ints) -> Floats:
    """How far each prediction's favourite is ahead of the given label."""
    return log_ratio.max(axis=1) - log_ratio[np.arange(len(given)), given]


def least_leads(log_ratio: Floats, given: Ints, opinion: Ints, rare: Bools) -> Floats:
    """Per label: the lead from which second opinions have clearly sided with predictions against a `given` answer.
    It is infinite for a label that they have upheld, and for a rare one without a clear record of its own."""
    leads = lead(log_ratio, given)
    outcome = np.where(opinion == given, -C.overruling_odds, opinion == log_ratio.argmax(axis=1))
    order = np.argsort(-leads, kind="stable")[: np.count_nonzero(leads > 0)]
    net, noise = np.cumsum(outcome[order]), np.sqrt(np.cumsum(outcome[order] ** 2))
    if not (net > 2 * noise).any():
        return np.full(len(rare), np.inf)
    won = order[: np.where(net > 2 * noise, net, 0).argmax() + 1]
    own, squares = (sum_by(given[won], outcome[won] ** power, len(rare)) for power in (1, 2))
    return np.where(np.where(rare, own > 2 * np.sqrt(squares), own >= 0), leads[won[-1]], np.inf)


def guessing(worker: Ints, ratio: Floats, n_workers: int) -> Floats:
    """Workers by shares of guessed answers: the chance of each, from how much more often a worker contradicts the
    predictions than the team does. `ratio` is, per answer, its label's predicted probability over its frequency."""
    likelihood = np.column_stack([sum_by(worker, np.log((1 - g) * ratio + g), n_workers) for g in _GUESSING])
    active, shares = np.bincount(worker, minlength=n_workers) > 0, _GUESSING_PRIOR
    for _ in range(20):
        chances = softmax(likelihood + np.log(shares), axis=1)
        shares = chances[active].sum(axis=0) + _GUESSING_PRIOR
    return chances


def chance_guessed(chances: Floats, ratio: Floats) -> Floats:
    """That an answer is a guess, from its worker's row of `guessing` and its `ratio`."""
    return (chances * _GUESSING / ((1 - _GUESSING) * ratio[:, None] + _GUESSING)).sum(axis=1)
