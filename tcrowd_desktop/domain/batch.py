"""What files hold, as text, before it meets a project.

Imports run beside the window, so long columns are handled one at a time or in slices: a single library call on a
million Python objects would keep every other thread waiting.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.arrays import Ints, Objects
from tcrowd_desktop.domain.import_choices import ImportChoices
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.team import Role

_HASHED_AT_ONCE = 500_000  # texts; it takes about 30 ms
_PLACE: dict[str, type] = {"file": object, "line": int}  # where a row came from
_TASK: dict[str, type] = {"item": object, "question": object}
GOLD = _TASK | {"value": object} | _PLACE
SKIPS = _TASK | {"worker": object, "time": float, "comment": object} | _PLACE
ANSWERS = SKIPS | {"value": object, "seconds": float, "origin": object}
REFUSALS = _PLACE | {"reason": object}


@dataclass(frozen=True, eq=False)
class Origin:
    """A file, or one sheet of it."""

    name: str
    unit: str = "line"  # what its `line` numbers count
    typed: bool = False  # its numbers were stored as numbers, so a point in them is a decimal point

    def place(self, line: int) -> str:
        return f"{self.name}, {self.unit} {line}"


@dataclass(frozen=True, eq=False)
class Batch:
    """A value is text, or a tuple of the labels that were ticked."""

    answers: pd.DataFrame
    gold: pd.DataFrame
    skips: pd.DataFrame
    refusals: pd.DataFrame
    items: Mapping[str, Mapping[str, str]]  # every key, with its fields; `group` is the item's group
    choices: ImportChoices
    questions: tuple[Question, ...] = ()  # as the user declared them
    hints: Mapping[str, Question] = field(default_factory=dict)  # what the files say about their questions
    roles: Mapping[str, Role] = field(default_factory=dict)  # of workers who are not people
    excluded: frozenset[str] = frozenset()  # the workers whose answers are kept, but not counted
    left_out: Counter[str] = field(default_factory=Counter)  # what is no table answer, by a singular noun
    notes: tuple[str, ...] = ()  # what was assumed
    hidden: frozenset[str] = frozenset()  # the fields that workers must not see
    corrections: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # the user's, to remember by header
    local_keys: bool = False  # the item keys are one tool's running numbers, which another export may reuse
    name: str = "Import"  # for the batch of its new items, unless the user names that

    def visible_fields(self, key: str) -> dict[str, str]:
        fields = self.items.get(key, {})
        return {name: text for name, text in fields.items() if name != "group" and name not in self.hidden}


def slices(length: int, size: int = 50_000) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, length, size))


def objects(values: Iterable[object]) -> Objects:
    return np.fromiter(values, object)


def factorize(values: Objects) -> tuple[Ints, Objects]:
    """Codes, and the distinct values in order of appearance."""
    if len(values) and not values.strides[0]:  # one value that stands for a whole column
        return np.zeros(len(values), np.int64), values[:1].copy()
    # Equal cells are mostly one object, and hashing addresses is many times faster than hashing texts.
    same = None
    if values.dtype == object:
        same, addresses = pd.factorize(np.frombuffer(values.tobytes(), np.intp), size_hint=1024)
        rows = np.empty(len(addresses), np.intp)
        rows[same] = np.arange(len(values))
        values = values[rows]
        if len(values) <= _HASHED_AT_ONCE and len(set(values)) == len(values):
            return same, values
    places: dict[object, int] = defaultdict(count().__next__)
    codes = np.empty(len(values), np.int64)
    for part in slices(len(values)):
        codes[part] = np.fromiter(map(places.__getitem__, values[part]), np.int64)
    return codes if same is None else codes[same], objects(places)


def frame(columns: Mapping[Any, np.ndarray]) -> pd.DataFrame:
    """The arrays as they are: pandas would otherwise copy them and inspect every text."""
    return pd.DataFrame({name: pd.Series(a, dtype=a.dtype, copy=False) for name, a in columns.items()}, copy=False)


def stacked(types: Mapping[str, type], parts: Sequence[Mapping[str, Any] | pd.DataFrame]) -> pd.DataFrame:
    """One frame from parts that each have an array `line`; any other column may be a single value."""
    if len(parts := [part for part in parts if len(part["line"])]) == 1:
        shape = len(parts[0]["line"])
        return frame({name: np.broadcast_to(np.asarray(parts[0][name], kind), shape) for name, kind in types.items()})
    ends = np.cumsum([0, *(len(part["line"]) for part in parts)])
    columns: dict[str, np.ndarray] = {}
    for name, kind in types.items():
        columns[name] = np.empty(ends[-1], kind)
        for part, start, end in zip(parts, ends, ends[1:], strict=False):
            columns[name][start:end] = part[name]
    return frame(columns)
