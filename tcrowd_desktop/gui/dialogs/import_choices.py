"""The import wizard's choices about how files are read."""

import re
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from tcrowd_desktop.domain.import_choices import LAYOUTS, ImportChoices
from tcrowd_desktop.gui.widgets.basics import tip
from tcrowd_desktop.project.importing import Table, split_labels

_ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": "Windows-1252",
    "cp1250": "Central European (1250)",
    "cp1251": "Cyrillic (1251)",
    "cp1253": "Greek (1253)",
    "cp1254": "Turkish (1254)",
    "cp1255": "Hebrew (1255)",
    "cp1256": "Arabic (1256)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB)",
    "big5": "Chinese (Big5)",
    "cp949": "Korean (949)",
    "mac_roman": "Mac Roman",
    "utf_16_le": "UTF-16, no mark",
}
_CONTENTS = {"answers": "Answers", "items": "Items", "gold": "Gold", "predictions": "A model's predictions"}
_DELIMITERS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Vertical bar", " ": "Space"}
_LISTS: dict[str, tuple[str, dict[str, str], str]] = {
    "content": ("Holds", _CONTENTS, "Gold is known to be true. Predictions count as far as the answers bear them out."),
    "layout": ("Layout", LAYOUTS, "How the answers are arranged, or the tool that wrote the file."),
    "worker_from": (
        "Workers from",
        {"column": "A column", "file": "Each file's name", "sheet": "Each sheet or file"},
        "Where the workers' names are.",
    ),
    "encoding": ("Encoding", _ENCODINGS, "Change it if letters look wrong in the preview."),
    "delimiter": ("Delimiter", _DELIMITERS, "What separates the cells of a line."),
    "decimal": ("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}, "Settles numbers such as 1,234."),
    "repeats": (
        "Repeats",
        {"first": "Keep the first", "last": "Keep the last"},
        "What counts where a worker has different answers to one task, and no time says which is later.",
    ),
}
_TEXTS = {
    "worker": ("One worker", "A name for all answers"),
    "model_version": ("Model version", "Such as 2 or 2026-03"),
    "question": ("Question", "A name, if there is only one"),
    "batch": ("Batch", "Named after the file"),
    "sheets": ("Sheets", "All; or names with | between"),
    "missing": ("No answer", "Blank cells; also, say, NA"),
}
_ABOUT_ANSWERS = ("worker_from", "worker", "question", "decimal", "missing", "repeats")
_ORDER = (
    "content",
    "batch",
    "layout",
    "worker_from",
    "worker",
    "model_version",
    "question",
    "header_row",
    "sheets",
    "encoding",
    "delimiter",
)


def without_options(message: str) -> str:
    """Messages name the command line's options in brackets; the wizard has controls instead."""
    return re.sub(r" \(--[^)]*\)", "", message)


class ChoicesForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.lists = {name: QComboBox() for name in _LISTS}
        self.texts = {name: QLineEdit(placeholderText=hint) for name, (_, hint) in _TEXTS.items()}
        self.header_row = QSpinBox(minimum=-1, maximum=100_000, value=-1)
        self.header_row.setKeyboardTracking(False)
        self.header_row.setSpecialValueText("Automatic")
        self.header_row.setToolTip(tip("The row that names the columns. Choose 0 if there is none."))
        self.header_row.valueChanged.connect(self.changed)
        self.replace_newer = QCheckBox("Also replace newer answers")
        self.replace_newer.toggled.connect(self.changed)
        rows: dict[str, tuple[str, QWidget]] = {"header_row": ("Header row", self.header_row)}
        for name, (title, options, tooltip) in _LISTS.items():
            box = self.lists[name]
            box.addItem("Refuse them" if name == "repeats" else "Automatic", None)
            for value, text in options.items():
                box.addItem(text, value)
            box.setToolTip(tip(tooltip))
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMinimumContentsLength(24)
            box.currentIndexChanged.connect(self.changed)
            rows[name] = title, box
        for name, field in self.texts.items():
            field.textChanged.connect(self.changed)
            rows[name] = _TEXTS[name][0], field
        self.setLayout(form := QFormLayout())
        self._form = form
        self._about_answers = [*(rows[name][1] for name in _ABOUT_ANSWERS), self.replace_newer]
        form.setContentsMargins(0, 0, 0, 0)
        for name in (*_ORDER, "decimal", "missing", "repeats"):
            title, control = rows[name]
            control.setAccessibleName(title)
            form.addRow(title, control)
        form.addRow("", self.replace_newer)
        self.lists["content"].currentIndexChanged.connect(self._offer_version)
        self._offer_version()

    def _offer_version(self) -> None:
        self._form.setRowVisible(self.texts["model_version"], self.lists["content"].currentData() == "predictions")

    def choices(self) -> ImportChoices:
        values: dict[str, Any] = {name: box.currentData() for name, box in self.lists.items()}
        values |= {name: field.text().strip() for name, field in self.texts.items()}
        values["sheets"] = tuple(filter(None, map(str.strip, values["sheets"].split("|"))))
        values["missing"] = split_labels(values["missing"])
        found = ImportChoices(**values, replace_newer=self.replace_newer.isChecked())
        return replace(found, header_row=None if self.header_row.value() < 0 else self.header_row.value())

    def offer_answer_choices(self, offered: bool) -> None:
        for control in self._about_answers:
            self._form.setRowVisible(control, offered)

    def show_guesses(self, table: Table | None, used: ImportChoices) -> None:
        """Each "Automatic" says what it came to for this table."""
        guesses = {name: getattr(table, name, "") for name in ("content", "layout", "encoding", "delimiter")}
        guesses["layout"] = table and (table.tool or table.layout)
        for name, guess in (guesses | {"worker_from": used.worker_from}).items():
            text = _LISTS[name][1].get(guess or "") if self.lists[name].currentIndex() == 0 else None
            self.lists[name].setItemText(0, f"{text} (guessed)" if text else "Automatic")
        row = table.header_row if table and used.header_row is None else None
        with QSignalBlocker(self.header_row):
            self.header_row.setSpecialValueText("Automatic" if row is None else f"{row or 'None'} (guessed)")
