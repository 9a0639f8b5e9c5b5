"""Other tools' exports. Each module says whether it `recognises` a set of names, and `read`s records into a table.

Where a format does not mark its answers, the table has `stated` roles, and the others are guessed.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.import_choices import LAYOUTS, ImportChoices, Use
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.exchange.guessing.vocabulary import squashed
from tcrowd_desktop.exchange.tables import Records, Table
from tcrowd_desktop.exchange.tools import (
    appen,
    argilla,
    doccano,
    label_studio,
    mturk,
    potato,
    prodigy,
    qualtrics,
    sagemaker,
    toloka,
    zooniverse,
)

_TOOLS = {
    "label-studio": label_studio,
    "mturk": mturk,
    "mturk-hits": mturk,
    "toloka": toloka,
    "prodigy": prodigy,
    "argilla": argilla,
    "appen": appen,
    "zooniverse": zooniverse,
    "qualtrics": qualtrics,
    "sagemaker": sagemaker,
    "potato": potato,
    "doccano": doccano,
}


def read_export(found: Records | Table, choices: ImportChoices, progress: Progress) -> Table | None:
    """None for a table that no tool wrote."""
    records = found if isinstance(found, Records) else _records(found)
    layout = choices.layout or next((name for name, tool in _TOOLS.items() if tool.recognises(records)), "")
    if layout not in _TOOLS:
        return None
    line = 0

    def watched() -> Iterator[tuple[int, dict[str, Any]]]:
        nonlocal line
        message = f"Reading {records.origin.name}"
        for line, record in records.rows:
            progress.update(message)
            yield line, record

    try:
        table: Table = _TOOLS[layout].read(replace(records, rows=watched()), choices)
    except InputError:
        raise
    except (AttributeError, TypeError, KeyError, IndexError, ValueError) as error:  # JSON of any other shape
        raise InputError(f"{records.origin.place(line)}: this is not what {LAYOUTS[layout]} writes.") from error
    table.tool, table.content = layout, choices.content or "answers"
    table.layout = table.layout if table.stated else layout
    if choices.layout and line and not any(column.filled.any() for column in table.columns):
        raise InputError(f"{records.origin.name} is not what {LAYOUTS[layout]} writes; choose another layout.")
    if table.content == "gold" and table.having(Use.GOLD):
        table.columns = [c for c in table.columns if c.use not in (Use.ANSWER, Use.SKIP)]
    if isinstance(found, Table):
        table.sheet, table.header_row, table.refused = found.sheet, found.header_row, found.refused
        table.left_out += found.left_out
    return table


def _records(table: Table) -> Records:
    columns = [column for column in table.columns if column.named]
    names = [column.name for column in columns]
    for tool in (potato, zooniverse):  # people change the case and spacing of a tool's own headers
        own = {squashed(name): name for name in tool.COLUMNS}
        usual = [own.get(squashed(name), name) for name in names]
        names = usual if tool.recognises(Records(table.origin, frozenset(usual), ())) else names
    if not argilla.recognises(Records(table.origin, frozenset(names), ())):
        lowered = [name.lower() for name in names]
        names = lowered if argilla.recognises(Records(table.origin, frozenset(lowered), ())) else names
    rows = zip(table.lines, *(column.values for column in columns), strict=True)
    return Records(table.origin, frozenset(names), ((int(r[0]), dict(zip(names, r[1:], strict=True))) for r in rows))
