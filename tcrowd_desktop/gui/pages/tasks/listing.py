"""Which tasks the filters leave, and the columns that show them. All of it is worked out in the background."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.analytics.whole_tasks import WholeTasks
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints
from tcrowd_desktop.domain.columns import TableColumn, percent
from tcrowd_desktop.gui.previews import Previews
from tcrowd_desktop.gui.selection.selected import Selected
from tcrowd_desktop.project.facade import Project
from tcrowd_desktop.project.verbs.revising import holds_label

STATES: dict[str, Callable[[WholeTasks], Bools]] = {
    "Any state": lambda tasks: np.ones(len(tasks.index), bool),
    "Not finished": lambda tasks: tasks.applies & ~tasks.settled,
    "Doubtful": lambda tasks: tasks.has_value & ~tasks.settled,
    "Need a decision": lambda tasks: tasks.needs_review,
    "Tied": lambda tasks: tasks.where_any(tasks.analysis.estimate.tied),
    "Settled": lambda tasks: tasks.settled,
    "No answers": lambda tasks: tasks.applies & (tasks.answers == 0),
    "Handed out": lambda tasks: tasks.holding(tasks.analysis.snapshot.pending.task),
    "Gold": lambda tasks: tasks.holding(tasks.analysis.table.known.task[tasks.analysis.table.known.is_gold]),
    "Predicted": lambda tasks: tasks.where_any(tasks.analysis.table.predicted),
    "Decided": lambda tasks: tasks.holding(tasks.analysis.table.known.task[~tasks.analysis.table.known.is_gold]),
}


@dataclass(frozen=True, eq=False)
class Filters:
    state: str
    search: str
    question: str | None
    label: tuple[str, str] | None  # with its question; the estimate must hold it
    worker: str | None  # who has answered
    batch: str | None
    commented: bool
    only: tuple[int, Ints] | None  # an epoch, and the stored tasks that another page pointed at


class Listing:
    def __init__(self, project: Project, analysis: Analysis, filters: Filters, previews: Previews) -> None:
        self.only = filters.only
        self.tasks = tasks = WholeTasks(analysis)
        self.keys, self.question, self.worker = analysis.names.items, filters.question, filters.worker
        self.keep = _kept_tasks(tasks, filters) & tasks.index.from_items(_kept_items(project, analysis, filters))
        self.kept_items: Bools = tasks.index.grid(self.keep).any(axis=1)
        self.item_of = tasks.index.item(np.arange(len(tasks.index)))
        # The columns must not refer to this object: a cycle would keep each old analysis in memory for minutes.
        text = partial(_estimate_text, tasks, previews)
        self.item_columns, self.task_columns = self._item_columns(text), self._task_columns(text)

    def of_tasks(self, tasks: Ints) -> Selected:
        return Selected.of_whole(self.tasks, tasks, self.worker)

    def of_items(self, items: Ints) -> Selected:
        """All of their questions, or the one that is shown."""
        tasks = self.tasks.index.of_items(items)
        return self.of_tasks(tasks[self.tasks.of_question(self.question)[tasks]])

    def extends(self, earlier: Listing) -> bool:
        """Whether the rows of the earlier one still stand for the same items and tasks."""
        before, now = (each.tasks.analysis.snapshot for each in (earlier, self))
        same_items = np.array_equal(before.items.ids, now.items.ids[: len(before.items.ids)])
        return same_items and np.array_equal(before.question_ids, now.question_ids)

    def _doubt(self) -> Floats:
        return np.where(self.tasks.has_value & ~self.tasks.settled, 0.15 + 1.4 * (1 - self.tasks.confidence), 0)

    def _estimates(self) -> Floats:
        """Something to sort each task's estimate by."""
        return self.tasks.questions.per_item(self.tasks.analysis.estimate.value, np.add).ravel()

    def _item_columns(self, text: Callable[[int], str]) -> list[TableColumn]:
        index, doubt, values = self.tasks.index, self._doubt(), self._estimates()

        def of_question(w: int, name: str) -> TableColumn:
            own = index.of_question(w)
            return TableColumn(name, values[own], text=lambda item: text(index.task(item, w)), shade=doubt[own])

        questions = [of_question(w, n) for w, n in enumerate(self.tasks.questions.names) if self.question in (None, n)]
        return [TableColumn("Item", np.arange(index.n_items), text=self.keys.item), *questions]

    def _task_columns(self, text: Callable[[int], str]) -> list[TableColumn]:
        tasks, sure = self.tasks, self.tasks.confidence
        question = tasks.index.question(np.arange(len(tasks.index)))
        return [
            TableColumn("Item", self.item_of, text=lambda task: tasks.names(task)[0]),
            TableColumn("Question", question, text=lambda task: tasks.names(task)[1]),
            TableColumn("Estimate", self._estimates(), text=text, shade=self._doubt()),
            TableColumn("Confidence", sure, percent, "The chance that it is right, or within tolerance.", bar=sure),
            TableColumn("Answers", tasks.answers),
        ]


def _estimate_text(tasks: WholeTasks, previews: Previews, task: int) -> str:
    """For the window's thread."""
    return tasks.text(task, previews.of(tasks.names(task)[0]).content)


def _kept_tasks(tasks: WholeTasks, filters: Filters) -> Bools:
    snapshot = tasks.analysis.snapshot
    keep = STATES[filters.state](tasks) & tasks.of_question(filters.question)
    if filters.worker:
        keep &= tasks.holding(snapshot.answers.task[snapshot.answers.worker == snapshot.worker_index(filters.worker)])
    if filters.only and filters.only[0] == snapshot.epoch:
        keep &= tasks.holding(filters.only[1])
    return keep


def _kept_items(project: Project, analysis: Analysis, filters: Filters) -> Bools:
    snapshot, estimate, index = analysis.snapshot, analysis.estimate, analysis.table.tasks
    keep = np.ones(index.n_items, bool)
    if filters.batch:
        keep &= snapshot.items.batch == snapshot.batch_index(filters.batch)
    if filters.label:
        given = np.flatnonzero(~np.isnan(estimate.value))
        held = holds_label(snapshot, *filters.label, index.question(given), estimate.value[given], estimate.documents)
        keep &= np.bincount(index.item(given[held]), minlength=index.n_items) > 0
    if filters.commented:
        keep &= snapshot.items.index.isin(project.inbox()["item"])
    if filters.search and len(found := project.search_items(filters.search)) == len(keep):  # else a new list follows
        keep &= found
    return keep
