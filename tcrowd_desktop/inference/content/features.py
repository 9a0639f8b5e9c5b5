"""From the items' visible fields, and any vectors that were computed elsewhere, to features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np
import pandas as pd
from scipy import sparse

from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.domain.batch import slices
from tcrowd_desktop.domain.items import media_kind
from tcrowd_desktop.domain.kinds import Content
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.inference.content.constants import CONSTANTS as C
from tcrowd_desktop.inference.content.similarity import twins_by_direction, twins_by_terms

# Scripts without spaces are read sign by sign, so that pairs of signs stand for words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u0900-\u0dff"  # accents and vowel signs, which \w leaves out
_TOKEN = rf"[{_UNSPACED}]|[^\W{_UNSPACED}](?:[^\W{_UNSPACED}]|[{_MARKS}])*|[!?$€£%\u2600-\u27bf\U0001f300-\U0001faff]"
_BUCKETS = 2**21
_CHUNK = 2000
_BINS, _MOST_BINNED = 8, 30


@dataclass(frozen=True, eq=False)
class Features:
    """Every matrix has a row per item."""

    terms: tuple[sparse.csr_array, ...] = ()  # which words, or runs of letters, each item has
    blocks: tuple[Floats, ...] = ()  # dense, and each learned from by itself
    meaning: tuple[Floats, ...] = ()  # the blocks that tell how alike two items are
    same_fields: Ints | None = None  # a number that items share if their texts and numbers are nearly the same
    same_media: Ints | None = None  # likewise for their pictures and sounds

    def __bool__(self) -> bool:
        return bool(self.terms or self.blocks)

    @cached_property
    def directions(self) -> Floats:
        """Vectors of length 1, or 0 for an item that has no content."""
        return _unit(np.hstack([_unit(block) for block in self.meaning]))

    @cached_property
    def weighted_terms(self) -> sparse.csr_array:
        return _tf_idf(self.terms[0])

    @cached_property
    def twin(self) -> Ints | None:
        """A number that near-duplicates share."""
        known = [each for each in (self.same_fields, self.same_media) if each is not None]
        return _combined(known) if self and known else None

    def with_vectors(self, vectors: Floats, of_media: bool = True) -> Features:
        """`vectors` has a row per item, of zeros where there is none. With `of_media` they, and not the files' names,
        say which pictures and sounds are the same."""
        block = _scaled(_reduced(vectors, C.most_dimensions) if vectors.shape[1] > C.most_dimensions else vectors)
        same_media = twins_by_direction(_unit(block)) if of_media else self.same_media
        return Features(self.terms, (*self.blocks, block), (*self.meaning, block), self.same_fields, same_media)


def readable(content: Content) -> dict[str, str]:
    """Without the paths of media: workers see the picture, and its file's name may give the label away."""
    return {name: text for name, text in content.items() if not media_kind(text)}


def text_of(content: Content) -> str:
    """What an embedding model reads."""
    return "\n".join(readable(content).values())


def extract(content: Sequence[Content], progress: Progress | None = None) -> Features:
    if not any(content):
        return Features()
    progress, shown = progress or Progress(), [readable(each) for each in content]
    fields = pd.DataFrame(shown, dtype=object).fillna("")
    fields = fields[sorted(name for name in fields if fields[name].nunique() > 1)]
    numbers = {name: found for name in fields if (found := _numbers(fields[name])) is not None}
    texts = _texts(fields.drop(columns=list(numbers)))
    words = [_terms(each, progress, token_pattern=_TOKEN, ngram_range=(1, 2)) for each in texts.values()]
    spelled = sum(len(text) for each in texts.values() for text in each) <= C.most_text_for_spelling
    letters = [_terms(each, progress, analyzer="char_wb", ngram_range=(4, 4)) for each in texts.values() if spelled]
    terms = [sparse.hstack([_shared(each) for each in sort], "csr") for sort in (words, letters) if sort]
    terms = [each for each in terms if each.shape[1]]
    meaning = [_reduced(_tf_idf(terms[0]), C.components)] if terms else []
    if numbers:
        meaning.append(_scaled(np.hstack([_by_rank(each, len(numbers) <= _MOST_BINNED) for each in numbers.values()])))
    overlaps = [_overlap(*pair) for pair in permutations((letters or words)[:4], 2)]
    blocks = [_scaled(np.column_stack(overlaps))] if overlaps else []
    same = [*map(twins_by_terms, words), *(pd.factorize(fields[name])[0] for name in fields if name not in texts)]
    # An item without content is nobody's duplicate.
    media = [
        repr(sorted(own.items() - read.items())) if own else k
        for k, (own, read) in enumerate(zip(content, shown, strict=True))
    ]
    same_media = pd.factorize(np.array(media, object))[0]
    return Features(tuple(terms), (*meaning, *blocks), tuple(meaning), _combined(same) if same else None, same_media)


def _texts(fields: pd.DataFrame) -> dict[str, list[str]]:
    """The fields with the most text, each cut to a length that keeps time and memory in bounds."""
    sizes = {name: sum(min(len(text), C.longest_text) for text in fields[name]) for name in fields}
    names = sorted(sizes, key=lambda name: -sizes[name])[: C.most_fields]
    fits = sum(sizes.values()) <= C.most_text
    length = C.longest_text if fits else min(C.longest_text, C.most_text // (len(fields) * len(names)))
    return {name: [_shortened(text, length) for text in fields[name]] for name in names}


def _combined(numberings: list[Ints]) -> Ints:
    combined = np.zeros(len(numberings[0]), np.int64)
    for each in numberings:
        combined = np.unique(combined * (len(each) + 1) + each, return_inverse=True)[1]
    return combined


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length * 3 // 4]} {text[-length // 4 :]}"


def _numbers(column: pd.Series) -> Floats | None:
    """None unless nearly all that is filled in is a number."""
    filled = column[column != ""]
    if pd.to_numeric(filled[:200], errors="coerce").notna().mean() < 0.9:
        return None
    return pd.to_numeric(column, errors="coerce").to_numpy(float)


def _by_rank(numbers: Floats, with_bumps: bool) -> Floats:
    """The rank, and a bump around each of a few ranks, so that neither units nor outliers matter."""
    rank = pd.Series(numbers).rank(pct=True).to_numpy()[:, None]
    bumps = (1 - np.abs(rank - np.linspace(0, 1, _BINS + 1)) * _BINS).clip(min=0)
    return np.nan_to_num(np.hstack([4 * (rank - 0.5), bumps]) if with_bumps else rank - 0.5)


def _terms(texts: list[str], progress: Progress, **options: object) -> sparse.csr_array:
    from sklearn.feature_extraction.text import HashingVectorizer

    hasher = HashingVectorizer(
        n_features=_BUCKETS, binary=True, norm=None, alternate_sign=False, dtype=np.float32, **options
    )
    parts = []
    for start in range(0, len(texts), _CHUNK):
        progress.check()
        parts.append(hasher.transform(texts[start : start + _CHUNK]))
    return sparse.csr_array(sparse.vstack(parts, "csr"))


def _frequency(terms: sparse.csr_array) -> Floats:
    return np.bincount(terms.indices, minlength=terms.shape[1]).astype(np.float32)


def _shared(terms: sparse.csr_array) -> sparse.csr_array:
    """A term that only one item has tells nothing about another."""
    return terms[:, np.flatnonzero(_frequency(terms) > 1)]


def _rarity(terms: sparse.csr_array) -> Floats:
    return np.log((1 + terms.shape[0]) / (1 + _frequency(terms))) + 1


def _tf_idf(terms: sparse.csr_array) -> sparse.csr_array:
    from sklearn.preprocessing import normalize

    return normalize(sparse.csr_array((_rarity(terms)[terms.indices], terms.indices, terms.indptr), terms.shape))


def _overlap(first: sparse.csr_array, second: sparse.csr_array) -> Floats:
    """Per item: how much of one field the other has too, which is what questions about a pair turn on."""
    rarity = _rarity(first)
    return (first.multiply(second) @ rarity) / (first @ rarity).clip(min=1e-9)


def _reduced(matrix: sparse.csr_array | Floats, size: int) -> Floats:
    """The leading singular directions, as found on evenly spread rows."""
    sample = matrix[:: -(-matrix.shape[0] // C.most_rows)]
    used: Ints | slice = slice(None)
    if sparse.issparse(matrix):
        used = np.sort(np.argsort(-_frequency(sample), kind="stable")[:30_000])
        sample = sample[:, used]
    # Subspace iteration in NumPy, which lets the window's thread run; scikit-learn's decompositions do not.
    spanning = np.random.default_rng(0).standard_normal((sample.shape[1], min(size, *sample.shape)), np.float32)
    for _ in range(3):
        spanning = sample.T @ np.linalg.qr(sample @ spanning)[0]
    squares, axes = np.linalg.eigh((spanning.T @ spanning).astype(float))
    kept = squares >= 1e-6 * squares[-1]
    directions = spanning @ (axes[:, kept] / np.sqrt(squares[kept] + 1e-30)).astype(np.float32)
    return np.vstack([matrix[part][:, used] @ directions for part in slices(matrix.shape[0], 10 * _CHUNK)])


def _scaled(block: Floats) -> Floats:
    """Centred, and of length 1 on average. Rows of zeros stay as they are."""
    given = (block != 0).sum(axis=1, keepdims=True) > 0
    block = (block - block.sum(axis=0, dtype=float) / max(given.sum(), 1)) * given
    return (block / max(np.sqrt((block**2).sum() / max(given.sum(), 1)), 1e-30)).astype(np.float32)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
