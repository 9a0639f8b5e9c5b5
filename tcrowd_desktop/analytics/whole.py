"""Questions as people know them, where a "tick all that apply" question is stored as one part per option."""

from collections import defaultdict
from typing import Any

import numpy as np

from tcrowd_desktop.analytics.stats import codes
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, no_ints
from tcrowd_desktop.domain.kinds import Content
from tcrowd_desktop.domain.questions import NOT_APPLICABLE, whole_questions
from tcrowd_desktop.domain.table import AnswerTable

_MOST_CONTENTS = 5_000


class WholeQuestions:
    """`w` is an index into `questions`, and `q` one into the table's stored questions."""

    def __init__(self, table: AnswerTable) -> None:
        found = whole_questions(table.questions)
        self._table = table
        self.questions = [question for question, _ in found]
        self.parts = [np.array(parts) for _, parts in found]
        self.names = np.array([question.name for question in self.questions], object)
        self.first = np.array([parts[0] for parts in self.parts], int)
        self.of = np.zeros(table.n_questions, int)  # w for each q
        for w, parts in enumerate(self.parts):
            self.of[parts] = w
        self.is_split = np.array([whole is not table.questions[parts[0]] for whole, parts in found], bool)

    def __len__(self) -> int:
        return len(self.questions)

    def heads(self, task: Ints, worker: Ints) -> Ints:
        """Per stored answer, skip or hand-out: the position of the first one that is a part of the same whole."""
        head = np.arange(len(task))
        if self.is_split.any():
            item, q = self._table.tasks.split(task)
            rows = np.flatnonzero(self.is_split[self.of[q]])
            whole, size = codes(item[rows], self.of[q[rows]], worker[rows])
            first = np.zeros(size, int)
            first[whole[::-1]] = rows[::-1]
            head[rows] = first[whole]
        return head

    def once(self, task: Ints, worker: Ints) -> Bools:
        """Selects one part of each whole answer, skip or hand-out."""
        return self.heads(task, worker) == np.arange(len(task))

    def per_item(self, per_task: np.ndarray, reduce: np.ufunc) -> np.ndarray:
        """Items by whole questions, with the entries of a question's parts reduced to one."""
        grid = self._table.tasks.grid(per_task)
        if not self.is_split.any():
            return grid
        return np.column_stack([reduce.reduce(grid[:, parts], axis=1) for parts in self.parts])

    def on_first(self, per_task: Bools) -> Bools:
        """Selects the first part of each whole task that has a selected part."""
        found = np.zeros(len(per_task), bool)
        self._table.tasks.grid(found)[:, self.first] = self.per_item(per_task, np.logical_or)
        return found

    def tasks(self, items: Ints, w: int) -> Ints:
        """The stored tasks of one question on these items."""
        return self._table.tasks.task(items[:, None], self.parts[w]).ravel()

    def with_all_parts(self, tasks: Ints) -> Ints:
        """These tasks and the other parts of their questions, each once."""
        item, q = self._table.tasks.split(tasks)
        split = np.flatnonzero(self.is_split).tolist()
        return np.unique(np.concatenate([no_ints(), tasks, *(self.tasks(item[self.of[q] == w], w) for w in split)]))

    def export(self, w: int, values: Floats, documents: Any) -> object:
        """One value as verbs take it, from that of each part."""
        parts = [self._table.questions[q] for q in self.parts[w]]
        each = [
            part.show(value)
            if value == NOT_APPLICABLE or np.isnan(value)
            else part.codec.export(part, part.stored(value, documents))
            for part, value in zip(parts, values, strict=True)
        ]
        return self.questions[w].codec.join(self.questions[w], each)

    def show(self, w: int, values: Floats, documents: Any, content: Content) -> str:
        """The same as people read it. `content` is the item's, or empty."""
        question = self.questions[w]
        if np.isnan(values).all() or (values == NOT_APPLICABLE).all():
            return question.show(values[0])
        if self.is_split[w]:
            return question.codec.show(question, question.codec.parse(question, self.export(w, values, documents)))
        return question.codec.describe(question, question.stored(values[0], documents), content)

    def contents(self, tasks: Ints) -> dict[int, Content]:
        """By item, for the first of these tasks whose values are documents: what `show` needs."""
        table = self._table
        item, q = table.tasks.split(tasks)
        items = np.unique(item[~(table.labelled | table.numeric)[q]][:_MOST_CONTENTS])
        return defaultdict(dict, zip(items.tolist(), table.content(items) if len(items) else (), strict=True))
