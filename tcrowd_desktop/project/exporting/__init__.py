"""Taking tables out of a project."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.domain.arrays import Bools
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange.limits import MAX_CELL_LENGTH
from tcrowd_desktop.exchange.packet import is_packet
from tcrowd_desktop.exchange.writing import LongTable, Table, check_format, write_csv, write_table, write_training
from tcrowd_desktop.project.exporting import tables, training
from tcrowd_desktop.project.exporting.annotations import FORMATS, export_annotations
from tcrowd_desktop.project.exporting.label_studio import config_path, write_label_studio
from tcrowd_desktop.project.exporting.presentation import load_presentation_columns
from tcrowd_desktop.project.exporting.splits import SPLITS, SplitOptions, assign_splits
from tcrowd_desktop.project.exporting.tables import Content
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.selection import Items, selected_tasks
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.project.verbs.media import media_folders
from tcrowd_desktop.project.verbs.reporting import list_workers
from tcrowd_desktop.project.verbs.undoing import history
from tcrowd_desktop.store import answers, fields, provenance
from tcrowd_desktop.store.items import content_of

__all__ = ["Selection", "config_path", "write_csv", "write_table"]

type Selection = Items | None
_EXCEL_CELL = 30_000  # characters, with room for those that Excel counts twice
_OF_RESULTS = ("results", "probabilities")
_OF_PROJECT = ("workers", "history")
_WHAT = (*_OF_RESULTS, "training", "answers", *_OF_PROJECT, *FORMATS)


def results(
    services: Services,
    wide: bool = False,
    settled_only: bool = False,
    progress: Progress | None = None,
    *,
    batch: str | None = None,
    items: Selection = None,
) -> pd.DataFrame:
    """One line per task or, if `wide`, per item."""
    table = tables.wide_results if wide else tables.long_results
    return table(*_concluded(services, settled_only, batch, items, progress))


def probabilities(
    services: Services,
    wide: bool = False,
    settled_only: bool = False,
    progress: Progress | None = None,
    *,
    batch: str | None = None,
    items: Selection = None,
) -> pd.DataFrame:
    """Soft labels: one line per task and label or, if `wide`, per item."""
    return tables.probabilities(*_concluded(services, settled_only, batch, items, progress), wide)


def training_data(
    services: Services,
    columns: Sequence[str] | None = None,
    split: Sequence[float] | None = None,
    seed: int = 0,
    group_by: str = "group",
    settled_only: bool = True,
    progress: Progress | None = None,
    *,
    batch: str | None = None,
    items: Selection = None,
) -> pd.DataFrame:
    """A line for each item whose chosen questions are all settled or, without `settled_only`, all have a result.
    `split` gives the shares for training, validation and test; items with one value of `group_by` stay together."""
    concluded = _concluded(services, settled_only, batch, items, progress)
    return training.training_table(
        *concluded, [columns] if isinstance(columns, str) else columns, SplitOptions(split, seed, group_by)
    )


def training_columns(tx: Transaction) -> dict[str, bool]:
    """The columns that a training export can have, each with whether it has it by default."""
    return training.training_columns(tx.snapshot(), fields.names(tx.db))


def list_answers(tx: Transaction) -> pd.DataFrame:
    snapshot = tx.snapshot()
    return tables.answer_columns(snapshot, answers.notes(tx.db) | load_presentation_columns(tx.db, snapshot))


def _scope(snapshot: Snapshot, batch: str | None, items: Selection) -> Bools:
    """Per task."""
    table = snapshot.answers
    wanted = np.ones(table.n_tasks, bool)
    if items is not None:
        wanted = np.isin(np.arange(table.n_tasks), selected_tasks(snapshot, items))
    return (
        wanted
        if batch is None
        else wanted & table.tasks.from_items(snapshot.items.batch == snapshot.batch_index(batch))
    )


def _concluded(
    services: Services, settled_only: bool, batch: str | None, items: Selection, progress: Progress | None
) -> tuple[Analysis, Content, Bools]:
    """The result, the content of its items, and the tasks that are wanted."""
    progress = progress or Progress()
    analysis = services.fits.infer(progress)
    progress.update("Collecting the results")  # a cancelled run must not be written as if it were whole
    wanted = _scope(analysis.snapshot, batch, items)
    with services.file.read() as tx:
        content = content_of(tx.db, analysis.snapshot.items.ids)
    return analysis, content, wanted & tables.settled_tasks(analysis) if settled_only else wanted


def export(
    services: Services,
    path: str | Path,
    what: str = "results",
    wide: bool = False,
    settled_only: bool | None = None,
    progress: Progress | None = None,
    *,
    batch: str | None = None,
    items: Selection = None,
    question: str | None = None,
    columns: Sequence[str] | None = None,
    split: Sequence[float] | None = None,
    seed: int = 0,
    group_by: str = "group",
) -> int:
    """Write `what` in the format that the extension names; results or answers as `.json` are Label Studio's.
    `batch` and `items` limit it. `settled_only` defaults to True for training data, and to False otherwise.
    Returns the number of lines or items."""
    settled_only = what == "training" if settled_only is None else settled_only
    path, progress, home = Path(path), progress or Progress(), services.file.path.parent
    _check_options(
        what, wide, settled_only, batch is not None or items is not None, columns is not None, split is not None
    )
    if path.exists() and path.samefile(services.file.path):
        raise InputError(f"{path.name} is the project itself; choose another name.")
    if is_packet(path):
        raise InputError(f"{path.name} is a worker's packet, and would be overwritten; choose another name.")
    with services.file.read() as tx:
        allowed_directories = tuple(media_folders(tx))
    if what in FORMATS:
        analysis, content, task_mask = _concluded(services, settled_only, batch, items, progress)
        split_items = partial(assign_splits, analysis.snapshot, content, SplitOptions(split, seed, group_by))
        return export_annotations(
            analysis, task_mask, home, allowed_directories, path, what, question, progress, split_items
        )
    if question is not None:
        raise InputError(f"Only {', '.join(FORMATS)} hold a single question.")
    if what == "training":
        found = training_data(
            services, columns, split, seed, group_by, settled_only, progress, batch=batch, items=items
        )
        if settled_only and not len(found):
            raise InputError(
                "None of these items is finished. To export results that are not settled, turn off "
                '"Settled tasks only" (--no-settled).'
            )
        write_training(found, path, SPLITS, progress)
        return len(found)
    if check_format(path) == ".json" and what in ("results", "answers"):
        if wide:
            raise InputError("A .json file of results is Label Studio's; for a line per item, use .jsonl.")
        analysis, content, task_mask = _concluded(services, settled_only, batch, items, progress)
        with services.file.read() as tx:
            presentation = load_presentation_columns(tx.db, analysis.snapshot)
        return write_label_studio(path, analysis, content, task_mask, presentation, home, allowed_directories, progress)
    progress.update(f"Collecting the {what}")
    table: Table
    if what in _OF_RESULTS:
        make = results if what == "results" else probabilities
        table = make(services, wide, settled_only, progress, batch=batch, items=items)
    elif what == "workers":
        table = list_workers(services)
    else:
        longest_cell = _EXCEL_CELL if path.suffix.lower() == ".xlsx" else MAX_CELL_LENGTH
        with services.file.read() as tx:
            table = history(tx) if what == "history" else _full_answers(tx, batch, items, longest_cell)
    write_table(table, path, progress)
    return len(table)


def _check_options(
    what: str, wide: bool, settled_only: bool, limited: bool, has_columns: bool, has_split: bool
) -> None:
    if what not in _WHAT:
        raise InputError(f"{quoted(what)} cannot be exported; choose one of {', '.join(_WHAT)}.")
    if (wide and what not in _OF_RESULTS) or (settled_only and what in ("answers", *_OF_PROJECT)):
        raise InputError(f"Only {' and '.join(_OF_RESULTS)} can be wide or limited to settled tasks.")
    if limited and what in _OF_PROJECT:
        raise InputError(f"The export of the {what} covers the whole project, not a batch or some items.")
    if has_columns and what != "training":
        raise InputError("Only a training export has a choice of columns (--what training).")
    if has_split and what != "training" and not (what in FORMATS and FORMATS[what].has_splits):
        raise InputError("Only a training export and a YOLO export have a split (--what training, --what yolo).")


def _full_answers(tx: Transaction, batch: str | None, items: Selection, longest_cell: int) -> LongTable:
    snapshot = tx.snapshot()
    skips, content = provenance.skips(tx.db), content_of(tx.db, snapshot.items.ids)
    wanted = _scope(snapshot, batch, items)
    notes = answers.notes(tx.db) | load_presentation_columns(tx.db, snapshot)
    return tables.full_answers(snapshot, notes, skips, content, wanted, longest_cell)
