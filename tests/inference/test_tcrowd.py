import numpy as np
import pytest
from scipy.stats import spearmanr

from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.inference.em import Run, Stop
from tcrowd_desktop.inference.methods import fit
from tcrowd_desktop.simulation.tables import generate


def test_planted_workers_and_difficulties_are_recovered(rng):
    world = generate(rng, n_items=200, n_questions=20, n_workers=20)
    found = fit(world.answered(8, rng), "tcrowd").parameters
    assert spearmanr(found["worker"], world.noise.worker).statistic > 0.95
    assert spearmanr(found["item"], world.noise.item).statistic > 0.8
    for kind in (slice(10), slice(10, None)):
        assert np.corrcoef(found["question"][kind], world.noise.question[kind])[0, 1] > 0.8


@pytest.mark.parametrize("seed", range(6))
def test_the_objective_never_falls(seed):
    rng = np.random.default_rng(seed)
    table = generate(rng, 30, 4, rng.random(), rng.uniform(0.1, 3), 6).answered(rng.integers(1, 5), rng)
    objective = [step.objective for step in fit(table, "tcrowd").trace.steps]
    assert (np.diff(objective) >= -1e-7).all()


def test_a_warm_start_needs_fewer_iterations(rng):
    table = generate(rng, n_items=60).answered(5, rng)
    cold = fit(table, "tcrowd")
    warm = fit(table, "tcrowd", Run(cold.parameters))
    assert cold.trace.stop is warm.trace.stop is Stop.CONVERGED
    assert len(warm.trace.steps) < len(cold.trace.steps) / 3


def test_the_cap_and_cancel_are_not_called_convergence(rng):
    table = generate(rng, n_items=60).answered(5, rng)
    assert fit(table, "tcrowd", Run(max_iterations=2)).trace.stop is Stop.CAPPED
    progress = Progress()
    trace = fit(table, "tcrowd", Run(progress=progress, on_step=lambda _: progress.cancel())).trace
    assert (trace.stop, len(trace.steps)) == (Stop.CANCELLED, 1)
