"""Answers compared with each other: Krippendorff's alpha, and pairs of answers to one task."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tcrowd_desktop.analytics.stats import codes, mean_by, ratio
from tcrowd_desktop.analytics.whole import WholeQuestions
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, sort_with_order, sum_by
from tcrowd_desktop.domain.questions import NOT_APPLICABLE
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.domain.tolerance import Tolerance

_MOST_PAIRS = 3_000_000  # past this, a seeded sample of the tasks stands for them all
_SAMPLE = 20_000  # answers that tell whether a question's numbers are mostly equal
_DOCUMENT_PAIRS = 3_000  # the same for alpha on documents, whose distances are slow


@dataclass(frozen=True, eq=False)
class AnswerPairs:
    """Every two counted answers to one task, as positions; the first has the lower worker index."""

    first: Ints
    second: Ints
    differ: Bools
    weight: Floats  # sums to one less than the task's answers, so that a crowded task does not drown the others

    def joined(self, head: Ints) -> AnswerPairs:
        """Between whole answers, which differ if any of their parts do."""
        pair, size = codes(head[self.first], head[self.second])
        one = np.zeros(size, int)
        one[pair] = np.arange(len(pair))
        differ = sum_by(pair, self.differ, size) > 0
        return AnswerPairs(head[self.first[one]], head[self.second[one]], differ, self.weight[one])

    def disagreement(self, index: Ints, size: int, shrinkage: float = 0) -> Floats:
        """The chance that two answers to one task differ, for each value of the per-answer `index`.
        `shrinkage` adds that many average comparisons, so that a single one does not make an item the hardest."""
        differing, count = (sum_by(index[self.first], part, size) for part in (self.weight * self.differ, self.weight))
        average = differing.sum() / max(count.sum(), 1e-9)
        return ratio(differing + shrinkage * average, np.where(count > 0, count + shrinkage, 0))


def pair_rows(table: AnswerTable, counted: Bools, most: int = _MOST_PAIRS) -> tuple[Ints, Ints, Floats]:
    """As in `AnswerPairs`: the first, the second and the weight."""
    size = np.bincount(table.task[counted], minlength=table.n_tasks)
    taken = size > 1
    if (size * (size - 1) // 2).sum() > most:
        shuffled = np.random.default_rng(0).permutation(np.flatnonzero(taken))
        cost = size[shuffled] * (size[shuffled] - 1) // 2
        taken[shuffled[np.cumsum(cost) - cost >= most]] = False
    rows = np.flatnonzero(counted & taken[table.task])
    rows = rows[sort_with_order(table.task[rows] * table.n_workers + table.worker[rows])[1]].astype(np.int32)
    later = np.cumsum(size * taken)[table.task[rows]] - np.arange(len(rows)) - 1
    first = np.repeat(rows, later)
    second = rows[np.arange(len(first)) + np.repeat(np.arange(1, len(rows) + 1) - (np.cumsum(later) - later), later)]
    return first, second, np.repeat(2 / size[table.task[rows]], later)


def answer_pairs(table: AnswerTable, counted: Bools, tolerances: Sequence[Tolerance]) -> AnswerPairs:
    first, second, weight = pair_rows(table, counted, _MOST_PAIRS)
    one, other = table.value[first], table.value[second]
    if any(each.relative for each in tolerances):  # the order of two workers must not matter
        swap = np.abs(one) > np.abs(other)
        one, other = np.where(swap, other, one), np.where(swap, one, other)
    return AnswerPairs(first, second, table.differ(table.question[first], one, other, tolerances), weight)


def estimated_numbers(table: AnswerTable, tolerances: Sequence[Tolerance]) -> Bools:
    """Per question: whether its answers are estimates. Copied or counted numbers are mostly equal."""
    estimated = table.numeric & np.array([bool(each.absolute or each.relative) for each in tolerances], bool)
    if estimated.any():
        sampled = table.item % (len(table) // (_SAMPLE * table.n_questions) + 1) == 0
        rows = np.flatnonzero(sampled & estimated[table.question] & (table.value != NOT_APPLICABLE))
        task, same = codes(table.task[rows])[0], codes(table.task[rows], table.value[rows])[0]
        others, equal = np.bincount(task)[task] - 1, np.bincount(same)[same] - 1
        paired = others > 0
        estimated &= ~(mean_by(table.question[rows][paired], equal[paired] / others[paired], table.n_questions) > 0.6)
    return estimated


def disagreements(task: Ints, value: Floats, level: str) -> tuple[float, float]:
    """Krippendorff's observed and expected disagreement, at the level "nominal", "ordinal" or "interval"."""
    unit = codes(task)[0]
    paired = np.bincount(unit)[unit] > 1
    (unit, n_units), value = codes(unit[paired]), value[paired]
    distinct, place, uses = np.unique(value, return_inverse=True, return_counts=True)
    if len(distinct) < 2:
        return 0, 0
    n, size = len(value), np.bincount(unit)
    if level == "nominal":
        vote = codes(unit, place)[0]
        within, overall = size**2 - sum_by(unit, np.bincount(vote)[vote] * 1.0, n_units), n**2 - (uses**2).sum()
    else:
        if level == "ordinal":  # the ordinal distance is the interval one between mid-ranks
            value = (np.cumsum(uses) - uses / 2)[place]
        value = (value - value.min()) / np.ptp(value)
        squares = sum_by(unit, (value - (sum_by(unit, value, n_units) / size)[unit]) ** 2, n_units)
        within, overall = size * squares, n**2 * value.var()
    return (within / (size - 1)).sum() / n, overall / (n - 1) / n


def _document_disagreements(own: AnswerTable) -> tuple[float, float]:
    """By the kind's distance, within tasks and between answers drawn at random."""
    first, second, _ = pair_rows(own, np.ones(len(own), bool), _DOCUMENT_PAIRS)
    if not len(first):
        return 0, 0
    drawn = np.random.default_rng(0).choice(np.union1d(first, second), (2, _DOCUMENT_PAIRS))
    observed, expected = (
        np.average(own.distance(own.question[a], own.value[a], own.value[b]), weights=weights)
        for a, b, weights in ((first, second, 1 / (own.answers_per_task[own.task[first]] - 1)), (*drawn, None))
    )
    return float(observed), float(expected)


def _question_disagreements(
    table: AnswerTable, q: int, rows: Ints, tolerance: Tolerance, estimated: bool
) -> tuple[float, float]:
    if (table.labelled[q] and not table.questions[q].codec.ordered) or (table.numeric[q] and not estimated):
        return disagreements(table.task[rows], table.value[rows], "nominal")
    rows = rows[table.value[rows] != NOT_APPLICABLE]  # it has no place on a scale
    if table.labelled[q] or table.numeric[q]:
        level = "ordinal" if table.labelled[q] or tolerance.relative else "interval"
        return disagreements(table.task[rows], table.value[rows], level)
    return _document_disagreements(table.where(rows))


def alphas(table: AnswerTable, counted: Bools, tolerances: Sequence[Tolerance], whole: WholeQuestions) -> Floats:
    """Per whole question, with its parts pooled. NaN without two answers to a task, or if all those are equal."""
    estimated = estimated_numbers(table, tolerances)
    found = [
        _question_disagreements(table, q, rows[counted[rows]], tolerances[q], estimated[q])
        for q, rows in enumerate(table.by_question)
    ]
    observed, expected = (sum_by(whole.of, part, len(whole)) for part in np.array(found, float).reshape(-1, 2).T)
    return 1 - ratio(observed, expected)
