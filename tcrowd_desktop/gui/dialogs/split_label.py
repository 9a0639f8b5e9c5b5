"""Replacing one label by several, and having its items labelled again."""

from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.questions import whole_questions
from tcrowd_desktop.gui.dialogs.action import ActionDialog
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Text
from tcrowd_desktop.gui.widgets.name_picker import NamePicker

_ABOUT = (
    "Every item that somebody gave this label goes back to those who answered it. Their earlier answers stay in the "
    "history, and stop counting. Edit > Undo takes it all back."
)


class SplitLabelDialog(ActionDialog):
    def __init__(self, parent: QWidget, session: Session, question: str = "", label: str = "") -> None:
        super().__init__(parent, session, "Split a label", "Split and ask again")
        self._labels = {each.name: each.labels for each, _ in whole_questions(session.snapshot.questions)}
        self.question, self.label = NamePicker("Question"), NamePicker("Label")
        self.question.offer(name for name, labels in self._labels.items() if labels)
        self.question.setCurrentText(question)
        self.into = QPlainTextEdit(tabChangesFocus=True)
        self.into.setPlaceholderText("Two or more labels, one per line. The old name may be one of them.")
        self.into.setAccessibleName("New labels")
        self.note = QLineEdit(placeholderText="Tell the workers how to choose between them")
        self.note.setAccessibleName("Note")
        form = QFormLayout()
        for title, field in (("&Question", self.question), ("&Label", self.label), ("&Into", self.into)):
            form.addRow(title, field)
        form.addRow("&Note", self.note)
        self.lay_out(Text(_ABOUT, "muted", wrap=True), form)
        self.resize(520, 360)
        self.question.currentIndexChanged.connect(self._offer_labels)
        self._offer_labels()
        self.label.setCurrentText(label)

    def _offer_labels(self) -> None:
        self.label.offer(self._labels.get(self.question.currentText(), ()))

    def save(self) -> None:
        project, question, label = self.session.project, self.question.currentText(), self.label.currentText()
        into, note = [line for line in self.into.toPlainText().splitlines() if line.strip()], self.note.text().strip()
        if label:
            self.act(lambda _: project.split_label(question, label, into, note))
        else:
            self.refuse(InputError("No question of this project has labels."))
