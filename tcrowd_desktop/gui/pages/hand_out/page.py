"""Sharing out the next work among the team, with a preview of what each worker gets."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDoubleSpinBox, QSpinBox

from tcrowd_desktop.domain.arrays import Ints, no_ints
from tcrowd_desktop.domain.columns import TableColumn
from tcrowd_desktop.domain.errors import Cancelled, TCrowdError
from tcrowd_desktop.domain.settings import Settings
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.gui import first_steps
from tcrowd_desktop.gui.dialogs.stopping import StoppingDialog
from tcrowd_desktop.gui.jobs import Job
from tcrowd_desktop.gui.page import Page
from tcrowd_desktop.gui.pages.hand_out.classes import ClassesDialog
from tcrowd_desktop.gui.pages.hand_out.options import Options
from tcrowd_desktop.gui.pages.hand_out.preview import PlanPreview, share_columns
from tcrowd_desktop.gui.pages.hand_out.terms import TermsDialog
from tcrowd_desktop.gui.selection.selected import Selected
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import (
    Card,
    OrEmpty,
    Text,
    button,
    choice,
    column,
    panel,
    row,
    split,
    stretched,
    tip,
)
from tcrowd_desktop.gui.widgets.item_table import ItemTable
from tcrowd_desktop.gui.widgets.name_picker import OptionalPicker
from tcrowd_desktop.gui.widgets.table import TableView
from tcrowd_desktop.project.verbs.reputations import MAX_CAPACITY

_USUAL_COUNT = 30


class HandOutPage(Page):
    title, icon = "Hand out", "mdi6.send-outline"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._executor, self._share_executor = session.executor(), session.executor()
        self.preview: PlanPreview | None = None
        self._asked = 0  # counts changes of the choices, so that a plan for earlier ones is never handed out
        self._outdated = False
        self._left_out: set[str] = set()
        self._ticks, self._items = np.zeros(0, bool), no_ints()
        self._settings: Settings | None = None
        self.header.addWidget(button("Stopping and budget…", lambda: StoppingDialog(self, session).open()))
        choices = self._build_choices()
        self.status = Text("Planning…", "heading", wrap=True)
        self.confirm = button("Hand out", self._confirm, True, "Reserve every worker's share, in one step.")
        self.confirm.setEnabled(False)
        self.team, self.items = TableView("The team's shares"), ItemTable("One worker's items", session, self._behind)
        self.share = OrEmpty(self.items)
        self.terms = button("Capacity and cost…", self.edit_terms, tooltip="Of the selected workers.")
        classes = button("Classes…", self.edit_classes, tooltip="Kinds of worker, such as expert and trainee.")
        tables = split(panel(column(self.team, row(self.terms, classes, None))), self.share, [36, 64])
        parts = column(choices, self.options, Card(stretched(row(self.status, self.confirm), 0)), tables)
        self.content = first_steps.Guided(session, first_steps.SET_UP, panel(stretched(parts, 3)))
        self.body.addWidget(self.content, 1)
        self.team.picked.connect(self._show_share)
        self.team.source.ticked.connect(self._ticked)

    def _build_choices(self) -> Any:
        self.count = QSpinBox(minimum=1, maximum=MAX_CAPACITY, value=_USUAL_COUNT, singleStep=10)
        self.count.setAccessibleName("How much each worker should have")
        self.count.setToolTip(tip("What a worker has yet to answer counts toward this."))
        self.unit = choice("What to hand out", {True: "whole items", False: "single questions"})
        self.unit.setToolTip(tip("With single questions, an item's questions can go to different workers."))
        self.batch = OptionalPicker("all batches")
        self.deadline = QDoubleSpinBox(minimum=0.1, maximum=100_000, decimals=1, suffix=" hours")
        self.deadline.setAccessibleName("Deadline")
        self.deadline.setToolTip(tip("After this time, what is unanswered can go to others."))
        self.deadline.setEnabled(not self.session.project.read_only_reason)
        self.options = Options(self.session)
        self.options.hide()
        self.more = button("More options", lambda: self.options.setVisible(self.more.isChecked()))
        self.more.setCheckable(True)
        for box in (self.count, self.deadline):
            box.setKeyboardTracking(False)
        for signal in (self.count.valueChanged, self.unit.activated, self.batch.activated, self.options.changed):
            signal.connect(self._replan)
        self.deadline.valueChanged.connect(lambda hours: self.options.configure(deadline_hours=hours))
        words = [Text(each) for each in ("Give each worker up to", "from", "due in")]
        return row(words[0], self.count, self.unit, words[1], self.batch, words[2], self.deadline, None, self.more)

    def select(self, worker: str | None = None, batch: str | None = None, **_: Any) -> None:
        """For this worker alone, or from this batch."""
        self._left_out = set(self.session.snapshot.worker_names) - {worker} if worker else set()
        self.batch.offer(each.name for each in self.session.snapshot.batches)
        self.batch.choose(batch)
        self._replan()

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        self.content.explain("")
        self.batch.offer(batch.name for batch in snapshot.batches)
        if snapshot.settings != self._settings:  # other people's answers must not undo what is being typed
            self._settings = snapshot.settings
            self.options.show_settings()
            with QSignalBlocker(self.deadline):
                self.deadline.setValue(snapshot.settings.deadline_hours)
        self._outdated = True
        self._start()

    def _ticked(self) -> None:
        if self.preview:
            team = zip(self.preview.plan.team, self._ticks, strict=True)
            self._left_out = {worker.name for worker, ticked in team if not ticked}
            self._replan()

    def _replan(self) -> None:
        self._withdraw("Planning…")
        self.refresh()

    def _withdraw(self, status: str) -> None:
        self._asked += 1
        self._executor.cancel()
        self.confirm.setEnabled(False)
        self.status.setText(status)

    def _start(self) -> None:
        """New answers let a running plan finish, and one more follows."""
        if self._executor.current or not self._outdated or self.session.analysis is None:
            return
        self._outdated, options = False, self.options
        plan = partial(
            self.session.project.plan,
            options.aim.currentData(),
            options.answers.whole_number(),
            options.money.number(),
            self.count.value(),
            batch=self.batch.name(),
            whole_items=self.unit.currentData(),
            workers=[name for name in self.session.snapshot.worker_names if name not in self._left_out],
        )
        planned = partial(self._planned, self._asked)
        self._executor.submit(Job(lambda progress: PlanPreview(plan(progress)), planned, self._failed))

    def _failed(self, error: TCrowdError) -> None:
        if not isinstance(error, Cancelled):
            self._withdraw(str(error))
        self._start()

    def _planned(self, asked: int, preview: PlanPreview) -> None:
        if asked == self._asked:
            self.preview, gets = preview, preview.plan.workers["items"].to_numpy()
            self._ticks = np.array([worker.name not in self._left_out for worker in preview.plan.team], bool)
            self.status.setText(preview.summary)
            self.status.setToolTip(tip(preview.plan.limit))
            self.confirm.setText(f"Hand out {counted(preview.items, 'item')}" if preview.items else "Hand out")
            self.confirm.setEnabled(preview.items > 0 and not self.session.project.read_only_reason)
            self.team.show_columns(preview.team_columns(self._ticks))
            current = self.team.current()
            if len(gets) and (current is None or not self._ticks[current[0]]):
                self.team.select_rows([int(gets.argmax())])
            self._show_share()
        self._start()

    def _show_share(self) -> None:
        if (preview := self.preview) and (current := self.team.current()):
            worker = current[0]
            self._share_executor.latest(
                lambda _: share_columns(preview.analysis, worker, preview.tasks_of(worker)),
                lambda found: self._fill_share(preview, worker, *found) if preview is self.preview else None,
            )

    def _fill_share(self, preview: PlanPreview, worker: int, items: Ints, columns: list[TableColumn]) -> None:
        self._items = items
        text = self.items.text_column(preview.analysis.names.items, items)
        self.items.show_columns([columns[0], text, *columns[1:]])
        self.share.explain("" if len(items) else preview.why_nothing(worker))

    def _behind(self, rows: Ints) -> Selected | None:
        return Selected.of_items(self.preview.analysis.snapshot, self._items[rows]) if self.preview else None

    def edit_classes(self) -> None:
        ClassesDialog(self, self.session).open()

    def edit_terms(self) -> None:
        if self.preview and (workers := [self.preview.plan.team[index] for index in self.team.selected_rows()]):
            TermsDialog(self, self.session, workers).open()

    def _confirm(self) -> None:
        if preview := self.preview:
            self._withdraw("Handing out…")
            hand_out = partial(self.session.project.hand_out_plan, preview.plan)
            self.session.act(hand_out, self._handed_out, self._not_handed_out)

    def _handed_out(self, count: int) -> None:
        self._left_out = set()
        self._withdraw("Planning…")
        self.session.show("In progress") if count else self.refresh()

    def _not_handed_out(self, error: TCrowdError) -> None:
        self._replan()
        if not isinstance(error, Cancelled):
            self.session.refused.emit(str(error))
