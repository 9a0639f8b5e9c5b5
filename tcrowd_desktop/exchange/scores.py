"""The scores and probabilities in a table of predictions."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.arrays import Floats, Objects
from tcrowd_desktop.domain.batch import objects
from tcrowd_desktop.domain.import_choices import Use
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.values import fold, to_number
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange.tables import Column, Table, ticked

_SCORE = r"(scores?|conf|confidence|certainty|p|prob|probs|proba|probability|probabilities|logits?|log_?probs?)"
_NAMES_SCORE = re.compile(rf"(^|[\W_]){_SCORE}($|[\W_])")
_FREE = (Use.ANSWER, Use.CONTENT, Use.HIDDEN, Use.IGNORE, Use.SECONDS)
_ROUNDING = 1e-3


def with_scores(
    table: Table, questions: Sequence[Question], former_labels: Mapping[str, Collection[str]]
) -> tuple[Table, dict[Column, Objects]]:
    """The table without its scores and, for its answer columns, each row's score: a number from 0 to 1, or
    probabilities by folded label. Where it gives only probabilities, the likeliest labels become an answer column."""
    names = {fold(question.name) for question in questions}
    free = [column for column in table.columns if column.use in _FREE and fold(column.name) not in names]
    questions = [_add_former_labels(question, former_labels.get(question.name, ()), free) for question in questions]
    whole: dict[str, tuple[Question, Objects]] = {}
    taken: list[Column] = []
    for question in sorted(questions, key=lambda question: -len(question.labels)):
        if found := _label_columns([column for column in free if column not in taken], question):
            taken += found.values()
            matrix = np.column_stack([_numbers(column) for column in found.values()])
            whole[question.name] = question, _by_label([*found], matrix, question)
    named = [column for column in free if column not in taken and _NAMES_SCORE.search(fold(column.name))]
    for column in named:
        if found_json := _json_column(column, [question for question in questions if question.name not in whole]):
            whole[found_json[0].name] = found_json
            taken.append(column)
    named = [column for column in named if column not in taken and not np.isnan(_numbers(column)).all()]
    answers = [column for column in table.having(Use.ANSWER, Use.TICKS) if column not in taken + named]
    answers = [column for column in answers if column.filled.any()]
    if not answers and not whole:  # what looks like a score is all that it predicts
        return table, {}
    table = replace(table, columns=[column for column in table.columns if column not in taken + named])
    scores: dict[Column, Objects] = {}
    for question, chances in whole.values():
        answer = _answer_column(answers, question, len(whole) == 1)
        if answer is None:
            answer = Column(question.name, objects(_likeliest(each, question) for each in chances), Use.ANSWER)
            table.columns.append(answer)
        scores[answer] = chances
    for column in answers:
        own = [each for each in named if fold(column.name) in fold(each.name)] or (named if len(named) == 1 else [])
        own = own or [each for each in named if re.fullmatch(_SCORE, fold(each.name))]
        if column not in scores and own:
            table, found_scores = _plain_scores(table, column, own[0])
            scores |= found_scores
    return table, scores


def _numbers(column: Column) -> Floats:
    codes, cells = column.coded
    texts = (cell.strip().replace(",", ".") if isinstance(cell, str) else "" for cell in cells)
    return np.array([to_number(text.removesuffix("%"), ".") for text in texts], float)[codes]


def _add_former_labels(question: Question, former_labels: Collection[str], columns: Sequence[Column]) -> Question:
    """A model may predate a rename or a merge. Return `question` with the labels that `columns` score, if some of
    those are `former_labels`."""
    if not former_labels:
        return question
    extended = replace(question, labels=(*question.labels, *former_labels))
    labels = set(_label_columns(columns, extended))
    for column in columns:
        if _NAMES_SCORE.search(fold(column.name)) and (json_scores := _json_column(column, [extended])):
            labels.update(*filter(None, json_scores[1]))
    if labels.isdisjoint(former_labels):
        return question
    return replace(question, labels=tuple(label for label in extended.labels if fold(label) in labels))


def _label_columns(columns: Sequence[Column], question: Question) -> dict[str, Column]:
    """Those named as in `cat`, `p_cat`, `prob(cat)` or `animal: cat`, by folded label."""
    labels, found = {fold(label) for label in question.labels}, {}
    before = re.compile(rf"({re.escape(fold(question.name))}[\W_]+)?({_SCORE}[\W_]+)?")
    for column in columns if labels else ():
        name = fold(column.name)
        start = match.end() if (match := before.match(name)) else 0
        bare = re.sub(rf"[\W_]+{_SCORE}$|[)\]]$", "", name[start:])
        label = next((each for each in (name, name[start:], bare) if each in labels), None)
        if label and column.filled.any() and np.isnan(_numbers(column)[column.filled]).mean() < 0.5:
            found[label] = column
    return found if len(found) >= min(2, len(labels) - 1) else {}


def _by_label(labels: list[str], matrix: Floats, question: Question) -> Objects:
    """`matrix` holds probabilities, percentages, logarithms or logits."""
    given = ~np.isnan(matrix)
    if (matrix < 0).any() or (matrix > 100).any():
        odds = np.exp(matrix - np.nanmax(np.where(given, matrix, -1e300), axis=1, keepdims=True))
        total = np.nansum(odds, axis=1, keepdims=True).clip(min=1)
        matrix = 1 / (1 + np.exp(-matrix.clip(-50, 50))) if question.codec.several_labels else odds / total
    elif (matrix > 1 + _ROUNDING).any():
        matrix = matrix / 100
    if not question.codec.several_labels:
        if len(labels) == 1:  # one of two labels
            labels = [*labels, *({fold(label) for label in question.labels} - {*labels})]
            matrix, given = np.hstack([matrix, 1 - matrix]), np.hstack([given, given])
        total = np.nansum(matrix, axis=1, keepdims=True)
        is_whole = given.sum(axis=1, keepdims=True) == len(question.labels)
        matrix = matrix / total.clip(min=np.where(is_whole, 1e-300, 1))
    rows = zip(matrix.tolist(), given.tolist(), strict=True)
    return objects({k: p for k, p, ok in zip(labels, *row, strict=True) if ok} or None for row in rows)


def _json_column(column: Column, questions: Sequence[Question]) -> tuple[Question, Objects] | None:
    """Cells such as {"cat": 0.9, "dog": 0.1}."""
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        cells = [{fold(k): float(p) for k, p in json.loads(cell or "{}").items()} for cell in column.values]
        frame = pd.DataFrame(cells, dtype=float).replace([np.inf, -np.inf], np.nan)
        for question in questions:
            if len(frame.columns) and {*frame} <= {*map(fold, question.labels)} and frame.shape[1] > 1:
                return question, _by_label([*frame], frame.to_numpy(), question)
    return None


def _answer_column(answers: Sequence[Column], question: Question, alone: bool) -> Column | None:
    named = [column for column in answers if fold(column.name) == fold(question.name)]
    return named[0] if named else answers[0] if alone and len(answers) == 1 else None


def _likeliest(chances: Mapping[str, float] | None, question: Question) -> str | tuple[str, ...]:
    if not chances:
        return ""
    if question.codec.several_labels:
        return ticked((label for label in question.labels if chances.get(fold(label), 0) >= 0.5), multiple=True)
    return max(chances, key=chances.__getitem__)


def _plain_scores(table: Table, answer: Column, column: Column) -> tuple[Table, dict[Column, Objects]]:
    score = _numbers(column)
    low, high = np.nanmin(score), np.nanmax(score)
    if high <= 0 and low < 0:
        score = np.exp(score)
    elif low >= 0 and 1 + _ROUNDING < high <= 100:
        score = score / 100
    elif low < 0 or high > 100:
        note = f"{table.origin.name}: {quoted(column.name)} holds no probabilities, so it is left out."
        table.notes.append(note)
        return table, {}
    keys = [each.coded[0] for each in table.having(Use.ITEM, Use.QUESTION, Use.WORKER)]
    group = np.unique(np.column_stack(keys), axis=0, return_inverse=True)[1].ravel() if keys else np.arange(len(score))
    codes, labels = answer.coded
    if len(np.unique(group)) < len(np.unique(group * len(labels) + codes)) and table.having(Use.ITEM):
        return _row_per_label(table, answer, group, score)
    # Two labels that part at one half: the score is the chance of one of them, whichever was predicted.
    below = pd.Series(score < 0.5)[~np.isnan(score)].groupby(codes[~np.isnan(score)]).mean()
    if sorted(below) == [0, 1]:
        score = np.maximum(score, 1 - score)
    return table, {answer: score.clip(0, 1).astype(object)}


def _row_per_label(
    table: Table, answer: Column, group: np.ndarray, score: Floats
) -> tuple[Table, dict[Column, Objects]]:
    """Each task keeps its likeliest row, with the probabilities of all its rows."""
    best = answer.values.copy()
    chances: dict[int, dict[str, float]] = {}
    for row in np.argsort(-np.nan_to_num(score), kind="stable").tolist():
        if group[row] in chances:
            best[row] = ""
        chances.setdefault(group[row], {})[fold(answer.values[row])] = float(np.nan_to_num(score[row]))
    column = replace(answer, values=best)
    table.columns[table.columns.index(answer)] = column
    return table, {column: objects(chances[each] for each in group)}
