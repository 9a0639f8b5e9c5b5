"""Tick all that apply. It is one question to people, and is stored and inferred as a yes/no part per option, so
that each option has its own confidence."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tcrowd_desktop.domain import kinds
from tcrowd_desktop.domain.arrays import Floats, Objects
from tcrowd_desktop.domain.encoding import says_not_applicable
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Content
from tcrowd_desktop.domain.questions import NOT_APPLICABLE_TEXT, Question
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.kinds.documents import DocumentKind

NO, YES = "no", "yes"


class Ticks(DocumentKind):
    name = kinds.TICKS
    title = "Tick all that apply"
    least_labels = 1
    several_labels = True
    script = "ticks.js"

    def parts(self, question: Question) -> list[Question]:
        guides = question.label_guides
        return [
            replace(
                question,
                name=f"{question.name}: {option}",
                kind=kinds.CATEGORICAL,
                labels=(NO, YES),
                fixed_labels=True,
                tick_set=question.name,
                label_guides={YES: guides[option]} if option in guides else {},
            )
            for option in question.labels
        ]

    def completed(self, question: Question, values: Iterable[object]) -> Question:
        if question.labels:
            return question
        given = (value for value in values if not says_not_applicable(question, value))
        spelled = {fold(option): option for value in given for option in options_in(value)}
        return replace(question, labels=tuple(spelled[key] for key in sorted(spelled)))

    def split(self, question: Question, value: object) -> list[str]:
        if says_not_applicable(question, value):
            return [NOT_APPLICABLE_TEXT] * len(question.labels)
        ticked = json.loads(self.parse(question, value))
        return [YES if option in ticked else NO for option in question.labels]

    def join(self, question: Question, values: Sequence[object]) -> object:
        if all(value == NOT_APPLICABLE_TEXT for value in values):
            return NOT_APPLICABLE_TEXT
        return [option for option, value in zip(question.labels, values, strict=True) if value == YES]

    def parse(self, question: Question, value: object, content: Content | None = None) -> str:
        ticked = {fold(option): option for option in options_in(value, question.labels)}
        for key in ticked.keys() - set(map(fold, question.labels)):
            raise InputError(f"{quoted(ticked[key])} is not an option of the question {quoted(question.name)}.")
        return json.dumps([option for option in question.labels if fold(option) in ticked], ensure_ascii=False)

    def export(self, question: Question, stored: str) -> list[str]:
        return json.loads(stored)

    def show(self, question: Question, stored: str) -> str:
        return ", ".join(json.loads(stored)) or "none"

    def distance(self, question: Question, first: Objects, second: Objects) -> Floats:
        pairs = zip(first, second, strict=True)
        return np.array([len({*json.loads(a)} ^ {*json.loads(b)}) / len(question.labels) for a, b in pairs], float)

    def field(self, question: Question) -> dict[str, Any]:
        return {}


def options_in(value: object, known: Sequence[str] = ()) -> list[str]:
    """The options in a list, in a list as JSON text, or in a text that separates them by `;` or `|`."""
    if not isinstance(value, str):
        return [str(option) for option in (value if isinstance(value, Iterable) else [value])]
    if value in known:
        return [value]
    try:
        listed = json.loads(value) if value.lstrip().startswith("[") else re.split("[;|]", value)
    except ValueError, RecursionError:
        raise InputError(f"{quoted(value)} is not a list of options.") from None
    return [str(option).strip() for option in listed if str(option).strip()]


TICKS = Ticks()
