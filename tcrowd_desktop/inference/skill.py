"""One skill per worker, shared by all questions and kinds.

Equation 1: level = question + worker + (worker on this question) + (worker on this group of items) + reputation.
Each term has a normal prior, so this is a linear mixed model, fitted by Fisher scoring.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from tcrowd_desktop.domain.arrays import Floats, Ints, looked_up, sum_by
from tcrowd_desktop.domain.likelihood import Parameters
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.kinds.constants import CONSTANTS as C

_LARGEST_STEP = 1.0


class Skills:
    """The units of all questions stand in a row: each is a worker, a question and a group."""

    def __init__(self, table: AnswerTable, units: tuple[Ints, Ints, Ints], chance: Floats, start: Parameters) -> None:
        """`chance` is per question: how often a guess is right."""
        self._units = worker, question, group = units
        self._n_workers, self._n_questions, self._class_error = table.n_workers, table.n_questions, table.class_error
        self._n_groups = 1 if table.item_group is None else int(start.get("n_groups", table.item_group.max() + 1))
        self._chance = start.get("chance", chance)
        self._prior_mean, self._prior_information = _earlier_record(table)
        self._pairs, self._pair = np.unique(worker * table.n_questions + question, return_inverse=True)
        self._cells, self._cell = np.unique(worker * self._n_groups + group, return_inverse=True)
        self.question = start.get("question", np.full(table.n_questions, C.usual_level))
        self.worker = self._prior_mean.copy()
        self.worker[: len(start.get("worker", ()))] = start.get("worker", np.zeros(0))[: table.n_workers]
        self.interaction, self.group = (
            looked_up(start[f"{name}_keys"], start[name], keys) if name in start else np.zeros(len(keys))
            for name, keys in (("interaction", self._pairs), ("group", self._cells))
        )
        self._usual = np.array([C.worker_variance, C.interaction_variance, C.group_variance])
        self._usual[1:] *= [table.n_questions > 1, self._n_groups > 1]
        self.variances = start.get("variances", self._usual)
        self.information = np.zeros(table.n_workers)  # about each worker's term, from the answers
        self.information[: len(start.get("information", ()))] = start.get("information", np.zeros(0))[: table.n_workers]

    def parameters(self) -> Parameters:
        names = ("question", "worker", "interaction", "group", "variances", "information")
        keys = {"interaction_keys": self._pairs, "group_keys": self._cells, "n_groups": np.array(self._n_groups)}
        return {name: getattr(self, name) for name in names} | keys | {"chance": self._chance}

    def levels(self) -> Floats:
        """Per unit."""
        worker, question, group = self._units
        own = self.worker[worker] + self.interaction[self._pair] + self.group[self._cell]
        return self.question[question] + own + self._reputation(worker, question, group)

    def level_of(self, worker: Ints, question: Ints, group: Ints) -> Floats:
        """For any combinations. A worker past the last is a newcomer."""
        level = self.question[question] + np.append(self.worker, 0)[worker] + self._reputation(worker, question, group)
        level += looked_up(self._pairs, self.interaction, worker * self._n_questions + question)
        return level + looked_up(self._cells, self.group, worker * self._n_groups + group)

    def _reputation(self, worker: Ints, question: Ints, group: Ints) -> Floats:
        """How far a worker's class is from the usual level, so that their error rate starts as the class's."""
        if self._class_error is None:
            return np.zeros(len(worker))
        errors = np.vstack([self._class_error, np.full(self._class_error.shape[1], np.nan)])
        error = errors[worker, group.clip(max=errors.shape[1] - 1)] / (1 - self._chance[question])
        return np.nan_to_num(logit(1 - error.clip(0.003, 0.9)) - C.usual_level)

    def m_step(self, scores: Sequence[tuple[Floats, Floats]]) -> None:
        """`scores` has each likelihood's slopes and information, in the order of the units."""
        slope, information = (np.concatenate(part) for part in zip(*scores, strict=True))
        worker, question = np.divmod(self._pairs, self._n_questions)
        of_worker, of_interaction, of_group = self.variances
        information = information + np.abs(slope) / _LARGEST_STEP  # or a guesser's level would swing for ever
        step = slope / (information + 1e-9)
        wanted = self.levels() + step - self._reputation(*self._units)
        per_pair = sum_by(self._pair, information, len(worker)) + 1e-12
        precision = 1 / (1 / per_pair + of_interaction)
        self.information = sum_by(worker, precision, self._n_workers)
        prior = 1 / of_worker + self._prior_information
        learned = self.information / (self.information + prior)
        for _ in range(3):
            mean = sum_by(self._pair, information * (wanted - self.group[self._cell]), len(worker)) / per_pair
            pull = sum_by(question, precision * (mean - self.worker[worker] - C.usual_level), self._n_questions)
            weight = sum_by(question, precision, self._n_questions) + 1 / C.question_variance
            self.question = C.usual_level + pull / weight
            pull = sum_by(worker, precision * (mean - self.question[question]), self._n_workers)
            self.worker = (pull + prior * self._prior_mean) / (self.information + prior)
            # What all workers share belongs to the questions. Moving it there at once saves many iterations.
            common = (self.worker - self._prior_mean).sum() / (learned.sum() + of_worker / C.question_variance)
            self.worker, self.question = self.worker - common * learned, self.question + common
            left = mean - self.question[question] - self.worker[worker]
            self.interaction = of_interaction * precision * left
            left = wanted - (self.question[question] + self.worker[worker] + self.interaction)[self._pair]
            per_cell = sum_by(self._cell, information, len(self._cells))
            self.group = of_group * sum_by(self._cell, information * left, len(per_cell)) / (of_group * per_cell + 1)
        owner = self._cells // self._n_groups
        determined = (
            learned.sum(),
            (of_interaction * precision) @ (1 - 1 / np.bincount(worker)[worker]),
            (of_group * per_cell / (of_group * per_cell + 1)) @ (1 - 1 / np.bincount(owner)[owner]),
        )
        squares = [each @ each for each in (self.worker - self._prior_mean, self.interaction, self.group)]
        # MacKay's update: the sum of squares over the number of effects that the answers determine.
        prior_squares = C.variance_prior_effects * self._usual
        self.variances = ((squares + prior_squares) / (np.array(determined) + C.variance_prior_effects)).clip(max=4)

    def worker_deviation(self) -> Floats:
        """The standard error of each worker's term."""
        return (self.information + self._prior_information + 1 / max(self.variances[0], 1)) ** -0.5


def _earlier_record(table: AnswerTable) -> tuple[Floats, Floats]:
    """The prior mean of each worker's term, and the information behind it, from their record in an earlier project."""
    record = table.prior_record
    if record is None:
        return np.zeros(table.n_workers), np.zeros(table.n_workers)
    accuracy, count = np.nan_to_num(record[:, 0], nan=0.5).clip(0.02, 0.98), np.nan_to_num(record[:, 1])
    information = count * accuracy * (1 - accuracy)
    usual = logit(accuracy) @ (count > 0) / max(np.count_nonzero(count), 1)
    return (logit(accuracy) - usual) * information / (information + 1 / C.worker_variance), information
