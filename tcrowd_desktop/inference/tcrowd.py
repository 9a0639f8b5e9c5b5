"""T-Crowd, section 4 of the paper: an answer's variance is item difficulty x question difficulty x worker variance.

All three are fitted as logarithms with normal priors centred on zero; without them five answers drive an item's
difficulty to zero or infinity.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import erf

from tcrowd_desktop.domain.arrays import Floats, Ints, sum_by
from tcrowd_desktop.domain.likelihood import Iteration
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.domain.tasks import TaskIndex
from tcrowd_desktop.inference.em import Run, Trace, iterate
from tcrowd_desktop.inference.error_model import estimate_from
from tcrowd_desktop.inference.estimate import Estimate, Quality
from tcrowd_desktop.inference.probabilities import LabelProbabilities
from tcrowd_desktop.inference.standard_scores import NumberEstimates, StandardScores
from tcrowd_desktop.inference.votes import Votes
from tcrowd_desktop.kinds.numbers.posterior import Z95

EPSILON = 1.0
PRIOR_DEVIATION = {"question": 2.0, "worker": 0.5, "item": 0.2}
TOLERANCE = 1e-3
_SUREST = 1 - 1e-9
_LEAST_LOG_VARIANCE = -14.0  # unanimous numbers would otherwise have no bound on their likelihood


def chance_within_epsilon(log_variance: Floats) -> Floats:
    """Equation 2."""
    return erf(EPSILON * np.exp(-log_variance / 2) / np.sqrt(2))


def _accuracy(log_variance: Floats, n_labels: Ints) -> Floats:
    """Nobody is worse than chance, so an answer never counts against the label it names."""
    return chance_within_epsilon(log_variance).clip(1 / n_labels + 1e-6, _SUREST)


@dataclass(frozen=True, eq=False)
class ProductNoise:
    """The paper's answer model; the three factors are logarithms."""

    item: Floats
    question: Floats
    worker: Floats
    n_labels: Ints
    spread: Floats

    def _log_variance(self, worker: Ints | int, tasks: Ints) -> tuple[Floats, Ints]:
        item, question = TaskIndex(len(self.item), len(self.question)).split(tasks)
        own = np.append(self.worker, 0)[worker]
        return self.item[item] + self.question[question] + own, question

    def accuracy(self, worker: Ints | int, tasks: Ints) -> Floats:
        log_variance, question = self._log_variance(worker, tasks)
        return _accuracy(log_variance, self.n_labels[question])

    def variance(self, worker: Ints | int, tasks: Ints) -> Floats:
        log_variance, question = self._log_variance(worker, tasks)
        return np.exp(log_variance.clip(min=_LEAST_LOG_VARIANCE)) * self.spread[question] ** 2


class _Model:
    """Per-answer arrays hold the label answers first, then the numeric ones."""

    def __init__(self, table: AnswerTable, run: Run) -> None:
        self.votes, self.scores = Votes(table), StandardScores(table)
        self.rows = np.concatenate([self.votes.rows, self.scores.rows])
        self.index = {name: getattr(table, name)[self.rows] for name in PRIOR_DEVIATION}
        sizes = {"item": table.n_items, "question": table.n_questions, "worker": table.n_workers}
        self.factors = {name: run.initial(name, np.zeros(sizes[name])) for name in PRIOR_DEVIATION}
        self.log_variance = np.sum([self.factors[name][self.index[name]] for name in self.factors], axis=0)
        self.expect()

    def _by_kind(self, log_variance: Floats) -> tuple[Floats, Floats]:
        """The accuracy of the label answers, and the log variance of the numeric ones."""
        of_labels, of_numbers = np.split(log_variance, [len(self.votes.rows)])
        return _accuracy(of_labels, self.votes.n_labels), of_numbers.clip(min=_LEAST_LOG_VARIANCE)

    def expect(self) -> float:
        """Equation 4. Returns the log posterior of the parameters, up to a constant."""
        votes, scores = self.votes, self.scores
        accuracy, log_variance = self._by_kind(self.log_variance)
        log_wrong = np.log((1 - accuracy) / (votes.n_labels - 1))
        self.probability, log_normaliser = votes.posterior(np.log(accuracy) - log_wrong)
        self.right = self.probability[votes.candidate]

        precision = np.exp(-log_variance)
        self.variance = 1 / (1 + scores.per_task(precision))
        self.mean = scores.per_task(precision * scores.z) * self.variance
        self.mean[scores.known_task], self.variance[scores.known_task] = scores.known_z, 0
        squared_miss = (scores.z - self.mean[scores.task]) ** 2
        self.expected_square = squared_miss + self.variance[scores.task]

        of_numbers = (log_variance + precision * squared_miss).sum() + (self.mean**2).sum()
        of_numbers -= np.log(self.variance[self.variance > 0]).sum()
        of_priors = sum(((self.factors[name] / deviation) ** 2).sum() for name, deviation in PRIOR_DEVIATION.items())
        return float(log_normaliser + log_wrong.sum() - (of_numbers + of_priors) / 2)

    def _fit_of(self, log_variance: Floats) -> Floats:
        """Equation 5, per answer."""
        accuracy, log_variance = self._by_kind(log_variance)
        of_labels = self.right * np.log(accuracy) + (1 - self.right) * np.log1p(-accuracy)
        return np.concatenate([of_labels, -(log_variance + self.expected_square * np.exp(-log_variance)) / 2])

    def slope_and_information(self) -> tuple[Floats, Floats]:
        """Of equation 5 in each answer's log variance."""
        accuracy, log_variance = self._by_kind(self.log_variance)
        x = EPSILON * np.exp(-self.log_variance[: len(accuracy)] / 2) / np.sqrt(2)
        rate = -x * np.exp(-x * x) / np.sqrt(np.pi) * (accuracy > 1 / self.votes.n_labels + 2e-6)
        scaled = rate / (accuracy * (1 - accuracy))
        surprise = self.expected_square * np.exp(-log_variance)
        slope = np.concatenate([(self.right - accuracy) * scaled, (surprise - 1) / 2])
        return slope, np.concatenate([rate * scaled, np.full(len(surprise), 0.5)])

    def _maximise(self, name: str) -> float:
        """A scoring step on one factor. Each entry moves only if it gains, so the objective never falls."""
        index, old, weight = self.index[name], self.factors[name], PRIOR_DEVIATION[name] ** -2
        slope, information = (sum_by(index, part, len(old)) for part in self.slope_and_information())
        step = ((slope - weight * old) / (information + weight)).clip(-2, 2)
        before = self._fit_of(self.log_variance)
        for shrink in (0.25, 0.25, 0.0):
            gain = sum_by(index, self._fit_of(self.log_variance + step[index]) - before, len(old))
            loses = gain < weight * step * (old + step / 2)
            if np.abs(step[loses]).max(initial=0) < TOLERANCE / 10:
                step[loses] = 0
                break
            step[loses] *= shrink
        self.factors[name] = old + step
        self.log_variance += step[index]
        return float(np.abs(step).max(initial=0))

    def advance(self) -> Iteration:
        change = max(self._maximise(name) for name in self.factors)
        return Iteration(self.expect(), change)


def checked_share(table: AnswerTable) -> Floats:
    """Per answer: how far something besides itself made the estimate that it is held against."""
    checked = 1 - 1 / table.answers_per_task.clip(min=1)
    checked[table.known.task] = 1
    return checked[table.task]


def _quality(table: AnswerTable, model: _Model) -> Quality:
    """Equation 2 on a typical question. An answer informs it only as far as something else checks that answer."""
    information = model.slope_and_information()[1] * checked_share(table)[model.rows]
    deviation = (sum_by(model.index["worker"], information, table.n_workers) + PRIOR_DEVIATION["worker"] ** -2) ** -0.5
    # Labels set the scale where there are any: there, quality is plainly the share of right answers.
    asked = table.question[model.votes.rows] if len(model.votes.rows) else table.question
    typical = model.factors["question"][asked].mean() if len(asked) else 0.0
    log_variance = model.factors["worker"] + typical
    return Quality(*(chance_within_epsilon(log_variance + z * deviation) for z in (0, Z95, -Z95)))


def fitted(table: AnswerTable, run: Run) -> tuple[_Model, LabelProbabilities, NumberEstimates, Trace]:
    model = _Model(table, run)
    trace = iterate(model.advance, run, TOLERANCE)
    return model, model.votes.probabilities(model.probability), model.scores.in_units(model.mean, model.variance), trace


def fit(table: AnswerTable, run: Run) -> Estimate:
    model, labels, numbers, trace = fitted(table, run)
    noise = ProductNoise(**model.factors, n_labels=table.n_labels, spread=model.scores.spread)
    return estimate_from(table, labels, numbers, _quality(table, model), noise, model.factors, trace)
