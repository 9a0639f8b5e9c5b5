"""What every method returns."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from tcrowd_desktop.domain.accuracy import Accuracy
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, Objects, groups
from tcrowd_desktop.domain.conditions import applying
from tcrowd_desktop.domain.encoding import Documents
from tcrowd_desktop.domain.likelihood import Parameters, Posterior
from tcrowd_desktop.domain.questions import whole_questions
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.domain.tolerance import Tolerance
from tcrowd_desktop.inference.content.evidence import Evidence
from tcrowd_desktop.inference.dependence import copies_among
from tcrowd_desktop.inference.em import Trace
from tcrowd_desktop.inference.probabilities import LabelProbabilities
from tcrowd_desktop.inference.spot_checks import measured_accuracy


@dataclass(frozen=True, eq=False)
class Quality:
    """Per worker: the chance that an answer is right, with a 95% interval."""

    value: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Estimate:
    """Arrays have an entry per task. Gold, decisions and spot checks fix their tasks here, but not in `posteriors`."""

    table: AnswerTable
    posteriors: tuple[Posterior, ...]  # per question
    value: Floats  # NaN without an answer or a fixed value, and where the task does not apply
    confidence: Floats
    low: Floats  # of a 95% interval; NaN where values have no order
    high: Floats
    tied: Bools
    applies: Bools  # false where a condition rules the task out
    documents: Objects  # the table's, followed by the merged ones; `value` indexes these
    before_checks: Floats  # per spot check of the table: the value that its task had without it
    quality: Quality
    copying: sparse.csr_array  # workers by workers: the share of their answers that is copied
    parameters: Parameters  # for a warm start
    trace: Trace
    evidence: Evidence | None = None  # from content and models; `posteriors` include it

    @cached_property
    def tolerances(self) -> tuple[Tolerance, ...]:
        """Per question."""
        return tuple(posterior.tolerance for posterior in self.posteriors)

    @cached_property
    def labels(self) -> LabelProbabilities:
        return LabelProbabilities.of_posteriors(self.table, self.posteriors)

    @cached_property
    def accuracy(self) -> tuple[Accuracy, ...]:
        """Per question. The parts of a question all have the accuracy of the whole, which is right if they all are."""
        table, checks = self.table, self.table.spot_checks
        sampled, right = np.zeros((2, table.n_tasks), bool)
        sampled[table.sampled_checks] = True
        question = table.tasks.question(checks.task)
        right[checks.task] = ~table.differ(question, self.before_checks, checks.value, self.tolerances, self.documents)
        has_result, found = (table.answers_per_task > 0) & self.applies, dict[int, Accuracy]()
        for _, parts in whole_questions(table.questions):
            answered, checked, fixed, is_right = (
                table.tasks.grid(each)[:, parts].all(axis=1)
                for each in (has_result, sampled & has_result, ~np.isnan(table.fixed), right)
            )
            confidence = np.prod([self.posteriors[q].confidence for q in parts], axis=0)
            unfixed = confidence[answered & ~fixed]
            measured = measured_accuracy(confidence[checked], is_right[checked], unfixed, int(answered.sum()))
            found |= dict.fromkeys(parts, measured)
        return tuple(found[q] for q in range(table.n_questions))

    def with_posteriors(self, table: AnswerTable, posteriors: tuple[Posterior, ...]) -> Estimate:
        """The same fit of the workers, concluded afresh."""
        concluded = conclude(table, posteriors, self.quality, self.parameters, self.trace, self.copying)
        return replace(concluded, evidence=self.evidence)

    def with_evidence(self, evidence: Evidence | None) -> Estimate:
        """For an estimate that rests on the answers alone."""
        if evidence is None:
            return self
        posteriors = evidence.applied(self.table, self.posteriors)
        aided = replace(self, evidence=evidence).with_posteriors(self.table, posteriors)
        if not (rise := evidence.underrating(self.table, posteriors, aided.value)).any():
            return aided
        ends = self.quality.value, self.quality.low, self.quality.high
        return replace(aided, quality=Quality(*((each + rise).clip(max=1 - 1e-3) for each in ends)))

    @cached_property
    def predictions(self) -> tuple[Floats, Floats]:
        """Per task: what content and models say without its own answers, or NaN, and their confidence."""
        if self.evidence is None:
            return np.full(self.table.n_tasks, np.nan), np.full(self.table.n_tasks, np.nan)
        return self.evidence.predictions(self.table, self.value)

    def by_question(self, function: Callable[..., Floats], tasks: Ints, *per_task: np.ndarray) -> Floats:
        """`function(posterior, items, *arrays)` for each question's share of `tasks`, put together in their order."""
        item, question = self.table.tasks.split(tasks)
        if len(self.posteriors) == 1:
            return np.asarray(function(self.posteriors[0], item, *per_task), float)
        result = None
        for posterior, rows in zip(self.posteriors, groups(question, len(self.posteriors)), strict=True):
            if len(rows) or result is None:
                found = np.asarray(function(posterior, item[rows], *(each[rows] for each in per_task)))
                result = np.empty((*found.shape[:-1], len(tasks))) if result is None else result
                result[..., rows] = found
        return np.zeros(0) if result is None else result

    def answer_accuracy(self, workers: Ints | int, tasks: Ints) -> Floats:
        """The chance that each worker's answer to each task is right. One past the last worker is a newcomer."""
        workers = np.broadcast_to(workers, tasks.shape)
        return self.by_question(lambda posterior, items, own: posterior.accuracy(own, items), tasks, workers)

    def answer_weight(
        self, workers: Ints | int, tasks: Ints, awaited: Ints | int = 0, error_factor: Floats | float = 1.0
    ) -> Floats:
        """`Posterior.weight`, which is next to nothing for a copy of an answer that the task has."""
        workers, awaited, error_factor = (
            np.broadcast_to(each, tasks.shape) for each in (workers, awaited, error_factor)
        )
        weight = self.by_question(
            lambda posterior, items, own, *rest: posterior.weight(own, items, *rest),
            tasks,
            workers,
            awaited,
            error_factor,
        )
        return weight * (1 - copies_among(self.table, self.copying, tasks, workers)).clip(min=0)


def conclude(
    table: AnswerTable,
    posteriors: tuple[Posterior, ...],
    quality: Quality,
    parameters: Parameters,
    trace: Trace,
    copying: sparse.csr_array | None = None,
) -> Estimate:
    """From the posteriors to values, confidence and intervals."""
    value, confidence, low, high = np.empty((4, table.n_tasks))
    tied, ordered, documents = np.zeros(table.n_tasks, bool), [], None
    for q, posterior in enumerate(posteriors):
        own, best = table.tasks.of_question(q), posterior.value
        if best.dtype == object:
            documents = documents or Documents(table.documents)
            best = np.array([documents.index(each) if isinstance(each, str) else each for each in best], float)
        value[own], confidence[own], tied[own] = best, posterior.confidence, posterior.tied
        low[own], high[own] = posterior.low, posterior.high
        ordered.append(table.questions[q].codec.ordered)
    blank, fixed = table.answers_per_task == 0, np.flatnonzero(~np.isnan(table.fixed))
    value[blank] = low[blank] = high[blank] = np.nan
    before_checks = value[table.spot_checks.task]
    value[fixed], confidence[fixed], tied[fixed] = table.fixed[fixed], 1, False
    low[fixed] = high[fixed] = np.where(np.array(ordered, bool)[table.tasks.question(fixed)], value[fixed], np.nan)
    if len(table.accepted.task):
        standing = table.predicted[table.accepted.task]
        own_tasks = table.accepted.task[standing]
        value[own_tasks], confidence[own_tasks] = table.accepted.value[standing], table.accepted.confidence[standing]
    applies = applying(table, value)
    if not applies.all():
        value[~applies] = low[~applies] = high[~applies] = np.nan
        confidence[~applies], tied[~applies] = 1, False
    return Estimate(
        table=table,
        posteriors=posteriors,
        value=value,
        confidence=confidence,
        low=low,
        high=high,
        tied=tied & ~blank,
        applies=applies,
        documents=documents.texts() if documents else table.documents,
        before_checks=before_checks,
        quality=quality,
        copying=sparse.csr_array((table.n_workers, table.n_workers)) if copying is None else copying,
        parameters=parameters,
        trace=trace,
    )
