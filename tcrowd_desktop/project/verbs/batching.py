"""Batches: named sets of items, with a priority, a deadline and their own progress."""

import time
from dataclasses import replace
from datetime import date, datetime
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.assignment.bundles import sets_per_worker
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.table import Pairs
from tcrowd_desktop.domain.team import Role
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.selection import Items, selected_items
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.project.verbs.status import status_of
from tcrowd_desktop.store import batches

MOST_PRIORITY = 1_000_000
_DAY = 86_400
_PACE_DAYS = 7
_ITEMS_AT_ONCE = 10  # the most that a team finishes in one tick of the clock
_LONGEST_FORECAST_DAYS = 3_650


def list_batches(services: Services) -> pd.DataFrame:
    """One line per batch: batch, priority, deadline, items, finished_items, progress and finish_date.
    Items in no batch have a last line, with an empty name."""
    return batch_table(services.fits.infer())


def batch_table(analysis: Analysis) -> pd.DataFrame:
    """An item is finished once each task of it that applies is settled. Not for the window's thread."""
    snapshot, index = analysis.snapshot, analysis.table.tasks
    unsettled = index.grid(~analysis.context.settled & analysis.estimate.applies).sum(axis=1)
    size = len(snapshot.batches) + 1
    line = snapshot.items.batch % size  # the last one for no batch
    items = np.bincount(line, minlength=size)
    finished = np.bincount(line[unsettled == 0], minlength=size) * (index.n_questions > 0)
    left, rank = np.bincount(line, unsettled, size), snapshot.batch_ranks
    # Batches of one rank are worked on together, after all that rank higher.
    ahead = np.array([left[rank >= own].sum() for own in rank]) / max(left.sum(), 1)
    pace = answers_per_day(snapshot)
    days = ahead * status_of(analysis)["answers_needed"] / pace if pace and left.any() else np.full(size, np.nan)
    finish = np.where((left > 0) & (days < _LONGEST_FORECAST_DAYS), time.time() + days * _DAY, np.nan)
    table = pd.DataFrame(
        {
            "batch": [*(batch.name for batch in snapshot.batches), ""],
            "priority": [*(batch.priority for batch in snapshot.batches), 0],
            "deadline": _local([*(batch.deadline for batch in snapshot.batches), None]),
            "items": items,
            "finished_items": finished,
            "progress": finished / np.where(items, items, np.nan),
            "finish_date": _local(finish.tolist()).normalize(),
        }
    )
    return table if items[-1] else table.iloc[:-1]


def answers_per_day(snapshot: Snapshot) -> float:
    """The people's pace over the last seven days, or since their first answer in those days, but at least one day."""
    now = time.time()
    people = np.array([worker.role is not Role.MODEL for worker in snapshot.workers], bool)
    table = snapshot.answers
    rows = np.flatnonzero(people[table.worker] & (snapshot.time > now - _PACE_DAYS * _DAY) & (snapshot.time <= now))
    # Answers that were imported without their times all carry the moment of the import, which says nothing of pace.
    moments, counts = np.unique(snapshot.time[rows], return_counts=True)
    real = counts <= table.n_questions * _ITEMS_AT_ONCE
    rows = rows[np.isin(snapshot.time[rows], moments[real])]
    answers = sets_per_worker(table, Pairs(table.task[rows], table.worker[rows])).sum()
    return float(answers / max(float(now - moments[real].min(initial=now)) / _DAY, 1.0))


def _local(seconds: list[float | None]) -> pd.DatetimeIndex:
    return pd.DatetimeIndex([None if pd.isna(each) else datetime.fromtimestamp(each or 0) for each in seconds])


def move_to_batch(tx: Transaction, items: Items, batch: str | None) -> int:
    """A new name makes a new batch, and None takes the items out of theirs. Returns how many moved."""
    snapshot = tx.snapshot()
    ids = snapshot.items.ids[selected_items(snapshot, items)]
    if not len(ids):
        return 0
    name = None if batch is None else checked_batch_name(batch)
    if count := batches.move_items(tx.db, ids, None if name is None else batches.ensure(tx.db, name)):
        where = "out of their batch" if name is None else f"to the batch {name}"
        tx.record(f"Moved {counted(count, 'item')} {where}", new_epoch=True)
    return count


def edit_batch(tx: Transaction, batch: str, /, **values: Any) -> None:
    """Change any of `name`, `priority` (higher goes first) and `deadline` (a date, a time or None)."""
    for name in values.keys() - {"name", "priority", "deadline"}:
        raise InputError(f"{quoted(name)} is not one of name, priority and deadline.")
    snapshot = tx.snapshot()
    place = snapshot.batch_index(batch)
    if "name" in values:
        values["name"] = checked_batch_name(values["name"])
        if any(k != place and b.name.casefold() == values["name"].casefold() for k, b in enumerate(snapshot.batches)):
            raise InputError(f"There is already a batch named {quoted(values['name'])}.")
    priority = values.get("priority", 0)
    if not isinstance(priority, Integral) or abs(int(priority)) > MOST_PRIORITY:
        raise InputError(f"A priority must be a whole number from -{MOST_PRIORITY:,} to {MOST_PRIORITY:,}.")
    if values.get("deadline") is not None:
        values["deadline"] = _deadline(values["deadline"])
    if (new := replace(snapshot.batches[place], **values)) != snapshot.batches[place]:
        batches.update(tx.db, snapshot.batch_ids[place], new)
        tx.record(f"Edited the batch {new.name}")


def delete_batch(tx: Transaction, batch: str) -> None:
    """Its items stay, in no batch."""
    snapshot = tx.snapshot()
    batches.remove(tx.db, snapshot.batch_ids[snapshot.batch_index(batch)])
    tx.record(f"Deleted the batch {batch}", new_epoch=True)


def checked_batch_name(name: object) -> str:
    if not (text := str(name).strip()):
        raise InputError("A batch needs a name.")
    return text


def _deadline(given: object) -> float:
    """Unix seconds. A date means the end of that day, and a time without a zone is local."""
    try:
        if isinstance(given, str):
            given = datetime.fromisoformat(given.strip()) if ":" in given else date.fromisoformat(given.strip())
        if isinstance(given, date) and not isinstance(given, datetime):
            given = datetime(given.year, given.month, given.day, 23, 59)
        if isinstance(given, datetime) and 1971 <= given.year <= 2200:
            return datetime.timestamp(given)
    except ValueError:
        pass
    raise InputError(f"{quoted(given)} is no deadline; write it as 2030-12-31 or 2030-12-31 17:00.")
