"""Rows of cells, before anything is known about their meaning."""

import datetime
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tcrowd_desktop.domain.arrays import Ints, Objects, no_ints
from tcrowd_desktop.domain.batch import Origin, objects
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.values import DecimalText, needs_decimal_mark
from tcrowd_desktop.exchange import limits

_CELLS_AT_ONCE = 20_000
_EDGES = " \t\n\r\x0b\x0c\xa0\u2007\u2009\u202f\u3000\u200b\u200e\u200f\ufeff\x1a"
_LINE_END = re.compile(r"\r\n?")


@dataclass(frozen=True, eq=False)
class Grid:
    """Without its empty rows."""

    origin: Origin
    columns: list[Objects]
    lines: Ints  # where each row starts in the file
    rows: Ints  # its number as a spreadsheet would show it
    sheet: str = ""

    def head(self, count: int) -> list[tuple[str, ...]]:
        return list(zip(*(column[:count] for column in self.columns), strict=True))


class Trimmed(str):
    """A cell whose characters moved when it was trimmed. An item's text is stored as written, so that spans fit it."""

    written: str


def text_of(value: Any) -> str:
    """Any cell or JSON value as trimmed text."""
    if isinstance(value, str):
        if isinstance(value, Trimmed):
            return value
        text = value.strip(_EDGES)
        if text and ("\r" in text or value[0] in _EDGES):
            text = Trimmed(_LINE_END.sub("\n", text))
            text.written = value.rstrip(_EDGES)
        return text
    if isinstance(value, float):
        text = "" if math.isnan(value) else str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)
        return DecimalText(text) if needs_decimal_mark(text) else text
    if isinstance(value, bool | dict | list):
        return json.dumps(value, ensure_ascii=False, default=str) if value not in ({}, []) else ""
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return "" if value is None else str(value)


def as_written(text: str) -> str:
    return text.written if isinstance(text, Trimmed) else text


def arrow_cells(name: str, column: Any, clean: Callable[[Any], str] = text_of) -> Objects:
    """A pyarrow column as texts. Each distinct value is cleaned once, and equal cells share one object."""
    from pyarrow import compute, types

    coded = column.dictionary_encode().combine_chunks()
    texts, untidy = objects([*coded.dictionary.to_pylist(), ""]), np.arange(len(coded.dictionary))
    if types.is_string(coded.dictionary.type):
        untidy = np.flatnonzero(compute.match_substring_regex(coded.dictionary, r"^\W|\W$|\r"))
    texts[untidy] = objects(map(clean, texts[untidy]))
    limits.check(name, max(map(len, texts)), limits.MAX_CELL_LENGTH, "characters in a cell")
    return texts[coded.indices.fill_null(-1).to_numpy()]


class _Cleaned(dict[str, str]):
    """Cleans each distinct text once, and lets equal cells share one object."""

    def __init__(self, name: str, clean: Callable[[str], str]) -> None:
        self._name, self._clean = name, clean

    def __missing__(self, text: str) -> str:
        if len(text) > limits.MAX_CELL_LENGTH:
            limits.check(self._name, len(text), limits.MAX_CELL_LENGTH, "characters in a cell")
        self[text] = cleaned = self._clean(text)
        return cleaned

    def clean_workbook_cell(self, text: str) -> str:
        """A `DecimalText` bypasses the cache, where it would share the entry of an equal text cell."""
        return text if isinstance(text, DecimalText) else self[text]


def grid_of(
    origin: Origin,
    rows: Iterable[tuple[int, Sequence[str]]],
    progress: Progress,
    done: Callable[[], float | None] = lambda: None,
    clean: Callable[[str], str] = text_of,
    sheet: str = "",
) -> Grid:
    """`rows` gives each row's line and cells."""
    cleaned = _Cleaned(origin.name, clean)
    clean_cell = cleaned.clean_workbook_cell if sheet else cleaned.__getitem__
    blocks, lines, numbers, seen, widest = [], [no_ints()], [no_ints()], 0, 0
    for starts, widths, cells in _chunks(rows):
        progress.update(f"Reading {origin.name}", done())
        widest = max(widest, *widths)
        limits.check_shape(origin.name, seen + len(starts), widest)
        block = np.full((len(starts), max(widths)), "", object)
        block[np.arange(max(widths)) < np.array(widths)[:, None]] = objects(map(clean_cell, cells))
        filled = np.flatnonzero(block.astype(bool).any(axis=1))
        blocks.append(block if len(filled) == len(block) else block[filled])
        lines.append(np.array(starts)[filled])
        numbers.append(seen + 1 + filled)
        seen += len(starts)
    columns = [
        np.concatenate([block[:, k] if k < block.shape[1] else np.full(len(block), "", object) for block in blocks])
        for k in range(widest)
    ]
    return Grid(origin, columns, np.concatenate(lines), np.concatenate(numbers), sheet)


def _chunks(rows: Iterable[tuple[int, Sequence[str]]]) -> Iterator[tuple[list[int], list[int], list[str]]]:
    """Lines, widths, and the cells in one list: keeping a list per row would keep the garbage collector busy."""
    starts: list[int] = []
    widths: list[int] = []
    cells: list[str] = []
    for line, row in rows:
        starts.append(line)
        widths.append(len(row))
        cells += row
        if len(cells) + len(starts) > _CELLS_AT_ONCE:
            yield starts, widths, cells
            starts, widths, cells = [], [], []
    if starts:
        yield starts, widths, cells
