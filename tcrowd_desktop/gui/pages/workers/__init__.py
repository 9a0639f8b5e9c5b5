"""The team: who is good, who needs coaching, and on what."""

from PySide6.QtWidgets import QInputDialog

from tcrowd_desktop.analytics.charts.chart import Selection
from tcrowd_desktop.domain.team import Worker
from tcrowd_desktop.gui import first_steps
from tcrowd_desktop.gui.dialogs.add_workers import AddWorkersDialog
from tcrowd_desktop.gui.dialogs.choose_import import import_files
from tcrowd_desktop.gui.pages.workers.flags import FlagsTab
from tcrowd_desktop.gui.pages.workers.merge import MergeDialog
from tcrowd_desktop.gui.pages.workers.one_worker import OneWorkerTab
from tcrowd_desktop.gui.pages.workers.team import CompareTab, TeamTab
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import button
from tcrowd_desktop.gui.widgets.insight_page import InsightPage


class WorkersPage(InsightPage):
    """The actions apply to the worker who is selected in the table; the other tabs keep that in step."""

    title, icon = "Workers", "mdi6.account-group-outline"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.team, self.compare = TeamTab(session), CompareTab(session)
        self.flags, self.one = FlagsTab(session), OneWorkerTab(session)
        self.table = self.team.table
        self.give, self.rename = button("Hand out…", self._give), button("Rename…", self._rename)
        self.pause = button("Pause", self._pause, tooltip="A paused worker gets no tasks; their answers still count.")
        self.exclude = button(
            "Exclude", self._exclude, tooltip="An excluded worker's answers are kept but not counted."
        )
        self.merge = button("Merge…", self._merge, tooltip="For one person under two names.")
        add = button("Add workers…", lambda: AddWorkersDialog(self, session).open(), primary=True)
        add.setEnabled(not session.project.read_only_reason)
        for action in (self.give, self.rename, self.pause, self.exclude, self.merge, add):
            self.header.addWidget(action)
        imported = button("Import answers…", lambda: import_files(self, session))
        tabs = {"Team": self.team, "Compare": self.compare, "Flags": self.flags, "One worker": self.one}
        self.set_tabs(tabs, *first_steps.WORKERS.buttons(self, session), imported)
        self.table.picked.connect(self._picked)
        self.table.activated.connect(self._open_row)
        for tab in (self.flags, self.one):
            tab.worker_picked.connect(lambda worker: self.table.select_rows([worker]))

    def refresh(self) -> None:
        empty = "Nobody is on the team yet. Add workers by name, or import answers that you already have."
        self.content.explain("" if self.session.snapshot.workers else empty)
        self.team.fill()
        self._picked()
        super().refresh()

    def follow(self, behind: Selection) -> None:
        if not behind.workers:
            super().follow(behind)
            return
        self.table.select_rows(behind.workers)
        if behind.question is None:
            self.tabs.setCurrentWidget(self.team)
        else:
            self._open_worker(behind.question)

    def _open_row(self) -> None:
        current = self.table.current()
        column = self.table.source.columns[current[1]] if current else None
        if current and column and column.title == "Flags" and column.text_of(current[0]):
            self.flags.pick(current[0])
            self.tabs.setCurrentWidget(self.flags)
        else:
            self._open_worker(None)

    def _open_worker(self, question: int | None) -> None:
        self.one.ask(question)
        if self.tabs.currentWidget() is self.one:
            self.one.refresh()
        self.tabs.setCurrentWidget(self.one)

    def _chosen(self) -> Worker | None:
        return next((w for w in self.session.snapshot.workers if w.name == self.team.chosen_name), None)

    def _picked(self) -> None:
        worker = self._chosen()
        changeable = bool(worker) and not self.session.project.read_only_reason
        for action in (self.rename, self.pause, self.exclude):
            action.setEnabled(changeable)
        self.merge.setEnabled(changeable and len(self.session.snapshot.workers) > 1)
        self.give.setEnabled(bool(worker and not worker.paused and not worker.excluded))
        self.pause.setText("Resume" if worker and worker.paused else "Pause")
        self.exclude.setText("Restore" if worker and worker.excluded else "Exclude")
        if worker:
            self.one.name = worker.name

    def _rename(self) -> None:
        if worker := self._chosen():
            name, accepted = QInputDialog.getText(self, "Rename worker", "New name", text=worker.name)
            if accepted:
                self.session.act(lambda _: self.session.project.rename_worker(worker.name, name))

    def _pause(self) -> None:
        if worker := self._chosen():
            self.session.act(lambda _: self.session.project.pause_worker(worker.name, not worker.paused))

    def _exclude(self) -> None:
        if worker := self._chosen():
            self.session.act(lambda _: self.session.project.exclude_worker(worker.name, not worker.excluded))

    def _merge(self) -> None:
        if worker := self._chosen():
            MergeDialog(self, self.session, worker.name).open()

    def _give(self) -> None:
        if worker := self._chosen():
            self.session.show("Hand out", worker=worker.name)


PAGE = WorkersPage
