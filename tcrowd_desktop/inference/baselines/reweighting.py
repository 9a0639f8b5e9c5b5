"""CRH and CATD: weigh workers by their loss against the estimates, estimate with those weights, and repeat."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.special import chdtri

from tcrowd_desktop.domain.arrays import Floats, sum_by
from tcrowd_desktop.domain.likelihood import Iteration
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.baselines.averaging import Averages
from tcrowd_desktop.inference.baselines.completion import complete
from tcrowd_desktop.inference.baselines.voting import in_answers, vote
from tcrowd_desktop.inference.em import Run, iterate
from tcrowd_desktop.inference.estimate import Estimate
from tcrowd_desktop.inference.votes import Votes

TOLERANCE = 1e-4
LEAST_LOSS = 0.01  # per worker, so that no weight is infinite
SIGNIFICANCE = 0.05


class _Reweighting(ABC):
    by_median: bool

    def __init__(self, table: AnswerTable, run: Run) -> None:
        self._table, self._run = table, run
        self.votes, self.averages = Votes(table), Averages(table)
        self.worker = np.concatenate([self.votes.worker, self.averages.worker])
        self.count = table.answers_per_worker.clip(min=1)
        # A worker who once takes all the weight has no loss, and keeps it for good. So every fit starts level.
        level = np.ones(table.n_workers)
        self.weight = level if run.max_iterations else run.initial("weight", level)

    @abstractmethod
    def losses(self, wrong: Floats, miss: Floats) -> Floats:
        """Per answer, labels first."""

    @abstractmethod
    def weights(self, loss: Floats) -> Floats:
        """Per worker, from their summed loss."""

    def _numbers(self) -> Floats:
        average = self.averages.median if self.by_median else self.averages.mean
        return average(self.weight[self.averages.worker])

    def _wrong(self) -> Floats:
        """Per label answer. Tied labels share the win, so that their order favours no worker."""
        votes, n_tasks = self.votes, self._table.n_tasks
        probability = votes.posterior(in_answers(votes.task, self.weight[votes.worker], n_tasks))[0]
        top = np.zeros(n_tasks)
        np.maximum.at(top, votes.candidate_task, probability)
        leads = probability >= top[votes.candidate_task] * (1 - 1e-9)
        return 1 - leads[votes.candidate] / sum_by(votes.candidate_task, leads, n_tasks)[votes.task]

    def _advance(self) -> Iteration:
        losses = self.losses(self._wrong(), self.averages.misses(self._numbers()))
        weight = self.weights(sum_by(self.worker, losses, len(self.weight)) + LEAST_LOSS)
        # With a mean of one, a worker who joins later starts as an average one.
        old, self.weight = self.weight, weight / weight.mean() if len(weight) else weight
        return Iteration(-float(self.weight[self.worker] @ losses), float(np.abs(self.weight - old).max(initial=0)))

    def fit(self) -> Estimate:
        trace = iterate(self._advance, self._run, TOLERANCE)
        labels = vote(self._table, self.votes, self.weight[self.votes.worker])
        numbers = self.averages.estimates(self._numbers(), self.weight[self.averages.worker], self.by_median)
        return complete(self._table, labels, numbers, {"weight": self.weight}, trace)


class _Crh(_Reweighting):
    by_median = True

    def losses(self, wrong: Floats, miss: Floats) -> Floats:
        """A miss counts in standard deviations of its task's answers. Each kind's losses then average one."""
        deviation = self.averages.deviation
        distance = np.divide(np.abs(miss), deviation, out=np.zeros(len(miss)), where=deviation > 0)
        return np.concatenate([loss * len(loss) / (loss.sum() or 1) for loss in (wrong, distance)])

    def weights(self, loss: Floats) -> Floats:
        per_answer = loss / self.count
        return np.log(per_answer.sum() / per_answer).clip(min=1e-6)


class _Catd(_Reweighting):
    by_median = False

    def losses(self, wrong: Floats, miss: Floats) -> Floats:
        in_spreads = np.abs(miss) / self.averages.spread[self.averages.question]
        return np.concatenate([wrong, in_spreads.clip(max=1e30) ** 2])

    def weights(self, loss: Floats) -> Floats:
        """One over the upper confidence limit of the worker's variance."""
        return chdtri(self.count, 1 - SIGNIFICANCE / 2) / loss


def crh(table: AnswerTable, run: Run) -> Estimate:
    """Li et al., SIGMOD 2014."""
    return _Crh(table, run).fit()


def catd(table: AnswerTable, run: Run) -> Estimate:
    """Li et al., PVLDB 2014."""
    return _Catd(table, run).fit()
