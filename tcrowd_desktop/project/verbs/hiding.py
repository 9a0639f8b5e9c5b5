"""Hiding the items' fields that would give a question's answer away, and keeping them hidden through undo."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from tcrowd_desktop.domain.comparison import compared_fields
from tcrowd_desktop.domain.kinds import Content
from tcrowd_desktop.domain.layout import FieldLayout, complete
from tcrowd_desktop.domain.questions import Question, whole_questions
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange.guessing.leaks import may_leak_answer, names_a_solution, telling_fields
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.store import fields, items, questions
from tcrowd_desktop.store.database import Database
from tcrowd_desktop.store.schema import INSERTED, UPDATED
from tcrowd_desktop.store.undo import UndoStep

_SAMPLE_SIZE = 300  # items


def fields_that_tell(snapshot: Snapshot, new: Sequence[Question], old: Sequence[Question] = ()) -> list[str]:
    """The visible fields that tell about a `new` question, and did not about an `old` one. So a field that the
    operator has shown again stays visible."""
    if not new:
        return []
    contents = _sample_contents(snapshot)
    exempt_names = {*telling_fields(contents, old), *_find_required_fields([*snapshot.questions, *new], contents)}
    return [name for name in telling_fields(contents, new) if name not in exempt_names]


def set_visible(db: Database, visible: Mapping[str, bool]) -> None:
    if visible:
        layout = complete(laid_out := fields.load(db), [*(field.name for field in laid_out), *fields.names(db)])
        fields.replace(db, [replace(field, visible=visible.get(field.name, field.visible)) for field in layout])


def find_leaking_new_fields(before: Snapshot, contents: Sequence[Mapping[str, str | None]]) -> list[str]:
    """The fields of `contents` that are new to the project, and that an import would hide. Call before storing."""
    texts: dict[str, list[str]] = {}
    for content in contents:
        for name, text in content.items():
            if text is not None and name != "group":
                texts.setdefault(name, []).append(str(text))
    if not texts.keys() - {field.name for field in before.fields}:
        return []
    visible_names = {name for content in _sample_contents(before) for name in content}
    exempt_names = {*visible_names, *(field.name for field in before.fields)}
    exempt_names |= _find_required_fields(before.questions, [dict.fromkeys(texts, "")])
    all_questions = [question for question, _ in whole_questions(before.questions)]
    names = [name for name in texts if name not in exempt_names and may_leak_answer(name, texts[name], all_questions)]
    leaves_no_field = not visible_names and len(names) == len(texts)
    return list(filter(names_a_solution, names)) if leaves_no_field else names


def hide_fields(db: Database, names: Collection[str]) -> str:
    """Returns the suffix for the change's line of history."""
    set_visible(db, dict.fromkeys(names, False))
    return f", and hid {', '.join(map(quoted, names))} from workers" if names else ""


def hide_for_question(db: Database, before: Snapshot, new: Question, old: Question | None = None) -> str:
    """Returns the suffix for the change's line of history."""
    return hide_fields(db, fields_that_tell(before, [new], [old] if old else [])) + show_for_question(db, new, old)


def show_for_question(db: Database, new: Question, old: Question | None = None) -> str:
    """Show the hidden fields that `new` compares or names as marked, and `old` did not: it could not be answered
    without them. Returns the suffix for the change's line of history."""
    hidden_names = [field.name for field in fields.load(db) if not field.visible]

    def find_named_fields(question: Question | None) -> set[str]:
        return _find_required_fields([question] if question else [], [dict.fromkeys(hidden_names, "")])

    names = [name for name in hidden_names if name in find_named_fields(new) - find_named_fields(old)]
    set_visible(db, dict.fromkeys(names, True))
    return f", and showed {', '.join(map(quoted, names))} to workers" if names else ""


def keep_fields_hidden(tx: Transaction, step: UndoStep, layout_before: Sequence[FieldLayout]) -> list[str]:
    """Call after `step` has been reverted. Undo shows a field again only if its reason to be hidden went with the step:
    the items and questions that workers have used outlast it. Returns the names of the fields that stay hidden."""
    layout = {field.name: field for field in fields.load(tx.db)}
    exposed = [old for old in layout_before if not old.visible and layout.get(old.name, FieldLayout("")).visible]
    if not exposed:
        return []
    events = tx.undo_log.list_events(step)
    first_item = 0 if ("item", UPDATED) in events else tx.undo_log.find_first_inserted_id(step, "item")
    added_names = [] if first_item is None else fields.names(tx.db, first_item)
    is_layout_change = first_item is None and ("label", INSERTED) not in events and ("question", INSERTED) not in events
    is_layout_change &= ("label", UPDATED) not in events
    all_questions = [question for question, _ in whole_questions(questions.load(tx.db)[1])]

    def must_stay_hidden(name: str) -> bool:
        if is_layout_change and name in layout:
            return False  # the operator takes back their own choice
        texts = items.sample_field(tx.db, name, _SAMPLE_SIZE)
        return name in added_names or (bool(texts) and may_leak_answer(name, texts, all_questions))

    names = [field.name for field in exposed if must_stay_hidden(field.name)]
    for position, field in enumerate(layout_before):
        if field.name in names:
            fields.reinsert(tx.db, field, position)
    return names


def _sample_contents(snapshot: Snapshot) -> Sequence[Content]:
    count = snapshot.answers.n_items
    return snapshot.answers.content(np.arange(0, count, count // _SAMPLE_SIZE + 1)) if count else []


def _find_required_fields(all_questions: Iterable[Question], contents: Sequence[Content]) -> set[str]:
    """The fields that a question marks or compares."""
    return {
        name
        for question in all_questions
        for content in contents
        for name in (question.codec.marked_field(question, content), *compared_fields(question, list(content)))
    }
