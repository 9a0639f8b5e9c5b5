"""A batch's values under their questions: kinds proposed, ticks spread out, numbers read."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Ints, Objects, groups, no_floats, no_ints
from tcrowd_desktop.domain.batch import Batch, factorize, objects
from tcrowd_desktop.domain.encoding import Documents, Encoded, encode_factorized, says_not_applicable
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import CONTINUOUS, TICKS, Content, Storage, kind_named
from tcrowd_desktop.domain.limits import MOST, check_size
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.questions import NOT_APPLICABLE_TEXT, Question, whole_questions
from tcrowd_desktop.domain.values import (
    fold,
    natural_order,
    to_number,
)
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.exchange.guessing.keys import key_text
from tcrowd_desktop.exchange.guessing.several_labels import NONE, listed_labels
from tcrowd_desktop.exchange.tables import Cell, split_ticks
from tcrowd_desktop.kinds.guessing import propose_kind
from tcrowd_desktop.project.importing.spellings import (
    DecimalMarks,
    gaps_among_numbers,
    odd_label_notes,
    without_full_stops,
    without_unit,
)

_SHEET_ERRORS = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!"}
MAX_TICKS = 20_000_000  # answers times options


@dataclass(eq=False)
class Values:
    """One entry per value that can be stored. `row` counts the batch's answers, and then its gold."""

    questions: list[Question]  # the project's, then the new ones
    row: Ints = field(default_factory=no_ints)
    question: Ints = field(default_factory=no_ints)
    value: Floats = field(default_factory=no_floats)
    standing_for: dict[str, list[int]] = field(default_factory=dict)  # the questions behind each folded name
    refused: dict[int, str] = field(default_factory=dict)  # by row
    assumed: list[Question] = field(default_factory=list)  # new questions whose kind nobody stated
    notes: list[str] = field(default_factory=list)
    documents: Documents = field(default_factory=Documents)


def column_of(batch: Batch, name: str) -> np.ndarray:
    """Of the answers, followed by the gold."""
    parts = [rows[name].to_numpy() for rows in (batch.answers, batch.gold) if len(rows)]
    return parts[0] if len(parts) == 1 else np.concatenate([batch.answers[name].to_numpy()[:0], *parts])


def folded_codes(names: Objects, known: Sequence[str] = ()) -> tuple[Ints, list[str]]:
    """Codes under which spellings of one name are one, and the names: `known`, then each new one as first written."""
    codes, distinct = factorize(names)
    exact = {name: k for k, name in enumerate(known)}
    places, found = {fold(name): k for k, name in enumerate(known)}, list(known)
    for name in distinct:
        if name not in exact and places.setdefault(fold(name), len(found)) == len(found):
            found.append(key_text(name))
    return np.array([exact.get(name, places[fold(name)]) for name in distinct], int)[codes], found


def read_values(
    batch: Batch, existing: Sequence[Question], item: Ints, content: Callable[[str], Content], progress: Progress
) -> Values:
    """An existing question keeps its kind; one that nobody declared gets a proposed kind. `item` numbers each
    row's item, and `content` gives an item's fields by its key."""
    reader = _ValueReader(batch, existing, item, content)
    codes, spelled = factorize(column_of(batch, "question"))
    plain = set(spelled)
    merged, names = folded_codes(objects(n[:-1] if n.endswith(".") and n[:-1] in plain else n for n in spelled))
    codes = merged[codes]
    check_size(0, len(names))
    rows = dict(zip(names, groups(codes, len(names)), strict=True))
    for k, name in enumerate(_in_order(names, batch.hints)):
        progress.update("Checking the values", k / len(names))
        reader.read(name, rows[name])
    found = reader.found
    if reader.parts:
        found.row, found.question, found.value = (np.concatenate(column) for column in zip(*reader.parts, strict=True))
    for question, places in whole_questions(found.questions):
        found.standing_for |= {fold(found.questions[q].name): [q] for q in places} | {fold(question.name): [*places]}
    return found


def _in_order(names: list[str], hints: Mapping[str, Question]) -> list[str]:
    """As the files define the questions, if they define all; and each after those that its condition names."""
    given, ordered = set(names), dict[str, None]()
    parts = {name: [name] for name in names}
    for name, hint in hints.items():
        parts.setdefault(hint.tick_set, []).extend([name] * (name in given))

    def add(name: str, depth: int) -> None:
        for parent in hints[name].only_if if name in hints and name not in ordered and depth < 10 else ():
            for part in parts.get(parent, ()):
                add(part, depth + 1)
        ordered[name] = None

    for name in filter(given.__contains__, hints if given <= hints.keys() else names):
        add(name, 0)
    return list(ordered)


def _has_parts(question: Question) -> bool:
    return tuple(question.codec.parts(question)) != (question,)


class _ValueReader:
    def __init__(
        self, batch: Batch, existing: Sequence[Question], item: Ints, content: Callable[[str], Content]
    ) -> None:
        self.batch, self.found, self.item, self.content = batch, Values(list(existing)), item, content
        self.parts: list[tuple[Ints, Ints, Floats]] = []
        self.cells = column_of(batch, "value")
        self.places = {fold(question.name): k for k, question in enumerate(existing)}
        self.marks = DecimalMarks(self.cells, column_of(batch, "file"), batch.choices.decimal, self.found.notes)
        for question in (part for declared in batch.questions for part in declared.codec.parts(declared)):
            known = self.found.questions[self._place(question)]
            if known.codec is not question.codec and not known.codec.storage is question.codec.storage is Storage.LABEL:
                raise InputError(f"The question {quoted(known.name)} is already {known.kind}.")
            if known.kind != question.kind or (question.labels and known.labels != question.labels):
                self.found.notes.append(f"The question {quoted(known.name)} keeps the project's kind and labels.")
        wholes = [*batch.questions, *(question for question, _ in whole_questions(self.found.questions))]
        self.wholes = {fold(question.name): question for question in wholes if _has_parts(question)}
        self.listed = {fold(question.name) for question, _ in whole_questions(batch.questions) if question.labels}

    def _place(self, question: Question) -> int:
        place = self.places.setdefault(fold(question.name), len(self.found.questions))
        if place == len(self.found.questions):
            self.found.questions.append(question)
            check_size(0, place + 1)
        return place

    def _stated(self, name: str) -> Question | None:
        if fold(name) in self.places:
            return self.found.questions[self.places[fold(name)]]
        hint = self.wholes.get(fold(name)) or self.batch.hints.get(name)
        if hint and hint.only_if:
            asked = {each for question in self.found.questions for each in (question.name, question.whole_name)}
            if not asked >= hint.only_if.keys():
                self.found.notes.append(f"{quoted(name)} loses its condition, whose question has no answers here.")
                return replace(hint, only_if={})
        return hint

    def read(self, name: str, rows: Ints) -> None:
        codes, distinct = factorize(self.cells[rows])
        stated = self._stated(name)
        if not stated and all(isinstance(cell, str) for cell in distinct) and (lists := listed_labels(distinct)):
            distinct = objects(lists)
        several = np.array([isinstance(cell, tuple) for cell in distinct])
        if _has_parts(stated) if stated else any(map(any, distinct[several])):
            self._read_ticks(stated or Question(name, TICKS), rows, codes, distinct)
            return
        if several.any():  # a list of one label is that label
            distinct = objects(cell[0] if isinstance(cell, tuple) and len(cell) == 1 else cell for cell in distinct)
        bad = np.array([isinstance(cell, tuple) or cell in _SHEET_ERRORS for cell in distinct])
        for row, cell in zip(rows[bad[codes]].tolist(), distinct[codes[bad[codes]]], strict=True):
            several_values = f"the question {quoted(name)} takes one value, and this is several"
            self.found.refused[row] = several_values if isinstance(cell, tuple) else f"{cell} is a formula's error"
        if (gaps := gaps_among_numbers(distinct[~bad], stated)).any():
            self.found.notes.append(f"{quoted(distinct[~bad][gaps][0])} among the numbers of {quoted(name)} is a gap.")
            bad[~bad] = gaps
        if bad.any() or several.any():
            rows, (codes, distinct) = rows[~bad[codes]], factorize(distinct[codes[~bad[codes]]])
        if any(distinct):
            self._read_single(name, stated, rows, codes, distinct)

    def _read_single(self, name: str, stated: Question | None, rows: Ints, codes: Ints, distinct: Objects) -> None:
        unit, distinct = without_unit(distinct, stated)
        kind = stated.kind if stated else CONTINUOUS if unit else propose_kind(distinct[codes], self.item[rows])
        question = stated or Question(name, kind, unit=unit)
        storage = question.codec.storage
        if storage is Storage.NUMBER:
            codes, distinct = self.marks.settled(name, rows, codes, distinct)
        elif storage is Storage.LABEL:
            if len(distinct) > MOST["labels"]:
                raise InputError(
                    f"The question {quoted(name)} is past the limit of {MOST['labels']:,} different labels."
                )
            if all(fold(text).lstrip("-").isdecimal() for text in distinct):
                distinct = objects(map(fold, distinct))  # pandas writes the class 2 as 2.0 in a column with gaps
            distinct = without_full_stops(distinct, np.bincount(codes), question)
        encoded = encode_factorized(question, codes, distinct, self.found.documents)
        for position, reason in encoded.refusals.items():
            hint = ", or choose the decimal mark (--decimal)" if " may mean " in reason else ""
            self.found.refused[int(rows[position])] = reason + hint
        if storage is Storage.DOCUMENT:
            self._refuse_misfits(encoded, rows)
        place = self._place(encoded.question)
        self.found.questions[place] = encoded.question
        if stated is None:
            self.found.assumed.append(encoded.question)
        good = ~np.isnan(encoded.values)
        self.parts.append((rows[good], np.full(good.sum(), place), encoded.values[good]))
        if storage is Storage.LABEL:
            self.found.notes += odd_label_notes(question, encoded.question, encoded.values[good])

    def _refuse_misfits(self, encoded: Encoded, rows: Ints) -> None:
        """Values that do not fit their item, such as a span outside its text."""
        question, texts, keys = encoded.question, self.found.documents.texts(), column_of(self.batch, "item")
        content = lru_cache(maxsize=1)(self.content)
        for position in np.flatnonzero(encoded.values >= 0):
            try:
                if fields := content(keys[rows[position]]):
                    question.codec.check_fit(question, texts[int(encoded.values[position])], fields)
            except InputError as refusal:
                self.found.refused[int(rows[position])] = str(refusal).removesuffix(".")
                encoded.values[position] = np.nan

    def _read_ticks(self, question: Question, rows: Ints, codes: Ints, distinct: Objects) -> None:
        name, known = question.name, set(map(fold, question.labels))
        absent = [says_not_applicable(question, cell) for cell in distinct]
        cells = [() if none else ticked_in(cell, known) for cell, none in zip(distinct, absent, strict=True)]
        if fold(name) in self.listed:
            strays = objects(next((each for each in cell if each and fold(each) not in known), "") for cell in cells)
            bad = strays.astype(bool)[codes]
            for row, stray in zip(rows[bad].tolist(), strays[codes[bad]], strict=True):
                self.found.refused[row] = f"{quoted(stray)} is not a label of the question {quoted(name)}"
            rows, codes = rows[~bad], codes[~bad]
            cells = [() if stray else cell for cell, stray in zip(cells, strays, strict=True)]
        new = {fold(option): option for cell in reversed(cells) for option in cell if option}
        options = (*question.labels, *(new[key] for key in sorted(new.keys() - known, key=natural_order)))
        check_size(0, len(options))
        if len(rows) * len(options) > MAX_TICKS:
            raise InputError(f"The question {quoted(name)} is past the limit of {MAX_TICKS:,} answers times options.")
        question = replace(question, labels=options)
        given = [NOT_APPLICABLE_TEXT if none else [*filter(None, c)] for c, none in zip(cells, absent, strict=True)]
        by_part = zip(*(question.codec.split(question, value) for value in given), strict=True)
        for part, values in zip(question.codec.parts(question), by_part, strict=True):
            place, (marks, texts) = self._place(part), factorize(objects(values))
            encoded = encode_factorized(self.found.questions[place], marks[codes], texts, self.found.documents)
            for reason in encoded.refusals.values():
                raise InputError(f"{reason}.")
            self.parts.append((rows, np.full(len(rows), place), encoded.values))
        n_answers = int((rows < len(self.batch.answers)).sum())
        stored = counted(n_answers, "answer") if n_answers else counted(len(rows), "value")
        self.found.notes.append(
            f"{quoted(name)} allows several labels, so its {stored} are stored as yes or no for each of "
            f"{counted(len(options), 'label')}."
        )


def ticked_in(cell: Cell, options: set[str]) -> tuple[str, ...]:
    """A text is one option, unless it lists several, or says that none applies."""
    if isinstance(cell, tuple) or fold(cell) in options:
        return cell if isinstance(cell, tuple) else (cell,)
    if fold(cell) in (*NONE, "[]"):
        return ()
    if cell.startswith("[") and (lists := listed_labels([cell])):
        return ticked_in(lists[0], options)
    parts = split_ticks(cell)
    return tuple(parts) if not options.isdisjoint(map(fold, parts)) or re.search("[|;\n]", cell) else (cell,)


def as_kind(question: Question, kind: str, labels: Sequence[str]) -> Question:
    """The question as the user declares it in the preview. Only an ordinal one needs its labels beforehand."""
    codec = kind_named(kind)
    is_scale = codec.ordered and codec.least_labels is not None
    return replace(question, kind=kind, labels=tuple(labels) if is_scale else (), fixed_labels=False, options={})


def kinds_note(assumed: Sequence[Question]) -> list[str]:
    def described(question: Question) -> str:
        codes = question.labels and not any(np.isnan(to_number(label)) for label in question.labels)
        detail = f" (the codes {question.labels[0]} to {question.labels[-1]} as labels, not numbers)" if codes else ""
        return f"{quoted(question.name)} is {question.kind}{detail}"

    more = f", and {len(assumed) - 30} more" if len(assumed) > 30 else ""
    return [f"Assumed that {', '.join(map(described, assumed[:30]))}{more} (--questions)."] if assumed else []
