"""Batches: how far each has come, and which goes first."""

from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QDate
from PySide6.QtWidgets import QCheckBox, QDateEdit, QFormLayout, QLineEdit, QSpinBox, QWidget

from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.domain.columns import TableColumn, percent
from tcrowd_desktop.domain.snapshot import ItemBatch, Snapshot
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.gui import first_steps
from tcrowd_desktop.gui.dialogs.action import ActionDialog
from tcrowd_desktop.gui.dialogs.choose_import import import_files
from tcrowd_desktop.gui.dialogs.export import ExportDialog
from tcrowd_desktop.gui.page import Page
from tcrowd_desktop.gui.selection.selected import Selected
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Text, ask_first, button, column, panel, row
from tcrowd_desktop.gui.widgets.item_table import ItemTable
from tcrowd_desktop.project.verbs.batching import MOST_PRIORITY, batch_table

_ABOUT = "Each import is a batch, and Actions on any selection can start one. A higher priority is handed out first."


class BatchDialog(ActionDialog):
    def __init__(self, parent: QWidget, session: Session, batch: ItemBatch) -> None:
        super().__init__(parent, session, "Edit the batch", "Save")
        self._old = batch
        self.name = QLineEdit(batch.name)
        self.priority = QSpinBox(minimum=-MOST_PRIORITY, maximum=MOST_PRIORITY, value=batch.priority)
        due = date.today() if batch.deadline is None else date.fromtimestamp(batch.deadline)
        self.has_deadline, self.deadline = QCheckBox("&Deadline"), QDateEdit(QDate(due.year, due.month, due.day))
        self.deadline.setDisplayFormat("d MMM yyyy")
        self.deadline.setAccessibleName("Deadline")
        self.has_deadline.toggled.connect(self.deadline.setEnabled)
        self.deadline.setEnabled(False)
        self.has_deadline.setChecked(batch.deadline is not None)
        self._due_at_first = self._due()
        form = QFormLayout()
        form.addRow("&Name", self.name)
        form.addRow("&Priority", self.priority)
        form.addRow(self.has_deadline, self.deadline)
        self.lay_out(form, Text("A batch with a higher priority is handed out first.", "muted"))

    def _due(self) -> object:
        return self.deadline.date().toPython() if self.has_deadline.isChecked() else None

    def save(self) -> None:
        values: dict[str, Any] = {"name": self.name.text(), "priority": self.priority.value()}
        values |= {"deadline": self._due()} if self._due() != self._due_at_first else {}
        self.act(lambda _: self.session.project.edit_batch(self._old.name, **values))


class BatchesPage(Page):
    title, icon = "Batches", "mdi6.layers-outline"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._executor = session.executor()
        self._snapshot: Snapshot | None = None
        self.table = ItemTable("Batches", session, self._behind)
        imported = button("Import a batch…", lambda: import_files(self, session), primary=True)
        imported.setEnabled(not session.project.read_only_reason)
        self.header.addWidget(imported)
        self.edit, self.delete = button("Priority and deadline…", self._edit), button("Delete…", self._delete)
        self.show_items = button("Show items", lambda: session.show("Tasks", batch=self._name()))
        self.hand_out = button("Hand out from it", lambda: session.show("Hand out", batch=self._name()))
        self.export = button("Export…", lambda: ExportDialog(self, session, batch=self._name()).open())
        self._buttons = (self.edit, self.hand_out, self.show_items, self.export, self.delete)
        footer = row(*self._buttons, None, self.table.actions_button())
        parts = panel(column(Text(_ABOUT, "muted", wrap=True), self.table, footer))
        self.content = first_steps.Guided(session, (first_steps.ITEMS,), parts)
        self.body.addWidget(self.content, 1)
        self.table.picked.connect(self._enable)
        self.table.activated.connect(self._edit)
        self._enable()

    def refresh(self) -> None:
        self.content.explain("")
        if analysis := self.session.analysis:
            self._executor.latest(lambda _: batch_table(analysis), lambda found: self._show(analysis.snapshot, found))

    def _show(self, snapshot: Snapshot, batches: pd.DataFrame) -> None:
        self._snapshot = snapshot
        found = {name: batches[name].to_numpy() for name in batches}
        deadline, finish = (pd.DatetimeIndex(batches[name]) for name in ("deadline", "finish_date"))
        is_done = found["finished_items"] == found["items"]
        is_late = np.asarray(finish > deadline) | (np.asarray(deadline < pd.Timestamp.now()) & ~is_done)

        def finish_text(k: int) -> str:
            return (
                "Finished" if is_done[k] else _day(finish[k]) + ", after the deadline" * bool(finish[k] > deadline[k])
            )

        self.table.show_columns(
            [
                TableColumn("Batch", found["batch"], text=lambda k: found["batch"][k] or "In no batch"),
                TableColumn("Priority", found["priority"]),
                TableColumn("Items", found["items"]),
                TableColumn("Finished", found["finished_items"]),
                TableColumn("Progress", found["progress"], percent, bar=found["progress"]),
                TableColumn("Deadline", deadline.asi8, text=lambda k: _day(deadline[k])),
                TableColumn(
                    "Finish date", finish.asi8, tooltip="At today's pace.", text=finish_text, shade=0.6 * is_late
                ),
            ]
        )
        if self.table.current() is None and len(batches):
            self.table.select_rows([0])
        self._enable()

    def _batch(self) -> ItemBatch | None:
        current, batches = self.table.current(), self._snapshot.batches if self._snapshot else ()
        return batches[current[0]] if current and current[0] < len(batches) else None

    def _name(self) -> str | None:
        return batch.name if (batch := self._batch()) else None

    def _behind(self, rows: Ints) -> Selected | None:
        if (snapshot := self._snapshot) is None:
            return None
        wanted = np.where(rows < len(snapshot.batches), rows, -1)
        return Selected.of_items(snapshot, np.flatnonzero(np.isin(snapshot.items.batch, wanted)))

    def _enable(self) -> None:
        for each in self._buttons:
            is_barred = each in (self.edit, self.delete) and self.session.project.read_only_reason
            each.setEnabled(self._batch() is not None and not is_barred)

    def _edit(self) -> None:
        if batch := self._batch():
            BatchDialog(self, self.session, batch).open()

    def _delete(self) -> None:
        if name := self._name():
            text = f"Delete the batch {quoted(name)}? Its items and their answers stay, in no batch."
            project = self.session.project
            ask_first(self, "Delete", text, "Delete", lambda: self.session.act(lambda _: project.delete_batch(name)))


def _day(moment: pd.Timestamp) -> str:
    return "" if pd.isna(moment) else f"{moment:%a} {moment.day} {moment:%b %Y}"


PAGE = BatchesPage
