"""A confusion network: each task's answers aligned into slots, with the words that compete for each slot."""

from collections.abc import Sequence
from functools import cache
from itertools import chain, pairwise

import numpy as np
import pandas as pd
from rapidfuzz.distance import Indel, Levenshtein

from tcrowd_desktop.domain.arrays import Floats, Ints, Objects, sum_by
from tcrowd_desktop.kinds.text.vocabulary import Vocabulary

_PIVOT_CHOICES = 10  # answers of one task that are compared pair by pair
_HASHES = 2**31
_MOST_MIXED = 0.45  # the share of slots in dispute
_LONGEST_SHIFTED = 8  # words; longer stretches of disagreement are paired from the left


class Network:
    """A token is one word of one answer. A candidate is one word in one slot; the word 0 stands for leaving the slot
    empty. Tokens are in the order of the answers, and slots and candidates in the order of the tasks' texts."""

    def __init__(self, task: Ints, texts: Objects, exact: bool) -> None:
        self.task, self.n_tasks, self.size = task, int(task[-1]) + 1, np.bincount(task)
        self.rank = np.arange(len(task)) - np.searchsorted(task, task)  # of each answer within its task
        self.vocabulary = vocabulary = Vocabulary(exact)
        forms = list(map(cache(vocabulary.encode_forms), texts))
        self.length = np.fromiter(map(len, forms), np.int64, len(forms))
        self.token_answer = np.repeat(np.arange(len(forms)), self.length)
        self.token_form = np.fromiter(chain.from_iterable(forms), np.int64, len(self.token_answer))
        words = [list(map(vocabulary.word_of_form.__getitem__, each)) for each in forms]
        by_task = [words[first:last] for first, last in pairwise([0, *np.cumsum(self.size).tolist()])]
        spelled = list(vocabulary.words)

        # Answers are aligned to a pivot: first their task's most central answer, then the plain vote, which is nearer.
        pivots = [_most_central(answers[:_PIVOT_CHOICES]) for answers in by_task]
        places = [_places_of_all(pivot, answers, spelled) for pivot, answers in zip(pivots, by_task, strict=True)]
        self._make_slots(pivots, places)
        voted = self.best(self.voters - 1.5 * (self.word == 0))  # a word may have one vote fewer than the empty slot
        voted = voted[self.word[voted] > 0]
        vote, ends = self.word[voted].tolist(), np.searchsorted(self.candidate_task[voted], range(self.n_tasks + 1))
        for k, (first, last) in enumerate(pairwise(ends.tolist())):
            if len(by_task[k]) > 2 and vote[first:last] != pivots[k]:
                pivots[k] = vote[first:last]
                places[k] = _places_of_all(pivots[k], by_task[k], spelled)
        self._make_slots(pivots, places)

    @property
    def n_slots(self) -> int:
        return len(self.slot_task)

    def votes(self, per_answer: Floats) -> Floats:
        """For each candidate, the sum over the answers that give it."""
        votes = sum_by(self.token_candidate, per_answer[self.token_answer], len(self.slot))
        slots = self.slot[self.empty]
        everyone = sum_by(self.task, per_answer, self.n_tasks)[self.slot_task[slots]]
        votes[self.empty] = everyone - sum_by(self.slot, votes, self.n_slots)[slots]
        return votes

    def best(self, score: Floats) -> Ints:
        """Each slot's candidate with the highest score."""
        return first_best(score, self.slot)

    def phrases(self) -> Ints:
        """A number per candidate. Neighbouring slots that divide the answers in the same way are one dispute, and the
        candidates of one side share a number."""
        marks = np.random.default_rng(0).integers(_HASHES, size=int(self.size.max()))
        side = self.votes(marks[self.rank].astype(float)).astype(np.int64) % _HASHES
        division = np.add.reduceat(side**2 % (_HASHES - 1), self.first_candidate)
        unanimous = np.bincount(self.slot) == 1
        dispute = np.cumsum(
            unanimous | (np.diff(division, prepend=-1) != 0) | (np.diff(self.slot_task, prepend=-1) > 0)
        )
        # Two answers that differ in most places are two wordings, and are not mixed.
        apart = (self.size == 2) & (np.bincount(self.slot_task, ~unanimous) > _MOST_MIXED * np.bincount(self.slot_task))
        dispute = np.where(apart[self.slot_task] & ~unanimous, -1 - self.slot_task, dispute)
        return pd.factorize(dispute[self.slot] * _HASHES + side)[0]

    def _make_slots(self, pivots: list[list[int]], places: list[list[int]]) -> None:
        """Both lists are by task."""
        token_word, n_words = np.array(self.vocabulary.word_of_form)[self.token_form], len(self.vocabulary.words)
        widths = np.array([2 * len(pivot) + 1 for pivot in pivots])
        place = np.fromiter(chain.from_iterable(places), np.int64, len(token_word))
        place += (np.cumsum(widths) - widths)[self.task[self.token_answer]]
        # Several words in one gap take a slot each.
        position = np.arange(len(place))
        starts_run = (np.diff(place, prepend=-1) != 0) | (np.diff(self.token_answer, prepend=-1) != 0)
        depth = position - np.maximum.accumulate(position * starts_run)
        slots = np.zeros(widths.sum(), np.int64)
        np.maximum.at(slots, place, depth + 1)
        self.token_slot = (np.cumsum(slots) - slots)[place] + depth
        self.slot_task = np.repeat(np.repeat(np.arange(self.n_tasks), widths), slots)

        unfilled = np.flatnonzero(np.bincount(self.token_slot) < self.size[self.slot_task])
        keys = np.concatenate([self.token_slot * n_words + token_word, unfilled * n_words])
        keys, inverse = np.unique(keys, return_inverse=True)
        self.slot, self.word = np.divmod(keys, n_words)
        self.token_candidate = inverse[: len(token_word)]
        self.empty = inverse[len(token_word) :]  # the candidates that leave their slot empty
        self.first_candidate = np.flatnonzero(np.diff(self.slot, prepend=-1))
        self.candidate_task = self.slot_task[self.slot]
        self.voters = self.votes(np.ones(len(self.task)))


def first_best(score: Floats, group: Ints) -> Ints:
    """The first position of each group's highest score. `group` ascends from 0 without a gap."""
    first = np.flatnonzero(np.diff(group, prepend=-1))
    top = np.flatnonzero(score == np.maximum.reduceat(score, first)[group])
    return top[np.diff(group[top], prepend=-1) > 0]


def _most_central(answers: Sequence[list[int]]) -> list[int]:
    if len(answers) < 3:
        return max(answers, key=len)
    total = [0] * len(answers)
    for a, words in enumerate(answers):
        for b in range(a):
            distance = Indel.distance(words, answers[b])
            total[a] += distance
            total[b] += distance
    return answers[total.index(min(total))]


def _places_of_all(pivot: list[int], answers: list[list[int]], spelled: list[str]) -> list[int]:
    return list(chain.from_iterable(_places(pivot, words, spelled) for words in answers))


def _places(pivot: list[int], words: list[int], spelled: list[str]) -> Sequence[int]:
    """For each word: 2k + 1 if it stands for the pivot's word k, and 2k if it is in the gap before that."""
    if words == pivot:
        return range(1, 2 * len(pivot), 2)
    places: list[int] = []
    i = k = 0
    for block in Levenshtein.editops(pivot, words).as_matching_blocks():
        j, m, size = block.a, block.b, block.size
        if m > k:
            if j - i == m - k:
                places += range(2 * i + 1, 2 * j, 2)
            elif j == i:
                places += [2 * i] * (m - k)
            else:
                places += _uneven(i, [spelled[w] for w in pivot[i:j]], [spelled[w] for w in words[k:m]])
        places += range(2 * j + 1, 2 * (j + size), 2)
        i, k = j + size, m + size
    return places


def _uneven(at: int, ours: list[str], theirs: list[str]) -> list[int]:
    """The places of their words where they stand for another number of the pivot's, which begin at its word `at`.
    The surplus words go where that leaves the other pairs most alike in spelling."""
    short, long = sorted((ours, theirs), key=len)
    surplus, cut = len(long) - len(short), len(short)
    if len(long) <= _LONGEST_SHIFTED:
        alike, gain, best = Indel.normalized_similarity, 0.0, 0.0
        for k in reversed(range(len(short))):
            gain += alike(short[k], long[k + surplus]) - alike(short[k], long[k])
            if gain > best:
                best, cut = gain, k
    before, gap = range(2 * at + 1, 2 * (at + cut), 2), 2 * (at + cut)
    if long is theirs:
        return [*before, *[gap] * surplus, *range(gap + 1, 2 * (at + len(ours)), 2)]
    return [*before, *range(gap + 2 * surplus + 1, 2 * (at + len(ours)), 2)]
