"""Parts of the question editor: a kind's options, and the conditions under which a question is asked."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QTreeWidget, QTreeWidgetItem

from tcrowd_desktop.domain.kinds import Kind, Option, Storage
from tcrowd_desktop.domain.layout import FieldLayout
from tcrowd_desktop.domain.questions import Question, whole_questions
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.gui.widgets.basics import choice, literal


class OptionFields:
    """One row of `form` for each option of one kind."""

    def __init__(self, form: QFormLayout, kind: Kind, values: Mapping[str, Any]) -> None:
        self._form, self._options = form, kind.options
        self.controls = {each.name: _control(each, values.get(each.name, each.default)) for each in kind.options}
        for option, control in zip(kind.options, self.controls.values(), strict=True):
            form.addRow("" if isinstance(control, QCheckBox) else literal(option.title), control)

    def set_visible(self, visible: bool) -> None:
        for control in self.controls.values():
            self._form.setRowVisible(control, visible)

    def offer_fields(self, layout: Sequence[FieldLayout]) -> None:
        for option, control in zip(self._options, self.controls.values(), strict=True):
            if option.names_field and isinstance(control, QComboBox):
                for field in layout:
                    if field.visible and control.findData(field.name) < 0:
                        control.addItem(field.name, field.name)

    def values(self) -> dict[str, Any]:
        """Those that are not at their defaults."""
        found = [
            each.isChecked() if isinstance(each, QCheckBox) else each.currentData() for each in self.controls.values()
        ]
        return {each.name: value for each, value in zip(self._options, found, strict=True) if value != each.default}


def _control(option: Option, value: Any) -> QCheckBox | QComboBox:
    if isinstance(option.default, bool):
        tick = QCheckBox(literal(option.title))
        tick.setChecked(value)
        return tick
    box = choice(option.title, option.choices or {value: value} | {option.default: "The first field that fits"})
    box.setCurrentIndex(box.findData(value))
    return box


class Conditions(QTreeWidget):
    """The labels of the earlier questions, with a tick for each one that lets this question be asked."""

    def __init__(self, snapshot: Snapshot, question: Question | None) -> None:
        super().__init__()
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setAccessibleName("Conditions")
        self.labels: dict[str, list[QTreeWidgetItem]] = {}
        for earlier, places in whole_questions(snapshot.questions):
            if question and earlier.name == question.name:
                break
            if snapshot.questions[places[0]].codec.storage is Storage.LABEL:
                self._add(earlier, question.only_if.get(earlier.name, ()) if question else ())

    def _add(self, earlier: Question, ticked: Sequence[str]) -> None:
        parent = QTreeWidgetItem(self, [f"Only if {earlier.name} is…"])
        self.labels[earlier.name] = [QTreeWidgetItem(parent, [label]) for label in earlier.labels]
        for line in self.labels[earlier.name]:
            line.setCheckState(0, Qt.CheckState.Checked if line.text(0) in ticked else Qt.CheckState.Unchecked)
        parent.setExpanded(bool(ticked) or len(self.labels) == 1)

    def only_if(self) -> dict[str, tuple[str, ...]]:
        ticked = {
            name: tuple(line.text(0) for line in lines if line.checkState(0) == Qt.CheckState.Checked)
            for name, lines in self.labels.items()
        }
        return {name: labels for name, labels in ticked.items() if labels}
