"""Stores a new list of labels for a question. All label edits, including splits, are applied here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from tcrowd_desktop.domain.limits import check_size
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.project.verbs.editing import check_question_names
from tcrowd_desktop.store import former_names, handouts, label_changes, questions
from tcrowd_desktop.store.database import Database
from tcrowd_desktop.store.label_changes import Option
from tcrowd_desktop.store.values import stored_questions


@dataclass(frozen=True)
class LabelChanges:
    """The fate of each of a question's labels, by its current name. The values are new names.

    A label that is in none of the mappings is deleted. A split label whose name stays is also in `retained`.
    """

    retained: Mapping[str, str]
    merged: Mapping[str, str]
    split: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def get_new_names(self) -> dict[str, str]:
        return {**dict.fromkeys(self.split, former_names.SPLIT), **self.retained, **self.merged}


def apply_label_changes(db: Database, snapshot: Snapshot, new: Question, changes: LabelChanges) -> None:
    old, part_indices = snapshot.whole_question(new.name)
    if old is snapshot.questions[part_indices[0]]:
        _apply_to_labels(db, new, changes)
    else:
        _apply_to_options(db, snapshot, new, changes)


def _apply_to_labels(db: Database, new: Question, changes: LabelChanges) -> None:
    stored = stored_questions(db)[new.name]
    old_ids = dict(zip(stored.question.labels, stored.label_ids.tolist(), strict=True))
    names = {id_: changes.retained.get(label) or _make_temporary_name(id_) for label, id_ in old_ids.items()}
    questions.rename(db, "label", names)
    questions.put(db, new)
    new_ids = questions.load_label_ids(db, stored.id)
    handled_labels = {*changes.retained, *changes.merged, *changes.split}
    label_changes.delete_labels(db, stored, [id_ for label, id_ in old_ids.items() if label not in handled_labels])
    for label, targets in changes.split.items():
        label_changes.split_label(db, stored, old_ids[label], [new_ids[target] for target in targets])
    label_changes.merge_labels(db, stored, {old_ids[old]: new_ids[target] for old, target in changes.merged.items()})
    former_names.record(db, former_names.labels(stored.id), changes.get_new_names())


def _apply_to_options(db: Database, snapshot: Snapshot, new: Question, changes: LabelChanges) -> None:
    """For a question that is stored as one yes/no part per label."""
    parts = dict(zip(new.labels, new.codec.parts(new), strict=True))
    other_questions = [question for question in snapshot.questions if question.tick_set != new.name]
    check_question_names(other_questions, new.name, list(parts.values()))
    check_size(snapshot.table.n_items, len(other_questions) + len(parts))
    old_parts = {s.question.tick_option: s for s in stored_questions(db).values() if s.question.tick_set == new.name}
    for old_label, label in changes.retained.items():  # settings may differ from part to part, and stay
        part = parts[label]
        parts[label] = replace(old_parts[old_label].question, name=part.name, label_guides=part.label_guides)
    new_names = {old_parts[old].id: parts[label].name for old, label in changes.retained.items()}
    questions.rename(
        db, "question", {s.id: new_names.get(s.id, _make_temporary_name(s.id)) for s in old_parts.values()}
    )
    renamed_parts = {
        old_parts[old].question.name: parts[label].name if label in parts else label
        for old, label in changes.get_new_names().items()
    }
    former_names.record(db, former_names.QUESTIONS, renamed_parts)
    for part in parts.values():
        questions.put(db, part)
    stored = stored_questions(db)
    options = {label: Option.from_part(stored[part.name]) for label, part in parts.items()}
    # The new parts take the positions of the old ones, so the question stays before those that depend on it.
    removed_names = [_make_temporary_name(s.id) for s in old_parts.values() if s.id not in new_names]
    questions.reorder(db, [*(part.name for part in parts.values()), *removed_names])
    for label, old_part in old_parts.items():
        if label in changes.merged:
            label_changes.merge_option(db, old_part, options[changes.merged[label]])
        elif label in changes.split:
            targets = [options[target] for target in changes.split[label]]
            label_changes.split_option(db, old_part, targets, [t.id for t in targets if t.id not in new_names])
        elif label not in changes.retained:
            label_changes.delete_option(db, old_part, options[new.labels[0]].id)
    handouts.close_all_finished(db)


def _make_temporary_name(id_: int) -> str:
    """Frees the name of a row that is about to be removed. No new label starts with a space."""
    return f" removed {id_}"
