"""What the file records about answers and decisions, beyond their values."""

import json
from collections.abc import Sequence
from functools import cache

from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.store.database import Database


def load_field_orders(db: Database, question_id: int) -> tuple[Ints, list[list[str]]]:
    """The ids of a question's answers whose compared fields were shuffled, and each one's fields from left to right."""
    sql = "SELECT id, field_order FROM answer WHERE question = ? AND field_order NOTNULL ORDER BY id"
    columns = db.array({"id": int, "order": object}, sql, question_id)
    return columns["id"], list(map(cache(json.loads), columns["order"]))


def store_field_order(db: Database, item: int, question: int, worker: int, field_names: Sequence[str]) -> None:
    """For the current answer, unless it has an order already."""
    sql = "UPDATE answer SET field_order = ? WHERE item = ? AND question = ? AND worker = ? AND field_order ISNULL"
    db.execute(sql, json.dumps(list(field_names)), item, question, worker)


def suggested_answers(db: Database) -> tuple[Ints, Ints]:
    """The ids of the answers whose field started filled in, and of those among them that were left as suggested."""
    sql = """SELECT a.id, EXISTS (
                 SELECT 1 FROM suggestion s WHERE (s.item, s.question, s.value) = (a.item, a.question, a.value))
             FROM answer a WHERE a.suggested"""
    found = db.array({"id": int, "accepted": int}, sql)
    return found["id"], found["id"][found["accepted"] > 0]


def explanations(db: Database) -> list[tuple[int, int, str]]:
    """The item, the question and the operator's words, for each decision that has some."""
    return db.execute(
        "SELECT item, question, explanation FROM known WHERE explanation != '' AND NOT is_gold"
    ).fetchall()
