"""How each answer's form was presented: with a suggestion or without, and the order of the compared fields."""

import numpy as np

from tcrowd_desktop.domain.arrays import Objects
from tcrowd_desktop.domain.batch import objects
from tcrowd_desktop.domain.comparison import COMPARE
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.exchange.guessing.vocabulary import SHOWN_FIELD_ORDER, WAS_SUGGESTED
from tcrowd_desktop.project.exporting.tables import Columns
from tcrowd_desktop.project.verbs.field_comparisons import load_field_orders
from tcrowd_desktop.store import marks
from tcrowd_desktop.store.database import Database


def load_presentation_columns(db: Database, snapshot: Snapshot) -> Columns:
    """One value per answer of `snapshot`."""
    suggested_ids, _ = marks.suggested_answers(db)
    return {
        WAS_SUGGESTED: np.isin(snapshot.answer_ids, suggested_ids),
        SHOWN_FIELD_ORDER: _load_answer_field_orders(db, snapshot),
    }


def _load_answer_field_orders(db: Database, snapshot: Snapshot) -> Objects:
    """Per answer: the names of the compared fields from left to right, or None where that order is unknown."""
    orders = np.full(len(snapshot.answer_ids), None, object)
    for question_id, question in zip(snapshot.question_ids.tolist(), snapshot.questions, strict=True):
        if any(option.name == COMPARE for option in question.codec.options):
            rows, question_orders = load_field_orders(db, snapshot, question_id)
            orders[rows] = objects(map(list, question_orders))
    return orders
