"""Charts drawn by matplotlib, with no display. Importing this takes half a second, so do it only when needed."""

import io
import textwrap
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from tcrowd_desktop.analytics.charts.chart import Chart
from tcrowd_desktop.domain.wording import number_text, shortened

# The report's style sheet swaps these for its dark colours.
_SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195")
_TEXT, _MUTED, _LINE = "#1b2330", "#586373", "#d5dbe4"
_STYLE: Any = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "font.size": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _LINE,
    "axes.axisbelow": True,
    "axes.labelcolor": _MUTED,
    "xtick.color": _LINE,
    "ytick.color": _LINE,
    "xtick.labelcolor": _MUTED,
    "ytick.labelcolor": _MUTED,
    "grid.color": _LINE,
    "grid.linewidth": 0.5,
}
_WIDTH, _HEIGHT, _LINE_HEIGHT = 4.9, 2.6, 0.15  # inches
_NAME_WIDTH, _MOST_LINES = 36, 2  # letters in a line of a name
_MOST_NAMED_ROWS, _MOST_WRITTEN_COLUMNS = 50, 14
_lock = threading.Lock()  # the style is global while it is in use


@contextmanager
def _figure(width: float, height: float) -> Iterator[Figure]:
    with _lock, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the reader's browser has its own fonts
        warnings.filterwarnings("ignore", "constrained_layout")
        yield Figure((width, height), layout="constrained")


def svg(chart: Chart) -> str:
    """Markup for an HTML page, in which users' text is escaped."""
    rows = [_wrapped(name) for name in chart.rows] if len(chart.rows) <= _MOST_NAMED_ROWS else []
    lines = max((name.count("\n") + 1 for name in rows), default=0)
    below = 0.07 * max(map(len, _column_names(chart))) if _is_crowded(chart) else 0
    height = max(0.7 + below + len(rows) * (lines + 0.4) * _LINE_HEIGHT, 1.6) if rows else _HEIGHT
    with _figure(_WIDTH, height) as figure:
        _draw(figure.add_subplot(), chart, rows, list(chart.curves))
        text = io.StringIO()
        figure.savefig(
            text, format="svg", transparent=True, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    markup = text.getvalue()
    return markup[markup.index("<svg") :]


def save_picture(charts: Sequence[Chart], path: Path) -> None:
    """Charts of curves side by side, under one key."""
    charts = [chart for chart in charts if not chart.is_empty]
    names = list(dict.fromkeys(name for chart in charts for name in chart.curves))
    across = 3 if len(charts) == 3 else min(len(charts), 2)
    down = -(-len(charts) // across)
    with _figure(4.3 * across, 2.7 * down + 0.5) as figure:
        for place, chart in enumerate(charts):
            _draw(figure.add_subplot(down, across, place + 1, title=chart.title), chart, [], names)
        key = {line.get_label(): line for axes in figure.axes for line in axes.get_lines()}
        figure.legend(key.values(), names, loc="outside upper left", ncols=min(across + 1, 3), frameon=False)
        figure.savefig(path, dpi=100)


def _wrapped(name: str) -> str:
    width = _NAME_WIDTH if name.isascii() else _NAME_WIDTH * 3 // 4
    lines = (textwrap.wrap(line, width, max_lines=_MOST_LINES, placeholder="…") for line in name.split("\n")[:2])
    return "\n".join(line for each in lines for line in each)


def _column_names(chart: Chart) -> list[str]:
    return [shortened(" ".join(name.split()), 24) for name in chart.columns]


def _is_crowded(chart: Chart) -> bool:
    """Whether the names of the columns must stand upright."""
    widest = max(map(len, _column_names(chart)), default=0)
    return widest > 2 and len(chart.columns) * (widest + 1) > 60 - min(max(map(len, chart.rows)), _NAME_WIDTH)


def _draw(axes: Axes, chart: Chart, rows: Sequence[str], series: list[str]) -> None:
    axes.set(xlabel=chart.x_title, ylabel=chart.y_title)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(lambda value, _: number_text(round(value, 12) + 0.0))
    place = np.arange(len(chart.rows)) + 1
    if chart.columns:
        _heat(axes, chart)
    elif not chart.rows:
        _dots(axes, chart, series)
    elif chart.low is None or chart.high is None:
        axes.barh(place, chart.values, min(0.7, 0.2 * len(place)), color=_SERIES[0])
    else:
        axes.hlines(place, chart.low, chart.high, _SERIES[0], alpha=0.45)
        _marks(axes, chart.values, place, chart)
    if not chart.columns:
        axes.grid(axis="x" if chart.rows else "y")
    if chart.rows:
        axes.set_ylim(len(place) + 0.5, 0.5)
    if rows:
        axes.set_yticks(place, rows)


def _marks(axes: Axes, x: np.ndarray, y: np.ndarray, chart: Chart) -> None:
    marked = np.zeros(len(x), bool) if chart.marked is None else chart.marked
    size = 22 if len(x) <= _MOST_NAMED_ROWS else 8
    for kept, colour, shape in zip((~marked, marked), _SERIES, "oD", strict=False):
        axes.scatter(x[kept], y[kept], size, colour, marker=shape, linewidths=0, zorder=3)


def _dots(axes: Axes, chart: Chart, series: list[str]) -> None:
    for name, curve in chart.curves.items():
        k, at = series.index(name), np.isfinite(curve.y)
        colour = _SERIES[k % len(_SERIES)]
        axes.fill_between(curve.x[at], curve.low[at], curve.high[at], color=colour, alpha=0.2, linewidth=0)
        axes.plot(curve.x[at], curve.y[at], ".--" if k >= len(_SERIES) else ".-", color=colour, label=name)
    if chart.joined:
        axes.plot(chart.x, chart.values, color=_SERIES[0])
    if chart.low is not None and chart.high is not None:
        axes.vlines(chart.x, chart.low, chart.high, _SERIES[0], alpha=0.45)
    _marks(axes, chart.x, chart.values, chart)
    if chart.diagonal:
        axes.plot(chart.span, chart.span, "--", color=_MUTED, linewidth=0.8)
        axes.set(xlim=chart.span, ylim=chart.span)


def _heat(axes: Axes, chart: Chart) -> None:
    cells = np.argwhere(np.isfinite(chart.values))
    colours = [to_rgba(_SERIES[not chart.deep_is_good], 0.06 + 0.64 * depth) for depth in chart.depth[tuple(cells.T)]]
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * 0.48
    axes.add_collection(PolyCollection(list(cells[:, None, ::-1] + 1 + corners), facecolors=colours))
    axes.set_xlim(0.5, len(chart.columns) + 0.5)
    step = len(chart.columns) // 26 + 1
    places = np.arange(len(chart.columns))[::step] + 1
    axes.set_xticks(places, _column_names(chart)[::step], rotation=90 if _is_crowded(chart) else 0)
    for row, column in cells.tolist() if len(chart.columns) <= _MOST_WRITTEN_COLUMNS else ():
        text = chart.cell_text(row, column)
        axes.text(column + 1, row + 1, text, ha="center", va="center", color=_TEXT, size=7.5, in_layout=False)
