"""The tasks that need the operator's decision, and those most likely to be wrong."""

from typing import Any

import numpy as np
from PySide6.QtWidgets import QApplication

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.analytics.whole_tasks import WholeTasks
from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.domain.columns import TableColumn, percent
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.gui import first_steps
from tcrowd_desktop.gui.selection.selected import Selected
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.task_page import TaskPage
from tcrowd_desktop.gui.unconfirmed import Task, Unconfirmed
from tcrowd_desktop.gui.widgets.basics import Text, button, choice, column, panel, row, split, stretched
from tcrowd_desktop.gui.widgets.decision_card import DecisionCard
from tcrowd_desktop.gui.widgets.item_table import ItemTable
from tcrowd_desktop.gui.widgets.name_picker import OptionalPicker

_MOST_LISTED = 2_000  # the list fills up again as it is worked off
_CAUSES = (
    "Items that are nearly the same have another label. Actions > Similar items shows them.",
    "It has the most answers that you allow, and is not settled.",
    "Nobody is left to ask: everybody has answered or skipped it.",
    "More answers from this team would not help.",
    "It can still get more answers, but you may decide it now.",
    "It is settled, and needs no decision unless you disagree.",
)


class _Listing:
    """Those that need a decision come first, and within each part the likeliest errors."""

    def __init__(self, analysis: Analysis, question: str | None, to_decide_only: bool, current: Task | None) -> None:
        self.all = tasks = WholeTasks(analysis)
        wanted = tasks.needs_review | ((tasks.answers > 0) & (not to_decide_only))
        found = np.flatnonzero(wanted & tasks.applies & ~tasks.fixed & tasks.of_question(question))
        found = found[np.lexsort((np.nan_to_num(tasks.confidence[found]), ~tasks.needs_review[found]))]
        self.total, self.to_decide = len(found), int(tasks.needs_review[found].sum())
        listed = np.arange(len(found)) < _MOST_LISTED
        if current:
            listed |= analysis.names.items[tasks.index.item(found)] == current[0]
        self.tasks = found[listed]
        self.names = [tasks.names(task) for task in self.tasks.tolist()]
        context, stuck = analysis.live_context, analysis.live_context.needs_review
        causes = [
            tasks.where_any(stuck & each) for each in (context.conflicts, context.at_cap, context.nobody_left, stuck)
        ]
        self.causes = np.select([*causes, ~tasks.settled], range(5), 5)[self.tasks]  # places in `_CAUSES`

    def columns(self) -> list[TableColumn]:
        doubt = 1 - self.all.confidence[self.tasks]
        return [
            TableColumn("Item", np.array([item for item, _ in self.names], object)),
            TableColumn("Question", np.array([question for _, question in self.names], object)),
            TableColumn("Doubt", doubt, percent, "The chance that the estimate is wrong.", bar=doubt),
        ]


class ReviewPage(TaskPage):
    """New estimates reorder the list, but never change the task that the operator is working on."""

    title, icon = "Review", "mdi6.clipboard-check-outline"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._executor, self._decided = session.executor(), Unconfirmed(session)
        self._listing: _Listing | None = None
        self._filling = False
        self.question = OptionalPicker("All questions")
        self.which = choice("Which tasks", {False: "All, likeliest errors first", True: "Only those to decide"})
        self.header.addWidget(self.which)
        self.header.addWidget(self.question)

        self.list, self.count = ItemTable("Tasks to review", session, self._behind), Text("", "muted", wrap=True)
        self.back = button("Previous", lambda: self._step(-1), tooltip="Alt+Left")
        self.skip = button("Next", lambda: self._step(1), tooltip="Leave this task undecided. Alt+Right")
        self.back.setShortcut("Alt+Left")
        self.skip.setShortcut("Alt+Right")
        self.detail = DecisionCard(session, self.back, self.skip, quick=True)
        left = column(self.list, stretched(row(self.count, self.list.actions_button()), 0))
        onward = button("See what is left", lambda: session.show("Overview"), True)
        self.content = first_steps.Guided(session, first_steps.ALL, split(panel(left), self.detail, [27, 73]), onward)
        self.body.addWidget(self.content, 1)

        self.question.activated.connect(self._refilter)
        self.which.activated.connect(self._refilter)
        self.list.picked.connect(self._picked)
        self.list.activated.connect(self.take_focus)
        self.detail.chosen.connect(self._decide)
        self.send_keys_to(self.detail.panel)

    def refresh(self) -> None:
        if (analysis := self.session.analysis) is None or not analysis.table.n_tasks:
            self.content.explain("Working out the estimates…")
            return
        self.question.offer(map(str, analysis.accuracies))
        wanted = (analysis, self.question.name(), self.which.currentData(), self.task)
        self._executor.latest(lambda _: _Listing(*wanted), self._adopt)

    def select(self, to_decide: bool | None = None, **_: Any) -> None:
        if to_decide is not None:
            self.question.choose(None)
            self.which.setCurrentIndex(int(to_decide))
            self._refilter()

    def _behind(self, rows: Ints) -> Selected | None:
        return Selected.of_whole(self._listing.all, self._listing.tasks[rows]) if self._listing else None

    def _refilter(self) -> None:
        self.task = None
        self.refresh()

    def _adopt(self, listing: _Listing) -> None:
        # Rows shift with each analysis, so a selection of several follows its tasks.
        chosen = {self._listing.names[row] for row in self.list.selected_rows()} if self._listing else set()
        self._listing = listing
        undone = self._decided.undone(listing.names, listing.all.analysis.snapshot.revision)
        self._fill()
        self._go(undone[0] if undone else self.task, chosen if len(chosen) > 1 else None)

    def _fill(self) -> None:
        if (listing := self._listing) is None:
            return
        waiting = np.array([task not in self._decided for task in listing.names], bool)
        self._filling = True
        self.list.show_columns(listing.columns(), waiting)
        self._filling = False
        others = listing.total - listing.to_decide
        rest = f", then {others:,} more" if listing.to_decide and others else ""
        self.count.setText(f"{listing.to_decide:,} to decide{rest}." if listing.to_decide else counted(others, "task"))
        self.content.explain("" if waiting.any() else "Nothing is left to review here.")

    def _in_order(self) -> list[Task]:
        return [self._listing.names[row] for row in self.list.source.rows.tolist()] if self._listing else []

    def _neighbour(self, step: int) -> Task | None:
        tasks = self._in_order()
        return tasks[(tasks.index(self.task) + step) % len(tasks)] if self.task in tasks else None

    def _step(self, step: int) -> None:
        self._go(self._neighbour(step))
        self.take_focus()

    def _go(self, task: Task | None, also_selected: set[Task] | None = None) -> None:
        """To this task if it is listed, and else to the first."""
        tasks, listing = self._in_order(), self._listing
        self._show(task if task in tasks else next(iter(tasks), None))
        if listing and self.task:
            others = [row for row, each in enumerate(listing.names) if each in (also_selected or ())]
            self._filling = True
            self.list.select_rows([listing.names.index(self.task), *others])
            self._filling = False

    def _show(self, task: Task | None) -> None:
        self.task = task
        if task and self._listing:
            cause = _CAUSES[self._listing.causes[self._listing.names.index(task)]]
            self.detail.show_item(*task, f"{task[0]} · {task[1]}. {cause}")
        else:
            self.detail.clear()

    def _picked(self) -> None:
        if self._listing and not self._filling and (line := self.list.current()):
            self._show(self._listing.names[line[0]])
            if len(self.list.selected_rows()) == 1 and QApplication.mouseButtons():
                self.take_focus()

    def _decide(self, item: str, question: str, value: object) -> None:
        task = item, question
        following = self._neighbour(1) if task == self.task else self.task
        self._decided.save(task, self.detail.verb(item, question, value), lambda: self._come_back(task))
        self._fill()
        self._go(following)

    def _come_back(self, task: Task) -> None:
        self._fill()
        self._go(task)


PAGE = ReviewPage
