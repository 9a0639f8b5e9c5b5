"""Colours and the style sheet, light and dark."""

import re
import time
from dataclasses import dataclass
from pathlib import Path
from string import Template

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import isValid

from tcrowd_desktop import resources

RESOURCES = Path(resources.__file__).parent


@dataclass(frozen=True)
class Colours:
    window: str
    card: str
    sidebar: str
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    selection: str
    warning: str
    handle: str  # of a scroll bar
    series: tuple[str, ...]  # Okabe and Ito's, which colour-blind people can tell apart


LIGHT = Colours(
    *("#f4f6f9", "#ffffff", "#e9edf3", "#d5dbe4", "#1b2330", "#586373", "#0b63b6", "#ffffff", "#cfe3f8", "#b84a00"),
    handle="#b4bdca",
    series=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"),
)
DARK = Colours(
    *("#171b22", "#20262f", "#12151b", "#39424f", "#e6eaf0", "#a0abba", "#62b0f5", "#0c1520", "#28476a", "#f5a25d"),
    handle="#525d6d",
    series=("#56b4e9", "#f08a3c", "#2fc49a", "#e294bf", "#f0e442", "#3d8fd1", "#bbbbbb"),
)

CHOICES = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}
# The palette roles that each colour fills. The style sheet takes it from the first, so one sheet serves both themes.
_ROLES = {
    "window": ("Window", "AlternateBase"),
    "card": ("Base", "ToolTipBase"),
    "sidebar": ("Midlight",),
    "line": ("Mid",),
    "text": ("Text", "WindowText", "ButtonText", "ToolTipText", "HighlightedText"),
    "muted": ("PlaceholderText",),
    "accent": ("Link", "Accent"),
    "on_accent": ("BrightText",),
    "selection": ("Highlight",),
    "warning": ("LinkVisited",),
    "handle": ("Dark",),
}
_RESTYLE_SECONDS = 0.015
_live: dict[str, QColor] = {}


def colours() -> Colours:
    """The current ones. A widget that keeps them hears of a new theme by `QEvent.PaletteChange`."""
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def tint(colour: str, opacity: float) -> QColor:
    tinted = QColor(colour)
    tinted.setAlphaF(opacity)
    return tinted


def live_colour(name: str) -> QColor:
    """A field of `Colours`, as one object that changes with the theme."""
    return _live.setdefault(name, QColor(getattr(colours(), name)))


def choice() -> str:
    """One of `CHOICES`."""
    return str(QSettings().value("theme", "system"))


def choose(name: str) -> None:
    QSettings().setValue("theme", name)
    if isinstance(app := QApplication.instance(), QApplication):
        apply(app)


def apply(app: QApplication, dark: bool | None = None) -> None:
    """With `dark` left out, follow the user's choice, or else the system."""
    if dark is None:
        dark = {"light": False, "dark": True}.get(choice(), app.styleHints().colorScheme() == Qt.ColorScheme.Dark)
    c = DARK if dark else LIGHT
    palette = QPalette(QColor(c.card), QColor(c.window))
    for name, roles in _ROLES.items():
        for role in roles:
            palette.setColor(getattr(QPalette.ColorRole, role), QColor(getattr(c, name)))
    for role in _ROLES["text"][:3]:
        palette.setColor(QPalette.ColorGroup.Disabled, getattr(QPalette.ColorRole, role), QColor(c.muted))
    for name, live in _live.items():
        live.setRgba(QColor(getattr(c, name)).rgba())
    app.setPalette(palette)
    if app.styleSheet():
        _restyle(app, sorted(app.allWidgets(), key=QWidget.isVisible))
    else:
        style = Template((RESOURCES / "style.qss").read_text("utf-8"))
        named = {name: f"palette({_kebab(roles[0])})" for name, roles in _ROLES.items()}
        app.setStyleSheet(style.substitute(named, controls=(RESOURCES / "controls").as_posix()))


def _kebab(name: str) -> str:
    return re.sub("(?<=.)([A-Z])", r"-\1", name).lower()


def _restyle(app: QApplication, widgets: list[QWidget]) -> None:
    """From the end of the list, a little at a time. A new style sheet would restyle all pages in one long stall."""
    end = time.perf_counter() + _RESTYLE_SECONDS
    while widgets and time.perf_counter() < end:
        if isValid(widget := widgets.pop()) and widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            app.style().unpolish(widget)
            app.style().polish(widget)
            QWidget.update(widget)
    if widgets:
        QTimer.singleShot(0, app, lambda: _restyle(app, widgets))
