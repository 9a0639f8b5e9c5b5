"""Questions that compare fields: the order that each worker saw, and win rates."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.flags.screen import Choices
from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.analytics.win_rates import WinRates, decided_items, groupings
from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.domain.comparison import COMPARE, compared_fields
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.store import fields, items, marks
from tcrowd_desktop.store.database import Database


def _compared(services: Services, snapshot: Snapshot) -> dict[int, list[str]]:
    """By question, the two or more fields that it compares."""
    asked = [q for q, question in enumerate(snapshot.questions) if question.options.get(COMPARE)]
    with services.file.read() as tx:
        names = fields.names(tx.db) if asked else []
    return {q: found for q in asked if len(found := compared_fields(snapshot.questions[q], names)) > 1}


def load_field_orders(db: Database, snapshot: Snapshot, question_id: int) -> tuple[Ints, list[list[str]]]:
    """The rows of a question's answers whose compared fields were shuffled, with those fields from left to right."""
    answer_ids, orders = marks.load_field_orders(db, question_id)
    _, rows, indices = np.intersect1d(snapshot.answer_ids, answer_ids, assume_unique=True, return_indices=True)
    return rows, [orders[index] for index in indices]


def shown_choices(services: Services, snapshot: Snapshot) -> dict[int, Choices]:
    """Only the answers that were given with all of the fields that the question compares today."""
    table, choices = snapshot.answers, {}
    for q, compared in _compared(services, snapshot).items():
        with services.file.read() as tx:
            rows, orders = load_field_orders(tx.db, snapshot, int(snapshot.question_ids[q]))
        names = dict(enumerate(table.questions[q].labels))
        positions = [
            order.index(names[value]) if names.get(value) in order and set(order) == set(compared) else -1
            for value, order in zip(table.value[rows].tolist(), orders, strict=True)
        ]
        position = np.array(positions, int)
        choices[q] = Choices(rows[position >= 0], position[position >= 0], compared)
    return choices


def comparisons(services: Services) -> dict[str, dict[str, tuple[str, ...]]]:
    """The questions that compare fields, each with what its win rates can be given by, and the fields behind that."""
    snapshot = services.file.snapshot()
    found = _compared(services, snapshot)
    with services.file.read() as tx:
        present = fields.names(tx.db) if found else []
    hidden = [field.name for field in snapshot.fields if not field.visible and field.name in present]
    return {
        snapshot.questions[q].name: groupings(compared, [name for name in hidden if name not in compared])
        for q, compared in found.items()
    }


def find_win_rates(services: Services, analysis: Analysis, question: str, by: str | Sequence[str] = ()) -> WinRates:
    snapshot = analysis.snapshot
    q = snapshot.question_index(question)
    if not (compared := _compared(services, snapshot).get(q)):
        raise InputError(f"The question {quoted(question)} does not compare fields of the items.")
    with services.file.read() as tx:
        others = [name for name in fields.names(tx.db) if name not in compared]
        content = items.content_of(tx.db, snapshot.items.ids[decided_items(analysis, q)])
    names = groupings(compared, others).get(by, (by,)) if isinstance(by, str) else tuple(by)
    for name in set(names) - set(others):
        raise InputError(f"The items have no field {quoted(name)} to give win rates by.")
    if len(names) not in (0, 1, len(compared)):
        raise InputError(f"Give win rates by one field, or by one for each of {', '.join(map(quoted, compared))}.")
    return WinRates(analysis, q, compared, names, content)


def win_rates(services: Services, question: str, by: str | Sequence[str] = ()) -> pd.DataFrame:
    """`by` is a field, one field for each compared one, or the name that such fields share."""
    return find_win_rates(services, services.fits.infer(), question, by).frame
