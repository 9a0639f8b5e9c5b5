"""From a label likelihood's log odds to probabilities that allow for the errors that workers share.

A calibration is an array: the log of a temperature, the log odds of a shared error, and a bias for each label.
"""

import numpy as np
from scipy.special import expit, logit, softmax

from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.domain.likelihood import PerPair, QuestionData
from tcrowd_desktop.kinds.constants import CONSTANTS as C
from tcrowd_desktop.kinds.discrete import redundancy_of, tempering
from tcrowd_desktop.kinds.labels.posterior import TIE, LabelPosterior, count_labels, label_posterior, undisputed

_FOLDS = 5


def calibrated(
    data: QuestionData,
    label: Ints,
    score: Floats,
    prior: Floats,
    effective_n: Floats,
    accuracy: PerPair,
    error_rate: float,
    calibration: Floats | None,
    rare: Ints | tuple[()] = (),
) -> tuple[LabelPosterior, Floats]:
    """`score` is log odds, listed labels by items, with a last row for the unlisted ones if there are any. `prior` is
    the part of the odds that the labels' frequencies give. Spot checks replace the given `calibration`."""
    n_labels, width = count_labels(data.question), label.shape[1]
    redundancy = redundancy_of(data)
    factor = tempering(effective_n, redundancy).astype(np.float32)
    score = score * factor
    usual, held_out = np.zeros(2 + len(score) * (len(score) == width)), dict[int, Floats]()
    usual[1] = logit(np.clip(C.shared_error * error_rate, 1e-3, C.most_shared_error))
    if len(data.checked):
        calibration, held_out = _fitted(data, label, score, usual)
    elif calibration is None:
        calibration = usual
    probability = _probability(score, calibration)
    for item, chances in held_out.items():
        probability[:, item] = chances
    for each in rare:
        _keep_in_doubt(data, probability, int(each))
    place = _place(data, label, probability[:width], prior, factor)
    posterior = label_posterior(
        data.question,
        label,
        probability[:width].T,
        effective_n,
        accuracy,
        place,
        redundancy,
        min(float(expit(calibration[1])), 1 - 1 / n_labels - 1e-3),
    )
    return posterior, calibration


def _probability(score: Floats, calibration: Floats) -> Floats:
    """Equation 11."""
    bias = calibration[2:, None].astype(score.dtype) if len(calibration) > 2 else 0
    return softmax(score * float(np.exp(calibration[0])) + bias, axis=0)


def _keep_in_doubt(data: QuestionData, probability: Floats, rare: int) -> None:
    """A rare label that a third of the answers give is not ruled out. Such tasks are few, and are often borderline
    cases that the others missed, so they are worth a further answer or a review."""
    backed = 3 * data.per_item(data.weight * (data.value == rare)) >= data.effective_n - 1e-9
    items = np.flatnonzero(backed & (data.effective_n > 0) & (probability[rare] < C.rare_doubt))
    probability[:, items] *= (1 - C.rare_doubt) / (1 - probability[rare, items])
    probability[rare, items] = C.rare_doubt


def _place(data: QuestionData, label: Ints, probability: Floats, prior: Floats, factor: Floats) -> Ints:
    """Which listed label each item gets. Being rare is not enough to overrule an undisputed answer, or no rare label
    would ever be found with one answer per task."""
    place = (probability >= probability.max(axis=0) - TIE).argmax(axis=0)
    agreed = undisputed(data.item, data.value, data.n_items)
    overruled = np.flatnonzero((label[np.arange(len(label)), place] != agreed) & ~np.isnan(agreed))
    given, columns = (label[overruled] == agreed[overruled, None]).argmax(axis=1), np.arange(len(overruled))
    chances = probability[:, overruled]
    stands = ((chances / prior ** factor[overruled]).argmax(axis=0) == given) & (
        chances[given, columns] > C.least_standing
    )
    place[overruled[stands]] = given[stands]
    return place


def _fitted(data: QuestionData, label: Ints, score: Floats, usual: Floats) -> tuple[Floats, dict[int, Floats]]:
    """Equation 12: the likeliest calibration given the spot checks. Each checked item also gets the probabilities
    from a fit without its own check, so that the checks can still measure the accuracy."""
    from scipy.optimize import minimize  # it takes a while to load

    items, n_labels = data.checked, count_labels(data.question)
    is_true = (label[items] == data.checked_value[:, None]).T
    is_true = np.vstack([is_true, ~is_true.any(axis=0)])[: len(score)]
    checked = (score[:, items] - score[:, items].max(axis=0)).clip(min=-50).astype(float)
    deviation = np.array([C.temperature_deviation, C.shared_error_deviation, *[C.bias_deviation] * (len(usual) - 2)])

    usual = usual + np.eye(len(usual))[0] * C.caution * len(items) / (len(items) + 20)

    def loss(calibration: Floats, rows: Ints) -> tuple[float, Floats]:
        chances, shared = _probability(checked[:, rows], calibration), expit(calibration[1])
        true, spill = (chances * is_true[:, rows]).sum(axis=0), shared / (n_labels - 1)
        likelihood = true * (1 - shared) + (1 - true) * spill
        pull = (is_true[:, rows] - chances) * (true * (1 - shared - spill) / likelihood)
        slope = [
            (pull * checked[:, rows]).sum() * np.exp(calibration[0]),
            (((1 - true) / (n_labels - 1) - true) / likelihood).sum() * shared * (1 - shared),
            *pull.sum(axis=1)[: len(usual) - 2],
        ]
        away = (calibration - usual) / deviation
        # The priors have heavy tails: most teams need little correction, and a few need much.
        penalty, push = 2 * np.log1p(away**2 / 3).sum(), 4 * away / (3 + away**2) / deviation
        return penalty - np.log(likelihood).sum(), push - np.array(slope)

    def fit(rows: Ints) -> Floats:
        bounds = [(centre - 8, centre + 8) for centre in usual]
        return minimize(loss, usual, (rows,), "L-BFGS-B", jac=True, bounds=bounds, tol=1e-6).x

    held_out, fold = dict[int, Floats](), np.arange(len(items)) % _FOLDS
    for each in range(min(_FOLDS, len(items))):
        chances = _probability(checked[:, fold == each], fit(np.flatnonzero(fold != each)))
        held_out |= dict(zip(items[fold == each].tolist(), chances.T, strict=True))
    return fit(np.arange(len(items))), held_out
