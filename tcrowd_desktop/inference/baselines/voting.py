"""Weighted votes, as probabilities."""

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Ints, sum_by
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.probabilities import LabelProbabilities
from tcrowd_desktop.inference.votes import Votes

USUAL_ACCURACY = 0.75  # assumed until answers say otherwise
_PRIOR_ANSWERS = 6.0
_LEAST_EDGE = 0.05  # over guessing, so that a vote always counts for its label


def log_odds(accuracy: Floats, n_labels: Ints) -> Floats:
    """What an answer lends its label, when mistakes fall evenly on the other labels."""
    return np.log(accuracy * (n_labels - 1) / (1 - accuracy))


def team_accuracy(table: AnswerTable, votes: Votes) -> Floats:
    """Per label answer: the accuracy at which equal workers would agree as often as they do on its question."""
    question, n_labels = table.question[votes.rows], table.n_labels
    others = table.answers_per_task[votes.task] - 1
    agreeing = (np.bincount(votes.candidate)[votes.candidate] - 1) / others.clip(min=1)
    usual = USUAL_ACCURACY**2 + (1 - USUAL_ACCURACY) ** 2 / (n_labels - 1)
    agreement = (sum_by(question, agreeing, table.n_questions) + _PRIOR_ANSWERS * usual) / (
        sum_by(question, others > 0, table.n_questions) + _PRIOR_ANSWERS
    )
    edge = np.sqrt(((agreement - 1 / n_labels) * (1 - 1 / n_labels)).clip(min=_LEAST_EDGE**2))
    return (1 / n_labels + edge)[question]


def in_answers(task: Ints, weight: Floats, n_tasks: int) -> Floats:
    """Weights of any scale, rescaled on each task to sum to the number of equal answers that they are worth."""
    size = sum_by(task, np.abs(weight), n_tasks)[task]
    share = np.divide(weight, size, out=np.ones(len(task)), where=size > 0)
    scaled = share / sum_by(task, share**2, n_tasks)[task]
    return np.where(size > 0, scaled, 1)


def vote(table: AnswerTable, votes: Votes, weight: Floats | None = None) -> LabelProbabilities:
    """The label with most weight wins. Its probability is not its share of the vote, by which one answer is certain."""
    evidence = log_odds(team_accuracy(table, votes), votes.n_labels)
    if weight is not None:
        evidence *= in_answers(votes.task, weight, table.n_tasks)
    return votes.probabilities(votes.posterior(evidence)[0])
