"""What the rules work on: the tables that share a header, one way to read them, and evidence about it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np

from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.domain.import_choices import PLAIN_LAYOUTS, ImportChoices, Use
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.exchange.guessing.samples import Sample, count, joint, sampled_rows
from tcrowd_desktop.exchange.guessing.vocabulary import meaning, name_parts
from tcrowd_desktop.exchange.tables import Table


@dataclass(frozen=True)
class Familiar:
    """What the project, or the user's list of questions, already has."""

    questions: tuple[Question, ...] = ()  # whole, as people know them
    workers: tuple[str, ...] = ()
    items: Collection[str] = ()
    corrections: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # of earlier imports, by header
    former_labels: Mapping[str, Collection[str]] = field(default_factory=dict)  # renamed or merged ones, by question

    def question_of(self, name: str, labels: Collection[str], by_labels_alone: bool) -> Question | None:
        """The one question that a column is about: its header mentions it, or its folded values are its labels."""
        words = set(name_parts(name))
        listing = [q for q in self.questions if holds_labels(labels, q.labels)]
        unlisted = [q for q in self.questions if not q.labels and by_labels_alone]
        named = [q for q in listing + unlisted if (own := set(name_parts(q.name))) and own <= words]
        found = named or (listing if by_labels_alone else [])
        return found[0] if len(found) == 1 else None


def holds_labels(folded: Collection[str], labels: Collection[str]) -> bool:
    """Whether most of these folded values are among the labels."""
    known = set(map(fold, labels))
    return bool(folded) and sum(value in known for value in folded) >= 0.6 * len(folded)


@dataclass(frozen=True)
class Finding:
    """One rule's finding. A strength of about 2 is a hint, 6 is convincing, and a negative one speaks against."""

    use: Use
    strength: float
    reason: str


class Shape(Enum):
    WORKER_IN_A_COLUMN = auto()
    COLUMN_PER_WORKER = auto()
    ROW_PER_WORKER = auto()  # as surveys save it
    NO_WORKER = auto()  # one worker per file, or items, gold or predictions


@dataclass(eq=False)
class Reading:
    shape: Shape
    items: tuple[Sample, ...] = ()
    worker: Sample | None = None
    question: Sample | None = None
    content: str = "answers"
    roles: dict[Sample, Finding] = field(default_factory=dict)  # of the columns that are no keys
    crossed: dict[Sample, tuple[str, str]] = field(default_factory=dict)
    score: float = 0

    @property
    def keys(self) -> dict[Sample, Use]:
        others = ((self.worker, Use.WORKER), (self.question, Use.QUESTION))
        return dict.fromkeys(self.items, Use.ITEM) | {sample: use for sample, use in others if sample}

    def having(self, *uses: Use) -> list[Sample]:
        return [sample for sample, evidence in self.roles.items() if evidence.use in uses]


class TableProfile:
    """The tables that share a header."""

    def __init__(self, tables: Sequence[Table], choices: ImportChoices, familiar: Familiar) -> None:
        self.tables, self.choices, self.familiar = tables, choices, familiar
        self.samples = [Sample(columns) for columns in zip(*(table.columns for table in tables), strict=True)]
        replaced = set(choices.roles.values()) & {Use.ITEM, Use.WORKER, Use.TIME}
        stated = {name: Use.IGNORE if use in replaced else use for name, use in tables[0].stated.items()}
        given = {fold(name): use for name, use in {**stated, **choices.roles}.items()}
        self.given = {s: given[fold(s.name)] for s in self.samples if fold(s.name) in given}
        usual = "" if Use.ITEM in choices.roles.values() else tables[0].layout
        self.layout = choices.layout if choices.layout in PLAIN_LAYOUTS else usual
        self.has_header = any(sample.named for sample in self.samples)
        self.names = {fold(sample.name) for sample in self.samples}
        self.is_form = fold(self.samples[0].name) == "timestamp"  # as Google Forms starts its tables
        self.questions = {fold(each.name) for q in familiar.questions for each in (q, *q.codec.parts(q))}
        self.workers = set(map(fold, familiar.workers))
        lengths = [len(table.lines) for table in tables]
        rows = sampled_rows(sum(lengths))
        self.file = np.cumsum(lengths).searchsorted(rows, "right")
        self.n_rows, self._rows = len(rows), rows
        self._groups: dict[frozenset[Sample], Ints] = {}
        self._counts: dict[frozenset[Sample], int] = {}

    @cached_property
    def _positions(self) -> Ints:
        return np.concatenate([table.positions for table in self.tables])[self._rows]

    def group(self, *samples: Sample | None) -> Ints:
        """Per sampled row: a code for its cells in these columns."""
        key = frozenset(filter(None, samples))
        if key not in self._groups:
            self._groups[key] = joint(np.zeros(self.n_rows, int), *(sample.codes for sample in key))
        return self._groups[key]

    def item(self, reading: Reading) -> Ints:
        """Without a key, an item is known by its content or else by its row."""
        keys = reading.items or self._content
        return self.group(*keys) if keys else self._positions

    @cached_property
    def _content(self) -> list[Sample]:
        shown = (s for s in self.samples if s.is_content or meaning(s.name)[0] is Use.CONTENT)
        return sorted((s for s in shown if self.identified(s) >= 0.8), key=lambda s: s.n_distinct)[:1]

    def identified(self, *samples: Sample | None) -> float:
        """The share of rows that these columns tell apart within their file."""
        key = frozenset(filter(None, samples))
        if key not in self._counts:
            self._counts[key] = count(joint(self.file, *(sample.codes for sample in key)))
        return self._counts[key] / max(self.n_rows, 1)
