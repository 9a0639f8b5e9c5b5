"""Figures about the mistakes made on questions."""

import numpy as np
from scipy import sparse

from tcrowd_desktop.analytics.agreement import AnswerPairs
from tcrowd_desktop.analytics.references import References
from tcrowd_desktop.analytics.stats import ENOUGH, codes, ratio
from tcrowd_desktop.domain.arrays import Floats, Ints, places_in
from tcrowd_desktop.domain.table import AnswerTable


def confused_labels(table: AnswerTable, pairs: AnswerPairs, question: int) -> tuple[Ints, Floats, Floats]:
    """One entry for each task and two labels that it was given: the task, the lower label and the higher."""
    kept = pairs.differ & (table.question[pairs.first] == question)
    task, labels = table.task[pairs.first[kept]], (table.value[pairs.first[kept]], table.value[pairs.second[kept]])
    lower, higher = np.minimum(*labels), np.maximum(*labels)
    first = np.unique(codes(task, lower, higher)[0], return_index=True)[1]
    return task[first], lower[first], higher[first]


def error_correlation(refs: References, questions: Ints) -> tuple[Floats, Floats]:
    """Between each two of `questions`, over the items on which a worker answered both; and how many those are.
    Two questions whose answers are estimates compare signed misses; otherwise an answer is right or wrong."""
    table = refs.table
    place = places_in(questions, table.n_questions)[refs.question]
    rows = np.flatnonzero(refs.compared & refs.counted & (place >= 0))
    visit, n_visits = codes(table.worker[rows], table.item[rows])

    def matrix(values: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((values * 1.0, (visit, place[rows])), (n_visits, len(questions)))

    present = matrix(np.ones(len(rows)))
    count = (present.T @ present).toarray()

    def correlation(values: np.ndarray) -> Floats:
        x = matrix(values)
        both, mean, square = (ratio((a.T @ b).toarray(), count) for a, b in ((x, x), (x, present), (x * x, present)))
        variance = np.where(square - mean**2 > 1e-12, square - mean**2, 0)
        return ratio(both - mean * mean.T, np.sqrt(variance * variance.T))

    found = correlation(refs.wrong[rows])
    averaged = np.bincount(place[rows], refs.averaged[rows], len(questions)) > 0
    if averaged.sum() > 1:
        found = np.where(np.outer(averaged, averaged), correlation(misses(refs, rows).clip(-6, 6)), found)
    return np.where((count >= 2 * ENOUGH) & ~np.eye(len(questions), dtype=bool), found, np.nan), count


def misses(refs: References, rows: Ints) -> Floats:
    """How far these answers are above their references, in tolerances; 0 unless both are estimated numbers."""
    absolute, relative = np.array([(each.absolute, each.relative) for each in refs.tolerances]).reshape(-1, 2).T
    question, reference = refs.table.question[rows], refs.value[rows]
    allowed = np.maximum(absolute[question], relative[question] * np.abs(reference))
    miss = ratio(refs.table.value[rows] - reference, allowed)
    return np.nan_to_num(miss) * (refs.averaged[rows] & refs.on_scale[rows])
