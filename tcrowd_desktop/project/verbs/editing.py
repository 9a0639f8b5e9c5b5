"""Changing the questions, items and settings."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np

from tcrowd_desktop.assignment.policies import policy_named
from tcrowd_desktop.domain.arrays import Bools
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.limits import check_size
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.setting_rules import checked_setting
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.inference.methods import method_named
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.verbs.hiding import find_leaking_new_fields, hide_fields, hide_for_question
from tcrowd_desktop.project.verbs.text_edits import edit_content
from tcrowd_desktop.store import items, questions, state


def add_question(tx: Transaction, question: Question) -> None:
    check_labels(question)
    snapshot, parts = tx.snapshot(), question.codec.parts(question)
    check_question_names(snapshot.questions, question.name, parts)
    check_size(snapshot.table.n_items, len(snapshot.questions) + len(parts))
    for part in parts:
        questions.put(tx.db, part)
    tx.record(f"Added the question {question.name}{hide_for_question(tx.db, snapshot, question)}", new_epoch=True)


def add_items(tx: Transaction, content: Mapping[Any, Mapping[str, str]]) -> None:
    """Add items by key, or fill in those that exist. The field `group` is the item's group."""
    keyed = {str(key): dict(fields) for key, fields in content.items()}
    if not all(map(str.strip, keyed)):
        raise InputError("An item needs a key.")
    snapshot = tx.snapshot()
    keys = np.fromiter(keyed, object, len(keyed))
    indices = snapshot.items.index.get_indexer(keys)
    new = keys[indices < 0]
    check_size(snapshot.table.n_items + len(new), len(snapshot.questions))
    leaking_fields = find_leaking_new_fields(snapshot, list(keyed.values()))
    with edit_content(tx.db, snapshot.items.ids[indices[indices >= 0]]):
        items.add(tx.db, new)
        items.describe(
            tx.db, ((key, metadata.pop("group", None), metadata) for key, metadata in keyed.items() if metadata)
        )
        suffix = hide_fields(tx.db, leaking_fields)
    action = f"{'Added' if len(new) else 'Filled in'} {counted(len(new) or len(keyed), 'item')}"
    tx.record(action + suffix, new_epoch=True)


def add_texts(tx: Transaction, texts: Iterable[str], group: str = "") -> list[str]:
    """One new item for each text that is not blank. Returns their keys: item-1, item-2 and so on."""
    wanted = [text.strip() for text in texts if text.strip()]
    if not wanted:
        raise InputError("There is no text to add.")
    taken = tx.snapshot().items.index
    free = (key for number in count(len(taken) + 1) if (key := f"item-{number}") not in taken)
    content = {key: {"text": text, "group": group.strip()} for text, key in zip(wanted, free, strict=False)}
    add_items(tx, content)
    tx.record(f"Added {counted(len(wanted), 'item')}")
    return list(content)


def configure(tx: Transaction, **values: Any) -> None:
    """Change any fields of `Settings`."""
    values = {name: checked_setting(name, value) for name, value in values.items()}
    current = tx.snapshot().settings
    values = {name: value for name, value in values.items() if value != getattr(current, name)}
    method_named(values.get("method"))
    policy_named(values.get("policy"))
    if values:
        state.put_settings(tx.db, values)
        tx.record(f"Changed the {', '.join(values).replace('_', ' ')}")


def search_items(tx: Transaction, text: str) -> Bools:
    """Per item: whether its key, group or content holds `text`."""
    return np.isin(tx.snapshot().items.ids, items.search(tx.db, text))


def check_labels(question: Question) -> None:
    whose, least = f"The question {quoted(question.name)}", question.codec.least_labels
    if least is not None and len(set(map(fold, question.labels)) - {""}) < max(len(question.labels), least):
        raise InputError(f"{whose} needs {'two' if least > 1 else 'one'} or more labels, all different and none blank.")
    for label in question.label_guides.keys() - set(question.labels):
        raise InputError(f"{whose} has a guide for {quoted(label)}, which is not one of its labels.")
    keys = [guide.key.casefold() for guide in question.label_guides.values() if guide.key]
    if len(set(keys)) < len(keys) or not all(len(key) == 1 and key.isalnum() for key in keys):
        raise InputError(f"{whose} needs a different letter or digit as each label's key.")


def check_question_names(others: Iterable[Question], name: str, parts: Sequence[Question]) -> None:
    """That no other question has the name of this one, or of one of its stored `parts`."""
    taken = {fold(each) for other in others for each in (other.name, other.whole_name)}
    for wanted in (name, *(part.name for part in parts)):
        if fold(wanted) in taken:
            raise InputError(f"There is already a question named {quoted(wanted)}.")
