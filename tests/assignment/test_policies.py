import numpy as np
import pytest

from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.assignment.policies import POLICIES
from tcrowd_desktop.assignment.ranking import rank
from tcrowd_desktop.inference.methods import fit
from tcrowd_desktop.simulation.tables import generate


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("overlap", [0, 2])
def test_every_policy_ranks_exactly_the_unanswered_tasks(rng, policy, overlap):
    table = generate(rng, 20, 4, n_workers=6).answered(overlap, rng)
    context = PolicyContext(table, fit(table))
    for worker in (0, 6):
        ranking = rank(context, worker, policy)
        assert sorted([*ranking.tasks, *table.task[table.worker == worker]]) == list(range(table.n_tasks))
        assert np.isfinite(ranking.gain).all()
        assert (np.diff(ranking.gain) <= 0).all()
