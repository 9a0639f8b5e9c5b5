"""A table with named columns. Every file and every tool's export becomes one, so one set of choices serves all."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from tcrowd_desktop.domain.arrays import Bools, Ints, Objects
from tcrowd_desktop.domain.batch import Origin, factorize, objects
from tcrowd_desktop.domain.import_choices import Alternative, Use
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.exchange import limits
from tcrowd_desktop.exchange.grids import text_of
from tcrowd_desktop.exchange.sources import Source

Cell = str | tuple[str, ...]
Key = tuple[Use, str]  # a column's role and name
ITEM, WORKER, SKIP = (Use.ITEM, "id"), (Use.WORKER, "worker"), (Use.SKIP, "skipped")
TIME, SECONDS, COMMENT = (Use.TIME, "time"), (Use.SECONDS, "seconds"), (Use.COMMENT, "comment")


@dataclass(eq=False)
class Column:
    name: str
    values: Objects  # of cells; "" is blank
    use: Use = Use.IGNORE
    named: bool = True  # else the file gave it no header
    shown: bool = False  # it is content as well as the item's key
    worker: str = ""  # with `question`, the parts of a name such as `ann_colour`
    question: str = ""
    reason: str = ""  # why it was given its role

    @cached_property
    def coded(self) -> tuple[Ints, Objects]:
        return factorize(self.values)

    @cached_property
    def filled(self) -> Bools:
        return self.values.astype(bool)


@dataclass(eq=False)
class Table:
    origin: Origin
    columns: list[Column]
    lines: Ints
    positions: Ints  # each row's distance from the header: the key of an item that has no other
    source: Source = field(default_factory=lambda: Source("", bytes))
    sheet: str = ""
    header_row: int | None = None
    encoding: str = ""
    delimiter: str = ""
    layout: str = ""
    tool: str = ""  # the key in LAYOUTS of the tool that wrote it
    stated: dict[str, Use] = field(default_factory=dict)  # roles that its format gives; the others are guessed
    alternatives: list[Alternative] = field(default_factory=list)  # where the guess is too close to call
    content: str = "answers"
    local_keys: bool = False  # its ids mean nothing outside one project of one tool
    file_is_worker: bool = False  # by the format's own rule
    hints: dict[str, Question] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)
    refused: dict[int, str] = field(default_factory=dict)  # by line
    notes: list[str] = field(default_factory=list)

    def having(self, *uses: Use) -> list[Column]:
        return [column for column in self.columns if column.use in uses]

    def head(self, count: int) -> Table:
        columns = [replace(column, values=column.values[:count].copy()) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[:count], positions=self.positions[:count])

    def first(self, use: Use) -> Column | None:
        return next(iter(self.having(use)), None)


@dataclass(frozen=True, eq=False)
class Records:
    """The objects of a JSON file, or the rows of a tool's table by column name."""

    origin: Origin
    names: frozenset[str]  # the keys of the first ones
    rows: Iterable[tuple[int, dict[str, Any]]]  # with their line
    folder: str = ""  # the name of the one that its file is in


def ticked(labels: Iterable[Any], multiple: bool = False) -> Cell:
    """One label is plain text, unless the question is known to take several."""
    texts = tuple(sorted({text_of(label) for label in labels} - {""}))
    return (texts or ("",)) if multiple or len(texts) > 1 else "".join(texts)


def split_ticks(text: str) -> Cell:
    return ticked(re.split(r"[|;,\n]", text), multiple=True)


def cell_of(value: Any) -> Cell:
    """A JSON value; a list of plain values is ticked labels."""
    is_labels = isinstance(value, list) and not any(isinstance(each, list | dict) for each in value)
    return ticked(value) if is_labels else text_of(value)


def content_cells(fields: Mapping[str, Any], but: Iterable[str] = ()) -> dict[Key, Cell]:
    return {(Use.CONTENT, name): text_of(value) for name, value in fields.items() if name not in but}


class Builder:
    """Collects a table row by row."""

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self.left_out: Counter[str] = Counter()
        self.hints: dict[str, Question] = {}
        self._lines: list[int] = []
        self._cells: dict[Key, tuple[list[int], list[Cell]]] = {}

    def __len__(self) -> int:
        return len(self._lines)

    def add(self, line: int, cells: Mapping[Key, Cell]) -> None:
        for key, cell in cells.items():
            if key not in self._cells:
                self._cells[key] = [], []
                limits.check(self.origin.name, len(self._cells), limits.MAX_COLUMNS, "columns")
            if cell:
                if len(cell) > limits.MAX_CELL_LENGTH:
                    limits.check(self.origin.place(line), len(cell), limits.MAX_CELL_LENGTH, "characters in a cell")
                rows, values = self._cells[key]
                rows.append(len(self._lines))
                values.append(cell)
        self._lines.append(line)

    def table(self, **facts: Any) -> Table:
        limits.check_shape(self.origin.name, len(self._lines), len(self._cells))
        columns = []
        for (use, name), (rows, cells) in sorted(self._cells.items(), key=lambda pair: list(Use).index(pair[0][0])):
            values = np.full(len(self._lines), "", object)
            values[rows] = objects(cells)
            columns.append(Column(f"gold: {name}" if use is Use.GOLD else name, values, use))
        lines = np.array(self._lines, int)
        positions = np.arange(1, len(lines) + 1)
        return Table(self.origin, columns, lines, positions, hints=self.hints, left_out=self.left_out, **facts)
