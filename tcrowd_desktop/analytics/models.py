"""How good the content model and the team's own models are, by what people have answered."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.analytics.stats import wilson_interval
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, groups
from tcrowd_desktop.domain.questions import whole_questions

COMBINED = "Combined prediction"
FIGURES = ["model", "version", "question", "counted", "n_predictions", "n_compared"]
FIGURES += ["accuracy", "low", "high", "calibration_error", "n_contradictions"]
_BINS = 10
_LEAST_COMPARED = 5


@dataclass(frozen=True, eq=False)
class Record:
    """One model on one question as people know it. Arrays have an entry per item that it is judged on."""

    name: str
    version: str
    question: str
    counted: bool  # whether it is evidence
    n_predictions: int
    right: Bools
    score: Floats  # NaN where the model gives none
    weight: Floats  # how many answered items each stands for
    contradicted: Ints  # the settled tasks on which it is wrong, its surest first
    predicted: Floats  # per contradicted task
    confidence: Floats  # likewise

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """Per tenth of the score: its mean, the share that is right, the count, and the weight."""
        scored = pd.DataFrame({"score": self.score, "right": self.right * 1.0, "weight": 1.0}).mul(self.weight, axis=0)
        bins = scored.groupby((self.score * _BINS).clip(max=_BINS - 1) // 1)
        sums = bins.sum().assign(count=bins.size()).reset_index(drop=True)
        return sums.assign(score=sums.score / sums.weight, right=(sums.right / sums.weight).clip(0, 1))

    @property
    def figures(self) -> dict[str, object]:
        bins, judged = self.calibration, [np.nan] * 3
        if len(self.right):
            accuracy = np.average(self.right, weights=self.weight)
            effective_n = self.weight.sum() ** 2 / (self.weight @ self.weight)
            judged = [accuracy, *map(float, wilson_interval(np.array(accuracy), np.array(effective_n)))]
        gap = np.average((bins.score - bins.right).abs(), weights=bins.weight) if len(bins) else np.nan
        who, counts = (self.name, self.version, self.question, self.counted), (self.n_predictions, len(self.right))
        return dict(zip(FIGURES, (*who, *counts, *judged, gap, len(self.contradicted)), strict=True))


def model_records(analysis: Analysis) -> list[Record]:
    table, estimate, found = analysis.table, analysis.estimate, []
    if estimate.evidence is None and not analysis.snapshot.models:
        return []
    given, judge = analysis.snapshot.predictions(), _Judge(analysis)
    learned = estimate.evidence.learned if estimate.evidence and estimate.evidence.weighed else ()
    for whole, parts in whole_questions(table.questions):
        counted = any(learned and learned[q].interest is not None for q in parts)
        found.append(judge.record(COMBINED, "", counted, whole.name, parts, *estimate.predictions))
    for model, rows in zip(given.models, groups(given.model, len(given.models)), strict=True):
        value, score = np.full((2, table.n_tasks), np.nan)
        value[given.task[rows]], score[given.task[rows]] = given.value[rows], given.score[rows]
        for (whole, parts), combined in zip(whole_questions(table.questions), found, strict=False):
            counted = combined.counted and not model.excluded
            found.append(judge.record(model.name, model.version, counted, whole.name, parts, value, score))
    return [each for each in found if each.n_predictions]


class _Judge:
    """A model is right where it agrees with the result. Where it contradicts a lone answer, either may be wrong, so
    the contradicted tasks that have had a second opinion stand for all the contradicted ones."""

    def __init__(self, analysis: Analysis) -> None:
        table, estimate = self._table, self._estimate = analysis.table, analysis.estimate
        blind_answers = table.answers_per_task.copy()
        blind_answers[table.suggested] -= 1
        self._answered = ((blind_answers > 0) | ~np.isnan(table.fixed)) & ~np.isnan(estimate.value)
        self._compared = table.checked
        self._settled, self._first = analysis.context.settled, estimate.value.copy()
        self._first[table.task[::-1]] = table.value[::-1]

    def _differ(self, tasks: Ints, value: Floats, reference: Floats) -> Bools:
        flat, estimate = tasks.ravel(), self._estimate
        pair = self._table.tasks.question(flat), value[flat], reference[flat]
        return self._table.differ(*pair, estimate.tolerances, estimate.documents).reshape(tasks.shape)

    def record(
        self,
        name: str,
        version: str,
        counted: bool,
        question: str,
        parts: tuple[int, ...],
        value: Floats,
        score: Floats,
    ) -> Record:
        tasks = self._table.tasks.of_questions(np.array(parts)).reshape(-1, len(parts))
        tasks = tasks[~np.isnan(value[tasks]).any(axis=1)]
        n_predictions, tasks = len(tasks), tasks[self._answered[tasks].all(axis=1)]
        disputed = self._differ(tasks, value, self._first).sum(axis=1) > 0
        kept = ~disputed | (self._compared[tasks].sum(axis=1) == len(parts))
        kept |= np.count_nonzero(kept & disputed) < _LEAST_COMPARED  # too few: the lone answers have to do
        weight = np.where(disputed[kept], disputed.sum() / max(disputed[kept].sum(), 1), 1)
        tasks = tasks[kept]
        wrong = self._differ(tasks, value, self._estimate.value)
        contradicted = tasks[wrong & self._settled[tasks]]
        contradicted = contradicted[np.argsort(-np.nan_to_num(score[contradicted]), kind="stable")]
        judged = wrong.sum(axis=1) == 0, score[tasks].min(axis=1), weight
        listed = contradicted, value[contradicted], score[contradicted]
        return Record(name, version, question, counted, n_predictions, *judged, *listed)
