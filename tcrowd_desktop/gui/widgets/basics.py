"""Labels, buttons, cards and messages. They show users' text as text, never as markup."""

import html
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)


class Text(QLabel):
    """`role` is one of the style sheet's: title, lead, heading, figure, muted, error or content."""

    def __init__(self, text: str = "", role: str = "", wrap: bool = False) -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wrap)


def tip(text: str) -> str:
    """A tooltip that wraps, and shows `text` as typed."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """For a button, tab or menu, where `&` would mark a shortcut."""
    return text.replace("&", "&&")


def button(text: str, action: Callable[[], object], primary: bool = False, tooltip: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setProperty("primary", primary)
    made.setToolTip(tip(tooltip))
    made.clicked.connect(lambda: action())
    return made


def choice(name: str, options: Mapping[Any, str]) -> QComboBox:
    """A drop-down list of titles, each with its key as `currentData`."""
    box = QComboBox()
    box.setAccessibleName(name)
    for key, title in options.items():
        box.addItem(title, key)
    return box


def set_primary(made: QPushButton, primary: bool) -> None:
    made.setProperty("primary", primary)
    made.style().polish(made)
    made.updateGeometry()


Part = QWidget | QLayout | None  # None is a stretch


def _fill(layout: QBoxLayout, parts: tuple[Part, ...]) -> None:
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)


def row(*parts: Part) -> QHBoxLayout:
    _fill(layout := QHBoxLayout(), parts)
    return layout


def column(*parts: Part) -> QVBoxLayout:
    _fill(layout := QVBoxLayout(), parts)
    return layout


def panel(layout: QLayout) -> QWidget:
    """A layout as a widget, with no margins."""
    widget = QWidget()
    widget.setObjectName("content")
    layout.setContentsMargins(0, 0, 0, 0)
    widget.setLayout(layout)
    return widget


def stretched(layout: QBoxLayout, place: int) -> QBoxLayout:
    """The layout, with its spare room going to one part."""
    layout.setStretch(place, 1)
    return layout


def scrolling(widget: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setWidget(widget)
    return area


def split(first: QWidget, second: QWidget, sizes: list[int], stacked: bool = False) -> QSplitter:
    splitter = QSplitter(Qt.Orientation.Vertical if stacked else Qt.Orientation.Horizontal, handleWidth=10)
    splitter.setChildrenCollapsible(False)
    for place, part in enumerate((first, second)):
        splitter.addWidget(part)
        splitter.setStretchFactor(place, 1)
    splitter.setSizes([10 * size for size in sizes])  # larger than any window, so that they act as proportions
    return splitter


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)
            inner.deleteLater()


class Card(QFrame):
    def __init__(self, *parts: Part, heading: str = "") -> None:
        super().__init__()
        self.setObjectName("card")
        self.heading = Text(heading, "heading")
        self.body = column(self.heading, *parts)
        self.body.setContentsMargins(12, 10, 12, 10)
        self.setLayout(self.body)
        self.heading.setVisible(bool(heading))


class Figure(Card):
    """One headline number."""

    def __init__(self, caption: str, tooltip: str) -> None:
        self.value, self.detail = Text("–", "figure"), Text("", "muted", wrap=True)
        super().__init__(Text(caption, "muted"), self.value, self.detail, None)
        self.body.setSpacing(0)
        self.setToolTip(tip(tooltip))

    def show_value(self, value: str, detail: str = "") -> None:
        self.value.setText(value)
        self.detail.setText(detail)


class OrEmpty(QStackedWidget):
    """A widget or, while it has nothing to show, what to do next."""

    def __init__(self, content: QWidget, *actions: QWidget) -> None:
        super().__init__()
        self.message = Text("", "muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setContentsMargins(24, 0, 24, 6)
        self.offers = row(*actions)
        self.addWidget(content)
        self.addWidget(Card(None, self.message, row(None, self.offers, None), None))

    def explain(self, why_empty: str) -> None:
        """An empty string shows the content."""
        self.message.setText(why_empty)
        self.setCurrentIndex(int(bool(why_empty)))


def _message_box(parent: QWidget, title: str, text: str, button: QMessageBox.StandardButton) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.Warning, title, text, button, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def tell(parent: QWidget, message: str, details: str = "") -> QMessageBox:
    box = _message_box(parent, "T-Crowd", message, QMessageBox.StandardButton.Ok)
    box.setDetailedText(details)
    box.open()
    return box


def ask_first(parent: QWidget, title: str, question: str, verb: str, action: Callable[[], object]) -> QMessageBox:
    """Enter cancels; only the button `verb` goes ahead."""
    box = _message_box(parent, title, question, QMessageBox.StandardButton.Cancel)
    box.addButton(verb, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: action())
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.open()
    return box
