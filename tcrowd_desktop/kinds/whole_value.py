"""From the confidence of each word or span to that of the whole value."""

import numpy as np
from scipy.special import betainc

from tcrowd_desktop.domain.arrays import Floats, Ints, sum_by


def at_most(allowed: Floats, task: Ints, surprise: Floats, clustering: float) -> Floats:
    """Per task, the chance that at most `allowed` of its parts are wrong. A part's `surprise` is minus the logarithm
    of its chance of being right. Errors cluster in hard tasks, so their number is negative binomial, with the shape
    `clustering`. A value that must be exact is never surer than its weakest part."""
    total, weakest = sum_by(task, surprise, len(allowed)), np.zeros(len(allowed))
    np.maximum.at(weakest, task, surprise)
    chance = betainc(clustering, allowed + 1, clustering / (clustering + total))
    return np.where(allowed > 0, chance, np.minimum(chance, np.exp(-weakest)))
