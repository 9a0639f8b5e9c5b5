"""Workers who copy each other.

Independent workers agree, beyond chance, by the product of their skills. Two good workers therefore agree well with
everybody, and two who copy agree only with each other. It takes a fourth worker, or gold, to tell these apart.

The model looks for such pairs too, in order to weigh their answers. A flag accuses someone, so it also needs
mistakes that the two have in common.
"""

import numpy as np
from scipy import sparse
from scipy.special import bdtr

from tcrowd_desktop.analytics.agreement import pair_rows
from tcrowd_desktop.analytics.flags.flag import P_VALUE, Fault, Flag
from tcrowd_desktop.analytics.references import References
from tcrowd_desktop.analytics.stats import ENOUGH, codes, mean_by, ratio
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, sum_by
from tcrowd_desktop.domain.table import AnswerTable

_ANSWERS, _ANSWERS_PER_PAIR = 100_000, 50  # past both, a sample of the items is enough to find the pairs
_LEAST_SHARE = 0.6  # of answers that the model takes to be copied

Copiers = dict[tuple[int, int], tuple[Ints, Ints]]  # by pair of workers: the answers of each to the tasks of both


def copiers(table: AnswerTable, counted: Bools, copying: sparse.csr_array) -> Copiers:
    """`copying` is the model's finding, which stands in for the test on skills."""
    enough = max(_ANSWERS, _ANSWERS_PER_PAIR * table.n_workers**2)
    sampled = counted & (np.random.default_rng(0).random(table.n_items) * len(table) < enough)[table.item]
    found: Copiers = {}
    for two in _too_close(table.where(sampled), copying):
        one, other = (np.flatnonzero(counted & (table.worker == worker)) for worker in two)
        _, first, second = np.intersect1d(table.task[one], table.task[other], True, True)
        found[two] = one[first], other[second]
    return found


def _too_close(table: AnswerTable, copying: sparse.csr_array) -> list[tuple[int, int]]:
    first, second, _ = pair_rows(table, np.ones(len(table), bool))
    pair, size = codes(table.worker[first].astype(np.int64) * table.n_workers + table.worker[second])
    same = table.value[first] == table.value[second]
    count, agreed = np.bincount(pair, minlength=size), sum_by(pair, same, size)
    has_third, outvoted = _third_opinions(table)
    mistakes, seen = sum_by(pair, same & outvoted[first], size), mean_by(pair, has_third[first], size)
    suspect = (count >= 2 * ENOUGH) & (mistakes >= 2) & (mistakes >= seen * np.maximum(count - agreed, 6))
    if not suspect.any():
        return []

    one, other = np.zeros((2, size), int)
    one[pair], other[pair] = table.worker[first], table.worker[second]
    value, n_values = codes(table.question, table.value)
    share = np.bincount(value, minlength=n_values)[value] / np.bincount(table.question)[table.question]
    chance = mean_by(pair, mean_by(table.question, share, table.n_questions)[table.question[first]], size)
    beyond, fixed = np.nan_to_num(ratio(agreed / count - chance, 1 - chance)), table.fixed[table.task]
    known = ~np.isnan(fixed)
    on_known = (table.value == fixed)[known] - share[known], 1 - share[known]
    gold = [sum_by(table.worker[known], part, table.n_workers) for part in on_known]
    expected = chance + (1 - chance) * _product_of_skills(one, other, beyond, count * (1 - chance), *gold)
    differed, due = count - agreed, (1 - expected).clip(0, 1)
    too_close = (differed <= 0.25 * due * count) & (bdtr(differed.astype(int), count, due) < P_VALUE)
    found = np.flatnonzero(suspect & (too_close | (copying[one, other] >= _LEAST_SHARE)))
    return list(zip(one[found].tolist(), other[found].tolist(), strict=True))


def _third_opinions(table: AnswerTable) -> tuple[Bools, Bools]:
    """Per answer that a second worker gave too: whether there is a known value or a further answer, and whether
    that value, or most of those answers, differ."""
    vote = codes(table.task, table.value)[0]
    alike = np.bincount(vote)[vote] - 2
    rest = table.answers_per_task[table.task] - 2
    known = ~np.isnan(table.fixed[table.task])
    return known | (rest > 0), np.where(known, table.value != table.fixed[table.task], 2 * alike < rest)


def _product_of_skills(
    one: Ints, other: Ints, beyond: Floats, weight: Floats, gold_shown: Floats, gold_possible: Floats
) -> Floats:
    """Per pair, with each skill measured on gold and on all other partners. A doubtful skill is taken high."""
    size = len(gold_shown)
    worker, partner = np.concatenate([one, other]), np.concatenate([other, one])
    beyond, weight = np.tile(beyond, 2), np.tile(weight, 2)
    skill, trust = np.full(size, np.sqrt(np.median(beyond).clip(0.05))), np.ones(len(beyond))
    for _ in range(20):
        shown, possible = trust * weight * beyond * skill[partner], trust * weight * skill[partner] ** 2
        all_shown, all_possible = (
            sum_by(worker, shown, size) + gold_shown,
            sum_by(worker, possible, size) + gold_possible,
        )
        apart = ((all_shown[worker] - shown + 1) / (all_possible[worker] - possible + 1)).clip(0, 1)
        product = apart * np.roll(apart, len(one))
        trust = 1 / (1 + (weight * (beyond - product).clip(min=0) ** 2 / 2) ** 2)  # copies must not set the skills
        skill = (skill + ((all_shown + 0.5) / (all_possible + 1)).clip(0.02, 1)) / 2
    return product[: len(one)]


def originals(table: AnswerTable, pairs: Copiers) -> Ints:
    """Per answer: its own position or, among equal answers of copiers, that of the first."""
    original = np.arange(len(table))
    for one, other in pairs.values():
        same = table.value[one] == table.value[other]
        first, second = original[one[same]], original[other[same]]
        original[first] = original[second] = np.minimum(first, second)
        original = original[original]
    return original


def shared_mistakes(refs: References, pairs: Copiers, lazy: set[int]) -> list[Flag]:
    """Two `lazy` workers agree by their favourite answer, and have a flag for that."""
    table, flags = refs.table, []
    for (a, b), (one, other) in pairs.items():
        same = table.value[one] == table.value[other]
        if (mistaken := same & refs.wrong[one]).any() and not {a, b} <= lazy:
            reason = (
                f"The two gave the same answer on {same.mean():.0%} of {len(same):,} tasks, far more than their skill "
                f"explains, so one probably copies the other. On {mistaken.sum():,} of those the reference is another."
            )
            flags.append(Flag(a, Fault.SHARED, reason, one[mistaken], partner=b))
            flags.append(Flag(b, Fault.SHARED, reason, other[mistaken], partner=a))
    return flags
