"""A prior from the text: how spans with the same words and surroundings fared in other texts."""

import sys
import unicodedata
import zlib
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints
from tcrowd_desktop.kinds.spans.candidates import Candidates
from tcrowd_desktop.kinds.spans.constants import CONSTANTS as C
from tcrowd_desktop.kinds.spans.tally import Keys, packed, unpacked

_FOLDS = 64  # a text is judged by the texts of the other folds, so that it never confirms itself
_REACH = 24  # characters in which to look for a neighbouring word
_NAMES = ("context right", "context seen", "fold right", "fold seen", "label right", "label seen")


class ContextPrior:
    def __init__(self, candidates: Candidates, texts: Sequence[str], start: Mapping[str, np.ndarray]) -> None:
        self._readable = np.fromiter(map(len, texts), np.int64)[candidates.task] >= candidates.end
        task, label = candidates.task[self._readable], candidates.label[self._readable]
        bounds = (side[self._readable].tolist() for side in (candidates.start, candidates.end))
        places = [(texts[k], start, end) for k, start, end in zip(task.tolist(), *bounds, strict=True)]
        whole = [text[start : min(end, start + 200)] for text, start, end in places]
        first = [_word(text[start : min(end, start + _REACH)], 0) for text, start, end in places]
        last = [_word(text[max(start, end - _REACH) : end], -1) for text, start, end in places]
        before = [_word(text[max(0, start - _REACH) : start], -1) for text, start, _ in places]
        after = [_word(text[end : end + _REACH], 0) for text, _, end in places]
        words = [_hashes(each, str.lower) + (label << 32) for each in (whole, first, last, before, after)]
        words.append(_hashes(last, lambda word: word[-3:].lower()) + (label << 32))  # the ending
        shapes = [
            _hashes(left, _shape) * 31 + _hashes(right, _shape) for left, right in ((before, first), (last, after))
        ]
        features = np.concatenate([each * 8 + k for k, each in enumerate(words + shapes)])
        self._weights = np.repeat([C.word_weight, C.shape_weight], [len(words), len(shapes)])
        self._gain = start.get("context gain", np.zeros(()))
        fold = np.tile(_hashes(texts, str)[task] % _FOLDS, len(self._weights))
        self._keys = [Keys(keys) for keys in (features, features * _FOLDS + fold, label)]
        self.padded = self._readable.copy()  # whether it begins or ends with a space, which is a slip of the mouse
        self.padded[self._readable] = [text[start].isspace() or text[end - 1].isspace() for text, start, end in places]
        self._tallies = {name: unpacked(start, name) for name in _NAMES}
        self.log_odds = np.zeros(len(candidates))
        self.log_odds[self._readable] = self._gain * self._evidence()[1]

    def parameters(self) -> dict[str, np.ndarray]:
        return packed(self._tallies) | {"context gain": self._gain}

    def learn(self, chance: Floats, by_votes: Floats, checked: Bools) -> None:
        """From each candidate's chance of being right, with this prior and without. Lone answers are not `checked`."""
        sides = [side[self._readable].astype(float) for side in (chance * checked, checked)]
        tallies = (keys.tally(np.resize(side, len(keys.inverse))) for keys in self._keys for side in sides)
        self._tallies = dict(zip(_NAMES, tallies, strict=True))
        usual, evidence = self._evidence()
        told = checked[self._readable]
        self._gain = self._fit(usual[told], evidence[told], by_votes[self._readable][told])
        self.log_odds[self._readable] = self._gain * evidence

    def _evidence(self) -> tuple[Floats, Floats]:
        """The log odds of the average span with each candidate's label, and what its features add to them."""
        right, seen, own_right, own_seen, label_right, label_seen = (
            self._tallies[name][self._keys[k // 2]] for k, name in enumerate(_NAMES)
        )
        usual, prior = np.clip((label_right + 1) / (label_seen + 2), 0.01, 0.99), C.context_prior
        right, seen = (side.reshape(len(self._weights), -1) for side in (right - own_right, seen - own_seen))
        added = logit(np.clip((right + prior * usual) / (seen + prior), 0.01, 0.99)) - logit(usual)
        return logit(usual), self._weights @ added

    def _fit(self, usual: Floats, evidence: Floats, target: Floats) -> Floats:
        """The slope of the votes' log odds on the evidence, so that text which tells nothing has no say."""
        gain = np.zeros(())
        for _ in range(4):  # Newton's steps
            fitted = expit(usual + gain * evidence)
            slope = evidence @ (target - fitted) - C.context_penalty
            gain = np.clip(gain + slope / (evidence**2 @ (fitted * (1 - fitted)) + 1), 0, 1)
        return np.asarray(gain)


def _word(text: str, at: int) -> str:
    words = text.split()
    return sys.intern(words[at]) if words else ""


def _shape(word: str) -> str:
    """Such as "LuLl." for "Paris."."""
    kinds = (unicodedata.category(character) if character.isalnum() else character for character in word)
    return "".join(kind for kind, _ in groupby(kinds))


def _hashes(texts: Sequence[str], key: Callable[[str], str]) -> Ints:
    codes, distinct = pd.factorize(np.array(texts, object))
    return np.array([zlib.crc32(key(text).encode(errors="replace")) for text in distinct], np.int64)[codes]
