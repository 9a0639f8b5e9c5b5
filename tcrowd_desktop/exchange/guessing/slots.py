"""Rows that hold several named workers' answers, as in `worker1, label1, worker2, label2` or in parallel lists."""

import re
from collections import defaultdict

import numpy as np

from tcrowd_desktop.domain.batch import objects
from tcrowd_desktop.domain.import_choices import Use
from tcrowd_desktop.exchange.formats.records import literal, workers_listed
from tcrowd_desktop.exchange.grids import text_of
from tcrowd_desktop.exchange.guessing.vocabulary import meaning
from tcrowd_desktop.exchange.tables import Column, Table, cell_of

_NUMBERED = re.compile(r"(\D*?)[\s_.-]*(\d+)[\s_.-]*(\D*)")


def stack_slots(table: Table) -> None:
    """Give each of those workers a row."""
    if len(table.lines) and not _stack_numbered(table):
        _stack_listed(table)


def _stack_numbered(table: Table) -> bool:
    stems: dict[str, dict[str, Column]] = defaultdict(dict)
    for column in table.columns:
        if column.named and (found := _NUMBERED.fullmatch(column.name)):
            stems["_".join(filter(None, (found[1], found[3])))][found[2]] = column
    who = next((slots for stem, slots in stems.items() if meaning(stem)[0] is Use.WORKER and len(slots) > 1), {})
    stems = {stem: slots for stem, slots in stems.items() if slots.keys() == who.keys()}
    if not any(meaning(stem)[0] in (None, Use.ANSWER) for stem in stems):
        return False
    first, second, *_ = who.values()
    if ((first.values == second.values) & first.filled).mean() > 0.05:  # they hold labels, which agree
        return False
    rows, columns = np.arange(len(table.lines)).repeat(len(who)), []
    stacked = {column for slots in stems.values() for column in slots.values()}
    for stem, slots in stems.items():
        columns.append(Column(stem, np.stack([slots[number].values for number in who], axis=1).ravel()))
    _repeat(table, rows, [column for column in table.columns if column not in stacked], columns)
    return True


def _stack_listed(table: Table) -> None:
    first = {c.name: literal(c.values[0]) for c in table.columns if isinstance(c.values[0], str)}
    who, names = workers_listed(first)
    if not who:
        return
    lists = {
        c.name: [literal(cell) if isinstance(cell, str) else cell for cell in c.values]
        for c in table.columns
        if c.name in names
    }
    sizes = [len(cell) if isinstance(cell, list) else 0 for cell in lists[who]]
    for k, size in enumerate(sizes):
        if any(len(cells[k] or ()) != size or not isinstance(cells[k] or [], list) for cells in lists.values()):
            table.refused[int(table.lines[k])] = "its lists of workers and answers differ in length"
            sizes[k] = 0
    columns = [
        Column(
            names[name],
            objects(
                (text_of if name == who else cell_of)(cell[k])
                for cell, size in zip(cells, sizes, strict=True)
                for k in range(size)
            ),
        )
        for name, cells in lists.items()
    ]
    _repeat(table, np.arange(len(sizes)).repeat(sizes), [c for c in table.columns if c.name not in names], columns)


def _repeat(table: Table, rows: np.ndarray, kept: list[Column], added: list[Column]) -> None:
    table.columns = [*(Column(c.name, c.values[rows], named=c.named) for c in kept), *added]
    table.lines, table.positions = table.lines[rows], table.positions[rows]
    if not kept:
        table.columns.insert(0, Column("item", objects(map(str, table.positions))))
