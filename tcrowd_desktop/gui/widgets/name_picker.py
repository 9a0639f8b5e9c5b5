"""Lists from which to pick users' names for things."""

from collections.abc import Collection, Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem

from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.team import Role


def at_work(snapshot: Snapshot) -> list[str]:
    """The workers who can sit down to answer."""
    return [worker.name for worker in snapshot.workers if not worker.paused and worker.role is not Role.MODEL]


class NamePicker(QComboBox):
    def __init__(self, accessible_name: str) -> None:
        super().__init__()
        self.setAccessibleName(accessible_name)
        self.setMinimumContentsLength(18)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._names: list[str] = []

    def offer(self, names: Iterable[str]) -> None:
        """Keeps the choice, and emits nothing."""
        if (names := list(names)) != self._names:
            self._names, chosen = names, self.currentText()
            self.blockSignals(True)
            self.clear()
            self.addItems(names)
            self.setCurrentText(chosen)
            self.blockSignals(False)


class OptionalPicker(NamePicker):
    """Its first line, such as "All batches", stands for no choice."""

    def __init__(self, anything: str, letters: int = 12) -> None:
        super().__init__(anything)
        self._anything = anything
        self.setMinimumContentsLength(letters)
        self.offer([])

    def offer(self, names: Iterable[str]) -> None:
        super().offer([self._anything, *names])
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 500) if self.count() < 200 else 300)

    def name(self) -> str | None:
        return self.currentText() if self.currentIndex() > 0 else None

    def choose(self, name: str | None) -> None:
        self.setCurrentIndex(self._names.index(name, 1) if name in self._names[1:] else 0)


class TickList(QListWidget):
    """A click anywhere on a name ticks it."""

    def __init__(self, accessible_name: str, names: Iterable[str] = (), ticked: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(accessible_name)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setUniformItemSizes(True)
        self.itemClicked.connect(self._toggle)
        self.offer(names, ticked)

    def offer(self, names: Iterable[str], ticked: bool = False) -> None:
        """Names that were there before keep their ticks."""
        before = {item.text(): item.checkState() for item in self._items()}
        if (names := list(names)) != list(before):
            self.clear()
            for name in names:
                item = QListWidgetItem(name, self)
                item.setSizeHint(QSize(0, self.fontMetrics().height() + 10))
                item.setFlags(Qt.ItemFlag.ItemIsEnabled)
                item.setCheckState(before.get(name, _state(ticked)))

    def ticked(self) -> list[str]:
        return [item.text() for item in self._items() if item.checkState() == Qt.CheckState.Checked]

    def tick(self, names: Collection[str]) -> None:
        for item in self._items():
            item.setCheckState(_state(item.text() in names))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and (item := self.currentItem()):
            self._toggle(item)
        else:
            super().keyPressEvent(event)

    def _items(self) -> list[QListWidgetItem]:
        return [self.item(place) for place in range(self.count())]

    def _toggle(self, item: QListWidgetItem) -> None:
        item.setCheckState(_state(item.checkState() != Qt.CheckState.Checked))


def _state(ticked: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
