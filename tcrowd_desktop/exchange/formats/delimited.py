"""Reading CSV and TSV."""

import csv
import io
from collections.abc import Iterator
from typing import TextIO

import numpy as np

from tcrowd_desktop.domain.batch import Origin
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.import_choices import Use
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.exchange import limits
from tcrowd_desktop.exchange.grids import Grid, arrow_cells, grid_of, text_of
from tcrowd_desktop.exchange.guessing.vocabulary import meaning
from tcrowd_desktop.exchange.writing import from_text_cell

csv.field_size_limit(limits.MAX_CELL_LENGTH)
_SAMPLE = 8_000
_SMALL = 200_000  # bytes
_DELIMITERS = ",;\t|"


def find_delimiter(start: str) -> str:
    lines = [line for line in start[:_SAMPLE].splitlines() if line.strip()]
    if lines and meaning(lines[0])[0] is Use.CONTENT:  # one column of texts, whose commas are their own
        return "\t"
    # A delimiter is in the header, or where that is a title, in most lines; bars may fill cells that hold Markdown.
    in_header = [mark for mark in _DELIMITERS if lines and mark in lines[0]]
    if len(in_header) == 1 and _is_regular(start, in_header[0]):
        return in_header[0]
    import clevercsv

    dialect = clevercsv.Sniffer().sniff("\n".join(lines), delimiters=list(_DELIMITERS)) if lines else None
    return (dialect and dialect.delimiter) or ","


def _is_regular(start: str, delimiter: str) -> bool:
    """Whether its rows are equally wide; the last may be cut short."""
    rows = list(filter(None, csv.reader(io.StringIO(start, newline=""), delimiter=delimiter)))[:-1]
    return len(rows) > 1 and len(set(map(len, rows))) == 1


def read_delimited(name: str, text: TextIO, data: bytes, delimiter: str, progress: Progress) -> Grid:
    origin = Origin(name)
    is_large = len(data) > _SMALL and text.encoding == "utf_8" and delimiter.isascii() and delimiter != " "
    if is_large and (grid := _regular_grid(origin, data, delimiter, progress)):
        return grid
    rows = _rows(name, text, delimiter)
    return grid_of(origin, rows, progress, lambda: text.buffer.tell() / len(data), _cell)


def _regular_grid(origin: Origin, data: bytes, delimiter: str, progress: Progress) -> Grid | None:
    """Many times faster, for a file with one row on each line and equally many cells in each row."""
    import pyarrow as pa
    from pyarrow import csv as arrow

    lines, first = data.count(b"\n") + (not data.endswith(b"\n")), data[: data.find(b"\n")]
    width = first.count(delimiter.encode()) + 1
    if lines * width > limits.MAX_CELLS or width > limits.MAX_COLUMNS or _has_quoted_spaces(data, delimiter):
        return None
    names = [str(k) for k in range(width)]
    try:
        table = arrow.read_csv(
            pa.BufferReader(data),
            arrow.ReadOptions(column_names=names, use_threads=False, block_size=1 << 22),
            arrow.ParseOptions(delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False),
            arrow.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != lines:
        return None
    columns = []
    for k, column in enumerate(table.columns):
        progress.update(f"Reading {origin.name}", k / width)
        columns.append(arrow_cells(origin.name, column, lambda text: _cell(text.lstrip(" "))))
    blank = np.flatnonzero(~columns[0].astype(bool))
    for column in columns[1:]:
        blank = blank[~column[blank].astype(bool)]
    rows = np.delete(np.arange(1, lines + 1), blank)
    return Grid(origin, [column[rows - 1] for column in columns] if len(blank) else columns, rows, rows)


def _has_quoted_spaces(data: bytes, delimiter: str) -> bool:
    """Spaces after a delimiter are passed over, and those inside quotation marks are kept. Arrow keeps both."""
    return b'"' in data and any(
        f"{mark}{pair}".encode() in data for mark in (delimiter, "\n") for pair in (' "', '" ', "  ")
    )


def _cell(text: str) -> str:
    return text_of(from_text_cell(text))


def _rows(name: str, text: TextIO, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    record: list[str] = []

    def lines() -> Iterator[str]:
        for line in text:
            record.append(line)
            yield line

    start, spaced = 1, delimiter != " "
    try:
        for row in csv.reader(lines(), delimiter=delimiter, skipinitialspace=spaced):
            if len(record) > 1:  # leniency here would let a stray quotation mark swallow the lines after it
                next(csv.reader(record, delimiter=delimiter, skipinitialspace=spaced, strict=True))
            yield start, row
            start += len(record)
            record.clear()
    except csv.Error as error:
        if "limit" in str(error):
            cause = f"a cell is past the limit of {limits.MAX_CELL_LENGTH:,} characters, or a quotation mark is open"
        else:
            cause = "a quotation mark opens a cell and nothing closes it"
        raise InputError(f"{name}, line {start}: {cause}.") from error
