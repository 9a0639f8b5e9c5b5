"""A question: one attribute asked of every item."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from tcrowd_desktop.domain.arrays import Objects
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import CATEGORICAL, TICKS, Kind, Storage, Stored, kind_name, kind_named
from tcrowd_desktop.domain.limits import MOST
from tcrowd_desktop.domain.wording import exact_text, quoted

NOT_APPLICABLE = -1e101  # in the answer arrays and the project file, for every kind; no answer is so large
NOT_APPLICABLE_TEXT = "not applicable"


@dataclass(frozen=True)
class LabelGuide:
    """What workers are told about a label."""

    definition: str = ""
    example: str = ""
    key: str = ""  # the key that chooses it; one is picked if this is empty


@dataclass(frozen=True)
class Question:
    name: str
    kind: str = CATEGORICAL
    labels: tuple[str, ...] = ()  # lowest first, if ordinal
    fixed_labels: bool = False  # imports refuse other labels instead of adding them
    low: float | None = None
    high: float | None = None
    unit: str = ""
    tolerance: float | None = None  # None: derived from the answers
    target: float = 0.95  # the confidence at which a task is settled
    min_answers: int = 1
    max_answers: int = 7
    guidelines: str = ""  # Markdown
    tick_set: str = ""  # the "tick all that apply" question that this one is a part of
    optional: bool = False  # "not applicable" is an answer
    only_if: Mapping[str, Sequence[str]] = field(default_factory=dict, hash=False)  # by question: any of these labels
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)  # those that its kind lists
    label_guides: Mapping[str, LabelGuide] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", kind_name(self.kind))
        object.__setattr__(self, "labels", tuple(str(label) for label in self.labels))
        object.__setattr__(self, "only_if", {name: _labels(each) for name, each in (self.only_if or {}).items()})
        if not self.name.strip():
            raise InputError("A question needs a name.")
        for fault in self._faults():
            raise InputError(f"The question {quoted(self.name)} {fault}.")

    def _faults(self) -> Iterable[str]:
        numbers = [number for number in (self.low, self.high, self.tolerance) if number is not None]
        faults = {
            f"is {self.kind}, so it cannot have labels": self.codec.least_labels is None and self.labels,
            f"is past the limit of {MOST['labels']:,} different labels": len(self.labels) > MOST["labels"],
            "needs finite numbers for its range and tolerance": not all(map(math.isfinite, numbers)),
            "has its lowest value above its highest": self.bounds[0] > self.bounds[1],
            "needs a tolerance above zero": self.tolerance is not None and self.tolerance <= 0,
            "needs a confidence target above 0 and at most 1": not 0 < self.target <= 1,
            "needs at least one answer per task, and a most no lower than its least": not (
                1 <= self.min_answers <= self.max_answers
            ),
            "cannot depend on itself": self.name in self.only_if,
            "needs one or more labels in each condition": not all(self.only_if.values()),
        }
        yield from (fault for fault, found in faults.items() if found)
        known = {option.name: option for option in self.codec.options}
        for name, value in self.options.items():
            if name not in known:
                yield f"has no option {quoted(name)}" + (f"; use {', '.join(known)}" if known else "")
            elif type(value) is not type(known[name].default) or value not in (known[name].choices or [value]):
                yield f"cannot have {quoted(value)} as its option {quoted(name)}"
        yield from self.codec.faults(self)

    @cached_property
    def codec(self) -> Kind:
        """Its kind's behaviour."""
        return kind_named(self.kind)

    def option(self, name: str) -> Any:
        return self.options.get(name, next(option.default for option in self.codec.options if option.name == name))

    @property
    def field_option(self) -> str | None:
        """The name of the option that names the marked field. None for a kind that marks no field."""
        return next((option.name for option in self.codec.options if option.names_field), None)

    @property
    def whole_name(self) -> str:
        """The name of the question that people know: this one, or the one that it is a part of."""
        return self.tick_set or self.name

    @property
    def tick_option(self) -> str:
        return self.name.removeprefix(f"{self.tick_set}: ")

    @property
    def bounds(self) -> tuple[float, float]:
        return (-math.inf if self.low is None else self.low, math.inf if self.high is None else self.high)

    @property
    def range_text(self) -> str:
        """Such as "from 0 to 100"; empty without a range."""
        ends = (("from", self.low), ("up to" if self.low is None else "to", self.high))
        return " ".join(f"{word} {exact_text(end)}" for word, end in ends if end is not None)

    def stored(self, value: float, documents: Sequence[str] | Objects = ()) -> Stored:
        """An array value as its kind takes it."""
        return documents[int(value)] if self.codec.storage is Storage.DOCUMENT else value

    def show(self, value: float, documents: Sequence[str] | Objects = ()) -> str:
        """An array value as people read it. `documents` are those of the table or estimate that it came from."""
        if math.isnan(value):
            return ""
        return NOT_APPLICABLE_TEXT if value == NOT_APPLICABLE else self.codec.show(self, self.stored(value, documents))


def _labels(given: Any) -> tuple[str, ...]:
    return (str(given),) if isinstance(given, str | int) else tuple(map(str, given))


def whole_questions(stored: Sequence[Question]) -> list[tuple[Question, tuple[int, ...]]]:
    """The questions as operators and workers know them, each with the places of its parts in `stored`."""
    places: dict[str | int, list[int]] = {}
    for q, question in enumerate(stored):
        places.setdefault(question.tick_set or q, []).append(q)
    return [(_whole([stored[q] for q in parts]), tuple(parts)) for parts in places.values()]


def _whole(parts: Sequence[Question]) -> Question:
    first = parts[0]
    if not first.tick_set:
        return first
    guides = {part.tick_option: part.label_guides["yes"] for part in parts if "yes" in part.label_guides}
    guidelines = "\n\n".join(dict.fromkeys(part.guidelines for part in parts if part.guidelines))
    labels = tuple(part.tick_option for part in parts)
    return replace(
        first, name=first.tick_set, kind=TICKS, labels=labels, tick_set="", guidelines=guidelines, label_guides=guides
    )
