"""Questions as a table, and as the `definition` column of an export of answers."""

import json
import math
import re
from dataclasses import asdict
from typing import Any

from tcrowd_desktop.domain.batch import objects
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import kind_named
from tcrowd_desktop.domain.questions import LabelGuide, Question
from tcrowd_desktop.domain.values import MARKS, UNMARKED, decimal_mark, fold, to_number
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange.formats.records import parsed
from tcrowd_desktop.exchange.guessing.vocabulary import squashed
from tcrowd_desktop.exchange.tables import Table

_NUMBERS = ("low", "high", "tolerance", "target", "min_answers", "max_answers")
_TEXTS = ("unit", "guidelines", "tick_set")
_OTHERS = ("optional", "only_if", "settings", "definitions")
_COLUMNS = {squashed(name): name for name in ("question", "kind", "labels", *_NUMBERS, *_TEXTS, *_OTHERS)}
_COLUMNS |= {"name": "question", "type": "kind", "options": "labels", "min": "low", "max": "high"}


def questions_in(table: Table) -> list[Question]:
    columns = {_COLUMNS.get(squashed(column.name), ""): column.values for column in table.columns}
    for name in _OTHERS[1:]:  # a JSON file's objects arrive as a column per key
        keyed = {c.name.partition(".")[2]: c.values for c in table.columns if c.name.startswith(f"{name}.")}
        if keyed:
            rows = zip(*keyed.values(), strict=True)
            columns[name] = objects({key: cell for key, cell in zip(keyed, row, strict=True) if cell} for row in rows)
    for name in ("question", "kind"):
        if name not in columns:
            raise InputError(
                f"{table.origin.name} has no column '{name}'; a table of questions needs question and kind."
            )
    for line, reason in table.refused.items():
        raise InputError(f"{table.origin.place(line)}: {reason}.")
    mark = decimal_mark(str(cell) for name in _NUMBERS for cell in columns.get(name, ()))
    mark = None if table.origin.typed else mark
    found: dict[str, Question] = {}
    for row, line in enumerate(table.lines):
        try:
            question = _question({name: values[row] for name, values in columns.items()}, mark)
            if found.setdefault(fold(question.name), question) != question:
                raise InputError(f"The question {quoted(question.name)} is listed twice.")
        except InputError as error:
            raise InputError(f"{table.origin.place(line)}: {error}") from None
    return list(found.values())


def split_labels(text: str) -> tuple[str, ...]:
    separator = next((mark for mark in "|;," if mark in text), "|")
    return tuple(label.strip() for label in text.split(separator) if label.strip())


def _question(row: dict[str, Any], decimal: str | None) -> Question:
    labels = row.get("labels", "")
    labels = split_labels(labels) if isinstance(labels, str) else labels
    options: dict[str, Any] = {name: str(row[name]) for name in _TEXTS if name in row}
    for name in _NUMBERS:
        if row.get(name):
            if math.isnan(number := to_number(row[name], decimal)):
                raise InputError(f"{quoted(row[name])} in the column '{name}' is not a number.")
            options[name] = int(number) if name.endswith("answers") else number
    if (optional := fold(row.get("optional", ""))) not in ("", *MARKS, *UNMARKED):
        raise InputError(f"{quoted(optional)} in the column 'optional' is neither yes nor no.")
    conditions, settings, guides = (_pairs(row, name) for name in ("only_if", "settings", "definitions"))
    defaults = {option.name: option.default for option in kind_named(row["kind"]).options}
    options["only_if"] = {n: split_labels(v) if isinstance(v, str) else v for n, v in conditions.items()}
    options["options"] = {
        name: fold(value) in MARKS if isinstance(defaults.get(name), bool) else str(value)
        for name, value in settings.items()
    }
    options["label_guides"] = {label: _guide(guide) for label, guide in guides.items()}
    return Question(str(row["question"]), row["kind"], labels, bool(labels), optional=optional in MARKS, **options)


def _pairs(row: dict[str, Any], column: str) -> dict[str, Any]:
    """From a JSON object, or from `name = value; other = value`."""
    cell = parsed(row.get(column, ""))
    if isinstance(cell, dict):
        return cell
    pairs = [part.partition("=") for part in re.split(r"[;\n](?=[^;\n]*=)", str(cell)) if part.strip()]
    if not all(sign for _, sign, _ in pairs):
        raise InputError(
            f"{quoted(cell)} in the column '{column}' must be written as in 'name = value; other = value'."
        )
    return {name.strip(): value.strip() for name, _, value in pairs}


def _guide(given: Any) -> LabelGuide:
    parts = given if isinstance(given, dict) else {"definition": given}
    return LabelGuide(*(str(parts.get(name, "")) for name in ("definition", "example", "key")))


def to_definition(question: Question, longest: int, position: int) -> str:
    """JSON of what differs from the defaults. It must fit a cell, so bulky parts may have to go."""
    plain = asdict(Question(question.name))
    facts = {name: value for name, value in asdict(question).items() if value != plain[name] or name == "kind"}
    facts["position"] = position
    for bulky in ((), texts := ("guidelines", "label_guides"), (*texts, "labels", "fixed_labels")):
        text = json.dumps({name: value for name, value in facts.items() if name not in bulky}, ensure_ascii=False)
        if len(text) <= longest:
            break
    return text


def position_in(definition: str) -> int:
    """The question's place in its project, or 0 if the definition gives none."""
    found = re.search(r'"position": (\d{1,9})}$', definition)
    return int(found[1]) if found else 0


def from_definition(name: str, text: str, place: str) -> Question:
    try:
        facts = json.loads(text)
        facts.pop("position", None)
        guides = {label: _guide(guide) for label, guide in facts.pop("label_guides", {}).items()}
        return Question(name, label_guides=guides, **facts)
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{place}: the definition of the question {quoted(name)} cannot be read.") from error
