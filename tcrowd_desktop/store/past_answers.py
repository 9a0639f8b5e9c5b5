"""Answers that were corrected or asked for again. Items, questions and workers are ids here."""

from functools import cache
from typing import NamedTuple

import numpy as np

from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.store.database import Database, id_list
from tcrowd_desktop.store.values import StoredQuestion, exported, stored_questions

ASKED_AGAIN = "asked again"
_COLUMNS = "item, question, worker, value, time, seconds, origin, comment, suggested"
_CHOSEN = "FROM answer WHERE id IN (SELECT value FROM json_each(:ids))"


def set_aside(db: Database, answers: Ints) -> None:
    """Move answers, by id, to the history. Their tasks leave open hand-outs, which would else ask for them anew."""
    ids = id_list(answers)
    db.execute(
        """DELETE FROM handout_task WHERE id IN (
            SELECT t.id FROM handout h CROSS JOIN handout_task t ON t.handout = h.id CROSS JOIN answer a
            ON (a.item, a.question, a.worker) = (t.item, t.question, h.worker)
            WHERE h.state = 'open' AND +a.id IN (SELECT value FROM json_each(:ids)))""",
        ids=ids,
    )
    db.execute(
        f"""INSERT INTO past_answer (answer, {_COLUMNS}, why, version, newest_handout)
            SELECT id, {_COLUMNS}, :why, :version, (SELECT ifnull(max(id), 0) FROM handout) {_CHOSEN}""",
        ids=ids,
        why=ASKED_AGAIN,
        version=_draw_version(db),
    )
    db.execute(f"DELETE {_CHOSEN}", ids=ids)


def _draw_version(db: Database) -> int:
    """Consume one answer id, so that the result is above every earlier version and below every later answer's id."""
    db.execute("UPDATE sqlite_sequence SET seq = seq + 1 WHERE name = 'answer'")
    return db.value("SELECT seq FROM sqlite_sequence WHERE name = 'answer'")


class SetAsideAnswer(NamedTuple):
    answer_id: int
    value: float
    version: int  # above that of every form that was made before the answer was set aside
    newest_handout: int  # at that moment


def find_set_aside(db: Database, item: int, worker: int) -> dict[int, SetAsideAnswer]:
    """By question, the worker's answer that was set aside last. A row from format version 2 lacks the last two
    columns, so the answer's own id and the hand-out that asked again stand in for them."""
    rows = db.execute(
        """SELECT question, answer, value, ifnull(version, answer) AS version, ifnull(newest_handout, (
               SELECT ifnull(max(h.id) - 1, 0) FROM handout_task t CROSS JOIN handout h ON h.id = t.handout
               WHERE (t.item, t.question, h.worker) = (p.item, p.question, p.worker) AND h.asks_again))
           FROM past_answer p WHERE item = ? AND worker = ? AND why = ? ORDER BY 4""",
        *(item, worker, ASKED_AGAIN),
    )
    return {question: SetAsideAnswer(*columns) for question, *columns in rows}


def asked_again(db: Database) -> set[tuple[int, int, int, float | str]]:
    """The (item, question, worker, value or kept text) of every answer that the operator set aside."""
    sql = "SELECT item, question, worker, ifnull(text, value) FROM past_answer WHERE why = ?"
    return set(db.execute(sql, ASKED_AGAIN))


def exported_or_text(db: Database, asked: StoredQuestion, value: float | str | None) -> object:
    """A past answer's value as results give it, or the text that it was kept as."""
    return exported(db, asked, value) if isinstance(value, float) else value


def listing(db: Database, containing: str, most: int) -> dict[str, np.ndarray]:
    """The most recently replaced answers that match, each with the value that stands now."""
    found = db.array(
        {"time": float, **dict.fromkeys(("worker", "item", "question", "value", "now", "comment", "why"), object)},
        """SELECT p.time, w.name, i.key, q.name, ifnull(p.text, p.value), a.value, p.comment, p.why
           FROM past_answer p CROSS JOIN worker w ON w.id = p.worker CROSS JOIN item i ON i.id = p.item
           CROSS JOIN question q ON q.id = p.question
           LEFT JOIN answer a ON (a.item, a.question, a.worker) = (p.item, p.question, p.worker)
           WHERE :text = '' OR holds(w.name || ' ' || i.key || ' ' || q.name, :text) ORDER BY p.id DESC LIMIT :most""",
        text=containing,
        most=most,
    )
    asked = stored_questions(db)

    @cache
    def readable(question: str, value: float | str | None) -> object:
        return exported_or_text(db, asked[question], value)

    for name in ("value", "now"):
        found[name] = np.fromiter(map(readable, found["question"], found[name], strict=True), object, len(found[name]))
    return found
