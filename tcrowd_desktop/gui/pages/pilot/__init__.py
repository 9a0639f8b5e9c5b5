"""The pilot: everybody labels the same items, which shows where the questions are unclear."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtWidgets import QTabWidget, QWidget

from tcrowd_desktop.analytics.pilot import PilotResult
from tcrowd_desktop.domain.arrays import Ints, no_ints
from tcrowd_desktop.domain.columns import TableColumn, percent
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.gui import first_steps
from tcrowd_desktop.gui.dialogs.question_editor import open_question_editor
from tcrowd_desktop.gui.dialogs.split_label import SplitLabelDialog
from tcrowd_desktop.gui.page import Page
from tcrowd_desktop.gui.pages.pilot.start import StartPilotDialog
from tcrowd_desktop.gui.selection.menu import ActionsButton
from tcrowd_desktop.gui.selection.selected import Selected
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Card, Text, button, column, panel, row, split, stretched
from tcrowd_desktop.gui.widgets.decision_card import DecisionCard
from tcrowd_desktop.gui.widgets.item_table import ItemTable
from tcrowd_desktop.gui.widgets.table import TableView
from tcrowd_desktop.project.facade import Project

_INVITATION = (
    "In a pilot, everybody labels the same few items. It shows where your questions and labels are unclear, "
    "before the bulk of the work is done."
)
_ADOPT = "Tasks on which all agree become gold, and each label without an example gets one of its items."
_AGREEMENT = "The chance that a second worker gives the same answer."


@dataclass(frozen=True, eq=False)
class _State:
    snapshot: Snapshot
    result: PilotResult
    items: int
    waiting_for: list[str]  # workers who have yet to answer some of it

    @classmethod
    def of(cls, project: Project) -> _State | None:
        while keys := project.pilot_items():
            snapshot, result = project.snapshot(), project.pilot_result(keys)
            if project.snapshot().epoch == snapshot.epoch:  # else the result's tasks were renumbered
                pending = snapshot.pending
                held = np.isin(snapshot.table.tasks.item(pending.task), snapshot.items.index.get_indexer(keys))
                return cls(snapshot, result, len(keys), snapshot.worker_names[np.unique(pending.worker[held])].tolist())
        return None


class PilotPage(Page):
    title, icon = "Pilot", "mdi6.flag-outline"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._executor = session.executor()
        self._state: _State | None = None
        self.more = button("Pilot more items…", self._start)
        self.more.hide()
        self.header.addWidget(self.more)
        self.summary = Text("", "heading", wrap=True)
        self.adopt = button("Make gold of the agreed", self._adopt, True, _ADOPT)
        self.disputed = ItemTable("Disputed tasks", session, lambda rows: self._behind("disputed_tasks", rows))
        self.agreed = ItemTable("Agreed tasks", session, lambda rows: self._behind("agreed_tasks", rows))
        self.questions, self.labels = TableView("Agreement by question"), TableView("Agreement by label")
        self.detail, self.tabs = DecisionCard(session), QTabWidget()
        self.tabs.setAccessibleName("Views of the pilot")
        self.tabs.addTab(self._agreement_tab(), "Agreement")
        for table, title in ((self.disputed, "Disputed"), (self.agreed, "Agreed")):
            self.tabs.addTab(table, title)
            table.picked.connect(self._show_detail)
        self.act = ActionsButton(session, lambda: table.selected() if (table := self._table()) else None)
        self.tabs.setCornerWidget(self.act)
        self.tabs.currentChanged.connect(self._show_detail)
        parts = column(
            Card(stretched(row(self.summary, self.adopt), 0)), split(self.tabs, self.detail, [45, 55], stacked=True)
        )
        self.start = button("Start a pilot…", self._start, primary=True)
        self.content = first_steps.Guided(session, first_steps.SET_UP, panel(stretched(parts, 1)), self.start)
        self.content.explain(_INVITATION)
        self.body.addWidget(self.content, 1)

    def _agreement_tab(self) -> QWidget:
        self.clarify = button("Clarify the question…", self._clarify, tooltip="Edit its labels and guidelines.")
        self.split = button("Split the label…", self._split)
        self.labels.activated.connect(self._clarify)
        self.labels.sort_by(3)
        sides = column(self.questions, row(None, self.clarify)), column(self.labels, row(None, self.split))
        return split(panel(sides[0]), panel(sides[1]), [42, 58])

    def refresh(self) -> None:
        self._executor.latest(lambda _: _State.of(self.session.project), self._show)

    def _show(self, state: _State | None) -> None:
        self._state = state
        self.more.setVisible(state is not None)
        self.content.explain("" if state else _INVITATION)
        if state is None:
            return
        result, waiting = state.result, state.waiting_for
        who = ", ".join(waiting) if len(waiting) <= 3 else counted(len(waiting), "worker")
        progress = f"Waiting for {who}." if waiting else "Everybody has finished."
        self.summary.setText(f"{counted(state.items, 'item')}. {progress} {result.summary}")
        fixed = ~np.isnan(state.snapshot.table.fixed)
        is_open = np.array([not fixed[tasks].all() for tasks in result.agreed_tasks], bool)
        self.adopt.setEnabled(bool(is_open.any()) and not self.session.project.read_only_reason)
        self.tabs.setTabText(1, f"Disputed ({len(result.disputed):,})")
        self.tabs.setTabText(2, f"Agreed ({len(result.agreed):,})")
        self.questions.show_columns(_question_columns(result))
        self.labels.show_columns(_label_columns(result), result.labels["n_answers"].to_numpy() > 0)
        self.disputed.show_columns(_disputed_columns(result))
        agreed = {name: result.agreed[name].to_numpy(object) for name in ("item", "question", "text")}
        self.agreed.show_columns(
            [
                TableColumn("Item", agreed["item"]),
                self.agreed.text_column(agreed["item"]),
                TableColumn("Question", agreed["question"]),
                TableColumn("Agreed value", agreed["text"]),
                TableColumn("Fixed", np.where(is_open, "", "Yes").astype(object), tooltip="It is gold, or decided."),
            ]
        )
        for table in (self.questions, self.labels, self.disputed, self.agreed):
            if table.current() is None:
                table.select_rows(table.source.rows[:1])
        self._show_detail()

    def _behind(self, tasks: str, rows: Ints) -> Selected | None:
        if self._state is None:
            return None
        lines = getattr(self._state.result, tasks)
        return Selected(self._state.snapshot, np.concatenate([no_ints(), *(lines[row] for row in rows)]))

    def _table(self) -> ItemTable | None:
        return (None, self.disputed, self.agreed)[self.tabs.currentIndex()]

    def _show_detail(self) -> None:
        table = self._table()
        for each in (self.detail, self.act):
            each.setVisible(table is not None)
        if table and (current := table.current()):
            names = {each.title: each for each in reversed(table.source.columns)}
            self.detail.show_item(names["Item"].text_of(current[0]), names["Question"].text_of(current[0]))
        else:
            self.detail.clear()

    def _start(self) -> None:
        StartPilotDialog(self, self.session).open()

    def _adopt(self) -> None:
        def done(count: int) -> None:
            if not count:
                self.session.notice.emit("No more gold can be made until everybody has answered those items")

        self.session.act(lambda _: self.session.project.adopt_pilot(), done)

    def _clarify(self) -> None:
        table = self.labels if self.labels.hasFocus() else self.questions
        if current := table.current():
            open_question_editor(self, self.session, table.source.columns[0].text_of(current[0]))

    def _split(self) -> None:
        current = self.labels.current()
        names = [each.text_of(current[0]) for each in self.labels.source.columns[:2]] if current else []
        SplitLabelDialog(self, self.session, *names).open()


def _question_columns(result: PilotResult) -> list[TableColumn]:
    found = {name: result.questions[name].to_numpy() for name in result.questions}
    return [
        TableColumn("Question", found["question"]),
        TableColumn("Agreement", found["agreement"], percent, _AGREEMENT, bar=found["agreement"]),
        TableColumn("Agreed", found["n_agreed"], tooltip="Items on which all answers are the same."),
        TableColumn("Disputed", found["n_disputed"]),
    ]


def _label_columns(result: PilotResult) -> list[TableColumn]:
    found = {name: result.labels[name].to_numpy() for name in result.labels}
    return [
        TableColumn("Question", found["question"]),
        TableColumn("Label", found["label"]),
        TableColumn("Answers", found["n_answers"]),
        TableColumn("Agreement", found["agreement"], percent, _AGREEMENT, bar=found["agreement"]),
        TableColumn("Confused with", found["confused_with"]),
    ]


def _disputed_columns(result: PilotResult) -> list[TableColumn]:
    """Each worker's answer, shaded where it is not the commonest."""
    answers, index = result.disputed.to_numpy(object), result.disputed.index
    same = (answers[:, :, None] == answers[:, None, :]).sum(axis=2) * (answers != "")
    differs = (same > 0) & ((same < same.max(axis=1, initial=0)[:, None]) | (same == 1))
    return [
        *(TableColumn(name.title(), index.get_level_values(name).to_numpy(object)) for name in ("item", "question")),
        *(TableColumn(str(name), answers[:, k], shade=0.5 * differs[:, k]) for k, name in enumerate(result.disputed)),
    ]


PAGE = PilotPage
