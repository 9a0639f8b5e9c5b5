"""Workers who copy each other, and the one vote that they then share.

Two careful workers also agree nearly always, so agreement alone proves nothing. But where workers err independently,
the distances between them add up: d(a, b) = d(a, c) + d(b, e) - d(c, e). Equation 15 finds the pairs that are far
closer than that. It needs two further workers, and the known values count as one.
"""

import numpy as np
from scipy import sparse

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, distinct, neighbours, places_in
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.kinds.constants import CONSTANTS as C

_MOST_WORKERS = 150  # the busiest
_MOST_QUESTIONS = 12
_MOST_ANSWERS = 20_000  # of one question; more are sampled by item
_MOST_PAIRS = 200  # the closest are tested
_LEAST_OVERLAP = 10

Answers = tuple[Ints, Ints, Floats]  # item, worker, value


def find_copies(table: AnswerTable) -> Floats:
    """A row for each pair: two workers, and the share of their answers that is copied."""
    busy = np.argsort(-table.answers_per_worker, kind="stable")[:_MOST_WORKERS]
    busy = np.sort(busy[table.answers_per_worker[busy] >= 2 * _LEAST_OVERLAP])
    if len(busy) < 3:
        return np.zeros((0, 3))
    place, size = places_in(busy, table.n_workers), len(busy) + 1
    agreements, scatters = np.zeros((2, 3, size, size))
    for q in np.argsort([-len(rows) for rows in table.by_question], kind="stable")[:_MOST_QUESTIONS].tolist():
        answers = _sampled(table, q, place)
        first, second = (answers[2][side] for side in neighbours(answers[0]))
        if table.numeric[q] and 2 * np.count_nonzero(first == second) < len(first):
            scatters += _scatter(answers, size)
        elif len(first):
            agreements += _agreement(answers, size)
    found = _copies(*_kappa_distance(*agreements)) | _copies(*_variance_distance(*scatters))
    return np.array([(busy[a], busy[b], share) for (a, b), share in found.items()]).reshape(-1, 3)


def copy_matrix(copies: Floats, n_workers: int) -> sparse.csr_array:
    first, second = copies[:, :2].T.astype(np.int64)
    matrix = sparse.csr_array((copies[:, 2], (first, second)), (n_workers, n_workers))
    return matrix + matrix.T


def copies_among(table: AnswerTable, copying: sparse.csr_array, tasks: Ints, workers: Ints) -> Floats:
    """For each task and worker: how many of the task's answers are that worker's copies or originals."""
    count, involved = np.zeros(len(tasks)), np.append(np.diff(copying.indptr) > 0, False)
    if len(asked := np.flatnonzero(involved[workers]) if copying.nnz else tasks[:0]):
        rows = np.flatnonzero(involved[table.worker])
        shape = (table.n_tasks, table.n_workers)
        given = sparse.csr_array((np.ones(len(rows)), (table.task[rows], table.worker[rows])), shape)
        count[asked] = (given @ copying)[tasks[asked], workers[asked]]
    return count


def vote_shares(table: AnswerTable, copying: sparse.csr_array) -> Floats:
    """Per answer: its share of the vote that it has in common with its copies. Numbers that are merely alike may be
    alike because they are good, so there only outright copies count."""
    copies = copies_among(table, copying, table.task, table.worker)
    if copying.nnz and table.numeric.any():
        outright = copies_among(table, copying * (copying >= C.outright_copy), table.task, table.worker)
        copies = np.where(table.numeric[table.question], outright, copies)
    return 1 / (1 + copies)


def _sampled(table: AnswerTable, q: int, place: Ints) -> Answers:
    """The busy workers' answers, with the known values as those of one more worker."""
    rows, fixed = table.by_question[q], table.fixed[table.tasks.of_question(q)]
    known, every = ~np.isnan(fixed), len(rows) // _MOST_ANSWERS + 1
    rows = rows[place[table.worker[rows]] >= 0]
    rows = rows[(known | (np.arange(table.n_items) % every == 0))[table.item[rows]]]
    item = distinct(np.append(table.item[rows], np.flatnonzero(known)), table.n_items)[1]
    worker = np.append(place[table.worker[rows]], np.full(known.sum(), place.max() + 1))
    return item, worker, np.append(table.value[rows], fixed[known])


def _by_worker(row: Ints, worker: Ints, size: int, entries: Floats | None = None) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(row)) if entries is None else entries, (row, worker)), (row.max() + 1, size))


def _agreement(answers: Answers, size: int) -> Floats:
    """Per pair of workers: their shared tasks, those they agree on, and those they would agree on by chance."""
    item, worker, value = answers
    code = np.unique(value, return_inverse=True)[1]
    met, said = (
        _by_worker(row, worker, size) for row in (item, np.unique(item * len(code) + code, return_inverse=True)[1])
    )
    habits = _by_worker(code, worker, size, 1 / np.bincount(worker)[worker])
    overlap, agreed, chance = ((each.T @ each).toarray() for each in (met, said, habits))
    return np.stack([overlap, agreed, overlap * chance])


def _scatter(answers: Answers, size: int) -> Floats:
    """Per pair of workers: their shared tasks, and the sums of their differences in rank and of the squares."""
    item, worker, value = answers
    rank = np.searchsorted(np.sort(value), value) / len(value)
    met, first, second = (_by_worker(item, worker, size, rank**power) for power in range(3))
    overlap, sums, squares, products = (
        (a.T @ b).toarray() for a, b in ((met, met), (first, met), (second, met), (first, first))
    )
    return np.stack([overlap, sums - sums.T, squares + squares.T - 2 * products])


def _kappa_distance(overlap: Floats, agreed: Floats, chance: Floats) -> tuple[Floats, Floats, Floats]:
    """Minus the log of Cohen's kappa, its variance, and the disagreements that it rests on."""
    kappa = ((agreed - chance) / (overlap - chance).clip(min=1e-9)).clip(0.02, 1)
    variance = (overlap - agreed + 1) * (agreed + 1) / (overlap + 2) / ((overlap - chance).clip(min=1e-9) * kappa) ** 2
    return -np.log(kappa), np.where(overlap >= _LEAST_OVERLAP, variance, np.inf), overlap - chance


def _variance_distance(overlap: Floats, sums: Floats, squares: Floats) -> tuple[Floats, Floats, Floats]:
    count = overlap.clip(min=1)
    distance = (squares / count - (sums / count) ** 2).clip(min=0)
    distance /= (distance * overlap).sum() / count.sum() + 1e-12
    return distance, np.where(overlap >= _LEAST_OVERLAP, 5 * distance**2 / count + 1e-9, np.inf), overlap


def _copies(distance: Floats, variance: Floats, overlap: Floats) -> dict[tuple[int, int], float]:
    """The last worker stands for the known values."""
    np.fill_diagonal(variance, np.inf)
    precision = np.isfinite(variance) * overlap
    total, count = (precision * distance).sum(axis=1), precision.sum(axis=1)
    to_others = (total[:, None] - precision * distance) / (count[:, None] - precision).clip(min=1e-9)
    usual = np.minimum(to_others, to_others.T).clip(min=1e-9)
    close = np.triu(np.isfinite(variance) & (distance < C.copier_ratio * usual))[:-1, :-1]
    pairs = sorted(np.argwhere(close).tolist(), key=lambda pair: (distance / usual)[*pair])[:_MOST_PAIRS]
    found: dict[tuple[int, int], float] = {}
    # One pair of copiers makes all the others look close too, so each pair is judged without the copies found before.
    variance, closest = variance.copy(), 0.0
    for a, b in pairs:
        if distance[a, b] / usual[a, b] > 2 * closest:
            for pair in found:
                variance[pair] = variance[pair[::-1]] = np.inf
        apart = np.minimum(distance[a], distance[b]) > C.copier_ratio / 4 * usual[a, b]  # no third copy
        expected, error = _if_independent(distance, variance, a, b, apart)
        excess = expected - distance[a, b]
        established = excess > 3 * error and -np.expm1(-excess) * overlap[a, b] > C.copier_evidence
        if established and distance[a, b] < C.copier_ratio * expected and expected > usual[a, b] / 2:
            found[a, b], closest = float(excess / expected), max(closest, distance[a, b] / usual[a, b])
    return found


def _if_independent(distance: Floats, variance: Floats, a: int, b: int, apart: Bools) -> tuple[float, float]:
    """The distance that two workers would have, by their distances to all pairs of others, and its standard error."""
    others = np.setdiff1d(np.flatnonzero(apart & (np.isfinite(variance[a]) | np.isfinite(variance[b]))), [a, b])
    between = np.ix_(others, others)
    weight = 1 / (variance[a, others, None] + variance[b, others] + variance[between])
    if not weight.sum():
        return 0.0, np.inf
    expected = (weight * (distance[a, others, None] + distance[b, others] - distance[between])).sum() / weight.sum()
    return float(expected), float(np.sqrt(np.count_nonzero(weight.any(axis=1)) / weight.sum()))
