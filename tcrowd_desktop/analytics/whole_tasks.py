"""Tasks as people count them: one for each item and question, with "tick all that apply" as one question."""

import numpy as np

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.analytics.whole import WholeQuestions
from tcrowd_desktop.domain.arrays import Bools, Ints
from tcrowd_desktop.domain.kinds import Content
from tcrowd_desktop.domain.tasks import TaskIndex


class WholeTasks:
    """Its arrays have one entry per task of `index`. Make it in the background."""

    def __init__(self, analysis: Analysis) -> None:
        table, estimate = analysis.table, analysis.estimate
        self.analysis, self.questions = analysis, WholeQuestions(table)
        self.index = TaskIndex(table.n_items, len(self.questions))
        self.applies = self.where_any(estimate.applies)
        self.has_value = self.where_any(~np.isnan(estimate.value))
        self.settled = ~self.where_any(~analysis.context.settled) & self.applies
        self.fixed = ~self.where_any(np.isnan(table.fixed))
        self.needs_review = self.where_any(analysis.live_context.needs_review)
        self.answers = self.questions.per_item(table.answers_per_task, np.maximum).ravel()
        least = self.questions.per_item(estimate.confidence, np.minimum).ravel()
        self.confidence = np.where(self.has_value, least, np.nan)

    def where_any(self, per_stored_task: Bools) -> Bools:
        return self.questions.per_item(per_stored_task, np.logical_or).ravel()

    def holding(self, stored_tasks: Ints) -> Bools:
        """Selects the tasks that these stored ones are parts of."""
        mask = np.zeros(self.analysis.table.n_tasks, bool)
        mask[stored_tasks] = True
        return self.where_any(mask)

    def of_question(self, name: str | None) -> Bools:
        """Selects the tasks of one question, or all."""
        return self.index.from_questions((self.questions.names == name) | (name is None))

    def names(self, task: int) -> tuple[str, str]:
        """Its item and question, as verbs take them."""
        item, w = self.index.split(task)
        return self.analysis.names.items[item], self.questions.names[w]

    def text(self, task: int, content: Content) -> str:
        """Its estimate, in one line. `content` is the item's, or empty."""
        (item, w), estimate = self.index.split(task), self.analysis.estimate
        values = estimate.value[self.questions.tasks(np.array([item]), w)]
        return " ".join(self.questions.show(w, values, estimate.documents, content)[:400].split())

    def stored(self, tasks: Ints) -> Ints:
        """The stored tasks that make these up."""
        mask = np.zeros(len(self.index), bool)
        mask[tasks] = True
        items, questions = np.nonzero(self.index.grid(mask)[:, self.questions.of])
        return self.analysis.table.tasks.task(items, questions)
