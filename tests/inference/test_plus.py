"""The default model, on simulated workers with one planted trait at a time."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from tcrowd_desktop.domain.arrays import no_floats, no_ints
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.table import AnswerTable, Known, SpotChecks
from tcrowd_desktop.inference import plus, tcrowd
from tcrowd_desktop.inference.em import Run, Stop
from tcrowd_desktop.inference.metrics import error_rate, mnad
from tcrowd_desktop.simulation.tables import generate

NUMBER = Question("number", "continuous")


def labelled(count, kind="categorical"):
    return Question("label", kind, tuple(map(str, range(count))))


def table_of(question, *answers, **more):
    """One array of answers per worker; NaN is no answer."""
    grid = np.array(answers, float)
    worker, task = np.nonzero(~np.isnan(grid))
    return AnswerTable((question,), grid.shape[1], len(grid), task, worker, grid[worker, task], **more)


def noisy(rng, truth, accuracy, count):
    return np.where(rng.random(len(truth)) < accuracy, truth, (truth + rng.integers(1, count, len(truth))) % count)


def fit(table, **run):
    return plus.fit(table, Run(**run))


@pytest.mark.slow
def test_it_keeps_up_with_the_papers_model_on_the_papers_tables(rng):
    """There `tcrowd` is the true model, and the default pays a little for not trusting workers to be independent."""
    scores = []
    for _ in range(10):
        world = generate(rng, difficulty=1.5)
        table, labels = world.answered(5, rng), np.flatnonzero(~world.blank.per_task(world.blank.numeric))
        planted = {name: getattr(world.noise, name) for name in ("item", "question", "worker")}
        beliefs = tcrowd.fit(table, Run(planted, max_iterations=0)).labels
        for value in (method.fit(table, Run()).value for method in (plus, tcrowd)):
            # The error expected under the planted parameters is far less noisy than a count of mistakes.
            wrong = 1 - beliefs.chance_of(labels, value[labels].astype(int)).mean()
            scores.append((wrong, mnad(table, value, world.truth)))
    assert (np.mean(scores[::2], axis=0) <= 1.12 * np.mean(scores[1::2], axis=0)).all()


def test_sharing_quality_beats_fitting_each_question_alone(rng):
    world = generate(rng, n_items=80, n_questions=12)
    table = world.answered(3, rng)
    alone = np.zeros(table.n_tasks)
    for q, question in enumerate(table.questions):
        part = table.where(table.question == q)
        alone[q :: table.n_questions] = fit(replace(part, questions=(question,), task=part.item)).value
    for measure in (error_rate, mnad):
        assert measure(table, fit(table).value, world.truth) < measure(table, alone, world.truth)


def test_a_worker_who_swaps_two_labels_still_helps(rng):
    truth = rng.integers(4, size=1500)
    team = [noisy(rng, truth, 0.7, 4) for _ in range(3)]
    swapper = np.array([1, 0, 2, 3])[noisy(rng, truth, 0.95, 4)]
    without, with_her = (fit(table_of(labelled(4), *workers)).value != truth for workers in (team, [*team, swapper]))
    assert with_her[truth < 2].mean() < with_her[truth >= 2].mean() + 0.15
    assert with_her.mean() < 0.8 * without.mean()


def test_a_majority_that_always_says_yes_is_outweighed(rng):
    truth = rng.integers(2, size=400)
    table = table_of(labelled(2), *[noisy(rng, truth, 0.9, 2) for _ in range(3)], *np.ones((4, 400)))
    estimate = fit(table)
    assert (estimate.value == truth).mean() > 0.94
    assert estimate.quality.value[3:].max() < 0.7 < estimate.quality.value[:3].min()


def test_a_rare_label_is_not_voted_away(rng):
    truth = (rng.random(2000) < 0.03) * 1
    value = fit(table_of(labelled(2), *[noisy(rng, truth, 0.97, 2) for _ in range(3)])).value
    assert value[truth == 1].mean() > 0.9
    assert (value == truth).mean() > 0.99


def test_a_worker_who_overlaps_with_nobody_keeps_her_answers_and_a_wide_interval(rng):
    truth = (rng.random(600) < 0.03) * 1.0
    truth[500:520] = 1
    shared = np.arange(600) < 500
    team = [np.where(shared, noisy(rng, truth, 0.97, 2), np.nan) for _ in range(3)]
    estimate = fit(table_of(labelled(2), *team, np.where(shared, np.nan, truth)))
    assert (estimate.value[500:] == truth[500:]).all()
    width = estimate.quality.high - estimate.quality.low
    assert width[3] > 2 * width[:3].max()


@pytest.mark.parametrize("second", [[0, 1, 0], [1, 0, 1]])
def test_nobody_is_perfect_or_bad_on_three_answers(second):
    quality = fit(table_of(labelled(2), [0, 1, 0], second, [0, 1, 0])).quality
    assert (quality.value < 0.97).all() and (quality.high > 0.75).all()
    assert (quality.high - quality.low > 0.15).all()


def test_a_tie_is_flagged_and_goes_to_the_first_label():
    estimate = fit(table_of(labelled(3), [2], [1]))
    assert (estimate.value[0], estimate.tied[0]) == (1, True)
    assert estimate.confidence[0] < 0.5


def test_ordered_labels_put_doubt_on_their_neighbours():
    chances = fit(table_of(labelled(5, "ordinal"), [0], [0], [2])).labels.of(0)
    assert chances[1] > chances[3] > chances[4]


def test_thousands_of_labels_cost_memory_by_the_answer(rng):
    truth = rng.integers(5000, size=3000)
    table = table_of(labelled(5000), *[noisy(rng, truth, accuracy, 5000) for accuracy in (0.95, 0.7, 0.5)])
    tracemalloc.start()
    estimate = fit(table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * len(table)
    assert (estimate.value == truth).mean() > 0.95
    np.testing.assert_allclose(estimate.quality.value, [0.95, 0.7, 0.5], atol=0.03)


def test_an_offset_is_removed_where_workers_cover_different_tasks(rng):
    truth = rng.normal(50, 10, 600)
    answers = truth + np.array([6, -6, 3, -3, 0, 0])[:, None] + rng.normal(0, 1, (6, 600))
    answers[np.argsort(rng.random((6, 600)), axis=0) >= 2] = np.nan
    assert (fit(table_of(NUMBER, *answers)).value - truth).std() < 1


def test_typing_errors_are_discarded(rng):
    truth = rng.normal(50, 10, 300)
    answers = truth + rng.normal(0, 2, (3, 300))
    answers[0, :15] *= 100
    assert np.abs(fit(table_of(NUMBER, *answers)).value - truth).max() < 6


def test_two_far_apart_numbers_leave_the_task_in_doubt(rng):
    answers = rng.normal(50, 10, 200) + rng.normal(0, 0.2, (2, 200))
    answers[:, 0] = 40, 60
    estimate = fit(table_of(NUMBER, *answers))
    assert estimate.confidence[0] < 0.6 < 0.95 < np.median(estimate.confidence)


def test_skill_is_learned_per_item_group(rng):
    truth, group = rng.integers(3, size=900), np.arange(900) % 3
    table = table_of(labelled(3), *[noisy(rng, truth, np.where(group == own, 0.97, 0.6), 3) for own in range(3)])
    table = table.plus(np.arange(900), np.full(900, 3), noisy(rng, truth, 0.6, 3).astype(float))
    table = replace(table, n_workers=4)
    grouped, ungrouped = ((fit(each).value != truth).mean() for each in (replace(table, item_group=group), table))
    assert grouped < 0.6 * ungrouped


def test_a_reputation_class_is_the_prior_until_answers_speak(rng):
    classes = np.array([[0.05], [0.3], [np.nan]])
    blank = AnswerTable((labelled(2),), 1, 3, no_ints(), no_ints(), no_floats(), class_error=classes)
    accuracy = [fit(blank).answer_accuracy(worker, np.array([0]))[0] for worker in (0, 1)]
    np.testing.assert_allclose(accuracy, [0.95, 0.7], atol=0.02)
    truth = rng.integers(2, size=500)
    table = table_of(labelled(2), *[noisy(rng, truth, a, 2) for a in (0.65, 0.95, 0.9)], class_error=classes)
    assert fit(table).quality.value[0] < fit(table).quality.value[1]


def test_gold_shows_who_is_right_when_two_disagree(rng):
    truth = rng.integers(2, size=300)
    gold = Known(np.arange(60), truth[:60].astype(float), np.ones(60, bool))
    estimate = fit(table_of(labelled(2), noisy(rng, truth, 0.6, 2), noisy(rng, truth, 0.97, 2), known=gold))
    assert (estimate.value == truth).mean() > 0.93


def test_spot_checks_correct_confidence_when_everyone_shares_an_error(rng):
    truth = rng.normal(0, 10, 400)
    coverage = []
    for shared in (0, 2):
        answers = truth + rng.normal(0, shared, 400) + rng.normal(0, 1, (5, 400))
        estimate = fit(
            table_of(NUMBER, *answers, spot_checks=SpotChecks(np.arange(100), truth[:100], np.ones(100, bool)))
        )
        coverage.append(((estimate.low <= truth) & (truth <= estimate.high))[100:].mean())
    assert all(0.85 < share < 0.995 for share in coverage)


def test_stored_parameters_give_the_result_back_and_start_the_next_run(rng):
    table = generate(rng, n_items=80).answered(4, rng)
    cold = fit(table)
    np.testing.assert_allclose(fit(table, start=cold.parameters, max_iterations=0).value, cold.value)
    warm = fit(table, start=cold.parameters)
    assert warm.trace.stop is Stop.CONVERGED
    assert len(warm.trace.steps) < len(cold.trace.steps) / 2


@pytest.mark.parametrize("seed", range(25))
def test_no_small_table_gives_nan(seed):
    rng = np.random.default_rng(seed)
    world = generate(rng, rng.integers(1, 12), rng.integers(1, 5), rng.random(), 10 ** rng.uniform(-3, 1), 4)
    table = world.answered(rng.integers(1, 4), rng)
    gold = np.flatnonzero(rng.random(table.n_tasks) < 0.2)
    table = replace(table.where(rng.random(len(table)) < 0.7), known=Known(gold, world.truth[gold], gold % 2 == 0))
    estimate = fit(table)
    assert np.isfinite(estimate.value[table.answers_per_task > 0]).all()
    assert ((estimate.confidence >= 0) & (estimate.confidence <= 1)).all()
    assert (estimate.quality.low <= estimate.quality.value).all() and (estimate.quality.high <= 1).all()


@pytest.mark.parametrize(("stretch", "offset"), [(1, 8), (2.54, 0)])
def test_one_workers_offset_or_unit_does_not_move_the_estimates(rng, stretch, offset):
    truth = rng.normal(50, 15, 300)
    answers = truth + rng.normal(0, 1, (5, 300))
    answers[0] = stretch * answers[0] + offset
    # The four others alone would give 0.5, and weights that resist junk cost a little more.
    assert np.sqrt(((fit(table_of(NUMBER, *answers)).value - truth) ** 2).mean()) < 0.7


def test_frequent_junk_is_dropped(rng):
    truth = rng.normal(50, 15, 300)
    answers = np.where(rng.random((7, 300)) < 0.2, rng.uniform(0, 100, (7, 300)), truth + rng.normal(0, 1, (7, 300)))
    value = fit(table_of(NUMBER, *answers)).value
    assert (value - truth).std() < 0.5 * (answers.mean(0) - truth).std()
    assert np.abs(value - truth)[(np.abs(answers - truth) < 3).sum(axis=0) >= 4].max() < 4


def test_a_lone_far_off_number_is_in_doubt(rng):
    answers = rng.normal(50, 10, 200) + rng.normal(0, 1, (2, 200))
    answers[:, 0] = 500, np.nan
    assert fit(table_of(NUMBER, *answers)).confidence[0] < 0.1


def test_checking_only_one_labels_tasks_does_not_spoil_the_others(rng):
    """Hand-outs choose tasks by their first answer, so the checked tasks are no fair sample."""
    truth = rng.integers(4, size=800)
    answers = np.array([noisy(rng, truth, 0.75, 4) for _ in range(8)], float)
    turn = np.argsort(rng.random((8, 800)), axis=0)
    first = (answers * (turn == 0)).sum(0)
    answers[turn > (first == 2)] = np.nan
    assert (fit(table_of(labelled(4), *answers)).value != truth).mean() < (first != truth).mean() + 0.01
