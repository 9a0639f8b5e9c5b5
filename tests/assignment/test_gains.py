import numpy as np
import pytest
from scipy.special import logit
from scipy.stats import entropy, norm

from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.assignment.policies import inherent_gain, structure_aware_gain
from tcrowd_desktop.assignment.ranking import rank
from tcrowd_desktop.domain.arrays import no_floats, no_ints
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.methods import fit
from tcrowd_desktop.simulation.tables import generate


def expected_entropy_drop(prior, likelihood):
    """`likelihood` is truths by answers."""
    joint = prior[:, None] * likelihood
    return entropy(prior) - joint.sum(0) @ entropy(joint + 1e-300)


def brute_label_gain(prior, accuracy):
    return expected_entropy_drop(prior, np.where(np.eye(len(prior)), accuracy, (1 - accuracy) / (len(prior) - 1)))


def brute_number_gain(task_variance, answer_variance):
    truths = np.linspace(-7, 7, 400) * task_variance**0.5
    answers = np.linspace(-7, 7, 600) * (task_variance + answer_variance) ** 0.5
    prior, likelihood = (
        norm.pdf(truths, 0, task_variance**0.5),
        norm.pdf(answers, truths[:, None], answer_variance**0.5),
    )
    return expected_entropy_drop(prior / prior.sum(), likelihood / likelihood.sum(1, keepdims=True))


def test_closed_forms_equal_the_brute_force_expectation(rng):
    table = generate(rng, 8, 4, share_categorical=1, n_workers=5).answered(2, rng)
    estimate, tasks = fit(table, "tcrowd"), np.arange(table.n_tasks)
    accuracy = rng.uniform(0.5, 0.99, len(tasks))
    expected = [brute_label_gain(estimate.labels.of(task), accuracy[task]) for task in tasks]
    weight = logit(accuracy) + np.log(table.labels_per_task - 1)
    found = estimate.by_question(lambda posterior, *rest: posterior.information(*rest), tasks, weight)
    np.testing.assert_allclose(found, expected, atol=1e-9)
    (posterior,), items = fit(generate(rng, 4, 1, 0, n_workers=5).answered(2, rng), "tcrowd").posteriors, np.arange(4)
    weight = posterior.precision * rng.uniform(0.2, 3, 4)
    expected = list(map(brute_number_gain, 1 / posterior.precision, 1 / weight, strict=True))
    np.testing.assert_allclose(posterior.information(items, weight), expected, atol=1e-5)


def linked_errors(rng, kinds):
    """Workers are careless on a whole item at a time. Worker 0 has answered only the first question:
    well on item 0, badly on item 1."""
    n_items, n_workers = 300, 7
    questions = tuple(Question(f"q{q}", kind, "abc" * (kind == "categorical")) for q, kind in enumerate(kinds))
    table = AnswerTable(questions, n_items, n_workers, no_ints(), no_ints(), no_floats())
    truth = rng.integers(3, size=(n_items, 2))
    for worker in range(1, n_workers):
        careless = (rng.random((n_items, 1)) < 0.2) & (np.arange(n_items) > 1)[:, None]
        wrong = rng.random((n_items, 2)) < np.where(careless, 0.7, 0.03)
        miss = rng.normal(careless * 1.0, np.where(careless, 0.6, 0.1), (n_items, 2))
        values = np.where(table.numeric, truth + miss, (truth + wrong) % 3)
        tasks = np.setdiff1d(np.arange(2 * n_items), [1, 3])
        table = table.plus(tasks, np.full(len(tasks), worker), values.ravel()[tasks])
    return table.plus(np.array([0, 2]), np.array([0, 0]), np.array([truth[0, 0], (truth[1, 0] + 1.0) % 3]))


@pytest.mark.parametrize("answered", ["categorical", "continuous"])
@pytest.mark.parametrize("asked", ["categorical", "continuous"])
def test_structure_aware_gain_in_all_four_pairings(rng, answered, asked):
    table = linked_errors(rng, [answered, asked])
    estimate = fit(table, "tcrowd")
    context, tasks = PolicyContext(table, estimate), np.array([1, 3, 5])
    after_right, after_wrong, untouched = factor = context.structure.factor(0, tasks)
    assert untouched == 1
    if answered == asked == "continuous":  # a bivariate normal's conditional variance is the same for every error
        assert after_right == pytest.approx(after_wrong) and after_right < 1
    else:
        assert after_right < 1 < after_wrong
    gain = structure_aware_gain(context, 0, tasks)
    assert gain[2] == pytest.approx(inherent_gain(context, 0, tasks)[2])
    for k, task in enumerate(tasks):
        if asked == "continuous":
            noise = factor[k] / estimate.answer_weight(0, tasks)[k]
            expected = brute_number_gain(1 / estimate.posteriors[1].precision[table.tasks.item(task)], noise)
        else:
            odds = (1 / estimate.answer_accuracy(0, tasks)[k] - 1) * factor[k]
            expected = brute_label_gain(estimate.labels.of(task), max(1 / (1 + odds), 1 / 3))
        assert gain[k] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("worker", [0, 3, 6])
def test_a_ranking_holds_exactly_the_unanswered_tasks(rng, worker):
    table = generate(rng, 20, 4, n_workers=6).answered(2, rng)
    ranking = rank(PolicyContext(table, fit(table, "tcrowd")), worker, "inherent")
    assert sorted([*ranking.tasks, *table.task[table.worker == worker]]) == list(range(table.n_tasks))


def test_the_drop_in_squared_error_equals_the_brute_force_expectation(rng):
    table = generate(rng, 8, 4, share_categorical=1, n_workers=5).answered(2, rng)
    estimate, tasks = fit(table, "tcrowd"), np.arange(table.n_tasks)
    accuracy = rng.uniform(0.5, 0.99, len(tasks))
    weight = logit(accuracy) + np.log(table.labels_per_task - 1)
    drops = estimate.by_question(lambda posterior, *rest: posterior.error_drop(*rest), tasks, weight)
    for task, drop in zip(tasks, drops, strict=True):
        prior, right = estimate.labels.of(task), accuracy[task]
        joint = prior[:, None] * np.where(np.eye(len(prior)), right, (1 - right) / (len(prior) - 1))
        assert drop == pytest.approx((joint**2 / joint.sum(0)).sum() - prior @ prior)
