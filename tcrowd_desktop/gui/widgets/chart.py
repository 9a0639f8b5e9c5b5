"""A `Chart` in the window."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QToolTip

from tcrowd_desktop.analytics.charts.chart import Chart, Selection
from tcrowd_desktop.domain.arrays import Bools, Floats
from tcrowd_desktop.domain.wording import number_text
from tcrowd_desktop.gui import theme
from tcrowd_desktop.gui.widgets.basics import Card, Text, tip
from tcrowd_desktop.gui.widgets.chart_items import HeatCells, NamedAxis
from tcrowd_desktop.gui.widgets.plot import Plot, line_pen

_REACH = 12  # pixels from a dot within which the pointer means it
_CROWD = 60  # more dots than this are drawn smaller


def curve_pen(series: int) -> QPen:
    """Dashed once the colours run out."""
    colours = theme.colours().series
    return line_pen(colours[series % len(colours)], dashed=series >= len(colours))


class ChartPlot(Plot):
    clicked = Signal(int)  # the chart's mark

    def __init__(self) -> None:
        self._sides = {side: NamedAxis(side) for side in ("left", "bottom")}
        super().__init__("", "", self._sides)
        self.chart: Chart | None = None
        self.axes.vb.sigResized.connect(self._fit_names)
        self.view.viewport().installEventFilter(self)

    def show_chart(self, chart: Chart, series: Sequence[str] = ()) -> None:
        """`series` names the curves in the order of their colours."""
        self.chart = chart
        self.clear()
        self.set_titles(chart.x_title, chart.y_title)
        self.setAccessibleName(chart.title or f"{chart.y_title} against {chart.x_title}")
        self.setAccessibleDescription(chart.caption)
        self.axes.invertY(bool(chart.rows))
        self.axes.showGrid(x=bool(chart.rows) and not chart.columns, y=not chart.rows)
        self.axes.enableAutoRange()
        self._sides["left"].set_names(
            chart.rows, ranked=chart.marked is not None, whole=chart.low is None and not chart.columns
        )
        self._sides["bottom"].set_names(chart.columns)
        self._sides["bottom"].setStyle(maxTextLevel=0 if chart.rows else 1)  # long names leave little room
        if chart.rows:
            self.axes.setYRange(0.5, len(chart.rows) + 0.5, padding=0)
        if chart.columns:
            self.axes.addItem(HeatCells(chart))
            self.axes.setXRange(0.5, len(chart.columns) + 0.5, padding=0)
        elif chart.rows:
            self._draw_rows(chart)
        elif chart.curves:
            self._draw_curves(chart, series or list(chart.curves))
        else:
            self._draw_dots(chart)

    def _draw_curves(self, chart: Chart, names: Sequence[str]) -> None:
        for name, curve in chart.curves.items():
            series, at = names.index(name), np.isfinite(curve.y)
            x, y = curve.x[at], curve.y[at]
            if (curve.low[at] < curve.high[at]).any():
                self.area(x, curve.low[at], curve.high[at], series)
            self.axes.plot(x, y, pen=curve_pen(series))
            notes = [
                f"{name}\n{chart.x_title}: {number_text(a)}\n{chart.y_title}: {number_text(b)}"
                for a, b in zip(x, y, strict=True)
            ]
            self.points(x, y, series, notes, size=5)

    def _draw_rows(self, chart: Chart) -> None:
        y, colour = np.arange(len(chart.rows)) + 1.0, theme.colours().series[0]
        if chart.low is None or chart.high is None:
            thick = min(0.7, 0.15 * len(y))
            self.axes.addItem(pg.BarGraphItem(x0=0, width=chart.values, y=y, height=thick, pen=None, brush=colour))
            self.axes.setXRange(0, 1.08 * chart.values.max() or 1, padding=0)
        else:
            self._intervals((chart.low, y), (chart.high, y))
            self._dots(chart.values, y, chart.marked)

    def _draw_dots(self, chart: Chart) -> None:
        if chart.diagonal:
            pen = line_pen(theme.colours().muted, 1, dashed=True)
            self.axes.addItem(pg.InfiniteLine((0, 0), 45, pen=pen), ignoreBounds=True)
            self.axes.setRange(xRange=chart.span, yRange=chart.span, padding=0)
        if chart.joined:
            self.axes.plot(chart.x, chart.values, pen=line_pen(theme.colours().series[0]))
        if chart.low is not None and chart.high is not None:
            self._intervals((chart.x, chart.low), (chart.x, chart.high))
        self._dots(chart.x, chart.values, chart.marked)

    def _intervals(self, start: tuple[Floats, Floats], end: tuple[Floats, Floats]) -> None:
        x, y = (
            np.column_stack(ends)[np.isfinite(start[0] + start[1])].ravel() for ends in zip(start, end, strict=True)
        )
        colour = theme.colours().series[0]
        few = len(x) <= 2 * _CROWD  # wide, smooth lines are slow to paint
        pen = line_pen(theme.tint(colour, 0.45)) if few else pg.mkPen(theme.tint(colour, 0.2))
        self.axes.addItem(pg.PlotCurveItem(x, y, connect="pairs", pen=pen, antialias=few))

    def _dots(self, x: Floats, y: Floats, marked: Bools | None) -> None:
        shown = np.isfinite(x) & np.isfinite(y)
        marked, size = np.zeros(len(x), bool) if marked is None else marked, 8 if shown.sum() <= _CROWD else 5
        for series, (kept, symbol) in enumerate(((shown & ~marked, "o"), (shown & marked, "d"))):
            brush = theme.colours().series[series]
            dots = pg.ScatterPlotItem(x[kept], y[kept], symbol=symbol, size=size + 4 * series, pen=None, brush=brush)
            self.axes.addItem(dots)

    def mark_at(self, position: QPoint) -> int | None:
        chart, box, scene = self.chart, self.axes.vb, self.view.mapToScene(position)
        if chart is None or not chart.values.size or not box.sceneBoundingRect().contains(scene):
            return None
        at = box.mapSceneToView(scene)
        if not chart.rows:
            wide, tall = box.viewPixelSize()
            away = np.nan_to_num(np.hypot((chart.x - at.x()) / wide, (chart.values - at.y()) / tall), nan=np.inf)
            return int(away.argmin()) if away.min() <= _REACH else None
        cell = (round(at.y()) - 1, round(at.x()) - 1)[: chart.values.ndim]
        mark = int(np.ravel_multi_index(cell, chart.values.shape, mode="clip"))
        return mark if np.isfinite(chart.values.flat[mark]) else None

    def selection_at(self, position: QPoint) -> Selection | None:
        """What lies behind the mark at this place of `view`."""
        mark = self.mark_at(position)
        return self.chart.behind(mark) if self.chart and mark is not None else None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.chart and not self.chart.curves:
            mark = self.mark_at(event.pos())
            QToolTip.showText(event.globalPos(), tip(self.chart.caption if mark is None else self.chart.note(mark)))
            return True
        if isinstance(event, QMouseEvent):
            mark = self.mark_at(event.position().toPoint())
            self.view.viewport().setCursor(
                Qt.CursorShape.ArrowCursor if mark is None else Qt.CursorShape.PointingHandCursor
            )
            released = event.type() == QEvent.Type.MouseButtonRelease and event.button() == Qt.MouseButton.LeftButton
            if released and mark is not None:
                self.clicked.emit(mark)
        return False

    def _fit_names(self) -> None:
        for axis in self._sides.values():
            axis.fit()


class ChartCard(Card):
    chosen = Signal(object)  # the `Selection` of a clicked mark
    plot_made = Signal(object)

    def __init__(self, captioned: bool = True) -> None:
        """A card without room for the caption has it as its tooltip only."""
        self.message, self.caption = Text("Working it out…", "muted", True), Text("", "muted", True)
        super().__init__()
        self._captioned = captioned
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for part, stretch in ((self.message, 1), (self.caption, 0)):
            self.body.addWidget(part, stretch)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(200, 170)
        self.heading.setWordWrap(True)
        self.caption.hide()
        self._plot: ChartPlot | None = None

    @property
    def plot(self) -> ChartPlot:
        """Made on first use: a page that made all its plots at once would stall the window."""
        if self._plot is None:
            self._plot = ChartPlot()
            self._plot.hide()
            self._plot.clicked.connect(self._choose)
            self.body.insertWidget(self.body.indexOf(self.message), self._plot, 1)
            self.plot_made.emit(self._plot)
        return self._plot

    def sizeHint(self) -> QSize:
        """The same with or without a plot, so that cards share their room evenly."""
        return self.minimumSize()

    def show_chart(self, chart: Chart) -> None:
        caption = chart.full_caption
        self.heading.setText(chart.title)
        self.heading.setToolTip(tip(caption))
        self.heading.show()
        self.caption.setText(caption)
        self.caption.setVisible(self._captioned and not chart.is_empty)
        self.message.setText(chart.why_empty)
        self.message.setVisible(chart.is_empty)
        if self._plot or not chart.is_empty:
            self.plot.setVisible(not chart.is_empty)
        if not chart.is_empty:
            self.plot.show_chart(chart)

    def _choose(self, mark: int) -> None:
        if self.plot.chart:
            self.chosen.emit(self.plot.chart.behind(mark))
