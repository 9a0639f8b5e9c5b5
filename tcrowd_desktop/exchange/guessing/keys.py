"""What identifies an item, and the content that comes with it."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from tcrowd_desktop.domain.arrays import Ints, Objects
from tcrowd_desktop.domain.batch import factorize, objects
from tcrowd_desktop.domain.import_choices import Use
from tcrowd_desktop.domain.items import media_kind, named_path
from tcrowd_desktop.domain.paths import resolve_path
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange.tables import Cell, Column, Table

_FLOAT_ID = re.compile(r"(\d+\.0)?")
_BY_ROW = "Nothing names the items, so they are numbered by row; each file must keep the same order."
_LONGEST_KEY = 120  # of one made from a text


def flat(cell: Cell) -> str:
    return cell if isinstance(cell, str) else " | ".join(cell)


def key_text(cell: Cell) -> str:
    return unicodedata.normalize("NFC", flat(cell))


def _content_key(cell: Cell) -> str:
    text = " ".join(key_text(cell).split())
    if len(text) <= _LONGEST_KEY or media_kind(text):
        return text
    return f"{text[:60]}… {hashlib.sha256(text.encode(errors='replace')).hexdigest()[:12]}"


def mapped(values: Objects, change: Callable[[Cell], object]) -> Objects:
    """`change` is called once per distinct cell."""
    codes, distinct = factorize(values)
    return objects(map(change, distinct))[codes]


def _joined(columns: Sequence[Column]) -> Objects:
    if len(columns) == 1:
        return columns[0].values
    return objects(
        " · ".join(map(flat, row)) if any(row) else "" for row in zip(*(c.values for c in columns), strict=True)
    )


def _count(values: Objects) -> int:
    return len(factorize(values)[1])


def settle_keys(tables: Sequence[Table]) -> None:
    """Where files give one content two ids, or one id two contents, the ids are of no use across them."""
    local = [table for table in tables if table.local_keys and table.having(Use.CONTENT) and table.having(Use.ITEM)]
    if len(local) > 1:
        pairs = [set(zip(_joined(t.having(Use.ITEM)), _joined(t.having(Use.CONTENT)), strict=True)) for t in local]
        everywhere = set().union(*pairs)
        repeated = sum(len(each) - len({content for _, content in each}) for each in pairs)
        ids, contents = ({pair[side] for pair in everywhere} for side in (0, 1))
        if len(ids) < len(everywhere) or len(contents) + repeated < len(everywhere):
            for table in local:
                for column in table.having(Use.ITEM):
                    column.use = Use.IGNORE
    for table in tables:
        if not table.having(Use.ITEM):
            _key_by_content(table)
    _borrow_keys(tables)


def _borrow_keys(tables: Sequence[Table]) -> None:
    """Workers' sheets without a key follow the rows of the one sheet that lists the items."""
    keyless = [table for table in tables if not table.having(Use.ITEM)]
    lists = [t for t in tables if t.having(Use.ITEM) and not t.having(Use.ANSWER, Use.TICKS, Use.GOLD)]
    if len(lists) != 1 or not all(np.isin(table.positions, lists[0].positions).all() for table in keyless):
        return
    for table in keyless:
        rows = lists[0].positions.searchsorted(table.positions)
        table.columns[:0] = [Column(c.name, c.values[rows], Use.ITEM, shown=c.shown) for c in lists[0].having(Use.ITEM)]
        table.notes.remove(_BY_ROW)
        table.notes.append(f"Rows without a key are matched by their order to those of {lists[0].origin.name}.")
        table.local_keys = False


def _key_by_content(table: Table) -> None:
    full = [column for column in table.having(Use.CONTENT) if column.filled.mean() >= 0.9] if len(table.lines) else []
    needed = _count(_joined(full)) if full else 0
    one_row_each = not table.having(Use.WORKER, Use.QUESTION)
    table.local_keys = not full or (one_row_each and needed < len(table.lines) and table.content != "items")
    if table.local_keys:
        table.notes.append(_BY_ROW)
        return
    full.sort(key=lambda column: not media_kind(flat(column.values[0])))
    for column in next(([column] for column in full if _count(column.values) == needed), full):
        column.use, column.shown = Use.ITEM, True
    table.notes.append(f"Items are matched by {' and '.join(quoted(c.name) for c in table.having(Use.ITEM))}.")


def item_keys(table: Table) -> tuple[Ints, Objects]:
    """Each row's code, and the keys."""
    columns = table.having(Use.ITEM)
    if not columns:
        return np.arange(len(table.lines)), objects(str(position) for position in table.positions)
    codes, distinct = columns[0].coded if len(columns) == 1 else factorize(_joined(columns))
    clean = _content_key if any(column.shown for column in columns) else key_text
    if all(isinstance(key, str) and _FLOAT_ID.fullmatch(key) for key in distinct):  # ids that went through pandas
        distinct = objects(key.removesuffix(".0") for key in distinct)
    if clean is key_text and set(map(type, distinct)) == {str} and all(map(str.isascii, distinct)):
        return codes, distinct
    merged, keys = factorize(objects(map(clean, distinct)))
    return merged[codes], keys


def located(text: str, folder: Path | None) -> str:
    """A media file beside the table gets its whole path, which becomes relative to the project when it is stored."""
    if folder and media_kind(text) and (path := named_path(folder, text.replace("\\", "/"))):
        with suppress(OSError, ValueError):
            return str(resolve_path(path)) if path.is_file() else text
    return text
