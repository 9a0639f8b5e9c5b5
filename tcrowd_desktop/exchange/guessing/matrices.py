"""Columns that hold the same sort of value, such as several workers' answers to one question."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.values import fold, to_number
from tcrowd_desktop.exchange.guessing.samples import Sample, agreement
from tcrowd_desktop.exchange.guessing.vocabulary import name_parts, names_a_worker

_MOST_COMPARED = 50


def alike(samples: Sequence[Sample]) -> bool:
    """Whether the columns could be several people's answers to one question."""
    if len(samples) < 2:
        return False
    if all(sample.is_json for sample in samples):
        return True
    if all(sample.is_numeric for sample in samples):
        pooled = np.concatenate([sample.numbers for sample in samples])
        spreads = [np.std(sample.numbers) for sample in samples]
        usual = np.median(spreads) if len(samples) > 3 else min(spreads)
        return bool(usual >= 0.5 * np.std(pooled)) or bool(len(set(pooled)) <= 10 and np.ptp(pooled) <= 10)
    uses = Counter(label for sample in samples for label in sample.labels)
    return all(2 * sum(uses[label] > 1 for label in sample.labels) >= len(sample.labels) for sample in samples)


def largest_alike(samples: list[Sample]) -> list[Sample]:
    """The columns that are alike, if they are most, without the few that describe the item. A worker with few or
    unusual answers stays among them."""
    some = samples[:_MOST_COMPARED]
    core = samples if alike(samples) else max(([b for b in some if alike([a, b])] for a in some), key=len, default=[])
    if len(core) < 2:
        return []
    labels, numbers = set().union(*(s.labels for s in core)), [n for s in core for n in s.numbers]
    numeric, has_gaps = core[0].is_numeric, any(sample.share_filled < 1 for sample in core)

    def belongs(sample: Sample) -> bool:
        if sample.is_numeric != numeric:
            return not sample.named and sample.share_filled < 1
        overlaps = min(numbers) <= np.median(sample.numbers) <= max(numbers) if numeric else sample.labels & labels
        is_named_alike = name_parts(sample.name)[:1] == name_parts(core[0].name)[:1] == name_parts(core[1].name)[:1]
        return bool(overlaps) or is_named_alike or not sample.named or (has_gaps and sample.share_filled < 1)

    found = [sample for sample in samples if sample in core or belongs(sample)]
    is_most = len(found) > len(samples) / 2 and (len(found) > 2 or matrix_agreement(found, by_row=True) > 0.2)
    return found if len(found) == len(samples) or is_most else []


def matrix_agreement(samples: Sequence[Sample], by_row: bool) -> float:
    """How far the cells of one row agree, or those of one column."""
    some = samples[:300]
    rows = np.arange(min(len(samples[0].codes), 100_000 // len(some), 1000))
    cells = np.array([sample.cells(rows) for sample in some], object)
    column, row = np.nonzero(cells != "")
    codes, distinct = pd.factorize(cells[column, row])
    if some[0].is_numeric and len(distinct) > 10:
        values = pd.Series([to_number(cell, ".") for cell in distinct]).rank().fillna(0).to_numpy()[codes]
    else:
        values = pd.factorize(np.array([*map(fold, distinct)], object))[0][codes]
    return agreement(values, row if by_row else column, row * 0)


def counts_votes(samples: Sequence[Sample]) -> bool:
    """Whether the columns are labels, with each one's number or share of an item's votes."""
    rows = np.arange(min(len(samples[0].codes), 200))
    if len(rows) < 8 or len(samples) > 300 or not all(sample.is_numeric for sample in samples):
        return False
    numbers = np.nan_to_num([[to_number(cell, ".") for cell in sample.cells(rows)] for sample in samples])
    totals = numbers.sum(axis=0)
    return bool(np.allclose(totals, totals[0], rtol=0.02) and numbers.std(axis=1).max() > 0.1 * totals[0] > 0)


def crossed(samples: list[Sample]) -> dict[Sample, tuple[str, str]]:
    """The worker and question of each column, if they are named as in `ann_colour, ann_size, bob_colour, bob_size`."""
    for pattern in (r"(.+?)[\s_.:-]+(.+)", r"(.+)[\s_.:-]+(.+?)"):
        parts = {s: (found[1], found[2]) for s in samples if (found := re.fullmatch(pattern, s.name))}
        sides = [{pair[side] for pair in parts.values()} for side in (0, 1)]
        if min(map(len, sides)) < 2 or not len(sides[0]) * len(sides[1]) == len(parts) > len(samples) / 2:
            continue
        fits = {}
        for who in (0, 1):
            by_question = [[s for s in parts if parts[s][1 - who] == name] for name in sides[1 - who]]
            if all(map(names_a_worker, sides[who])):
                fits[who] = np.inf
            elif all(map(alike, by_question)):
                fits[who] = float(np.mean([matrix_agreement(each, by_row=True) for each in by_question]))
        if len(fits) == 1 or (fits and abs(fits[0] - fits[1]) > 0.2):
            who = max(fits, key=fits.__getitem__)
            return {sample: (pair[who], pair[1 - who]) for sample, pair in parts.items()}
    return {}
