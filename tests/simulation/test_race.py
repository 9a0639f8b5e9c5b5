import numpy as np
import pytest

from tcrowd_desktop import TCrowdError
from tcrowd_desktop.assignment.policies import POLICIES
from tcrowd_desktop.domain.errors import Cancelled
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.inference.methods import fit
from tcrowd_desktop.inference.metrics import error_rate, mnad
from tcrowd_desktop.simulation import crowds
from tcrowd_desktop.simulation.cores import cores
from tcrowd_desktop.simulation.crowds import Generated, Replay, Team
from tcrowd_desktop.simulation.race import FIXED_OVERLAP, Entrant, Rules, Standings, race
from tcrowd_desktop.simulation.tables import generate, with_noise

SMALL = Generated(n_items=20, n_questions=2, n_workers=5)


def finish(*arguments):
    return list(race(*arguments))[-1]


@pytest.mark.slow
def test_the_seed_alone_decides_the_result():
    rules = Rules([Entrant("random", "majority")], 2, 2, seed=4)
    alone = finish(SMALL, rules).scores
    with cores(2) as spread:
        np.testing.assert_array_equal(finish(SMALL, rules, spread).scores, alone)
    assert not np.array_equal(alone[0, 0], alone[0, 1])
    assert not np.array_equal(finish(SMALL, Rules(rules.entrants, 2, 2, seed=5)).scores, alone)


def test_every_policy_starts_alike_and_spends_alike():
    scores = finish(SMALL, Rules([Entrant(name, "majority") for name in POLICIES], 2, 1)).scores[:, 0]
    assert (scores[:, 0] == scores[0, 0]).all()
    assert (scores[..., 0] == [1, 1.25, 1.5, 1.75, 2]).all()


def test_gain_reaches_an_accuracy_sooner_than_a_fixed_overlap():
    rules = Rules([Entrant("inherent", "tcrowd"), FIXED_OVERLAP], 4, 2)
    gain, fixed = finish(Generated(60, 4, n_workers=10), rules).cost(0.88)[:, 0]
    assert gain < 0.85 * fixed


def test_a_replay_ends_with_exactly_the_recorded_answers(rng):
    table, truth = SMALL.answered(3, rng)
    table = table.where(rng.random(len(table)) < 0.8)
    truth[table.answers_per_task == 0] = np.nan
    last = finish(Replay.of(table, truth, rng), Rules([Entrant("random", "majority")], 10, 1)).scores[0, 0, -1]
    value = fit(table, "majority").value
    depth = len(table) / np.count_nonzero(table.answers_per_task)
    np.testing.assert_allclose(last[:3], [depth, error_rate(table, value, truth), mnad(table, value, truth)])


def test_a_large_replay_samples_the_items_that_have_truth(rng, monkeypatch):
    monkeypatch.setattr(crowds, "SAMPLED_TASKS", 24)
    table, truth = SMALL.answered(3, rng)
    truth[:-6] = np.nan
    crowd = Replay.of(table, truth, rng).crowd
    assert (crowd.pool.n_tasks, len(crowd.pool)) == (24, 72)
    np.testing.assert_array_equal(crowd.truth[-6:], truth[-6:])


def test_a_team_model_errs_as_its_workers_did(rng):
    world = generate(rng, 300, 2, 1, n_workers=6)
    table = world.answered(6, rng)
    crowd = Team.of(table, fit(table, "tcrowd"), np.arange(6), rng).draw(rng)
    real, simulated = (
        np.bincount(t.worker, t.value == truth[t.task]) / 600
        for t, truth in ((table, world.truth), (crowd.pool, crowd.truth))
    )
    np.testing.assert_allclose(simulated, real, atol=0.07)


def test_noise_spoils_its_share_of_the_answers(rng):
    table = generate(rng, 200, 2, 0).answered(5, rng)
    assert (with_noise(table, 0.3, rng).value != table.value).mean() == pytest.approx(0.3, abs=0.04)


def test_cost_is_where_accuracy_first_crosses_the_target():
    scores = np.zeros((1, 1, 4, 4))
    scores[..., 0], scores[..., 3] = [1, 2, 3, 4], [0.8, 0.9, 0.96, 0.92]
    costs = [Standings([FIXED_OVERLAP], scores).cost(target)[0, 0] for target in (0.5, 0.93, 0.99)]
    np.testing.assert_allclose(costs, [1, 2.5, np.nan])


def test_a_race_can_be_cancelled():
    rounds = race(SMALL, Rules([FIXED_OVERLAP]), map, progress := Progress())
    next(rounds)
    progress.cancel()
    with pytest.raises(Cancelled):
        next(rounds)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Generated(n_items=10**9), "number of items"),
        (lambda: Generated(noise=float("nan")), "spoiled answers"),
        (lambda: Rules([]), "at least one policy"),
        (lambda: Rules([Entrant("best")]), "not a hand-out policy"),
        (lambda: Rules([FIXED_OVERLAP], repeats=0), "repeats"),
    ],
)
def test_bad_settings_are_refused(make, cause):
    with pytest.raises(TCrowdError, match=cause):
        make()
