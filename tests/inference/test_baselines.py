"""The comparison methods, against hand-worked cases, plain loops and crowd-kit."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chi2, spearmanr

from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.table import AnswerTable, Known
from tcrowd_desktop.inference.baselines.averaging import Averages
from tcrowd_desktop.inference.baselines.residuals import of_kind
from tcrowd_desktop.inference.em import Run, Stop
from tcrowd_desktop.inference.methods import METHODS, fit
from tcrowd_desktop.simulation.tables import generate

BASELINES = [name for name in METHODS if name not in ("tcrowd", "tcrowd_plus")]
every_baseline = pytest.mark.parametrize("method", BASELINES)
NAN = np.nan

# A line per worker. The expected values in the two tests that use it are crowd-kit 1.4.2's, run to convergence.
THREE_LABELS = [
    "caabaccbacabcbaaccaabccb",
    "caaaccccaabbabaacccabbcb",
    "ccbaccabbaaaccaaccacbbcc",
    "abaaccababbbbbaaccbabbca",
    "cacaacabbcbaccbbaccabaca",
]


def table_of(question, grid, **more):
    """`grid` is workers by items, NaN where there is no answer."""
    grid = np.array(grid, float)
    worker, task = np.nonzero(~np.isnan(grid))
    return AnswerTable((question,), grid.shape[1], len(grid), task, worker, grid[worker, task], **more)


def labels(lines, names="abc", **more):
    grid = [[names.index(letter) if letter != "." else NAN for letter in line] for line in lines]
    return table_of(Question("q", labels=tuple(names)), grid, **more)


def numbers(grid, **more):
    return table_of(Question("q", "continuous"), grid, **more)


def spelled(estimate):
    return "".join("abc"[int(value)] for value in estimate.value)


@pytest.fixture
def mixed(rng):
    return generate(rng, 60, 4, n_workers=8).answered(4, rng)


def test_majority_takes_the_commonest_label_and_flags_ties():
    estimate = fit(labels(["abcb", "acb.", "bc.."]), "majority")
    assert (spelled(estimate), estimate.tied.tolist()) == ("acbb", [False, False, True, False])
    assert estimate.confidence[3] < 0.8  # a lone answer is not certain


def test_mean_and_median():
    table = numbers([[1, 10, 7], [2, 20, NAN], [9, NAN, NAN]])
    assert fit(table, "mean").value.tolist() == [4, 15, 7]
    assert fit(table, "median").value.tolist() == [2, 15, 7]


def test_a_weighted_median_minimises_weighted_distance(rng):
    grid = np.where(rng.random((7, 50)) < 0.7, rng.normal(size=(7, 50)), NAN)
    averages, weight = Averages(numbers(grid)), rng.uniform(0.1, 3, 7)
    found = averages.median(weight[averages.worker])
    cost = np.nansum(weight[:, None, None] * np.abs(grid[:, None] - grid), axis=0)
    best = np.where(np.isnan(grid), np.inf, cost).argmin(axis=0)
    np.testing.assert_array_equal(found, grid[best, np.arange(50)])


def test_dawid_skene_matches_crowd_kit():
    assert spelled(fit(labels(THREE_LABELS), "dawid_skene")) == "ccaacccbacbbcbaacccabbcb"


def test_dawid_skene_reads_a_worker_who_swaps_labels():
    table = labels(["aaaabbbb..", "aaaabbbb..", "bbbbaaaaab"], "ab")
    assert spelled(fit(table, "dawid_skene")) == "aaaabbbbba"


def test_glad_matches_crowd_kit():
    estimate = fit(labels(THREE_LABELS), "glad")
    np.testing.assert_allclose(estimate.parameters["ability"], [0.503, 0.832, 0.212, 0.625, 0.003], atol=0.005)
    np.testing.assert_allclose(estimate.confidence[:8], [0.98, 0.89, 1, 0.99, 0.96, 1, 0.49, 0.94], atol=0.01)


def test_zencrowd_matches_a_plain_loop():
    given = np.array([[ord(letter) - ord("a") for letter in line] for line in THREE_LABELS])
    names, accuracy = given[..., None] == np.arange(3), np.full((5, 1, 1), 0.75)
    for _ in range(500):
        belief = np.where(names, accuracy, (1 - accuracy) / 2).prod(axis=0)
        belief /= belief.sum(axis=1, keepdims=True)
        accuracy = ((names * belief).sum(axis=(1, 2), keepdims=True) + 1.5) / (24 + 2)
    estimate = fit(labels(THREE_LABELS), "zencrowd")
    np.testing.assert_allclose(estimate.parameters["accuracy"], accuracy.ravel(), atol=2e-3)
    np.testing.assert_allclose(estimate.confidence, belief.max(axis=1), atol=5e-3)


def test_gtm_matches_a_plain_loop(rng):
    grid = rng.uniform(0, 100, 40) + rng.normal(size=(4, 40)) * [[1], [2], [4], [8]]
    z, variance = (grid - grid.mean(axis=0)) / grid.std(axis=0), np.ones((4, 1))
    for _ in range(200):
        truth = (z / variance).sum(axis=0) / (1 + (1 / variance).sum())
        variance = (20 + ((z - truth) ** 2).sum(axis=1, keepdims=True)) / (22 + 40)
    np.testing.assert_allclose(fit(numbers(grid), "gtm").value, grid.mean(axis=0) + truth * grid.std(axis=0), atol=1e-3)


def test_one_step_of_crh_by_hand():
    # The majority is aaaa, so the workers make 0, 1 and 2 mistakes; scaled to average one, each counts 12 / 3.
    weight = fit(labels(["aaaa", "baaa", "abba"]), "crh", Run(max_iterations=1)).parameters["weight"]
    expected = np.log(12.03 / np.array([0.01, 4.01, 8.01]))
    np.testing.assert_allclose(weight, expected / expected.mean())


def test_crh_takes_the_number_of_the_worker_who_is_usually_in_the_middle():
    assert fit(numbers([[5, 5, 5, 1], [4, 7, 3, 2], [8, 1, 9, 3]]), "crh").value.tolist() == [5, 5, 5, 1]


def test_one_step_of_catd_by_hand():
    table = labels(["baaaaa", "aba...", "aabaaa"])  # one mistake each, in 6, 3 and 6 answers
    weight = fit(table, "catd", Run(max_iterations=1)).parameters["weight"]
    np.testing.assert_allclose(weight / weight[0], chi2.ppf(0.025, [6, 3, 6]) / chi2.ppf(0.025, 6))


def test_catd_takes_a_weighted_mean():
    run = Run({"weight": np.array([3.0, 1.0])}, max_iterations=0)
    assert fit(numbers([[0, 8], [4, NAN]]), "catd", run).value.tolist() == [1, 8]


def test_catd_does_not_inherit_an_early_favourite(mixed):
    run = Run({"weight": np.array([1e6] + [1e-6] * 7)})
    np.testing.assert_array_equal(fit(mixed, "catd", run).value, fit(mixed, "catd").value)


def test_map_weighs_by_class_and_group():
    errors = np.array([[0.1, 0.5], [0.3, 0.3], [0.3, 0.3]])
    estimate = fit(labels(["aa", "bb", "bb"], "ab", class_error=errors, item_group=np.array([0, 1])), "map")
    assert spelled(estimate) == "ab"
    np.testing.assert_allclose(estimate.confidence, [9 / (9 + 49 / 9), 49 / 58])


def test_map_without_classes_is_majority_vote(mixed):
    np.testing.assert_array_equal(fit(mixed, "map").confidence, fit(mixed, "majority").confidence)


def test_an_answer_that_counts_against_its_label_elects_another():
    assert spelled(fit(labels(["ab"], "ab", class_error=np.array([[0.9]])), "map")) == "ba"


def test_lra_matches_the_singular_value_decomposition(rng):
    right = rng.random((9, 80)) < rng.uniform(0.3, 0.95, (9, 1))
    signs = np.where(right, 1, -1) * rng.choice([-1, 1], 80) * (rng.random((9, 80)) < 0.7)
    vector = np.linalg.svd(signs.T)[2][0]
    vector *= np.sign(vector @ np.abs(signs).sum(axis=1))
    table = table_of(Question("q", labels=("-", "+")), np.where(signs == 0, NAN, signs > 0))
    np.testing.assert_array_equal(fit(table, "lra").value, vector @ signs > 0)


@pytest.mark.parametrize(("method", "numeric"), [("tcrowd_categorical", False), ("tcrowd_continuous", True)])
def test_one_kind_alone_is_tcrowd_without_the_other_kind(mixed, method, numeric):
    own = mixed.per_task(mixed.numeric == numeric)
    np.testing.assert_array_equal(fit(mixed, method).value[own], fit(of_kind(mixed, numeric), "tcrowd").value[own])


@every_baseline
def test_the_kind_that_a_method_is_not_for_goes_by_the_plain_rule(mixed, method):
    own = mixed.per_task(np.where(mixed.numeric, METHODS[method].numbers, METHODS[method].labels))
    np.testing.assert_array_equal(fit(mixed, method).value[~own], fit(mixed, "majority").value[~own])


@every_baseline
def test_parameters_give_the_same_estimate_again_and_serve_newer_answers(mixed, method):
    fitted = fit(mixed, method)
    assert fitted.trace.stop is Stop.CONVERGED
    applied = fit(mixed, method, Run(fitted.parameters, max_iterations=0))
    np.testing.assert_allclose([applied.value, applied.confidence], [fitted.value, fitted.confidence])
    again = fit(mixed, method, Run(fitted.parameters))
    if method in ("crh", "catd"):  # they start from equal weights every time, and so take the same steps
        assert len(again.trace.steps) == len(fitted.trace.steps)
        np.testing.assert_array_equal(again.parameters["weight"], fitted.parameters["weight"])
    else:
        assert len(again.trace.steps) <= 2
    grown = replace(mixed, n_workers=9).plus(np.arange(4), np.full(4, 8), np.ones(4))
    for table in (grown, mixed.where(np.arange(5))):
        assert np.isfinite(fit(table, method, Run(fitted.parameters, max_iterations=0)).confidence).all()


@every_baseline
def test_quality_finds_the_planted_workers_and_intervals_hold_the_truth(rng, method):
    world = generate(rng, 150, 4, n_workers=12)
    table = world.answered(5, rng)
    estimate, numeric = fit(table, method), table.per_task(table.numeric)
    assert spearmanr(estimate.quality.value, -world.noise.worker).statistic > 0.85
    assert ((estimate.low <= world.truth) & (world.truth <= estimate.high))[numeric].mean() > 0.85


@every_baseline
def test_a_worker_who_overlaps_with_nobody_is_followed_but_not_judged(method):
    estimate = fit(labels(["abcabcab..", "abcabcab..", "abcabcac..", "........cb"]), method)
    assert spelled(estimate)[-2:] == "cb"
    assert np.argmax(estimate.quality.high - estimate.quality.low) == 3


@pytest.mark.parametrize("method", ["dawid_skene", "glad", "zencrowd", "crh", "catd"])
def test_gold_shows_whom_to_trust(method):
    gold = Known(np.arange(8), np.array([0.0, 1] * 4), np.ones(8, bool))
    assert spelled(fit(labels(["babababaa", "ababababb"], "ab", known=gold), method))[-1] == "b"


@every_baseline
def test_thousands_of_labels_cost_memory_by_the_answer(rng, method):
    truth = rng.integers(5000, size=2000)
    grid = np.where(rng.random((3, 2000)) < 0.9, truth, rng.integers(5000, size=(3, 2000)))
    table = table_of(Question("name", labels=tuple(map(str, range(5000)))), grid)
    tracemalloc.start()
    value = fit(table, method, Run(max_iterations=5)).value
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (value == truth).mean() > 0.95
    assert peak < 500 * len(table)


@pytest.mark.parametrize("method", ["zencrowd", "glad"])
@pytest.mark.parametrize("seed", range(4))
def test_the_objective_never_falls(method, seed):
    rng = np.random.default_rng(seed)
    table = generate(rng, 30, 3, 1, rng.uniform(0.1, 3), 6).answered(rng.integers(1, 6), rng)
    assert (np.diff([step.objective for step in fit(table, method).trace.steps]) > -1e-6).all()
