from dataclasses import replace

import krippendorff
import numpy as np
import pytest

from tcrowd_desktop.analytics import agreement, questions
from tcrowd_desktop.analytics.diagnostics import Diagnostics
from tcrowd_desktop.analytics.flags.flag import Fault
from tcrowd_desktop.analytics.flags.screen import Shown
from tcrowd_desktop.analytics.pace import pace
from tcrowd_desktop.domain.questions import NOT_APPLICABLE, Question
from tcrowd_desktop.domain.table import AnswerTable, Known
from tcrowd_desktop.inference.methods import fit
from tests.faults import Shape, plant
from tests.small_teams import diagnose

MIXED = Shape((4, 0), n_workers=10)
LABEL, NUMBER = Question("kind", labels=("a", "b", "c")), Question("size", "continuous")


def table_of(grid, question=LABEL, known=None):
    """`grid` is items by workers."""
    grid = np.array(grid, float)
    item, worker = np.nonzero(~np.isnan(grid))
    return AnswerTable((question,), *grid.shape, item, worker, grid[item, worker], known or Known())


def flags_of(team, models=()):
    table = team.table
    is_model = np.isin(np.arange(table.n_workers), models)
    return Diagnostics(table, fit(table), np.ones(len(table), bool), team.time, team.seconds, is_model).flags


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
@pytest.mark.parametrize("seed", range(5))
def test_alpha_matches_the_krippendorff_package(level, seed):
    rng = np.random.default_rng(seed)
    grid = (rng.integers(5, size=(40, 1)) + rng.integers(3, size=(40, 4))) ** 2.0
    grid[rng.random(grid.shape) < 0.4] = np.nan
    table = table_of(grid, NUMBER)
    expected = krippendorff.alpha(grid.T, level_of_measurement=level)
    observed, by_chance = agreement.disagreements(table.task, table.value, level)
    assert 1 - observed / by_chance == pytest.approx(expected)


@pytest.mark.parametrize("kind", [LABEL, replace(LABEL, kind="ordinal"), NUMBER])
@pytest.mark.parametrize("grid", [np.zeros((0, 2)), [[1, 1], [1, 1], [2, np.nan]], [[0, np.nan], [np.nan, 1]]])
def test_alpha_is_undefined_without_pairs_or_variety(kind, grid):
    found = diagnose(table_of(grid, kind))
    assert np.isnan(agreement.alphas(found.table, found.counted, found.estimate.tolerances, found.whole)).all()


@pytest.mark.parametrize("question", [LABEL, NUMBER])
def test_an_answer_is_never_its_own_reference(question):
    table = table_of([[0, np.nan], [1, 2], *[[k % 3, k % 3] for k in range(30)]], question)
    reference = diagnose(table).references.value
    assert reference[:3] == pytest.approx([np.nan, 2, 1], nan_ok=True)


def test_gold_outranks_the_others_and_the_excluded_judge_nobody():
    gold = Known(np.array([0]), np.array([2.0]), np.array([True]))
    table = table_of([[0, 0, 0], [1, 2, np.nan], *[[k % 3] * 3 for k in range(30)]], known=gold)
    refs = diagnose(table, table.worker != 1).references
    assert refs.value[:5] == pytest.approx([2, 2, 2, np.nan, 1], nan_ok=True)
    assert refs.wrong[:5].tolist() == [True, True, True, False, True]


def test_an_absurd_number_does_not_make_the_others_wrong(rng):
    grid = rng.normal(100, 20, (50, 1)) + rng.normal(0, 1, (50, 3))
    grid[7, 0] = 1e90
    refs = diagnose(table_of(grid, replace(NUMBER, tolerance=8))).references
    assert np.flatnonzero(refs.wrong).tolist() == [21]


def test_pairs_are_every_two_answers_to_a_task_or_a_sample_of_whole_tasks(monkeypatch):
    table = table_of([[0, 0, 1, np.nan], [2, np.nan, np.nan, np.nan], [0, 1, 2, 2]])
    pairs = diagnose(table).pairs
    assert (len(pairs.first), pairs.differ.sum(), pairs.weight.sum()) == (9, 7, pytest.approx(5))
    assert [part.tolist() for part in questions.confused_labels(table, pairs, 0)] == [
        [0, 2, 2, 2],
        [0, 0, 0, 1],
        [1, 1, 2, 2],
    ]
    monkeypatch.setattr(agreement, "_MOST_PAIRS", 2)
    assert len(diagnose(table).pairs.first) in (3, 6)


def test_error_correlation_matches_numpy(rng):
    table = plant(rng, Shape((3, 4))).table
    refs = diagnose(table).references
    both = refs.compared.reshape(-1, 2).all(axis=1)
    found, count = questions.error_correlation(refs, np.arange(2))
    assert count[0, 1] == both.sum()
    assert found[0, 1] == pytest.approx(np.corrcoef(refs.wrong.reshape(-1, 2)[both].T)[0, 1])


def test_a_visit_is_timed_once_however_many_answers_it_gave():
    table = AnswerTable((LABEL, NUMBER), 2, 2, np.array([0, 1, 2, 0]), np.array([0, 0, 0, 1]), np.zeros(4))
    found = pace(table, np.array([10, 10, 2, np.nan]))
    assert found.per_item == pytest.approx([6, np.nan], nan_ok=True)
    assert (found.per_answer[0], found.n_timed.tolist()) == (3.5, [2, 0])


@pytest.mark.parametrize("fault", MIXED.faults)
def test_each_planted_fault_is_named_with_its_evidence(fault, rng):
    team = plant(rng, MIXED, [fault])
    flags = flags_of(team)
    assert {flag.worker for flag in flags} == set(team.faults)
    assert fault in {flag.fault for flag in flags}
    assert all(len(flag.rows) and (team.table.worker[flag.rows] == flag.worker).all() for flag in flags)


def test_sound_teams_and_thin_evidence_get_hardly_a_flag():
    sound = [flags_of(plant(np.random.default_rng(seed), MIXED)) for seed in range(10)]
    assert sum(map(len, sound)) <= 2
    thin = plant(np.random.default_rng(0), replace(MIXED, answers_per_worker=16), MIXED.faults)
    assert flags_of(thin) == []


def test_answers_of_one_time_show_no_drop_and_a_model_is_not_too_fast(rng):
    team = plant(rng, MIXED, [Fault.DROPPED, Fault.TOO_FAST])
    faults = {flag.fault for flag in flags_of(replace(team, time=np.zeros(len(team.time))), models=[1])}
    assert not faults & {Fault.DROPPED, Fault.TOO_FAST}


def test_work_that_gets_harder_for_all_is_nobodys_drop(rng):
    truth = rng.integers(3, size=(400, 1))
    wrong = rng.random((400, 5)) < np.where(np.arange(400) < 200, 0.03, 0.3)[:, None]
    table = table_of((truth + wrong * rng.integers(1, 3, wrong.shape)) % 3)
    team = replace(plant(rng, MIXED), table=table, time=table.task * 1.0, seconds=np.full(len(table), np.nan))
    assert flags_of(team) == []


def test_a_move_to_a_question_that_a_worker_never_did_well_is_no_drop(rng):
    team = plant(rng, MIXED, [Fault.UNIT])
    by_question = team.time + 1e7 * team.table.question
    assert [flag.fault for flag in flags_of(replace(team, time=by_question))] == [Fault.UNIT]


def test_copied_numbers_are_voted_on_and_not_averaged():
    grid = np.repeat(np.arange(60)[:, None] + 0.06, 4, axis=1)
    grid[7, 0] += 0.9
    refs = diagnose(table_of(grid, replace(NUMBER, tolerance=0.1))).references
    assert np.flatnonzero(refs.wrong).tolist() == [28]
    assert (refs.value[28:32] == 7.06).all()


def test_estimates_of_every_size_are_judged_in_proportion(rng):
    grid = rng.lognormal(4, 2.5, (300, 1)) * rng.lognormal(0, 0.05, (300, 3))
    refs = diagnose(table_of(grid, NUMBER)).references
    assert refs.tolerances[0].relative and refs.compared.mean() > 0.95
    assert np.nanmax(np.abs(refs.value / refs.table.value - 1)) < 0.35


def test_not_applicable_is_compared_like_any_answer_and_never_averaged(rng):
    grid = rng.normal(100, 20, (60, 1)) + rng.normal(0, 1, (60, 4))
    grid[:20], grid[0, 0], grid[30, 0] = NOT_APPLICABLE, 100, NOT_APPLICABLE
    found = diagnose(table_of(grid, replace(NUMBER, optional=True, tolerance=8)))
    refs = found.references
    assert np.flatnonzero(refs.wrong).tolist() == [0, 120] and not found.flags
    assert refs.value[0] == NOT_APPLICABLE and refs.value[120:124] == pytest.approx(grid[30, 1], abs=4)


@pytest.mark.parametrize(("model_error", "flagged"), [(0.15, [0]), (0, [])])
def test_accepting_every_suggestion_is_flagged_only_if_some_are_wrong(rng, model_error, flagged):
    truth = rng.integers(3, size=(200, 1))
    suggestion = (truth + (rng.random(truth.shape) < model_error)) % 3
    found = diagnose(table := table_of(np.hstack([suggestion, truth, truth])))
    found.shown = lambda: Shown({}, np.arange(600), np.flatnonzero(table.value == suggestion[table.item, 0]))
    assert [flag.worker for flag in found.flags if flag.fault is Fault.ACCEPTS_ALL] == flagged


def test_a_rare_label_does_not_make_everybody_always_the_same(rng):
    truth = rng.random((600, 1)) < 0.03
    table = table_of(truth ^ (rng.random((600, 3)) < np.where(truth, 0.3, 0.02)))
    team = replace(plant(rng, MIXED), table=table, time=np.zeros(len(table)), seconds=np.full(len(table), np.nan))
    assert flags_of(team) == []
