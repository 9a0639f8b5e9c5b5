"""Texts as sequences of word numbers."""

import re
import unicodedata
from functools import cache
from itertools import chain

import regex

from tcrowd_desktop.kinds.words import WORD

_PLAIN = str.maketrans("’−", "'-")
_WORD_OR_MARK = regex.compile(rf"{WORD.pattern}|\S", WORD.flags)
# From a space to a space, with any punctuation that stands alone after it. Texts share most of their runs.
_RUN = re.compile(r"\W*+\w\S*+\s++(?:[^\w\s]++\s++)*+|\W++")


class Vocabulary:
    """Numbers words from 1, and their forms from 0. A form is a word as it was typed, with the punctuation and spaces
    around it. Unless `exact`, capitals make no difference to a word, and punctuation is no word."""

    def __init__(self, exact: bool) -> None:
        self.words = {"": 0}
        self.forms: list[str] = []
        self.word_of_form: list[int] = []
        self._exact = exact
        self._forms_of_run = cache(self._split)

    def encode(self, text: str) -> list[int]:
        """Its words. A text of punctuation alone is one word."""
        return list(map(self.word_of_form.__getitem__, self.encode_forms(text)))

    def encode_forms(self, text: str) -> list[int]:
        forms = list(chain.from_iterable(map(self._forms_of_run, _RUN.findall(f"{text} "))))
        return forms or [self._new_form(f"{text} ", text)]

    def _split(self, run: str) -> list[int]:
        if run.isascii() and run[:-1].isalpha() and run[-1] == " ":
            return [self._new_form(run, run[:-1])]
        found = list((_WORD_OR_MARK if self._exact else WORD).finditer(run))
        cuts = [0, *(word.start() for word in found[1:]), len(run)]
        return [self._new_form(run[cuts[k] : cuts[k + 1]], word[0]) for k, word in enumerate(found)]

    def _new_form(self, form: str, word: str) -> int:
        if not self._exact:
            word = word.lower() if word.isascii() else unicodedata.normalize("NFKC", word).casefold().translate(_PLAIN)
        self.forms.append(form)
        self.word_of_form.append(self.words.setdefault(word, len(self.words)))
        return len(self.forms) - 1
