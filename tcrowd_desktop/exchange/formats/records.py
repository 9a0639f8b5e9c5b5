"""Reading JSON and JSON Lines."""

import ast
import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from tcrowd_desktop.domain.batch import Origin
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.import_choices import Use
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.exchange import limits
from tcrowd_desktop.exchange.grids import Grid, grid_of, text_of
from tcrowd_desktop.exchange.guessing.vocabulary import meaning
from tcrowd_desktop.exchange.tables import Builder, Cell, Records, Table, cell_of

_START = re.compile(r"[^\s\ufeff\x1a]")
_HALF = re.compile(r"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|u[dD][89a-fA-F]\w\w)")


def looks_like_json(start: str) -> bool:
    return bool(re.match(r'[\s\ufeff]*(\[\s*[\[{]|\{\s*")', start))


def read_documents(name: str, text: str, progress: Progress) -> list[tuple[int, Any]]:
    """The JSON values in a text, each with its line."""
    if not (found := list(_documents(name, _without_half_characters(text), progress))):
        raise InputError(f"{name} is empty.")
    return found


def read_json(name: str, text: str, progress: Progress) -> Records | Grid:
    found = read_documents(name, text, progress)
    origin = Origin(name, "line" if len(found) > 1 else "record", typed=True)
    if len(found) == 1:
        found = list(enumerate(_rows_in(found[0][1]), 1))
    if all(isinstance(row, list) for _, row in found):
        return grid_of(origin, ((line, [*map(text_of, row)]) for line, row in found), progress)
    for line, row in found:
        if not isinstance(row, dict):
            raise InputError(f"{origin.place(line)}: this is not a JSON object.")
    return Records(origin, frozenset(chain.from_iterable(row for _, row in found[:1000])), found)


def _without_half_characters(text: str) -> str:
    """A text cut in the middle of an emoji leaves an escape that is no character, and that nothing can store."""
    return _HALF.sub(lambda found: found[0] if len(found[0]) != 6 else "\ufffd", text)


def _documents(name: str, text: str, progress: Progress) -> Iterator[tuple[int, Any]]:
    def between_objects(value: dict[str, Any]) -> dict[str, Any]:
        """Python code here lets other threads run, and Cancel work, within one large document."""
        progress.update(message)
        return value

    message, decoder = f"Reading {name}", json.JSONDecoder(object_hook=between_objects, strict=False)
    line, last, end = 1, 0, 0
    while start := _START.search(text, end):
        line += text.count("\n", last, start.start()) or text.count("\r", last, start.start())
        last = start.start()
        try:
            value, end = decoder.raw_decode(text, last)
            depth = _depth(value) if end - last > 2 * limits.MAX_NESTING else 0
        except json.JSONDecodeError as error:
            place = f"{name}, line {error.lineno}, character {error.colno}"
            raise InputError(f"{place}: this is not valid JSON ({error.msg.lower()}).") from error
        except ValueError as error:
            raise InputError(f"{name}, line {line}: a number has too many digits.") from error
        except RecursionError:
            depth = limits.MAX_NESTING + 1
        limits.check(name, depth, limits.MAX_NESTING, "levels of nesting")
        yield line, value


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, dict | list)]:
        depth += 1
        level = [inner for each in level for inner in (each.values() if isinstance(each, dict) else each)]
    return depth


def _rows_in(document: Any) -> list[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    uses = {meaning(name)[0] for name in list(document)[:100]} - {None}
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [document["columns"], *document["data"]]
    lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    is_record = Use.ITEM in uses or "source-ref" in document or "_input_hash" in document
    if len(lists) == 1 and not is_record:  # {"answers": [...]}
        return lists[0]
    if values and all(isinstance(value, list) for value in values) and len(set(map(len, values))) == 1 and uses:
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) for value in values):
        if len(uses) >= 2:  # column, then row
            return [{name: column.get(row) for name, column in document.items()} for row in values[0]]
        if any(meaning(name)[0] for name in values[0]):
            return [{"item": item} | fields for item, fields in document.items()]
        pairs = ((item, pair) for item, votes in document.items() for pair in votes.items())
        return [{"item": item, "worker": worker, "label": label} for item, (worker, label) in pairs]
    return [document] if uses else [{"item": item, "label": label} for item, label in document.items()]


def table_of_records(records: Records) -> Table:
    """An object inside a record gives further columns, and a list of workers' answers gives a row each."""
    built = Builder(records.origin)
    rows: list[tuple[int, dict[str, Any]]] = []
    for line, record in records.rows:
        nested = next((name for name, value in record.items() if _lists_answers(value)), None)
        outer = _flat({name: value for name, value in record.items() if name != nested})
        rows += [(line, _flat(inner) | outer) for inner in record[nested]] if nested else [(line, outer)]
    # An empty list is an answer where other rows have spans, boxes or several labels.
    lists = [(name, value) for _, row in rows for name, value in row.items() if value and isinstance(value, list)]
    empty: dict[str, Cell] = {name: ("",) for name, value in lists if len(value) > 1}
    empty |= {name: "[]" for name, value in lists if isinstance(value[0], dict | list)}
    empty |= dict.fromkeys(("value", "gold"), "[]") if "definition" in records.names else {}  # an export of answers
    parallel = workers_listed(rows[0][1])[1] if rows else {}  # their order matters, so they stay JSON
    for line, row in rows:
        row |= {name: text_of(row[name]) for name in parallel if name in row}
        cells = {name: empty.get(name, "") if value == [] else cell_of(value) for name, value in row.items()}
        built.add(line, {(Use.IGNORE, name): cell for name, cell in cells.items()})
    return built.table()


def _lists_answers(value: Any) -> bool:
    is_objects = isinstance(value, list) and value and all(isinstance(each, dict) for each in value)
    return bool(is_objects) and any(meaning(name)[0] is Use.WORKER for name in value[0])


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in record.items():
        flat |= _flat(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name.strip(): value}
    return flat


def parsed(cell: Any) -> Any:
    """The JSON that a tool put into a cell; any other text as it is."""
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        try:
            return json.loads(_without_half_characters(cell))
        except ValueError, RecursionError:
            return cell
    return cell


def literal(cell: str) -> Any:
    """Saved as CSV, lists are JSON or as Python or NumPy prints them."""
    value = parsed(cell)
    if isinstance(value, str) and value.startswith(("[", "{")) and len(value) < 100_000:
        try:
            return ast.literal_eval(re.sub(r"""(['"}])\s+(?=['"{])""", r"\1, ", value))
        except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
            pass
    return value


def workers_listed(record: dict[str, Any]) -> tuple[str, dict[str, str]]:
    """The key of a list of workers, and it and the lists that run parallel to it, each with its singular."""
    lists = {n: v for n, v in record.items() if isinstance(v, list) and v and not isinstance(v[0], dict)}
    singular = {name: name.removesuffix("s") if meaning(name.removesuffix("s"))[0] else name for name in lists}
    who = next((name for name in lists if name != singular[name] and meaning(singular[name])[0] is Use.WORKER), "")
    parallel = {name: singular[name] for name in lists if who and len(lists[name]) == len(lists[who])}
    return (who, parallel) if len(parallel) > 1 else ("", {})
