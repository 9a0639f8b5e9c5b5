"""Amazon Mechanical Turk's batch results, and Turkle's."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import Any

from tcrowd_desktop.domain.import_choices import ImportChoices, Use
from tcrowd_desktop.exchange.formats.records import parsed
from tcrowd_desktop.exchange.grids import text_of
from tcrowd_desktop.exchange.guessing.vocabulary import is_bookkeeping
from tcrowd_desktop.exchange.tables import (
    SECONDS,
    TIME,
    WORKER,
    Builder,
    Cell,
    Key,
    Records,
    Table,
    content_cells,
    ticked,
)
from tcrowd_desktop.exchange.tools.common import (
    answer_of,
    fixed,
    has_prefix,
    prefixed,
    sort_out_free_text,
    squashed_names,
)

_SLOT = re.compile(r"(\D*?)[_-]?(\d+)(\D*)")
_FEWEST_SLOTS = 3  # two numbered inputs are usually a pair to compare


def recognises(records: Records) -> bool:
    names = squashed_names(records)
    return (
        "workerid" in names and has_prefix(records, "answer.") and ("hitid" in names or has_prefix(records, "input."))
    )


def read(records: Records, choices: ImportChoices) -> Table:
    built = Builder(records.origin)
    rows = [(line, fixed(row), prefixed(row, "input."), _form(row)) for line, row in records.rows]
    options = _options([form for *_, form in rows])
    answers = [_answers(form, options, built) for *_, form in rows]
    asked = {name for each in answers for name in each}
    slots = [] if choices.layout == "mturk-hits" or not rows else _slots(set(rows[0][2]), asked)
    for (line, facts, inputs, _), given in zip(rows, answers, strict=True):
        who: dict[Key, Cell] = {WORKER: facts.get("turkleusername") or facts.get("workerid", "")}
        who |= {TIME: facts.get("submittime", ""), SECONDS: facts.get("worktimeinseconds", "")}
        if facts.get("assignmentstatus", "").lower() == "rejected" or facts.get("reject"):
            built.left_out["rejected assignment"] += 1
            given = {}
        if not slots:
            item = {(Use.ITEM, "HITId"): facts.get("hitid", "")} | content_cells(inputs)
            built.add(line, item | who | {(Use.ANSWER, name): cell for name, cell in given.items()})
            continue
        built.left_out["answer with no item slot"] += sum(bool(v) for k, v in given.items() if _slot(k)[1] not in slots)
        shown = {slot: fields for slot in slots if any((fields := _in_slot(inputs, slot)).values())}
        if shown and str(who[SECONDS]).isdecimal():
            who[SECONDS] = str(int(str(who[SECONDS])) / len(shown))
        common = {name: value for name, value in inputs.items() if _slot(name)[1] not in slots}
        for slot, fields in shown.items():
            cells = {(Use.ANSWER, name): cell for name, cell in _in_slot(given, slot).items()}
            built.add(line, content_cells(fields | common) | who | cells)
    notes = [f"Each HIT is read as up to {len(slots)} items (--layout mturk-hits reads it as one)."] if slots else []
    table = built.table(local_keys=not slots, notes=notes)
    recorded = [column for column in table.having(Use.ANSWER) if is_bookkeeping(column.name)]
    for column in recorded if len(recorded) < len(table.having(Use.ANSWER)) else ():
        column.use = Use.IGNORE
    return sort_out_free_text(table)


def _form(row: dict[str, Any]) -> dict[str, Any]:
    """Its answer fields, with a whole form's JSON spread out as MTurk would."""
    form: dict[str, Any] = {}
    for name, value in prefixed(row, "answer.").items():
        whole = parsed(value) if name.lower() == "taskanswers" else None
        if isinstance(whole, list | dict):
            for field, inner in (
                pair for part in (whole if isinstance(whole, list) else [whole]) for pair in part.items()
            ):
                form |= {f"{field}.{k}": v for k, v in inner.items()} if isinstance(inner, dict) else {field: inner}
        else:
            form[name] = parsed(value)
    return form


def _options(forms: list[dict[str, Any]]) -> dict[str, tuple[str, str]]:
    """The question and label of each true/false field that is one option of a group."""
    seen: dict[str, set[str]] = defaultdict(set)
    for form in forms:
        for name, value in form.items():
            seen[name].add(text_of(value).lower()[:6])
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for name, values in seen.items():
        if "." in name and values - {""} and values <= {"true", "false", ""}:
            question, _, label = name.partition(".")
            question, label = ("answer", question) if label.lower() in ("on", question.lower()) else (question, label)
            groups[question][name] = label
    return {name: (q, label) for q, group in groups.items() if len(group) > 1 for name, label in group.items()}


def _answers(form: dict[str, Any], options: dict[str, tuple[str, str]], built: Builder) -> dict[str, Cell]:
    answers: dict[str, Cell] = {}
    chosen: dict[str, list[str]] = defaultdict(list)
    for name, value in form.items():
        if name in options:
            question, label = options[name]
            chosen[question] += [label] if text_of(value).lower() == "true" else []
        else:
            several = isinstance(value, str) and "|" in value and len(value) < 500
            answers[re.sub(r"(?i)\.labels?$", "", name)] = (
                ticked(value.split("|")) if several else answer_of(value, built)
            )
    return answers | {question: ticked(labels, multiple=not labels) for question, labels in chosen.items()}


@lru_cache(maxsize=4096)
def _slot(name: str) -> tuple[str, int | None]:
    found = _SLOT.fullmatch(name)
    return ((found[1] + found[3]).strip("_-. ") or "answer", int(found[2])) if found else (name, None)


def _slots(inputs: set[str], answers: set[str]) -> list[int]:
    """The numbers of a HIT's items, where inputs and answers are numbered alike."""
    shown, asked = ({number for _, number in map(_slot, names) if number is not None} for names in (inputs, answers))
    return sorted(shown) if len(asked) >= _FEWEST_SLOTS and asked <= shown else []


def _in_slot(fields: dict[str, Any], slot: int) -> dict[str, Any]:
    return {_slot(name)[0]: value for name, value in fields.items() if _slot(name)[1] == slot}
