import numpy as np
import pytest

from tcrowd_desktop.inference.em import Run
from tcrowd_desktop.inference.methods import fit, updated
from tcrowd_desktop.simulation.tables import generate


@pytest.mark.parametrize("method", [None, "tcrowd", "majority"])
@pytest.mark.parametrize("seed", range(3))
def test_a_few_more_answers_give_what_a_whole_pass_would(seed, method):
    rng = np.random.default_rng(seed)
    table = generate(rng, 60, 4, n_workers=6).answered(3, rng)
    table = table.where(rng.permutation(len(table)))
    before = fit(table.where(np.arange(len(table) - 20)), method)
    quick, full = updated(before, table, method), fit(table, method, Run(before.parameters, max_iterations=0))
    assert (quick.confidence != before.confidence).any()
    np.testing.assert_allclose(quick.value, full.value, rtol=2e-3, atol=0.5)
    np.testing.assert_allclose(quick.confidence, full.confidence, atol=0.01)
