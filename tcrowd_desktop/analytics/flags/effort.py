"""Faults in all of a worker's answers: guessing, haste, and quality that has dropped."""

import numpy as np

from tcrowd_desktop.analytics.flags.flag import Fault, Flag
from tcrowd_desktop.analytics.pace import Pace
from tcrowd_desktop.analytics.references import References
from tcrowd_desktop.analytics.stats import ENOUGH, codes, mean_by, ratio
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, groups, sum_by

_LEAST_RUN = 2 * ENOUGH  # compared answers behind a verdict on a whole worker, or on a stretch of their work


def _excess(refs: References, rows: Ints) -> Floats:
    """Per worker: by how many standard errors these answers are wrong more often than the team's."""
    worker, usual, size = refs.table.worker[rows], refs.usual[rows], refs.table.n_workers
    return ratio(sum_by(worker, refs.wrong[rows] - usual, size), sum_by(worker, usual * (1 - usual), size) ** 0.5)


def _chance_agreement(refs: References, rows: Ints) -> Floats:
    """Per answer: how often it would match if it had been given without looking at the item."""
    question = refs.question[rows]
    choice, size = codes(np.tile(question, 2), np.concatenate([refs.table.value[rows], refs.value[rows]]))
    return np.bincount(choice[len(rows) :], minlength=size)[choice[: len(rows)]] / np.bincount(question)[question]


def _standard_ranks(refs: References, rows: Ints, values: Floats) -> Floats:
    """Each value's rough rank within its question, standardised within its worker."""
    ranks, (cell, size) = np.zeros(len(rows)), (refs.cells[0][rows], refs.cells[1])
    for own in filter(len, groups(refs.question[rows], refs.table.n_questions)):
        edges = np.quantile(values[own[:: len(own) // 2000 + 1]], np.linspace(0, 1, 33))
        ranks[own] = np.searchsorted(edges, values[own])
    ranks -= mean_by(cell, ranks, size)[cell]
    return ranks / np.sqrt(mean_by(cell, ranks**2, size)).clip(min=1e-9)[cell]


def _signal(refs: References, rows: Ints) -> tuple[Floats, Floats]:
    """Per answer: how far it follows the reference beyond chance, and how far a perfect one would."""
    averaged = (refs.averaged & refs.on_scale)[rows]
    shown, possible = np.zeros((2, len(rows)))
    voted, numbers = rows[~averaged], rows[averaged]
    chance = _chance_agreement(refs, voted)
    shown[~averaged], possible[~averaged] = ~refs.wrong[voted] - chance, refs.sure[voted] - chance
    given, reference = (_standard_ranks(refs, numbers, values[numbers]) for values in (refs.table.value, refs.value))
    # Rank correlation, scaled so that a guessed number varies as much as a guessed yes or no.
    shown[averaged], possible[averaged] = given * reference / 2, (reference != 0) / 2
    return shown, possible


def guessing(refs: References, whole: References, usable: Bools) -> list[Flag]:
    """The answers say next to nothing about the reference, where the team's do."""
    table = refs.table
    if np.count_nonzero(table.answers_per_worker) < 3:  # of two who disagree, only known values show who guesses
        usable = usable & ~np.isnan(table.fixed[table.task])
    rows = np.flatnonzero(usable)
    worse = _excess(refs, rows) > 2.5
    if not worse.any():
        return []
    worker, size = table.worker[rows], table.n_workers
    shown, possible = _signal(refs, rows)
    count, most = np.bincount(worker, minlength=size), sum_by(worker, possible, size)
    skill = ratio(sum_by(worker, shown, size), most)
    error = ratio(sum_by(worker, (shown - skill[worker] * possible) ** 2, size) ** 0.5, most)
    judged = (count >= _LEAST_RUN) & ~np.isnan(skill)
    if not judged.any():
        return []
    team = float(np.median(skill[judged]))
    flagged = judged & (skill < min(0.22, 0.35 * team)) & (skill + 2 * error < 0.65 * team)
    flags = []
    for k in np.flatnonzero(flagged & worse).tolist():
        own = whole.by_worker[k]
        reason = (
            f"{whole.wrong[own].mean():.0%} of {len(own):,} compared answers go against their reference, about as "
            f"many as by chance; for the team it is {whole.usual[own].mean():.0%}."
        )
        habit = "Many of your answers do not fit their item; look at each item before you answer."
        flags.append(Flag(k, Fault.GUESSING, reason, own[whole.wrong[own]], habit=habit))
    return flags


def too_fast(refs: References, pace: Pace, is_model: Bools) -> list[Flag]:
    """Under a quarter of the usual time, or under half of it with more mistakes."""
    timed = (pace.n_timed >= ENOUGH) & ~is_model
    if timed.sum() < 2:
        return []
    usual = float(np.median(pace.per_answer[timed]))
    share, worse = pace.per_answer / usual, _excess(refs, refs.rows) > 2.5
    flags = []
    for k in np.flatnonzero(timed & ((share < 0.25) | ((share < 0.5) & worse))).tolist():
        reason = (
            f"Takes {pace.per_answer[k]:.1f} s per answer over {pace.n_timed[k]:,} items, where the team takes "
            f"{usual:.1f} s{', and makes more mistakes' if worse[k] else ''}."
        )
        habit = "You answer very quickly; take the time to look at the whole item."
        flags.append(Flag(k, Fault.TOO_FAST, reason, np.flatnonzero(refs.table.worker == k), habit=habit))
    return flags


def _beyond_team(refs: References, time: Floats) -> Floats:
    """Per answer: its error, less the others' at about that time and the worker's own on that question.
    Work that gets harder for all is nobody's drop, and nor is a move to a question that the worker never did well."""
    used = refs.compared & refs.counted
    excess = refs.wrong - refs.usual
    period = np.searchsorted(np.quantile(time, np.arange(1, 8) / 8), time)
    own, size = codes(period, refs.table.worker)
    total, count = (sum_by(period, part, 8)[period] - sum_by(own, part, size)[own] for part in (excess * used, used))
    excess -= total / (count + _LEAST_RUN)
    cell, size = refs.cells
    return excess - mean_by(cell[refs.rows], excess[refs.rows], size)[cell]


def dropped(refs: References, time: Floats) -> list[Flag]:
    """The strongest split into earlier and later answers. Answers that share a time have no order."""
    if not np.ptp(time):
        return []
    excess, flags = _beyond_team(refs, time), []
    for worker, rows in enumerate(refs.by_worker):
        if len(rows) < 2 * _LEAST_RUN:
            continue
        rows = rows[np.argsort(time[rows], kind="stable")]
        n, least = len(rows), max(_LEAST_RUN, len(rows) // 20)
        cuts = np.flatnonzero(np.diff(time[rows]) > 0) + 1
        items = np.cumsum(np.diff(refs.table.item[rows], prepend=-1) != 0)  # one hard item is no drop
        fewest_items = np.minimum(items[cuts - 1], items[-1] - items[cuts - 1])
        cuts = cuts[(np.minimum(cuts, n - cuts) >= least) & (fewest_items >= ENOUGH)]
        if not len(cuts):
            continue
        running = np.cumsum(excess[rows])
        rise = (running[-1] - running[cuts - 1]) / (n - cuts) - running[cuts - 1] / cuts
        z = rise / np.sqrt(max(float(excess[rows].var()), 0.05) * (1 / cuts + 1 / (n - cuts)))
        best = z.argmax()
        earlier, later = np.split(rows, [cuts[best]])
        before, after = refs.wrong[earlier].mean(), refs.wrong[later].mean()
        bar = 3.7 + 0.25 * np.log2(max(n / 200, 1))  # a long record gives chance more places to cut
        if z[best] > bar and min(rise[best], after - before) >= 0.12:
            reason = (
                f"{before:.0%} of the first {len(earlier):,} compared answers go against their reference, "
                f"but {after:.0%} of the {len(later):,} since."
            )
            habit = "Your recent answers have more mistakes than your earlier ones."
            flags.append(Flag(worker, Fault.DROPPED, reason, later[refs.wrong[later]], habit=habit))
    return flags
