"""Which items are alike."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, distinct, neighbours

if TYPE_CHECKING:
    from tcrowd_desktop.inference.content.features import Features

_MOST_COMPARISONS = 50_000_000
_NEAR_DUPLICATE = 0.9  # the share of two items' words and pairs of words that both have
_SAME_DIRECTION = 0.99
_BANDS = 6


def novelty(features: Features, seen: Bools) -> Floats:
    """Per item: its distance from the nearest seen item, from 0 to 1. In a large project a sample stands for those."""
    found, unseen, examples = np.zeros(len(seen)), np.flatnonzero(~seen), np.flatnonzero(seen)
    if features.meaning and len(unseen) and len(examples):
        directions = features.directions
        known = directions[examples[:: -(-len(examples) * len(unseen) // _MOST_COMPARISONS)]]
        for part in np.array_split(unseen, -(-len(unseen) // 4000)):
            found[part] = (1 - (directions[part] @ known.T).max(axis=1)).clip(0, 1) * directions[part].any(axis=1)
    return found


def most_similar(features: Features, item: int, count: int) -> tuple[Ints, Floats]:
    """Other items, the most alike first, each with its similarity from 0 to 1."""
    similarity = (features.directions @ features.directions[item]).clip(max=1).astype(float)
    if features.terms:  # the reduced vectors have lost the rare words, which tell most
        similarity = (similarity + features.weighted_terms @ features.weighted_terms[[item]].toarray()[0]) / 2
    similarity[item] = 0
    best = np.argsort(-similarity, kind="stable")[:count]
    return best[similarity[best] > 0], similarity[best[similarity[best] > 0]]


def twins_by_terms(terms: sparse.csr_array) -> Ints:
    """Per item: a number that it shares with its near-duplicates, as found by MinHash. Empty texts share one too."""
    rng, size = np.random.default_rng(0), np.diff(terms.indptr)
    filled = np.flatnonzero(size)
    pairs = [np.zeros((2, 0), int)]
    for _ in range(_BANDS if len(filled) else 0):
        key = np.zeros(len(filled), np.uint64)
        for _ in range(3):
            rank = rng.integers(2**32, size=terms.shape[1], dtype=np.uint32)
            key = key * np.uint64(0x9E3779B97F4A7C15) + np.minimum.reduceat(rank[terms.indices], terms.indptr[filled])
        pairs.append(filled[np.array(neighbours(np.unique(key, return_inverse=True)[1]))])
    first, second = np.divmod(distinct(np.array([len(size), 1]) @ np.hstack(pairs), len(size) ** 2)[0], len(size))
    both = np.zeros(len(first))
    for start in range(0, len(first), 20_000):
        part = slice(start, start + 20_000)
        both[part] = terms[first[part]].multiply(terms[second[part]]).sum(axis=1)
    near = both >= _NEAR_DUPLICATE * (size[first] + size[second] - both)
    return np.where(size > 0, _components(first[near], second[near], len(size)), -1)


def twins_by_direction(directions: Floats) -> Ints:
    """Likewise for vectors, by the sides of random planes that they lie on."""
    rng, filled = np.random.default_rng(0), np.flatnonzero(directions.any(axis=1))
    pairs = []
    for _ in range(_BANDS):
        sides = (directions @ rng.normal(size=(directions.shape[1], 20)).astype(np.float32))[filled] > 0
        first, second = filled[np.array(neighbours(sides @ 2 ** np.arange(20)))]
        near = np.einsum("ij,ij->i", directions[first], directions[second]) >= _SAME_DIRECTION
        pairs.append([first[near], second[near]])
    first, second = np.hstack(pairs)
    return _components(first, second, len(directions))


def _components(first: Ints, second: Ints, size: int) -> Ints:
    from scipy.sparse.csgraph import connected_components  # a project without content should not wait for it

    return connected_components(sparse.coo_array((np.ones(len(first)), (first, second)), (size, size)), False)[1]
