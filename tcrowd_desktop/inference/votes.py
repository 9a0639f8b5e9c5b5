"""Label answers, grouped for models in which an answer lends a weight to the label it names."""

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, distinct, sum_by
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.probabilities import LabelProbabilities


class Votes:
    """A candidate is a task with a label that some answer, gold or decision names."""

    def __init__(self, table: AnswerTable) -> None:
        self.rows = np.flatnonzero(table.labelled[table.question])
        self.task = table.task[self.rows]
        self.worker = table.worker[self.rows]
        self.n_labels = table.n_labels[table.question[self.rows]]
        self.labels_per_task = table.labels_per_task

        known = table.known.where(self.labels_per_task[table.known.task] > 0)
        width = table.n_labels.max(initial=1)
        labels = np.concatenate([table.value[self.rows], known.value]).astype(np.int64)
        keys, candidate = distinct(np.concatenate([self.task, known.task]) * width + labels, table.n_tasks * width)
        self.candidate_task, self.candidate_label = np.divmod(keys, width)
        self.candidate, self._known = np.split(candidate, [len(self.rows)])
        self._ruled_out = np.isin(self.candidate_task, known.task)
        self._ruled_out[self._known] = False
        self._unnamed = self.labels_per_task - np.bincount(self.candidate_task, minlength=table.n_tasks)
        self._unnamed[known.task] = 0

    def tally(self, weight: Floats) -> Floats:
        """Per candidate: the summed weight of its answers."""
        return sum_by(self.candidate, weight, len(self.candidate_task))

    def posterior(self, weight: Floats) -> tuple[Floats, float]:
        """Each candidate's probability when a label's log odds are its tally, and the summed log normaliser."""
        score = np.where(self._ruled_out, -np.inf, self.tally(weight))
        top = np.where(self._unnamed > 0, 0, -np.inf)
        np.maximum.at(top, self.candidate_task, score)
        top[self.labels_per_task == 0] = 0
        odds = np.exp(score - top[self.candidate_task])
        total = sum_by(self.candidate_task, odds, len(top)) + self._unnamed * np.exp(-top.clip(min=0))
        total[self.labels_per_task == 0] = 1
        return odds / total[self.candidate_task], float((top + np.log(total)).sum())

    def probabilities(self, probability: Floats) -> LabelProbabilities:
        """Known tasks are made certain, whatever `probability` says."""
        probability = np.where(self._ruled_out, 0, probability)
        probability[self._known] = 1
        return LabelProbabilities(self.candidate_task, self.candidate_label, probability, self.labels_per_task)
