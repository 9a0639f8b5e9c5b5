"""The low-rank rule (Karger, Oh and Shah, 2014): votes weighed by the answers' leading right singular vector.

The matrix has a row per task and label, and a column per worker: 1 for the label given, less 1 / labels throughout.
With two labels that is the matrix of +1 and -1, up to scale.
"""

import numpy as np

from tcrowd_desktop.domain.arrays import sum_by
from tcrowd_desktop.domain.likelihood import Iteration
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.baselines.completion import complete
from tcrowd_desktop.inference.baselines.voting import vote
from tcrowd_desktop.inference.em import Run, iterate
from tcrowd_desktop.inference.estimate import Estimate
from tcrowd_desktop.inference.votes import Votes

TOLERANCE = 1e-4


def fit(table: AnswerTable, run: Run) -> Estimate:
    votes = Votes(table)
    vector = run.initial("vector", np.ones(table.n_workers))

    def advance() -> Iteration:
        """One step of power iteration. Of the two signs, take the one by which most answers count for their label."""
        weight = vector[votes.worker]
        total = sum_by(votes.task, weight, table.n_tasks)
        support = votes.tally(weight)[votes.candidate] - total[votes.task] / votes.n_labels
        product = sum_by(votes.worker, support, table.n_workers)
        if not product.any():
            return Iteration(0, 0)
        new = product / np.copysign(np.abs(product).mean(), product[votes.worker].sum())
        step = Iteration(float(vector @ product / (vector @ vector)), float(np.abs(new - vector).max()))
        vector[:] = new
        return step

    trace = iterate(advance, run, TOLERANCE)
    return complete(table, vote(table, votes, vector[votes.worker]), None, {"vector": vector}, trace)
