"""The pyqtgraph items that charts need beyond the library's own."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QImage, QPainter

from tcrowd_desktop.analytics.charts.chart import Chart
from tcrowd_desktop.gui import theme

_LONGEST_NAME = 120  # pixels, below the plot
_NAMES_SHARE = 0.58  # of the width, beside it
_GAP = 5
_Align = Qt.AlignmentFlag


class NamedAxis(pg.AxisItem):
    """Numbers or, given names for 1, 2, 3 and so on, as many of them as fit. Crowded ones below stand upright."""

    def __init__(self, side: str) -> None:
        super().__init__(side)
        self._names: Sequence[str] = ()
        self._upright = self._whole = self._ranked = self._shows_names = False

    def set_names(self, names: Sequence[str], ranked: bool = False, whole: bool = False) -> None:
        """If `ranked`, places are shown where not every name fits. Unless `whole`, an unusually long name is cut."""
        self._names, self._ranked, self._whole = names, ranked, whole
        self.fit()

    def fit(self) -> None:
        metrics, left = QFontMetrics(self.font()), self.orientation == "left"
        pitch = (self.height() if left else self.width()) / max(len(self._names), 1)
        self._shows_names = bool(self._names) and not (self._ranked and pitch < 0.7 * metrics.height())
        self.setTicks([] if self._shows_names else None)
        self.setStyle(showValues=not self._shows_names)
        room = None
        if self._shows_names:
            widths = [metrics.horizontalAdvance(line) + 2 for name in self._names for line in _lines(name)]
            widest = max(widths) if self._whole else min(max(widths), max(1.3 * np.median(widths), _LONGEST_NAME))
            longest = max(_NAMES_SHARE * self.parentItem().width(), _LONGEST_NAME) if left else _LONGEST_NAME
            self._upright = not left and pitch < min(widest + _GAP * (widest > 24), _LONGEST_NAME)
            names = min(widest, longest) if left or self._upright else metrics.height()
            room = names + metrics.height() + 2 * _GAP
        (self.setWidth if left else self.setHeight)(room)
        self.picture = None

    def paint(self, painter: QPainter, *arguments: Any) -> None:
        super().paint(painter, *arguments)
        if not self._shows_names:
            return
        left, font = self.orientation == "left", self.font()
        line, size = QFontMetrics(font).height(), self.size()
        pitch = (size.height() if left else size.width()) / len(self._names)
        lines = max(len(_lines(name)) for name in self._names) if left else 1
        widest = max(QFontMetrics(font).horizontalAdvance(each) for name in self._names for each in _lines(name))
        if ((left or self._upright) and pitch < lines * line) or (left and widest > size.width() - line - 2 * _GAP):
            font.setPointSizeF(font.pointSizeF() * 0.8)
        metrics, room = QFontMetrics(font), (size.width() if left else size.height()) - line - 2 * _GAP
        painter.setFont(font)
        painter.setPen(self.textPen())
        if self._upright:
            painter.rotate(-90)
        for k in range(0, len(self._names), math.ceil(0.85 * lines * metrics.height() / max(pitch, 0.01))):
            middle = (k + 0.5) * pitch
            if left or self._upright:
                end = size.width() if left else 0
                place, side = QRectF(end - _GAP - room, middle - line / 2, room, line), _Align.AlignRight
            else:
                place, side = QRectF(k * pitch, _GAP, pitch, line), _Align.AlignHCenter
            texts = _lines(self._names[k])[:lines]
            for row, text in enumerate(texts):
                shift = (row - (len(texts) - 1) / 2) * min(metrics.height(), 0.92 * pitch / lines + 1)
                name = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, int(place.width()))
                painter.drawText(place.translated(0, shift), side | _Align.AlignVCenter, name)


def _lines(name: str) -> list[str]:
    return name.split("\n")[:2]


class HeatCells(pg.GraphicsObject):
    """Cells centred on 1, 2, 3 and so on, with their figures where there is room."""

    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self._chart = chart

    def boundingRect(self) -> QRectF:
        return QRectF(0.5, 0.5, len(self._chart.columns), len(self._chart.rows))

    def paint(self, painter: QPainter, *_: Any) -> None:
        chart, colours, to_pixels = self._chart, theme.colours(), painter.transform()
        depth, font, size = chart.depth, painter.font(), to_pixels.mapRect(QRectF(0, 0, 1, 1))
        if size.height() < painter.fontMetrics().height() or size.width() < painter.fontMetrics().horizontalAdvance(
            "0000"
        ):
            font.setPointSizeF(0.8 * font.pointSizeF())
            painter.setFont(font)
        metrics = painter.fontMetrics()
        painter.resetTransform()
        painter.setPen(QColor(colours.text))
        colour = QColor(colours.series[0 if chart.deep_is_good else 1])
        pixels = np.empty((*depth.shape, 4), np.uint8)
        pixels[..., :3], pixels[..., 3] = (
            (colour.red(), colour.green(), colour.blue()),
            255 * np.nan_to_num(0.06 + 0.64 * depth),
        )
        image = QImage(pixels.data, depth.shape[1], depth.shape[0], QImage.Format.Format_RGBA8888)
        whole = to_pixels.mapRect(self.boundingRect())
        painter.drawImage(whole, image)
        for row in range(1, depth.shape[0]):
            painter.fillRect(QRectF(whole.left(), whole.top() + row * size.height(), whole.width(), 1), colours.card)
        for column in range(1, depth.shape[1]):
            painter.fillRect(QRectF(whole.left() + column * size.width(), whole.top(), 1, whole.height()), colours.card)
        if size.height() < metrics.ascent() or size.width() <= metrics.horizontalAdvance(
            "00" if chart.unit else "0.00"
        ):
            return
        for row, column in np.argwhere(np.isfinite(depth)).tolist():
            cell = to_pixels.mapRect(QRectF(column + 0.5, row + 0.5, 1, 1))
            if cell.width() > metrics.horizontalAdvance(text := chart.cell_text(row, column)):
                painter.drawText(cell, _Align.AlignCenter | Qt.TextFlag.TextDontClip, text)
