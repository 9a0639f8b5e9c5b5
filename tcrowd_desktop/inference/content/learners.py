"""Linear models whose prediction for an example is, exactly, the one that they would make without it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.inference.content.constants import CONSTANTS as C
from tcrowd_desktop.inference.content.features import Features


class Learners:
    """It keeps what depends only on which items are examples, since questions mostly share those."""

    def __init__(self, features: Features) -> None:
        self._features = features
        self._examples: Ints | None = None
        self._learners: list[Callable[[Floats], Floats]] = []

    def scores(self, examples: Ints, targets: Floats) -> list[Floats]:
        """From each learner, items by targets."""
        if len(examples) < C.least_examples:
            return []
        if self._examples is None or not np.array_equal(examples, self._examples):
            self._examples, self._learners = examples, []
            self._learners += [partial(_term_votes, terms, examples) for terms in self._features.terms]
            self._learners += [_Ridge(block, examples) for block in self._features.blocks]
        centred = (targets - targets.mean(axis=0)).astype(np.float32)
        return [learner(centred) for learner in self._learners]


def _term_votes(terms: sparse.csr_array, examples: Ints, targets: Floats) -> Floats:
    """Each term votes with the shrunk mean target of the examples that have it, much as in naive Bayes."""
    spread = np.zeros((terms.shape[0], targets.shape[1] + 1), np.float32)
    spread[examples] = np.column_stack([targets, np.ones(len(examples))])
    sums = terms.T @ spread
    totals, count = sums[:, :-1], sums[:, -1:] + C.word_smoothing
    scores = terms @ (totals / count) if len(examples) < terms.shape[0] else spread[:, :-1]
    own = 1 - (sums[:, -1:] - 1) / (len(examples) - 1)  # an example's part in a term's total, less that in the mean
    without = (terms @ (np.hstack([totals, own]) / (count - 1)))[examples]
    scores[examples] = without[:, :-1] - targets * without[:, -1:]
    return scores / np.sqrt(np.diff(terms.indptr) + 1, dtype=np.float32)[:, None]


class _Ridge:
    """With the penalty whose leave-one-out error is least."""

    def __init__(self, block: Floats, examples: Ints) -> None:
        self._block, self._examples = block, examples
        self._centre = block[examples].mean(axis=0)
        own = block[examples] - self._centre
        variances, axes = np.linalg.eigh((own.T @ own).astype(float))
        self._axes = axes.astype(np.float32)
        self._shrinkage = (1 / np.add.outer(C.penalties, variances.clip(min=0))).astype(np.float32)
        self._rotated = own @ self._axes
        leverage = (np.square(self._rotated, out=own) @ self._shrinkage.T).T
        self._leverage = (leverage + 1 / len(examples)).clip(max=0.999)

    def __call__(self, targets: Floats) -> Floats:
        moments = self._rotated.T @ targets

        def left_out(penalty: int) -> Floats:
            leverage = self._leverage[penalty, :, None]
            return (self._rotated @ (self._shrinkage[penalty, :, None] * moments) - leverage * targets) / (1 - leverage)

        best = min(range(len(C.penalties)), key=lambda penalty: np.square(left_out(penalty) - targets).sum())
        weights = self._axes @ (self._shrinkage[best, :, None] * moments)
        scores = self._block @ weights - self._centre @ weights
        scores[self._examples] = left_out(best)
        return scores
