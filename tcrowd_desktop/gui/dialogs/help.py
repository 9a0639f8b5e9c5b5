"""About, and the list of shortcuts."""

import platform
from collections.abc import Iterable, Iterator
from importlib.metadata import version

from PySide6.QtCore import Qt, qVersion
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QDialog, QFormLayout, QMenu, QMessageBox, QWidget

from tcrowd_desktop.gui.widgets.basics import Card, Text, button, column, panel, row, scrolling

Keys = list[tuple[str, str]]  # what it does, and the keys

_ELSEWHERE: dict[str, Keys] = {
    "Answering": [
        ("Choose a label", "1 to 9"),
        ("Move among labels", "Arrows"),
        ("Tick an option", "Space"),
        ("Next", "Enter"),
        ("Back", "Alt+B"),
        ("Skip", "Alt+S"),
        ("Comment", "Alt+C"),
        ("Guidelines", "Alt+G"),
        ("Scroll the item", "PgUp, PgDown"),
        ("Zoom in", "Ctrl++"),
        ("Zoom out", "Ctrl+-"),
    ],
    "Review": [
        ("Decide on a label", "Its key"),
        ("Accept the estimate", "Enter"),
        ("Previous, next", "Alt+Left, Alt+Right"),
        ("Save as gold", "Alt+O"),
        ("Guidelines", "Alt+G"),
    ],
    "Spot checks": [("Give a label", "Its key"), ("Save", "Enter"), ("Cannot tell", "Alt+C"), ("Back", "Alt+Left")],
    "Tables": [("Select all", "Ctrl+A"), ("Copy for a spreadsheet", "Ctrl+C")],
    "Editing labels": [("Add the typed label", "Enter"), ("Rename", "F2")],
}


def show_about(parent: QWidget) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle("About T-Crowd Desktop")
    box.setIconPixmap(QApplication.windowIcon().pixmap(64, 64))
    box.setText(f"<h3>T-Crowd Desktop {version('tcrowd-desktop')}</h3>")
    box.setInformativeText(
        "Truth inference and task assignment for labelling teams. It needs no internet.\n\n"
        "It builds on T-Crowd (Shan and others) and on reputation-based assignment (Tarable and others).\n\n"
        f"Python {platform.python_version()}, Qt {qVersion()} through PySide6 (LGPL), pyqtgraph, "
        "and Material Design Icons through QtAwesome."
    )
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box


def _keys_in(menu: QMenu) -> Iterator[tuple[str, str]]:
    for action in menu.actions():
        if not action.shortcut().isEmpty():
            yield (
                action.iconText().partition(":")[0].rstrip("…"),
                action.shortcut().toString(QKeySequence.SequenceFormat.NativeText),
            )


class ShortcutList(QDialog):
    """The menus' keys are read from the menus as they stand."""

    def __init__(self, parent: QWidget, menus: Iterable[QMenu]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keyboard shortcuts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.groups = {menu.menuAction().iconText(): list(_keys_in(menu)) for menu in menus} | _ELSEWHERE
        columns, lines = [column() for _ in range(3)], [0, 0, 0]
        for name, keys in self.groups.items():
            if keys:
                form = QFormLayout()
                form.setHorizontalSpacing(16)
                for what, key in keys:
                    form.addRow(Text(key, "muted"), Text(what, wrap=True))
                shortest = lines.index(min(lines))
                columns[shortest].addWidget(Card(form, heading=name))
                lines[shortest] += len(keys) + 2
        sheet = row()
        for each in columns:
            each.addStretch()
            sheet.addLayout(each, 1)
        self.setLayout(column(scrolling(panel(sheet)), row(None, button("Close", self.accept))))
        self.resize(940, 560)
