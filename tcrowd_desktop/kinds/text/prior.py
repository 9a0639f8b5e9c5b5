"""What speaks for a word apart from its votes: its spelling, and how the team has used it."""

import math
import zlib
from collections.abc import Mapping

import numpy as np
import pandas as pd
from rapidfuzz import process
from rapidfuzz.distance import Indel

from tcrowd_desktop.domain.arrays import Floats, Objects, sum_by
from tcrowd_desktop.kinds.text.constants import CONSTANTS as C
from tcrowd_desktop.kinds.text.network import Network

_MOST_RIVALS = 7  # whose spellings are compared with a word's


class WordPrior:
    """A word is familiar if it was typed for two or more tasks. Parameters name words by their hashes."""

    def __init__(self, network: Network, start: Mapping[str, np.ndarray]) -> None:
        self._network = network
        spelled = np.array(list(network.vocabulary.words), object)
        self._hashes = np.fromiter((zlib.crc32(word.encode()) for word in spelled), np.int64, len(spelled))
        self._by_spelling = C.likeness * self._near_spellings(spelled) + C.length * self._relative_length(spelled)
        uses = pd.unique(network.candidate_task * len(spelled) + network.word) % len(spelled)
        self._used_twice = np.bincount(uses, minlength=len(spelled)) > 1
        self._parameters = dict(start) or self._learned(np.zeros(len(spelled)), np.full(2, 0.5))
        self.log_odds = self._log_odds()

    def parameters(self) -> Mapping[str, np.ndarray]:
        return self._parameters

    def learn(self, share: Floats) -> None:
        """From each candidate's share of its slot."""
        network, n_words = self._network, len(self._hashes)
        compared = (network.word > 0) & (network.size[network.candidate_task] > 1)
        word, won = network.word[compared], share[compared]
        usual = (won.sum() + 1) / (len(won) + 1)
        record = (sum_by(word, won, n_words) / usual + C.record_prior) / (
            np.bincount(word, minlength=n_words) + C.record_prior
        )
        unfamiliar = ~self._used_twice[word]
        overall = C.familiarity_prior * (unfamiliar.sum() + 1) / (len(word) + 2)
        shares = [(side @ unfamiliar + overall) / (side.sum() + C.familiarity_prior) for side in (won, 1 - won)]
        self._parameters = self._learned(np.log(record), np.array(shares))
        self.log_odds = self._log_odds()

    def _learned(self, record: Floats, unfamiliar_share: Floats) -> dict[str, np.ndarray]:
        """`unfamiliar_share` is among right words, and among wrong ones."""
        familiar, first = np.unique(self._hashes[self._used_twice], return_index=True)
        return {"familiar": familiar, "record": record[self._used_twice][first], "unfamiliar_share": unfamiliar_share}

    def _log_odds(self) -> Floats:
        """Per candidate."""
        network, (right, wrong) = self._network, self._parameters["unfamiliar_share"]
        place = pd.Index(self._parameters["familiar"]).get_indexer(self._hashes)[network.word]
        slip = (place < 0) & (network.voters == 1)  # a word that two typed is no slip
        if_slip, if_not = math.log(min(right / wrong, 1)), math.log(max((1 - right) / (1 - wrong), 1))
        familiarity = if_not + slip * (if_slip - if_not)
        log_odds = (
            self._by_spelling + C.familiarity * familiarity + C.record * np.append(self._parameters["record"], 0)[place]
        )
        log_odds[network.empty] = np.log(C.omission)
        return log_odds

    def _near_spellings(self, spelled: Objects) -> Floats:
        """Per candidate: the share of the answers that have nearly the same letters there."""
        network, likeness = self._network, np.zeros(len(self._network.word))
        for step in range(1, min(int(network.size.max()), _MOST_RIVALS + 1)):
            first = np.flatnonzero((network.slot[step:] == network.slot[:-step]) & (network.word[:-step] > 0))
            ours, theirs = (spelled[network.word[side]].tolist() for side in (first, first + step))
            alike = process.cpdist(ours, theirs, scorer=Indel.normalized_similarity).astype(float) ** 2
            likeness[first] += alike * network.voters[first + step]
            likeness[first + step] += alike * network.voters[first]
        # Where no two answers agree, spelling is the only sign of which are near the truth.
        undecided = np.maximum.reduceat(network.voters, network.first_candidate)[network.slot] == 1
        return likeness * (1 + undecided) / network.size[network.candidate_task]

    def _relative_length(self, spelled: Objects) -> Floats:
        """Per candidate: the logarithm of its length, less the mean over the words of its slot."""
        network = self._network
        length = np.log(np.fromiter(map(len, spelled), float).clip(min=1))[network.word]
        return length - (np.bincount(network.slot, length) / np.bincount(network.slot, network.word > 0))[network.slot]
