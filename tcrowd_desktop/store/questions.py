"""Questions, their labels and their conditions."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, fields, replace
from typing import Literal

import numpy as np

from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Storage
from tcrowd_desktop.domain.questions import LabelGuide, Question, whole_questions
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.store.database import Database
from tcrowd_desktop.store.dependants import TASK_TABLE_NAMES

_PLAIN = [
    field.name for field in fields(Question) if field.name not in ("labels", "only_if", "options", "label_guides")
]
_COLUMNS = [*_PLAIN, "only_if", "options"]
_NO_GUIDE = LabelGuide()


def load(db: Database) -> tuple[Ints, tuple[Question, ...], tuple[Ints, ...]]:
    """Their ids, the questions, and each one's label ids."""
    ids, questions, label_ids, conditions = [], [], [], []
    sql = f"SELECT id, {', '.join(_COLUMNS)} FROM question ORDER BY coalesce(position, id)"
    for id_, *row, only_if, options in db.execute(sql).fetchall():
        sql = "SELECT id, name, definition, example, key FROM label WHERE question = ? ORDER BY position, id"
        labels = db.execute(sql, id_).fetchall()
        values = dict(zip(_PLAIN, row, strict=True))
        values |= {name: bool(values[name]) for name in ("fixed_labels", "optional")}
        guides = {label[1]: LabelGuide(*label[2:]) for label in labels if any(label[2:])}
        names = tuple(label[1] for label in labels)
        ids.append(id_)
        questions.append(Question(labels=names, options=json.loads(options), label_guides=guides, **values))
        label_ids.append(np.array([label[0] for label in labels], int))
        conditions.append(json.loads(only_if))
    if any(conditions):
        choices = _choices(questions, label_ids)
        questions = [replace(q, only_if=_named(own, choices)) for q, own in zip(questions, conditions, strict=True)]
    return np.array(ids, int), tuple(questions), tuple(label_ids)


def _choices(questions: Sequence[Question], label_ids: Sequence[Ints]) -> dict[int, tuple[str, str]]:
    """The question and label that a condition means by each label id. A ticked option is its part's last label."""
    choices: dict[int, tuple[str, str]] = {}
    for whole, places in whole_questions(questions):
        if whole is not questions[places[0]]:
            ids = [int(label_ids[place][-1]) for place in places]
        elif whole.codec.storage is Storage.LABEL:
            ids = label_ids[places[0]].tolist()
        else:
            continue
        choices |= {id_: (whole.name, label) for id_, label in zip(ids, whole.labels, strict=True)}
    return choices


def _named(condition: Iterable[int], choices: Mapping[int, tuple[str, str]]) -> dict[str, list[str]]:
    """Labels that have been deleted drop out of the condition, and a question with none left does too."""
    named: dict[str, list[str]] = {}
    for parent, label in filter(None, map(choices.get, dict.fromkeys(condition))):
        named.setdefault(parent, []).append(label)
    return named


def _condition_ids(db: Database, question: Question) -> list[int]:
    _, stored, label_ids = load(db)
    order = list(dict.fromkeys(each.whole_name for each in (*stored, question)))
    earlier = order[: order.index(question.whole_name)]
    ids = {(parent, fold(label)): id_ for id_, (parent, label) in _choices(stored, label_ids).items()}
    whose = f"The question {quoted(question.whole_name)}"
    for parent, labels in question.only_if.items():
        if parent not in earlier or all(name != parent for name, _ in ids):
            raise InputError(
                f"{whose} can depend only on an earlier question with a list of labels, and {quoted(parent)} is none."
            )
        for label in labels:
            if (parent, fold(label)) not in ids:
                raise InputError(f"{whose} depends on {quoted(label)}, which is not a label of {quoted(parent)}.")
    return [ids[parent, fold(label)] for parent, labels in question.only_if.items() for label in labels]


def put(db: Database, question: Question) -> None:
    """Add a question or rewrite the one of that name. Labels are added and reordered, never removed.
    A condition must name an earlier question, and labels of it."""
    condition = _condition_ids(db, question) if question.only_if else []
    id_ = db.value(
        f"""INSERT INTO question ({", ".join(_COLUMNS)}) VALUES ({", ".join("?" * len(_COLUMNS))})
            ON CONFLICT (name) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in _COLUMNS)}
            RETURNING id""",
        *(getattr(question, name) for name in _PLAIN),
        json.dumps(condition),
        json.dumps(dict(question.options), sort_keys=True),
    )
    guides = {label: astuple(guide) for label, guide in question.label_guides.items()}
    blank = astuple(_NO_GUIDE)
    db.execute_many(
        """INSERT INTO label (question, name, position, definition, example, key) VALUES (?, ?, ?, ?, ?, ?)
           ON CONFLICT (question, name) DO UPDATE SET position = excluded.position,
           definition = excluded.definition, example = excluded.example, key = excluded.key""",
        [(id_, label, position, *guides.get(label, blank)) for position, label in enumerate(question.labels)],
    )


def load_label_ids(db: Database, question: int) -> dict[str, int]:
    return dict(db.execute("SELECT name, id FROM label WHERE question = ?", question))


def rename(db: Database, table: Literal["question", "label"], names: Mapping[int, str]) -> None:
    """By id. Names may be swapped."""
    db.execute_many(f"UPDATE {table} SET name = CAST(id AS BLOB) WHERE id = ? AND name != ?", names.items())
    db.execute_many(f"UPDATE {table} SET name = ? WHERE id = ?", [(name, id_) for id_, name in names.items()])


def reorder(db: Database, names: Sequence[str]) -> None:
    """Put these questions in this order, in the places that they hold between them."""
    places = sorted(db.value("SELECT coalesce(position, id) FROM question WHERE name = ?", name) for name in names)
    db.execute_many("UPDATE question SET position = ? WHERE name = ?", zip(places, names, strict=True))


def remove(db: Database, question: int) -> None:
    """With all that was said about it."""
    for table in (*TASK_TABLE_NAMES, "document", "label"):
        db.execute(f"DELETE FROM {table} WHERE question = ?", question)
    db.execute("DELETE FROM question WHERE id = ?", question)
