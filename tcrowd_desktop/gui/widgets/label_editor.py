"""A draft of a question's labels, which says what saving it would do to the answers."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QMenu, QSizePolicy, QTreeWidget, QTreeWidgetItem, QWidget

from tcrowd_desktop.domain.questions import LabelGuide
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.gui.widgets.basics import Text, button, column, literal, row
from tcrowd_desktop.project.verbs.revising import Revision

Uses = Mapping[str, tuple[int, int]]  # per label: its answers, and its gold values and decisions
_TITLES = ["Label", "Key", "Definition", "Example", "Answers"]
_KEY, _DEFINITION, _EXAMPLE, _COUNT = range(1, 5)
_MOST_NAMED = 3
_MOST_IN_MENU = 25


class _Label(QTreeWidgetItem):
    def __init__(self, name: str, sources: list[str], guide: LabelGuide | None = None) -> None:
        super().__init__([name, *((guide.key, guide.definition, guide.example) if guide else ())])
        self.sources = sources  # today's labels that become this one
        self.setFlags(self.flags() | Qt.ItemFlag.ItemIsEditable)
        self.setTextAlignment(_COUNT, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)


class LabelEditor(QWidget):
    def __init__(self, uses: Uses, guides: Mapping[str, LabelGuide]) -> None:
        super().__init__()
        self._uses = uses
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.list.setAccessibleName("Labels")
        self.list.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.list.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.list.setHeaderLabels(_TITLES)
        self.list.setAlternatingRowColors(True)
        self.list.header().setStretchLastSection(False)
        for place, letters in ((0, 24), (_KEY, 7), (_COUNT, 11)):
            self.list.setColumnWidth(place, letters * self.fontMetrics().averageCharWidth())
        for place in (_DEFINITION, _EXAMPLE):
            self.list.header().setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)
        self.list.addTopLevelItems([self._counted(_Label(name, [name], guides.get(name))) for name in uses])
        self.new = QLineEdit(placeholderText="Type a label and press Enter, or paste several lines", maxLength=2**22)
        self.new.setAccessibleName("New label")
        self.rename, self.delete = button("Rename", self._rename), button("Delete", self._delete)
        self.merge = button("Merge into", lambda: None, tooltip="Select two or more labels to make them one.")
        self.merge.setProperty("role", "menu")
        self.merge.setMenu(QMenu(self.merge))
        self.up, self.down = button("Up", partial(self._move, -1)), button("Down", partial(self._move, 1))
        actions = (self.rename, self.merge, self.delete, self.up, self.down, add := button("Add", self.add_typed))
        for each in actions:
            each.setAutoDefault(False)
        self.effects = Text("", "error", wrap=True)
        hint = Text(
            "Double-click a cell to write in it. Workers see each label's key, definition and example.", "muted"
        )
        labels = row(self.list, column(*actions[:-1], None))
        self.setLayout(layout := column(row(self.new, add), labels, hint, self.effects))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        layout.setContentsMargins(0, 0, 0, 0)
        self.list.itemSelectionChanged.connect(self._enable)
        self.list.itemDoubleClicked.connect(self._edit)
        self.list.itemChanged.connect(self._explain)
        self._enable()
        self._explain()

    def guides(self) -> dict[str, LabelGuide]:
        return {
            label.text(0).strip(): LabelGuide(*(label.text(place).strip() for place in (_DEFINITION, _EXAMPLE, _KEY)))
            for label in self._labels()
        }

    def revision(self) -> Revision:
        return [(label.text(0), label.sources) for label in self._labels()]

    def add_typed(self) -> None:
        names = [line.strip() for line in self.new.text().splitlines() if line.strip()]
        self.list.addTopLevelItems([_Label(name, []) for name in names])
        self.list.scrollToBottom()
        self.new.clear()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.add_typed()  # and not the dialog's Save
        elif event.key() == Qt.Key.Key_F2 and (label := self.list.currentItem()):
            self._edit(label, self.list.currentColumn())
        else:
            super().keyPressEvent(event)

    def _labels(self) -> list[_Label]:
        found = map(self.list.topLevelItem, range(self.list.topLevelItemCount()))
        return [label for label in found if isinstance(label, _Label)]

    def _selected(self) -> list[_Label]:
        return [label for label in self.list.selectedItems() if isinstance(label, _Label)]

    def _counted(self, label: _Label) -> _Label:
        label.setText(_COUNT, f"{sum(self._uses[source][0] for source in label.sources):,}")
        return label

    def _enable(self) -> None:
        selected = self._selected()
        for each in (self.rename, self.up, self.down):
            each.setEnabled(len(selected) == 1)
        self.delete.setEnabled(bool(selected))
        self.merge.setEnabled(len(selected) > 1)
        self.merge.menu().clear()
        for label in selected[:_MOST_IN_MENU]:
            self.merge.menu().addAction(literal(label.text(0)), partial(self._merge, label))

    def _edit(self, label: QTreeWidgetItem, place: int) -> None:
        if place != _COUNT:
            self.list.editItem(label, place)

    def _rename(self) -> None:
        for label in self._selected()[:1]:
            self.list.editItem(label, 0)

    def _merge(self, into: _Label) -> None:
        others = [label for label in self._selected() if label is not into]
        into.sources += [source for label in others for source in label.sources]
        self._counted(into)
        self._remove(others)

    def _delete(self) -> None:
        self._remove(self._selected())

    def _remove(self, labels: list[_Label]) -> None:
        self.list.clearSelection()
        self.list.setCurrentIndex(self.list.rootIndex())
        for label in labels:
            self.list.takeTopLevelItem(self.list.indexOfTopLevelItem(label))
        self._explain()

    def _move(self, step: int) -> None:
        for label in self._selected()[:1]:
            place = self.list.indexOfTopLevelItem(label)
            if 0 <= place + step < self.list.topLevelItemCount():
                self.list.takeTopLevelItem(place)
                self.list.insertTopLevelItem(place + step, label)
                self.list.setCurrentItem(label)

    def _explain(self) -> None:
        becomes = {source: name.strip() for name, sources in self.revision() for source in sources}
        moved = [label for label in self._uses if becomes.get(label, label) != label]
        deleted = [label for label in self._uses if label not in becomes]
        effects = [f"Saving deletes {self._affected(deleted)}."] if deleted else []
        if moved:
            target = quoted(becomes[moved[0]]) if len({becomes[label] for label in moved}) == 1 else "the new names"
            effects.append(f"Saving moves {self._affected(moved)} to {target}.")
        self.effects.setText(" ".join([*effects, "Edit > Undo takes it back."]) if effects else "")
        self.effects.setVisible(bool(effects))

    def _affected(self, labels: list[str]) -> str:
        answers, fixed = (sum(self._uses[label][k] for label in labels) for k in (0, 1))
        names = ", ".join(map(quoted, labels)) if len(labels) <= _MOST_NAMED else counted(len(labels), "label")
        also = f" and {counted(fixed, 'gold or decided value')}" if fixed else ""
        return f"the {counted(answers, 'answer')}{also} of {names}"
