"""What the answers say of each cluster: whether it is an object, where it is, and its label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtr, softmax

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, sum_by
from tcrowd_desktop.domain.batch import slices
from tcrowd_desktop.kinds.boxes.clustering import Clusters
from tcrowd_desktop.kinds.boxes.constants import CONSTANTS as C
from tcrowd_desktop.kinds.boxes.geometry import BoxLists, match, sides

_NEVER = -50.0  # a log probability
_REWEIGHTINGS = 4


def sums(group: Ints, rows: Floats, size: int) -> Floats:
    return np.array([sum_by(group, row, size) for row in rows])


def miss_chance(odds: Floats, factors: Sequence[float] = C.miss_factors) -> Floats:
    """Classes of object by answers."""
    odds = np.outer(factors, odds)
    return odds / (1 + odds)


@dataclass(frozen=True, eq=False)
class Existence:
    """A latent class model of the votes. A cluster is an object of some visibility, or a decoy of some appeal."""

    real: Floats  # per cluster
    log_joint: Floats  # classes by clusters
    log_vote: Floats  # classes by votes

    @classmethod
    def infer(cls, clusters: Clusters, miss: Floats, invent: Floats, weight: Floats, known: Bools) -> Existence:
        tempted = np.outer(np.divide(C.invention_shares, C.decoys_per_object), invent)
        draws = np.vstack([1 - miss_chance(miss), tempted / (1 + tempted)])
        is_object = (np.arange(len(draws)) < len(C.object_shares))[:, None]
        log_draws = np.where(known, _NEVER * ~is_object, np.log(draws)) * weight
        log_omits = np.where(known, _NEVER * is_object, np.log1p(-draws)) * weight
        log_vote = np.hstack([log_omits, log_draws])[:, clusters.vote_answer + len(weight) * clusters.drawn]
        prior = np.log([*C.object_shares, *C.decoys_per_object])[:, None]
        log_joint = prior + sums(clusters.vote_cluster, log_vote, len(clusters))
        return cls(_objects(log_joint).sum(0), log_joint, log_vote)

    def hidden(self, clusters: Clusters, miss: Floats, weight: Floats) -> Floats:
        """Per cluster: the chance that it is instead an object that is all but hidden."""
        misses = miss_chance(miss, [C.hidden_miss_factor])[0, clusters.vote_answer]
        log_vote = weight[clusters.vote_answer] * np.log(np.where(clusters.drawn, 1 - misses, misses))
        log_hidden = np.log(C.hidden_share) + sum_by(clusters.vote_cluster, log_vote, len(clusters))
        return expit(log_hidden - np.logaddexp.reduce(self.log_joint))

    def expected_misses(self, clusters: Clusters, miss: Floats) -> Floats:
        """Per vote: the chance, from the other votes alone, that this is an object which the answer misses."""
        expected, misses = np.empty(len(clusters.drawn)), miss_chance(miss)
        for part in slices(len(expected)):
            by_others = _objects(self.log_joint[:, clusters.vote_cluster[part]] - self.log_vote[:, part])
            expected[part] = (by_others * misses[:, clusters.vote_answer[part]]).sum(0)
        return expected


def _objects(log_joint: Floats) -> Floats:
    return (softmax(log_joint, axis=0) if log_joint.size else log_joint)[: len(C.object_shares)]


@dataclass(frozen=True, eq=False)
class Position:
    """Each edge is a mean of the drawn ones, weighted by precision, with Student-t errors."""

    corners: Floats  # clusters by edges
    relative_sd: Floats  # per cluster: of an edge, as a share of the side
    squared_error: Floats  # per box, relative to its size and averaged over its edges
    freedom: Floats  # per box: the share of its error that the other boxes reveal

    @classmethod
    def infer(cls, clusters: Clusters, boxes: BoxLists, variance: Floats, weight: Floats) -> Position:
        k, n, nu = clusters.of_box, len(clusters), C.degrees_of_freedom
        edges, precision = boxes.corners.T.copy(), (weight / variance)[boxes.owner] + 1e-12
        total = np.bincount(k, precision, n)
        centre = sums(k, edges * precision, n) / total
        side = sides(centre.T).T
        # Small boxes are drawn less exactly for their size, so the picture's typical box counts too.
        log_size = np.bincount(clusters.task, np.log(side).mean(0))[clusters.task]
        scale = np.tile(np.sqrt(side * np.exp(log_size / np.bincount(clusters.task)[clusters.task])), (2, 1))
        unchecked = np.maximum(1 - precision / total[k], 1e-9)
        box_scale, spread = scale[:, k], variance[boxes.owner] * unchecked
        for _ in range(_REWEIGHTINGS):
            error = ((edges - centre[:, k]) / box_scale) ** 2
            # A box that is far off on one edge is suspect on the others.
            inlier = (nu + 1) / (nu + (error + error.mean(0)) / (2 * spread))
            edge_total = sums(k, inlier * precision, n)
            centre = sums(k, inlier * precision * edges, n) / edge_total
        own = (nu + 1) / nu / edge_total
        shared = C.shared_variance * own * (np.bincount(k, weight[boxes.owner], n) - 1).clip(0)
        relative_sd = (scale / np.tile(side, (2, 1)) * np.sqrt(own + shared)).mean(0)
        return cls(centre.T, relative_sd, (inlier * error).mean(0), unchecked)

    def within(self, least_iou: float) -> Floats:
        """The chance that each cluster overlaps its object this much. -ln IoU is about the sum of the edges' errors."""
        return ndtr(np.log(-np.log(least_iou) / (4 * np.sqrt(2 / np.pi) * self.relative_sd)) / C.iou_log_sd)


@dataclass(frozen=True, eq=False)
class ClusterLabels:
    label: Ints  # per cluster
    confidence: Floats
    right: Floats  # per box: the chance that its label is

    @classmethod
    def infer(cls, clusters: Clusters, boxes: BoxLists, n_labels: int, odds: Floats, weight: Floats) -> ClusterLabels:
        rivals = max(n_labels - 1, 1)
        vote = (weight * np.log(rivals / np.minimum(odds, 0.9 * rivals)))[boxes.owner]
        keys, candidate = np.unique(clusters.of_box * n_labels + boxes.label, return_inverse=True)
        k, label = np.divmod(keys, max(n_labels, 1))
        score = np.bincount(candidate, vote, len(keys)).astype(float)
        best = match(k, np.arange(len(k)), score)
        best = best[np.argsort(k[best])]
        mass = np.exp(score - score[best][k])
        unnamed = (n_labels - np.bincount(k)) * np.exp(-score[best])
        chance = mass / (np.bincount(k, mass) + unnamed)[k]
        return cls(label[best], chance[best], chance[candidate])
