"""When a task needs no more answers."""

from dataclasses import dataclass

import numpy as np

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, sum_by
from tcrowd_desktop.domain.likelihood import Posterior
from tcrowd_desktop.domain.table import AnswerTable, Pairs
from tcrowd_desktop.inference.dependence import vote_shares
from tcrowd_desktop.inference.estimate import Estimate

_LEAST_ERROR_DROP = 0.01
_MOST_DOUBT_LEFT = 0.8
_NEWCOMER_ANSWERS = 10
_MOST_WORKERS = 50  # the best of a larger team


def _rule(table: AnswerTable, name: str) -> np.ndarray:
    return table.per_task(np.array([getattr(question, name) for question in table.questions]))


@dataclass(frozen=True, eq=False)
class Rule:
    """The stop rule of some tasks."""

    target: Floats
    min_answers: Ints

    @classmethod
    def of(cls, table: AnswerTable, tasks: Ints | slice) -> Rule:
        return cls(_rule(table, "target")[tasks], _rule(table, "min_answers")[tasks])

    def met(self, confidence: Floats, answers: Ints | Floats) -> Bools:
        return (confidence >= self.target) & (answers >= self.min_answers)


def independent_answers(table: AnswerTable, estimate: Estimate) -> Ints | Floats:
    """Per task: its answers, with copies counted once."""
    if not estimate.copying.nnz:
        return table.answers_per_task
    return sum_by(table.task, vote_shares(table, estimate.copying), table.n_tasks).round()


def settled(table: AnswerTable, estimate: Estimate) -> Bools:
    """It includes the tasks that the operator has fixed or accepted a prediction for, and those that do not apply."""
    sure = Rule.of(table, slice(None)).met(estimate.confidence, independent_answers(table, estimate))
    return sure | ~np.isnan(table.fixed) | ~estimate.applies | table.predicted


def room(table: AnswerTable, pending: Pairs) -> Ints:
    """Per task: how many more answers may be asked for. Open hand-outs count toward the cap."""
    return _rule(table, "max_answers") - table.answers_per_task - np.bincount(pending.task, minlength=table.n_tasks)


def futile(table: AnswerTable, estimate: Estimate, tasks: Ints, team: Bools) -> Bools:
    """For each of `tasks`: whether all the answers that the team could still give would neither settle it nor make
    its value much better."""
    workers = np.flatnonzero(team)
    workers = workers[np.argsort(-estimate.quality.value[workers], kind="stable")[:_MOST_WORKERS]]
    has_newcomer = (table.answers_per_worker[team] < _NEWCOMER_ANSWERS).any()  # who may be better than the rest
    if has_newcomer or not len(workers) or not len(tasks):
        return np.zeros(len(tasks), bool)
    # What each worker's answer to each question is worth, beside the best worker's.
    relative, best = np.zeros((table.n_workers, table.n_questions)), np.zeros(table.n_questions, int)
    for q, posterior in enumerate(estimate.posteriors):
        weight = posterior.weight(workers, 0 * workers)
        relative[workers, q], best[q] = weight / max(float(weight.max()), 1e-300), workers[weight.argmax()]
    used = relative[table.worker, table.question]
    if estimate.copying.nnz:
        used += (estimate.copying @ relative)[table.worker, table.question]
        used *= vote_shares(table, estimate.copying)
    question = table.tasks.question(tasks)
    left = (relative.sum(axis=0)[question] - sum_by(table.task, used, table.n_tasks)[tasks]).clip(min=0)
    left = np.minimum(left, room(table, Pairs())[tasks])

    def helps(posterior: Posterior, items: Ints, worker: Ints, count: Floats, target: Floats) -> Floats:
        weight = count * posterior.weight(worker, items, (count / 2).astype(int))
        confidence, doubt_left = posterior.confirmed(items, weight)
        better = (posterior.error_drop(items, weight) > _LEAST_ERROR_DROP) & (doubt_left < _MOST_DOUBT_LEFT)
        return (better | (confidence >= target)).astype(float)

    return estimate.by_question(helps, tasks, best[question], left, Rule.of(table, tasks).target) == 0
