"""The one table view, good for a million rows."""

import io
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QAction, QColor, QKeySequence, QPainter, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from tcrowd_desktop.domain.arrays import Bools, Ints
from tcrowd_desktop.domain.columns import TableColumn
from tcrowd_desktop.gui import theme
from tcrowd_desktop.gui.jobs import SerialExecutor
from tcrowd_desktop.gui.widgets.basics import tell
from tcrowd_desktop.gui.widgets.table_model import ArrayModel, Index
from tcrowd_desktop.project.exporting import write_csv

_MOST_COPIED_CELLS = 200_000
_MOST_SORTED = 20_000  # rows, in the window's thread
_MEASURED_CELLS = 240  # to find the columns' widths
_LEAST_ELIDED_WIDTH = 72
_MOST_KEPT_RANGES = 500  # a selection that a sort scatters further is dropped; Qt paints it too slowly


class _Header(QHeaderView):
    """Qt's own asks whether whole columns are selected, which takes seconds on a million rows."""

    def __init__(self, model: ArrayModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._model = model
        self.setSectionsClickable(True)
        self.setSortIndicatorClearable(True)
        self.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setFixedHeight(self.fontMetrics().height() + 14)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        colours, column = theme.colours(), self._model.columns[section]
        arrow = " ▴" if self.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder else " ▾"
        title = column.title + (arrow if section == self.sortIndicatorSection() else "")
        painter.fillRect(rect, QColor(colours.card))
        painter.setPen(QColor(colours.line))
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        painter.setPen(QColor(colours.muted))
        inside = rect.adjusted(10, 0, -10, 0)
        side = Qt.AlignmentFlag.AlignRight if column.right_aligned else Qt.AlignmentFlag.AlignLeft
        title = self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, inside.width())
        painter.drawText(inside, side | Qt.AlignmentFlag.AlignVCenter, title)


class _Bars(QStyledItemDelegate):
    def __init__(self, model: ArrayModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        bars = self._model.columns[index.column()].bar
        if bars is not None and (share := float(bars[self._model.rows[index.row()]])) > 0:
            cell = option.rect.adjusted(10, 5, -1, -5)
            bar = QRectF(cell.left(), cell.top(), cell.width() * min(share, 1), cell.height())
            painter.fillRect(bar, theme.tint(theme.colours().accent, 0.2))


class TableView(QTableView):
    """Rows are always source rows: indices into the columns' arrays, whatever the sort and filter."""

    picked = Signal()  # the selection or the current cell moved

    def __init__(self, name: str, cells: bool = False) -> None:
        super().__init__()
        self.source = ArrayModel(self)
        self.sorter: SerialExecutor | None = None  # with one, many rows are sorted in the background
        self.lazy_widths: dict[str, int] = {}  # by title, for columns whose texts are read only once they are in view
        self._wanted: tuple[Sequence[TableColumn], Bools | None] = ((), None)
        self._restoring = False
        self._widths: list[int] = []  # what each column needs
        self.setAccessibleName(name)
        self.setHorizontalHeader(header := _Header(self.source))
        self.setModel(self.source)
        self._bars = _Bars(self.source)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSelectionBehavior(self.SelectionBehavior.SelectItems if cells else self.SelectionBehavior.SelectRows)
        header.sectionPressed.disconnect()  # a click on the header sorts; it does not select a million cells
        header.sortIndicatorChanged.connect(self._rearrange)
        self.selectionModel().selectionChanged.connect(self._announce)
        self.selectionModel().currentChanged.connect(self._announce)
        copy = QAction("Copy", self)
        copy.setShortcut(QKeySequence.StandardKey.Copy)
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        copy.triggered.connect(self.copy)
        self.addAction(copy)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def show_columns(self, columns: Sequence[TableColumn], keep: Bools | None = None) -> None:
        """The sort, the selection and the scroll position survive."""
        model, header = self.source, self.horizontalHeader()
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        arrange = partial(model.arranged, columns, keep, header.sortIndicatorSection(), descending)
        self._wanted = wanted = (columns, keep)
        if self.sorter and header.sortIndicatorSection() >= 0 and columns and len(columns[0].values) > _MOST_SORTED:
            self.sorter.latest(
                lambda _: arrange(), lambda rows: self._show(columns, rows) if self._wanted is wanted else None
            )
        else:
            self._show(columns, arrange())

    def _show(self, columns: Sequence[TableColumn], rows: Ints) -> None:
        model = self.source
        for number, column in enumerate(columns):  # Qt's own delegate paints the others faster
            self.setItemDelegateForColumn(number, self.itemDelegate() if column.bar is None else self._bars)
        retitled = [c.title for c in columns] != [c.title for c in model.columns]
        if not retitled and np.array_equal(rows, model.rows):
            model.columns = columns
            self.viewport().update()
            return
        selected, current, was_empty = self.selected_rows(), self.current(), not len(model.rows)
        scroll = self.verticalScrollBar().value()
        self._restoring = True
        model.beginResetModel()
        model.columns, model.rows = columns, rows
        model.endResetModel()
        self._select(selected, current)
        self._restoring = False
        self.verticalScrollBar().setValue(scroll)
        if retitled or was_empty:
            self.fit_widths()
        if self.current() != current:
            self.picked.emit()

    def fit_height(self, most_rows: int) -> None:
        """As high as its rows need."""
        rows = min(len(self.source.rows), most_rows) * self.verticalHeader().defaultSectionSize()
        self.setMaximumHeight(self.horizontalHeader().height() + rows + 2 * self.frameWidth())

    def sort_by(self, column: int, descending: bool = False) -> None:
        order = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        self.horizontalHeader().setSortIndicator(column, order)

    def current(self) -> tuple[int, int] | None:
        """The current row and column."""
        index = self.currentIndex()
        return (int(self.source.rows[index.row()]), index.column()) if index.isValid() else None

    def selected_rows(self) -> Ints:
        chosen = np.zeros(len(self.source.rows), bool)
        selection = self.selectionModel().selection()
        for k in range(selection.count()):
            chosen[selection.at(k).top() : selection.at(k).bottom() + 1] = True
        return self.source.rows[chosen]

    def select_rows(self, rows: Sequence[int] | Ints, column: int = 0) -> None:
        self._select(np.asarray(rows, int), (int(rows[0]), column) if len(rows) else None)
        self.scrollTo(self.currentIndex())

    def copy(self) -> None:
        """The selected rows, or all, as a spreadsheet takes them."""
        rows, columns = self.selected_rows(), [c for c in self.source.columns if c.title not in self.lazy_widths]
        rows = rows if len(rows) else self.source.rows
        if len(rows) * len(columns) > _MOST_COPIED_CELLS:
            tell(self, f"Copy takes up to {_MOST_COPIED_CELLS:,} cells; select fewer rows, or use File > Export.")
            return
        cells = [[column.text_of(row) for column in columns] for row in rows.tolist()]
        write_csv(pd.DataFrame(cells, columns=[column.title for column in columns]), text := io.StringIO(), "\t")
        QApplication.clipboard().setText(text.getvalue())

    def _select(self, rows: Ints, current: tuple[int, int] | None) -> None:
        model, selection = self.source, QItemSelection()
        column = min(current[1], model.columnCount() - 1) if current else 0
        cells = self.selectionBehavior() == self.SelectionBehavior.SelectItems
        left, right = (column, column) if cells else (0, model.columnCount() - 1)
        edges = np.flatnonzero(np.diff(np.isin(model.rows, rows), prepend=False, append=False))
        for top, end in edges.reshape(-1, 2).tolist() if len(edges) <= 2 * _MOST_KEPT_RANGES else ():
            selection.select(model.index(top, left), model.index(end - 1, right))
        for place in np.flatnonzero(model.rows == current[0]).tolist() if current else ():
            self.selectionModel().setCurrentIndex(
                model.index(place, column), QItemSelectionModel.SelectionFlag.NoUpdate
            )
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _announce(self) -> None:
        if not self._restoring:
            self.picked.emit()

    def _rearrange(self) -> None:
        self.show_columns(*self._wanted)

    def fit_widths(self) -> None:
        lines = int(np.clip(_MEASURED_CELLS // max(len(self.source.columns), 1), 4, 30))
        sample = self.source.rows[:: max(len(self.source.rows) // lines, 1)].tolist()
        width_of = self.fontMetrics().horizontalAdvance
        self._widths = []
        for column in self.source.columns:
            texts = [] if column.title in self.lazy_widths else map(column.text_of, sample)
            widest = max(width_of(text[:80]) for text in [f"{column.title} ▾", *texts]) + 20
            self._widths.append(min(max(widest, 44 if column.bar is None else 70), 420))
            self._widths[-1] = self.lazy_widths.get(column.title, self._widths[-1])
        if self.source.picture and self._widths:
            self._widths[0] += self.verticalHeader().defaultSectionSize() + 10
        self._share_width()

    def _share_width(self) -> None:
        """Spare room is shared out. Where room is short the widest columns give way, as elided text beats scrolling."""
        widths, room = np.array(self._widths, int), self.viewport().width()
        if len(widths) != len(self.source.columns):
            return
        shares = np.array([2 if each.title in self.lazy_widths else 1 for each in self.source.columns])
        shares[:1] = 2  # it names the row
        caps = np.arange(widths.max(initial=0), _LEAST_ELIDED_WIDTH, -2)
        fitting = caps[np.minimum(widths, caps[:, None] * shares).sum(axis=1) <= room]
        widths = np.minimum(widths, shares * (fitting[0] if len(fitting) else _LEAST_ELIDED_WIDTH))
        for number, width in enumerate(widths * max(room / max(widths.sum(), 1), 1)):
            self.setColumnHidden(number, not width)
            self.setColumnWidth(number, int(width))

    def viewportEvent(self, event: QEvent) -> bool:
        # Qt repaints every cell when a dialog opens, which is slow while a job competes for the interpreter.
        activation = event.type() in (QEvent.Type.WindowActivate, QEvent.Type.WindowDeactivate)
        return activation or super().viewportEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._share_width()
