"""A table whose rows are about items. It shows their text or thumbnails, and offers the actions on a selection."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from tcrowd_desktop.domain.arrays import Ints, Objects
from tcrowd_desktop.domain.columns import TableColumn
from tcrowd_desktop.gui.previews import Previews
from tcrowd_desktop.gui.selection.menu import ActionsButton, offer_actions
from tcrowd_desktop.gui.selection.selected import Selected
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.table import TableView

_TEXT_WIDTH = 260


class ItemTable(TableView):
    def __init__(self, name: str, session: Session, behind: Callable[[Ints], Selected | None]) -> None:
        """`behind` gives what some source rows stand for."""
        super().__init__(name)
        self._session, self._behind = session, behind
        self.sorter = session.executor()
        self.previews = Previews(session, self)
        self._key_of: Callable[[int], str] = str
        self.previews.loaded.connect(self._follow_previews)
        offer_actions(self, session, self.selected)

    def selected(self) -> Selected | None:
        rows = self.selected_rows()
        return self._behind(rows) if len(rows) else None

    def actions_button(self) -> ActionsButton:
        return ActionsButton(self._session, self.selected)

    def text_column(self, keys: Objects, items: Ints | None = None) -> TableColumn:
        """`items` has each row's place in `keys`, where those differ."""
        places = np.arange(len(keys)) if items is None else items
        self.lazy_widths.setdefault("Text", _TEXT_WIDTH)
        self._key_of = key_of = lambda row: str(keys[places[row]])
        return TableColumn("Text", places, text=lambda row: self.previews.of(key_of(row)).text)

    def _follow_previews(self) -> None:
        """Once items turn out to have pictures, the rows grow for thumbnails, and an empty text column gives way."""
        has_pictures, width = self.previews.has_pictures, _TEXT_WIDTH * self.previews.has_texts
        if (
            "Text" in self.lazy_widths
            and has_pictures
            and (not self.source.picture or self.lazy_widths["Text"] != width)
        ):
            self.source.picture, self.lazy_widths["Text"] = self._thumbnail, width
            self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 30)
            self.fit_widths()
        self.viewport().update()

    def _thumbnail(self, row: int) -> QImage | None:
        picture = self.previews.of(self._key_of(row)).picture
        if picture is None or picture.isNull():
            return None
        side = int((self.verticalHeader().defaultSectionSize() - 4) * self.devicePixelRatioF())
        small = picture.scaled(
            side, side, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        small.setDevicePixelRatio(self.devicePixelRatioF())
        return small
