"""GLAD (Whitehill et al., 2009): the log odds of a right answer are the worker's ability times the task's ease."""

import numpy as np
from scipy.special import expit

from tcrowd_desktop.domain.arrays import Floats, Ints, sum_by
from tcrowd_desktop.domain.likelihood import Iteration
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.baselines.completion import complete
from tcrowd_desktop.inference.em import Run, iterate
from tcrowd_desktop.inference.estimate import Estimate
from tcrowd_desktop.inference.votes import Votes

PRIOR_MEAN = 1.0  # of ability and of log ease; both priors are normal with variance 1
TOLERANCE = 1e-3
_LONGEST_STEP = 0.5


class _Model:
    def __init__(self, table: AnswerTable, run: Run) -> None:
        self.votes = Votes(table)
        self._log_others = np.log(self.votes.n_labels - 1)
        self._answered = np.flatnonzero(np.bincount(self.votes.task))
        self.ability = run.initial("ability", np.full(table.n_workers, PRIOR_MEAN))
        self.log_ease = run.initial("log_ease", np.full(table.n_tasks, PRIOR_MEAN))
        self._expect()

    def _log_odds(self) -> tuple[Floats, Floats]:
        """Per answer: the log odds that it is right, and its task's ease."""
        ease = np.exp(self.log_ease)[self.votes.task]
        return self.ability[self.votes.worker] * ease, ease

    def _expect(self) -> float:
        log_odds = self._log_odds()[0]
        self.probability, log_normaliser = self.votes.posterior(log_odds + self._log_others)
        self._right = self.probability[self.votes.candidate]
        log_wrong = -log_odds.clip(min=0) - np.log1p(np.exp(-np.abs(log_odds))) - self._log_others
        priors = ((self.ability - PRIOR_MEAN) ** 2).sum() + ((self.log_ease - PRIOR_MEAN) ** 2).sum()
        return log_normaliser + float(log_wrong.sum() - priors / 2)

    def _scored(self, old: Floats, index: Ints, log_odds: Floats, rate: Floats) -> Floats:
        """One Fisher scoring step; `rate` is the slope of each answer's log odds in its parameter."""
        accuracy = expit(log_odds)
        slope = sum_by(index, (self._right - accuracy) * rate, len(old)) - (old - PRIOR_MEAN)
        information = sum_by(index, accuracy * (1 - accuracy) * rate**2, len(old)) + 1
        # Where the fit is far off, the true curvature is larger by about the slope; without it the steps swing.
        return old + (slope / (information + np.abs(slope))).clip(-_LONGEST_STEP, _LONGEST_STEP)

    def _rescale(self) -> None:
        """Ability and ease trade off exactly, which single steps crawl along: go to where the priors want them."""
        size, ease = self.ability @ self.ability, self.log_ease[self._answered]
        shift = ((ease - PRIOR_MEAN).sum() - size + PRIOR_MEAN * self.ability.sum()) / (len(ease) + 2 * size + 1)
        self.ability = self.ability * np.exp(shift)
        self.log_ease[self._answered] -= shift

    def advance(self) -> Iteration:
        old = self.ability
        self.ability = self._scored(old, self.votes.worker, *self._log_odds())
        log_odds = self._log_odds()[0]
        self.log_ease = self._scored(self.log_ease, self.votes.task, log_odds, log_odds)
        self._rescale()
        return Iteration(self._expect(), float(np.abs(self.ability - old).max(initial=0)))


def fit(table: AnswerTable, run: Run) -> Estimate:
    model = _Model(table, run)
    trace = iterate(model.advance, run, TOLERANCE)
    parameters = {"ability": model.ability, "log_ease": model.log_ease}
    return complete(table, model.votes.probabilities(model.probability), None, parameters, trace)
