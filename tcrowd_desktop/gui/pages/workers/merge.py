"""Two names for one person."""

from PySide6.QtWidgets import QWidget

from tcrowd_desktop.assignment.bundles import sets_per_worker
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.gui.dialogs.action import ActionDialog
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Text
from tcrowd_desktop.gui.widgets.name_picker import NamePicker


class MergeDialog(ActionDialog):
    def __init__(self, parent: QWidget, session: Session, name: str) -> None:
        super().__init__(parent, session, "Merge workers", "Merge")
        snapshot, self._name = session.snapshot, name
        answers = counted(sets_per_worker(snapshot.answers, snapshot.answers)[snapshot.worker_index(name)], "answer")
        self.into = NamePicker("Merge into")
        self.into.offer([other for other in snapshot.worker_names if other != name])
        self.into.setPlaceholderText("Choose a worker")
        self.into.setCurrentIndex(-1)
        self.into.currentIndexChanged.connect(lambda: self.ok.setEnabled(True))
        self.ok.setEnabled(False)
        outcome = f"The name {quoted(name)} and its link go. Where both answered a task, the later answer stands."
        lead = Text(f"Give the {answers} of {quoted(name)} to", wrap=True)
        self.lay_out(lead, self.into, Text(outcome, "muted", wrap=True))
        self.setMinimumWidth(420)

    def save(self) -> None:
        name, into = self._name, self.into.currentText()
        self.act(lambda _: self.session.project.merge_workers(name, into))
