"""Adding items by typing or pasting them."""

from pathlib import Path

from PySide6.QtWidgets import QDialogButtonBox, QFileDialog, QLineEdit, QPlainTextEdit, QWidget

from tcrowd_desktop.gui.dialogs.action import ActionDialog
from tcrowd_desktop.gui.dialogs.choose_import import bring_in
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Text, button, row


class AddItemsDialog(ActionDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Add items", "Add")
        self._owner = parent
        self.texts = QPlainTextEdit(placeholderText="Type or paste one item per line", tabChangesFocus=True)
        self.texts.setAccessibleName("The items' texts")
        self.group = QLineEdit(placeholderText="Optional")
        self.group.setAccessibleName("Group")
        from_files = button(
            "From files…", self._import, tooltip="Import items from tables, or pictures and other media."
        )
        self.buttons.addButton(from_files, QDialogButtonBox.ButtonRole.ResetRole)
        advice = Text("New items are asked all questions. Work already done stays as it is.", "muted", wrap=True)
        self.lay_out(advice, self.texts, row(Text("Group"), self.group))
        self.resize(560, 420)

    def save(self) -> None:
        lines, group = self.texts.toPlainText().splitlines(), self.group.text()
        self.act(lambda _: self.session.project.add_texts(lines, group))

    def _import(self) -> None:
        names, _ = QFileDialog.getOpenFileNames(self, "Add items from files", str(self.session.project.path.parent))
        if names:
            bring_in(self._owner, self.session, [Path(name) for name in names])
            if not self.texts.toPlainText().strip():
                self.accept()
