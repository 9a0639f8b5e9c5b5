"""From values as people give them to the floats in the answer arrays, for every kind."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.arrays import Floats, Ints, Objects
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Content, Storage, Stored
from tcrowd_desktop.domain.questions import NOT_APPLICABLE, NOT_APPLICABLE_TEXT, Question
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.domain.wording import quoted

_NOT_APPLICABLE_SPELLINGS = {NOT_APPLICABLE_TEXT, "n/a"}


class Documents:
    """Gives each distinct text an index."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._index = {text: place for place, text in enumerate(texts)}

    def index(self, text: str) -> int:
        return self._index.setdefault(text, len(self._index))

    def texts(self) -> Objects:
        return np.fromiter(self._index, object, len(self._index))


@dataclass(frozen=True)
class Encoded:
    question: Question  # with any new labels added
    values: Floats  # NaN where blank or refused
    refusals: dict[int, str]  # position -> why
    originals: Objects  # each label as it came in


def says_not_applicable(question: Question, value: object) -> bool:
    """A label of that name is a label."""
    spelled = question.optional and isinstance(value, str) and fold(value) in _NOT_APPLICABLE_SPELLINGS
    return spelled and fold(value) not in map(fold, question.labels)


def parse(question: Question, value: object, content: Content | None = None) -> Stored:
    """One typed answer, or a refusal. It never adds a label."""
    if says_not_applicable(question, value):
        return NOT_APPLICABLE
    if value is None or (isinstance(value, str) and not value.strip()):
        raise InputError(f"The question {quoted(question.name)} needs an answer.")
    return question.codec.parse(question, value, content)


def factorize_values(question: Question, values: Objects) -> tuple[Ints, Objects]:
    try:
        return pd.factorize(values)
    except TypeError:
        if question.codec.storage is not Storage.DOCUMENT:
            raise InputError(
                f"A value of the question {quoted(question.name)} is a list; for several labels, use the kind 'ticks'."
            ) from None
    return pd.factorize(np.fromiter(map(_hashable, values), object, len(values)))


def _hashable(value: object) -> object:
    listed = isinstance(value, list | tuple | Mapping | np.ndarray)
    return (
        json.dumps(value, default=lambda each: each.tolist() if hasattr(each, "tolist") else str(each))
        if listed
        else value
    )


def encode(question: Question, values: pd.Series | Objects, documents: Documents) -> Encoded:
    return encode_factorized(question, *factorize_values(question, np.asarray(values)), documents)


def encode_factorized(question: Question, codes: Ints, distinct: Objects, documents: Documents) -> Encoded:
    """`codes` index `distinct`, with -1 for a missing value."""
    uses = np.bincount(codes + 1, minlength=len(distinct) + 1)[1:]
    numbers = np.full(len(distinct) + 1, np.nan)
    given = np.arange(len(distinct))
    if question.optional:
        absent = np.array([says_not_applicable(question, value) for value in distinct], bool)
        numbers[given[absent]], given = NOT_APPLICABLE, given[~absent]
    column = question.codec.parse_column(question, distinct[given], uses[given])
    if question.codec.storage is Storage.DOCUMENT:
        numbers[given] = [np.nan if text is None else documents.index(text) for text in column.stored]
    else:
        numbers[given] = column.stored
    reasons = {int(given[k]): reason for k, reason in column.refusals.items()}
    refused = np.flatnonzero(np.isin(codes, list(reasons))) if reasons else ()
    return Encoded(column.question, numbers[codes], {int(k): reasons[codes[k]] for k in refused}, column.spellings)
