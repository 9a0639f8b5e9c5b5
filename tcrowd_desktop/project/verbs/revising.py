"""Changing questions and labels after work has begun. Answers, gold and decisions follow."""

import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, Objects
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import TICKS, Storage, kind_named
from tcrowd_desktop.domain.questions import NOT_APPLICABLE, LabelGuide, Question
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.verbs.editing import add_question, check_labels, check_question_names
from tcrowd_desktop.project.verbs.hiding import hide_for_question, show_for_question
from tcrowd_desktop.project.verbs.label_revisions import LabelChanges, apply_label_changes
from tcrowd_desktop.project.verbs.marked_texts import preserve_marks
from tcrowd_desktop.store import dependants, former_names, handouts, questions

Revision = Sequence[tuple[str, Sequence[str]]]  # in order: each label to be, with today's labels that become it


def label_counts(snapshot: Snapshot, question: str) -> tuple[Ints, Ints]:
    """Per label: its answers, and its gold values and decisions."""
    (asked, places), table = snapshot.whole_question(question), snapshot.answers

    def counts(of_question: Ints, values: Floats) -> Ints:
        if asked.codec.storage is Storage.LABEL:  # in one pass, as there may be thousands
            own = values[(of_question == places[0]) & (values != NOT_APPLICABLE)]
            return np.bincount(own.astype(int), minlength=len(asked.labels))
        return np.array(
            [holds_label(snapshot, question, each, of_question, values).sum() for each in asked.labels], int
        )

    return counts(table.question, table.value), counts(table.tasks.question(table.known.task), table.known.value)


def holds_label(
    snapshot: Snapshot, question: str, label: str, of_question: Ints, values: Floats, documents: Objects | None = None
) -> Bools:
    """Per array value, each with the index of its question: whether it is, ticks or contains this label.
    `documents` are those of an estimate that the values are from."""
    asked, places = snapshot.whole_question(question)
    if asked is not snapshot.questions[places[0]]:
        return (of_question == places[asked.labels.index(label)]) & (values == 1)
    own = (of_question == places[0]) & (values != NOT_APPLICABLE)
    if asked.codec.storage is not Storage.DOCUMENT:
        return own & (values == asked.labels.index(label))
    texts = snapshot.answers.documents if documents is None else documents
    holding = [k for k in map(int, np.unique(values[own])) if asked.codec.relabel(texts[k], {label: None}) != texts[k]]
    return own & np.isin(values, holding)


def edit_question(tx: Transaction, question: str, /, **values: Any) -> None:
    """Change any fields of `Question` but its labels, which have verbs of their own."""
    for name in values.keys() - (Question.__dataclass_fields__.keys() - {"labels", "tick_set"}):
        raise InputError(f"{quoted(name)} is not something that edit_question can change.")
    snapshot = tx.snapshot()
    old, places = snapshot.whole_question(question)
    codec = kind_named(values.get("kind", old.kind))
    if codec is not old.codec and not (codec.storage is old.codec.storage is Storage.LABEL and not old.tick_set):
        raise InputError(f"The question {quoted(question)} cannot switch from {old.kind} to {codec.name}.")
    new = replace(old, **values)
    changed = [name for name in values if getattr(new, name) != getattr(old, name)]
    if not changed:
        return
    if old.tick_set and {"optional", "only_if"}.intersection(changed):
        raise InputError(f"All options of {quoted(old.tick_set)} are asked together; edit that question instead.")
    if "label_guides" in changed:
        check_labels(new)
    if new.bounds != old.bounds:
        _check_range(snapshot, places[0], new)
    if old.optional and not new.optional:
        _check_all_applicable(snapshot, places, new)
    parts = [  # what was not changed may differ from part to part, and stays
        replace(snapshot.questions[q], **{name: getattr(part, name) for name in (*changed, "tick_set")})
        for q, part in zip(places, new.codec.parts(new), strict=True)
    ]
    if new.name != old.name:
        check_question_names(_others(snapshot, places), new.name, parts)
        _rename(tx, snapshot, dict(zip(places, parts, strict=True)))
        former_names.record(tx.db, former_names.QUESTIONS, {old.name: new.name})
    with preserve_marks(tx.db) if "options" in changed else nullcontext():
        for part in parts:
            questions.put(tx.db, part)
    if new.bounds != old.bounds or new.optional != old.optional:
        bounds = new.bounds if new.codec.storage is Storage.NUMBER else (-math.inf, math.inf)
        for index in places:
            dependants.withdraw_unfit_model_values(tx.db, snapshot.question_ids[index], *bounds, new.optional)
    suffix = show_for_question(tx.db, new, old) if "options" in changed else ""
    tx.record(f"Edited the question {new.name}{suffix}", new_epoch=True)


def describe_label(tx: Transaction, question: str, label: str, **guide: str) -> None:
    """Change any of a label's `definition`, `example` and `key`."""
    for name in guide.keys() - LabelGuide.__dataclass_fields__.keys():
        raise InputError(f"{quoted(name)} is not one of definition, example and key.")
    unchanged_labels(tx, question, label)
    guides = dict(tx.snapshot().whole_question(question)[0].label_guides)
    guides[label] = replace(guides.get(label, LabelGuide()), **guide)
    edit_question(tx, question, label_guides={name: each for name, each in guides.items() if each != LabelGuide()})


def delete_question(tx: Transaction, question: str) -> None:
    """With its answers. Questions that depended on it are then asked without that condition."""
    snapshot = tx.snapshot()
    for index in snapshot.whole_question(question)[1]:
        questions.remove(tx.db, snapshot.question_ids[index])
    handouts.close_all_finished(tx.db)
    tx.record(f"Deleted the question {question}", new_epoch=True)


def revise_labels(tx: Transaction, question: str, labels: Revision) -> None:
    """Add, rename, merge and reorder in one step. A label that becomes none is deleted, with its answers."""
    store_revision(tx, question, labels, {})


def store_revision(tx: Transaction, question: str, labels: Revision, splits: Mapping[str, Sequence[str]]) -> None:
    """`splits` maps a current label to the new labels that replace it."""
    snapshot = tx.snapshot()
    old = snapshot.whole_question(question)[0]
    if old.codec.least_labels is None or old.tick_set:
        raise InputError(f"The question {quoted(question)} has no labels of its own to change.")
    if [(name, list(sources)) for name, sources in labels] == [(name, [name]) for name in old.labels] and not splits:
        return
    labels = [(name.strip(), sources) for name, sources in labels]
    guides = {
        name: old.label_guides[each] for name, sources in labels for each in sources[::-1] if each in old.label_guides
    }
    new = replace(old, labels=tuple(name for name, _ in labels), label_guides=guides)
    check_labels(new)
    unclaimed_labels = set(old.labels)
    for source in (source for _, sources in labels for source in sources):
        _check_label(unclaimed_labels, source, question)
        unclaimed_labels.remove(source)
    retained = {sources[0]: name for name, sources in labels if sources}
    merged = {source: name for name, sources in labels for source in sources[1:]}
    apply_label_changes(tx.db, snapshot, new, LabelChanges(retained, merged, splits))
    tx.record(f"Changed the labels of {question}{hide_for_question(tx.db, snapshot, new, old)}", new_epoch=True)


def add_label(tx: Transaction, question: str, label: str) -> None:
    revise_labels(tx, question, [*unchanged_labels(tx, question).items(), (label, [])])
    tx.record(f"Added the label {label} to {question}")


def rename_label(tx: Transaction, question: str, label: str, new_name: str) -> None:
    labels = unchanged_labels(tx, question, label)
    revise_labels(tx, question, [(new_name if name == label else name, [name]) for name in labels])
    tx.record(f"Renamed the label {label} to {new_name}")


def merge_labels(tx: Transaction, question: str, label: str, into: str) -> None:
    if label == into:
        raise InputError("Choose two different labels to merge.")
    labels = unchanged_labels(tx, question, label, into)
    labels[into] += labels.pop(label)
    revise_labels(tx, question, list(labels.items()))
    tx.record(f"Merged the label {label} into {into}")


def delete_label(tx: Transaction, question: str, label: str) -> None:
    """With the answers that chose it."""
    revise_labels(tx, question, [each for each in unchanged_labels(tx, question, label).items() if each[0] != label])
    tx.record(f"Deleted the label {label} of {question}")


def reorder_labels(tx: Transaction, question: str, order: Sequence[str]) -> None:
    if sorted(order) != sorted(unchanged_labels(tx, question)):
        raise InputError(f"The new order must list each label of the question {quoted(question)} once.")
    revise_labels(tx, question, [(name, [name]) for name in order])
    tx.record(f"Reordered the labels of {question}")


def revise_tick_set(tx: Transaction, tick_set: str | None, name: str, options: Revision, guidelines: str = "") -> None:
    """Make a "tick all that apply" question (`tick_set` None) or change one, with its options revised as labels are.
    With no options, it is deleted."""
    name = name.strip()
    if tick_set is None:
        add_question(tx, Question(name, TICKS, tuple(option.strip() for option, _ in options), guidelines=guidelines))
    elif not options:
        delete_question(tx, tick_set)
    else:
        revise_labels(tx, tick_set, options)
        edit_question(tx, tick_set, name=name, guidelines=guidelines)
        tx.record(f"Edited the question {name}")


def _others(snapshot: Snapshot, places: Sequence[int]) -> list[Question]:
    return [question for q, question in enumerate(snapshot.questions) if q not in places]


def _rename(tx: Transaction, snapshot: Snapshot, renamed: Mapping[int, Question]) -> None:
    questions.rename(tx.db, "question", {snapshot.question_ids[q]: new.name for q, new in renamed.items()})
    former = {snapshot.questions[q].name: new.name for q, new in renamed.items()}
    former_names.record(tx.db, former_names.QUESTIONS, former)


def unchanged_labels(tx: Transaction, question: str, *required: str) -> dict[str, list[str]]:
    """The revision that changes nothing."""
    snapshot = tx.snapshot()
    labels = snapshot.whole_question(question)[0].labels
    for label in required:
        _check_label(labels, label, question)
    return {label: [label] for label in labels}


def _check_label(labels: Collection[str], label: str, question: str) -> None:
    if label not in labels:
        raise InputError(f"{quoted(label)} is not a label of the question {quoted(question)}.")


def _values_of(snapshot: Snapshot, q: int) -> Floats:
    """A question's answers, gold, decisions and spot checks."""
    table = snapshot.answers
    fixed = table.fixed[table.tasks.of_question(q)]
    return np.append(table.value[table.question == q], fixed[~np.isnan(fixed)])


def _check_all_applicable(snapshot: Snapshot, places: Sequence[int], question: Question) -> None:
    if count := max(int(np.count_nonzero(_values_of(snapshot, q) == NOT_APPLICABLE)) for q in places):
        raise InputError(
            f"{quoted(question.name)} must stay optional: it has {counted(count, 'value')} “not applicable”."
        )


def _check_range(snapshot: Snapshot, q: int, question: Question) -> None:
    values, (low, high) = _values_of(snapshot, q), question.bounds
    values = values[values != NOT_APPLICABLE]
    if question.codec.storage is Storage.NUMBER and (outside := np.count_nonzero((values < low) | (values > high))):
        given = f"{question.show(float(values.min()))} to {question.show(float(values.max()))}"
        raise InputError(f"That range leaves out {counted(int(outside), 'value')}; those given run from {given}.")
