"""Reading a returned packet."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange.formats.workbooks import is_workbook, read_workbook
from tcrowd_desktop.exchange.grids import Grid
from tcrowd_desktop.exchange.packet import COMMENT, GUIDELINES, INDEX, NOT_ASKED, NUMBER, SKIP, TASKS
from tcrowd_desktop.exchange.sources import read_bytes

_MOST_TITLE_ROWS = 50


@dataclass(frozen=True)
class FilledRow:
    line: int
    item: int | None  # None if the row's number is not one of the packet's
    cells: dict[int, str]  # by question id; blanks are left out
    blank: list[int]  # the questions whose cells are empty
    comment: str
    skip: str
    aliases: dict[str, str]  # folded letter -> alias of the compared field, from left to right


@dataclass(frozen=True)
class FilledPacket:
    project_id: str
    worker_id: int
    worker: str
    handout: int  # one of the worker's, which follows them if they are merged into another
    labels: dict[tuple[int, str], int]  # (question id, folded label as the packet shows it) -> label id
    rows: list[FilledRow]  # those with anything filled in
    lost_headers: list[str]
    compared_labels: dict[tuple[int, str], int]  # (question id, alias) -> label id


def read_packet(path: Path) -> FilledPacket:
    data = read_bytes(path)
    if not is_workbook(data):
        raise InputError(f"{path.name} is not a workbook.")
    shown = read_workbook(path.name, data, (), Progress())
    index: dict[str, list[tuple[str, int, int]]] = {
        kind: [] for kind in ("question", "item", "label", "compared", "letters")
    }
    try:
        (hidden,) = read_workbook(path.name, data, [INDEX], Progress())
        for kind, text, id_, parent, *_ in hidden.head(len(hidden.rows)):
            if kind in (*index, "project", "worker"):
                index.setdefault(kind, []).append((text, int(id_), int(parent)))
        (project_id, _, _), (worker, worker_id, handout) = index["project"][0], index["worker"][0]
        aliases = {item_id: _parse_letters(text) for text, item_id, _ in index["letters"]}
    except KeyError, ValueError:
        raise InputError(f"{path.name} is not a packet, or its hidden sheet was changed or removed.") from None
    header, body = _table(path, shown)
    wanted = {fold(title): title for title in (NUMBER, COMMENT, SKIP, *(title for title, _, _ in index["question"]))}
    for title, count in Counter(header).items():
        if count > 1 and title in wanted:
            raise InputError(f"{path.name} has two columns headed {quoted(wanted[title])}; remove one.")
    place = {title: header.index(folded) for folded, title in wanted.items() if folded in header}
    columns = {id_: place[title] for title, id_, _ in index["question"] if title in place}
    items = {number: id_ for number, id_, _ in index["item"]}
    rows = []
    for line, row in body:
        cells = {id_: row[k] for id_, k in columns.items() if fold(row[k]) not in ("", NOT_ASKED)}
        comment, skip = (row[place[title]] if title in place else "" for title in (COMMENT, SKIP))
        if (cells or skip or comment) and (number := fold(row[place[NUMBER]])) != fold(NUMBER):
            blank = [id_ for id_, k in columns.items() if not row[k]]
            item_id = items.get(number)
            rows.append(FilledRow(line, item_id, cells, blank, comment, skip, aliases.get(item_id or 0, {})))
    labels = {(question, fold(text)): id_ for text, id_, question in index["label"]}
    lost = [title for title, _, _ in index["question"] if title not in place]
    compared_labels = {(question_id, alias): label_id for alias, label_id, question_id in index["compared"]}
    return FilledPacket(project_id, worker_id, worker, handout, labels, rows, lost, compared_labels)


def _parse_letters(text: str) -> dict[str, str]:
    return {fold(letter): alias for letter, alias in (pair.split("=") for pair in text.split())}


def _table(path: Path, sheets: list[Grid]) -> tuple[list[str], list[tuple[int, tuple[str, ...]]]]:
    """The folded headers, and the numbered rows below them, wherever the worker has moved them."""
    found = {}
    for sheet in (sheet for sheet in sheets if sheet.sheet not in (INDEX, GUIDELINES)):
        rows = list(zip(sheet.rows.tolist(), sheet.head(len(sheet.rows)), strict=True))
        for place, (_, row) in enumerate(rows[:_MOST_TITLE_ROWS]):
            if fold(NUMBER) in (header := [fold(cell) for cell in row]):
                found[sheet.sheet] = (header, rows[place + 1 :])
                break
    if not found:
        raise InputError(f"{path.name} has lost its column {quoted(NUMBER)}, which says what item each row is.")
    if len(found) > 1:
        raise InputError(f"{path.name} has tasks on the sheets {' and '.join(map(quoted, found))}; keep only {TASKS}.")
    return found.popitem()[1]
