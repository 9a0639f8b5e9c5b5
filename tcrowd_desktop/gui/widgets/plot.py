"""The one plot widget: themed, with labelled axes, hover values, and Copy and Save."""

import html
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QColor, QPen
from PySide6.QtWidgets import QApplication, QFileDialog, QVBoxLayout, QWidget

from tcrowd_desktop.domain.wording import number_text
from tcrowd_desktop.gui import theme
from tcrowd_desktop.gui.widgets.basics import tell, tip

pg.setConfigOptions(antialias=True)


def line_pen(colour: str | QColor, width: int = 2, dashed: bool = False) -> QPen:
    """pyqtgraph counts widths in device pixels, which on a dense screen are too thin to see."""
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return pg.mkPen(colour, width=width * QApplication.primaryScreen().devicePixelRatio(), style=style)


class Plot(QWidget):
    """`axes` is pyqtgraph's PlotItem, for marks that have no method here. It reads text as HTML: escape it."""

    def __init__(self, x_title: str, y_title: str, sides: dict[str, pg.AxisItem] | None = None) -> None:
        super().__init__()
        self.view = pg.PlotWidget(enableMenu=False, axisItems=sides)
        self.axes = self.view.getPlotItem()
        self.axes.ctrlMenu.setParent(self, self.axes.ctrlMenu.windowFlags())  # else the unused menu outlives the plot
        self.axes.setMouseEnabled(False, False)
        self.axes.hideButtons()
        self.view.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # a plot takes no keys, so Tab passes it by
        for side in ("bottom", "left"):
            self.axes.getAxis(side).enableAutoSIPrefix(False)  # only now: with a label set, it rescales the ticks
        self.axes.showGrid(y=True, alpha=0.15)
        self._titles = (x_title, y_title)
        self.setAccessibleName(f"{y_title} against {x_title}")
        self.setMinimumSize(160, 120)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.view)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for text, slot in (("Copy picture", self.copy), ("Save picture…", self.save)):
            action = QAction(text, self.view)
            action.triggered.connect(slot)
            self.view.addAction(action)
        self._restyle()

    def set_titles(self, x_title: str, y_title: str) -> None:
        self._titles = (x_title, y_title)
        self._restyle()

    def count_along(self, side: str) -> None:
        """For an axis of whole numbers: it gets no ticks between them."""
        axis = self.axes.getAxis(side)
        usual = axis.tickSpacing
        axis.tickSpacing = lambda *span: [(max(step - step % 1, 1), 0) for step, _ in usual(*span)[:1]]

    def clear(self) -> None:
        self.axes.clear()

    def line(self, x: ArrayLike, y: ArrayLike, series: int = 0) -> None:
        self.axes.plot(np.asarray(x), np.asarray(y), pen=line_pen(_colour(series)))
        self.points(x, y, series, size=5)

    def points(
        self, x: ArrayLike, y: ArrayLike, series: int = 0, notes: Sequence[str] | None = None, size: int = 8
    ) -> pg.ScatterPlotItem:
        """`notes` are the hover texts; the default gives the coordinates."""

        def hover(x: float, y: float, data: int) -> str:
            x_title, y_title = self._titles
            return tip(notes[data] if notes else f"{x_title}: {number_text(x)}\n{y_title}: {number_text(y)}")

        x, y = np.asarray(x, float), np.asarray(y, float)
        shown = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
        dots = pg.ScatterPlotItem(
            x[shown], y[shown], data=shown, size=size, pen=None, brush=_colour(series), hoverable=True, tip=hover
        )
        self.axes.addItem(dots)
        return dots

    def area(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, series: int = 0) -> None:
        edges = (pg.PlotCurveItem(np.asarray(x), np.asarray(edge)) for edge in (low, high))
        self.axes.addItem(pg.FillBetweenItem(*edges, brush=theme.tint(_colour(series), 0.2)))

    def copy(self) -> None:
        QApplication.clipboard().setPixmap(self.view.grab())

    def save(self) -> None:
        path, _ = QFileDialog.getSaveFileName(self, "Save picture", "plot.png", "PNG (*.png)")
        if path and not self.view.grab().save(path, "PNG"):
            tell(self, f"{path} cannot be written.")

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "_titles"):
            self._restyle()

    def _restyle(self) -> None:
        colours = theme.colours()
        self.view.setBackground(colours.card)
        for side, title in zip(("bottom", "left"), self._titles, strict=True):
            axis = self.axes.getAxis(side)
            axis.setPen(colours.muted)
            axis.setTextPen(colours.muted)
            axis.setStyle(maxTickLevel=1)
            axis.setLabel(html.escape(title), color=colours.muted)


def _colour(series: int) -> str:
    colours = theme.colours().series
    return colours[series % len(colours)]
