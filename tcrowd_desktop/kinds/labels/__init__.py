"""One label from a list, or from a scale."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from tcrowd_desktop.domain import kinds
from tcrowd_desktop.domain.arrays import Floats, Ints, Objects
from tcrowd_desktop.domain.comparison import COMPARE
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Content, Kind, Option, ParsedColumn, Storage
from tcrowd_desktop.domain.likelihood import Likelihood, QuestionData
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.values import fold, natural_order, to_number
from tcrowd_desktop.domain.wording import quoted

_COMPARE = Option(COMPARE, "Compare the fields that its labels name, side by side in a random order", False)


class Labels(Kind):
    storage = Storage.LABEL
    least_labels = 2
    script = "labels.js"

    def __init__(self, name: str, title: str, ordered: bool) -> None:
        self.name, self.title, self.ordered = name, title, ordered
        self.options = () if ordered else (_COMPARE,)

    def parse(self, question: Question, value: object, content: Content | None = None) -> float:
        if isinstance(value, str) and value in question.labels:  # spares folding thousands of labels
            return float(question.labels.index(value))
        keys = list(map(fold, question.labels))
        if fold(value) not in keys:
            raise InputError(f"{_no_label(question, value)}.")
        return float(keys.index(fold(value)))

    def parse_column(self, question: Question, distinct: Objects, uses: Ints) -> ParsedColumn:
        keys = [fold(value) for value in distinct]
        spelling: dict[str, object] = {}
        for k in sorted(range(len(keys)), key=lambda k: (-uses[k], len(str(distinct[k])), str(distinct[k]))):
            spelling.setdefault(keys[k], distinct[k])
        labels = self._with_new_labels(question, spelling)
        place = {key: index for index, key in enumerate(labels)}
        return ParsedColumn(
            replace(question, labels=tuple(labels.values())),
            np.array([place.get(key, np.nan) for key in keys], float),
            {k: _no_label(question, distinct[k]) for k, key in enumerate(keys) if key and key not in place},
            np.fromiter((spelling.get(key, label) for key, label in labels.items()), object),
        )

    def _with_new_labels(self, question: Question, spelling: dict[str, object]) -> dict[str, str]:
        """The labels in order, by their folded text."""
        labels = {fold(label): label for label in question.labels}
        if len(labels) < len(question.labels):
            raise InputError(f"The question {quoted(question.name)} lists one label twice.")
        new = [] if question.fixed_labels else sorted(spelling.keys() - labels.keys() - {""}, key=natural_order)
        if self.ordered and any(math.isnan(to_number(key)) for key in [*labels, *new]):
            if new and not labels:
                raise InputError(f"The ordinal question {quoted(question.name)} needs its labels listed in order.")
            new = []  # nothing says where a new word belongs in the order
        labels |= {key: str(spelling[key]).strip() for key in new}
        return {key: labels[key] for key in sorted(labels, key=natural_order)} if new and self.ordered else labels

    def export(self, question: Question, stored: float) -> str:
        return question.labels[int(stored)]

    show = export

    def distance(self, question: Question, first: Floats, second: Floats) -> Floats:
        return np.abs(first - second) if self.ordered else (first != second).astype(float)

    def field(self, question: Question) -> dict[str, Any]:
        return {"compare": bool(question.options.get(COMPARE)), "ordered": self.ordered}

    def likelihood(self, data: QuestionData) -> Likelihood:
        # They load scipy, which a command that only reads values should not wait for.
        from tcrowd_desktop.kinds.labels.confusion import ConfusionLikelihood, has_confusions
        from tcrowd_desktop.kinds.labels.many_labels import ManyLabelsLikelihood

        return ConfusionLikelihood(data) if has_confusions(data) else ManyLabelsLikelihood(data)


def _no_label(question: Question, value: object) -> str:
    return f"{quoted(value)} is not a label of the question {quoted(question.name)}"


CATEGORICAL = Labels(kinds.CATEGORICAL, "One label from a list (categorical)", ordered=False)
ORDINAL = Labels(kinds.ORDINAL, "One label from a scale, lowest first (ordinal)", ordered=True)
