"""Near-duplicate items whose labels conflict."""

import numpy as np

from tcrowd_desktop.domain.arrays import Bools, distinct, sum_by
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.estimate import Estimate

_MOST_CONFLICTS = 0.25  # past this share of the duplicates, the label turns on something that their fields do not show
_FEW_CONFLICTS = 10


def conflicts(table: AnswerTable, estimate: Estimate, sure: Bools) -> Bools:
    """Per task: its label is `sure`, but not fixed, and is not that of most of its sure near-duplicates."""
    found = np.zeros(table.n_tasks, bool)
    if estimate.evidence is None or not estimate.evidence.weighed:
        return found
    twin = estimate.evidence.per_item(estimate.evidence.twin, -1)
    twins = np.flatnonzero((twin >= 0) & (np.bincount(twin + 1)[twin + 1] > 1))
    for q in np.flatnonzero(table.labelled).tolist() if len(twins) else ():
        tasks, size = table.tasks.task(twins, q), table.n_labels[q] + 1
        tasks = tasks[sure[tasks] & estimate.applies[tasks] & ~table.predicted[tasks]]
        group, fixed = twin[table.tasks.item(tasks)], ~np.isnan(table.fixed[tasks])
        label = estimate.value[tasks].clip(min=-1).astype(int) + 1  # 0 is "not applicable"
        side = distinct(group.astype(np.int64) * size + label, (twin.max() + 1) * size)[1]
        votes = np.where(fixed, len(tasks), 1)  # the operator's word outweighs any number of results
        odd = (2 * sum_by(side, votes, 0)[side] <= sum_by(group, votes, 0)[group]) & ~fixed
        found[tasks] = odd & (odd.sum() <= max(_FEW_CONFLICTS, _MOST_CONFLICTS * len(tasks)))
    return found
