"""The probabilities of a question's labels."""

from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints
from tcrowd_desktop.domain.likelihood import PerPair
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.tolerance import Tolerance
from tcrowd_desktop.kinds.discrete import DiscretePosterior, answer_chances

TIE = 2e-6  # some methods work in single precision
MOST_LISTED = 8  # of a long list of labels; the others share what is left


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelPosterior(DiscretePosterior):
    """Only some labels need be listed, so that thousands of labels cost memory in proportion to the items."""

    label: Ints  # items by listed labels, ascending along a row; -1 for an unused place
    probability: Floats  # of those, apart from `shared_error`

    def rest(self, items: Ints | slice) -> tuple[Floats, Ints]:
        """The probability of each unlisted label, and how many there are."""
        unlisted = self.n_options - (self.label[items] >= 0).sum(axis=1)
        return (1 - self.probability[items].sum(axis=1)).clip(min=0) * (unlisted > 0) / unlisted.clip(min=1), unlisted

    def with_shared_error(self, probability: Floats) -> Floats:
        """A shared error makes any other label the true one."""
        return probability * (1 - self.shared_error) + (1 - probability) * self.shared_error / (self.n_options - 1)

    def entropy(self, items: Ints) -> Floats:
        rest, unlisted = self.rest(items)
        return entr(self.probability[items]).sum(axis=1) + unlisted * entr(rest)

    def information(self, items: Ints, weight: Floats) -> Floats:
        (rest, unlisted), (right, wrong) = self.rest(items), answer_chances(weight, self.n_options)
        named = entr(wrong[:, None] + (right - wrong)[:, None] * self.probability[items]) * (self.label[items] >= 0)
        spread = named.sum(axis=1) + unlisted * entr(wrong + (right - wrong) * rest)
        return (spread - entr(right) - (self.n_options - 1) * entr(wrong)).clip(min=0)

    def with_prior(self, question: Question, prior: Floats, keep: Bools) -> LabelPosterior:
        """`prior` has a factor for each listed label, and a last one for the unlisted ones."""
        rest, unlisted = self.rest(slice(None))
        odds = self.probability * prior[:, :-1]
        probability = odds / (odds.sum(axis=1) + rest * unlisted * prior[:, -1])[:, None]
        kept = (self.label == self.value[:, None]).argmax(axis=1)
        place = np.where(keep, kept, probability.argmax(axis=1))
        same = self.effective_n, self.answer_accuracy, place, self.redundancy, self.shared_error
        return label_posterior(question, self.label, probability, *same)

    def draw(self, workers: Ints, items: Ints, truth: Floats, rng: np.random.Generator) -> Floats:
        return draw_labels(truth, self.accuracy(workers, items), self.n_options, rng)


def draw_labels(truth: Floats, accuracy: Floats, n_labels: int, rng: np.random.Generator) -> Floats:
    wrong = (truth + rng.integers(1, n_labels, len(truth))) % n_labels
    return np.where(rng.random(len(truth)) < accuracy, truth, wrong)


def count_labels(question: Question) -> int:
    """At least two: a label that nobody has contradicted may still be wrong."""
    return max(len(question.labels), 2)


def listed(item: Ints, label: Ints, probability: Floats, n_items: int, width: int) -> tuple[Ints, Floats]:
    """Arrays of items by `width` from a list that is sorted by item and label. An item keeps its likeliest labels."""
    start = np.searchsorted(item, np.arange(n_items))
    place = np.arange(len(item)) - start[item]
    if place.max(initial=0) >= width:
        kept = np.sort(np.lexsort((-probability, item))[place < width])
        return listed(item[kept], label[kept], probability[kept], n_items, width)
    labels, probabilities = np.full((n_items, width), -1, np.int32), np.zeros((n_items, width))
    labels[item, place], probabilities[item, place] = label, probability
    return labels, probabilities


def undisputed(item: Ints, value: Floats, n_items: int) -> Floats:
    """Per item: the value that all its answers give, or NaN."""
    one = np.full(n_items, np.nan)
    one[item] = value
    one[item[value != one[item]]] = np.nan
    return one


def label_posterior(
    question: Question,
    label: Ints,
    probability: Floats,
    effective_n: Floats,
    accuracy: PerPair,
    place: Ints | None = None,
    redundancy: float = 0.0,
    shared_error: float = 0.0,
) -> LabelPosterior:
    """`place` picks each item's value among its listed labels, where that is not the first of the likeliest."""
    n_labels, rows = count_labels(question), np.arange(len(label))
    first, second = np.zeros((2, len(label)))
    for column in probability.T:
        first, second = np.maximum(first, column), np.maximum(second, np.minimum(first, column))
    place = (probability >= first[:, None] - TIE).argmax(axis=1) if place is None else place
    value, chance = label[rows, place].clip(min=0).astype(float), probability[rows, place].astype(float)
    tied = (second > 0) & (second >= first - TIE)
    if label.shape[1] < n_labels or label.min(initial=0) < 0:
        unlisted = n_labels - (label >= 0).sum(axis=1)
        rest = (1 - probability.sum(axis=1)).clip(min=0) * (unlisted > 0) / unlisted.clip(min=1)
        chance = np.where(label[rows, place] < 0, rest, chance)
        first, second = np.maximum(first, rest), np.maximum(second, np.where(unlisted > 1, rest, first.clip(max=rest)))
    low, high = np.full((2, len(label)), np.nan)
    if question.codec.ordered:
        running = probability.cumsum(axis=1)
        low, high = (label[rows, (running >= share * running[:, -1:]).argmax(axis=1)] for share in (0.025, 0.975))
        low, high = np.minimum(low, value), np.maximum(high, value)
    return LabelPosterior(
        value=value,
        confidence=chance * (1 - shared_error) + (1 - chance) * shared_error / (n_labels - 1),
        low=low,
        high=high,
        tied=tied,
        effective_n=effective_n,
        tolerance=Tolerance(),
        first=first,
        second=second,
        n_options=n_labels,
        answer_accuracy=accuracy,
        redundancy=redundancy,
        shared_error=shared_error,
        label=label,
        probability=probability,
    )
