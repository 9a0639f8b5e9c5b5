"""Faults on an ordered question: ratings that lean one way, and numbers shifted or scaled."""

import numpy as np

from tcrowd_desktop.analytics.flags.flag import P_VALUE, Fault, Flag
from tcrowd_desktop.analytics.references import References
from tcrowd_desktop.analytics.stats import ENOUGH, MAD_TO_DEVIATION, binomial_p, codes, mean_by, median_by, ratio
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, groups, sum_by
from tcrowd_desktop.domain.wording import quoted

_LEAST_STEPS = 0.35
_SAMPLE = 100_000  # answers that give a question's usual miss


def rating_bias(refs: References, usable: Bools) -> list[Flag]:
    """Ratings that follow the reference, but lie above or below it, and by more than the middle worker's do."""
    table, flags = refs.table, []
    for q, question in enumerate(table.questions):
        if not (table.labelled[q] and question.codec.ordered):
            continue
        rows = table.by_question[q][(usable & refs.on_scale)[table.by_question[q]]]
        worker, size, reference = table.worker[rows], table.n_workers, refs.value[rows]
        step = table.value[rows] - reference
        mean = mean_by(worker, step, size, 2 * ENOUGH)
        if np.isnan(mean).all():
            continue
        lean = mean - (np.nanmedian(mean) if np.isfinite(mean).sum() > 2 else 0)
        along, against = (sum_by(worker, side * step * mean[worker] > 0, size) for side in (1, -1))
        centred = reference - mean_by(worker, reference, size)[worker]
        slope = ratio(sum_by(worker, centred * table.value[rows], size), sum_by(worker, centred**2, size))
        biased = (np.minimum(np.abs(mean), lean * np.sign(mean)) >= _LEAST_STEPS) & (slope > 0.35)
        biased &= (along >= 3 * against) & (binomial_p(along, along + against, 0.55) < P_VALUE)
        for k in np.flatnonzero(biased).tolist():
            name, (way, other) = quoted(question.name), ("higher", "lower")[:: 1 if mean[k] > 0 else -1]
            reason = (
                f"Rates {name} {abs(mean[k]):.1f} steps {way} than the reference on average: {way} on "
                f"{along[k]:,.0f} of {(worker == k).sum():,} tasks, and {other} on {against[k]:,.0f}."
            )
            habit = f"You tend to rate {name} {way} than the right rating."
            flags.append(Flag(k, Fault.RATING_BIAS, reason, rows[(worker == k) & (step * mean[k] > 0)], q, habit=habit))
    return flags


def _cell_rows(rows: Ints, cell: Ints, flagged: Bools) -> list[tuple[int, Ints]]:
    """Each flagged cell with its answers."""
    kept = flagged[cell]
    rows, parts = rows[kept], groups(np.cumsum(flagged)[cell[kept]] - 1, int(flagged.sum()))
    return [(k, rows[part]) for k, part in zip(np.flatnonzero(flagged).tolist(), parts, strict=True)]


def _leaning(refs: References, usable: Bools) -> Ints:
    """The numeric answers of each worker and question whose misses fall mostly on one side, or mostly outwards."""
    rows = np.flatnonzero(usable & refs.on_scale & refs.table.numeric[refs.question])
    cell, size = refs.cells[0][rows], refs.cells[1]
    value, reference, count = refs.table.value[rows], refs.value[rows], np.bincount(cell, minlength=size)
    sides = (value > reference, value < reference, np.abs(value) > np.abs(reference), np.abs(value) < np.abs(reference))
    most = np.max([sum_by(cell, side, size) for side in sides], axis=0)
    return rows[((most >= 0.7 * count) & (binomial_p(most, count, 0.5) < 0.01))[cell]]


def _usual_miss(refs: References, usable: Bools) -> Floats:
    """Per question: the scatter of the middle worker's misses."""
    rows = np.flatnonzero(usable & refs.on_scale & refs.table.numeric[refs.question])
    rows = rows[:: len(rows) // _SAMPLE + 1]
    cell, size = refs.cells[0][rows], refs.cells[1]
    scatter = MAD_TO_DEVIATION * median_by(cell, np.abs(refs.table.value[rows] - refs.value[rows]), size)
    return median_by(refs.question[rows], scatter[cell], refs.table.n_questions)


def off_scale(refs: References, usable: Bools) -> list[Flag]:
    """Numbers that follow the reference, but shifted or multiplied."""
    table, rows = refs.table, _leaning(refs, usable)
    if not len(rows):
        return []
    value, reference, question = table.value[rows], refs.value[rows], table.question[rows]
    cell, size = codes(table.worker[rows], question)
    count, miss = np.bincount(cell), value - reference

    def scatter(residual: np.ndarray) -> np.ndarray:
        return MAD_TO_DEVIATION * median_by(cell, np.abs(residual), size)

    offset = median_by(cell, miss, size)
    times = ratio(value * np.sign(reference), np.abs(reference))
    factor = median_by(cell, times, size)
    raw, shifted = scatter(miss), scatter(miss - offset[cell])
    scaled = scatter(ratio(value, factor[cell]) - reference)
    usual, spread = np.zeros((2, size))
    usual[cell] = _usual_miss(refs, usable)[question]
    spread[cell] = scatter(reference - median_by(cell, reference, size)[cell])[cell]

    same_side = sum_by(cell, miss * offset[cell] > 0, size)
    strength = np.abs(offset) * np.sqrt(count) / 1.25  # over the scatter, it is the median's z score
    is_offset = (np.abs(offset) >= 0.9 * usual) & (strength > 3.8 * np.maximum(shifted, usual))
    is_offset &= (binomial_p(same_side, count, 0.5) < 0.01) & (shifted < np.maximum(spread, 2 * usual))
    is_unit = (np.maximum(factor, ratio(1, factor)) >= 1.5) & (scaled < np.maximum(0.8 * spread, 1.5 * usual))
    is_unit &= (scaled * np.minimum(factor, 1) < shifted) & (scaled * np.sqrt(factor.clip(min=0)) < 0.6 * raw)
    outwards = sum_by(cell, (np.abs(value) - np.abs(reference)) * (factor[cell] - 1) > 0, size)
    is_unit &= (binomial_p(outwards, count, 0.5) < 10 * P_VALUE) & (scatter(times - factor[cell]) < 0.5 * factor)
    flags = []
    for k, own in _cell_rows(rows, cell, (count >= ENOUGH) & (is_offset | is_unit)):
        asked = table.questions[q := int(table.question[own[0]])]
        if is_unit[k]:
            fault, how = Fault.UNIT, f"{factor[k]:.3g} times the reference, perhaps in another unit"
        else:
            fault, how = (
                Fault.OFFSET,
                f"{asked.show(float(f'{abs(offset[k]):.2g}'))} too {'high' if offset[k] > 0 else 'low'}",
            )
        reason = f"{count[k]:,} answers to {quoted(asked.name)} are typically {how}."
        habit = f"Your answers to {quoted(asked.name)} are typically {how.replace('the reference', 'the right value')}."
        flags.append(Flag(int(table.worker[own[0]]), fault, reason, own, q, habit=habit))
    return flags
