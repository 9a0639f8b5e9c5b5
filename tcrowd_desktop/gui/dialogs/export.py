"""Choosing what to export, and where to save the report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QFileDialog, QFormLayout, QWidget
from shiboken6 import isValid

from tcrowd_desktop.domain.layout import FieldLayout
from tcrowd_desktop.domain.wording import counted, shortened
from tcrowd_desktop.gui.dialogs.export_training import TrainingChoices
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Text, button, column, row
from tcrowd_desktop.project.exporting import Selection
from tcrowd_desktop.project.exporting.annotations import FORMATS, questions_for
from tcrowd_desktop.project.selection import selected_items

_WHAT = {
    "results": (
        "Results",
        "Each task's value, its confidence and interval, where it came from, and the item's fields.",
    ),
    "training": (
        "Training data",
        "A line for each finished item, which pandas and Hugging Face datasets load as it is.",
    ),
    "probabilities": ("Label probabilities", "The chance of each label, for training a model on soft labels."),
    "answers": ("Answers", "Every worker's current answers. They import again without loss."),
    "workers": ("Workers", "Each worker's quality, with its interval."),
    "history": ("History", "Who changed what, and when."),
    "label-studio": (
        "Label Studio tasks",
        "Answers as annotations, and results as predictions. The labelling configuration is saved beside them.",
    ),
}
_QUESTION = Qt.ItemDataRole.UserRole + 1
_FORMATS = {".csv": "CSV", ".xlsx": "Excel", ".jsonl": "JSON Lines", ".tsv": "TSV", ".parquet": "Parquet"}
_OWN_FORMATS = {
    "label-studio": {".json": "JSON"},
    "training": {suffix: _FORMATS[suffix] for suffix in (".jsonl", ".parquet", ".csv")},
}
_MOST_ACCURACIES = 6


def save_report(parent: QWidget, session: Session, names: bool = True) -> None:
    suggested = session.project.path.with_name(f"{session.project.path.stem} report.html")
    path, _ = QFileDialog.getSaveFileName(parent, "Save report", str(suggested), "Web page (*.html)")
    if path:
        session.act(
            lambda progress: session.project.report(path, progress, names=names),
            lambda _: session.notice.emit(f"Saved the report as {path}"),
        )


class ExportDialog(QDialog):
    """`items` is a selection, as `Project.export` takes it."""

    def __init__(self, parent: QWidget, session: Session, items: Selection = None, batch: str | None = None) -> None:
        super().__init__(parent)
        self._session, self._items = session, items
        self._is_training = False
        self.setWindowTitle("Export")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(560)
        self.what, self.format, self.part = QComboBox(), QComboBox(), QComboBox()
        for box, name in ((self.what, "What to export"), (self.format, "Format"), (self.part, "Which items")):
            box.setAccessibleName(name)
        for name, (title, _) in _WHAT.items():
            self.what.addItem(title, name)
        for name, annotations in FORMATS.items():
            for question in questions_for(annotations, session.snapshot.questions):
                self.what.addItem(f"{annotations.title}: {question}", name)
                self.what.setItemData(self.what.count() - 1, question, _QUESTION)
        self._list_parts(batch)
        self.wide, self.settled = QCheckBox("One line per item"), QCheckBox("Settled tasks only")
        self.about, self.accuracy, self.training = Text("", "muted", wrap=True), Text(wrap=True), TrainingChoices()
        self._form = form = QFormLayout()
        for title, control in (("What", self.what), ("Items", self.part), ("Format", self.format)):
            form.addRow(title, control)
        for control_box in (self.wide, self.settled):
            form.addRow("", control_box)
        self.training.add_to(form)
        export = button("Export…", self._choose_file, primary=True)
        buttons = row(None, button("Cancel", self.reject), export)
        self.setLayout(column(form, self.about, self.accuracy, None, buttons))
        export.setDefault(True)
        self.what.currentIndexChanged.connect(self._offer)
        session.analysed.connect(self._show_accuracy)
        self._offer()
        project, self._executor = session.project, session.executor()
        self._executor.latest(lambda _: (project.training_columns(), project.layout()), self._offer_columns)
        self.finished.connect(self._executor.cancel)

    def _offer_columns(self, found: tuple[dict[str, bool], Sequence[FieldLayout]]) -> None:
        if isValid(self):
            self.training.offer(found[0], [field.name for field in found[1]])

    def _list_parts(self, chosen: str | None) -> None:
        """Each entry's data is a batch's name; None is the whole project, and "" the selection."""
        snapshot = self._session.snapshot
        if self._items is not None:
            self.part.addItem(f"The selection ({counted(len(selected_items(snapshot, self._items)), 'item')})", "")
        self.part.addItem(f"The whole project ({counted(snapshot.answers.n_items, 'item')})", None)
        sizes = np.bincount(snapshot.items.batch + 1, minlength=len(snapshot.batches) + 1)[1:]
        for batch, size in zip(snapshot.batches, sizes.tolist(), strict=True):
            self.part.addItem(f"The batch {shortened(batch.name, 50)} ({counted(size, 'item')})", batch.name)
        self.part.setCurrentIndex(max(self.part.findData(chosen), 0) if chosen else 0)

    def _offer(self) -> None:
        what, earlier = self.what.currentData(), self.format.currentData()
        annotations = FORMATS.get(what)
        self.about.setText(annotations.about if annotations else _WHAT[what][1])
        self.format.clear()
        formats = {annotations.suffixes[0]: annotations.title} if annotations else _OWN_FORMATS.get(what, _FORMATS)
        for suffix, title in formats.items():
            self.format.addItem(title, suffix)
        self.format.setCurrentIndex(0 if what == "training" else max(self.format.findData(earlier), 0))
        self.wide.setEnabled(what in ("results", "probabilities"))
        self.settled.setEnabled(what not in ("answers", "workers", "history"))
        self.part.setEnabled(what not in ("workers", "history"))
        if self._is_training != (what == "training"):  # its default differs from that of the other exports
            self._is_training = what == "training"
            self.settled.setChecked(self._is_training)
        for box in (self.wide, self.settled):
            box.setChecked(box.isChecked() and box.isEnabled())
        self._form.setRowVisible(self.wide, what != "training")
        self.training.show_rows(what == "training", bool(annotations and annotations.has_splits))
        self._show_accuracy()
        self.adjustSize()

    def _show_accuracy(self) -> None:
        analysis = self._session.analysis
        found = list(analysis.accuracies.items()) if analysis else []
        lines = [f"{shortened(str(name), 40)}: {each.text}" for name, each in found[:_MOST_ACCURACIES]]
        lines += [f"and {len(found) - len(lines)} more questions"] if len(found) > len(lines) else []
        if any(each.n_checks for _, each in found):
            self.accuracy.setText("\n".join(["Measured accuracy, over the whole project:", *lines]))
        else:
            self.accuracy.setText("Accuracy unchecked. Spot checks measure how many of these results are right.")
        self.accuracy.setVisible(bool(found) and self.settled.isEnabled())

    def _choose_file(self) -> None:
        project, suffix = self._session.project.path, self.format.currentData()
        dialog = QFileDialog(self, "Export", str(project.parent), f"{self.format.currentText()} (*{suffix})")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffix)
        dialog.selectFile(f"{project.stem} {self.what.currentData()}{suffix}")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.fileSelected.connect(lambda name: self.export_to(Path(name)))
        dialog.open()

    def export_to(self, path: Path) -> None:
        session, wide, settled = self._session, self.wide.isChecked(), self.settled.isChecked()
        what = self.what.currentData().replace("label-studio", "results")
        part = self.part.currentData() if self.part.isEnabled() else None
        options: dict[str, Any] = {"batch": part or None, "items": self._items if part == "" else None}
        options |= self.training.options() if what == "training" else {"question": self.what.currentData(_QUESTION)}
        if what in FORMATS and FORMATS[what].has_splits:
            options |= self.training.get_split_options()
        session.act(
            lambda progress: session.project.export(path, what, wide, settled, progress, **options),
            lambda count: session.notice.emit(f"Exported {counted(count, 'record')} to {path}"),
        )
        self.accept()
