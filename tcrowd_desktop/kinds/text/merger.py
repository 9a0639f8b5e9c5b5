"""Merges texts by a weighted vote in each slot of their confusion network."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from tcrowd_desktop.domain.arrays import Floats, sum_by
from tcrowd_desktop.kinds.documents import Agreement, DocumentAnswers, Merged
from tcrowd_desktop.kinds.text.constants import CONSTANTS as C
from tcrowd_desktop.kinds.text.network import Network
from tcrowd_desktop.kinds.text.path import best_path
from tcrowd_desktop.kinds.text.prior import WordPrior
from tcrowd_desktop.kinds.text.spelling import spell
from tcrowd_desktop.kinds.whole_value import at_most

_ACCURACIES = (0.01, 0.999)


class TextMerger:
    """A candidate's odds of being right, against nobody having the right word, are its voters' mean odds times a power
    of their number. Votes do not multiply, because people mishear and misread alike; the power grows with the team's
    accuracy, since good workers seldom share a slip."""

    def __init__(self, answers: DocumentAnswers, start: Mapping[str, np.ndarray]) -> None:
        self._answers = answers
        self._network = network = Network(answers.task, answers.text, answers.question.option("exact"))
        self._prior = WordPrior(network, start)
        self._phrase = network.phrases()
        self._phrase_length = np.bincount(self._phrase)
        self._support = self._answer_support()
        self._winners = np.full(network.n_slots, -1)

    def parameters(self) -> Mapping[str, np.ndarray]:
        return self._prior.parameters()

    def e_step(self, accuracy: Floats, weight: Floats) -> Agreement:
        network, accuracy = self._network, accuracy.clip(*_ACCURACIES)
        odds, per_vote = self._odds(accuracy), self._per_vote(accuracy, weight)
        score = network.votes(odds * weight).clip(min=1e-12) * per_vote
        total = sum_by(network.slot, score, network.n_slots)
        self._prior.learn(score / total[network.slot])

        # An answer's own vote counts as an average one here, or a trusted worker would confirm their own words.
        candidate, slot = network.token_candidate, network.token_slot
        own = ((self._usual(odds) - odds) * weight)[network.token_answer] * per_vote[candidate]
        doubt = self._nobody(accuracy)[slot] * (network.voters[candidate] == 1)
        right = np.bincount(network.token_answer, (score[candidate] + own) / (total[slot] + own + doubt))
        empty = sum_by(network.slot[network.empty], score[network.empty], network.n_slots) / total
        compared = sum_by(network.slot_task, 1 - empty, network.n_tasks)[network.task] + np.bincount(
            network.token_answer, empty[slot]
        )
        compared[network.size[network.task] == 1] = 0
        known = self._answers.known[network.task]
        for k in (k for k, text in enumerate(known) if text is not None):
            words, real = map(network.vocabulary.encode, (self._answers.text[k], known[k]))
            compared[k] = max(len(words), len(real))
            right[k] = compared[k] - Levenshtein.distance(words, real)

        winners = network.best(score)
        changed = np.bincount(network.slot_task, winners != self._winners) > 0
        self._winners = winners
        return Agreement(right.clip(0, compared), compared, float(changed.mean()))

    def merged(self, accuracy: Floats, weight: Floats) -> Merged:
        network, accuracy = self._network, accuracy.clip(*_ACCURACIES)
        vote = self._odds(accuracy) * weight
        score = network.votes(vote).clip(min=1e-12) * self._per_vote(accuracy, weight)
        winners = best_path(network, score)
        spoken = network.word[winners] > 0
        lengths = np.bincount(network.slot_task[spoken])

        least_error = np.minimum.reduceat(1 - accuracy, np.flatnonzero(network.rank == 0))
        shared_error = (C.shared_error * least_error**2)[network.slot_task] * spoken
        chance = np.minimum(
            score[winners] / (np.bincount(network.slot, score) + self._nobody(accuracy)), 1 - shared_error
        )
        # The words of one disputed phrase mostly stand or fall together.
        surprise = -np.log(chance.clip(min=1e-9)) / np.sqrt(self._phrase_length[self._phrase[winners]])
        allowed = np.floor((self._answers.question.tolerance or 0) * lengths + 1e-9)
        by_word = chance[spoken].tolist()
        return Merged(
            spell(network, self._answers.text, winners[spoken], vote),
            at_most(allowed, network.slot_task, surprise, C.clustering),
            [by_word[first:last] for first, last in pairwise([0, *np.cumsum(lengths).tolist()])],
        )

    def _odds(self, accuracy: Floats) -> Floats:
        """Per answer: that one of its words is right."""
        odds = accuracy / (1 - accuracy) * self._support
        sharpness = np.interp(self._network.size, (3, C.crowd), (1, C.sharpness))[self._network.task]
        return odds * (odds / self._usual(odds)) ** (sharpness - 1)

    def _per_vote(self, accuracy: Floats, weight: Floats) -> Floats:
        """Per candidate: the factor on its voters' summed odds. All words of a phrase share one."""
        mean, voters = self._task_mean(accuracy), self._network.votes(weight).clip(min=1e-9)
        power = np.log2(2 + (mean / (1 - mean) / C.coincidence) ** 2)[self._network.candidate_task]
        prior = (np.bincount(self._phrase, self._prior.log_odds) / self._phrase_length)[self._phrase]
        return np.exp(prior) * np.maximum(voters, 1) ** power / voters

    def _nobody(self, accuracy: Floats) -> Floats:
        """Per slot: the odds that no answer has its word. They grow with its rivals, and with its task's disputes."""
        network = self._network
        dissenters = network.size[network.slot_task] - np.maximum.reduceat(network.voters, network.first_candidate)
        expected = np.bincount(network.task, (1 - accuracy) * network.length) * (1 - 1 / network.size)
        hardness = (np.bincount(network.slot_task, dissenters) + C.task_prior) / (expected + C.task_prior)
        return np.sqrt(hardness)[network.slot_task] * np.bincount(network.slot).astype(float)

    def _task_mean(self, per_answer: Floats) -> Floats:
        return np.bincount(self._network.task, per_answer) / self._network.size

    def _usual(self, odds: Floats) -> Floats:
        """Per answer, the geometric mean over its task."""
        return np.exp(self._task_mean(np.log(odds)))[self._network.task]

    def _answer_support(self) -> Floats:
        """A factor on each answer's odds, below 1 where it agrees with the others less than they do with each other.
        It also breaks ties the same way in all of a task's slots."""
        network = self._network
        others = np.maximum(network.size - 1, 1)[network.task]
        shared = np.bincount(network.token_answer, network.voters[network.token_candidate] - 1) / others
        share = (shared + 0.5) / (np.maximum(network.length, self._task_mean(network.length * 1.0)[network.task]) + 1)
        return (share / self._task_mean(share)[network.task]) ** C.own_answer * (1 - 1e-7 * network.rank)
