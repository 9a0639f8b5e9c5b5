"""Which kind a column of answers is, where nobody says."""

import re
from collections.abc import Iterable
from itertools import islice

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.arrays import Floats, Ints, neighbours
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import CATEGORICAL, CONTINUOUS, KINDS, kind_named
from tcrowd_desktop.domain.values import to_number

_MOST_READ = 5000  # distinct values
_MOST_SAMPLED = 200
_LEAST_GAPS = 5


def propose_kind(values: Iterable[object], item: Ints | None = None) -> str:
    """Continuous for numbers, unless they look like codes. A little stray text does not make them labels.
    `item` numbers each value's item, so that answers to one task can be compared."""
    try:
        codes, found = pd.factorize(values if isinstance(values, np.ndarray) else pd.Series(values))
    except TypeError:
        if name := _recognised(list(islice(values, _MOST_SAMPLED)), 0):
            return name
        raise InputError("A value is a list; say which kind its question is, such as 'ticks' or 'spans'.") from None
    distinct = [value for value in found[:_MOST_READ] if str(value).strip()]
    numbers = np.array([to_number(value, ".") for value in distinct])
    numbers = numbers[~np.isnan(numbers)]
    padded = len({len(str(value)) for value in distinct}) == 1 and any(re.match(r"0\d", str(v)) for v in distinct)
    if len(numbers) <= len(distinct) / 2 or padded:
        return _recognised(distinct[:_MOST_SAMPLED], len(found) / max((codes >= 0).sum(), 1)) or CATEGORICAL
    whole = bool((numbers == numbers.round()).all())
    count = len(np.unique(numbers))
    like_codes = bool(
        np.abs(numbers).max() <= 10 or (count <= 20 and numbers.min() in (0, 1) and numbers.max() <= count)
    )
    if whole and not like_codes and item is not None and len(found) <= _MOST_READ:
        like_codes = _like_ids(np.array([*(to_number(value, ".") for value in found), np.nan])[codes], np.asarray(item))
    return CATEGORICAL if whole and like_codes else CONTINUOUS


def _recognised(sample: list[object], distinct_share: float) -> str | None:
    """Of the kinds that claim these values, the last to be registered, which is the most particular."""
    return next((name for name in reversed(KINDS) if kind_named(name).recognises(sample, distinct_share)), None)


def _like_ids(values: Floats, item: Ints) -> bool:
    """Class ids recur and are mostly agreed on, and a wrong one is no nearer to the right one than any other is."""
    item, values = item[~np.isnan(values)], values[~np.isnan(values)]
    distinct, rank = np.unique(values, return_inverse=True)
    first, second = (rank[side] for side in neighbours(item))
    gaps, n_items = np.abs(first - second)[first != second], len(np.unique(item))
    dense = distinct[0] in (0, 1) and distinct[-1] <= 1.2 * len(distinct)
    if len(distinct) > n_items / (1.2 if dense else 3) or len(gaps) > 0.7 * len(first):
        return False
    if len(gaps) < _LEAST_GAPS:  # ids run from 0 or 1 with few holes, and their frequency does not follow their size
        return bool(dense and 0.35 < np.median(rank) / len(distinct) < 0.65 and not (len(gaps) and gaps.max() <= 2))
    at_random = np.abs(rank - np.random.default_rng(0).permutation(rank))
    return bool(np.median(gaps) > max(0.5 * np.median(at_random[at_random > 0]), 2))
