"""Spans are offsets into one of an item's texts, so that text must stay the same, and stay the one that they refer to.
Boxes must stay on their picture field too, but its path may change."""

import hashlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Content
from tcrowd_desktop.domain.layout import visible_fields
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.store import dependants, fields, items, links, questions
from tcrowd_desktop.store.database import Database
from tcrowd_desktop.store.dependants import Source, ValueRow
from tcrowd_desktop.store.values import StoredQuestion, from_file, stored_questions


class MarkConflict(InputError):
    """A change would alter what a stored span or box refers to."""

    def __init__(self, field: str, key: str, question: str, is_removed: bool) -> None:
        self.cause = f"answers to {quoted(question)} mark places in the field {quoted(field)} of the item {quoted(key)}"
        rule = "must stay visible" if is_removed else "cannot change"
        advice = "" if is_removed else " Add the new text as a new item."
        reason = f"in the item {quoted(key)}, answers to {quoted(question)} mark places in it"
        super().__init__(f"The field {quoted(field)} {rule}: {reason}.{advice}")


class MarkTarget(NamedTuple):
    """What the values of one task refer to."""

    field: str
    text: str | None  # empty for a picture, and None if workers see no such field


@dataclass(frozen=True)
class _Marks:
    """One question's values before a change."""

    stored: StoredQuestion
    rows: set[ValueRow]
    targets: dict[int, MarkTarget]  # by item id


def find_target(question: Question, content: Content) -> MarkTarget:
    field = question.codec.marked_field(question, content)
    return MarkTarget(field, content.get(field) if question.codec.marks_text or field not in content else "")


def compute_fingerprint(target: MarkTarget) -> str:
    """The page returns it with an answer, which tells the text that the worker saw."""
    text = target.text or ""
    digest = hashlib.blake2b(f"{target.field}\0{text}".encode(errors="replace"), digest_size=8)
    return f"{len(text)}:{digest.hexdigest()}"


def matches_fingerprint(target: MarkTarget, fingerprint: str) -> bool:
    """Text that has been appended since moves no offset."""
    length = fingerprint.partition(":")[0][:12]
    prefix = (target.text or "")[: int(length) if length.isdecimal() else 0]
    return compute_fingerprint(MarkTarget(target.field, prefix)) == fingerprint


@contextmanager
def preserve_marks(db: Database, item_ids: Ints | None = None) -> Iterator[None]:
    """Wrap every change to the items' content, the layout or a question's options, with the `item_ids` that it can
    affect. It raises `MarkConflict` if a value that outlasts the block would refer to something else. A model's value
    is withdrawn instead, and a question that marks "the first text" is given that field's name where this suffices."""
    marking_questions = [stored for stored in stored_questions(db).values() if stored.question.field_option]
    marks_before = [_read_marks(db, stored, item_ids) for stored in marking_questions]
    yield
    questions_by_id = {stored.id: stored for stored in stored_questions(db).values()} if marks_before else {}
    for marks in marks_before:
        if stored := questions_by_id.get(marks.stored.id):
            _verify_marks(db, marks, stored)


def check_hiding(db: Database, names: Collection[str]) -> None:
    """Without the field that it marks, a question can be neither answered nor exported."""
    for question in (stored.question for stored in stored_questions(db).values()):
        if (option := question.field_option) and (name := question.option(option)) in names:
            raise InputError(
                f"The field {quoted(name)} must stay visible: the question {quoted(question.name)} marks it."
            )


def _read_marks(db: Database, stored: StoredQuestion, item_ids: Ints | None) -> _Marks:
    rows = dependants.list_value_rows(db, stored.id, item_ids)
    contents = _read_visible_contents(db, {row.item for row in rows})
    targets = {item: find_target(stored.question, content) for item, content in contents.items()}
    return _Marks(stored, rows, {item: target for item, target in targets.items() if target.text is not None})


def _read_visible_contents(db: Database, item_ids: Collection[int]) -> dict[int, Content]:
    layout, contents = fields.load(db), items.content_of(db, np.fromiter(item_ids, int))
    return {item: visible_fields(layout, content) for item, content in zip(item_ids, contents, strict=True)}


def _verify_marks(db: Database, before: _Marks, stored: StoredQuestion) -> None:
    contents = _read_visible_contents(db, before.targets)
    question = _pin_field(db, before, stored, contents)
    targets = {item: find_target(question, content) for item, content in contents.items()}
    changed_items = np.array([item for item, target in targets.items() if target != before.targets[item]], int)
    for row in sorted(before.rows & dependants.list_value_rows(db, stored.id, changed_items)):
        old, new = before.targets[row.item], targets[row.item]
        if _differs_only_at_end(old, new) and _fits_content(
            question, from_file(db, stored, row.value), contents[row.item]
        ):
            continue
        if row.source is not Source.MODEL:
            raise MarkConflict(old.field, links.item_key(db, row.item) or "", question.name, new.text is None)
        dependants.delete_value_row(db, row)


def _pin_field(db: Database, before: _Marks, stored: StoredQuestion, contents: Mapping[int, Content]) -> Question:
    """If the default field of the marked items has become another one, store the former one's name in the question."""
    question, option = stored.question, stored.question.field_option or ""
    if question.option(option) or before.stored.question.option(option):
        return question
    if all(find_target(question, contents[item]).field == old.field for item, old in before.targets.items()):
        return question
    names = {target.field for target in (_read_marks(db, stored, None).targets | before.targets).values()}
    if len(names) == 1:
        question = replace(question, options={**question.options, option: names.pop()})
        questions.put(db, question)
    return question


def _differs_only_at_end(old: MarkTarget, new: MarkTarget) -> bool:
    if old.field != new.field or not new.text:
        return False
    return new.text.startswith(old.text or "") or (old.text or "").startswith(new.text)


def _fits_content(question: Question, value: object, content: Content) -> bool:
    try:
        question.codec.check_fit(question, value, content)
    except InputError:
        return False
    return True
