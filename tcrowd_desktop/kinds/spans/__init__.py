"""Labelled stretches of one of the item's texts. Offsets count code points, and the end is excluded."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Objects
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.items import media_kind
from tcrowd_desktop.domain.kinds import Content, Option
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.values import to_number
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.kinds.documents import DocumentAnswers, Merger
from tcrowd_desktop.kinds.labelled_lists import Entry, LabelledListKind

LAST_OFFSET = 10_000_000
_END = re.compile(r', "end": (\d+)')  # in a stored value; it spares parsing them all again


class Spans(LabelledListKind):
    name = "spans"
    title = "Mark stretches of a text (spans)"
    script = "spans.js"
    noun, plural = "span", "spans"
    coordinates = ("start", "end")
    most = 2000
    marks_text = True
    options = (
        Option("field", "The text to mark", "", names_field=True),
        Option("snap", "Snap to whole words", True),
    )

    def checked(self, question: Question, coordinates: Sequence[Any], content: Content | None) -> tuple[int, int]:
        start, end = map(_offset, coordinates)
        if start >= end:
            raise InputError(f"The span from {start} to {end} is empty; its end must be after its start.")
        if content:
            text = marked_text(question, content)
            if text is None:
                field = question.option("field")
                raise InputError(f"The item has no {f'field {quoted(field)}' if field else 'text'} to hold a span.")
            if end > len(text):
                length = counted(len(text), "character")
                raise InputError(f"The span from {start} to {end} is outside its text, which has {length}.")
        return start, end

    def check_fit(self, question: Question, stored: str, content: Content) -> None:
        if max(map(int, _END.findall(stored)), default=0) > len(marked_text(question, content) or ""):
            super().check_fit(question, stored, content)

    def show(self, question: Question, stored: str) -> str:
        return ", ".join(f"{label} {start}–{end}" for start, end, label in self.entries(stored)) or "no spans"

    def describe(self, question: Question, stored: str, content: Content) -> str:
        text, spans = marked_text(question, content), self.entries(stored)
        if not (text and spans):
            return self.show(question, stored)
        return ", ".join(f"{label} {quoted(text[start:end])}" for start, end, label in spans)

    def marked_field(self, question: Question, content: Content) -> str:
        """The field that the question names, or else the one called "text", or else the item's first text."""
        if name := question.option("field") or (content.get("text") and "text"):
            return name
        return next((name for name, text in content.items() if text and not media_kind(text)), "")

    def distance(self, question: Question, first: Objects, second: Objects) -> Floats:
        """The share of the two values' spans that only one of them has, which is 1 - F1."""
        spans = {text: set(self.entries(text)) for text in {*first, *second}}
        pairs = ((spans[a], spans[b]) for a, b in zip(first, second, strict=True))
        return np.array([len(a ^ b) / max(1, len(a) + len(b)) for a, b in pairs], float)

    def pairs(self, question: Question, given: Sequence[Entry], right: Sequence[Entry]) -> list[tuple[Entry, Entry]]:
        """Equal spans pair first; then each other right span takes the nearest spare one that overlaps it."""
        pairs = super().pairs(question, given, right)
        equal = {span for span, _ in pairs}
        spare = [span for span in given if span not in equal]
        for span in (span for span in right if span not in equal):
            if near := [each for each in spare if each[0] < span[1] and span[0] < each[1]]:
                best = min(near, key=lambda each: abs(each[0] - span[0]) + abs(each[1] - span[1]))
                pairs.append((best, span))
                spare.remove(best)
        return pairs

    def field(self, question: Question) -> dict[str, Any]:
        options = {option.name: question.option(option.name) for option in self.options}
        return {"labels": question.labels, "most": self.most, **options}

    def merger(self, answers: DocumentAnswers, start: Mapping[str, np.ndarray]) -> Merger:
        from tcrowd_desktop.kinds.spans.merger import SpanMerger  # scipy is slow to load

        return SpanMerger(answers, start)


def marked_text(question: Question, content: Content) -> str | None:
    return content.get(SPANS.marked_field(question, content))


def _offset(given: object) -> int:
    if type(given) is int and 0 <= given <= LAST_OFFSET:
        return given
    number = to_number(str(given))
    if not 0 <= number <= LAST_OFFSET or number != int(number):
        raise InputError(f"{quoted(given)} is not a span's offset, which is a whole number from 0 to {LAST_OFFSET:,}.")
    return int(number)


SPANS = Spans()
