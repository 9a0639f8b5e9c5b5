import numpy as np
import pytest

from tcrowd_desktop.simulation import slides


def test_the_first_scenario_has_its_exact_values():
    found = slides.exact_curves(1, (3, 5))
    assert found["Majority"] == pytest.approx([0.268, 0.220], abs=5e-4)
    assert found["MAP greedy"] == pytest.approx([0.028, 0.00856])


def test_in_the_second_scenario_each_class_gets_the_group_it_is_good_at(rng):
    scenario = slides.SCENARIOS[2]
    pairs = slides.greedy(scenario, 5, rng)
    assert (scenario.class_error[pairs.worker, scenario.task_group[pairs.task]] == 0.1).all()
    assert (np.bincount(pairs.task) == 5).all()


@pytest.mark.parametrize("allocation", [slides.uniform, slides.greedy])
def test_allocations_keep_the_three_constraints(allocation, rng):
    pairs = allocation(slides.SCENARIOS[2], 15, rng)
    assert len(set(zip(pairs.task, pairs.worker, strict=True))) == len(pairs.task) == 1500
    assert np.bincount(pairs.worker).max() <= slides.CAPACITY


@pytest.mark.parametrize("scenario", [1, 2])
@pytest.mark.parametrize("hammer_spammer", [False, True])
@pytest.mark.slow
def test_simulation_agrees_with_the_exact_values(scenario, hammer_spammer):
    found, exact = slides.curves(scenario, hammer_spammer, [3], repeats=30), slides.exact_curves(scenario, [3])
    assert found["Majority"] == pytest.approx(exact["Majority"], abs=0.03)
    assert found["MAP greedy"] == pytest.approx(exact["MAP greedy"], abs=0.015)
    assert found["LRA greedy"] < found["LRA uniform"]
