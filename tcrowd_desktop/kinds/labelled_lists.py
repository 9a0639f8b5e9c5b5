"""The codec that spans and boxes share: a value is a list of entries, each with coordinates and a label."""

import ast
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tcrowd_desktop.domain.arrays import Ints, Objects
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Content, Mistakes, ParsedColumn
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.values import fold, natural_order
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.kinds.documents import DocumentKind

Entry = tuple[Any, ...]  # its coordinates, then its label
_LONGEST_ENTRY = 2000  # characters; other tools add ids and the covered text
_LABEL_TYPES = (str, int, float, np.number)
_encode = json.JSONEncoder(ensure_ascii=False).encode


class LabelledListKind(DocumentKind):
    least_labels = 1
    fits_a_cell = False
    noun: str  # "span"
    plural: str
    coordinates: tuple[str, ...]  # an entry's keys besides "label"
    most: int  # entries in one value

    def checked(self, question: Question, coordinates: Sequence[Any], content: Content | None) -> tuple[Any, ...]:
        """One entry's coordinates as they are stored. Raises `InputError` with the cause."""
        raise NotImplementedError

    def recognises(self, sample: Sequence[object], distinct_share: float) -> bool:
        """Most values are lists, and their entries name this kind's coordinates."""
        parsed = (_literal(v) if isinstance(v, str) and v.lstrip().startswith("[") else v for v in sample)
        lists = [value for value in parsed if isinstance(value, list | tuple | np.ndarray)]
        named = (isinstance(e, Mapping) and all(key in e for key in self.coordinates) for each in lists for e in each)
        return 2 * len(lists) >= len(sample) and any(named)

    def pairs(self, question: Question, given: Sequence[Entry], right: Sequence[Entry]) -> list[tuple[Entry, Entry]]:
        """Given entries, each with the right one that it stands for, one to one and whatever their labels."""
        return [(entry, entry) for entry in set(given) & set(right)]

    def mistakes(self, question: Question, given: Objects, right: Objects) -> list[Mistakes]:
        counts = []
        for own, real in zip(map(self.entries, given), map(self.entries, right), strict=True):
            pairs = self.pairs(question, own, real)
            counts.append((len(own), len(real), len(pairs), sum(a[-1] != b[-1] for a, b in pairs)))
        n_given, n_right, paired, mislabelled = np.array(counts, np.int64).reshape(-1, 4).T
        return [
            Mistakes(f"misses {self.plural}", "missed", self.plural, n_right - paired, n_right),
            Mistakes(f"invents {self.plural}", "invented", f"marked {self.plural}", n_given - paired, n_given),
            Mistakes(f"mislabels {self.plural}", "mislabelled", self.plural, mislabelled, paired),
        ]

    def parse(self, question: Question, value: object, content: Content | None = None) -> str:
        return self._with_labels(question, self._read(question, value, content), _label_finder(question.labels))

    def parse_column(self, question: Question, distinct: Objects, uses: Ints) -> ParsedColumn:
        read: dict[int, list[Entry]] = {}
        refusals: dict[int, str] = {}
        for k, value in enumerate(distinct):
            try:
                if not isinstance(value, str) or value.strip():
                    read[k] = self._read(question, value, None)
            except InputError as refusal:
                refusals[k] = str(refusal).removesuffix(".")
        if not question.fixed_labels:
            question = _with_new_labels(question, Counter(entry[-1] for entries in read.values() for entry in entries))
        texts, find = np.full(len(distinct), None, object), _label_finder(question.labels)
        for k, entries in read.items():
            try:
                texts[k] = self._with_labels(question, entries, find)
            except InputError as refusal:
                refusals[k] = str(refusal).removesuffix(".")
        return ParsedColumn(question, texts, dict(sorted(refusals.items())), np.array(question.labels, object))

    def export(self, question: Question, stored: str) -> list[dict[str, Any]]:
        return json.loads(stored)

    def relabel(self, stored: str, labels: Mapping[str, str | None]) -> str:
        """With these labels renamed; an entry whose label becomes None is left out."""
        entries = [(*entry[:-1], labels.get(entry[-1], entry[-1])) for entry in self.entries(stored)]
        return self.canonical(entry for entry in entries if entry[-1] is not None)

    def entries(self, stored: str) -> list[Entry]:
        return [tuple(entry.values()) for entry in json.loads(stored)]

    def canonical(self, entries: Iterable[Entry]) -> str:
        """The stored text of these entries: sorted, and each once."""
        keys = (*self.coordinates, "label")
        return _encode([dict(zip(keys, entry, strict=True)) for entry in sorted(set(entries))])

    def _read(self, question: Question, value: object, content: Content | None) -> list[Entry]:
        """The entries, with their labels as they are written."""
        too_many = f"An answer can have at most {self.most:,} {self.plural}."
        if isinstance(value, str) and len(value) > self.most * _LONGEST_ENTRY:
            raise InputError(too_many)
        listed = _literal(value) if isinstance(value, str) else value
        if not isinstance(listed, list | tuple | np.ndarray):
            raise InputError(f"{quoted(value)} is not a list of {self.plural} in JSON; write [] for none.")
        if len(listed) > self.most:
            raise InputError(too_many)
        return [self._entry(question, given, content) for given in listed]

    def _entry(self, question: Question, given: Any, content: Content | None) -> Entry:
        if isinstance(given, (list, tuple)) and len(given) == len(self.coordinates) + 1:
            given = dict(zip((*self.coordinates, "label"), given, strict=True))
        try:
            coordinates, label = [given[key] for key in self.coordinates], given.get("label")
        except KeyError, TypeError, IndexError:
            keys = ", ".join(self.coordinates)
            raise InputError(f"{quoted(given)} is not a {self.noun}, which has {keys} and label.") from None
        if label is None and len(question.labels) == 1:
            label = question.labels[0]
        if not isinstance(label, _LABEL_TYPES) or not (label := sys.intern(str(label).strip())):
            raise InputError(f"The {self.noun} {quoted(given)} needs one label.")
        return (*self.checked(question, coordinates, content), label)

    def _with_labels(self, question: Question, entries: list[Entry], find: Callable[[str], str | None]) -> str:
        found = {label: find(label) for label in {entry[-1] for entry in entries}}
        for label in sorted(label for label, name in found.items() if name is None):
            raise InputError(f"{quoted(label)} is not a label of the question {quoted(question.name)}.")
        if any(label != name for label, name in found.items()):
            entries = [(*entry[:-1], found[entry[-1]]) for entry in entries]
        return self.canonical(entries)


def _literal(text: str) -> object:
    """JSON, or a list as Python prints it, which is what pandas writes to a CSV file. None if it is neither."""
    for read in (json.loads, ast.literal_eval):
        try:
            return read(text.strip())
        except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
            continue
    return None


def _label_finder(labels: Sequence[str]) -> Callable[[str], str | None]:
    exact, folded = set(labels), {fold(label): label for label in labels}
    return lambda label: label if label in exact else folded.get(fold(label))


def _with_new_labels(question: Question, uses: Counter[str]) -> Question:
    """A new label takes its commonest spelling."""
    known, new = set(map(fold, question.labels)), dict[str, str]()
    for label in sorted(uses, key=lambda label: (-uses[label], label)):
        if fold(label) not in known:
            new.setdefault(fold(label), label)
    return replace(question, labels=(*question.labels, *(new[key] for key in sorted(new, key=natural_order))))
