"""From files to a `Batch`, in two steps: `open_files` finds tables and guesses about them; `to_batch` reads them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tcrowd_desktop.domain.batch import Batch
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.import_choices import LAYOUTS, SURVEY, WORKER_COLUMNS, ImportChoices, Pasted, Use
from tcrowd_desktop.domain.items import media_kind
from tcrowd_desktop.domain.paths import resolve_parent
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.questions import Question, whole_questions
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange import corrections, limits, sources, tools
from tcrowd_desktop.exchange.annotations.reading import read_span_records
from tcrowd_desktop.exchange.grids import text_of
from tcrowd_desktop.exchange.guessing import roles
from tcrowd_desktop.exchange.guessing.keys import key_text, settle_keys
from tcrowd_desktop.exchange.guessing.leaks import hide_telling_columns
from tcrowd_desktop.exchange.guessing.model import Familiar
from tcrowd_desktop.exchange.guessing.several_labels import join_label_columns
from tcrowd_desktop.exchange.guessing.slots import stack_slots
from tcrowd_desktop.exchange.guessing.surveys import unfold_survey
from tcrowd_desktop.exchange.guessing.vocabulary import meaning
from tcrowd_desktop.exchange.layouts import Collector
from tcrowd_desktop.exchange.opening import Empty, Found, plain_table, read_file
from tcrowd_desktop.exchange.question_files import questions_in
from tcrowd_desktop.exchange.tables import Table


@dataclass(frozen=True, eq=False)
class Opened:
    tables: list[Table]
    files: sources.Gathered
    questions: list[Question]  # from a table of questions among the files
    familiar: Familiar
    notes: list[str]
    choices: ImportChoices  # with what the project remembers
    corrections: dict[str, dict[str, Any]]  # to remember, by header


def read_questions(path: Path) -> list[Question]:
    files = sources.gather([path], as_items=False).tables
    tables = [plain_table(found) for file in files for found in read_file(file, ImportChoices(), Progress())]
    if not tables:
        raise InputError(f"{path.name} holds no table of questions.")
    return questions_in(next(filter(_lists_questions, tables), tables[0]))


def open_files(
    given: Sequence[Path | Pasted], choices: ImportChoices, familiar: Familiar, progress: Progress
) -> Opened:
    files = sources.gather(given, as_items=choices.content == "items")
    if not files.tables and not files.items:
        raise InputError("There is no table, picture, text or audio file to import.")
    found, notes = [], []
    for file in files.tables:
        try:
            found += read_file(file, choices, progress)
        except Empty as error:
            if len(files.tables) == 1:
                raise
            notes.append(str(error))
    headers = [each.names for each in found]
    recalled = corrections.recalled(headers, choices, familiar.corrections)
    if recalled != choices:
        notes.append("The corrections that were made to an earlier file with these columns are applied again.")
    to_remember, choices = corrections.to_remember(headers, choices, recalled), recalled
    tables = [_table(each, choices, progress) for each in found]
    questions = [question for table in tables if _lists_questions(table) for question in questions_in(table)]
    familiar = replace(familiar, questions=(*familiar.questions, *(q for q, _ in whole_questions(questions))))
    tables = [table for table in tables if not _lists_questions(table)]
    alike: dict[tuple[str, ...], list[Table]] = {}
    for table in tables:
        if table.layout not in ("", SURVEY):
            _apply_roles(table, choices)
        else:
            if not table.tool and choices.content in (None, "answers") and choices.layout != WORKER_COLUMNS:
                stack_slots(table)
            alike.setdefault(tuple(sorted(fold(column.name) for column in table.columns)), []).append(table)
    for group in alike.values():
        progress.update(f"Looking at {group[0].origin.name}")
        order = {fold(column.name): k for k, column in enumerate(group[0].columns)}
        for table in group[1:]:
            table.columns.sort(key=lambda column: order[fold(column.name)])
        roles.guess(group, choices, familiar)
    for table in [] if choices.sheets else _side_sheets(list(alike.values())):
        notes.append(f"{table.origin.name} does not look like the others, and is left out (--sheet).")
        tables.remove(table)
    names = {fold(column.name) for table in tables for column in table.columns}
    for table in tables:
        if table.layout == SURVEY:
            unfold_survey(table)
        join_label_columns(table, {fold(question.name) for question in familiar.questions})
        names |= {fold(column.name) for column in table.columns}
    for name in choices.roles:
        if tables and fold(name) not in names:
            raise InputError(f"There is no column {quoted(name)} to give a role to.")
    settle_keys(tables)
    hide_telling_columns(tables, familiar.questions, choices)
    return Opened(tables, files, questions, familiar, notes, choices, to_remember)


def _table(found: Found, choices: ImportChoices, progress: Progress) -> Table:
    if isinstance(found.rows, Table) and found.rows.tool:
        return found.described(found.rows)
    table = tools.read_export(found.rows, choices, progress) or read_span_records(found.rows, choices, progress)
    return plain_table(found) if table is None else found.described(table)


def _lists_questions(table: Table) -> bool:
    names = {fold(column.name) for column in table.columns}
    return {"question", "kind"} <= names and not any(
        meaning(name)[0] in (Use.ITEM, Use.WORKER) for name in names - {"unit", "id"}
    )


def _apply_roles(table: Table, choices: ImportChoices) -> None:
    """The user's roles, in place of those that a tool's format gives."""
    chosen = {fold(name): use for name, use in choices.roles.items()}
    new_key = any(chosen.get(fold(column.name)) is Use.ITEM for column in table.columns)
    table.local_keys &= not new_key
    for column in table.columns:
        column.shown = column.use is Use.CONTENT
        column.use = chosen.get(fold(column.name), Use.IGNORE if new_key and column.use is Use.ITEM else column.use)
        if table.content == "items" and column.use in (Use.ANSWER, Use.TICKS, Use.WORKER, Use.GOLD, Use.SKIP):
            column.use = Use.IGNORE


def _side_sheets(groups: list[list[Table]]) -> Iterator[Table]:
    """Instructions, lists of labels and summaries, in workbooks whose other sheets are plainly the data."""

    def weight(group: list[Table]) -> int:
        table = group[0]
        answers = bool(table.having(Use.ANSWER, Use.TICKS, Use.GOLD))
        named = any(meaning(column.name)[0] in (Use.ITEM, Use.CONTENT) for column in table.columns)
        if answers and table.having(Use.WORKER) and table.having(Use.ITEM, Use.CONTENT):
            return 2
        if (named and len(table.columns) > 1) or (answers and len(group) > 1):
            return 2
        return int(answers and len(table.columns) > 2)

    best: Counter[str] = Counter()
    for group in groups:
        for table in group:
            best[table.source.name] = max(best[table.source.name], weight(group))
    return (table for group in groups for table in group if weight(group) < best[table.source.name])


def to_batch(opened: Opened, choices: ImportChoices, declared: Sequence[Question], progress: Progress) -> Batch:
    for table in opened.tables:
        if table.alternatives:
            ways = "; or ".join(f"{each.summary} ({each.options})" for each in table.alternatives)
            raise InputError(f"{table.origin.name} can be read in two ways, so say which: {ways}.")
    collector = Collector(choices, opened.familiar)
    collector.notes += opened.notes
    workers = _workers(opened.tables, choices)
    described: dict[str, list[str]] = {}
    for table in sorted(opened.tables, key=lambda table: table.content != "answers"):
        progress.update(f"Sorting out {table.origin.name}")
        described.setdefault(_description(table, table in workers, choices), []).append(table.origin.name)
        collector.notes += table.notes
        collector.add(table, workers.get(table, ""))
    named = {text for fields in collector.items.values() for text in fields.values()} if opened.files.items else ()
    for count, (key, path) in enumerate(opened.files.items):
        progress.update("Reading the items", count / len(opened.files.items))
        key = key_text(key.encode(errors="replace").decode())
        if key in collector.items or str(resolve_parent(path)) not in named:  # else another item shows it
            collector.items[key] = {**collector.items.get(key, {}), **_file_fields(key, path, choices)}
    collector.left_out["file of another type"] = opened.files.others
    collector.notes[:0] = [
        f"{names[0]}{f' and {len(names) - 1} more' if len(names) > 1 else ''}: {text}"
        for text, names in described.items()
    ]
    batch = collector.batch([*declared, *opened.questions], any(table.local_keys for table in opened.tables))
    batch = replace(batch, corrections=opened.corrections, name=opened.files.name)
    values = len(batch.answers) + len(batch.gold) + len(batch.skips) + len(batch.refusals)
    if choices.content not in (None, "items") and not values and not opened.files.items:
        name = opened.tables[0].origin.name if opened.tables else "The import"
        only = f", only {left_out_text(batch.left_out)}" if batch.left_out else ""
        if opened.tables and opened.tables[0].tool:
            name += f", an export of {LAYOUTS[opened.tables[0].tool]},"
        instead = "--as predictions" if {"prediction", "suggestion"} & batch.left_out.keys() else "--as items"
        raise InputError(
            f"{name} holds no {choices.content}{only}; say what it holds ({instead}, or --role COLUMN=answer)."
        )
    return batch


def left_out_text(left_out: Counter[str]) -> str:
    """Such as "3 spans, 2 rows with no worker": the noun before any `with` or `of` takes the plural."""

    def plural(noun: str) -> str:
        return re.sub(r"(?= with | of |$)", "s", noun, count=1).replace(" or ", "s or ")

    return ", ".join(f"{count:,} {noun if count == 1 else plural(noun)}" for noun, count in left_out.items())


def _workers(tables: list[Table], choices: ImportChoices) -> dict[Table, str]:
    """The worker of each table that is one worker's."""
    answered = [t for t in tables if t.having(Use.ANSWER, Use.TICKS) and t.content != "gold"]
    answered = [table for table in answered if table.layout != WORKER_COLUMNS]
    if choices.worker.strip():
        return dict.fromkeys(answered, choices.worker.strip())
    if choices.worker_from in ("file", "sheet"):
        return {t: (choices.worker_from == "sheet" and t.sheet) or t.source.owner for t in answered}
    nameless = [table for table in answered if not table.having(Use.WORKER) and choices.worker_from is None]
    files, sheets = Counter(table.source.name for table in nameless), Counter(table.sheet for table in nameless)
    return {
        table: table.sheet if files[table.source.name] > 1 and sheets[table.sheet] == 1 else table.source.owner
        for table in nameless
        if len(answered) > 1 or table.file_is_worker or table.content == "predictions"
    }


def _description(table: Table, one_worker: bool, choices: ImportChoices) -> str:
    facts = [table.content if table.content == "items" else f"{table.content} ({LAYOUTS[table.tool or table.layout]})"]
    if table.encoding == "cp1252":
        facts.append("read as Windows-1252")
    if table.header_row not in (None, 1):
        facts.append(f"header in row {table.header_row}" if table.header_row else "no header")
    for use in (
        Use.ITEM,
        Use.QUESTION,
        Use.WORKER,
        Use.ANSWER,
        Use.TICKS,
        Use.GOLD,
        Use.CONTENT,
        Use.HIDDEN,
        Use.IGNORE,
    ):
        names = [quoted(c.name) + f" ({c.reason})" * bool(use is Use.IGNORE and c.reason) for c in table.having(use)]
        if use is Use.WORKER and one_worker:
            facts.append(f"worker: {quoted(choices.worker) if choices.worker else 'the name of the file or sheet'}")
        elif names and names != [f"'{use}'"]:
            more = f" and {len(names) - 8} more" if len(names) > 8 else ""
            facts.append(f"{'ignored' if use is Use.IGNORE else use}: {', '.join(names[:8])}{more}")
    return "; ".join(facts) + "."


def _file_fields(key: str, path: Path, choices: ImportChoices) -> dict[str, str]:
    """The folder that a file is in becomes its group."""
    group = {"group": key.split("/")[0]} if "/" in key else {}
    if kind := media_kind(path.name):
        if str(path) != str(path).encode(errors="replace").decode():
            raise InputError(f"The name of the file {quoted(key)} is not valid text; rename it.")
        return {kind: str(resolve_parent(path))} | group
    data = sources.read_bytes(path)
    try:
        text = sources.open_text(key, data, choices.encoding).read(limits.MAX_CELL_LENGTH + 1) if data else ""
    except UnicodeError as error:
        raise InputError(f"{key} is not text in that encoding; choose another (--encoding).") from error
    limits.check(key, len(text), limits.MAX_CELL_LENGTH, "characters in a text")
    return {"text": text_of(text)} | group
