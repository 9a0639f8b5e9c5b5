"""What the values of columns look like, alone and together."""

import math
import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.domain.batch import factorize
from tcrowd_desktop.domain.items import media_kind
from tcrowd_desktop.domain.values import GAPS, fold, to_number
from tcrowd_desktop.exchange.tables import Column
from tcrowd_desktop.exchange.times import looks_like_time

_FIRST_ROWS, _RANDOM_ROWS, _TEXTS = 5_000, 10_000, 200
_ID = re.compile(r"[^\W\d]\S*|[\w-]{8,}")  # but not `12kg` or `$4`
_MOST_CODES = 10  # more different numbers than this are amounts


def sampled_rows(length: int) -> Ints:
    """Neighbours and rows from all over, since a file may be sorted by item or by worker."""
    if length <= _FIRST_ROWS + _RANDOM_ROWS:
        return np.arange(length)
    return np.union1d(np.arange(_FIRST_ROWS), np.random.default_rng(0).integers(0, length, _RANDOM_ROWS))


class Sample:
    """One column of the tables that share a header."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.name, self.named = columns[0].name, columns[0].named
        whole = columns[0].coded if len(columns) == 1 else factorize(np.concatenate([c.values for c in columns]))
        codes, self._cells = whole
        is_filled = self._cells.astype(bool)
        filled = np.flatnonzero(is_filled[codes])
        self.n_filled, self.n_distinct = len(filled), int(is_filled.sum())
        self.share_filled = len(filled) / max(len(codes), 1)
        self.codes = codes[sampled_rows(len(codes))]
        self.filled = is_filled[self.codes]
        picked = self._cells[codes[filled[:: len(filled) // _TEXTS + 1]]]
        self.texts: list[str] = [cell if isinstance(cell, str) else cell[0] for cell in picked]

    @cached_property
    def labels(self) -> set[str]:
        return set(map(fold, self.texts))

    @cached_property
    def numbers(self) -> list[float]:
        return [number for text in self.texts if not math.isnan(number := to_number(text, "."))]

    @cached_property
    def is_numeric(self) -> bool:
        return len(self.numbers) > sum(text.casefold() not in GAPS for text in self.texts) / 2

    @cached_property
    def is_media(self) -> bool:
        return sum(bool(media_kind(text)) or "://" in text for text in self.texts) > len(self.texts) / 2

    @cached_property
    def is_json(self) -> bool:
        """Lists of objects, such as spans or boxes."""
        return bool(self.texts) and all(re.match(r"\[\s*[{\]]", text) for text in self.texts[:5])

    @cached_property
    def words(self) -> float:
        return float(np.mean([len(text.split()) for text in self.texts])) if self.texts else 0

    @cached_property
    def is_content(self) -> bool:
        """Pictures, links, or sentences rather than labels."""
        if not self.texts or self.is_numeric or self.is_json:
            return False
        varied = self.n_distinct > max(min(0.8 * self.n_filled, 100), 3)
        varied |= self.words >= 5 and self.n_distinct > 8
        return bool(self.is_media or np.mean([*map(len, self.texts)]) > 80 or (self.words >= 3 and varied))

    @cached_property
    def is_time(self) -> bool:
        return bool(self.texts) and not self.is_numeric and all(map(looks_like_time, self.texts[:5]))

    @cached_property
    def could_be_key(self) -> bool:
        """Few blanks and no measurements."""
        whole = not self.is_numeric or all(number.is_integer() for number in self.numbers)
        return self.share_filled >= 0.95 and whole and not self.is_json

    @property
    def is_unique(self) -> bool:
        return self.n_distinct >= 0.98 * self.n_filled

    @cached_property
    def looks_like_ids(self) -> bool:
        """Running numbers, long numbers of one length, or codes such as `T-17`."""
        if not self.could_be_key or self.is_time:
            return False
        if not self.is_numeric:
            return all(_ID.fullmatch(text) and re.search(r"\d", text) for text in self.texts)
        low, high = min(self.numbers), max(self.numbers)
        runs = self.n_distinct > 2 and self.numbers == sorted(self.numbers)
        is_dense = self.n_distinct >= 8 and high - low < 1.1 * self.n_distinct
        return runs or is_dense or (low >= 10_000 and len(set(map(len, self.texts))) == 1)

    @cached_property
    def ranks(self) -> Floats | None:
        """Per sampled row, if it holds amounts. Ranks keep one slip of the pen from hiding all agreement."""
        if not self.is_numeric or self.n_distinct <= _MOST_CODES:
            return None
        codes, used = pd.factorize(self.codes)
        numbers = np.array([to_number(cell, ".") for cell in self._cells[used]])
        return pd.Series(numbers[codes]).rank().to_numpy()

    def cells(self, rows: Ints) -> list[str]:
        return [cell if isinstance(cell, str) else " ".join(cell) for cell in self._cells[self.codes[rows]]]

    def follows(self, group: Ints) -> bool:
        """Whether it has one value in each group of the sampled rows. A long text may have been touched up once."""
        odd = count(joint(group, self.codes)[self.filled]) - count(group[self.filled])
        return not odd or (self.words >= 5 and (repeats := self.repeats(group)) >= 6 and odd <= max(1, repeats / 100))

    def repeats(self, group: Ints) -> int:
        """How many of its cells can be compared with an earlier one of their group."""
        return int(self.filled.sum()) - count(group[self.filled])

    def agreement(self, group: Ints, within: Ints) -> float:
        """How much more alike its values are in a `group` than `within` a larger one: 0 by chance, 1 if equal."""
        if self.is_content and self.repeats(group):
            chance = self.word_overlap(np.random.default_rng(0).permutation(group))
            return (self.word_overlap(group) - chance) / (1 - chance or 1)
        ranks = self.ranks
        keep = self.filled if ranks is None else ~np.isnan(ranks)
        return agreement((self.codes if ranks is None else ranks)[keep], group[keep], within[keep])

    def word_overlap(self, group: Ints) -> float:
        """The mean share of words that two cells of one group have in common."""
        rows = np.flatnonzero(self.filled)
        rows = rows[np.argsort(group[rows], kind="stable")]
        pairs = np.flatnonzero(np.diff(group[rows]) == 0)[:_TEXTS]
        first, second = ([set(re.findall(r"\w+", c.casefold())) for c in self.cells(rows[pairs + k])] for k in (0, 1))
        shares = [len(a & b) / max(len(a | b), 1) for a, b in zip(first, second, strict=True)]
        return float(np.mean(shares)) if shares else 0


def joint(first: Ints, *others: Ints) -> Ints:
    """One code for each combination."""
    for codes in others:
        first = pd.factorize(first * (codes.max(initial=0) + 1) + codes)[0]
    return first


def count(codes: Ints) -> int:
    return len(pd.unique(codes))


def agreement(values: Ints | Floats, group: Ints, within: Ints) -> float:
    """Of labels' codes or, as floats, of amounts. One standard error is taken off, so small tables prove little."""
    repeats = len(group) - count(group)
    baseline = _disagreement(values, within) if repeats else 0
    if not baseline:
        return 0
    found = 1 - _disagreement(values, group) / baseline
    return math.copysign(max(abs(found) - repeats**-0.5, 0), found)


def _disagreement(values: Ints | Floats, group: Ints) -> float:
    group = pd.factorize(group)[0]
    sizes = np.bincount(group)
    if values.dtype.kind == "f":
        means = np.bincount(group, values) / sizes
        return float(((values - means[group]) ** 2).sum() / max(len(group) - len(sizes), 1))
    same = np.bincount(joint(group, values.astype(int)))
    return float(1 - (same * (same - 1)).sum() / max(int((sizes * (sizes - 1)).sum()), 1))
