"""Charts side by side, under one key."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QGuiApplication, QPainter, QPixmap
from PySide6.QtWidgets import QGridLayout, QLabel

from tcrowd_desktop.analytics.charts.chart import Chart
from tcrowd_desktop.gui.widgets.basics import Card, Text, clear, column, row
from tcrowd_desktop.gui.widgets.chart import ChartPlot, curve_pen


def _swatch(series: int) -> QLabel:
    scale = QGuiApplication.primaryScreen().devicePixelRatio()
    picture = QPixmap(QSize(28, 10) * scale)
    picture.setDevicePixelRatio(scale)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setPen(curve_pen(series))
        painter.drawLine(0, 5, 22, 5)
    return QLabel(pixmap=picture)


def _titles(charts: Sequence[Chart]) -> list[tuple[str, str, str]]:
    return [(chart.title, chart.x_title, chart.y_title) for chart in charts]


class Charts(Card):
    """A name has one colour in all charts. Blank charts are left out."""

    def __init__(self, per_row: int = 3, key_columns: int = 2) -> None:
        self._key, self._grid = QGridLayout(), QGridLayout()
        super().__init__(row(self._key, None))
        self.body.addLayout(self._grid, 1)
        self._key.setHorizontalSpacing(18)
        self._key.setVerticalSpacing(2)
        self._per_row, self._key_columns = per_row, key_columns
        self._charts: Sequence[Chart] = ()
        self.plots: list[ChartPlot] = []

    def show_charts(self, charts: Sequence[Chart]) -> None:
        charts = [chart for chart in charts if not chart.is_empty]
        if _titles(charts) != _titles(self._charts):
            self._lay_out(charts)
        self._charts = charts
        names = list(dict.fromkeys(name for chart in charts for name in chart.curves))
        clear(self._key)
        for series, name in enumerate(names):
            self._key.addLayout(row(_swatch(series), Text(name), None), *divmod(series, self._key_columns))
        for plot, chart in zip(self.plots, charts, strict=True):
            plot.show_chart(chart, names)

    def _lay_out(self, charts: Sequence[Chart]) -> None:
        clear(self._grid)
        self.plots = [ChartPlot() for _ in charts]
        for place, (plot, chart) in enumerate(zip(self.plots, charts, strict=True)):
            cell = column(Text(chart.title, "heading")) if chart.title else column()
            cell.addWidget(plot, 1)
            self._grid.addLayout(cell, *divmod(place, self._per_row))
        for place in range(self._per_row):
            self._grid.setColumnStretch(place, int(place < len(charts)))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "plots"):
            self._lay_out(self._charts)
            self.show_charts(self._charts)
