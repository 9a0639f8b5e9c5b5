"""What the kinds whose value is no single number share. Such a kind supplies a codec and a `Merger`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Ints, Objects
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Content, Kind, ParsedColumn, Storage
from tcrowd_desktop.domain.likelihood import Likelihood, QuestionData
from tcrowd_desktop.domain.questions import Question


@dataclass(frozen=True, eq=False)
class DocumentAnswers:
    """The answers to one question, sorted by task. Tasks are numbered from 0, and each has an answer."""

    question: Question
    n_workers: int
    task: Ints
    worker: Ints
    text: Objects  # as `Kind.parse` returns it
    known: Objects  # per task: the text of its gold or decision, or None
    content: Sequence[Content]  # per task: its item's fields, which may be missing


@dataclass(frozen=True, eq=False)
class Agreement:
    """Per answer: how many of its parts (words, spans, boxes) could be compared with the known value or with the
    other answers, and how many of those are right. Both are expected counts, and 0 for a lone answer."""

    right: Floats
    compared: Floats
    change: float  # the share of tasks whose merged value this step changed


@dataclass(frozen=True, eq=False)
class Merged:
    """Per task, from the answers alone: a known value is not copied in."""

    text: Objects  # as `Kind.parse` returns it
    confidence: Floats  # that the whole value is right, within the question's tolerance
    part_confidence: Sequence[Sequence[float]]  # of each word, span or box of the value


class Merger(Protocol):
    """The model of one question's answers."""

    def e_step(self, accuracy: Floats, weight: Floats) -> Agreement:
        """Merge again, and learn what is particular to the kind, such as who misses spans. Per answer, `accuracy` is
        the chance that one part is right, from its worker's shared skill, and `weight` is below 1 for a copy."""

    def merged(self, accuracy: Floats, weight: Floats) -> Merged:
        """With the parameters as they stand. It may be called without any `e_step`."""

    def parameters(self) -> Mapping[str, np.ndarray]:
        """Numeric arrays that let a merger of other tasks, or of more workers, go on from here."""


class DocumentKind(Kind):
    storage = Storage.DOCUMENT
    tolerance = 0.0  # the default: the distance from the truth within which a value is right

    def merger(self, answers: DocumentAnswers, start: Mapping[str, np.ndarray]) -> Merger:
        """`start` is empty, or another merger's parameters."""
        raise NotImplementedError

    def likelihood(self, data: QuestionData) -> Likelihood:
        from tcrowd_desktop.kinds.merging import MergerLikelihood  # it loads scipy

        return MergerLikelihood(self, data)

    def parse_column(self, question: Question, distinct: Objects, uses: Ints) -> ParsedColumn:
        texts, refusals = np.full(len(distinct), None, object), {}
        for k, value in enumerate(distinct):
            try:
                texts[k] = self.parse(question, value) if str(value).strip() else None
            except InputError as refusal:
                refusals[k] = str(refusal).removesuffix(".")
        return ParsedColumn(question, texts, refusals, np.array(question.labels, object))
