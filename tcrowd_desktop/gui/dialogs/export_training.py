"""The export dialog's choices for training data: its columns and its split."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QListWidget, QListWidgetItem, QSpinBox

from tcrowd_desktop.gui.widgets.basics import Text, row, tip


class TrainingChoices:
    def __init__(self) -> None:
        self.columns, self.split = QListWidget(), QCheckBox("Split into training, validation and test")
        self.columns.setAccessibleName("Columns")
        self.columns.setSpacing(3)
        self.validation, self.test = (QSpinBox(minimum=0, maximum=45, value=10, suffix="%") for _ in range(2))
        self.seed, self.group_by = QSpinBox(minimum=0, maximum=999_999), QComboBox()
        self.seed.setToolTip(tip("The same number gives the same split."))
        self.group_by.addItem("Each group", "group")
        self.group_by.addItem("Only identical items", "item")
        controls = {"Validation": self.validation, "Test": self.test, "Seed": self.seed, "Keep together": self.group_by}
        for name, control in controls.items():
            control.setAccessibleName(name)
        self._split_controls, self._is_split_required = list(controls.values()), False
        self.split.toggled.connect(self._enable_split_controls)

    @property
    def _is_split(self) -> bool:
        return self._is_split_required or self.split.isChecked()

    def _enable_split_controls(self) -> None:
        for control in self._split_controls:
            control.setEnabled(self._is_split)

    def add_to(self, form: QFormLayout) -> None:
        self._form, self._first_row = form, form.rowCount()
        form.addRow("Columns", self.columns)
        form.addRow("", self.split)
        form.addRow("Validation", row(self.validation, Text("Test"), self.test, Text("Seed"), self.seed, None))
        form.addRow("Keep together", self.group_by)

    def show_rows(self, is_training: bool, is_split_required: bool) -> None:
        """A format that requires a split, such as YOLO, gets only the rows that configure it."""
        self._is_split_required = is_split_required
        for index in range(self._first_row, self._form.rowCount()):
            self._form.setRowVisible(index, is_training or is_split_required)
        for widget in (self.columns, self.split):
            self._form.setRowVisible(widget, is_training)
        self._enable_split_controls()

    def offer(self, columns: Mapping[str, bool], fields: list[str]) -> None:
        for name, is_usual in columns.items():
            item = QListWidgetItem(name, self.columns)
            item.setCheckState(Qt.CheckState.Checked if is_usual else Qt.CheckState.Unchecked)
        for name in fields:
            self.group_by.addItem(f"Items with the same {name}", name)

    def options(self) -> dict[str, Any]:
        """As `Project.export` takes them."""
        listed = [self.columns.item(k) for k in range(self.columns.count())]
        columns = [item.text() for item in listed if item.checkState() == Qt.CheckState.Checked]
        return {"columns": columns if listed else None} | self.get_split_options()

    def get_split_options(self) -> dict[str, Any]:
        held_out = self.validation.value(), self.test.value()
        return {
            "split": (100 - sum(held_out), *held_out) if self._is_split else None,
            "seed": self.seed.value(),
            "group_by": self.group_by.currentData(),
        }
