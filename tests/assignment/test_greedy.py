from itertools import product

import numpy as np
import pytest
from scipy.special import entr, logit

from tcrowd_desktop.assignment.greedy import Objective, Problem, allocate
from tcrowd_desktop.assignment.lookahead import MixedLookahead
from tcrowd_desktop.kinds.discrete import DiscreteLookahead
from tcrowd_desktop.kinds.numbers.posterior import NormalLookahead


def discrete(first, second, n_labels):
    return DiscreteLookahead(np.column_stack(np.broadcast_arrays(first, second, n_labels, 0.0)))


def binary(first):
    first = np.array(first, float)
    return MixedLookahead([(discrete(first, 1 - first, 2), np.arange(len(first)))])


def problem(lookahead, skill, **limits):
    n_tasks, n_workers = np.shape(skill)
    plain = {
        "room": np.full(n_tasks, 9),
        "least": np.zeros(n_tasks, int),
        "enough": np.zeros(n_tasks),
        "capacity": np.full(n_workers, 99),
        "cost": np.zeros(n_workers),
    }
    return Problem(lookahead, logit(np.clip(skill, 0.5, 1 - 1e-9)), **plain | limits)


def by_enumeration(belief, accuracies):
    """The error and the information of some answers, over everything that they could say."""
    k, error, left = len(belief), 1.0, 0.0
    for answers in product(range(k), repeat=len(accuracies)):
        joint = np.array(belief)
        for answer, accuracy in zip(answers, accuracies, strict=True):
            joint = joint * np.where(np.arange(k) == answer, accuracy, (1 - accuracy) / (k - 1))
        error -= joint.max()
        left += joint.sum() * entr(joint / joint.sum()).sum()
    return error, entr(belief).sum() - left


@pytest.mark.parametrize("k", [2, 3, 5])
def test_the_lookahead_agrees_with_enumeration(k, rng):
    row = np.zeros(1, int)
    for _ in range(5):
        first, second, other = np.sort(rng.random(3))[::-1]
        belief = np.array([first, second, *[other] * (k - 2)])
        belief /= belief.sum()
        lookahead = discrete(belief[:1], belief[1:2], k)
        accuracies, information = rng.uniform(0.6, 0.95, 4), 0
        for n in range(1, 5):
            skill, (error, exact) = logit(accuracies[n - 1 : n]) + np.log(k - 1), by_enumeration(belief, accuracies[:n])
            information += lookahead.information(row, skill)[0]
            foreseen = lookahead.error_after(row, skill)
            lookahead.add(row, skill)
            assert lookahead.error(row) == pytest.approx(foreseen)
            # Exact for the first answer; merging futures makes later ones approximate.
            assert foreseen[0] == pytest.approx(error, abs=1e-9 if n == 1 else 0.02)
            assert information == pytest.approx(exact, rel=1e-9 if n == 1 else 0.05)


@pytest.mark.parametrize("objective", Objective)
@pytest.mark.parametrize("seed", range(8))
def test_no_limit_is_ever_passed(objective, seed):
    rng = np.random.default_rng(seed)
    first = rng.uniform(0.5, 1, 20)
    labels, numbers = (
        discrete(first, (1 - first) * 0.7, rng.integers(3, 9, 20)),
        NormalLookahead(rng.uniform(0.1, 9, (10, 1))),
    )
    lookahead = MixedLookahead([(labels, np.arange(20)), (numbers, np.arange(20, 30))])
    given = problem(
        lookahead,
        rng.uniform(0.3, 1, (30, 6)) * (rng.random((30, 6)) < 0.8),
        room=rng.integers(0, 5, 30),
        capacity=rng.integers(0, 25, 6),
        cost=rng.choice([0, 0.1, 0.7], 6),
        answers=rng.integers(1, 80),
        money=rng.uniform(0, 15),
    )
    found = allocate(given, objective)
    assert 0 < len(found.row) == len(set(zip(found.row, found.column, strict=True)))
    assert (given.weight[found.row, found.column] > 0).all()
    assert (np.bincount(found.row, minlength=30) <= given.room).all()
    assert (np.bincount(found.column, minlength=6) <= given.capacity).all()
    assert len(found.row) <= given.answers
    assert given.cost[found.column].sum() <= given.money + 1e-6


def test_p1_passes_over_the_even_vote_that_gains_nothing():
    found = allocate(problem(binary([0.5] * 10), np.full((10, 5), 0.8), answers=20), Objective.MEAN_ERROR)
    assert sorted(np.bincount(found.row)) == [1] * 5 + [3] * 5


def test_p2_serves_the_worst_task_where_p3_serves_the_most_informative():
    given = problem(binary([0.5, 0.7]), [[0.6], [0.99]], answers=1)
    assert allocate(given, Objective.WORST_ERROR).row.tolist() == [0]
    assert allocate(given, Objective.INFORMATION).row.tolist() == [1]


def test_cost_counts_only_where_money_runs_out():
    team = {"skill": np.tile([0.95, 0.9], (10, 1)), "cost": np.array([1, 0.1]), "room": np.ones(10, int)}
    tight, ample = (allocate(problem(binary([0.5] * 10), money=m, **team), Objective.INFORMATION) for m in (1, 50))
    assert tight.column.tolist() == [1] * 10
    assert ample.column.tolist() == [0] * 10


def test_a_coin_flipper_gets_nothing():
    assert allocate(problem(binary([0.5]), [[0.5, 0.7]]), Objective.INFORMATION).column.tolist() == [1]
