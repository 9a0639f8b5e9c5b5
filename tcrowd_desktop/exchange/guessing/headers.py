"""Finding a grid's header, and naming its columns by it."""

import math
import re
from collections import Counter

import numpy as np

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.items import media_kind
from tcrowd_desktop.domain.values import fold, to_number
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange.grids import Grid
from tcrowd_desktop.exchange.guessing.vocabulary import meaning
from tcrowd_desktop.exchange.tables import Column, Table

_FOOTER = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|average|mean|итого|合计|合計):?|```|# .*")
_TITLE_ROWS = 60  # how far down a header is looked for


def table_of(grid: Grid, header_row: int | None = None) -> Table:
    if not len(grid.rows):
        raise InputError(f"{grid.origin.name} is empty.")
    if header_row and header_row not in grid.rows:
        raise InputError(f"{grid.origin.name} has nothing in row {header_row}, so that is not its header.")
    at = _find_header(grid) if header_row is None else int(grid.rows.searchsorted(header_row)) if header_row else -1
    names = [" ".join(column[at].split()) if at >= 0 else "" for column in grid.columns]
    names = [re.sub(r"^Unnamed: \d+$", "", name) for name in names]
    start = at + 1 if at >= 0 else _title_rows(grid)
    keep = np.arange(len(grid.rows)) >= start
    table = Table(grid.origin, [], grid.lines, grid.rows, sheet=grid.sheet, header_row=0)
    if at >= 0:
        table.header_row = int(grid.rows[at])
        again = np.flatnonzero(keep & (grid.columns[0] == grid.columns[0][at]))
        for column in grid.columns[1:]:
            again = again[column[again] == column[at]]
        if sum(map(bool, names)) > 1:
            keep[again] = False
            table.left_out["repeated header"] = len(again)
        width = max((k + 1 for k, name in enumerate(names) if name), default=len(names))
        if not grid.origin.typed:  # an unquoted delimiter has shifted these rows' cells
            for column in grid.columns[width:]:
                overlong = keep & column.astype(bool)
                table.refused |= dict.fromkeys(grid.lines[overlong].tolist(), "it has more cells than the header")
                keep &= ~overlong
    for last in np.flatnonzero(keep)[:-4:-1]:
        if not _is_footer([column[last] for column in grid.columns]):
            break
        keep[last] = False
        table.left_out["summary row"] += 1
    rows = slice(start, None) if keep[start:].all() else keep
    above = table.header_row or (start and grid.rows[start] - 1)
    table.lines, table.positions = grid.lines[rows], grid.rows[rows] - above
    for k, (name, values) in enumerate(zip(names, grid.columns, strict=True)):
        found = Column(name or f"column {k + 1}", values[rows], named=bool(name))
        if name or found.filled.any():
            table.columns.append(found)
    return table


def _title_rows(grid: Grid) -> int:
    """How many rows above a table without a header hold a title, and no labels."""
    rows = grid.head(_TITLE_ROWS)
    uses = Counter(cell for row in rows for cell in row)
    for at, row in enumerate(rows[:-1] if len(grid.columns) > 1 else ()):
        is_title = " " in row[0] and uses[row[0]] == 1 and not any(row[1:])
        if not (is_title or row[0].startswith(("# ", "sep=", "```"))):
            return at
    return 0


def _is_footer(row: list[str]) -> bool:
    first, *rest = filter(None, row)
    return bool(_FOOTER.fullmatch(first)) and not any(math.isnan(to_number(cell, ".")) for cell in rest)


def refuse_twin_columns(table: Table, columns: list[Column]) -> None:
    seen = set()
    for column in columns:
        if fold(column.name) in seen:
            raise InputError(f"{table.origin.name} has two columns named {quoted(column.name)}; rename one.")
        seen.add(fold(column.name))


def _find_header(grid: Grid) -> int:
    """Its place among the grid's rows, or -1 if the data start at once."""
    rows = grid.head(max(_TITLE_ROWS, min(500, 50_000 // len(grid.columns))))
    widths = [sum(map(bool, row)) for row in rows]
    usual = sorted(widths)[int(0.9 * (len(widths) - 1) + 0.5)]
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        known = {meaning(cell)[0] for cell in row if 0 < len(cell) < 40} - {None}
        if row[0].startswith(("# ", "sep=")) and at + 1 < len(rows):
            continue
        if len(known) >= 2 and widths[at] > usual / 2:
            return at
        if widths[at] + (not row[0] and widths[at] > 1) >= 0.75 * usual:
            below = rows[at + 1 : at + 3]
            if any(len({meaning(cell)[0] for cell in other if cell} - {None}) >= 3 for other in below):
                continue
            return at if known or not _is_data(row, rows[:at], rows[at + 1 :]) else -1
    return 0


def _is_data(row: tuple[str, ...], above: list[tuple[str, ...]], below: list[tuple[str, ...]]) -> bool:
    cells = [fold(cell) for cell in row if cell]
    values = [fold(cell) for other in below for cell in other if cell]
    repeated = {value for value, uses in Counter(values).items() if uses > 1}
    is_coded = (
        len(values) >= 20 and len(repeated) <= 20 and sum(value in repeated for value in values) > len(values) / 2
    )
    if is_coded and len(set(cells)) == len(cells) > 2 and sum(cell in repeated for cell in cells) < len(cells) / 3:
        return False  # such as workers' numbers above their labels
    if any(media_kind(cell) or "://" in cell for cell in cells[:1]) or (len(row) == 1 and " " in cells[0]):
        return True
    numbers = [to_number(cell) for cell in cells]
    if not any(map(math.isnan, numbers)):
        counts_up = len(cells) > 2 and (np.diff(numbers) == 1).all()
        over_index = not row[0] and len({other[0] for other in below} - {""}) == len(below) > 2
        return not (counts_up or over_index)
    seen = {fold(cell) for other in above + below for cell in other}
    return sum(cell in seen or not math.isnan(n) for cell, n in zip(cells, numbers, strict=True)) > len(cells) / 2
