"""Hand-outs: how far each has come, and expiring, extending, recalling and reassigning them."""

import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QCheckBox, QInputDialog

from tcrowd_desktop.domain.columns import TableColumn, percent
from tcrowd_desktop.domain.wording import counted, moment_text
from tcrowd_desktop.gui import first_steps
from tcrowd_desktop.gui.page import Page
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Text, button, row, tip
from tcrowd_desktop.gui.widgets.table import TableView
from tcrowd_desktop.project.verbs.handing_out import why_barred
from tcrowd_desktop.project.verbs.tracking import MAX_HOURS, MOST_CLOSED


def _due(seconds: float) -> str:
    """From the time left, which is negative once it has passed."""
    if np.isnan(seconds):
        return ""
    unit, name = next(
        each for each in ((86400, "day"), (3600, "hour"), (60, "minute"), (0, "")) if abs(seconds) >= 2 * each[0]
    )
    if not unit:
        return "now" if seconds > 0 else "just passed"
    span = counted(round(abs(seconds) / unit), name)
    return f"in {span}" if seconds > 0 else f"{span} ago"


class InProgressPage(Page):
    title, icon = "In progress", "mdi6.progress-clock"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._executor = session.executor()
        self._rows = pd.DataFrame(columns=["id", "worker", "left"])
        self.table, self.summary = TableView("Hand-outs"), Text("", "muted")
        self.closed = QCheckBox("Show closed hand-outs")
        self.closed.setToolTip(tip(f"The latest {MOST_CLOSED} that were finished, recalled, reassigned or renewed."))
        self.extend = button("Extend…", self._extend, tooltip="Move the deadline later.")
        self.reassign = button("Reassign…", self._reassign, tooltip="Give the unanswered tasks to somebody else.")
        self.expire = button(
            "Expire",
            lambda: self._apply(session.project.expire),
            tooltip="End it now and free its unanswered tasks. It stays in this list, and can be extended.",
        )
        self.recall = button(
            "Recall",
            lambda: self._apply(session.project.recall),
            tooltip="Close it and free its unanswered tasks. Answers already given stay.",
        )
        self._actions = (self.extend, self.reassign, self.expire, self.recall)
        for action in self._actions:
            self.header.addWidget(action)
        self.content = first_steps.Guided(
            session,
            first_steps.SET_UP,
            self.table,
            button("Hand out", lambda: session.show("Hand out"), primary=True),
        )
        self.answer = button("Answer here", lambda: self._go("Answer"))
        self.share = button("Share links or packets", lambda: self._go("Share"), primary=True)
        self.body.addWidget(self.content, 1)
        self.body.addLayout(row(self.summary, None, self.closed, self.answer, self.share))
        self.table.picked.connect(self._enable)
        self.closed.toggled.connect(self.refresh)
        self._enable()

    def refresh(self) -> None:
        most_closed = MOST_CLOSED if self.closed.isChecked() else 0
        self._executor.latest(lambda _: self.session.project.handouts(most_closed), self._show)

    def _show(self, rows: pd.DataFrame) -> None:
        if not self.closed.isChecked():
            rows = rows[rows["left"] > 0]
        # Rows shift as hand-outs come and go, so the selection follows their numbers.
        chosen = self._rows["id"].to_numpy()[self.table.selected_rows()]
        self._rows = rows
        found = {name: rows[name].to_numpy() for name in rows}
        left, overdue = found["left"], found["state"] == "overdue"
        done = (found["answered"] + found["skipped"]) / found["tasks"]
        due = np.where(left > 0, found["deadline"] - time.time(), np.nan)
        self.table.show_columns(
            [
                TableColumn("No.", found["id"], str),
                TableColumn("Worker", found["worker"]),
                TableColumn("State", found["state"], str.capitalize, shade=overdue * 0.6),
                TableColumn("Progress", done, percent, "The share of its tasks answered or skipped.", bar=done),
                TableColumn("Items", found["items"]),
                TableColumn("Left", found["items_left"], tooltip="Items that are not answered yet."),
                TableColumn("Handed out", found["created"], moment_text),
                TableColumn(
                    "Deadline", found["deadline"], moment_text, "After it, unanswered items are free for others."
                ),
                TableColumn("Due", due, _due),
            ]
        )
        wanted = np.isin(found["id"], chosen)
        if set(np.flatnonzero(wanted)) != set(self.table.selected_rows()):
            self.table.select_rows(np.flatnonzero(wanted))
        running = (left > 0) & ~overdue
        late = f"; {overdue.sum():,} overdue" if overdue.any() else ""
        items = counted(found["items_left"][running].sum(), "item")
        self.summary.setText(f"{items} to answer in {counted(running.sum(), 'open hand-out')}{late}")
        for each in (self.summary, self.answer, self.share):
            each.setVisible(bool(left.any()))
        self.content.explain("" if len(rows) else "Nobody has tasks to answer at the moment.")
        self._enable()

    def _go(self, page: str) -> None:
        """With the selected worker, or else the first who has tasks."""
        waiting = [*self._chosen()["worker"], *self._rows["worker"][self._rows["left"] > 0]]
        self.session.show(page, worker=waiting[0])

    def _chosen(self) -> pd.DataFrame:
        rows = self._rows.iloc[self.table.selected_rows()]
        return rows[rows["left"] > 0]

    def _enable(self) -> None:
        for action in self._actions:
            action.setEnabled(len(self._chosen()) > 0 and not self.session.project.read_only_reason)

    def _apply(self, verb: Callable[[list[int]], object]) -> None:
        ids = self._chosen()["id"].tolist()
        self.session.act(lambda _: verb(ids))

    def _extend(self) -> None:
        ids = self._chosen()["id"].tolist()
        hours, accepted = QInputDialog.getInt(self, "Extend", "Hours to add", 24, 1, MAX_HOURS)
        if accepted:
            self.session.act(lambda _: self.session.project.extend(ids, hours))

    def _reassign(self) -> None:
        ids, holders = self._chosen()["id"].tolist(), set(self._chosen()["worker"])
        names = [w.name for w in self.session.snapshot.workers if not why_barred(w) and w.name not in holders]
        if not names:
            self.session.refused.emit("There is nobody else to take these tasks; add or resume a worker.")
            return
        name, accepted = QInputDialog.getItem(self, "Reassign", "Give the unanswered tasks to", names, editable=False)
        if accepted:
            self.session.act(lambda _: self.session.project.reassign(ids, name))


PAGE = InProgressPage
