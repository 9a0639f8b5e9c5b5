"""A table model over arrays. Sorting and filtering are one array of row numbers."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QImage

from tcrowd_desktop.domain.arrays import Bools, Ints
from tcrowd_desktop.domain.columns import TableColumn
from tcrowd_desktop.gui import theme
from tcrowd_desktop.gui.widgets.basics import tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_ROLES = frozenset(
    (
        Role.DisplayRole,
        Role.TextAlignmentRole,
        Role.BackgroundRole,
        Role.CheckStateRole,
        Role.ToolTipRole,
        Role.DecorationRole,
    )
)
_PLAIN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable


class ArrayModel(QAbstractTableModel):
    ticked = Signal()

    def __init__(self, parent: Any = None) -> None:
        super().__init__(parent)
        self.columns: Sequence[TableColumn] = ()
        self.rows: Ints = np.zeros(0, int)  # the source row at each place
        self.picture: Callable[[int], QImage | None] | None = None  # for the first column, by source row

    def arranged(self, columns: Sequence[TableColumn], keep: Bools | None, by: int, descending: bool) -> Ints:
        """The rows to show. Missing values go last in either order."""
        rows = np.arange(len(columns[0].values) if columns else 0) if keep is None else np.flatnonzero(keep)
        if not 0 <= by < len(columns):
            return rows
        key = columns[by].values[rows]
        if key.dtype.kind not in "fiub":
            codes, distinct = pd.factorize(key)
            places = np.argsort(np.argsort([str(value).casefold() for value in distinct]))
            key = np.append(places, np.nan)[codes]
        key = key.astype(float, copy=False)
        return rows[np.argsort(-key if descending else key, kind="stable")]

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        column = self.columns[section]
        return column.title if role == Role.DisplayRole else tip(column.tooltip) if role == Role.ToolTipRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ROLES:  # Qt asks for every role of every cell that it paints
            return None
        try:
            return self._cell(index, role)
        except Exception:  # PySide crashes if an exception passes through a paint
            sys.excepthook(*sys.exc_info())
            return None

    def _cell(self, index: Index, role: int) -> Any:
        if role == Role.DecorationRole:
            return self.picture(int(self.rows[index.row()])) if self.picture and not index.column() else None
        column, source = self.columns[index.column()], int(self.rows[index.row()])
        if role == Role.DisplayRole:
            return column.text_of(source)
        if role == Role.TextAlignmentRole and column.right_aligned:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == Role.BackgroundRole and column.shade is not None and column.shade[source] > 0:
            return theme.tint(theme.colours().series[1], 0.55 * min(float(column.shade[source]), 1))
        if role == Role.CheckStateRole and column.ticks:
            return Qt.CheckState.Checked if column.values[source] else Qt.CheckState.Unchecked
        if role == Role.ToolTipRole and len(text := column.text_of(source)) > 16:
            return tip(text[:2000])
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _PLAIN | Qt.ItemFlag.ItemIsUserCheckable if self.columns[index.column()].ticks else _PLAIN

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if role != Role.CheckStateRole:
            return False
        self.columns[index.column()].values[self.rows[index.row()]] = Qt.CheckState(value) == Qt.CheckState.Checked
        self.dataChanged.emit(index, index)
        self.ticked.emit()
        return True
