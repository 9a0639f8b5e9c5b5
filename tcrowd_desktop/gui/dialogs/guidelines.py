"""The guidelines that workers see with every question."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from tcrowd_desktop.gui.dialogs.action import ActionDialog
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Text


def guidelines_edit(text: str) -> QPlainTextEdit:
    edit = QPlainTextEdit(text, tabChangesFocus=True)
    edit.setPlaceholderText("Markdown: # heading, **bold**, *italic*, - list")
    edit.setAccessibleName("Guidelines")
    return edit


class GuidelinesDialog(ActionDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Project guidelines", "Save")
        self.text = guidelines_edit(session.snapshot.settings.guidelines)
        self.lay_out(Text("Workers see these beside every item. Each question can add its own.", "muted"), self.text)
        self.resize(640, 480)

    def save(self) -> None:
        text = self.text.toPlainText()
        self.act(lambda _: self.session.project.configure(guidelines=text))
