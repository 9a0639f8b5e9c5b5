"""A worker's answers, beside the selected one's item."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tcrowd_desktop.analytics import tables
from tcrowd_desktop.analytics.charts.chart import Selection
from tcrowd_desktop.analytics.figures import Insight
from tcrowd_desktop.domain.arrays import Ints, no_ints
from tcrowd_desktop.gui.selection.menu import offer_actions
from tcrowd_desktop.gui.selection.selected import Selected
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import OrEmpty, Text, column, panel, split
from tcrowd_desktop.gui.widgets.insight_page import ItemCard
from tcrowd_desktop.gui.widgets.table import TableView


class Listed:
    """Answers, made ready in an executor."""

    def __init__(self, insight: Insight, rows: Ints) -> None:
        rows = tables.likeliest_wrong_first(insight.references, np.unique(insight.diagnostics.head[rows]))
        self.snapshot, self.workers = insight.snapshot, insight.table.worker[rows]
        self.whole, self.tasks = insight.whole, insight.table.task[rows]
        self.keys = insight.snapshot.items.keys[insight.table.item[rows]]
        self.columns = tables.answer_columns(insight, rows)


class AnswerList(QWidget):
    chosen = Signal(object)  # the `Selection` of an answer that was double-clicked

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.heading, self.table, self.item = Text("", "heading", wrap=True), TableView("Answers"), ItemCard(session)
        self.table.setToolTip("Double-click an answer to see its task, with everybody's answers.")
        self._listed: Listed | None = None
        self._content = OrEmpty(split(panel(column(self.heading, self.table)), self.item, [640, 360]))
        self.setLayout(layout := column(self._content))
        layout.setContentsMargins(0, 0, 0, 0)
        self.table.picked.connect(self._show_item)
        self.table.activated.connect(self._open)
        offer_actions(self.table, session, self._selected)

    def show_answers(self, listed: Listed, heading: str, why_empty: str) -> None:
        """The selection stays on its task, wherever that now stands. No row is selected unasked, since showing the
        first item loads the web engine, which stalls the window."""
        task = self._current_task()
        self._listed = listed
        self._content.explain("" if len(listed.tasks) else why_empty)
        self.heading.setText(heading)
        self.table.show_columns(listed.columns)
        same = (listed.tasks == task[0]).nonzero()[0] if len(task) else task
        if len(task) and not (len(same) and (self._current_task() == task).any()):
            self.table.select_rows(same[:1] if len(same) else self.table.source.rows[:1])
        self._show_item()

    def _selected(self) -> Selected | None:
        listed, rows = self._listed, self.table.selected_rows()
        if listed is None or not len(rows):
            return None
        worker_index = int(listed.workers[rows[0]])
        return Selected(listed.snapshot, listed.tasks[rows], listed.snapshot.worker_names[worker_index])

    def _current_task(self) -> Ints:
        current = self.table.current()
        return self._listed.tasks[[current[0]]] if current and self._listed else no_ints()

    def _show_item(self) -> None:
        current = self.table.current()
        self.item.show_key(self._listed.keys[current[0]] if current and self._listed else None)

    def _open(self) -> None:
        if self._listed:
            self.chosen.emit(Selection(self._listed.whole.with_all_parts(self._current_task())))
