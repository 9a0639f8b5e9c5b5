"""ZenCrowd (Demartini, Difallah and Cudré-Mauroux, 2012): one accuracy per worker, by EM."""

import numpy as np

from tcrowd_desktop.domain.arrays import sum_by
from tcrowd_desktop.domain.likelihood import Iteration
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.baselines.completion import complete
from tcrowd_desktop.inference.baselines.voting import USUAL_ACCURACY, log_odds
from tcrowd_desktop.inference.em import Run, iterate
from tcrowd_desktop.inference.estimate import Estimate
from tcrowd_desktop.inference.probabilities import LabelProbabilities
from tcrowd_desktop.inference.votes import Votes

PRIOR_ANSWERS = 2.0  # at the usual accuracy, so that nobody is perfect
TOLERANCE = 1e-4


class OneCoin:
    def __init__(self, table: AnswerTable, run: Run) -> None:
        self._votes, self._given = (votes := Votes(table)), np.bincount(votes.worker, minlength=table.n_workers)
        self.accuracy = run.initial("accuracy", np.full(table.n_workers, USUAL_ACCURACY))
        self._expect()

    def _expect(self) -> float:
        votes, accuracy = self._votes, self.accuracy[self._votes.worker]
        evidence = log_odds(accuracy, votes.n_labels)
        self._probability, log_normaliser = votes.posterior(evidence)
        prior = USUAL_ACCURACY * np.log(self.accuracy) + (1 - USUAL_ACCURACY) * np.log1p(-self.accuracy)
        return log_normaliser + float((np.log(accuracy) - evidence).sum() + PRIOR_ANSWERS * prior.sum())

    def advance(self) -> Iteration:
        right = sum_by(self._votes.worker, self._probability[self._votes.candidate], len(self._given))
        old, self.accuracy = self.accuracy, (right + PRIOR_ANSWERS * USUAL_ACCURACY) / (self._given + PRIOR_ANSWERS)
        return Iteration(self._expect(), float(np.abs(self.accuracy - old).max(initial=0)))

    def probabilities(self) -> LabelProbabilities:
        return self._votes.probabilities(self._probability)


def fit(table: AnswerTable, run: Run) -> Estimate:
    model = OneCoin(table, run)
    trace = iterate(model.advance, run, TOLERANCE)
    return complete(table, model.probabilities(), None, {"accuracy": model.accuracy}, trace)
