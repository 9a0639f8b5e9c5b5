"""Who changed what, and the answers that were replaced."""

from datetime import datetime
from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPushButton, QTabWidget

from tcrowd_desktop.domain.columns import TableColumn
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.gui.page import Page
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.undoing import Undoing
from tcrowd_desktop.gui.widgets.basics import OrEmpty, Text, button, tip
from tcrowd_desktop.gui.widgets.table import TableView

_MOST_LINES = 5_000  # a search reaches all the rest
_TITLES = {"actor": "Who", "action": "What", "value": "Was"}


class HistoryPage(Page):
    title, icon = "History", "mdi6.history"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._executor = session.executor()
        self._asked: object = None
        self.search = QLineEdit(placeholderText="Search the history", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the history")
        self.with_workers = QCheckBox("Include workers' actions")
        undoing = Undoing.of(session)
        self.undo, self.redo = _button_for(undoing.undo, "Undo"), _button_for(undoing.redo, "Redo")
        for control in (self.with_workers, self.search, self.undo, self.redo):
            self.header.addWidget(control)
        self.changes, self.earlier = TableView("Changes"), TableView("Earlier answers")
        self._views = [(table, OrEmpty(table)) for table in (self.changes, self.earlier)]
        self.tabs, self.count = QTabWidget(), Text("", "muted")
        for table, view in self._views:
            self.tabs.addTab(view, table.accessibleName())
        self.body.addWidget(self.tabs, 1)
        self.body.addWidget(self.count)
        for signal in (self.search.textChanged, self.with_workers.toggled, self.tabs.currentChanged):
            signal.connect(self.refresh)

    def refresh(self) -> None:
        project, tab = self.session.project, self.tabs.currentIndex()
        text, workers = self.search.text().strip(), self.with_workers.isChecked()
        if self._asked != (asked := (tab, text, workers, self.session.snapshot.revision)):
            self._asked = asked
            self.with_workers.setEnabled(tab == 0)
            read = project.earlier_answers if tab else partial(project.history, workers)
            self._executor.latest(lambda _: read(text, _MOST_LINES)[::-1], partial(self._show, tab))

    def _show(self, tab: int, lines: pd.DataFrame) -> None:
        table, view = self._views[tab]
        seconds = ((lines["time"] - pd.Timestamp(0, tz="UTC")).dt.total_seconds()).to_numpy()
        columns = [TableColumn("Given" if tab else "When", seconds, text=lambda k: _local(seconds[k]))]
        columns += [
            TableColumn(_TITLES.get(name, name.title()), lines[name].to_numpy(object)) for name in lines.columns[1:]
        ]
        table.show_columns(columns)
        nothing = "No answer has been corrected or replaced." if tab else "Nothing has been changed yet."
        view.explain("" if len(lines) else "Nothing matches." if self.search.text().strip() else nothing)
        more = " Search to reach older ones." if len(lines) == _MOST_LINES else ""
        self.count.setText(f"{counted(len(lines), 'line')}, newest first.{more}" if len(lines) else "")


def _local(seconds: float) -> str:
    return "" if np.isnan(seconds) or not 0 < seconds < 1e10 else f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M:%S}"


def _button_for(action: QAction, text: str) -> QPushButton:
    made = button(text, action.trigger)

    def follow() -> None:
        made.setEnabled(action.isEnabled())
        made.setToolTip(tip(action.data() or ""))

    action.changed.connect(follow)
    follow()
    return made


PAGE = HistoryPage
