"""`infer`: from a data frame of answers to a result, with no project."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.result import Names, Result
from tcrowd_desktop.domain.arrays import Floats, Ints, Objects, distinct, groups, sort_with_order
from tcrowd_desktop.domain.encoding import Documents, Encoded, encode
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Content, Storage
from tcrowd_desktop.domain.limits import check_size
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.table import AnswerTable, Known, SpotChecks
from tcrowd_desktop.domain.tasks import TaskIndex
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.inference.content.embedding import Embedder
from tcrowd_desktop.inference.content.features import Features, extract, text_of
from tcrowd_desktop.inference.content.learning import learn
from tcrowd_desktop.inference.methods import fit, method_named
from tcrowd_desktop.kinds.guessing import propose_kind

Kinds = Mapping[Any, str | Question]
_OTHER_NAMES = {"task": "item", "label": "value", "performer": "worker", "annotator": "worker"}


def infer(
    answers: pd.DataFrame,
    kinds: Kinds | None = None,
    method: str | None = None,
    gold: pd.DataFrame | pd.Series | None = None,
    items: pd.DataFrame | Iterable[object] | None = None,
    spot_checks: pd.DataFrame | pd.Series | None = None,
    features: pd.DataFrame | None = None,
    embedding_model: str | Path | None = None,
) -> Result:
    """Estimate every task and worker.

    `answers` has the columns item, question, worker and value; `gold` has item, question and value.
    For one question, crowd-kit's task, worker and label will do, with `gold` as a series by task.
    `kinds` gives a question's kind, or a whole `Question`; a missing one is proposed from the values.
    `items` lists keys, or is a frame with `item` and optionally `group` and content; it may add items without answers.
    `spot_checks` is like `gold`, but is a simple random sample of the answered tasks, and so measures the accuracy.
    `features` has `item` and a vector for each. `embedding_model` is a folder, or a name on Hugging Face to download.
    """
    method_named(method)
    if not isinstance(kinds, Mapping | pd.Series | None):
        raise InputError("The kinds must be given by question, as in {'age': 'continuous'}.")
    question = "label" if isinstance(answers, pd.DataFrame) and "question" not in answers else None
    answers, gold, spot_checks = (_in_our_words(each, question) for each in (answers, gold, spot_checks))
    table, names = to_table(answers, {} if kinds is None else dict(kinds), gold, items, spot_checks)
    estimate = fit(table, method)
    if (table.labelled | table.numeric).any():
        has_content = isinstance(items, pd.DataFrame) and bool({*items} - {"item", "group"})
        content = table.content(np.arange(table.n_items)) if has_content else []
        estimate = estimate.with_evidence(learn(estimate, _features(content, names, features, embedding_model), method))
    return Result(table, estimate, replace(names, documents=estimate.documents))


def _features(
    content: Sequence[Content], names: Names, given: pd.DataFrame | None, model: str | Path | None
) -> Features:
    features = extract(content)
    if model and content:
        features = features.with_vectors(Embedder(model, download=True)([*map(text_of, content)]), of_media=False)
    if given is None:
        return features
    from tcrowd_desktop.exchange.vectors import from_frame  # it loads the file readers

    keys, vectors = from_frame(_require(given, "features", ["item"]))
    if pd.Index(keys).has_duplicates or (place := pd.Index(keys).get_indexer(names.items)).max(initial=-1) < 0:
        raise InputError("The features need one row per item, with the same keys as the answers.")
    return features.with_vectors(vectors[place] * (place >= 0)[:, None])


def _in_our_words(frame: Any, question: str | None) -> Any:
    if isinstance(frame, pd.Series):
        frame = pd.DataFrame({"item": frame.index, "value": frame.array})
    if not isinstance(frame, pd.DataFrame):
        return frame
    frame = frame.rename(columns={theirs: ours for theirs, ours in _OTHER_NAMES.items() if ours not in frame})
    return frame if "question" in frame or question is None else frame.assign(question=question)


def to_table(
    answers: pd.DataFrame,
    kinds: Kinds,
    gold: pd.DataFrame | None = None,
    items: pd.DataFrame | Iterable[object] | None = None,
    spot_checks: pd.DataFrame | None = None,
) -> tuple[AnswerTable, Names]:
    """Keys and answers are sorted, so the order of the rows changes nothing."""
    rows = {"answers": _require(answers, "answers", ["item", "question", "worker", "value"])}
    for what, frame in (("gold", gold), ("spot checks", spot_checks)):
        if frame is not None:
            rows[what] = _require(frame, what, ["item", "question", "value"])
    rows, kinds = _in_parts(rows, kinds)
    listed = {} if items is None else {"items": _require(_item_frame(items), "items", ["item"])}
    item, item_keys = _index(rows | listed, "item")
    question, question_keys = _index(rows, "question")
    worker, worker_keys = _index({"answers": rows["answers"]}, "worker")
    unasked = [key for key in kinds if key not in set(question_keys)]
    if unasked and len(answers) and len(set(kinds) & set(question_keys)) < len(question_keys):
        raise InputError(f"A kind is given for {quoted(unasked[0])}, but no answer has that question.")
    if unasked and listed:
        question_keys = np.concatenate([question_keys.astype(object), np.array(unasked, object)])
    check_size(len(item_keys), len(question_keys))
    item, listed_item = np.split(item, [len(question)])
    content = _Content(listed.get("items", pd.DataFrame()), listed_item, len(item_keys))
    documents = Documents()
    questions, labels, value = _encode(rows, item, question, question_keys, kinds, documents, content)
    task = TaskIndex(len(item_keys), len(questions)).task(item, question)
    names = Names(item_keys, question_keys, worker_keys, labels, questions, documents.texts())
    n, end = len(worker), len(worker) + len(rows.get("gold", ()))
    kept = _distinct(task[:n], worker, value[:n], names)
    golden, checked = (
        n + _distinct(task[n:end], None, value[n:end], names),
        end + _distinct(task[end:], None, value[end:], names),
    )
    table = AnswerTable(
        questions,
        len(item_keys),
        len(worker_keys),
        task[kept],
        worker[kept],
        value[kept],
        Known(task[golden], value[golden], np.ones(len(golden), bool)),
        content.groups(),
        documents=documents.texts(),
        spot_checks=SpotChecks(task[checked], value[checked], np.ones(len(checked), bool)),
        content=content,
    )
    return table, names


class _Content:
    """The fields of the listed items, by item index."""

    def __init__(self, frame: pd.DataFrame, item: Ints, n_items: int) -> None:
        self._frame, self._row = frame, np.full(n_items, -1)
        self._row[item] = np.arange(len(item))
        self.fields = [name for name in frame.columns if name not in ("item", "group")]

    def groups(self) -> Ints | None:
        return (
            np.append(pd.factorize(self._frame["group"], sort=True)[0] + 1, 0)[self._row]
            if "group" in self._frame
            else None
        )

    def __call__(self, items: Ints) -> list[dict[str, str]]:
        found: list[dict[str, str]] = [{} for _ in range(len(items))]
        rows = self._row[items]
        for name in self.fields:
            column = self._frame[name].to_numpy(object)[rows]
            for place in np.flatnonzero((rows >= 0) & ~pd.isna(column)).tolist():
                found[place][str(name)] = str(column[place])
        return found


def _in_parts(frames: dict[str, pd.DataFrame], kinds: Kinds) -> tuple[dict[str, pd.DataFrame], Kinds]:
    """A question that is stored as parts, such as a tick list, gets a row for each part."""
    kinds = dict(kinds)
    for key, wanted in list(kinds.items()):
        asked = wanted if isinstance(wanted, Question) else Question(str(key), wanted)
        if asked.codec.parts(asked) == (asked,):
            continue
        own = {what: frame[(frame["question"] == key) & frame["value"].notna()] for what, frame in frames.items()}
        asked = asked.codec.completed(asked, (value for frame in own.values() for value in frame["value"]))
        parts = asked.codec.parts(asked)
        del kinds[key]
        kinds |= {part.name: part for part in parts}
        for what, frame in own.items():
            values = [asked.codec.split(asked, value) for value in frame["value"]]
            split = [
                frame.assign(question=part.name, value=[each[k] for each in values]) for k, part in enumerate(parts)
            ]
            frames[what] = pd.concat([frames[what][frames[what]["question"] != key], *split])
    return frames, kinds


def _item_frame(items: pd.DataFrame | Iterable[object]) -> pd.DataFrame:
    return items if isinstance(items, pd.DataFrame) else pd.DataFrame({"item": list(items)})


def _require(frame: pd.DataFrame, what: str, columns: list[str]) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The {what} must be a DataFrame with the columns {', '.join(columns)}.")
    for column in columns:
        if column not in frame.columns:
            raise InputError(f"The {what} have no column '{column}'; they need {', '.join(columns)}.")
        if list(frame.columns).count(column) > 1:
            raise InputError(f"The {what} have two columns '{column}'; keep one.")
    return frame


def _column(frames: Mapping[str, pd.DataFrame], name: str) -> Objects:
    parts = [frame[name] for frame in frames.values()]
    plain = len({part.dtype for part in parts}) == 1 and isinstance(parts[0].dtype, np.dtype)
    arrays = [np.asarray(part.array, None if plain else object) for part in parts]
    return np.concatenate(arrays) if len(arrays) > 1 else arrays[0]


def _row(frames: Mapping[str, pd.DataFrame], position: int) -> str:
    for what, frame in frames.items():
        if position < len(frame):
            return f"Row {frame.index[position]} of the {what}"
        position -= len(frame)
    raise IndexError(position)


def _index(frames: Mapping[str, pd.DataFrame], name: str) -> tuple[Ints, Objects]:
    column = _column(frames, name)
    if column.dtype == np.int64 and len(column) and column.min() >= 0:
        keys, codes = distinct(column, int(column.max()) + 1)
        return codes, keys
    codes, keys = pd.factorize(column, sort=True)
    if len(codes) and codes.min() < 0:
        raise InputError(f"{_row(frames, int(codes.argmin()))} has no {name}.")
    if "mixed" in pd.api.types.infer_dtype(keys) and len(set(map(str, keys))) < len(keys):
        raise InputError(f"One {name} is a number in one row and text in another; give them one type.")
    return codes, keys


def _encode(
    frames: Mapping[str, pd.DataFrame],
    item: Ints,
    question: Ints,
    keys: Objects,
    kinds: Kinds,
    documents: Documents,
    content: _Content,
) -> tuple[tuple[Question, ...], list[Objects], Floats]:
    given = _column(frames, "value")
    questions, labels, value = [], [], np.empty(len(given))
    for key, positions in zip(keys, groups(question, len(keys)), strict=True):
        values = given[positions] if len(keys) > 1 else given
        wanted = kinds.get(key) or propose_kind(values, item[positions])
        asked = wanted if isinstance(wanted, Question) else Question(str(key), wanted)
        encoded = encode(replace(asked, fixed_labels=bool(asked.labels)), values, documents)
        refusals = encoded.refusals
        if not refusals and content.fields and asked.codec.storage is Storage.DOCUMENT:
            refusals = _misfits(encoded, documents.texts(), content(item[positions]))
        for position, reason in refusals.items():
            raise InputError(f"{_row(frames, int(positions[position]))}: {reason}.")
        value[positions] = encoded.values
        questions.append(encoded.question)
        labels.append(encoded.originals)
    return tuple(questions), labels, value


def _misfits(encoded: Encoded, texts: Objects, content: list[dict[str, str]]) -> dict[int, str]:
    """The first value that does not fit its item, such as a span outside its text."""
    for position in np.flatnonzero(encoded.values >= 0).tolist():
        try:
            if fields := content[position]:
                encoded.question.codec.check_fit(encoded.question, texts[int(encoded.values[position])], fields)
        except InputError as refusal:
            return {position: str(refusal).removesuffix(".")}
    return {}


def _distinct(task: Ints, worker: Ints | None, value: Floats, names: Names) -> Ints:
    """The positions of the rows that hold a value, sorted, without exact repeats."""
    key, order = sort_with_order(task if worker is None else task * len(names.workers) + worker)
    if np.isnan(value).any():
        key, order = (part[~np.isnan(value[order])] for part in (key, order))
    repeats = np.flatnonzero(np.diff(key) == 0) + 1
    for position in order[repeats[value[order[repeats]] != value[order[repeats - 1]]]]:
        item, question = (quoted(keys[0]) for keys in names.tasks(task[[position]]).values())
        who = (
            "The gold or the spot check" if worker is None else f"The worker {quoted(names.workers[worker[position]])}"
        )
        raise InputError(f"{who} has two different values for the question {question} of the item {item}.")
    return np.delete(order, repeats)
