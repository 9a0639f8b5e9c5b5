"""An estimate with the user's own keys and labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.assignment.ranking import rank
from tcrowd_desktop.domain.accuracy import Accuracy
from tcrowd_desktop.domain.arrays import Floats, Ints, Objects
from tcrowd_desktop.domain.kinds import Storage
from tcrowd_desktop.domain.questions import NOT_APPLICABLE, NOT_APPLICABLE_TEXT, Question, whole_questions
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.domain.tasks import TaskIndex
from tcrowd_desktop.inference.estimate import Estimate


@dataclass(frozen=True, eq=False)
class Names:
    """What each index stands for."""

    items: Objects
    questions: Objects
    workers: Objects
    labels: Sequence[Objects]  # per question
    asked: Sequence[Question] = ()  # needed where some values are documents
    documents: Objects | Sequence[str] = ()

    @classmethod
    def of(cls, snapshot: Snapshot, estimate: Estimate | None = None) -> Names:
        """With an estimate, its merged values can be named too."""
        labels = [np.array(question.labels, object) for question in snapshot.questions]
        documents = (estimate or snapshot.answers).documents
        keys = snapshot.items.keys, snapshot.question_names, snapshot.worker_names
        return cls(*keys, labels, snapshot.questions, documents)

    @property
    def _index(self) -> TaskIndex:
        return TaskIndex(len(self.items), len(self.questions))

    def tasks(self, tasks: Ints) -> dict[str, Objects]:
        item, question = self._index.split(tasks)
        return {"item": self.items[item], "question": self.questions[question]}

    def values(self, tasks: Ints, values: Floats) -> Objects:
        """Array values as labels, numbers, texts and lists. They stay floats if all are numbers."""
        stored_as_text = {q for q, asked in enumerate(self.asked) if asked.codec.storage is Storage.DOCUMENT}
        sizes, absent = np.array([*map(len, self.labels)], np.int64), values == NOT_APPLICABLE
        if not (sizes.any() or stored_as_text or absent.any()):
            return values
        question, given = self._index.question(tasks), ~np.isnan(values) & ~absent
        is_document = np.isin(question, list(stored_as_text)) & given
        is_label = (sizes[question] > 0) & given & ~is_document
        shown = np.full(len(tasks), np.nan, object)
        shown[~is_label], shown[absent] = values[~is_label], NOT_APPLICABLE_TEXT
        place = (np.cumsum(sizes) - sizes)[question[is_label]] + values[is_label].astype(np.int64)
        shown[is_label] = np.concatenate(self.labels)[place]
        for row in np.flatnonzero(is_document).tolist():
            asked = self.asked[question[row]]
            shown[row] = asked.codec.export(asked, self.documents[int(values[row])])
        return shown


@dataclass(frozen=True, eq=False)
class Result:
    table: AnswerTable
    estimate: Estimate
    names: Names

    @cached_property
    def tasks(self) -> pd.DataFrame:
        estimate, tasks = self.estimate, np.arange(self.table.n_tasks)
        values = self.names.values(tasks, estimate.value)
        found = pd.DataFrame(
            {
                **self.names.tasks(tasks),
                "value": pd.Series(values, dtype=values.dtype if self.table.numeric.all() else object),
                "confidence": np.where(estimate.applies, estimate.confidence, np.nan),
                "low": self._ends(tasks, estimate.low),
                "high": self._ends(tasks, estimate.high),
                "n_answers": self.table.answers_per_task,
                "tied": estimate.tied,
            }
        )
        return found.assign(applies=estimate.applies) if any(q.only_if for q in self.table.questions) else found

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """What the items' content and the team's models say about each task, without its own answers."""
        value, confidence = self.estimate.predictions
        tasks = np.flatnonzero(~np.isnan(value))
        values = self.names.values(tasks, value[tasks])
        named = {"value": pd.Series(values, dtype=values.dtype), "confidence": confidence[tasks]}
        return pd.DataFrame(self.names.tasks(tasks) | named)

    def _ends(self, tasks: Ints, ends: Floats) -> Floats | pd.Series:
        """Those of an ordinal question's interval are labels."""
        ordinal = any(question.codec.ordered and question.labels for question in self.table.questions)
        return pd.Series(self.names.values(tasks, ends), dtype=object) if ordinal else ends

    @cached_property
    def accuracies(self) -> dict[object, Accuracy]:
        """By question, as people know them."""
        wholes = whole_questions(self.table.questions)
        names = [
            whole.name if self.table.questions[q].tick_set else self.names.questions[q] for whole, (q, *_) in wholes
        ]
        return {name: self.estimate.accuracy[parts[0]] for name, (_, parts) in zip(names, wholes, strict=True)}

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        """The share of each question's results that are right, as its spot checks measure it; NaN without any."""
        rows = [(name, each.value, each.low, each.high, each.n_checks) for name, each in self.accuracies.items()]
        return pd.DataFrame(rows, columns=["question", "value", "low", "high", "n_checks"])

    @cached_property
    def workers(self) -> pd.DataFrame:
        quality = self.estimate.quality
        return pd.DataFrame(
            {
                "worker": self.names.workers,
                "quality": quality.value,
                "low": quality.low,
                "high": quality.high,
                "n_answers": self.table.answers_per_worker,
            }
        )

    @cached_property
    def context(self) -> PolicyContext:
        return PolicyContext(self.table, self.estimate)

    def rank(self, worker: object, policy: str | None = None) -> pd.DataFrame:
        """Every task that `worker` has not answered, best first. An unknown name is a newcomer."""
        found = np.flatnonzero(self.names.workers == worker)
        ranking = rank(self.context, int(found[0]) if len(found) else self.table.n_workers, policy)
        return pd.DataFrame({**self.names.tasks(ranking.tasks), "gain": ranking.gain})


@dataclass(frozen=True, eq=False)
class Analysis(Result):
    """The result for one snapshot of a project."""

    snapshot: Snapshot

    @classmethod
    def of(cls, snapshot: Snapshot, estimate: Estimate) -> Analysis:
        return cls(snapshot.table, estimate, Names.of(snapshot, estimate), snapshot)

    @cached_property
    def live_context(self) -> PolicyContext:
        """With the open hand-outs and the skips."""
        snapshot = self.snapshot
        eligible, priority = snapshot.eligible_tasks, snapshot.item_priority
        return PolicyContext(
            self.table,
            self.estimate,
            snapshot.pending,
            snapshot.barred_pairs,
            team=snapshot.active,
            eligible=eligible,
            priority=priority,
        )
