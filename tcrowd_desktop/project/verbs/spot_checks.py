"""Spot checks: the operator gives the true value of tasks that are drawn at random, without seeing their estimates."""

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.domain.arrays import Ints, no_ints
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.questions import whole_questions
from tcrowd_desktop.domain.sampling import drawable
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.project.verbs.reviewing import file_values
from tcrowd_desktop.store import answers

USUAL_MARGIN = 0.05


def next_checks(analysis: Analysis, count: int, question: str | None = None) -> pd.DataFrame:
    """The next `count` tasks to check of one question, or of each, as item and question. An item's stand together."""
    snapshot, table = analysis.snapshot, analysis.table
    waiting = drawable(table) & analysis.estimate.applies
    waiting[table.spot_checks.task] = waiting[snapshot.unchecked_tasks] = False
    asked = whole_questions(table.questions) if question is None else [snapshot.whole_question(question)]
    order, grid = snapshot.items.random_order, table.tasks.grid(waiting)
    places: list[Ints] = [np.flatnonzero(grid[:, parts].any(axis=1)[order])[:count] for _, parts in asked]
    names = np.repeat(np.array([whole.name for whole, _ in asked], object), [*map(len, places)])
    place = np.concatenate([no_ints(), *places])
    rows = np.argsort(place, kind="stable")
    item_indices: Ints = order[place[rows]]
    return pd.DataFrame({"item": snapshot.items.keys[item_indices], "question": names[rows]})


def draw_spot_checks(services: Services, count: int, question: str | None = None) -> pd.DataFrame:
    """The next `count` tasks to check of one question, or of each. They stay the same until they are done."""
    if count < 1:
        raise InputError("The number of spot checks must be at least 1.")
    return next_checks(services.fits.latest(), count, question)


def spot_check(tx: Transaction, item: object, question: str, value: object) -> None:
    """Give the true value of a task that was drawn, or None if it cannot be told. The value also fixes the task.
    A task that was not drawn is fixed too, but does not count toward the accuracy."""
    snapshot = tx.snapshot()
    item_id, parts = snapshot.items.ids[snapshot.item_index(item)], snapshot.whole_question(question)[1]
    unknown = [(item_id, snapshot.question_ids[q], None) for q in parts]
    answers.put_spot_checks(tx.db, unknown if value is None else file_values(tx, item, question, value))
    tx.record(f"Spot-checked {question} of the item {item}")


def accuracy(services: Services, margin: float = USUAL_MARGIN) -> pd.DataFrame:
    """Per question: the share of results that are right (value, low, high), n_checks, and the more_checks that would
    bring each end of the interval within `margin`."""
    if not 0 < margin < 1:
        raise InputError("The margin is a share above 0 and below 1, such as 0.05.")
    analysis = services.fits.infer()
    more = [measured.more_checks(margin) for measured in analysis.accuracies.values()]
    return analysis.accuracy.assign(more_checks=more)
