"""The class, capacity and cost of one or several workers."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QFormLayout, QWidget

from tcrowd_desktop.domain.team import Worker
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.gui.dialogs.action import ActionDialog
from tcrowd_desktop.gui.pages.hand_out.fields import OptionalNumber
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Text
from tcrowd_desktop.project.verbs.reputations import MAX_CAPACITY


class TermsDialog(ActionDialog):
    """Only what is changed is saved, so workers keep the terms in which they differ."""

    def __init__(self, parent: QWidget, session: Session, workers: Sequence[Worker]) -> None:
        super().__init__(parent, session, "Class, capacity and cost", "Save")
        self._names = [worker.name for worker in workers]
        self.setMinimumWidth(380)
        held = {term: {getattr(w, term) for w in workers} for term in ("reputation", "capacity", "cost")}
        blank = {term: "Keep as they are" for term, values in held.items() if len(values) > 1}
        shared = {term: None if term in blank else values.pop() for term, values in held.items()}

        self.reputation = QComboBox(placeholderText=blank.get("reputation", ""))
        self.reputation.addItem("No class")
        for reputation in session.snapshot.reputations:
            self.reputation.addItem(reputation.name, reputation.name)
        self.reputation.setCurrentIndex(
            -1 if "reputation" in blank else max(self.reputation.findData(shared["reputation"]), 0)
        )
        self.capacity = OptionalNumber("Capacity", blank.get("capacity", "As the page says"), MAX_CAPACITY)
        self.capacity.setSingleStep(10)
        self.capacity.set_number(shared["capacity"])
        self.cost = OptionalNumber("Cost", blank.get("cost", "Not counted"), 1e6, decimals=3)
        self.cost.setSingleStep(0.01)
        self.cost.set_number(shared["cost"])
        self._at_first = self._terms()

        form = QFormLayout()
        form.addRow("&Class", self.reputation)
        form.addRow("Most &tasks at a time", self.capacity)
        form.addRow("Cost per &answer", self.cost)
        who = Text(self._names[0] if len(workers) == 1 else counted(len(workers), "worker"), "heading", wrap=True)
        hint = Text("A task is one question about one item. With zero, a worker gets none.", "muted")
        self.lay_out(who, form, hint)

    def _terms(self) -> dict[str, object]:
        terms: dict[str, object] = {"capacity": self.capacity.whole_number(), "cost": self.cost.number()}
        return terms | ({"reputation": self.reputation.currentData()} if self.reputation.currentIndex() >= 0 else {})

    def save(self) -> None:
        project, names = self.session.project, self._names
        changed = {term: value for term, value in self._terms().items() if (term, value) not in self._at_first.items()}
        self.act(lambda _: project.set_terms(names, **changed))
