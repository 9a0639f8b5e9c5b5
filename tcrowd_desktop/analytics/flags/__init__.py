"""Faults in workers' answers. Each needs both a size that matters and more evidence than chance would give."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tcrowd_desktop.analytics.flags import copying, documents, effort, habits, scales, screen
from tcrowd_desktop.analytics.flags.flag import Fault, Flag
from tcrowd_desktop.analytics.pace import Pace
from tcrowd_desktop.analytics.references import References
from tcrowd_desktop.domain.arrays import Bools, Floats
from tcrowd_desktop.inference.estimate import Estimate


def find_flags(
    parts: References,
    whole: References,
    estimate: Estimate,
    copiers: copying.Copiers,
    pace: Pace,
    time: Floats,
    is_model: Bools,
    shown: screen.Shown,
) -> list[Flag]:
    """By worker. `time` is per answer, and `is_model` per worker."""
    table = parts.table
    if not len(table):
        return []
    flags: list[Flag] = []
    unexplained = parts.compared
    # The most telling comes first: a question on which a worker has one of these flags gets no other.
    finders: list[Callable[[Bools], list[Flag]]] = [
        lambda _: screen.side_bias(parts, shown),
        *(partial(find, parts) for find in (habits.favourite_answer, scales.rating_bias, habits.swapped)),
        partial(scales.off_scale, parts),
        partial(documents.repeated_mistakes, parts, estimate),
    ]
    for find in finders:
        if found := find(unexplained):
            cell, size = parts.cells
            explained = np.zeros(size, bool)
            explained[cell[[flag.rows[0] for flag in found]]] = True
            flags, unexplained = flags + found, unexplained & ~explained[cell]
    flags += effort.guessing(parts, whole, unexplained)
    flags += effort.dropped(whole, time) + effort.too_fast(whole, pace, is_model)
    flags += screen.accepts_suggestions(parts, shown)
    lazy = {flag.worker for flag in flags if flag.fault in (Fault.SAME_ANSWER, Fault.ONE_SIDED)}
    flags += copying.shared_mistakes(parts, copiers, lazy)
    return sorted(flags, key=lambda flag: flag.worker)
