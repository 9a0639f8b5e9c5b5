"""Reading Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Sequence
from typing import Any

import python_calamine as calamine

from tcrowd_desktop.domain.batch import Origin
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.exchange import limits
from tcrowd_desktop.exchange.grids import Grid, grid_of, text_of
from tcrowd_desktop.exchange.sources import ZIP_FAULTS, open_zip

_DECLARED_END = re.compile(rb'<dimension ref="\w+:([A-Z]+\d+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+\d+)"[^>/]*>')


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_workbook(name: str, data: bytes, wanted: Sequence[str], progress: Progress) -> list[Grid]:
    """The `wanted` sheets, or else all that are visible. Empty ones are left out."""
    try:
        knows_merges = True
        if data.startswith(b"PK"):
            with open_zip(name, data) as archive:
                knows_merges = "content.xml" not in archive.namelist()  # the reader does not, in ODS
                _check_extent(name, archive)
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            titles = [
                sheet.name
                for sheet in book.sheets_metadata
                if sheet.typ == calamine.SheetTypeEnum.WorkSheet
                and (
                    fold(sheet.name) in map(fold, wanted)
                    if wanted
                    else sheet.visible == calamine.SheetVisibleEnum.Visible
                )
            ]
            if not titles:
                raise InputError(f"{name} has no such sheet; it has {', '.join(book.sheet_names)}.")
            grids = []
            for title in titles:
                progress.update(f"Reading {name}")
                sheet = book.get_sheet_by_name(title, load_merged_cells=knows_merges)
                origin = Origin(f"{name}, sheet {title}" if len(titles) > 1 else name, "row", typed=True)
                grids.append(_grid(origin, sheet, sheet.merged_cell_ranges if knows_merges else [], progress))
    except calamine.PasswordError as error:
        raise InputError(f"{name} has a password; save a copy without one.") from error
    except (calamine.CalamineError, *ZIP_FAULTS) as error:
        raise InputError(f"{name} is damaged, or is not a workbook.") from error
    return [grid for grid in grids if len(grid.rows)]


def _check_extent(name: str, archive: zipfile.ZipFile) -> None:
    """The reader sets memory aside for a sheet's whole rectangle, even if one stray cell spans it."""
    from xlsxwriter.utility import xl_cell_to_rowcol

    for member in archive.namelist():
        if member.startswith("xl/worksheets/") and member.endswith(".xml"):
            with archive.open(member) as sheet:
                chunk, rows, columns = sheet.read(100_000), 0, 0
                if declared := _DECLARED_END.search(chunk):
                    last_row, last_column = xl_cell_to_rowcol(declared[1].decode())
                    if last_row * last_column < limits.MAX_CELLS:
                        continue
                while chunk:
                    for cell in _FILLED_CELL.findall(chunk):
                        row, column = xl_cell_to_rowcol(cell.decode())
                        rows, columns = max(rows, row + 1), max(columns, column + 1)
                    limits.check_shape(name, rows, columns)
                    chunk = sheet.read(100_000)


def _text(cell: object) -> str:
    return cell.value if isinstance(cell, calamine.CellError) else text_of(cell)


def _grid(origin: Origin, sheet: calamine.CalamineSheet, merged: list[Any], progress: Progress) -> Grid:
    limits.check_shape(origin.name, sheet.height, sheet.width)
    rows = enumerate(([*map(_text, row)] for row in (sheet.iter_rows(preserve_errors=True) if sheet.start else ())), 1)
    grid = grid_of(origin, rows, progress, sheet=sheet.name)
    offset = (sheet.end[1] + 1 - len(grid.columns)) if sheet.end else 0
    for (top, left), (bottom, _) in merged:  # a cell merged downwards speaks for each row
        first, end = grid.rows.searchsorted([top + 1, bottom + 2])
        if first < end and 0 <= left - offset < len(grid.columns):
            grid.columns[left - offset][first:end] = grid.columns[left - offset][first]
    return grid
