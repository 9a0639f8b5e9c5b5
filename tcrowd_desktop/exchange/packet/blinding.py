"""Blind comparisons in a packet: compared fields appear under letters, and their names are not in the workbook."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from tcrowd_desktop.domain.comparison import (
    ABSENT_TEXT,
    assign_letters,
    compared_fields,
    list_compared_fields,
    list_letters,
)
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.values import fold


def make_alias(label: str) -> str:
    """Return the text that replaces a compared `label` in the index sheet. Packets in circulation depend on it."""
    return "#" + hashlib.sha256(fold(label).encode(errors="replace")).hexdigest()[:16]


@dataclass(frozen=True)
class Blinding:
    questions: Sequence[Question]  # all of the project's
    field_names: Sequence[str]  # of all items

    @cached_property
    def fields(self) -> list[str]:
        """The fields that appear under letters."""
        return list_compared_fields(self.questions, self.field_names)

    @cached_property
    def letters(self) -> list[str]:
        """One per compared field. A letter that equals another header or another label of a comparison is skipped."""
        labels = [label for question in self.questions if self.list_labels(question) for label in question.labels]
        headers = [question.name for question in self.questions]
        reserved = [*headers, *(name for name in (*labels, *self.field_names) if name not in self.fields)]
        return list_letters(len(self.fields), reserved)

    def list_labels(self, question: Question) -> list[str]:
        """Return the labels of `question` that are answered with a letter."""
        return compared_fields(question, self.fields)

    def assign_letters(self, item_id: int, worker_id: int) -> dict[str, str]:
        """Return each compared field's letter, in the drawn order."""
        return assign_letters(item_id, worker_id, self.fields, self.letters)

    def list_choices(self, question: Question, labels: Sequence[str]) -> list[str]:
        """Return `labels` of `question`, with all the letters in place of any compared ones."""
        compared = self.list_labels(question)
        others = [label for label in labels if label not in compared]
        return [*self.letters, *others] if len(others) < len(labels) else others

    def blind_conditions(self, question: Question) -> Question:
        """Return `question` with letters in its `only_if`. The condition accepts every letter, because the letter
        that satisfies it would identify the field."""
        parents = {parent.name: parent for parent in self.questions if parent.name in question.only_if}
        conditions = {
            name: self.list_choices(parents[name], labels) if name in parents else labels
            for name, labels in question.only_if.items()
        }
        return replace(question, only_if=conditions) if conditions else question

    def blind_fields[T](self, values: Mapping[str, T], letters: Mapping[str, str]) -> dict[str, T | str]:
        """Return `values` with the compared fields under their `letters`, at the index of the first of them."""
        index = next((index for index, name in enumerate(values) if name in letters), len(values))
        others = [(name, value) for name, value in values.items() if name not in letters]
        lettered = [(letter, values.get(name, ABSENT_TEXT)) for name, letter in letters.items()]
        return dict([*others[:index], *lettered, *others[index:]])

    def describe_subsets(self, questions: Sequence[Question], letters: Mapping[str, str]) -> dict[str, str]:
        """Return a column for each of `questions` that compares only some of the fields, with this row's letters."""
        return {
            f"To compare for {question.name}": ", ".join(letter for name, letter in letters.items() if name in labels)
            for question in questions
            if 0 < len(labels := self.list_labels(question)) < len(letters)
        }
