"""Which boxes of different answers stand for the same object."""

from dataclasses import dataclass

import numpy as np

from tcrowd_desktop.domain.arrays import Bools, Ints
from tcrowd_desktop.kinds.boxes.constants import CONSTANTS as C
from tcrowd_desktop.kinds.boxes.geometry import BoxLists, match, overlapping


@dataclass(frozen=True, eq=False)
class Clusters:
    """Each is a possible object. Every answer to its task casts a vote on it, by drawing it or not."""

    of_box: Ints
    task: Ints  # per cluster
    vote_cluster: Ints
    vote_answer: Ints
    drawn: Bools  # per vote

    def __len__(self) -> int:
        return len(self.task)

    @classmethod
    def find(cls, boxes: BoxLists, task: Ints, priority: Ints) -> Clusters:
        """The arguments after `boxes` are per answer. In each task, answers of higher priority are placed first."""
        order, depth = np.lexsort((-priority, task)), np.bincount(task)
        first = depth.cumsum() - depth
        turn = np.argsort(order) - first[task]
        of_box = _members(boxes, task, turn)
        cluster_task = np.zeros(of_box.max(initial=-1) + 1, int)
        cluster_task[of_box] = task[boxes.owner]
        votes = depth[cluster_task]
        start = votes.cumsum() - votes
        vote_cluster = np.repeat(np.arange(len(votes)), votes)
        vote_answer = order[np.arange(len(vote_cluster)) + (first[cluster_task] - start)[vote_cluster]]
        drawn = np.zeros(len(vote_cluster), bool)
        drawn[start[of_box] + turn[boxes.owner]] = True
        return cls(of_box, cluster_task, vote_cluster, vote_answer, drawn)


def _members(boxes: BoxLists, task: Ints, turn: Ints) -> Ints:
    """A cluster for each box, with at most one box of an answer in each. Answers
    join the clusters of their task in turns, and all tasks take a turn together."""
    box_task, box_turn = task[boxes.owner], turn[boxes.owner]
    # A cluster has the index of its first box.
    member = np.arange(len(box_task))
    total, size = boxes.corners.copy(), np.ones(len(member))
    order = np.argsort(box_turn, kind="stable")
    live = order[:0]
    for new in np.split(order, np.flatnonzero(np.diff(box_turn[order])) + 1):
        live = live[np.isin(box_task[live], box_task[new])]
        centres = total[live] / size[live, None]
        i, j, overlap = overlapping(boxes.corners[new], box_task[new], centres, box_task[live], C.same_label_iou)
        i, j = new[i], live[j]
        same = boxes.label[i] == boxes.label[j]
        near = same | (overlap >= C.other_label_iou)
        i, j, score = i[near], j[near], (overlap + C.same_label_bonus * same)[near]
        chosen = match(i, j, score)
        i, j = i[chosen], j[chosen]
        member[i] = j
        total[j] += boxes.corners[i]
        size[j] += 1
        live = np.concatenate([live, new[member[new] == new]])
    return np.unique(member, return_inverse=True)[1]
