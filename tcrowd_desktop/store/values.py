"""Values as the file holds them: a number, or the id of a label or of a document, or `NOT_APPLICABLE`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Ints, groups
from tcrowd_desktop.domain.encoding import parse
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Content, Storage, Stored
from tcrowd_desktop.domain.questions import NOT_APPLICABLE, NOT_APPLICABLE_TEXT, Question, whole_questions
from tcrowd_desktop.domain.values import assume_decimal_point
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.store import documents, questions
from tcrowd_desktop.store.database import Database


@dataclass(frozen=True, eq=False)
class StoredQuestion:
    """A question, with the ids that the file knows it and its labels by."""

    id: int
    question: Question
    label_ids: Ints


def stored_questions(db: Database) -> dict[str, StoredQuestion]:
    """By name, in order. "Tick all that apply" is there as its parts."""
    return {q.name: StoredQuestion(int(id_), q, labels) for id_, q, labels in zip(*questions.load(db), strict=True)}


def parse_values(
    asked: Mapping[str, StoredQuestion],
    values: Mapping[str, object],
    content: Content | None = None,
    is_typed: bool = False,
) -> dict[StoredQuestion, Stored]:
    """Values as people give them, by the name of a question or of a part, parsed for each stored question.
    `is_typed` is true for what a worker has typed, where `12.500` is ambiguous."""
    if not is_typed:
        values = {name: assume_decimal_point(value) for name, value in values.items()}
    stored, parsed = list(asked.values()), {}
    for name, value in values.items():
        if name in asked:
            parsed[asked[name]] = parse(asked[name].question, value, content)
            continue
        wholes = {each.name: (each, places) for each, places in whole_questions([s.question for s in stored])}
        if name not in wholes:
            raise InputError(f"This project has no question {quoted(name)}.")
        whole, places = wholes[name]
        parse(whole, value, content)  # a blank is refused, where `split` would read it as nothing ticked
        for place, part in zip(places, whole.codec.split(whole, value), strict=True):
            parsed[stored[place]] = parse(stored[place].question, part, content)
    return parsed


def to_file(db: Database, asked: StoredQuestion, parsed: Stored) -> float:
    """What the file stores for a value from `domain.encoding.parse`. It may add a document."""
    value, texts = (0.0, [parsed]) if isinstance(parsed, str) else (parsed, [])
    return float(_column_to_file(db, asked, np.array([value], float), texts)[0])


def arrays_to_file(db: Database, question: Ints, values: Floats, texts: Sequence[str] | np.ndarray = ()) -> Floats:
    """`to_file` for array values, each with its question's index. `texts` are the documents that they refer to."""
    asked, stored = list(stored_questions(db).values()), np.empty(len(values))
    for each, rows in zip(asked, groups(question, len(asked)), strict=True):
        stored[rows] = _column_to_file(db, each, values[rows], texts)
    return stored


def _column_to_file(db: Database, asked: StoredQuestion, values: Floats, texts: Sequence[str] | np.ndarray) -> Floats:
    stored, storage = values.astype(float), asked.question.codec.storage
    given = (values != NOT_APPLICABLE) & ~np.isnan(values)
    if storage is Storage.LABEL:
        stored[given] = asked.label_ids[values[given].astype(int)]
    elif storage is Storage.DOCUMENT:
        distinct, codes = np.unique(values[given].astype(int), return_inverse=True)
        own = documents.with_ids(asked.question, asked.label_ids, [texts[k] for k in distinct])
        stored[given] = np.array([documents.intern(db, asked.id, text) for text in own], float)[codes]
    return stored


def from_file(db: Database, asked: StoredQuestion, value: float) -> Stored:
    """The reverse of `to_file`."""
    storage = asked.question.codec.storage
    if value == NOT_APPLICABLE or storage is Storage.NUMBER:
        return value
    if storage is Storage.LABEL:
        return float(np.flatnonzero(asked.label_ids == value)[0])
    return documents.with_names(asked.question, asked.label_ids, [documents.text_of(db, int(value))])[0]


def exported(db: Database, asked: StoredQuestion, value: float) -> object:
    """A value in the file, as results give it to Python."""
    if value == NOT_APPLICABLE:
        return NOT_APPLICABLE_TEXT
    return asked.question.codec.export(asked.question, from_file(db, asked, value))
