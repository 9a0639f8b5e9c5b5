"""Values that are no single number, such as texts and lists of boxes.

A document never changes, and names each label by its id, so that renaming a label and undoing that touch no answer.
"""

import zlib
from collections.abc import Mapping, Sequence

from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.store.database import Database

HAS_LABEL = "instr({document}.text, '#' || {label}.id || '#')"  # as `_token` writes it


def _token(label: int) -> str:
    return f"#{label}#"


def with_ids(question: Question, label_ids: Ints, texts: Sequence[str]) -> list[str]:
    return _relabelled(question, texts, dict(zip(question.labels, map(_token, label_ids), strict=True)))


def with_names(question: Question, label_ids: Ints, texts: Sequence[str]) -> list[str]:
    return _relabelled(question, texts, dict(zip(map(_token, label_ids), question.labels, strict=True)))


def _relabelled(question: Question, texts: Sequence[str], labels: Mapping[str, str | None]) -> list[str]:
    return [question.codec.relabel(text, labels) for text in texts] if labels else list(texts)


def intern(db: Database, question: int, text: str) -> int:
    """The id of the document with this text, which is added if it is new."""
    row = (question, zlib.crc32(text.encode()), text)
    found = db.value("SELECT id FROM document WHERE question = ? AND checksum = ? AND text = ?", *row)
    return found or db.value("INSERT INTO document (question, checksum, text) VALUES (?, ?, ?) RETURNING id", *row)


def text_of(db: Database, document: int) -> str:
    return db.value("SELECT text FROM document WHERE id = ?", document)


def with_label(db: Database, question: int, label: int) -> dict[int, str]:
    """The texts of the documents that have this label, by id."""
    return dict(
        db.execute("SELECT id, text FROM document WHERE question = ? AND instr(text, ?)", question, _token(label))
    )


def replace_labels(db: Database, id_: int, question: Question, labels: Mapping[int, int | None]) -> dict[int, int]:
    """Swap each document that has one of these labels for one with its successor, or without it where that is None.
    Returns the new document for each old one."""
    tokens = {_token(old): None if new is None else _token(new) for old, new in labels.items()}
    going = {old: text for label in labels for old, text in with_label(db, id_, label).items()}
    texts = _relabelled(question, list(going.values()), tokens)
    successors = {old: intern(db, id_, text) for old, text in zip(going, texts, strict=True)}
    db.execute_many("DELETE FROM document WHERE id = ?", zip(going))
    return successors
