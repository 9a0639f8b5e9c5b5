"""From whatever a method finds to a whole `Estimate`."""

import numpy as np

from tcrowd_desktop.domain.likelihood import Parameters
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.baselines.averaging import Averages
from tcrowd_desktop.inference.baselines.residuals import judge
from tcrowd_desktop.inference.baselines.voting import vote
from tcrowd_desktop.inference.em import Trace
from tcrowd_desktop.inference.error_model import estimate_from
from tcrowd_desktop.inference.estimate import Estimate
from tcrowd_desktop.inference.probabilities import LabelProbabilities
from tcrowd_desktop.inference.standard_scores import NumberEstimates
from tcrowd_desktop.inference.votes import Votes
from tcrowd_desktop.kinds.labels.posterior import TIE


def complete(
    table: AnswerTable,
    labels: LabelProbabilities | None = None,
    numbers: NumberEstimates | None = None,
    parameters: Parameters | None = None,
    trace: Trace | None = None,
) -> Estimate:
    """Labels that are left out go by majority vote, and numbers by the median."""
    labels = vote(table, Votes(table)) if labels is None else _with_unnamed_leaders(labels)
    if numbers is None:
        averages = Averages(table)
        numbers = averages.estimates(averages.median(averages.equal), averages.equal, is_median=True)
    return estimate_from(table, labels, numbers, *judge(table, labels, numbers), parameters or {}, trace or Trace())


def _with_unnamed_leaders(labels: LabelProbabilities) -> LabelProbabilities:
    """Where answers count against the labels that they name, list the first label that nobody named."""
    if not labels.n_unlisted.any():
        return labels
    ahead = labels.total(labels.probability > labels.rest[labels.task] + TIE)
    tasks = np.flatnonzero((ahead == 0) & (labels.n_unlisted > 0) & (np.diff(labels.start) > 0))
    if not len(tasks):
        return labels
    place = np.arange(len(labels.task)) - labels.start[labels.task]
    first_gap = labels.total(labels.label == place)[tasks].astype(np.int64)
    at = labels.start[tasks] + first_gap
    return LabelProbabilities(
        np.insert(labels.task, at, tasks),
        np.insert(labels.label, at, first_gap),
        np.insert(labels.probability, at, labels.rest[tasks]),
        labels.n_labels,
    )
