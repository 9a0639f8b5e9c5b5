"""The likelihood of a label: each worker has a confusion matrix, drawn toward what their one skill implies."""

import numpy as np
from scipy import sparse
from scipy.special import expit, gammaln, logit, softmax

from tcrowd_desktop.domain.arrays import Floats, Ints, distinct, looked_up, sum_by
from tcrowd_desktop.domain.likelihood import Iteration, Parameters, PerPair, Posterior, QuestionData
from tcrowd_desktop.kinds.constants import CONSTANTS as C
from tcrowd_desktop.kinds.labels.calibration import calibrated
from tcrowd_desktop.kinds.labels.posterior import count_labels

_MOST_ENTRIES = 3_000_000  # in all workers' matrices together
_LEARNED = ("counts", "own", "strength")
_SHARES = ("given", "usual", "frequency")  # of the labels: in all answers, in the careful ones, and in the truth


def has_confusions(data: QuestionData) -> bool:
    size = count_labels(data.question)
    small = size <= C.most_confused_labels and len(data.workers) * size**2 <= _MOST_ENTRIES
    return "counts" in data.start if data.start else small


def knowing_score(level: Floats, right: Floats, compared: Floats, chance: Floats | float) -> tuple[Floats, Floats]:
    """`Likelihood.score` where the level is the log odds of knowing, and a guess is right by `chance`."""
    knows = expit(level)
    share = knows / (knows + (1 - knows) * chance)  # of right answers that are not guesses
    return right * share - compared * knows, compared * share * knows * (1 - knows) * (1 - chance)


def _shares(counts: Floats) -> Floats:
    return (counts.sum(axis=0) + 0.5) / (counts.sum() + counts.shape[1] / 2)


def _right(confusions: Floats) -> Floats:
    return confusions.diagonal(axis1=1, axis2=2)


class ConfusionLikelihood:
    """Counts and chances are workers by given labels by true labels. Items with a lone answer stay out of the sparse
    matrix of answers, since those of one worker and label are all alike."""

    def __init__(self, data: QuestionData) -> None:
        self.data, self.size = data, count_labels(data.question)
        size, n_workers, compared = self.size, len(data.workers), data.compared
        self._column = data.worker * size + data.value.astype(np.int64)
        self._rows = slice(None) if compared.all() else np.flatnonzero(compared)
        items, self._row = distinct(data.item[self._rows], data.n_items)
        self._answers = self._matrix(self._row, self._rows, len(items))
        self._known = np.flatnonzero(~np.isnan(data.known[items]))
        self._truth = np.eye(size)[data.known[items[self._known]].astype(int)].T
        self._n_compared, self._n_lone = (
            sum_by(self._column, data.weight * part, n_workers * size).reshape(-1, size)
            for part in (compared, ~compared)
        )
        self._compared_counts = np.zeros((n_workers, size, size))
        self._steps = 0
        self._probability: Floats | None = None
        self._calibration = data.start.get("calibration")
        if "counts" in data.start:
            self.counts, self.own, strength = map(data.started, _LEARNED)
            self.given, self.usual, self.frequency = (data.start[name] for name in _SHARES)
            self._first_level = None
        else:
            self.counts, self.own, strength = self._compared_counts, self._compared_counts, np.zeros(n_workers)
            self.given = _shares(self._n_compared + self._n_lone)
            self._first_level, self.usual = self._by_moments()
            self.frequency = self.usual
        self.strength = np.where(strength > 0, strength, C.confusion_strength * size)
        self.guess = self._guess()
        # Lone answers say little by themselves, and would let a worker who overlaps with nobody drift anywhere.
        room = C.lone_per_compared * self._n_compared.sum(axis=1) / self._n_lone.sum(axis=1).clip(min=1)
        self._n_lone *= room.clip(max=1)[:, None]

    @property
    def chance(self) -> float:
        return float(self.guess.diagonal() @ self.frequency)

    def _matrix(self, row: Ints, answers: Ints | slice, n_rows: int) -> sparse.coo_array:
        entries = (self.data.weight[answers].astype(np.float32), (row, self._column[answers]))
        return sparse.coo_array(entries, (n_rows, len(self.data.workers) * self.size))

    def _by_moments(self) -> tuple[Floats, Floats]:
        """Each worker's level, and the labels' frequencies, from how far pairs of workers agree beyond their habits.
        From equal skills EM would side with two who press the same label, against a third who reads."""
        size, answers, count = self.size, self._answers, self._n_compared
        uses = count + self._n_lone
        habit = (uses + self.given) / (uses.sum(axis=1, keepdims=True) + 1)
        surprise = (np.eye(size) - habit[:, None, :]).reshape(-1, size).astype(np.float32)
        squares = sum_by(answers.coords[1], answers.data**2, len(surprise))[:, None]
        with_others = answers.T @ (answers @ surprise).reshape(-1, size) - squares * surprise
        covariance = (with_others * surprise).reshape(len(count), size * size).sum(axis=1)
        knows, frequency = np.full(len(count), expit(C.usual_level)), self.given
        for _ in range(6):
            per_item = np.atleast_1d(answers @ np.repeat(knows, size).astype(np.float32))
            partners = (answers.T @ per_item - squares[:, 0] * np.repeat(knows, size)).reshape(count.shape).sum(axis=1)
            possible = (1 - frequency @ frequency) * partners.clip(min=0)
            found = (covariance + C.moment_prior * expit(C.usual_level)) / (possible + C.moment_prior)
            knows = np.sqrt(knows * found.clip(0.05, 0.97))
            frequency = _shares(uses * (knows[:, None] / knows.max(initial=0.05)) ** 3)
        return logit(knows), frequency

    def _guess(self) -> Floats:
        """Equation 2: guesses follow the labels' use and, on a scale, fall near the truth."""
        steps = np.abs(np.subtract.outer(*[np.arange(self.size)] * 2)).clip(min=1) - 1
        guess = self.given[:, None] * (C.ordinal_decay if self.data.question.codec.ordered else 1.0) ** steps
        return guess / guess.sum(axis=0)

    def _worker_level(self, level: Floats) -> Floats:
        data = self.data
        if len(level) == len(data.workers):
            return level
        return data.per_worker(level[data.unit]) / np.bincount(data.worker)

    def _expected(self, level: Floats) -> Floats:
        """Equation 3: the confusions that skill alone implies."""
        knows = expit(self._worker_level(level))[:, None, None]
        return knows * np.eye(self.size) + (1 - knows) * self.guess

    def confusions(self, level: Floats, own: Floats | float = 0.0) -> Floats:
        """Equation 4. `own` is what the answer being weighed has added to the counts."""
        seen = self.counts.sum(axis=1, keepdims=True)
        strength = self.strength[:, None, None] * (1 + seen / C.most_counts)
        return ((self.counts - own).clip(min=0) + strength * self._expected(level)) / (seen - own + strength)

    def _evidence(self, level: Floats, answers: sparse.coo_array, rows: Ints | slice, own: Floats) -> Floats:
        """Equation 5 without the prior, labels by items."""
        evidence = np.log(self.confusions(level, own)).reshape(-1, self.size).astype(np.float32)
        if len(level) > len(self.data.workers):  # an answer weighs more on the groups that its worker is good at
            of_unit, of_worker = (np.log1p(np.exp(each) * self.size) for each in (level, self._worker_level(level)))
            factor = (of_unit / of_worker[self.data.unit_worker]).astype(np.float32)[self.data.unit[rows]]
            answers = sparse.coo_array((answers.data * factor, answers.coords), answers.shape)
        return np.ascontiguousarray((answers @ evidence).reshape(-1, self.size).T)

    def e_step(self, level: Floats) -> Iteration:
        if self._first_level is not None and self._probability is None:
            level = self._first_level[self.data.unit_worker]
        before, score = self._probability, self._evidence(level, self._answers, self._rows, self.own)
        score += np.log(self.frequency).astype(np.float32)[:, None]
        top = score.max(axis=0)
        probability = np.exp(np.subtract(score, top, out=score), out=score)
        total = probability.sum(axis=0)
        probability /= total
        probability[:, self._known] = self._truth
        self._probability, self._calibration = probability, None
        self._m_step(level, probability)
        moved = np.abs(probability - before).sum(dtype=float) if before is not None else len(total)
        return Iteration(float((top + np.log(total)).sum(dtype=float)), float(moved) / max(len(total), 1))

    def _m_step(self, level: Floats, probability: Floats) -> None:
        lone = self.confusions(level, self.own) * self.frequency
        lone *= (self._n_lone / lone.sum(axis=2))[:, :, None]
        self._compared_counts = (self._answers.T @ probability.T).reshape(lone.shape).astype(float)
        self.counts = self._compared_counts + lone
        self.own = self.counts / (self._n_compared + self._n_lone).clip(min=1)[:, :, None]
        tasks = probability.sum(axis=1, dtype=float) + lone.sum(axis=(0, 1))
        tasks += C.frequency_prior * self.size * self.usual
        self.frequency = tasks / tasks.sum()
        self._steps += 1
        if self._steps.bit_count() == 1:  # it is costly, and soon moves little
            self.strength = self._strength(self._expected(level))

    def _strength(self, expected: Floats) -> Floats:
        """Equation 6: how closely each worker follows `expected`, by the marginal likelihood of their counts."""
        strengths = np.array(C.confusion_strengths) * self.size
        prior = np.log(strengths / (C.confusion_strength * self.size)) ** 2 / -4
        counts = self.counts / (1 + self.counts.sum(axis=1, keepdims=True) / C.most_counts)
        evidence = [
            (gammaln(counts + strength * expected) - gammaln(strength * expected)).sum(axis=(1, 2))
            + (gammaln(strength) - gammaln(counts.sum(axis=1) + strength)).sum(axis=1)
            for strength in strengths
        ]
        return np.exp(softmax(np.transpose(evidence) + prior, axis=1) @ np.log(strengths))

    def score(self, level: Floats) -> tuple[Floats, Floats]:
        data = self.data
        if len(level) == len(data.workers) or self._probability is None:
            counts = self._compared_counts[data.unit_worker]
            right, compared = _right(counts), counts.sum(axis=1)
        else:
            unit, label = data.unit[self._rows], data.value[self._rows]
            weighed = self._probability[:, self._row] * data.weight[self._rows]
            right, compared = (
                np.column_stack([sum_by(unit, each, len(level)) for each in part])
                for part in (weighed * np.equal.outer(np.arange(self.size), label), weighed)
            )
        slope, information = knowing_score(level[:, None], right, compared, self.guess.diagonal())
        return slope.sum(axis=1), information.sum(axis=1)

    def accuracy(self, level: Floats) -> Floats:
        own = _right(self.confusions(level)) @ self.frequency
        by_group = (expit(level) - expit(self._worker_level(level))[self.data.unit_worker]) * (1 - self.chance)
        return (own[self.data.unit_worker] + by_group).clip(0, 1)

    def _log_odds(self, level: Floats, accuracy: Floats) -> Floats:
        """Labels by items, for all items."""
        data, size = self.data, self.size
        score = self._evidence(level, self._matrix(data.item, slice(None), data.n_items), slice(None), self.own)
        # A spot check must not help to predict itself, so all that its true label added to the counts is taken out.
        for label in np.unique(data.known[data.checked][~np.isnan(data.known[data.checked])]).astype(int):
            items = np.sort(data.checked[data.known[data.checked] == label])
            rows = np.flatnonzero(np.isin(data.item, items))
            answers = self._matrix(np.searchsorted(items, data.item[rows]), rows, len(items))
            score[:, items] = self._evidence(level, answers, rows, np.minimum(self.counts, np.eye(size)[label]))
        score += np.log(self.frequency).astype(np.float32)[:, None]
        # Equation 7. Among many answers, some workers' shared habit can pass for the truth; a vote is proof against it.
        hedge = C.vote_share / (size - 1) * (1 - C.few_answers / data.effective_n.clip(min=C.few_answers))
        if hedge.any():
            weight = (logit(accuracy.clip(1 / size, 0.995)) + np.log(size - 1))[data.unit] * data.weight
            vote = sum_by(data.value.astype(np.int64) * data.n_items + data.item, weight, score.size)
            score += hedge * (vote.reshape(score.shape) + np.log(self.given)[:, None] - score)
        return score

    def _effective_n(self, level: Floats) -> Floats:
        """Per item, by Kish's formula on how much each answer tells, so that a guess does not dilute a good answer."""
        data, evidence = self.data, np.log(self.confusions(level, self.own))
        telling = ((evidence.max(axis=2) - evidence.mean(axis=2) + 1e-3) ** 1.5).ravel()[self._column]
        return data.per_item(telling * data.weight) ** 2 / data.per_item(telling**2 * data.weight).clip(min=1e-30)

    def posterior(self, level: Floats, level_of: PerPair) -> Posterior:
        data, size, workers, of_units = self.data, self.size, self.data.workers, self.accuracy(level)
        by_chance = float(self.guess.diagonal().mean())
        personal = (
            _right(self.confusions(level)).mean(axis=1) - by_chance - (1 - by_chance) * expit(self._worker_level(level))
        )

        def accuracy(worker: Ints, items: Ints) -> Floats:
            """Over the true labels alike, since a doubtful task is about as likely to have a rare one."""
            by_skill = by_chance + (1 - by_chance) * expit(level_of(worker, items))
            return (by_skill + looked_up(workers, personal, worker)).clip(1 / size, 1 - 1e-6)

        label = np.broadcast_to(np.arange(size, dtype=np.int32), (data.n_items, size))
        error = 1 - float(of_units[data.unit].mean()) if len(data.unit) else 0.0
        score, prior = self._log_odds(level, of_units), self.frequency[:, None]
        rare = np.flatnonzero((self.given < C.rare_share) & (self.given.max() > 0.5))
        posterior, self._calibration = calibrated(
            data, label, score, prior, self._effective_n(level), accuracy, error, self._calibration, rare
        )
        return posterior

    def parameters(self) -> Parameters:
        learned = {name: getattr(self, name) for name in (*_LEARNED, *_SHARES)}
        return learned | {"calibration": np.asarray(self._calibration)}
