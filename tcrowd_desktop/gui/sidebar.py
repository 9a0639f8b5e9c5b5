"""The list of pages. Pages that belong together share one entry."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QListWidget, QListWidgetItem

from tcrowd_desktop.gui import theme
from tcrowd_desktop.gui.icons import icon
from tcrowd_desktop.gui.page import Page


@dataclass(frozen=True)
class Entry:
    name: str
    icon: str
    titles: tuple[str, ...]  # of its pages


_SECTIONS = {
    "": ("Overview",),
    "Work": ("Pilot", "Hand out", "Collect", "Inbox"),
    "Check": ("Tasks", "Review", "Spot checks", "Workers", "Questions"),
}
_LAST_SECTION = "More"  # it takes all other entries
_GROUPS = (
    Entry("Pilot", "mdi6.flag-outline", ("Pilot", "Practice")),
    Entry("Hand out", "mdi6.send-outline", ("Hand out", "In progress", "Batches")),
    Entry("Collect", "mdi6.pencil-outline", ("Share", "Answer")),
    Entry("Tools", "mdi6.toolbox-outline", ("History", "Methods", "Simulation")),
)


def _sections(pages: Sequence[type[Page]]) -> dict[str, list[Entry]]:
    grouped = {title for group in _GROUPS for title in group.titles}
    alone = [Entry(page.title, page.icon, (page.title,)) for page in pages if page.title not in grouped]
    entries = {entry.name: entry for entry in (*alone, *_GROUPS)}
    sections = {section: [entries.pop(name) for name in names] for section, names in _SECTIONS.items()}
    return sections | {_LAST_SECTION: list(entries.values())}


class Sidebar(QListWidget):
    """Up and down pass through the entries, left and right through an entry's pages, and Enter goes into a page."""

    opened = Signal(str)  # a page's title
    entered = Signal()

    def __init__(self, pages: Sequence[type[Page]]) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self.setAccessibleName("Pages")
        self.setIconSize(QSize(20, 20))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedWidth(self.fontMetrics().averageCharWidth() * 14 + 64)
        self.browsing = False
        self.title = ""  # of the open page
        self.badges: dict[str, int] = {}  # by entry: how much is waiting there
        self.entries: list[Entry] = []
        self._items: dict[str, QListWidgetItem] = {}
        self._last: dict[str, str] = {}  # by entry: its page that was open last
        for section, entries in _sections(pages).items():
            self._add_heading(section)
            for entry in entries:
                self.entries.append(entry)
                self._last[entry.name] = entry.titles[0]
                self._items[entry.name] = item = QListWidgetItem(icon(entry.icon), entry.name, self)
                item.setSizeHint(QSize(0, self.fontMetrics().height() + 16))
        self.currentTextChanged.connect(self._open)

    def entry_of(self, title: str) -> Entry:
        return next(entry for entry in self.entries if title in entry.titles)

    def choose(self, title: str, browsing: bool = False) -> None:
        name = self.entry_of(title).name
        self.browsing, self._last[name] = browsing, title
        self.setCurrentItem(self._items[name])
        self._open(name)

    def show_badges(self, badges: dict[str, int]) -> None:
        self.badges = badges
        for name, count in badges.items():
            self._items[name].setData(Qt.ItemDataRole.AccessibleDescriptionRole, f"{count} waiting" if count else "")
        self.viewport().update()

    def _open(self, name: str) -> None:
        if self._last.get(name, self.title) != self.title:
            self.title = self._last[name]
            self.opened.emit(self.title)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.browsing = event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if step := {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key())):
            titles = self.entry_of(self.title).titles
            self.choose(titles[(titles.index(self.title) + step) % len(titles)], browsing=True)
        elif self.browsing:
            super().keyPressEvent(event)
        else:
            self.entered.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.browsing = False
        super().mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for name, count in self.badges.items():
                if count:
                    self._draw_badge(painter, self.visualItemRect(self._items[name]), count)

    def _draw_badge(self, painter: QPainter, line: QRect, count: int) -> None:
        text, colours, height = str(count) if count < 1000 else "999+", theme.colours(), self.fontMetrics().height()
        width = max(self.fontMetrics().horizontalAdvance(text) + 10, height)
        place = QRectF(line.right() - width - 6, line.top() + (line.height() - height) / 2, width, height)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.accent))
        painter.drawRoundedRect(place, height / 2, height / 2)
        painter.setPen(QColor(colours.on_accent))
        painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)

    def _add_heading(self, name: str) -> None:
        item, font = QListWidgetItem(name.upper(), self), self.font()
        font.setPointSizeF(font.pointSizeF() * 0.8)
        font.setBold(True)
        item.setFont(font)
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        item.setTextAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom)
        item.setSizeHint(QSize(0, self.fontMetrics().height() + 14 if name else 12))


def is_browsing() -> bool:
    """Whether keys are taking the user through the pages, so that none may take the focus."""
    focused = QApplication.focusWidget()
    return isinstance(focused, Sidebar) and focused.browsing
