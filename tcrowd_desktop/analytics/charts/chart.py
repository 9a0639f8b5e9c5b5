"""What a chart shows, apart from how it is drawn: by pyqtgraph in the window, and by matplotlib in files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, no_floats, no_ints

_SHORT_NAME = 10  # letters


@dataclass(frozen=True, eq=False)
class Selection:
    """What lies behind a mark: always its tasks, and the workers or the whole question that it is about."""

    tasks: Ints = field(default_factory=no_ints)
    workers: Sequence[int] = ()
    question: int | None = None


@dataclass(frozen=True, eq=False)
class Curve:
    """A mean over repeats; `low` and `high` are the first and ninth decile of the repeats."""

    x: Floats
    y: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, x: ArrayLike, repeats: ArrayLike) -> Curve:
        """`repeats` has a row per repeat, and a column per x."""
        values = np.asarray(repeats, float)
        return cls(np.asarray(x, float), values.mean(axis=0), *np.quantile(values, [0.1, 0.9], axis=0))


@dataclass(frozen=True, eq=False)
class Chart:
    """Named curves, or one mark for each of `values`. The marks are dots against `x`; or bars along `rows`, which
    become dots where they have intervals; or the cells of a heat map of `rows` by `columns`, numbered row by row."""

    title: str
    x_title: str
    y_title: str
    curves: Mapping[str, Curve] = field(default_factory=dict)
    _: KW_ONLY
    values: Floats = field(default_factory=no_floats)  # NaN leaves a mark out
    x: Floats = field(default_factory=no_floats)
    rows: Sequence[str] = ()  # from the top; a name may have several lines
    columns: Sequence[str] = ()
    low: Floats | None = None
    high: Floats | None = None
    marked: Bools | None = None
    joined: bool = False  # a line runs through the dots
    diagonal: bool = False  # a line shows where `x` and `values` agree
    colour_range: tuple[float, float] = (0, 100)  # the values of the palest and the deepest cell
    deep_is_good: bool = False
    unit: str = "%"  # of a cell
    texts: Floats | None = None  # what to write in the cells, if not the values
    caption: str = ""  # how to read it
    why_empty: str = ""
    note: Callable[[int], str] = str  # a mark's values in words
    behind: Callable[[int], Selection] = field(default=lambda mark: Selection())

    @property
    def is_empty(self) -> bool:
        return not any(np.isfinite(each).any() for each in (self.values, *(c.y for c in self.curves.values())))

    @property
    def depth(self) -> Floats:
        """Of each cell's shade, from 0 to 1."""
        low, high = self.colour_range
        return ((self.values - low) / max(high - low, 1e-9)).clip(0, 1)

    @property
    def span(self) -> tuple[float, float]:
        """Of all dots and intervals, for both axes of a chart with a diagonal."""
        every = np.concatenate(
            [self.x[np.isfinite(self.values)], *(p for p in (self.values, self.low, self.high) if p is not None)]
        )
        low, high = float(np.nanmin(every)), float(np.nanmax(every))
        margin = 0.04 * (high - low or abs(high) or 1)
        return low - margin, high + margin

    def cell_text(self, row: int, column: int) -> str:
        return f"{(self.values if self.texts is None else self.texts)[row, column]:z.{0 if self.unit else 2}f}"

    @property
    def full_caption(self) -> str:
        low, high = (f"{end:.3g}{self.unit}" for end in self.colour_range)
        return f"{self.caption} Shades run from {low} to {high}." if self.columns else self.caption


def square_names(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """The rows and columns of a heat map that has the same names on both sides. Long ones are numbered."""
    if all(len(name) <= _SHORT_NAME for name in names):
        return list(names), list(names)
    return [f"{name} ({k + 1})" for k, name in enumerate(names)], [str(k + 1) for k in range(len(names))]
