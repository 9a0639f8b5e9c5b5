"""Sums and rates by group."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import bdtrc

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, distinct, sum_by

Z95 = 1.959964
ENOUGH = 10  # compared answers, below which no rate is shown
MAD_TO_DEVIATION = 1.4826


def ratio(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """NaN where `bottom` is not above zero."""
    return np.asarray(top) / np.where(np.asarray(bottom) > 0, bottom, np.nan)


def mean_by(index: Ints, values: Floats | Bools, size: int, least: int = 1) -> Floats:
    """NaN for a group of fewer than `least`."""
    count = np.bincount(index, minlength=size)
    return ratio(sum_by(index, values, size), np.where(count >= least, count, 0))


def median_by(index: Ints, values: Floats, size: int) -> Floats:
    """Missing values are passed over."""
    return pd.Series(values, dtype=float).groupby(index).median().reindex(range(size)).to_numpy()


def codes(*keys: np.ndarray) -> tuple[Ints, int]:
    """A number for each distinct combination of keys, and how many there are."""
    code, size = _compact(keys[0])
    for key in keys[1:]:
        inner, width = _compact(key)
        code, size = code * width + inner, size * width
        if size > 4 * len(code):
            code, size = _hashed(code)
    values, code = distinct(code, size)
    return code, len(values)


def _compact(key: np.ndarray) -> tuple[Ints, int]:
    """Small whole numbers in place of the keys, and their bound. Those that are so already need no hashing."""
    if len(key) and 0 <= key.min() <= (most := key.max()) < 4 * len(key):
        whole = key.astype(np.int64, copy=False)
        if key.dtype.kind == "i" or (whole == key).all():
            return whole, int(most) + 1
    return _hashed(key)


def _hashed(key: np.ndarray) -> tuple[Ints, int]:
    code, values = pd.factorize(key)
    return code, len(values)


def equal_parts(values: Floats, least: int, most: int) -> tuple[Ints, int]:
    """Each value's part, in ascending parts of some twenty or more, and their number. Equal values stay together."""
    size = max(min(len(values) // 20, most), least)
    return np.searchsorted(np.sort(values), values) * size // max(len(values), 1), size


def wilson_interval(share: Floats, count: np.ndarray) -> tuple[Floats, Floats]:
    """Wilson's 95% interval."""
    slack = ratio(Z95**2, count)
    half = np.sqrt(slack * share * (1 - share) + slack**2 / 4)
    return (share + slack / 2 - half) / (1 + slack), (share + slack / 2 + half) / (1 + slack)


def binomial_p(hits: ArrayLike, tries: ArrayLike, rate: ArrayLike) -> Floats:
    """The chance of at least this many hits."""
    return bdtrc(np.asarray(hits, int) - 1, np.asarray(tries, int), rate)


def largest(amounts: np.ndarray, most: int) -> Ints:
    """The positions of the largest amounts above zero, largest first."""
    order = np.argsort(-amounts, kind="stable")[:most]
    return order[amounts[order] > 0]
