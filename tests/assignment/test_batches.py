from dataclasses import replace

import numpy as np
import pytest

from tcrowd_desktop.assignment.batches import choose
from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.assignment.forecast import answers_needed
from tcrowd_desktop.assignment.policies import POLICIES
from tcrowd_desktop.assignment.ranking import best_first, rank
from tcrowd_desktop.assignment.reasons import reasons
from tcrowd_desktop.assignment.stopping import room
from tcrowd_desktop.domain.settings import Settings
from tcrowd_desktop.domain.table import Known, Pairs
from tcrowd_desktop.inference.methods import fit
from tcrowd_desktop.simulation.tables import generate


def situation_of(table):
    return PolicyContext(table, fit(table))


def handed(context, worker, tasks):
    pending = context.pending
    both = Pairs(np.append(pending.task, tasks), np.append(pending.worker, np.full(len(tasks), worker)))
    return replace(context, pending=both)


def with_gold(world, table, n_tasks):
    return replace(table, known=Known(np.arange(n_tasks), world.truth[:n_tasks], np.ones(n_tasks, bool)))


@pytest.fixture(scope="module")
def world():
    return generate(np.random.default_rng(1), 150, 4, n_workers=8)


@pytest.fixture(scope="module")
def begun(world):
    return situation_of(world.answered(2, np.random.default_rng(1)))


def test_best_first_is_a_stable_sort(rng):
    score = rng.integers(-5, 5, 500) / 3
    np.testing.assert_array_equal(best_first(score), np.argsort(-score, kind="stable"))


def test_settled_tasks_rank_last(begun):
    settled = begun.settled[rank(begun, 0).tasks]
    assert 0 < settled.sum() < len(settled)
    assert (np.diff(settled.astype(int)) >= 0).all()


def test_two_workers_are_not_sent_to_the_same_doubt(begun):
    first = choose(begun, 0, 20, Settings()).tasks
    assert len(np.intersect1d(first, choose(begun, 1, 20, Settings()).tasks)) > 2
    assert len(np.intersect1d(first, choose(handed(begun, 0, first), 1, 20, Settings()).tasks)) <= 2


def test_bundling_opens_fewer_items(begun):
    bundled, single = (choose(begun, 0, 24, Settings(bundle=bundle)).tasks // 4 for bundle in (True, False))
    assert len(set(bundled)) < len(set(single))
    assert np.count_nonzero(np.diff(bundled)) == len(set(bundled)) - 1


def test_a_new_project_begins_with_overlap(world):
    context = situation_of(world.blank)
    for worker in range(4):
        context = handed(context, worker, choose(context, worker, 40, Settings()).tasks)
    for worker in range(4):
        assert (context.on_the_way[context.held_by(worker)] > 1).sum() >= 10
    assert np.count_nonzero(context.on_the_way) >= 100


@pytest.mark.parametrize("count", [1, 7, 50])
@pytest.mark.parametrize("rate", [0, 0.1])
@pytest.mark.slow
def test_gold_comes_at_its_rate_in_hand_outs_of_any_size(world, count, rate):
    context = situation_of(with_gold(world, world.blank, 100))
    while len(context.pending.task) < 200:
        context = handed(context, 0, choose(context, 0, count, Settings(gold_rate=rate)).tasks)
    is_gold = context.pending.task < 100
    assert is_gold.mean() == pytest.approx(rate, abs=0.01)
    assert is_gold[:60].sum() >= 5 * bool(rate)


@pytest.mark.parametrize("policy", POLICIES)
def test_a_hand_out_holds_only_wanted_tasks_and_checks(world, rng, policy):
    table = world.answered(2, rng)
    context = situation_of(with_gold(world, table.where(rng.random(len(table)) < 0.7), 12))
    for worker in rng.integers(9, size=25).tolist():
        count = int(rng.integers(1, 150))
        choice = choose(context, worker, count, Settings(policy=policy, bundle=rng.random() < 0.5))
        tasks = choice.tasks
        assert len(set(tasks)) == len(tasks) <= count
        assert np.isin(tasks, context.unseen_by(worker)).all()
        assert (context.wanted[tasks] | (tasks < 12) | choice.for_overlap).all()
        assert len(tasks) >= min(count, context.wanted[context.unseen_by(worker)].sum())
        context = handed(context, worker, tasks)
    assert room(context.table, context.pending)[12:].min() >= 0


def test_a_reason_names_the_doubt_and_the_worker(begun):
    table, best = begun.table, int(begun.estimate.quality.value.argmax())
    tasks = np.array([t for t in begun.unseen_by(best) if t % 4 < 2 and begun.wanted[t]])
    said = reasons(begun, best, "{Ann}", tasks, np.zeros(len(tasks), bool))
    assert "two answers disagree; {Ann} is reliable on this question" in said
    for task, reason in zip(tasks, said, strict=True):
        assert ("disagree" in reason) == (len(set(table.value[table.task == task])) > 1)


def test_the_forecast_is_near_what_is_then_needed(world, begun, rng):
    forecast, context = answers_needed(replace(begun, team=np.arange(begun.table.n_workers) < 8)), begun
    for _ in range(12):
        table = context.table
        for worker in range(8):
            tasks = choose(context, worker, 25, Settings()).tasks
            context = handed(context, worker, tasks)
            table = table.plus(tasks, np.full(len(tasks), worker), world.answer(worker, tasks, rng))
        context = situation_of(table)
    assert context.wanted.mean() < 0.01  # each new fit can reopen a task or two
    assert forecast.low < forecast.likely < forecast.high
    assert forecast.likely == pytest.approx(len(context.table) - len(begun.table), rel=0.4)


def test_a_lone_number_far_from_the_others_is_checked_first(world, rng):
    table = world.answered(1, rng)
    table = replace(
        table,
        questions=tuple(replace(question, target=0.3) for question in table.questions),
        value=np.where(table.task == 7, 50_000, table.value),
    )
    context = situation_of(table)
    assert context.settled[3] and not context.settled[7]
    assert rank(context, 8).tasks[0] == 7


def test_answers_on_their_way_count_in_a_large_team(rng):
    context = situation_of(generate(rng, 100, 2, share_categorical=0, n_workers=40).answered(3, rng))
    workers = rng.permutation(41)
    left = replace(context, pending=Pairs(np.arange(41), workers)).doubt_left
    precision = np.column_stack([posterior.precision for posterior in context.estimate.posteriors]).ravel()[:41]
    own = np.concatenate([context.estimate.answer_weight(w, np.array([t])) for t, w in enumerate(workers.tolist())])
    np.testing.assert_allclose(left[:41], precision / (precision + own))
    assert (left[41:] == 1).all()
