"""Undo and redo as actions that name their step."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from tcrowd_desktop.domain.wording import shortened
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import literal

_LONGEST_NAME = 70


class Undoing(QObject):
    """One per session; get it with `of`."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._executor = session, session.executor()
        self.undo, self.redo = QAction("&Undo", self, enabled=False), QAction("&Redo", self, enabled=False)
        self.undo.triggered.connect(lambda: session.act(session.project.undo))
        self.redo.triggered.connect(lambda: session.act(session.project.redo))
        for action in (self.undo, self.redo):
            action.setAutoRepeat(False)
        session.changed.connect(self._read)
        self._read()

    @classmethod
    def of(cls, session: Session) -> Undoing:
        return session.findChild(cls) or cls(session)

    def _read(self) -> None:
        project = self._session.project
        self._executor.latest(lambda _: (project.undo_steps(), project.redo_steps()), self._name)

    def _name(self, both: tuple[list[str], list[str]]) -> None:
        for action, verb, steps in zip((self.undo, self.redo), ("&Undo", "&Redo"), both, strict=True):
            name = shortened(" ".join(steps[0].split()), _LONGEST_NAME) if steps else ""
            action.setText(f"{verb}: {literal(name)}" if steps else verb)
            action.setData(name)
            action.setEnabled(bool(steps) and not self._session.project.read_only_reason)
