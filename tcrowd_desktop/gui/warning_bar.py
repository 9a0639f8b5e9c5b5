"""A bar above the pages that says when the project's file, backups or media need attention."""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from tcrowd_desktop.gui.dialogs.backups import BackupsDialog
from tcrowd_desktop.gui.dialogs.relink import RelinkDialog
from tcrowd_desktop.gui.missing_file import MISSING, save_elsewhere
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Text, button, row

if TYPE_CHECKING:
    from tcrowd_desktop.gui.window import MainWindow

_SAMPLED_ITEMS = 200  # a media folder that was left behind shows in the first few
_LOOK_AGAIN_MS = 15_000  # backups are made in the background


class WarningBar(QWidget):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.hide()
        self._owner, self._session, self._executor = parent, session, session.executor()
        self._epoch: int | None = None
        self._media_missing = False
        self._dismissed: set[str] = set()
        self._remedy: Callable[[], object] = self.relink
        self.message, self.remedy = Text("", "error", wrap=True), button("", lambda: self._remedy())
        self.setLayout(line := row(self.message, self.remedy, button("Dismiss", self._dismiss)))
        line.setStretch(0, 1)
        line.setContentsMargins(18, 8, 18, 0)
        self._clock = QTimer(self, interval=_LOOK_AGAIN_MS)
        self._clock.timeout.connect(self._show)
        self._clock.start()
        self._session.changed.connect(self._look)
        self._look()

    def relink(self) -> None:
        RelinkDialog(self._owner, self._session).open()

    def show_backups(self) -> None:
        BackupsDialog(self._owner, self._session).open()

    def save_elsewhere(self) -> None:
        window = cast("MainWindow", self.window())
        save_elsewhere(window, window.open_project)

    def _look(self) -> None:
        if self._epoch == self._session.snapshot.epoch:
            self._show()
        else:
            self._epoch = self._session.snapshot.epoch
            self._executor.latest(
                lambda progress: self._session.project.missing_media(progress, _SAMPLED_ITEMS), self._note
            )

    def _note(self, missing: list[object]) -> None:
        self._media_missing = bool(missing)
        self._show()

    def _show(self) -> None:
        project = self._session.project
        media = "Some of the items' media files are missing." if self._media_missing else None
        for message, title, remedy in (
            (MISSING if project.is_missing else None, "Save elsewhere…", self.save_elsewhere),
            (project.backup_problem, "Backups…", self.show_backups),
            (media, "Find them…", self.relink),
        ):
            if message and message not in self._dismissed:
                self.message.setText(message)
                self.remedy.setText(title)
                self._remedy = remedy
                self.show()
                return
        self.hide()

    def _dismiss(self) -> None:
        self._dismissed.add(self.message.text())
        self._show()
