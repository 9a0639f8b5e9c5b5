"""A table's columns, as the window and the report show them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.arrays import Floats
from tcrowd_desktop.domain.wording import number_text


def percent(value: float) -> str:
    """Never rounds to certainty."""
    return ">99%" if 0.995 <= value < 1 else "<1%" if 0 < value < 0.005 else f"{value:.0%}"


def plain(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return number_text(float(value))
    return f"{value:,}" if isinstance(value, int | np.integer) else str(value)


@dataclass(frozen=True, eq=False)
class TableColumn:
    """Every array has one entry per source row."""

    title: str
    values: np.ndarray  # also what the column sorts by
    format: Callable[[Any], str] = plain  # missing values are blank
    tooltip: str = ""
    bar: Floats | None = None  # 0 to 1
    shade: Floats | None = None  # 0 to 1
    text: Callable[[int], str] | None = None  # from the source row, in place of `format`; left-aligned
    ticks: bool = False  # `values` are booleans that the user can change, in place

    def text_of(self, source: int) -> str:
        if self.text:
            return self.text(source)
        value = self.values[source]
        return "" if self.ticks or pd.isna(value) else self.format(value)

    @property
    def right_aligned(self) -> bool:
        return self.text is None and self.values.dtype.kind in "fiu"
