"""Writing tables."""

import json
import math
import os
import re
import tempfile
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.batch import slices
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.filesystem import delete_file, replace_file
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.wording import quoted

FORMATS = (".csv", ".tsv", ".xlsx", ".jsonl", ".json", ".parquet")
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_TEXT = 1_048_576, 16_384, 32_767
_ROWS_AT_ONCE = 50_000
_FORMULA = re.compile(r"['\s]*[=+\-@]")
_NEGATIVE = re.compile(r"-\d+(\.\d+)?([eE][-+]?\d+)?")


@dataclass(frozen=True)
class LongTable:
    """A table that is made a slice at a time, as it would be too large to hold."""

    length: int
    rows: Callable[[slice], pd.DataFrame]

    def __len__(self) -> int:
        return self.length

    @property
    def columns(self) -> pd.Index:
        return self.rows(slice(0, 0)).columns


type Table = pd.DataFrame | LongTable


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes the place of `path` only if it is written whole."""
    scratch = path.with_name(f".{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        if _is_project(path):
            raise InputError(f"{path.name} is a project, and would be overwritten; choose another name.")
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        if path.is_file():
            scratch.chmod(path.stat().st_mode)
        replace_file(scratch, path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            delete_file(scratch)


def _is_project(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(15) == b"SQLite format 3"


def as_text_cell(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    risky = isinstance(value, str) and _FORMULA.match(value) and not _NEGATIVE.fullmatch(value)
    return f"'{value}" if risky else value


def from_text_cell(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def plain_rows(table: Table, progress: Progress | None = None) -> Iterator[tuple[Any, ...]]:
    """Python values, with None for what is missing and times as ISO text."""
    for columns in _plain_parts(table, progress):
        yield from zip(*columns, strict=True)


def _rows(table: Table, part: slice) -> pd.DataFrame:
    return table.rows(part) if isinstance(table, LongTable) else table.iloc[part]


def _plain_parts(table: Table, progress: Progress | None) -> Iterator[list[list[Any]]]:
    """A few rows at a time, by column, so that other threads get their turn."""
    for outer in slices(len(table), _ROWS_AT_ONCE):
        rows = _rows(table, outer)
        columns = [
            column.to_numpy("datetime64[ms]" if column.dtype.kind == "M" else None) for _, column in rows.items()
        ]
        for part in slices(len(rows), max(30_000 // max(len(columns), 1), 200)):
            if progress:
                progress.update("Writing", (outer.start + part.start) / len(table))
            yield [_plain(column[part]) for column in columns]


def _plain(column: np.ndarray) -> list[Any]:
    if column.dtype.kind == "M" or column.dtype == np.float32:  # slow to put into words, and often repeated
        codes, distinct = pd.factorize(column)
        if column.dtype.kind == "M":
            shown = np.datetime_as_string(distinct, timezone="UTC")
        else:
            shown = distinct.astype(str).astype(float)  # its shortest digits, not those of the nearest double
        return np.array([*shown.tolist(), None], object)[codes].tolist()
    values = column.astype(object)
    values[pd.isna(column)] = None
    return values.tolist()


def _in_one_cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value


def _csv_cells(cells: list[Any], delimiter: str) -> list[str]:
    """The csv module cannot quote a cell for its leading space, which readers would pass over, and is much slower."""

    def written(cell: Any) -> str:
        text = str(as_text_cell(_in_one_cell(cell)))
        is_plain = not (delimiter in text or '"' in text or "\n" in text or "\r" in text or text.startswith(" "))
        return text if is_plain else '"{}"'.format(text.replace('"', '""'))

    types = set(map(type, cells))
    if types == {str} and all(map(str.isalnum, cells)):
        return cells
    if types == {str}:
        return list(map({cell: written(cell) for cell in set(cells)}.get, cells, cells, strict=True))
    convert = str if types <= {int, float, bool, type(None)} else written
    return ["" if cell is None else convert(cell) for cell in cells]


def write_csv(table: Table, file: TextIO, delimiter: str = ",", progress: Progress | None = None) -> None:
    file.write(delimiter.join(_csv_cells([str(name) for name in table.columns], delimiter)) + "\n")
    for columns in _plain_parts(table, progress):
        lines = map(delimiter.join, zip(*(_csv_cells(column, delimiter) for column in columns), strict=True))
        file.write("".join([f"{line}\n" if line else '""\n' for line in lines]))


def _json_value(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def write_json(records: Iterator[dict[str, Any]], file: TextIO, as_array: bool) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    file.write("[" * as_array)
    for k, record in enumerate(records):
        file.write(f"{',' * bool(k)}\n{encode(record)}" if as_array else f"{encode(record)}\n")
    file.write("\n]\n" * as_array)


def _write_excel(table: Table, path: Path, progress: Progress | None) -> None:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    if len(table) >= _EXCEL_ROWS or len(table.columns) > _EXCEL_COLUMNS:
        raise InputError(f"{len(table):,} lines of {len(table.columns):,} columns do not fit an Excel sheet; use CSV.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as spool:
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": spool, "use_zip64": True})
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        try:
            sheet.freeze_panes(1, 0)
            for k, name in enumerate(map(str, table.columns)):
                sheet.set_column(k, k, min(max(len(name) + 3, 14), 40))
                sheet.write_string(0, k, name, bold)
            writers: dict[type, Callable[..., int]] = {bool: sheet.write_boolean}
            writers |= dict.fromkeys((int, float), sheet.write_number)
            for r, row in enumerate(plain_rows(table, progress), 1):
                for k, cell in enumerate(map(_json_value, row)):
                    if type(cell) in writers:
                        writers[type(cell)](r, k, cell)
                    elif cell not in (None, "") and _write_text(sheet, r, k, str(_in_one_cell(cell))) < 0:
                        raise InputError(
                            f"Line {r + 1} has a text of over {_EXCEL_TEXT:,} characters, too long for Excel; use CSV."
                        )
            book.close()
        except FileCreateError as error:
            raise error.args[0] from error
        finally:
            sheet.row_data_fh.close()


def _write_text(sheet: Any, row: int, column: int, text: str) -> int:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would store this as markup
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text)


def check_format(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path.name} must end in one of {', '.join(FORMATS)}.")
    return path.suffix.lower()


def write_table(table: Table, path: Path, progress: Progress | None = None) -> None:
    """In the format that the extension names."""
    suffix = check_format(path)
    with replacing(path) as scratch:
        if suffix == ".xlsx":
            _write_excel(table, scratch, progress)
            return
        if suffix == ".parquet":
            from tcrowd_desktop.exchange.formats.parquet import write_parquet

            write_parquet((_rows(table, part) for part in slices(len(table) or 1, 10 * _ROWS_AT_ONCE)), scratch)
            return
        with scratch.open("w", encoding="utf-8", newline="") as file:
            if suffix in (".csv", ".tsv"):
                write_csv(table, file, "," if suffix == ".csv" else "\t", progress)
            else:
                names, rows = [str(name) for name in table.columns], plain_rows(table, progress)
                records = (dict(zip(names, map(_json_value, row), strict=True)) for row in rows)
                write_json(records, file, as_array=suffix == ".json")


def write_training(table: pd.DataFrame, path: Path, splits: Sequence[str], progress: Progress) -> None:
    """A path without an extension is a folder, which gets a Parquet file for each value of the column `split`."""
    if path.suffix and not path.is_dir():
        if check_format(path) in (".csv", ".tsv"):
            _refuse_altered_text(table, path)
        write_table(table, path, progress)
        return
    try:
        path.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be made: {error.strerror}.") from error
    from tcrowd_desktop.exchange.formats.parquet import write_splits

    files = {name: path / f"{name}.parquet" for name in splits}
    filled = set(table["split"]) if "split" in table else {splits[0]}
    for name, file in files.items():
        if name not in filled and file.exists():  # its items may now be in another split
            raise InputError(
                f"{path.name} holds {file.name} from an earlier export; remove it or choose another folder."
            )
    with ExitStack() as stack:
        write_splits(table, {name: stack.enter_context(replacing(files[name])) for name in filled})


def _refuse_altered_text(table: pd.DataFrame, path: Path) -> None:
    for name, column in table.items():
        for text in column if column.dtype == object else ():
            if isinstance(text, str) and as_text_cell(text) is not text:
                raise InputError(
                    f"{path.name} cannot hold {quoted(text)} in {quoted(name)} both unchanged and safe for "
                    "spreadsheets; use .jsonl or .parquet."
                )
