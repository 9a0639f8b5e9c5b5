"""What a worker's errors on an item say about their next answer on it (section 5.2 of the T-Crowd paper)."""

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.estimate import Estimate

_PRIOR_ANSWERS = 5.0  # draws a conditional that rests on few answers toward the marginal
_LARGEST_MISS = 10.0  # in tolerances, so that one typing error does not set a correlation
_ENOUGH_ANSWERS = 2_000  # per question; a larger table is sampled by item
_TINY = 1e-9


class ErrorStructure:
    """Matrices are indexed [j, k]: the error on question j, among workers who also answered k on the same item."""

    def __init__(self, table: AnswerTable, estimate: Estimate) -> None:
        self._table = table
        self._value, self._tolerances, self._documents = estimate.value, estimate.tolerances, estimate.documents
        self._absolute, self._relative = np.array([(t.absolute, t.relative) for t in self._tolerances]).reshape(-1, 2).T
        # Per question: whether an error has a sign and a size. The others are right or wrong.
        self._measured = table.numeric & (self._absolute > 0) & ~np.array([q.optional for q in table.questions], bool)
        # A lone answer always agrees with its estimate, so it says nothing about errors.
        self._checked = table.checked & estimate.applies
        share = _ENOUGH_ANSWERS * table.n_questions / max(int(table.answers_per_task[self._checked].sum()), 1)
        sampled = np.random.default_rng(0).random(table.n_items) < share
        checked, errors = self._errors((self._checked & table.tasks.from_items(sampled))[table.task])
        visits, visit = np.unique(checked.item * table.n_workers + checked.worker, return_inverse=True)
        present, first, second = (
            sparse.csr_array((errors**power, (visit, checked.question)), shape=(len(visits), table.n_questions))
            for power in range(3)
        )
        self.count = (present.T @ present).toarray()
        sums, squares = (first.T @ present).toarray(), (second.T @ present).toarray()
        products, squares_if_wrong = (first.T @ first).toarray(), (second.T @ first).toarray()

        self.mean = sums / self.count.clip(min=1)
        self.variance = (squares / self.count.clip(min=1) - self.mean**2).clip(min=_TINY)
        covariance = products / self.count.clip(min=1) - self.mean * self.mean.T
        trust = self.count / (self.count + _PRIOR_ANSWERS)
        self.correlation = trust * (covariance / np.sqrt(self.variance * self.variance.T)).clip(-1, 1)  # equation 8

        # For a categorical k: j's mean and variance when k was right [0] and wrong [1].
        counts = np.stack([self.count - sums.T, sums.T]).clip(min=0) + _PRIOR_ANSWERS
        self._mean_if = (np.stack([sums - products, products]) + _PRIOR_ANSWERS * self.mean) / counts
        second_if = np.stack([squares - squares_if_wrong, squares_if_wrong])
        second_if = (second_if + _PRIOR_ANSWERS * (self.variance + self.mean**2)) / counts
        self._variance_if = (second_if - self._mean_if**2).clip(min=_TINY)

    def _errors(self, keep: Bools) -> tuple[AnswerTable, Floats]:
        answers = self._table.where(np.flatnonzero(keep))
        question, value = answers.question, self._value[answers.task]
        errors = answers.differ(question, answers.value, value, self._tolerances, self._documents).astype(float)
        at = np.flatnonzero(self._measured[question])
        allowed = np.maximum(self._absolute[question[at]], self._relative[question[at]] * np.abs(value[at]))
        errors[at] = ((answers.value[at] - value[at]) / allowed).clip(-_LARGEST_MISS, _LARGEST_MISS)
        return answers, errors

    def conditional(self, j: Ints, k: int, error: Floats) -> tuple[Floats, Floats]:
        """Table 5: the mean and variance of the error on each of `j`, given `error` on `k`.
        The mean error of a categorical question is the chance of a wrong label."""
        if not self._measured[k]:
            wrong = error.astype(int)
            return self._mean_if[wrong, j, k], self._variance_if[wrong, j, k]
        rho = self.correlation[j, k]
        mean = self.mean[j, k] + rho * np.sqrt(self.variance[j, k] / self.variance[k, j]) * (error - self.mean[k, j])
        variance = (1 - rho**2) * self.variance[j, k]
        labels = ~self._measured[j]
        means, variances = self._mean_if[:, k, j[labels]], self._variance_if[:, k, j[labels]]
        if_right, if_wrong = -(np.log(variances) + (error[labels] - means) ** 2 / variances) / 2
        mean[labels] = expit(_log_odds(self.mean[j[labels], k]) + if_wrong - if_right)
        return mean, variance

    def factor(self, worker: int, tasks: Ints) -> Floats:
        """Equation 7 over the marginal: how many times larger this worker's variance, or odds of a wrong label,
        is on each task than usual. It scales their own quality, which the paper's conditional would discard."""
        table = self._table
        item, j = table.tasks.split(tasks)
        own, errors = self._errors((table.worker == worker) & self._checked[table.task])
        weight, first, second, usual_mean, usual_variance = np.zeros((5, len(tasks)))
        touched = np.flatnonzero(np.isin(item, own.item))
        for k in np.unique(own.question) if len(touched) else ():
            error_on = np.full(table.n_items, np.nan)
            error_on[own.item[own.question == k]] = errors[own.question == k]
            at = touched[~np.isnan(error_on[item[touched]])]
            mean, variance = self.conditional(j[at], int(k), error_on[item[at]])
            w = np.abs(self.correlation[j[at], k])  # signed weights can sum to zero
            weight[at] += w
            first[at] += w * mean
            second[at] += w * (variance + mean**2)
            usual_mean[at] += w * self.mean[j[at], k]
            usual_variance[at] += w * self.variance[j[at], k]

        at = np.flatnonzero(weight > _TINY)
        mean = first[at] / weight[at]
        of_numbers = (second[at] / weight[at] - mean**2).clip(min=_TINY) * weight[at] / usual_variance[at]
        of_labels = np.exp(_log_odds(mean) - _log_odds(usual_mean[at] / weight[at]))
        factor = np.ones(len(tasks))
        factor[at] = np.where(self._measured[j[at]], of_numbers, of_labels)
        return factor


def _log_odds(chance: Floats) -> Floats:
    return logit(chance.clip(1e-3, 1 - 1e-3))
