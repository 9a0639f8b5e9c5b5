"""Each answer's reference: the known value of its task, or else what the other workers' answers point to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tcrowd_desktop.analytics.agreement import AnswerPairs, estimated_numbers
from tcrowd_desktop.analytics.leave_one_out import Vote, mean_of_others
from tcrowd_desktop.analytics.stats import ENOUGH, codes, median_by
from tcrowd_desktop.analytics.whole import WholeQuestions
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, groups, sum_by
from tcrowd_desktop.domain.questions import NOT_APPLICABLE
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.domain.tolerance import Tolerance
from tcrowd_desktop.inference.estimate import Estimate

_LEAST_SURE = 0.6  # a vote that is less sure than this is no reference


@dataclass(frozen=True, eq=False)
class References:
    """Arrays have one entry per answer of `table`."""

    table: AnswerTable
    counted: Bools  # an excluded worker's answers get a reference, and are nobody's
    tolerances: Sequence[Tolerance]
    question: Ints
    value: Floats  # NaN where there is nothing to compare the answer with
    compared: Bools
    wrong: Bools
    sure: Floats  # the chance that the reference is right
    averaged: Bools  # whether the reference is a mean of numbers, and not the outcome of a vote
    on_gold: Bools  # whether the reference is gold that was not taken from this very answer

    @cached_property
    def rows(self) -> Ints:
        """The compared answers."""
        return np.flatnonzero(self.compared)

    @cached_property
    def by_worker(self) -> list[Ints]:
        """Each worker's compared answers, oldest first."""
        return [self.rows[own] for own in groups(self.table.worker[self.rows], self.table.n_workers)]

    @cached_property
    def cells(self) -> tuple[Ints, int]:
        """A number for each worker and question, and how many there are."""
        return codes(self.table.worker, self.question)

    @cached_property
    def on_scale(self) -> Bools:
        """Whether the answer and its reference are both labels or numbers."""
        return self.compared & (self.value != NOT_APPLICABLE) & (self.table.value != NOT_APPLICABLE)

    @cached_property
    def usual(self) -> Floats:
        """How often the team is wrong on this question, against a reference about as sure."""
        stratum = 4 * self.question + (self.sure >= 0.75) + (self.sure >= 0.9) + (self.sure >= 0.97)
        used, size = self.compared & self.counted, 4 * self.table.n_questions
        wrong, count = (sum_by(stratum, part, size).reshape(-1, 4) for part in (self.wrong & used, used))
        overall = wrong.sum(axis=1, keepdims=True) / count.sum(axis=1, keepdims=True).clip(min=1)
        return ((wrong + ENOUGH * overall) / (count + ENOUGH)).ravel()[stratum]

    def joined(self, whole: WholeQuestions, head: Ints) -> References:
        """For whole answers: the first part stands for all, and is wrong if any is. `question` is a whole one."""
        size = len(head)
        compared, wrong = (sum_by(head, part, size) > 0 for part in (self.compared, self.wrong))
        sure = np.exp(sum_by(head, np.log(self.sure.clip(min=1e-9)) * self.compared, size))
        question, on_gold = whole.of[self.question], self.on_gold & compared
        return replace(self, question=question, compared=compared, wrong=wrong, sure=sure, on_gold=on_gold)


def find_references(
    table: AnswerTable,
    estimate: Estimate,
    counted: Bools,
    original: Ints,
    made_known: Bools,
    pairs: Callable[[], AnswerPairs],
) -> References:
    """`original` is each answer's position, or that of the answer that it copies: a copy vouches for nothing."""
    tolerances, known = estimate.tolerances, table.fixed[table.task]
    voting, fixed = counted & (original == np.arange(len(table))), ~np.isnan(known)
    averaged = estimated_numbers(table, tolerances)[table.question]
    is_document = ~(table.labelled | table.numeric)[table.question]
    value, sure = np.full(len(table), np.nan), np.ones(len(table))

    # On an optional number, the vote is only on whether it applies.
    optional = np.array([question.optional for question in table.questions], bool)[table.question]
    if (voted := ~averaged | optional).any():
        given = _grouped(table, pairs()) if is_document.any() else table.value
        given, truth = (np.where(averaged & (each != NOT_APPLICABLE), 0, each) for each in (given, known))
        right = fixed.copy()
        right[fixed] = ~table.differ(table.question[fixed], given[fixed], truth[fixed], tolerances)
        vote = Vote(replace(table, value=given).where(voted), voting[voted])
        favoured, sure[voted], seconded = vote.of_others(right[voted], fixed[voted])
        # Long documents seldom agree whole, so an unsure vote stands, unless another worker gave the same.
        unsure, document = sure[voted] < _LEAST_SURE, is_document[voted] & (sure[voted] > 0)
        value[voted] = np.select([~unsure, document & seconded, document], [favoured, given[voted], favoured], np.nan)
    if averaged.any():
        own = table.where(averaged)
        is_number = own.value != NOT_APPLICABLE
        if not is_number.all():
            middle = np.nan_to_num(median_by(own.question[is_number], own.value[is_number], table.n_questions))
            own = replace(own, value=np.where(is_number, own.value, middle[own.question]))
        known_number = np.where(known[averaged] == NOT_APPLICABLE, np.nan, known[averaged])
        mean, within = mean_of_others(own, voting[averaged] & is_number, known_number, tolerances)
        applies = ~optional[averaged] | (value[averaged] == 0)
        value[averaged] = np.where(applies, mean, value[averaged])
        sure[averaged] *= np.where(applies, within, 1)

    value, sure = np.where(fixed, known, value[original]), np.where(fixed, 1, sure[original])
    value[~estimate.applies[table.task]] = np.nan
    wrong = table.differ(table.question, table.value, value, tolerances)
    compared, gold = ~np.isnan(value), np.zeros(table.n_tasks, bool)
    gold[table.known.task] = table.known.is_gold
    on_gold = gold[table.task] & compared & ~made_known
    return References(table, counted, tolerances, table.question, value, compared, wrong, sure, averaged, on_gold)


def _grouped(table: AnswerTable, pairs: AnswerPairs) -> Floats:
    """The values, with documents of one task that agree within tolerance made equal."""
    agree = ~pairs.differ & ~(table.labelled | table.numeric)[table.question[pairs.first]]
    value = table.value.copy()
    np.minimum.at(value, pairs.first[agree], table.value[pairs.second[agree]])
    np.minimum.at(value, pairs.second[agree], table.value[pairs.first[agree]])
    return value
