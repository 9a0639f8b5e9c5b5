"""The tables that an export writes."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.result import Analysis, Names
from tcrowd_desktop.domain.arrays import Bools, Ints, Objects
from tcrowd_desktop.domain.batch import frame, objects
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.questions import Question, whole_questions
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.exchange.guessing.vocabulary import (
    EXCLUDED,
    FIELD_PREFIX,
    HIDDEN_PREFIX,
    PRESENTATION_COLUMNS,
    WAS_SUGGESTED,
)
from tcrowd_desktop.exchange.question_files import to_definition
from tcrowd_desktop.exchange.writing import LongTable

Columns = dict[str, np.ndarray]
Content = Sequence[Mapping[str, str]]  # per item
_ALL_LABELS_UP_TO = 100
_MOST_CELLS = 100_000_000


def field_columns(snapshot: Snapshot, content: Content) -> Columns:
    names = dict.fromkeys(name for fields in content for name in fields)
    fields = {name: objects(each.get(name) for each in content) for name in names}
    if any(snapshot.items.group_names):
        fields["group"] = objects(snapshot.items.group_names)[snapshot.items.group]
    return fields


def _with_fields(columns: Columns, fields: Columns, item: Ints) -> pd.DataFrame:
    """The items' own fields go last, under another name where theirs is taken."""
    for name, values in fields.items():
        _add(columns, name, values[item], FIELD_PREFIX)
    return frame(columns)


def _add(columns: Columns, name: str, values: np.ndarray, prefix: str = "_") -> None:
    taken = set(map(fold, columns)) if len(columns) < 200 else columns
    while fold(name) in taken or name in columns:
        name = prefix + name
    columns[name] = values


def settled_tasks(analysis: Analysis) -> Bools:
    return analysis.context.settled & analysis.estimate.applies


def _per_task(analysis: Analysis) -> Columns:
    table, has_value = analysis.table, ~np.isnan(analysis.estimate.value)
    source, code = (
        objects([None, "inferred", "spot check", "decided", "gold", "predicted"]),
        np.ones(table.n_tasks, int),
    )
    code[table.spot_checks.task], code[table.predicted] = 2, 5
    code[table.known.task] = 3 + table.known.is_gold
    columns = {name: analysis.tasks[name].to_numpy() for name in analysis.tasks if name not in ("item", "question")}
    return columns | {"source": source[code * has_value], "settled": settled_tasks(analysis)}


def long_results(analysis: Analysis, content: Content, wanted: Bools) -> pd.DataFrame:
    tasks = np.flatnonzero(wanted)
    columns = analysis.names.tasks(tasks) | {name: values[tasks] for name, values in _per_task(analysis).items()}
    return _with_fields(columns, field_columns(analysis.snapshot, content), analysis.table.tasks.item(tasks))


def _items_with(analysis: Analysis, wanted: Bools) -> Ints:
    return np.flatnonzero(analysis.table.tasks.grid(wanted).any(axis=1) | (not analysis.table.n_questions))


def whole_values(analysis: Analysis, question: Question, parts: Sequence[int], item: Ints) -> Objects:
    """The results for a question as people know it, such as a list of ticks. None where a part has no result."""
    values = analysis.table.tasks.grid(analysis.tasks["value"].to_numpy())[item][:, parts]
    missing = pd.isna(values).any(axis=1)
    return objects(
        None if gap else question.codec.join(question, row) for row, gap in zip(values, missing, strict=True)
    )


def wide_results(analysis: Analysis, content: Content, wanted: Bools) -> pd.DataFrame:
    """The values first, then what is known about each. A task that is not wanted is blank."""
    item, facts, table = _items_with(analysis, wanted), _per_task(analysis), analysis.table
    columns: Columns = {"item": analysis.names.items[item]}
    parts = [(q, "value") for q in range(table.n_questions)]
    for q in range(table.n_questions):
        parts += [(q, fact) for fact in ("confidence", *["low", "high"] * int(table.numeric[q]), "source")]
    for q, fact in parts:
        tasks, name = table.tasks.task(item, q), table.questions[q].name
        _add(
            columns, name if fact == "value" else f"{name} {fact}", np.where(wanted[tasks], facts[fact][tasks], np.nan)
        )
    for question, places in whole_questions(table.questions):
        if question is not table.questions[places[0]]:
            complete = table.tasks.grid(wanted)[item][:, places].all(axis=1)
            _add(columns, question.name, np.where(complete, whole_values(analysis, question, places, item), np.nan))
    return _with_fields(columns, field_columns(analysis.snapshot, content), item)


def probabilities(analysis: Analysis, content: Content, wanted: Bools, wide: bool) -> pd.DataFrame:
    """Of the label tasks that have a result."""
    table, beliefs, names = analysis.table, analysis.estimate.labels, analysis.names
    wanted = wanted & (beliefs.n_labels > 0) & ~np.isnan(analysis.estimate.value) & ~table.predicted
    if not table.labelled.any():
        raise InputError("Only questions with labels have probabilities, and this project has none.")
    if not wide:
        task, label, chance = _listed(analysis, wanted)
        columns = names.tasks(task) | {"label": names.values(task, label), "probability": chance}
        return _with_fields(columns, field_columns(analysis.snapshot, content), table.tasks.item(task))
    item = _items_with(analysis, wanted)
    if len(item) * sum(map(len, names.labels)) > _MOST_CELLS:
        raise InputError(f"A column per label is past the limit of {_MOST_CELLS:,} cells; export a line per label.")
    columns = {"item": names.items[item]}
    for q in np.flatnonzero(table.labelled).tolist():
        question = table.questions[q]
        tasks, count = table.tasks.task(item, q), len(question.labels)
        chances = beliefs.chance_of(tasks.repeat(count), np.tile(np.arange(count), len(tasks))).reshape(
            len(tasks), count
        )
        chances[~wanted[tasks]] = np.nan
        for name, values in zip(question.labels, chances.T, strict=True):
            _add(columns, f"{question.name}: {name}", values)
    return _with_fields(columns, field_columns(analysis.snapshot, content), item)


def _listed(analysis: Analysis, wanted: Bools) -> tuple[Ints, np.ndarray, np.ndarray]:
    """Every label of a short list. Of a long one, the labels in play, and then NaN for all the others together."""
    beliefs = analysis.estimate.labels
    long_list = wanted & (beliefs.n_labels > _ALL_LABELS_UP_TO)
    sizes = np.where(wanted & ~long_list, analysis.table.per_task(np.array([*map(len, analysis.names.labels)])), 0)
    task = np.repeat(np.arange(len(sizes)), sizes)
    label = np.arange(len(task)) - (np.cumsum(sizes) - sizes)[task]
    listed, rest = long_list[beliefs.task], np.flatnonzero(long_list & (beliefs.n_unlisted > 0))
    parts = [
        (task, label, beliefs.chance_of(task, label)),
        (beliefs.task[listed], beliefs.label[listed], beliefs.probability[listed]),
        (rest, np.full(len(rest), np.nan), (beliefs.rest * beliefs.n_unlisted)[rest]),
    ]
    tasks, labels, chances = (np.concatenate(column) for column in zip(*parts, strict=True))
    order = np.argsort(tasks, kind="stable")
    return tasks[order], labels[order], chances[order]


def _lines(snapshot: Snapshot, notes: Columns) -> Columns:
    table = snapshot.answers
    lines = {"task": table.task, "worker": table.worker, "value": table.value}
    return lines | {"time": snapshot.time, "seconds": snapshot.seconds} | notes


def _in_words(lines: Columns, names: Names) -> Columns:
    task = lines["task"]
    shown = names.tasks(task) | lines | {"worker": names.workers[lines["worker"]], "time": _dates(lines["time"])}
    shown["value"] = names.values(shown.pop("task"), lines["value"])
    return shown


def answer_columns(snapshot: Snapshot, notes: Columns) -> pd.DataFrame:
    found = frame(_in_words(_lines(snapshot, notes), Names.of(snapshot)))
    found["time"] = found["time"].dt.tz_localize("UTC")
    return found


def full_answers(
    snapshot: Snapshot, notes: Columns, skips: Columns, content: Content, wanted: Bools, longest_cell: int
) -> LongTable:
    """With all that an import needs to rebuild the answers' items, questions, workers and gold. Skips come last."""
    table, names = snapshot.answers, Names.of(snapshot)
    hidden = {field.name for field in snapshot.fields if not field.visible}
    lines, fields = _lines(snapshot, notes), field_columns(snapshot, content)
    fields = {HIDDEN_PREFIX * (name in hidden) + name: values for name, values in fields.items()}
    if n_skips := len(skips["time"]):
        item, question = (
            snapshot.items.ids.searchsorted(skips["item"]),
            pd.Index(snapshot.question_ids).get_indexer(skips["question"]),
        )
        skipped = {
            "task": table.tasks.task(item, question),
            "worker": snapshot.worker_ids.searchsorted(skips["worker"]),
            "time": skips["time"],
            "comment": skips["reason"],
            WAS_SUGGESTED: np.zeros(n_skips, bool),
        }
        blank = np.full(n_skips, np.nan, np.float32)
        lines = {name: np.concatenate([values, skipped.get(name, blank)]) for name, values in lines.items()}
    n_answers = np.count_nonzero(wanted[table.task])
    if not wanted.all():
        lines = {name: values[wanted[lines["task"]]] for name, values in lines.items()}
    gold = np.full(table.n_tasks, np.nan)
    gold[table.known.task[table.known.is_gold]] = table.known.value[table.known.is_gold]
    roles = objects(each.role.value + EXCLUDED * each.excluded for each in snapshot.workers)
    definitions = objects([*(to_definition(each, longest_cell, q) for q, each in enumerate(snapshot.questions)), None])
    length = len(lines["task"])
    first = np.full(table.n_questions, length)  # a question is defined on its first line
    np.minimum.at(first, table.tasks.question(lines["task"]), np.arange(length))

    def rows(part: slice) -> pd.DataFrame:
        some = {name: values[part] for name, values in lines.items()}
        columns, place, task = _in_words(some, names), np.arange(*part.indices(length)), some["task"]
        if n_skips:
            columns["worker_skipped"] = objects([None, "yes"])[(place >= n_answers) * 1]
        columns |= {"gold": names.values(task, gold[task]), "worker_role": roles[some["worker"]]}
        item, question = table.tasks.split(task)
        columns["definition"] = definitions[np.where(first[question] == place, question, -1)]
        output = _with_fields(columns, fields, item)
        return output[[*output.columns.drop(list(PRESENTATION_COLUMNS)), *PRESENTATION_COLUMNS]]

    return LongTable(length, rows)


def _dates(seconds: np.ndarray) -> np.ndarray:
    return (seconds * 1000).round().astype("datetime64[ms]")
