"""The prior of an estimated number, given its item's other estimated numbers: height says something of weight.

It matters only where answers are noisy beside the differences between items. It never takes a value outside the range
of its own answers, so an undisputed answer stays as it is, and only becomes less sure.
"""

from collections.abc import Sequence

import numpy as np

from tcrowd_desktop.domain.arrays import Floats
from tcrowd_desktop.domain.likelihood import Parameters, Posterior, QuestionData
from tcrowd_desktop.kinds.constants import CONSTANTS as C
from tcrowd_desktop.kinds.numbers.posterior import NormalPosterior

_MOST_QUESTIONS = 20
_LEAST_ITEMS = 30
_MOST_VARIANCE = 10  # times the question's median
_LEAST_PULL = 0.03  # the share of the way to the prior, below which a value is left alone


def with_related_priors(
    data: Sequence[QuestionData], posteriors: Sequence[Posterior], start: Parameters
) -> tuple[tuple[Posterior, ...], Parameters]:
    """Also returns what was learned. With that as `start`, nothing is learned again."""
    normal = {q: each for q, each in enumerate(posteriors) if isinstance(each, NormalPosterior)}
    learned = start or _regressions(normal)
    asked, found = learned["questions"].tolist(), list(posteriors)
    if not asked or not normal.keys() >= set(asked):
        return tuple(found), learned
    seen = np.column_stack([normal[q].effective_n > 0 for q in asked])
    scores = _scores(np.column_stack([normal[q].value for q in asked]), seen, learned["centre"], learned["spread"])
    means = learned["centre"] + learned["spread"] * (scores @ learned["slopes"])
    variances = (learned["variance"] - seen @ learned["explained"]).clip(min=C.least_prior_variance)
    for k, q in enumerate(asked):
        posterior, n = normal[q], normal[q].effective_n
        pull = _own_variance(posterior) / learned["spread"][k] ** 2 / variances[:, k] * (1 - (n / C.prior_answers) ** 6)
        precision = posterior.precision * pull * (pull > _LEAST_PULL) * (n > 0)
        least, greatest = posterior.value.copy(), posterior.value.copy()
        np.minimum.at(least, data[q].item, data[q].value)
        np.maximum.at(greatest, data[q].item, data[q].value)
        if precision.any():
            found[q] = posterior.times_normal(
                data[q].question, means[:, k], precision, least, greatest, least == greatest
            )
    return tuple(found), learned


def _own_variance(posterior: NormalPosterior) -> Floats:
    """Without the error that all answers share, which the item's other answers have too. A variance far above the
    usual one is doubt about which answers are junk, and a value between them and the prior would fit none."""
    own = posterior.allowed**2 / posterior.precision / (1 + posterior.effective_n * posterior.shared_variance)
    answered = own[posterior.effective_n > 0]
    return own.clip(max=_MOST_VARIANCE * np.median(answered)) if len(answered) else own


def _scores(values: Floats, seen: np.ndarray, centre: Floats, spread: Floats) -> Floats:
    return np.where(seen, ((values - centre) / spread).clip(-5, 5), 0)


def _regressions(normal: dict[int, NormalPosterior]) -> Parameters:
    """Of each question's true value on the other questions' estimates, all in standard scores."""
    usable = [
        q
        for q, each in normal.items()
        if not each.tolerance.relative and np.count_nonzero(each.effective_n) >= _LEAST_ITEMS
    ]
    asked = [q for q in usable if np.ptp(normal[q].value[normal[q].effective_n > 0]) > 0][:_MOST_QUESTIONS]
    if not asked:
        return {"questions": np.zeros(0, int)}
    seen = np.column_stack([normal[q].effective_n > 0 for q in asked])
    values = np.where(seen, np.column_stack([normal[q].value for q in asked]), np.nan)
    centre, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    own = [_own_variance(normal[q]) for q in asked]
    noise = np.nanmean(np.where(seen, np.column_stack(own) / spread**2, np.nan).clip(max=2), axis=0)
    scores, counts = _scores(values, seen, centre, spread), seen.T.astype(float) @ seen
    covariance, slopes = scores.T @ scores / (counts + _LEAST_ITEMS), np.zeros((len(asked), len(asked)))
    np.fill_diagonal(covariance, 1)
    for k in range(len(asked)):
        others = np.arange(len(asked)) != k
        slopes[others, k] = np.linalg.lstsq(covariance[np.ix_(others, others)], covariance[others, k])[0]
    parts = {"centre": centre, "spread": spread, "slopes": slopes, "explained": slopes * covariance}
    return parts | {"questions": np.array(asked), "variance": 1 - noise}
