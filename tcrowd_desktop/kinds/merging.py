"""Any kind's `Merger` as a likelihood and a posterior."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from tcrowd_desktop.domain.arrays import Floats, Ints, Objects, distinct, sort_with_order, sum_by
from tcrowd_desktop.domain.likelihood import Iteration, Parameters, PerPair, Posterior, QuestionData
from tcrowd_desktop.domain.tolerance import Tolerance
from tcrowd_desktop.kinds.calibration import corrected, mean_correction
from tcrowd_desktop.kinds.constants import CONSTANTS as C
from tcrowd_desktop.kinds.discrete import DiscretePosterior, binomial_score, redundancy_of
from tcrowd_desktop.kinds.documents import DocumentAnswers, DocumentKind, Merged

_OPTIONS = 3  # for look-ahead: the merged value, its rival, and any other
_MOST_STEPS = 6  # a merge is costly, and moves little after the first few
_MERGER = "merger_"


@dataclass(frozen=True, eq=False, kw_only=True)
class DocumentPosterior(DiscretePosterior):
    part_confidence: Objects  # per item: of each word, span or box of its value
    stake: Floats  # per item: how far off its value is if it is wrong, against the average item

    def error_drop(self, items: Ints, weight: Floats) -> Floats:
        """A long value is nearly always wrong somewhere, so the one that is likely to be most wrong comes first."""
        return super().error_drop(items, weight) * self.stake[items]


class MergerLikelihood:
    chance = 0.0

    def __init__(self, kind: DocumentKind, data: QuestionData) -> None:
        self.kind, self.data = kind, data
        item, self._order = sort_with_order(data.item)
        self._items, task = distinct(item, data.n_items)
        known = data.known[self._items]
        known_texts = np.append(data.documents, np.array([None]))[np.nan_to_num(known, nan=-1).astype(int)]
        answers = DocumentAnswers(
            data.question,
            int(max(data.workers.max(initial=-1) + 1, data.start.get("n_workers", 0))),
            task,
            data.workers[data.worker[self._order]],
            data.documents[data.value[self._order].astype(int)],
            known_texts,
            data.content(self._items),
        )
        start = {name.removeprefix(_MERGER): array for name, array in data.start.items() if name.startswith(_MERGER)}
        self._merger, self._n_workers = kind.merger(answers, start) if len(task) else None, answers.n_workers
        self._right, self._compared = np.zeros((2, len(data.unit_worker)))
        self._correction = data.start.get("correction", np.zeros(2))
        self._usual_stake = data.start.get("usual_stake", np.zeros(()))
        self._steps = 0

    def _per_answer(self, level: Floats) -> tuple[Floats, Floats]:
        return expit(level)[self.data.unit[self._order]], self.data.weight[self._order]

    def e_step(self, level: Floats) -> Iteration:
        self._steps += 1
        if self._merger is None or self._steps > _MOST_STEPS:
            return Iteration(0.0, 0.0)
        agreement, data = self._merger.e_step(*self._per_answer(level)), self.data
        # The parts of one answer go wrong together, so a long answer is not that many trials.
        share = data.weight[self._order] / (1 + agreement.compared / C.trials_per_answer)
        unit = data.unit[self._order]
        self._right, self._compared = (
            sum_by(unit, share * part, len(level)) for part in (agreement.right, agreement.compared)
        )
        wrong = self._compared - self._right
        objective = -(self._right @ np.logaddexp(0, -level) + wrong @ np.logaddexp(0, level))
        return Iteration(float(objective), agreement.change if self._steps > 2 or data.start else 1.0)

    def score(self, level: Floats) -> tuple[Floats, Floats]:
        return binomial_score(level, self._right, self._compared)

    def accuracy(self, level: Floats) -> Floats:
        return expit(level)

    def posterior(self, level: Floats, level_of: PerPair) -> Posterior:
        data, size = self.data, self.data.n_items
        tolerance = Tolerance(data.question.tolerance or self.kind.tolerance)
        text, parts, confidence = np.full(size, None, object), np.full(size, None, object), np.zeros(size)
        stake = np.ones(size)
        if self._merger:
            merged = self._merger.merged(*self._per_answer(level))
            text[self._items], confidence[self._items] = merged.text, merged.confidence
            parts[self._items] = np.fromiter(merged.part_confidence, object, len(self._items))
            stake[self._items] = _share_wrong(merged)
            if self._steps or not self._usual_stake:
                self._usual_stake = np.array(stake[self._items].mean())
            stake[self._items] /= self._usual_stake
        if self._steps or len(data.checked):
            truth = data.documents[data.checked_value.astype(int)]
            right = self.kind.distance(data.question, text[data.checked], truth) <= tolerance.absolute
            self._correction = mean_correction(confidence[data.checked], np.asarray(right, bool))
        shift, shared_error = self._correction
        confidence = corrected(confidence, shift, 0) * (data.effective_n > 0)
        first = confidence.clip(min=1 / _OPTIONS)

        def accuracy(workers: Ints, items: Ints) -> Floats:
            return expit(level_of(workers, items))

        return DocumentPosterior(
            value=text,
            confidence=confidence * (1 - shared_error),
            low=np.full(size, np.nan),
            high=np.full(size, np.nan),
            tied=np.zeros(size, bool),
            effective_n=data.effective_n,
            tolerance=tolerance,
            first=first,
            second=(1 - first) / (_OPTIONS - 1),
            n_options=_OPTIONS,
            answer_accuracy=accuracy,
            redundancy=redundancy_of(data),
            shared_error=float(shared_error),
            part_confidence=parts,
            stake=stake,
        )

    def parameters(self) -> Parameters:
        own = {_MERGER + name: array for name, array in self._merger.parameters().items()} if self._merger else {}
        return own | {
            "correction": self._correction,
            "usual_stake": self._usual_stake,
            "n_workers": np.array(self._n_workers),
        }


def _share_wrong(merged: Merged) -> Floats:
    """Per task: the expected share of its parts that are wrong, given that the value is."""
    sizes = np.fromiter(map(len, merged.part_confidence), float).clip(min=1)
    wrong = np.array([len(parts) - sum(parts) for parts in merged.part_confidence])
    return np.clip(wrong / (1 - merged.confidence).clip(min=1e-9), 1, sizes) / sizes
