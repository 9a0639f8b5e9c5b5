"""The accuracy that spot checks measure, and the order in which tasks are drawn for them."""

import numpy as np
from scipy.special import expit, logit, ndtr

from tcrowd_desktop.domain.accuracy import Accuracy
from tcrowd_desktop.domain.arrays import Bools, Floats
from tcrowd_desktop.kinds.calibration import corrected, corrections


def measured_accuracy(checked: Floats, right: Bools, unchecked: Floats, n_tasks: int) -> Accuracy:
    """Equation 16. `checked` and `unchecked` are the confidence of the tasks in the sample and of those that nobody
    has fixed. The checks say how right each level of confidence really is, which narrows the interval as strata do.
    The other tasks, among `n_tasks`, have the operator's own value and count as right."""
    if not len(right):
        return Accuracy(n_tasks=n_tasks)
    if not len(unchecked):
        return Accuracy(1.0, 1.0, 1.0, len(right), n_tasks)
    shift, shared, probability = corrections(checked, right)
    levels, counts = np.unique(logit(unchecked.clip(1e-4, 1 - 1e-4)).round(1), return_counts=True)
    chance = corrected(expit(levels), shift[:, None], shared[:, None])
    mean, variance = chance @ counts / len(unchecked), chance * (1 - chance) @ counts / len(unchecked) ** 2
    shares = np.linspace(0, 1, 501)
    likely = probability > 1e-7
    below = ndtr((shares[:, None] - mean[likely]) / np.sqrt(variance[likely] + 1e-5)) @ probability[likely]
    value, (low, high) = float(mean @ probability), np.interp([0.025, 0.975], below, shares)
    # However sure the model is, so few checks cannot rule out this share of errors, or of right values.
    limit = 0.05 ** (1 / len(right))
    of_unchecked = np.array([value, min(low, limit, value), max(high, 1 - limit, value)])
    of_all = 1 - (1 - of_unchecked) * len(unchecked) / n_tasks
    return Accuracy(float(of_all[0]), float(of_all[1]), float(of_all[2]), len(right), n_tasks)
