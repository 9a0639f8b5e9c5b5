"""A file that is imported again still has the names that the operator has since changed or merged."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.batch import Batch, factorize, frame, objects
from tcrowd_desktop.domain.questions import Question, whole_questions
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.project.importing.former_labels import combine_merged_options, translate_cell, translate_scores
from tcrowd_desktop.store import former_names
from tcrowd_desktop.store.database import Database
from tcrowd_desktop.store.former_names import SPLIT

IS_WORKER_RENAMED = "is_worker_renamed"  # a column that `under_todays_names` adds to a batch that it changes


def successors(db: Database, of: str, names: Iterable[str]) -> dict[str, str]:
    """By folded former name; but not where that is in use again, or where its successor is gone."""
    if not (former := former_names.load(db, of)):
        return {}
    today = {fold(name): name for name in names}
    return {old: today[fold(new)] for old, new in former.items() if old not in today and fold(new) in today}


def list_former_labels(db: Database, snapshot: Snapshot) -> dict[str, list[str]]:
    """By question: the folded names of the labels that were renamed or merged."""
    return {
        question.name: list(successors(db, former_names.labels(id_), question.labels))
        for id_, question in zip(snapshot.question_ids, snapshot.questions, strict=True)
    }


def _find_split_names(db: Database, of: str, names: Iterable[str], batch: Batch) -> dict[str, str]:
    """`SPLIT` by the folded name of each split label that is not in use again, unless the user overrules that."""
    current_names = set(map(fold, names))
    former = {} if batch.choices.replace_newer else former_names.load(db, of)
    return {old: new for old, new in former.items() if new == SPLIT and old not in current_names}


def _load_label_successors(
    db: Database, before: Snapshot, batch: Batch, part_names: Mapping[str, str]
) -> dict[str, tuple[Question, dict[str, str]]]:
    """By the folded name of a whole question: that question, and the new name of each folded former label."""
    label_successors = {}
    for question, indices in whole_questions(before.questions):
        if question is before.questions[indices[0]]:
            key = former_names.labels(before.question_ids[indices[0]])
            names = successors(db, key, question.labels) | _find_split_names(db, key, question.labels, batch)
        else:
            prefix = f"{question.name}: "
            old_prefix = f"{fold(question.name)}: "
            names = {
                old.removeprefix(old_prefix): new.removeprefix(prefix)
                for old, new in part_names.items()
                if old.startswith(old_prefix) and (new == SPLIT or new.startswith(prefix))
            }
        if names:
            label_successors[fold(question.name)] = question, names
    return label_successors


def under_todays_names(batch: Batch, before: Snapshot, db: Database, strangers: Collection[str] = ()) -> Batch:
    """`strangers` are workers whose former names stand for somebody else in this batch."""
    workers = successors(db, former_names.WORKERS, before.worker_names)
    workers = {old: new for old, new in workers.items() if new not in strangers}
    questions = successors(db, former_names.QUESTIONS, before.question_names)
    split_parts = _find_split_names(db, former_names.QUESTIONS, before.question_names, batch)
    labels = _load_label_successors(db, before, batch, questions | split_parts)
    if not (workers or questions or labels):
        return batch
    followed: dict[tuple[str, str], None] = {}
    option_names = {question.name for question in before.questions if question.tick_set}

    def rename(name: str, names: Mapping[str, str]) -> str:
        if (new_name := names.get(fold(name), name)) not in (name, SPLIT):
            followed[name, new_name] = None
        return new_name

    def map_cells(cells: np.ndarray, translate: Callable[[Any], object]) -> np.ndarray:
        codes, distinct = factorize(cells)
        return objects(map(translate, distinct))[codes]

    def renamed(rows: pd.DataFrame) -> pd.DataFrame:
        columns = {name: rows[name].to_numpy() for name in rows}
        for name, names in (("worker", workers), ("question", questions | split_parts)):
            if name in rows:
                columns[name] = map_cells(columns[name], partial(rename, names=names))
        if "worker" in rows:
            columns[IS_WORKER_RENAMED] = columns["worker"] != rows["worker"].to_numpy()
        is_kept = columns["question"] != SPLIT
        if "value" in rows:
            (codes, asked), values = factorize(columns["question"]), columns["value"].copy()
            for code, name in enumerate(asked):
                if fold(name) in labels:
                    question, names = labels[fold(name)]
                    translate = partial(translate_cell, question, new_names=names, rename=partial(rename, names=names))
                    values[codes == code] = map_cells(values[codes == code], translate)
                    if "scores" in rows:
                        scores = columns["scores"] = columns["scores"].copy()
                        scores[codes == code] = objects(
                            translate_scores(score, names) for score in scores[codes == code]
                        )
            columns["value"] = values
            is_kept &= values != SPLIT
            if merge_targets := option_names.intersection(questions.values()):
                combine_merged_options(
                    columns, np.isin(codes, [k for k, name in enumerate(asked) if name in merge_targets])
                )
        return frame(columns if is_kept.all() else {name: column[is_kept] for name, column in columns.items()})

    tables = {name: renamed(getattr(batch, name)) for name in ("answers", "gold", "skips")}
    declared = tuple(replace(q, name=questions.get(fold(q.name), q.name)) for q in batch.questions)
    pairs = ", ".join(f"{quoted(old)} is now {quoted(new)}" for old, new in list(followed)[:10])
    notes = [f"Names that were changed or merged in the project are followed: {pairs}."] if followed else []
    if dropped_count := sum(len(getattr(batch, name)) - len(tables[name]) for name in ("answers", "gold")):
        notes.append(f"Left out: {counted(dropped_count, 'value')} with a label that you have split (--replace-newer).")
    return replace(batch, **tables, questions=declared, notes=(*batch.notes, *notes))
