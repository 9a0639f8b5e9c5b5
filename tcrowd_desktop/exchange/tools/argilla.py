"""Argilla's records: nested, flattened, and the column per question of version 1."""

from collections.abc import Iterator
from typing import Any

from tcrowd_desktop.domain.batch import objects
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.import_choices import ImportChoices, Use
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange.formats.records import literal, parsed
from tcrowd_desktop.exchange.grids import text_of
from tcrowd_desktop.exchange.guessing.samples import Sample
from tcrowd_desktop.exchange.tables import ITEM, SKIP, WORKER, Builder, Cell, Key, Records, Table, content_cells, ticked
from tcrowd_desktop.exchange.tools.common import NO_ENTRIES, answer_of, sort_out_free_text, spans_cell

_OWN = ("id", "external_id", "_server_id", "status", "inserted_at", "updated_at", "metadata", "vectors")
Response = tuple[str, Any, Any, Any]  # question, user, value, status


def recognises(records: Records) -> bool:
    names = records.names
    return {"fields", "responses"} <= names or any(
        name.endswith((".responses", ".responses.users", ".suggestion.agent", "-suggestion-metadata")) for name in names
    )


def read(records: Records, choices: ImportChoices) -> Table:
    built = Builder(records.origin)
    suffixes = (".responses", ".suggestion", "-suggestion")
    questions = sorted({name.removesuffix(end) for name in records.names for end in suffixes if name.endswith(end)})
    taken = tuple(question + end for question in questions for end in suffixes)
    orders: dict[str, set[tuple[str, ...]]] = {}
    has_status = False
    for line, row in records.rows:
        if not records.origin.typed:
            row = {name: literal(cell) for name, cell in row.items()}
        own = [name for name in row if name in _OWN or name in questions or name.startswith(taken)]
        item: dict[Key, Cell] = {ITEM: text_of(row.get("id") or row.get("external_id"))}
        fields = row["fields"] if "fields" in row else {name: row[name] for name in row if name not in own}
        item |= content_cells(fields, but=[name for name, value in fields.items() if _is_vector(value)])
        if isinstance(metadata := parsed(row.get("metadata")), dict):
            item |= {(Use.HIDDEN, name): text_of(value) for name, value in metadata.items() if name not in fields}
        built.add(line, item)
        responses, suggestions = list(_responses(row, questions)), list(_suggestions(row, questions))
        if choices.content == "predictions":
            built.left_out["response"] += len(responses)
            _refuse_class_numbers(records, suggestions, responses)
            responses = suggestions
        else:
            built.left_out["suggestion"] += len(suggestions)
        by_user: dict[str, dict[Key, Cell]] = {}
        for question, user, value, status in responses:
            cells = by_user.setdefault(text_of(user), {})
            has_status |= status is not None
            if "discarded" in (status, row.get("status")):
                built.left_out["discarded response"] += 1
                cells[SKIP] = "yes"
            elif status == "draft":
                built.left_out["draft"] += 1
            elif value and isinstance(value, list) and isinstance(value[0], dict) and "start" in value[0]:
                field = max(fields, key=lambda name: (name == "text", len(str(fields[name]))), default="")
                spans = ((span["start"], span["end"], span["label"]) for span in value)
                cells[Use.ANSWER, question] = spans_cell(built, question, spans, fields.get(field), field)
            else:
                is_ticks = isinstance(value, list) and all(isinstance(each, str) for each in value)
                cells[Use.ANSWER, question] = ticked(value, multiple=True) if is_ticks else answer_of(value, built)
                if is_ticks:
                    orders.setdefault(question, set()).add(tuple(value))
        for user, cells in by_user.items():
            built.add(line, item | {WORKER: user} | cells)
    table = built.table()
    for column in table.having(Use.ANSWER):
        if column.name in table.hints:
            column.values = objects(NO_ENTRIES if cell == ("",) else cell for cell in column.values)
        given = orders.get(column.name, ())
        if len(given) > 1 and len(set(map(frozenset, given))) == 1:  # always all the labels, in several orders
            column.use = Use.IGNORE
            table.left_out["ranking"] += int(column.filled.sum())
    if "fields" not in records.names:
        _hide_metadata(table)
    if table.having(Use.ANSWER) and not has_status and choices.content != "predictions":
        table.notes.append(
            f"{table.origin.name} cannot tell drafts from submitted answers, so all count. Argilla's flattened export "
            "can: records.to_list(flatten=True), or to_datasets()."
        )
    return sort_out_free_text(table)


def _is_vector(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, float) for each in value)


def _hide_metadata(table: Table) -> None:
    """A flattened export has fields and metadata side by side. The fields are the texts and pictures."""
    samples = {column: Sample([column]) for column in table.having(Use.CONTENT)}
    short = [column for column, sample in samples.items() if not sample.is_content and sample.words < 3]
    for column in short[len(short) == len(samples) :]:
        column.use, column.reason = Use.HIDDEN, "it is metadata"


def _refuse_class_numbers(records: Records, suggestions: list[Response], responses: list[Response]) -> None:
    worded = {question for question, _, value, _ in responses if isinstance(value, str) and not value.isdecimal()}
    for question, _, value, _ in suggestions:
        if question in worded and text_of(value).isdecimal():
            raise InputError(
                f"{records.origin.name} has the suggestions for {quoted(question)} as class numbers, without the "
                "labels that they stand for; export the records with to_json(), which names them."
            )


def _responses(row: dict[str, Any], questions: list[str]) -> Iterator[Response]:
    nested = row.get("responses") or {}
    if isinstance(nested, list):  # as the server gives them
        for each in nested:
            for question, given in (each.get("values") or {}).items():
                yield question, each.get("user_id"), given["value"], each.get("status")
        return
    for question, responses in (nested or {name: row[name] for name in questions if name in row}).items():
        for each in responses or []:
            yield question, each.get("user_id"), each.get("value"), each.get("status")
    for question in questions:
        users, statuses = (row.get(f"{question}.responses.{part}") for part in ("users", "status"))
        for k, value in enumerate(row.get(f"{question}.responses") or []):
            yield question, users[k] if users else None, value, statuses[k] if statuses else None


def _suggestions(row: dict[str, Any], questions: list[str]) -> Iterator[Response]:
    nested = row.get("suggestions") or {}
    for question, each in nested.items() if isinstance(nested, dict) else ((s.get("question_name"), s) for s in nested):
        yield text_of(question), each.get("agent") or "model", each.get("value"), None
    for question in questions:
        value = row.get(f"{question}.suggestion", row.get(f"{question}-suggestion"))
        if value not in (None, ""):
            yield question, row.get(f"{question}.suggestion.agent") or "model", value, None
