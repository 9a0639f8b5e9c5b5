"""Every item with its estimates: as a table, as a list of tasks, and as a gallery."""

from typing import Any

import numpy as np
from PySide6.QtWidgets import QCheckBox, QLineEdit, QTabWidget

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.domain.questions import whole_questions
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.gui import first_steps
from tcrowd_desktop.gui.page import Page
from tcrowd_desktop.gui.pages.tasks.gallery import Gallery
from tcrowd_desktop.gui.pages.tasks.listing import STATES, Filters, Listing
from tcrowd_desktop.gui.selection.menu import ActionsButton, offer_actions
from tcrowd_desktop.gui.selection.selected import Selected
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Text, button, choice, column, panel, row, split, stretched
from tcrowd_desktop.gui.widgets.decision_card import DecisionCard
from tcrowd_desktop.gui.widgets.item_table import ItemTable
from tcrowd_desktop.gui.widgets.name_picker import OptionalPicker

_MOST_LABELS = 1_000  # in the filter; choosing a question brings its own


class TasksPage(Page):
    title, icon = "Tasks", "mdi6.table-large"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._executor = session.executor()
        self._listing: Listing | None = None
        self._labels: dict[str, tuple[str, str]] = {}  # by their titles in the filter
        self._only: tuple[int, Ints] | None = None
        self._pick_first = False
        self.grid = ItemTable("Items and their estimates", session, self._of_items)
        self.list = ItemTable("Tasks", session, self._of_tasks)
        self.grid.previews.loaded.connect(self._previews_loaded)
        self.gallery, self.detail = Gallery(self.grid.previews), DecisionCard(session)
        self.tabs, self.count = QTabWidget(), Text("", "muted", wrap=True)
        self.tabs.setAccessibleName("Views of the tasks")
        for view, title in ((self.grid, "Items"), (self.list, "Tasks"), (self.gallery, "Gallery")):
            self.tabs.addTab(view, title)
            view.picked.connect(self._show_detail)
        self.tabs.setTabVisible(self.tabs.indexOf(self.gallery), False)
        self.tabs.currentChanged.connect(self._fill)
        offer_actions(self.gallery, session, self.selected)
        self._build_filters()
        self.select_all = button("Select all", lambda: self._view().selectAll())
        self.act = ActionsButton(session, self.selected)
        left = column(self.tabs, stretched(row(self.count, self.select_all, self.act), 0))
        splitter = split(panel(left), self.detail, [650, 350])
        self.content = first_steps.Guided(session, (first_steps.ITEMS, first_steps.QUESTIONS), splitter)
        self.body.addWidget(self.content, 1)

    def _build_filters(self) -> None:
        self.search = QLineEdit(placeholderText="Search the items", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the items")
        self.state = choice("State", {name: name for name in STATES})
        self.question, self.label = OptionalPicker("All questions"), OptionalPicker("Any label")
        self.worker, self.batch = OptionalPicker("Any worker"), OptionalPicker("All batches")
        self.commented, self.show_all = QCheckBox("With a comment"), button("Clear filters", self.select)
        self.show_all.hide()
        self.header.addWidget(self.show_all)
        self.header.addWidget(self.search)
        pickers = (self.state, self.question, self.label, self.worker, self.batch)
        self.body.addLayout(row(*pickers, self.commented, None))
        for signal in (*(each.activated for each in pickers), self.commented.clicked, self.search.textChanged):
            signal.connect(self.refresh)

    def refresh(self) -> None:
        analysis, project = self.session.analysis, self.session.project
        if analysis is None or not analysis.table.n_tasks or not self.session.snapshot.table.n_tasks:
            self.content.explain("Working out the estimates…")
            return
        self._offer_filters(analysis)
        if self._only and self._only[0] < analysis.snapshot.epoch:
            self._only = None
        chosen = (
            self.search.text().strip(),
            self.question.name(),
            self._labels.get(self.label.name() or ""),
            self.worker.name(),
            self.batch.name(),
            self.commented.isChecked(),
            self._only,
        )
        self.show_all.setVisible(any(chosen) or self.state.currentIndex() > 0)
        filters = Filters(self.state.currentText(), *chosen)
        self._executor.latest(lambda _: Listing(project, analysis, filters, self.grid.previews), self._adopt)

    def select(self, tasks: Ints | None = None, question: str = "", batch: str = "", state: str = "", **_: Any) -> None:
        """Clear the filters, and then show only these stored tasks, or those of this question, batch or state."""
        self._only = None if tasks is None else (self.session.snapshot.epoch, np.asarray(tasks, int))
        self._pick_first = tasks is not None
        if self.session.analysis:
            self._offer_filters(self.session.analysis)
        self.commented.setChecked(False)
        self.state.setCurrentIndex(max(self.state.findText(state), 0))
        for picker, name in ((self.question, question), (self.batch, batch), (self.label, ""), (self.worker, "")):
            picker.choose(name)
        self.search.clear()
        if tasks is not None:
            self.tabs.setCurrentWidget(self.list)
        self.refresh()

    def selected(self) -> Selected | None:
        view = self._view()
        return view.selected() if isinstance(view, ItemTable) else self._of_items(view.selected_rows())

    def _previews_loaded(self) -> None:
        self.tabs.setTabVisible(self.tabs.indexOf(self.gallery), self.grid.previews.has_pictures)
        self.list.viewport().update()

    def _view(self) -> ItemTable | Gallery:
        return (self.grid, self.list, self.gallery)[self.tabs.currentIndex()]

    def _of_tasks(self, tasks: Ints) -> Selected | None:
        return self._listing.of_tasks(tasks) if self._listing else None

    def _of_items(self, items: Ints) -> Selected | None:
        return self._listing.of_items(items) if self._listing else None

    def _offer_filters(self, analysis: Analysis) -> None:
        snapshot = analysis.snapshot
        questions = [question for question, _ in whole_questions(snapshot.questions)]
        self.question.offer(question.name for question in questions)
        labelled = [each for each in questions if each.labels and self.question.name() in (None, each.name)]
        pairs = [(each.name, label) for each in labelled for label in each.labels[:_MOST_LABELS]][:_MOST_LABELS]
        self._labels = {f"{label} ({name})": (name, label) for name, label in pairs}
        self.label.offer(self._labels)
        self.worker.offer(snapshot.worker_names)
        self.batch.offer(batch.name for batch in snapshot.batches)
        self.batch.setVisible(bool(snapshot.batches))

    def _adopt(self, listing: Listing) -> None:
        if self._listing and not listing.extends(self._listing):
            for view in (self.grid, self.list, self.gallery):
                view.selectionModel().clear()
        self._listing = listing
        self.content.explain("")
        self._fill()
        if self._pick_first and listing.only is self._only:
            self._pick_first = False
            self.list.select_rows(np.flatnonzero(listing.keep)[:1])

    def _fill(self) -> None:
        if (listing := self._listing) is None:
            return
        view, keys = self._view(), listing.keys
        if isinstance(view, Gallery):
            columns = listing.item_columns[1:]
            view.show_items(
                np.flatnonzero(listing.kept_items),
                keys,
                lambda item: ", ".join(filter(None, (each.text_of(item) for each in columns[:4]))),
            )
        else:
            by_item = view is self.grid
            items = np.arange(len(keys)) if by_item else listing.item_of
            first, *rest = listing.item_columns if by_item else listing.task_columns
            view.show_columns(
                [first, view.text_column(keys, items), *rest], listing.kept_items if by_item else listing.keep
            )
        self._show_detail()

    def _show_detail(self) -> None:
        if (listing := self._listing) is None:
            return
        view, shown = self._view(), int(listing.kept_items.sum())
        chosen = len(view.selected_rows())
        note = f"{chosen:,} selected." if chosen > 1 else "Shaded estimates are not settled yet."
        self.count.setText(f"{shown:,} of {counted(len(listing.keys), 'item')}. {note}")
        current = view.current()
        if current is None:
            self.detail.clear()
        elif isinstance(current, int):
            self.detail.show_item(listing.keys[current], listing.question or "")
        elif view is self.list:
            self.detail.show_item(*listing.tasks.names(current[0]))
        else:
            on_question = current[1] > 1
            self.detail.show_item(listing.keys[current[0]], self.grid.source.columns[current[1]].title * on_question)


PAGE = TasksPage
