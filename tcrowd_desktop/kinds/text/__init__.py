"""Free text, from a name to a transcript."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Objects
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Content, Mistakes, Option
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.wording import exact_text, quoted
from tcrowd_desktop.kinds.documents import DocumentAnswers, DocumentKind, Merger
from tcrowd_desktop.kinds.text.vocabulary import Vocabulary

LONGEST = 30_000  # characters; a spreadsheet's cell holds little more
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ufeff\ud800-\udfff]")


class FreeText(DocumentKind):
    name = "text"
    title = "Typed text"
    script = "text.js"
    options = (Option("exact", "Capitals and punctuation must match", False),)

    def recognises(self, sample: Sequence[object], distinct_share: float) -> bool:
        """Labels recur, and typed texts of several words hardly do."""
        wordy = sum(isinstance(value, str) and len(value.split()) >= 3 for value in sample)
        return distinct_share > 0.3 and len(sample) > 25 and 2 * wordy > len(sample)

    def parse(self, question: Question, value: object, content: Content | None = None) -> str:
        if isinstance(value, list | tuple | dict | np.ndarray):
            raise InputError(f"{quoted(value)} is not a text.")
        text = exact_text(value) if isinstance(value, float) else str(value)  # a spreadsheet gives 12 as 12.0
        if len(text) > LONGEST:
            raise InputError(f"The text has {len(text):,} characters, and the limit is {LONGEST:,}.")
        text = unicodedata.normalize("NFC", _UNPRINTABLE.sub("", "\n".join(text.splitlines()))).strip()
        if not text:
            raise InputError(f"The question {quoted(question.name)} needs an answer.")
        return text

    def export(self, question: Question, stored: str) -> str:
        return stored

    def show(self, question: Question, stored: str) -> str:
        return " ".join(stored.split())

    def distance(self, question: Question, first: Objects, second: Objects) -> Floats:
        """The words to add, remove or change, as a share of the longer text's words."""
        from rapidfuzz.distance import Levenshtein

        vocabulary = Vocabulary(question.option("exact"))
        words = {text: vocabulary.encode(text) for text in {*first, *second}}
        pairs = zip(first, second, strict=True)
        return np.array([Levenshtein.normalized_distance(words[a], words[b]) for a, b in pairs], float)

    def mistakes(self, question: Question, given: Objects, right: Objects) -> list[Mistakes]:
        from rapidfuzz.distance import Levenshtein

        encode, counts = Vocabulary(question.option("exact")).encode, []
        for own, real in zip(map(encode, given), map(encode, right), strict=True):
            edits = [edit.tag for edit in Levenshtein.editops(real, own)]
            counts.append((len(own), len(real), *map(edits.count, ("delete", "insert", "replace"))))
        n_given, n_right, dropped, added, changed = np.array(counts, np.int64).reshape(-1, 5).T
        return [
            Mistakes("leaves out words", "left out", "words", dropped, n_right),
            Mistakes("adds words", "added", "typed words", added, n_given),
            Mistakes("gets words wrong", "mistyped", "words", changed, n_right - dropped),
        ]

    def field(self, question: Question) -> dict[str, Any]:
        return {"longest": LONGEST, "exact": question.option("exact")}

    def merger(self, answers: DocumentAnswers, start: Mapping[str, np.ndarray]) -> Merger:
        from tcrowd_desktop.kinds.text.merger import TextMerger  # scipy is slow to load

        return TextMerger(answers, start)


TEXT = FreeText()
