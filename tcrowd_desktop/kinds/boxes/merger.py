"""Merges workers' boxes. Boxes are clustered by overlap, and a cluster is kept if it is more likely an object than
not, given who drew it and who did not."""

from collections.abc import Mapping
from dataclasses import asdict
from heapq import nsmallest

import numpy as np

from tcrowd_desktop.domain.arrays import Bools, Floats, Objects
from tcrowd_desktop.kinds.boxes.clustering import Clusters
from tcrowd_desktop.kinds.boxes.constants import CONSTANTS as C
from tcrowd_desktop.kinds.boxes.geometry import DECIMALS, BoxLists, iou, rounded, sides
from tcrowd_desktop.kinds.boxes.posterior import ClusterLabels, Existence, Position, miss_chance, sums
from tcrowd_desktop.kinds.boxes.rates import INVENT, MISLABEL, MISS, VARIANCE, BoxRates
from tcrowd_desktop.kinds.documents import Agreement, DocumentAnswers, Merged
from tcrowd_desktop.kinds.labelled_lists import Entry, LabelledListKind
from tcrowd_desktop.kinds.whole_value import at_most

_KNOWN_RATE = 1e-7
_MORE_THAN_COPIES = 1.4  # copies of one answer share a weight of about 1


class BoxMerger:
    """A known value is held as one more answer, after the real ones, that never errs."""

    def __init__(
        self,
        answers: DocumentAnswers,
        start: Mapping[str, np.ndarray],
        kind: LabelledListKind,
        least_iou: float,
        tolerance: float,
    ) -> None:
        self._answers, self._kind, self._least_iou, self._tolerance = answers, kind, least_iou, tolerance
        self._labels, self._n_tasks = answers.question.labels, len(answers.known)
        known = np.flatnonzero([text is not None for text in answers.known])
        self._boxes = BoxLists.read([*answers.text, *answers.known[known]], self._labels)
        self._task = np.concatenate([answers.task, known])
        self._known = np.arange(len(self._task)) >= len(answers.task)
        self._rates = BoxRates.start(answers.n_workers, start)
        drawn = self._boxes.count[~self._known]
        self._mean_count = np.asarray(start.get("mean_count", (drawn.sum() + 1) / (len(drawn) + 1)))
        # The fullest answer is the likeliest to tell neighbours apart. A known value must not shape the merge.
        self._clusters = Clusters.find(self._boxes, self._task, np.where(self._known, -1, self._boxes.count))
        self._summary = np.full(self._n_tasks, -1.0)

    def parameters(self) -> Mapping[str, np.ndarray]:
        return asdict(self._rates) | {"mean_count": self._mean_count}

    def e_step(self, accuracy: Floats, weight: Floats) -> Agreement:
        rates, weight = self._answer_rates(accuracy), np.pad(weight, (0, int(self._known.sum())), constant_values=1)
        clusters, existence, position, labelling = self._infer(rates, weight)
        boxes, n, k = self._boxes, len(weight), clusters.of_box
        real, voter = existence.real[k], clusters.vote_answer
        # An answer's misses are counted on the clusters that others drew, as nobody sees the objects that all missed.
        drawers = np.bincount(k, minlength=len(clusters))
        by_others = drawers[clusters.vote_cluster] > clusters.drawn
        missed = np.bincount(voter, existence.real[clusters.vote_cluster] * ~clusters.drawn, n)
        expected = np.bincount(voter, existence.expected_misses(clusters, rates[MISS]) * by_others, n)
        objects = np.bincount(clusters.task, existence.real, self._n_tasks)[self._task]
        shared = real * (drawers[k] > 1) * (len(self._labels) > 1)
        placed = iou(boxes.corners, position.corners[k]) >= self._least_iou
        invented, mislabelled, labelled, error, freedom, right = sums(
            boxes.owner,
            np.array(
                [
                    1 - real,
                    shared * (1 - labelling.right),
                    shared * labelling.right,
                    real * position.squared_error,
                    real * position.freedom,
                    real * labelling.right * placed,
                ]
            ),
            n,
        )
        events = np.array([missed, invented, mislabelled, error / rates[VARIANCE]])
        exposure = np.array([expected / rates[MISS], objects, labelled, freedom / rates[VARIANCE]])
        checked, given = np.bincount(self._task, weight)[self._task] > _MORE_THAN_COPIES, ~self._known
        counted = weight * checked
        self._rates = self._rates.learned(
            self._answers.worker, accuracy, (events * counted)[:, given], (exposure * counted)[:, given]
        )
        compared = boxes.count + missed
        rightly_empty = (boxes.count == 0) * np.maximum(1 - missed, 0)
        summary = np.bincount(clusters.task, (existence.real > 0.5) * (1 + labelling.label), self._n_tasks)
        change, self._summary = float((summary != self._summary).sum() / max(self._n_tasks, 1)), summary
        return Agreement(
            ((right + rightly_empty) * checked)[given], ((compared + rightly_empty) * checked)[given], change
        )

    def merged(self, accuracy: Floats, weight: Floats) -> Merged:
        rates, weight = self._answer_rates(accuracy), np.pad(weight, (0, int(self._known.sum())))
        clusters, existence, position, labelling = self._infer(rates, weight)
        drawers = np.bincount(clusters.of_box, ~self._known[self._boxes.owner], len(clusters))
        support = drawers / np.bincount(self._answers.task)[clusters.task]
        real = existence.real * (drawers > 0)
        kept = (support == 1) | ((real > 0.5) & (support >= C.least_support))
        right = real * labelling.confidence * position.within(self._least_iou)
        texts, confidences = self._values(kept, position.corners, labelling.label, right)
        unseen = self._unseen(real, rates, weight)
        overlooked = (1 - real) * (drawers > 0) * ~kept * existence.hidden(clusters, rates[MISS], weight)
        return Merged(texts, self._confidence(kept, real + overlooked, right, unseen), confidences)

    def _answer_rates(self, accuracy: Floats) -> Floats:
        rates = self._rates.of(self._answers.worker, accuracy)
        return np.pad(rates, ((0, 0), (0, int(self._known.sum()))), constant_values=_KNOWN_RATE)

    def _infer(self, rates: Floats, weight: Floats) -> tuple[Clusters, Existence, Position, ClusterLabels]:
        clusters = self._clusters
        return (
            clusters,
            Existence.infer(clusters, rates[MISS], rates[INVENT], weight, self._known),
            Position.infer(clusters, self._boxes, rates[VARIANCE], weight),
            ClusterLabels.infer(clusters, self._boxes, len(self._labels), rates[MISLABEL], weight),
        )

    def _unseen(self, real: Floats, rates: Floats, weight: Floats) -> Floats:
        """Per task, the expected number of objects that every answer missed."""
        log_miss = weight * np.log(miss_chance(rates[MISS], (*C.miss_factors, C.hidden_miss_factor)))
        shares = (*C.object_shares, C.hidden_share)
        all_miss = np.average(np.exp(sums(self._task, log_miss, self._n_tasks)), axis=0, weights=shares)
        seen = np.bincount(self._clusters.task, real, self._n_tasks)
        return all_miss * (C.count_shape + seen) / (C.count_shape / self._mean_count + 1 - all_miss)

    def _confidence(self, kept: Bools, real: Floats, right: Floats, unseen: Floats) -> Floats:
        """The chance that no more boxes lack a partner than the tolerance allows."""
        task, wrong = self._clusters.task, np.where(kept, 1 - right, real).clip(0, 1 - 1e-12)
        n_kept, faults, misdrawn = sums(task, np.array([kept, wrong, kept * (real - right)]), self._n_tasks)
        # A box in the wrong place or with the wrong label leaves two without a partner: itself and the true one.
        allowed = np.floor(2 * self._tolerance * n_kept) / (1 + misdrawn / (faults + unseen + 1e-12))
        surprise = np.concatenate([-np.log1p(-wrong), unseen])
        return at_most(allowed, np.concatenate([task, np.arange(self._n_tasks)]), surprise, C.error_clustering)

    def _values(
        self, kept: Bools, corners: Floats, label: np.ndarray, right: Floats
    ) -> tuple[Objects, list[list[float]]]:
        found: list[dict[Entry, float]] = [{} for _ in range(self._n_tasks)]
        k, places = self._clusters.of_box, np.hstack([corners[:, :2], sides(corners)])
        moved = np.abs(self._boxes.corners - corners[k]).sum(1) * ~self._known[self._boxes.owner]
        # A box that all drew alike comes out as drawn, and a mean with no more digits than are of use.
        useful = (2 - np.floor(np.log10(places[:, 2:].min(1)))).clip(1, DECIMALS).astype(int)
        decimals = np.where(np.bincount(k, moved) < 1e-6, DECIMALS, useful)
        columns = (column[kept].tolist() for column in (self._clusters.task, places, decimals, label, right))
        for task, place, digits, name, chance in zip(*columns, strict=True):
            found[task][(*(rounded(number, digits) for number in place), self._labels[name])] = chance
        for entries in found:  # the union of full answers may pass the limit
            for entry in nsmallest(len(entries) - self._kind.most, entries, entries.__getitem__):
                del entries[entry]
        texts = np.array([self._kind.canonical(entries) for entries in found], object)
        return texts, [[entries[entry] for entry in sorted(entries)] for entries in found]
