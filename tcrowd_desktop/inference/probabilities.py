"""The label probabilities of all tasks, in one list."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, no_floats, no_ints, sort_with_order, sum_by
from tcrowd_desktop.domain.likelihood import Posterior
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.optional import OptionalPosterior
from tcrowd_desktop.kinds.labels.posterior import LabelPosterior


@dataclass(frozen=True, eq=False)
class LabelProbabilities:
    """Label probabilities of all tasks. Only some labels of a task need be listed, so that a question
    with thousands of labels costs memory in proportion to its answers; the others share what is left."""

    task: Ints  # per listed label, ascending; within a task, labels ascend too
    label: Ints
    probability: Floats
    n_labels: Ints  # per task; 0 where the value is no label

    @classmethod
    def of_posteriors(cls, table: AnswerTable, posteriors: Sequence[Posterior]) -> Self:
        """A fixed task is certain. An optional question's probabilities are those given that it applies."""
        parts = [(no_ints(), no_ints(), no_floats())]
        for q, each in enumerate(posteriors):
            posterior = each.if_applicable if isinstance(each, OptionalPosterior) else each
            if isinstance(posterior, LabelPosterior):
                fixed = table.fixed[table.tasks.of_question(q)]
                certain = np.flatnonzero(fixed >= 0)
                listed = (posterior.label >= 0) & ~(fixed >= 0)[:, None]
                chances = posterior.with_shared_error(posterior.probability[listed].astype(float))
                parts.append((table.tasks.task(np.nonzero(listed)[0], q), posterior.label[listed], chances))
                parts.append((table.tasks.task(certain, q), fixed[certain].astype(int), np.ones(len(certain))))
        task, label, probability = map(np.concatenate, zip(*parts, strict=True))
        task, order = sort_with_order(task)
        return cls(task, label[order], probability[order], table.labels_per_task)

    @cached_property
    def start(self) -> Ints:
        """Task t's labels are listed at start[t]:start[t + 1]."""
        return np.concatenate([[0], np.cumsum(np.bincount(self.task, minlength=len(self.n_labels)))])

    @cached_property
    def n_unlisted(self) -> Ints:
        return self.n_labels - np.diff(self.start)

    @cached_property
    def rest(self) -> Floats:
        """Per task: the probability of each unlisted label."""
        left = np.maximum(1 - self.total(self.probability), 0)
        return np.where(self.n_unlisted > 0, left / np.maximum(self.n_unlisted, 1), 0)

    def total(self, per_listed: Floats | Bools) -> Floats:
        return sum_by(self.task, per_listed, len(self.n_labels))

    def of(self, task: int) -> Floats:
        """One task's probabilities, for all its labels."""
        listed = slice(self.start[task], self.start[task + 1])
        probabilities = np.full(self.n_labels[task], self.rest[task])
        probabilities[self.label[listed]] = self.probability[listed]
        return probabilities

    def chance_of(self, tasks: Ints, labels: Ints) -> Floats:
        """The probability of one label for each of `tasks`."""
        if not len(self.task):
            return self.rest[tasks]
        width = self.n_labels.max()
        keys, wanted = self.task * width + self.label, tasks * width + labels
        place = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        return np.where(keys[place] == wanted, self.probability[place], self.rest[tasks])
