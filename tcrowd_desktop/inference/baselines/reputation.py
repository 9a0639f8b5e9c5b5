"""The MAP rule of Tarable et al. (2015): a vote weighed by the error rate of the worker's reputation class."""

import numpy as np

from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.baselines.completion import complete
from tcrowd_desktop.inference.baselines.voting import log_odds, team_accuracy
from tcrowd_desktop.inference.em import Run
from tcrowd_desktop.inference.estimate import Estimate
from tcrowd_desktop.inference.votes import Votes

_LEAST_ERROR = 1e-6


def fit(table: AnswerTable, run: Run) -> Estimate:
    """A worker without a class counts as the team's average, so with no classes this is majority vote."""
    votes = Votes(table)
    accuracy = team_accuracy(table, votes)
    if table.class_error is not None:
        group = 0 if table.item_group is None else table.item_group[table.item[votes.rows]]
        error = table.class_error[votes.worker, group].clip(_LEAST_ERROR, 1 - _LEAST_ERROR)
        accuracy = np.where(np.isnan(error), accuracy, 1 - error)
    return complete(table, votes.probabilities(votes.posterior(log_odds(accuracy, votes.n_labels))[0]))
