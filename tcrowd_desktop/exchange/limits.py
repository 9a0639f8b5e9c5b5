"""How much an import takes. Each limit is far above real use."""

from tcrowd_desktop.domain.errors import InputError

MAX_BYTES = 1_000_000_000  # of one file, and of what a zip or a workbook unpacks to
MAX_FILES = 500_000
MAX_COLUMNS = 16_384
MAX_CELLS = 100_000_000
MAX_CELL_LENGTH = 1_000_000
MAX_NESTING = 100


def check(name: str, amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise InputError(f"{name} is past the limit of {limit:,} {what}.")


def check_shape(name: str, rows: int, columns: int) -> None:
    check(name, columns, MAX_COLUMNS, "columns")
    check(name, rows * columns, MAX_CELLS, "cells")
