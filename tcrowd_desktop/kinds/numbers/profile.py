"""What sort of numbers a question has, as its answers show it."""

from dataclasses import astuple, dataclass
from typing import Self

import numpy as np

from tcrowd_desktop.domain.arrays import Bools, Floats, neighbours
from tcrowd_desktop.domain.likelihood import QuestionData
from tcrowd_desktop.kinds.constants import CONSTANTS as C

_DECILE_SPAN = 2.563  # from the first to the ninth decile of a standard normal
_MOST_DECIMALS = 6
_SAMPLE = 20_000  # values are enough for a quantile
_LEAST_PAIRS = 10


def centre_and_spread(values: Floats) -> tuple[float, float]:
    """A median and a standard deviation that a few absurd values do not move."""
    if not len(values):
        return 0.0, 1.0
    ordered = np.sort(values)
    centre = float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2
    trimmed = max(len(values) // 10, int(len(values) >= 4))
    spread = float(ordered[-1 - trimmed] - ordered[trimmed]) / _DECILE_SPAN
    if spread == 0:  # most answers are one value, so measure by the others
        away = np.abs(values[values != centre] - centre)
        spread = float(np.median(away) * np.sqrt(len(away) / len(values))) if len(away) else abs(centre)
    return centre, max(spread, 1e-100) if spread else 1.0


@dataclass(frozen=True)
class Profile:
    exact: bool  # copied or counted, not estimated
    proportional: bool  # errors grow with the value
    heavy_tails: bool
    resolution: float  # the last digit that workers type
    centre: float
    spread: float
    error: float  # the standard deviation of a usual answer: in the question's unit, or as a share of the value
    least_usual: float  # a lone answer outside these may be a typing error
    most_usual: float

    @classmethod
    def of(cls, data: QuestionData) -> Self:
        if "profile" in data.start:
            stored = data.start["profile"].tolist()
            return cls(*stored)
        sample = _sampled(data.value)
        independent = np.flatnonzero(data.compared)
        one, other = (_sampled(independent[side]) for side in neighbours(data.item[independent]))
        no_copies = np.maximum(data.weight[one], data.weight[other]) == 1
        first, second = data.value[one[no_copies]], data.value[other[no_copies]]
        if len(first) < _LEAST_PAIRS:
            rows = np.flatnonzero(~np.isnan(data.known[data.item]))
            first, second = np.append(first, data.value[rows]), np.append(second, data.known[data.item[rows]])
        values, errors = data.question.option("values"), data.question.option("errors")
        exact = _mostly_equal(first, second, sample) if values == "auto" else values == "exact"
        first, second = first[first != second], second[first != second]
        gap, size = np.abs(first - second), (np.abs(first) + np.abs(second)) / 2
        proportional = _grows_with_size(gap, size, sample) if errors == "auto" else errors == "proportional"
        gap = gap / size if proportional else gap
        centre, spread = centre_and_spread(sample)
        median, decile = np.quantile(gap, [0.5, 0.9]) if len(gap) else [0.1 if proportional else spread / 2] * 2
        heavy = len(gap) >= _LEAST_PAIRS and decile > C.heavy_tails * median
        resolution = _resolution(sample)
        usual = _usual_range(sample, resolution)
        return cls(exact, proportional, bool(heavy), resolution, centre, spread, float(median) / 0.954, *usual)

    def as_array(self) -> Floats:
        return np.array(astuple(self), float)

    def far_out(self, values: Floats) -> Bools:
        return (values < self.least_usual) | (values > self.most_usual)


def _sampled(values: np.ndarray) -> np.ndarray:
    return values[:: len(values) // _SAMPLE + 1]


def _mostly_equal(first: Floats, second: Floats, sample: Floats) -> bool:
    """Whether two answers to a task are equal far more often than by chance. They are until any two differ, so that
    a lone answer is never changed."""
    chance = float(((np.unique(sample, return_counts=True)[1] / max(len(sample), 1)) ** 2).sum())
    differing = np.count_nonzero(first != second)
    like_counts = 2 * np.count_nonzero(np.abs(first - second) == 1) > differing  # and a miscount is easy to make
    agreement = C.exact_agreement * (2 / 3 if like_counts else 1)
    return bool(differing <= (1 - agreement) * (1 - chance) * len(first) or differing <= 0.1 * len(first))


def _grows_with_size(gap: Floats, size: Floats, sample: Floats) -> bool:
    """A proportional error needs values of one sign and of very different sizes."""
    if not len(sample) or max(np.mean(sample > 0), np.mean(sample < 0)) < 0.9:
        return False
    small, large = np.quantile(np.abs(sample[sample != 0]), [0.1, 0.9])
    if len(gap) < _LEAST_PAIRS or np.ptp(size) == 0:
        return bool(large > 20 * small)
    usual = size <= np.quantile(size, 0.93)  # a typing error is both large and far off
    log_size = np.log(size[usual]) - np.log(size[usual]).mean()
    return bool(large > 2.5 * small and log_size @ np.log(gap[usual]) > C.proportional_slope * (log_size @ log_size))


def _resolution(sample: Floats) -> float:
    """The largest power of ten, at most 1, of which nearly all values are multiples."""
    for decimals in range(_MOST_DECIMALS):
        if np.count_nonzero(np.round(sample, decimals) != sample) <= 0.02 * len(sample):
            return 10.0**-decimals
    return 10.0**-_MOST_DECIMALS * min(float(np.abs(sample).max()), 1.0)


def _usual_range(sample: Floats, resolution: float) -> tuple[float, float]:
    """Amounts and counts have a long upper tail, so positive values are also measured by their logarithm."""
    if len(sample) < _LEAST_PAIRS:
        return -np.inf, np.inf
    centre, spread = centre_and_spread(sample)
    low, high = centre - C.far_out * max(spread, resolution), centre + C.far_out * max(spread, resolution)
    if np.count_nonzero(sample > 0) >= _LEAST_PAIRS and np.mean(sample < 0) < 0.1:
        centre, spread = centre_and_spread(np.log(sample[sample > 0]))
        high = max(high, float(np.exp(min(centre + (C.far_out - 1) * min(spread, 3.0), 230))))
    return low, high
