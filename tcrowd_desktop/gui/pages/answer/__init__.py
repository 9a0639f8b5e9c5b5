"""A worker's handed-out tasks, one item at a time."""

from typing import Any

from PySide6.QtGui import QShowEvent

from tcrowd_desktop.gui import first_steps
from tcrowd_desktop.gui.dialogs.layout import LayoutDialog
from tcrowd_desktop.gui.page import Page
from tcrowd_desktop.gui.pages.answer.view import AnswerView
from tcrowd_desktop.gui.pages.answer.worker_mode import WorkerMode
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.sidebar import is_browsing
from tcrowd_desktop.gui.widgets.basics import button
from tcrowd_desktop.gui.widgets.name_picker import NamePicker, at_work

_READ_ONLY = "Answers cannot be saved while the project is read-only."


class AnswerPage(Page):
    title, icon = "Answer", "mdi6.pencil-outline"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.worker_mode: WorkerMode | None = None
        self._is_chosen = False  # until then, the page goes to someone who has tasks
        self._revision = -1
        self.worker, self.view = NamePicker("Worker"), AnswerView(session)
        hand_out = button("Hand out…", lambda: session.show("Hand out", worker=self.worker.currentText()))
        layout = button(
            "Item layout…", lambda: LayoutDialog(self, session).open(), tooltip="What workers see of an item."
        )
        why = "Fill the screen with answering alone, for a computer that workers share."
        alone = button("Worker mode…", self.start_worker_mode, tooltip=why)
        for widget in (self.worker, hand_out, layout, alone):
            self.header.addWidget(widget)
        alone.setEnabled(not session.project.read_only_reason)
        self.content = first_steps.Guided(session, first_steps.SET_UP, self.view)
        self.body.addWidget(self.content, 1)
        self.worker.currentIndexChanged.connect(self._choose)

    @property
    def views(self) -> list[AnswerView]:
        return [self.view, *([self.worker_mode.view] if self.worker_mode else [])]

    def select(self, worker: str = "", **_: Any) -> None:
        self.worker.offer(at_work(self.session.snapshot))
        self.worker.setCurrentText(worker)
        self._choose()

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        self.worker.offer(at_work(snapshot))
        self.content.explain(_READ_ONLY if self.session.project.read_only_reason else "")
        if not self._is_chosen and len(snapshot.pending.worker):
            self._is_chosen = True
            self.worker.setCurrentText(snapshot.worker_names[snapshot.pending.worker[-1]])
        self._seat()
        if self._revision != snapshot.revision:
            self._revision = snapshot.revision
            self.view.run("dispatchEvent(new Event('online'))")  # the page then asks what is new

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not is_browsing():
            self.take_focus()

    def take_focus(self) -> None:
        self.view.setFocus()

    def start_worker_mode(self) -> None:
        self.worker_mode = self.worker_mode or WorkerMode(self.session, self.window())
        self.worker_mode.open()

    def _choose(self) -> None:
        self._is_chosen = True
        self._seat()

    def _seat(self) -> None:
        if not self.session.project.read_only_reason:
            self.view.seat(self.worker.currentText())


PAGE = AnswerPage
