"""Items as pictures, with a line of text under each."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRect, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from tcrowd_desktop.domain.arrays import Ints, Objects, no_ints
from tcrowd_desktop.gui import theme
from tcrowd_desktop.gui.previews import Previews
from tcrowd_desktop.gui.widgets.table_model import Index

_CELL = 150
_ROOT = QModelIndex()


class _Cells(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.items, self.width = no_ints(), 4
        self.keys: Objects = np.zeros(0, object)
        self.caption: Callable[[int], str] = str

    def item(self, index: Index) -> int | None:
        place = index.row() * self.width + index.column()
        return int(self.items[place]) if index.isValid() and place < len(self.items) else None

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else -(-len(self.items) // self.width)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self.width

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        item = self.item(index) if role == Qt.ItemDataRole.AccessibleTextRole else None
        return None if item is None else f"{self.keys[item]}: {self.caption(item)}"


class _Painter(QStyledItemDelegate):
    def __init__(self, cells: _Cells, previews: Previews) -> None:
        super().__init__(cells)
        self._cells, self._previews = cells, previews

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if (item := self._cells.item(index)) is None:
            return
        colours, key, line = theme.colours(), self._cells.keys[item], option.fontMetrics.height()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colours.selection))
        inside = option.rect.adjusted(6, 6, -6, -4)
        frame, picture = inside.adjusted(0, 0, 0, -2 * line - 2), self._previews.of(key).picture
        if picture is not None and not picture.isNull():
            place = QRect(frame.topLeft(), picture.size().scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio))
            place.moveCenter(frame.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(place, picture)
        for text, colour, up in ((self._cells.caption(item), colours.text, 2), (key, colours.muted, 1)):
            painter.setPen(QColor(colour))
            shown = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, inside.width())
            place = QRect(inside.left(), inside.bottom() - up * line, inside.width(), line)
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, shown)


class Gallery(QTableView):
    """A table and not a list of icons, since Qt lays those out one by one, which is too slow for a large project."""

    picked = Signal()

    def __init__(self, previews: Previews) -> None:
        super().__init__()
        self._cells = _Cells(self)
        self.setAccessibleName("Gallery")
        self.setModel(self._cells)
        self.setItemDelegate(_Painter(self._cells, previews))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setDefaultSectionSize(_CELL + self.fontMetrics().height())
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.hide()
        previews.loaded.connect(self.viewport().update)
        self.selectionModel().selectionChanged.connect(self.picked)

    def show_items(self, items: Ints, keys: Objects, caption: Callable[[int], str]) -> None:
        cells = self._cells
        is_same = len(keys) == len(cells.keys) and np.array_equal(items, cells.items)
        cells.keys, cells.caption = keys, caption
        if not is_same:
            self._arrange(items, cells.width)
        self.viewport().update()

    def current(self) -> int | None:
        return self._cells.item(self.currentIndex())

    def selected_rows(self) -> Ints:
        """The selected items."""
        chosen = np.zeros((self._cells.rowCount(), self._cells.width), bool)
        selection = self.selectionModel().selection()
        for each in map(selection.at, range(selection.count())):
            chosen[each.top() : each.bottom() + 1, each.left() : each.right() + 1] = True
        return self._cells.items[chosen.ravel()[: len(self._cells.items)]]

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if (width := max(event.size().width() // _CELL, 1)) != self._cells.width:
            self._arrange(self._cells.items, width)

    def _arrange(self, items: Ints, width: int) -> None:
        current = self.current()
        self._cells.beginResetModel()
        self._cells.items, self._cells.width = items, width
        self._cells.endResetModel()
        for place in np.flatnonzero(items == current).tolist():
            self.setCurrentIndex(self._cells.index(*divmod(place, width)))
