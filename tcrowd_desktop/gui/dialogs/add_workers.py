"""Adding workers by typing or pasting their names."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.gui.dialogs.action import ActionDialog
from tcrowd_desktop.gui.session import Session

_MOST_AT_ONCE = 500


class AddWorkersDialog(ActionDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Add workers", "Add")
        self.names = QPlainTextEdit(placeholderText="Type or paste one name per line", tabChangesFocus=True)
        self.names.setAccessibleName("The workers' names")
        self.lay_out(self.names)
        self.resize(420, 280)

    def save(self) -> None:
        project = self.session.project
        names = [line.strip() for line in self.names.toPlainText().splitlines() if line.strip()]

        def add(_: object) -> None:
            if not 0 < len(names) <= _MOST_AT_ONCE:
                raise InputError(f"Type one name per line, and at most {_MOST_AT_ONCE} at a time.")
            who = f"the worker {names[0]}" if len(names) == 1 else counted(len(names), "worker")
            with project.change(f"Added {who}"):
                for name in names:
                    project.add_worker(name)

        self.act(add)
