"""Bringing files into a project. Keyword options are the fields of `ImportChoices`."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from tcrowd_desktop.domain.batch import Batch
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.filesystem import delete_file
from tcrowd_desktop.domain.import_choices import CONTENTS, LAYOUTS, ImportChoices, Pasted, Use
from tcrowd_desktop.domain.kinds import kind_name
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.questions import Question, whole_questions
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange import reading
from tcrowd_desktop.exchange.guessing.model import Familiar
from tcrowd_desktop.exchange.layouts import NoWorker
from tcrowd_desktop.exchange.question_files import split_labels
from tcrowd_desktop.exchange.tables import Table
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.importing.plan import Imported, ImportPlan
from tcrowd_desktop.project.importing.renaming import list_former_labels
from tcrowd_desktop.project.importing.storing import store_import
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.store import import_layouts

if TYPE_CHECKING:
    from tcrowd_desktop.project.facade import Project

__all__ = ["Imported", "Preview", "Table", "read_batch", "removed_on_failure", "split_labels"]

type Paths = str | Path | Pasted | pd.DataFrame | Iterable[str | Path | Pasted]
Declared = str | Path | Sequence[Question] | Mapping[str, str | Question] | None
_PREVIEW_ROWS = 100


@dataclass(frozen=True, eq=False)
class ImportPreview:
    """As far as the import got: with a `problem`, there is no plan."""

    choices: ImportChoices
    tables: list[Table]  # their first rows
    files: list[str]  # the keys of files that are items themselves
    plan: ImportPlan | None = None
    problem: str = ""


def read_batch(
    paths: Paths,
    content: str | None = None,
    declared: Declared = None,
    choices: ImportChoices | None = None,
    progress: Progress | None = None,
    familiar: Familiar | None = None,
) -> Batch:
    """`content` is "answers", "items", "gold" or "predictions"; without it, each table's is guessed."""
    choices, progress = choices or ImportChoices(), progress or Progress()
    choices = replace(choices, content=content or choices.content)
    listed = _listed(declared)
    opened = _opened(paths, choices, listed, familiar or Familiar(), progress)
    return reading.to_batch(opened, opened.choices, listed, progress)


def _listed(declared: Declared) -> Sequence[Question]:
    if isinstance(declared, Mapping):
        return [each if isinstance(each, Question) else Question(n, kind_name(each)) for n, each in declared.items()]
    return reading.read_questions(Path(declared)) if isinstance(declared, str | Path) else declared or ()


def _choices(content: str, options: dict[str, Any]) -> ImportChoices:
    """From keywords as a script writes them: one text may stand for a list, and a role is its name."""
    options["batch"] = str(options.get("batch") or "")
    options |= {name: (options[name],) for name in ("sheets", "missing") if isinstance(options.get(name), str)}
    try:
        options["roles"] = {column: Use(use) for column, use in options.get("roles", {}).items()}
    except ValueError:
        raise InputError(f"A column's role is one of {', '.join(Use)}.") from None
    return ImportChoices(content, **options)


def _opened(
    paths: Paths, choices: ImportChoices, declared: Sequence[Question], familiar: Familiar, progress: Progress
) -> reading.Opened:
    allowed = {"content": CONTENTS, "layout": tuple(LAYOUTS), "decimal": (".", ","), "repeats": ("first", "last")}
    for name, values in (allowed | {"worker_from": ("column", "file", "sheet")}).items():
        if getattr(choices, name) not in (None, *values):
            raise InputError(f"{quoted(getattr(choices, name))} is no choice of {name}; use {', '.join(values)}.")
    if choices.delimiter is not None and (len(choices.delimiter) != 1 or choices.delimiter in '"\r\n'):
        raise InputError("A delimiter is one character, and no quotation mark or line end.")
    if isinstance(paths, pd.DataFrame):
        paths = Pasted(
            paths.to_csv(index=any(paths.index.names), sep="\t", lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        )
        choices = replace(choices, delimiter="\t", header_row=1)
    given = [paths] if isinstance(paths, str | Path | Pasted) else paths
    known = {fold(question.name) for question in familiar.questions}
    new = [question for question, _ in whole_questions(declared) if fold(question.name) not in known]
    familiar = replace(familiar, questions=(*familiar.questions, *new))
    return reading.open_files([Path(p) if isinstance(p, str) else p for p in given], choices, familiar, progress)


def _familiar(services: Services) -> Familiar:
    with services.file.read() as tx:
        snapshot, corrections = tx.snapshot(), import_layouts.load(tx.db)
        former_labels = list_former_labels(tx.db, snapshot)
    questions = tuple(question for question, _ in whole_questions(snapshot.questions))
    return Familiar(questions, tuple(snapshot.worker_names), snapshot.items.index, corrections, former_labels)


def read_import(services: Services, paths: Paths, questions: Declared, choices: ImportChoices) -> Batch:
    """Read files with what the project knows: its questions, workers and items, and earlier corrections."""
    return read_batch(paths, None, questions, choices, familiar=_familiar(services))


def import_answers(services: Services, paths: Paths, questions: Declared = None, **options: Any) -> Imported:
    return import_files(services, paths, questions, _choices("answers", options))


def import_items(services: Services, paths: Paths, questions: Declared = None, **options: Any) -> Imported:
    return import_files(services, paths, questions, _choices("items", options))


def import_gold(services: Services, paths: Paths, questions: Declared = None, **options: Any) -> Imported:
    return import_files(services, paths, questions, _choices("gold", options))


def import_predictions(services: Services, paths: Paths, questions: Declared = None, **options: Any) -> Imported:
    """A model's values, with any scores or probabilities. It is named by `worker`, or else after its file."""
    return import_files(services, paths, questions, _choices("predictions", options))


def import_files(services: Services, paths: Paths, questions: Declared, choices: ImportChoices) -> Imported:
    batch = read_import(services, paths, questions, choices)
    with services.file.write() as tx:
        return import_batch(tx, batch)


def preview_import(
    services: Services, paths: Paths, kinds: Sequence[Question], choices: ImportChoices, progress: Progress
) -> ImportPreview:
    """Changes nothing. `kinds` apply to those of the questions that turn up. Where only that makes sense of
    the files, it proposes that each is one worker."""

    def planned(choices: ImportChoices) -> ImportPlan:
        batch = reading.to_batch(opened, choices, (), progress)
        with services.file.read() as tx:
            return plan_import(tx, replace(batch, hints={**batch.hints, **{q.name: q for q in kinds}}), progress)

    preview = ImportPreview(choices, [], [])
    try:
        opened = _opened(paths, choices, (), _familiar(services), progress)
        choices = opened.choices
        heads = [table.head(_PREVIEW_ROWS) for table in opened.tables]
        preview = ImportPreview(choices, heads, [key for key, _ in opened.files.items[:_PREVIEW_ROWS]])
        try:
            plan = planned(choices)
            if choices.worker_from or choices.worker or not plan.resolved.files_share_a_worker:
                return replace(preview, plan=plan)
            why = "The files name the same worker but give different answers, so each is taken as one worker."
        except NoWorker:
            if choices.worker_from:
                raise
            why = "No column names the worker, so the file's name is taken."
        choices = replace(choices, worker_from="sheet")
        opened.notes.append(why)
        plan = planned(choices)
        return replace(preview, choices=choices, plan=plan)
    except InputError as error:
        return replace(preview, problem=str(error))


def plan_import(tx: Transaction, batch: Batch, progress: Progress) -> ImportPlan:
    return ImportPlan(batch, tx.snapshot(), tx.db, progress)


def import_batch(tx: Transaction, batch: Batch, progress: Progress | None = None) -> Imported:
    """All or nothing. What is already there is not added again."""
    progress = progress or Progress()
    before, plan = tx.snapshot(), plan_import(tx, batch, progress)
    plan.resolved.stop_at_refusals()
    if plan.counts.changes_something:
        store_import(tx.db, plan, before, progress)
        same_questions = tuple(plan.resolved.questions) == before.questions
        tx.record(
            f"Import. {plan.counts}", plan.items_change or not same_questions or len(plan.predictions.entries) > 0
        )
    progress.update("Saving")
    return replace(plan.counts, notes=(*plan.counts.notes, *plan.resolved.skipped_notes))


@contextmanager
def removed_on_failure(project: Project) -> Iterator[None]:
    """For a project made just now: a refused first import leaves no file behind."""
    try:
        yield
    except BaseException:
        project.close()
        delete_file(project.path)
        raise
