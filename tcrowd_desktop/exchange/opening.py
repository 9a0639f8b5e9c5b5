"""From one file's bytes to its tables or records, before anything is known about their meaning."""

from dataclasses import dataclass, replace
from functools import cache

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.import_choices import ImportChoices
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.exchange import sources
from tcrowd_desktop.exchange.annotations import reading as annotations
from tcrowd_desktop.exchange.formats.delimited import find_delimiter, read_delimited
from tcrowd_desktop.exchange.formats.records import looks_like_json, read_json, table_of_records
from tcrowd_desktop.exchange.formats.workbooks import is_workbook, read_workbook
from tcrowd_desktop.exchange.grids import Grid
from tcrowd_desktop.exchange.guessing.headers import table_of
from tcrowd_desktop.exchange.sources import Source
from tcrowd_desktop.exchange.tables import Records, Table


class Empty(InputError):
    """A file with nothing to import, which matters only if it is the only one."""


@dataclass(frozen=True, eq=False)
class Found:
    """A file, or one sheet of it."""

    rows: Table | Records
    source: Source
    encoding: str = ""
    delimiter: str = ""

    @property
    def names(self) -> frozenset[str]:
        return (
            self.rows.names
            if isinstance(self.rows, Records)
            else frozenset(c.name for c in self.rows.columns if c.named)
        )

    def described(self, table: Table) -> Table:
        table.source, table.encoding, table.delimiter = self.source, self.encoding, self.delimiter
        return table


def plain_table(found: Found) -> Table:
    return found.described(found.rows if isinstance(found.rows, Table) else table_of_records(found.rows))


def read_file(file: Source, choices: ImportChoices, progress: Progress) -> list[Found]:
    progress.update(f"Reading {file.name}")
    data, encoding, delimiter = file.read(), "", ""
    if len(data) < 100 and not data.strip():
        raise Empty(f"{file.name} is empty.")
    if data.startswith(b"SQLite format"):
        raise InputError(f"{file.name} is a project or a database, not a table.")
    parts: list[Grid | Table | Records]
    if data.startswith(b"PAR1") or file.suffix == ".parquet":
        from tcrowd_desktop.exchange.formats.parquet import read_parquet

        parts = [read_parquet(file.name, data)]
    elif is_workbook(data):
        parts = [*read_workbook(file.name, data, choices.sheets, progress)]
    else:
        text = sources.open_text(file.name, data, file.encoding or choices.encoding)
        encoding = text.encoding
        try:
            start = text.read(10_000)
            text.seek(0)
            if start.startswith("\ufeff"):
                text.read(1)
            if "\0" in start:
                raise InputError(f"{file.name} is not a table, or its encoding must be chosen (--encoding).")
            whole = cache(text.read)
            if annotated := annotations.read_text(file, start, whole, choices, progress):
                return [Found(annotated, file, encoding)]
            if file.suffix in sources.JSON or looks_like_json(start):
                parts = [read_json(file.name, whole(), progress)]
            else:
                delimiter = choices.delimiter or find_delimiter(start)
                parts = [read_delimited(file.name, text, data, delimiter, progress)]
        except UnicodeError as error:
            raise InputError(f"{file.name} is not text in {encoding}; choose its encoding (--encoding).") from error
    parts = [part for part in parts if not isinstance(part, Grid) or len(part.rows)]
    rows = [table_of(part, choices.header_row) if isinstance(part, Grid) else part for part in parts]
    rows = [replace(each, folder=file.parent) if isinstance(each, Records) else each for each in rows]
    if not (filled := [Found(each, file, encoding, delimiter) for each in rows if _is_filled(each)]):
        raise Empty(f"{file.name} has a header and nothing under it." if rows else f"{file.name} is empty.")
    return filled


def _is_filled(rows: Table | Records) -> bool:
    if isinstance(rows, Records):
        return bool(rows.names)
    return bool((len(rows.lines) and rows.columns) or rows.refused or rows.left_out.total())
