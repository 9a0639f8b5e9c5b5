"""An `Estimate` from a method that knows only labels and numbers, and treats all questions together."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Ints, groups
from tcrowd_desktop.domain.likelihood import Parameters, Posterior
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.domain.tasks import TaskIndex
from tcrowd_desktop.domain.tolerance import Tolerance
from tcrowd_desktop.inference.em import Trace
from tcrowd_desktop.inference.estimate import Estimate, Quality, conclude
from tcrowd_desktop.inference.probabilities import LabelProbabilities
from tcrowd_desktop.inference.standard_scores import NumberEstimates
from tcrowd_desktop.kinds.constants import CONSTANTS
from tcrowd_desktop.kinds.labels.posterior import label_posterior, listed
from tcrowd_desktop.kinds.numbers.posterior import normal_posterior

_MOST_LISTED = 50


class ErrorModel(Protocol):
    """How each worker errs on each task. An index past the last worker stands for a newcomer."""

    def accuracy(self, worker: Ints, tasks: Ints) -> Floats:
        """The chance of a right label."""

    def variance(self, worker: Ints, tasks: Ints) -> Floats:
        """The variance of a number, in its unit."""


def estimate_from(
    table: AnswerTable,
    labels: LabelProbabilities,
    numbers: NumberEstimates,
    quality: Quality,
    errors: ErrorModel,
    parameters: Parameters,
    trace: Trace,
) -> Estimate:
    item, question = table.tasks.split(labels.task)
    posteriors: list[Posterior] = []
    for q, rows in enumerate(groups(question, table.n_questions)):
        asked, own = table.questions[q], table.tasks.of_question(q)
        count = table.answers_per_task[own].astype(float)
        if table.numeric[q]:
            tolerance = Tolerance(asked.tolerance or CONSTANTS.tolerance_in_spreads * float(numbers.spread[q]))
            mean, deviation, scale = numbers.mean[own], np.sqrt(numbers.variance[own]), np.ones(table.n_items)
            variance = partial(_on_question, errors.variance, table.tasks, q)
            posteriors.append(normal_posterior(asked, mean, deviation, tolerance, count, scale, variance))
        else:
            width = min(int(np.bincount(item[rows]).max(initial=1)), _MOST_LISTED)
            label, probability = listed(item[rows], labels.label[rows], labels.probability[rows], table.n_items, width)
            accuracy = partial(_on_question, errors.accuracy, table.tasks, q)
            posteriors.append(label_posterior(asked, label, probability, count, accuracy))
    return conclude(table, tuple(posteriors), quality, parameters, trace)


def _on_question(of: Callable[[Ints, Ints], Floats], tasks: TaskIndex, q: int, workers: Ints, items: Ints) -> Floats:
    return of(workers, tasks.task(items, q))
