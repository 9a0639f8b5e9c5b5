"""Moving what plots have already drawn to another theme, so that no slow curve has to be computed again."""

from collections.abc import Callable
from typing import Any

import pyqtgraph as pg
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from tcrowd_desktop.gui.theme import Colours


def _inks(colours: Colours) -> tuple[str, ...]:
    return (*colours.series, colours.text, colours.muted, colours.accent, colours.warning)


def recolour_plots(parent: QWidget, old: Colours, new: Colours) -> None:
    swaps = dict(zip(_inks(old), _inks(new), strict=True))

    def swapped(tool: Any) -> Any:
        """A pen or brush, with its transparency kept."""
        colour = QColor(swaps.get(tool.color().name(), tool.color().name()))
        colour.setAlpha(tool.color().alpha())
        tool.setColor(colour)
        return tool

    for view in parent.findChildren(pg.PlotWidget):
        for mark in view.getPlotItem().items:
            _recolour(mark, swapped)


def _recolour(mark: Any, swapped: Callable[[Any], Any]) -> None:
    if isinstance(mark, pg.PlotDataItem | pg.PlotCurveItem):
        mark.setPen(swapped(pg.mkPen(mark.opts["pen"])))
    elif isinstance(mark, pg.ScatterPlotItem):
        mark.setBrush(swapped(pg.mkBrush(mark.opts["brush"])))
    elif isinstance(mark, pg.BarGraphItem) and mark.opts["brush"] is not None:
        mark.setOpts(brush=swapped(pg.mkBrush(mark.opts["brush"])))
    elif isinstance(mark, pg.FillBetweenItem):
        mark.setBrush(swapped(pg.mkBrush(mark.brush())))
