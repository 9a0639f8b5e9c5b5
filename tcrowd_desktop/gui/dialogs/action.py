"""A dialog that ends in one of the operator's actions."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from tcrowd_desktop.domain.errors import TCrowdError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Part, Text, column


class ActionDialog(QDialog):
    """It stays open, with all that was typed, until its action has gone through."""

    def __init__(self, parent: QWidget, session: Session, title: str, verb: str) -> None:
        super().__init__(parent)
        self.session = session
        self._acting = False
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.problem, self.buttons = Text("", "error", wrap=True), QDialogButtonBox()
        self.cancel = self.buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        self.cancel.setAutoDefault(False)
        self.ok = self.buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.ok.setProperty("primary", True)
        self.buttons.accepted.connect(self.save)
        self.buttons.rejected.connect(self.reject)

    def lay_out(self, *parts: Part) -> None:
        self.setLayout(column(*parts, self.problem, self.buttons))
        reason = self.session.project.read_only_reason  # said before anything is typed
        self.problem.setText(f"Read-only. {reason}" if reason else "")
        self.problem.setVisible(bool(reason))

    def save(self) -> None:
        """Read the widgets, and call `act`."""
        raise NotImplementedError

    def act(self, verb: Callable[[Progress], Any], then: Callable[[Any], object] | None = None) -> None:
        def done(result: object) -> None:
            self._acting = False
            then(result) if then else self.accept()

        if not self._acting:
            self._acting = True
            self.problem.hide()
            self.session.act(verb, done, self.refuse)

    def refuse(self, error: TCrowdError) -> None:
        self._acting = False
        self.problem.setText(str(error))
        self.problem.show()

    def reject(self) -> None:
        if not self._acting:
            super().reject()
