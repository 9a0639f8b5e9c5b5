"""What the other answers to its task point to, for each answer: by a weighted vote, or by a weighted mean."""

from collections.abc import Sequence

import numpy as np
from scipy.special import erf

from tcrowd_desktop.analytics.stats import codes, median_by, ratio
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, distinct, sum_by
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.domain.tolerance import Tolerance

_VOTE_ROUNDS = (2, 80)  # the fewest and the most
_VOTE_WORK = 1_000_000  # answers times rounds
_MEAN_ROUNDS = 8
_LEAST_VARIANCE = 1e-6  # in squared tolerances


class Vote:
    """A worker knows the value with some chance, their skill, and otherwise guesses by a habit of their own, as in
    MACE. So a vote for a rare value weighs more, and one for a worker's favourite weighs little.

    A choice is one distinct value of a question, and a candidate is a choice that was given for a task.
    """

    def __init__(self, table: AnswerTable, voting: Bools) -> None:
        self.table, self.voting = table, voting
        value, width = codes(table.value)
        self.choice, n_choices = codes(table.question, value)
        self.question = np.zeros(n_choices, int)  # per choice
        self.question[self.choice] = table.question
        self.n_choices = np.maximum(np.bincount(self.question, minlength=table.n_questions), table.n_labels)
        uses = sum_by(self.choice, voting, n_choices)
        self.share = (uses + 1) / (self._per_question(uses) + self.n_choices[self.question])
        self.prior = 1 / self.n_choices[self.question]

        keys, self.candidate = distinct(table.task * width + value, table.n_tasks * width)
        self.task, self.n_tasks = codes(keys // width)  # per candidate
        self.first = np.flatnonzero(np.diff(self.task, prepend=-1))
        self.row = np.zeros(len(keys), int)  # per candidate: an answer that gives it
        self.row[self.candidate] = np.arange(len(table))
        self.votes = sum_by(self.candidate, voting, len(keys))
        self.cell, self.n_cells = codes(table.worker, table.question)
        self.habit, self.n_habits = codes(table.worker, self.choice)

    def _per_question(self, per_choice: Floats) -> Floats:
        return sum_by(self.question, per_choice, self.table.n_questions)[self.question]

    def of_others(self, right: Bools, fixed: Bools) -> tuple[Floats, Floats, Bools]:
        """Per answer: the value that the other answers favour, its probability, and whether any of them is the same.
        Where a task is `fixed`, `right` says whether the answer has its value."""
        others = np.add.reduceat(self.votes, self.first)[self.task[self.candidate]] > self.voting
        informative = fixed | others
        # Start by taking each worker's commonest answers for guesses. From a start that trusts the majority, two lazy
        # workers would go on vouching for each other.
        own_share = (np.bincount(self.habit)[self.habit] + 1) / (np.bincount(self.cell)[self.cell] + 2)
        odds, total = self._odds(np.log1p(1 / own_share) * self.voting)
        for _ in range(int(np.clip(_VOTE_WORK // len(right), *_VOTE_ROUNDS))):
            weight = self._weights(np.where(fixed, right, (odds / total[self.task])[self.candidate]), informative)
            odds, total = self._odds(weight)

        named = np.where(self.votes > 0, odds, 0)
        best, best_odds = self._leaders(named)
        named[best] = 0
        second, second_odds = self._leaders(named)
        leads = best[self.task] == np.arange(len(odds))
        rival = np.where(leads, second[self.task], best[self.task])[self.candidate]
        rival_odds = np.where(leads, second_odds[self.task], best_odds[self.task])[self.candidate]
        own = odds[self.candidate] * np.exp(-weight)
        total = (total[self.task] - odds).clip(min=0)[self.candidate] + own
        seconded = self.votes[self.candidate] > self.voting
        own *= seconded
        favoured = self.table.value[self.row][np.where(own > rival_odds, self.candidate, rival)]
        return favoured, np.nan_to_num(ratio(np.maximum(own, rival_odds), total)), seconded

    def _weights(self, right: Floats, informative: Bools) -> Floats:
        """Per answer: the log odds that it adds to its value."""
        table = self.table
        pseudo = 2.5 * self.n_choices  # among many values, a habit needs many answers to show
        true = sum_by(self.choice[self.row], right[self.row], len(self.share))
        self.prior = (true + pseudo[self.question] * self.share) / (self._per_question(true) + pseudo[self.question])
        # Some guesses are right by chance. To scale up for them takes enough tasks whose value is another.
        count = sum_by(self.cell, informative, self.n_cells)
        answers = count[self.cell]
        guessed = (1 - right) * informative * (answers + 10) / (answers * (1 - self.prior)[self.choice] + 10)
        guesses = sum_by(self.cell, guessed, self.n_cells)
        worker = np.zeros(self.n_cells, int)
        worker[self.cell] = table.worker
        usual = (guesses.sum() + 0.3) / (count.sum() + 1)
        own = (sum_by(worker, guesses, table.n_workers) + 3 * usual) / (sum_by(worker, count, table.n_workers) + 3)
        skill = (1 - (guesses + 20 * own[worker]) / (count + 20)).clip(0.02, 0.97)
        alike = (sum_by(self.habit, guessed, self.n_habits)[self.habit] - guessed).clip(min=0)
        habit = (alike + (pseudo[self.question] * self.share)[self.choice]) / (
            guesses[self.cell] - guessed + pseudo[table.question]
        )
        return np.log1p((skill / (1 - skill))[self.cell] / habit) * self.voting

    def _odds(self, weight: Floats) -> tuple[Floats, Floats]:
        """Per candidate, and per task their total with that of the values that nobody gave."""
        prior = self.prior[self.choice[self.row]]
        score = np.log(prior) + sum_by(self.candidate, weight, len(prior))
        top = np.maximum.reduceat(score, self.first).clip(min=0)
        odds = np.exp(score - top[self.task])
        unnamed = (1 - sum_by(self.task, prior, self.n_tasks)).clip(min=0) * np.exp(-top)
        return odds, sum_by(self.task, odds, self.n_tasks) + unnamed

    def _leaders(self, odds: Floats) -> tuple[Ints, Floats]:
        top = np.maximum.reduceat(odds, self.first)
        leading = np.flatnonzero(odds == top[self.task])
        leader = np.zeros(self.n_tasks, int)
        leader[self.task[leading]] = leading
        return leader, top


class _Scale:
    """Numbers in tolerances: linear for an absolute one, and logarithmic away from zero for a relative one."""

    def __init__(self, table: AnswerTable, tolerances: Sequence[Tolerance]) -> None:
        absolute, relative = np.array([(each.absolute, each.relative) for each in tolerances]).T
        centre, unit = np.zeros(table.n_questions), absolute.copy()
        for q in np.flatnonzero(np.bincount(table.question)).tolist():
            values = table.value[table.by_question[q]]
            if relative[q]:
                unit[q] = max(absolute[q] / relative[q], np.abs(values[values != 0]).min(initial=1) / 2)
            else:
                centre[q] = np.median(values)
        self.centre, self.unit, self.relative = (part[table.question] for part in (centre, unit, relative))
        self.bent = self.relative > 0

    def to(self, values: Floats) -> Floats:
        z = (values - self.centre) / self.unit
        z[self.bent] = np.arcsinh(z[self.bent]) / self.relative[self.bent]
        return z.clip(-1e6, 1e6)

    def back(self, z: Floats) -> Floats:
        """Rounded to a hundredth of the tolerance or finer, for people to read."""
        z = z.copy()
        bent_scores: Floats = z[self.bent] * self.relative[self.bent]
        z[self.bent] = np.sinh(bent_scores)
        step = 10 ** np.floor(np.log10(self.unit * np.where(self.bent, self.relative * np.hypot(z, 1), 1)) - 1)
        return np.round((self.centre + self.unit * z) / step) * step


def mean_of_others(
    table: AnswerTable, voting: Bools, known: Floats, tolerances: Sequence[Tolerance]
) -> tuple[Floats, Floats]:
    """Per answer: the others' mean, weighted by each worker's precision on the question and with outliers set aside,
    and the chance that it is within tolerance. NaN where only a poor worker or an outlier is left."""
    scale, question = _Scale(table, tolerances), table.question
    z, known_z, fixed = scale.to(table.value), scale.to(known), ~np.isnan(known)
    (task, n_tasks), (cell, n_cells) = codes(table.task), codes(table.worker, question)
    voters = sum_by(task, voting, n_tasks)[task]
    compared = fixed | (voters > voting)
    away = np.nan_to_num(z - median_by(task[voting], z[voting], n_tasks)[task]) ** 2
    start = np.nan_to_num(median_by(question[away > 0], away[away > 0], table.n_questions)).clip(min=_LEAST_VARIANCE)
    away[voters < 3] = 0  # of two values, nothing says which is the outlier
    question_of = np.zeros(n_cells, int)
    question_of[cell] = question
    variances, count = start[question_of], sum_by(cell, compared, n_cells)
    for _ in range(_MEAN_ROUNDS):
        variance = variances[cell]
        weight = voting / np.where(away > 25 * variance, away, variance)
        doubt = 1 / (sum_by(task, weight, n_tasks)[task] - weight).clip(min=1e-30)
        weight *= z
        mean = (sum_by(task, weight, n_tasks)[task] - weight) * doubt
        mean[fixed], doubt[fixed] = known_z[fixed], 0
        surprise = ((z - mean) ** 2 / (variance + doubt)).clip(max=9) * compared
        variances = (variances * (sum_by(cell, surprise, n_cells) + 3) / (count + 3)).clip(min=_LEAST_VARIANCE)
    typical = median_by(question_of, variances, table.n_questions)[question]
    sure = erf(1 / np.sqrt(2 * doubt.clip(min=1e-9)))
    compared &= (doubt <= 4 * typical) | (sure >= 0.95)
    return scale.back(np.where(compared, mean, np.nan)), sure
