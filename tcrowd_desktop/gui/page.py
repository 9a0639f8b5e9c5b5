"""The base of every page in the sidebar."""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from tcrowd_desktop.gui import theme
from tcrowd_desktop.gui.recolour import recolour_plots
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Text, button


class Page(QWidget):
    """Built when first opened. `refresh` runs only while the page is in view, and again for a new theme."""

    title: ClassVar[str]
    icon: ClassVar[str]  # a qtawesome name, for a page with a sidebar entry of its own

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._stale, self._drawn_in = True, theme.colours()
        self.header = QHBoxLayout()  # the page's actions go at its right end
        self._heading = Text(self.title, "title")
        self.header.addWidget(self._heading)
        self.header.addStretch()
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(18, 14, 18, 14)
        self.body.setSpacing(10)
        self.body.addLayout(self.header)
        session.changed.connect(self._invalidate)
        session.analysed.connect(self._invalidate)

    def link_to(self, titles: Sequence[str]) -> None:
        """Put the titles of the pages that share this one's sidebar entry on either side of its own."""
        for place, title in enumerate(titles):
            if title != self.title:
                link = button(title, partial(self.session.show, title))
                link.setProperty("role", "page link")
                link.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the sidebar's arrow keys go there
                self.header.insertWidget(place, link)
        self._heading.setProperty("grouped", len(titles) > 1)

    def refresh(self) -> None:
        """Show the session's snapshot and analysis. Slow work belongs in an executor."""

    def select(self, **selection: Any) -> None:
        """Go to what another page pointed at, through `Session.show`."""

    def take_focus(self) -> None:
        """Go to where the page's keys work."""
        self.focusNextChild()

    def _invalidate(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            self.refresh()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            QTimer.singleShot(0, self, self._follow_theme)  # Qt is still going through the widgets

    def _follow_theme(self) -> None:
        old, self._drawn_in = self._drawn_in, theme.colours()
        if old is not self._drawn_in:
            recolour_plots(self, old, self._drawn_in)
            self._invalidate()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._stale:
            self._invalidate()
