"""Editing the reputation classes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.team import Reputation
from tcrowd_desktop.domain.values import to_number
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.gui.dialogs.action import ActionDialog
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Text, button

_SUGGESTED = (Reputation("Expert", 0.05), Reputation("Regular", 0.15), Reputation("Trainee", 0.3))
_SAVED_NAME = Qt.ItemDataRole.UserRole
_FIRST_GROUP = 2


class ClassesDialog(ActionDialog):
    """One column per class, and one row per item group."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Reputation classes", "Save")
        self._groups = [group for group in session.snapshot.items.group_names if group]
        self.grid = QTableWidget(_FIRST_GROUP + len(self._groups), 0)
        self.grid.setAccessibleName("Classes and their error rates")
        self.grid.setVerticalHeaderLabels(["Class", "Error rate", *(f"… on {group[:40]}" for group in self._groups)])
        self.grid.horizontalHeader().hide()
        self.grid.horizontalHeader().setMinimumSectionSize(90)
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.grid.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.grid.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers & ~QTableWidget.EditTrigger.CurrentChanged)
        saved = session.snapshot.reputations
        for reputation in saved or _SUGGESTED:
            self._add(reputation, saved=bool(saved))
        self.grid.setCurrentCell(0, 0)
        about = "How often does each class of worker give a wrong answer? A rough figure is enough: a worker starts "
        about += "from it, and their own answers take over. Double-click a cell to change it."
        about += " A group left empty has the class's error rate." if self._groups else ""
        add = button("Add class", self._add_new)
        remove = button("Remove class", lambda: self.grid.removeColumn(self.grid.currentColumn()))
        for each in (add, remove):
            each.setAutoDefault(False)
            self.buttons.addButton(each, QDialogButtonBox.ButtonRole.ResetRole)
        self.lay_out(Text(about, "muted", wrap=True), self.grid)
        self.resize(600, min(250 + 30 * len(self._groups), 560))

    def _add(self, reputation: Reputation, saved: bool) -> None:
        place = self.grid.columnCount()
        self.grid.insertColumn(place)
        self.grid.setItem(0, place, name := QTableWidgetItem(reputation.name))
        name.setData(_SAVED_NAME, reputation.name if saved else None)
        for line, rate in enumerate([reputation.error, *map(reputation.group_errors.get, self._groups)], 1):
            if rate is not None:
                self.grid.setItem(line, place, QTableWidgetItem(f"{100 * rate:g}%"))

    def _add_new(self) -> None:
        self._add(Reputation("", 0.2), saved=False)
        self.grid.setCurrentCell(0, self.grid.columnCount() - 1)
        self.grid.edit(self.grid.currentIndex())

    def _text(self, line: int, place: int) -> str:
        return item.text().strip() if (item := self.grid.item(line, place)) else ""

    def _read(self, place: int) -> Reputation:
        texts = {group: self._text(line, place) for line, group in enumerate(self._groups, _FIRST_GROUP)}
        groups = {group: _rate(text) for group, text in texts.items() if text}
        return Reputation(self._text(0, place), _rate(self._text(1, place)), groups)

    def save(self) -> None:
        self.ok.setFocus()  # ends an edit
        project, places = self.session.project, range(self.grid.columnCount())
        try:
            classes = [self._read(place) for place in places]
        except InputError as error:
            self.refuse(error)
            return
        names = [item.data(_SAVED_NAME) if (item := self.grid.item(0, place)) else None for place in places]
        self.act(lambda _: project.set_reputations(classes, names))


def _rate(text: str) -> float:
    share = to_number(text.removesuffix("%").replace(",", "."))
    if not 0 < share < 100:
        raise InputError(f"{quoted(text)} is not an error rate; type a percentage above 0 and below 100.")
    if share < 1 and not text.endswith("%"):
        raise InputError(f"{quoted(text)} could mean {100 * share:g}% or {share:g}%; type it with the % sign.")
    return share / 100
