"""The table to train a model on: a line per finished item, and its split."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.domain.arrays import Bools, Objects
from tcrowd_desktop.domain.batch import frame, objects
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Storage
from tcrowd_desktop.domain.layout import complete
from tcrowd_desktop.domain.questions import NOT_APPLICABLE_TEXT, Question, whole_questions
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange.guessing.vocabulary import FIELD_PREFIX
from tcrowd_desktop.project.exporting.splits import SplitOptions, assign_splits
from tcrowd_desktop.project.exporting.tables import Content, field_columns, whole_values


def training_columns(snapshot: Snapshot, fields: Sequence[str]) -> dict[str, bool]:
    """All that can be chosen, each with whether it is there by default. A hidden field could give the answer away
    to a model too."""
    asked = [question.name for question, _ in whole_questions(snapshot.questions)]
    columns = {"item": True} | {_field_name(f.name, asked): f.visible for f in complete(snapshot.fields, fields)}
    columns |= {_field_name("group", asked): False} if any(snapshot.items.group_names) else {}
    columns |= {_question_name(name): True for name in asked}
    return columns | {f"{name} confidence": False for name in asked if f"{name} confidence" not in columns}


def _field_name(name: str, asked: Sequence[str]) -> str:
    return FIELD_PREFIX + name if name in (*asked, "item", "split") else name


def _question_name(name: str) -> str:
    return f"_{name}" if name in ("item", "split") else name


def training_table(
    analysis: Analysis,
    content: Content,
    wanted: Bools,
    columns: Sequence[str] | None,
    split_options: SplitOptions,
) -> pd.DataFrame:
    snapshot, estimate, tasks = analysis.snapshot, analysis.estimate, analysis.table.tasks
    fields, wholes = field_columns(snapshot, content), whole_questions(snapshot.questions)
    offered = training_columns(snapshot, [name for name in fields if name != "group"])
    columns = [name for name, usual in offered.items() if usual] if columns is None else list(columns)
    for name in columns or [""]:
        if name not in offered:
            raise InputError(f"{quoted(name)} is no column to export; choose among {', '.join(map(quoted, offered))}.")
    asked = [question.name for question, _ in wholes]
    chosen = [(q, parts) for q, parts in wholes if {_question_name(q.name), f"{q.name} confidence"} & set(columns)]
    needed = [place for _, parts in chosen or wholes for place in parts]
    has_result = tasks.grid(wanted & ~np.isnan(estimate.value))[:, needed]
    item = np.flatnonzero((has_result | tasks.grid(~estimate.applies)[:, needed]).all(axis=1) & has_result.any(axis=1))
    found = {"item": snapshot.items.keys[item]} | {_field_name(n, asked): v[item] for n, v in fields.items()}
    confidence = tasks.grid(analysis.tasks["confidence"].to_numpy())[item]
    for question, parts in chosen:
        found.setdefault(f"{question.name} confidence", confidence[:, parts].min(axis=1))
        found[_question_name(question.name)] = _one_type(question, whole_values(analysis, question, parts, item))
    table = {name: found[name] for name in columns}
    if split_options.shares is not None:
        table["split"] = assign_splits(snapshot, content, split_options, item)
    return frame(table)


def _one_type(question: Question, values: Objects) -> np.ndarray:
    """Where a column holds numbers or lists, "not applicable" is a missing value."""
    if question.codec.storage is Storage.LABEL:
        return values
    values = objects(None if question.optional and value == NOT_APPLICABLE_TEXT else value for value in values)
    return values.astype(float) if question.codec.storage is Storage.NUMBER else values
