"""Content as evidence, on simulated teams that give one to three answers per task."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tcrowd_desktop import Question, infer
from tcrowd_desktop.inference import methods
from tcrowd_desktop.inference.content.features import extract
from tcrowd_desktop.inference.content.learners import Learners
from tcrowd_desktop.inference.content.learning import learn
from tcrowd_desktop.project.frames import to_table
from tcrowd_desktop.simulation import tickets
from tests.texts import answers, spoiled, team, texts

KINDS = {"q": "categorical"}


def wrong(result, truth):
    return result.tasks.value.to_numpy(float) != truth


def overclaimed(result, truth):
    settled = result.tasks.confidence.to_numpy() >= 0.95
    return (settled & wrong(result, truth)).mean() - 0.05 * settled.mean()


@pytest.mark.parametrize("overlap", [[2], [1, 1, 2], [1, 2, 3]])
@pytest.mark.slow
def test_telling_text_removes_errors_and_stays_honest(overlap):
    rng, truth, given = team(0, 0.15, overlap)
    result = infer(given, KINDS, items=texts(rng, spoiled(rng, truth, 0.03, 3)))
    assert wrong(result, truth).sum() < 0.6 * wrong(infer(given, KINDS), truth).sum()
    assert overclaimed(result, truth) <= 0


@pytest.mark.parametrize("seed", range(3))
def test_useless_text_changes_nothing(seed):
    rng, truth, given = team(seed, 0.15, [1, 2, 3])
    result = infer(given, KINDS, items=texts(rng, rng.permutation(truth)))
    pd.testing.assert_frame_equal(result.tasks, infer(given, KINDS).tasks)


@pytest.mark.parametrize("overlap", [[1], [1] * 9 + [2], [1, 2]])
@pytest.mark.parametrize("misleading", [0.05, 0.2])
@pytest.mark.slow
def test_misleading_text_does_not_overrule_good_lone_answers(overlap, misleading):
    rng, truth, given = team(1, 0.02, overlap)
    result = infer(given, KINDS, items=texts(rng, spoiled(rng, truth, misleading, 3)))
    assert wrong(result, truth).sum() <= wrong(infer(given, KINDS), truth).sum() + 1
    assert overclaimed(result, truth) <= 0


def test_without_overlap_only_a_worker_who_stands_out_is_overruled():
    rng = np.random.default_rng(13)
    truth = rng.integers(3, size=1200)
    given = answers(rng, spoiled(rng, np.tile(truth, (4, 1)), np.array([[0.45], [0.02], [0.02], [0.02]]), 3), 1)
    result, given = infer(given, KINDS, items=texts(rng, spoiled(rng, truth, 0.04, 3))), given.sort_values("item")
    changed = result.tasks.value.to_numpy() != given.value
    assert set(given.worker[changed]) == {0}
    assert wrong(result, truth).sum() < 0.7 * (given.value != truth).sum()


def test_asking_again_where_text_disagrees_does_not_lower_the_workers_quality():
    rng = np.random.default_rng(14)
    truth = rng.integers(3, size=900)
    said, topic = spoiled(rng, np.tile(truth, (3, 1)), 0.08, 3), spoiled(rng, truth, 0.03, 3)
    first = rng.integers(3, size=900)
    again = np.flatnonzero((said[first, np.arange(900)] != topic) | (rng.random(900) < 0.2))
    items = texts(rng, topic)
    lone = pd.DataFrame({"item": range(900), "question": "q", "worker": first, "value": said[first, np.arange(900)]})
    second = (first[again] + 1) % 3
    table = to_table(lone, KINDS, items=items)[0].plus(again, second, said[second, again].astype(float))
    estimate = methods.fit(table)
    aided = estimate.with_evidence(learn(estimate, extract(items[["text"]].to_dict("records"))))
    assert aided.quality.value.mean() == pytest.approx(0.92, abs=0.03)


def test_a_contradicted_lone_answer_is_not_settled():
    rng, truth, given = team(2, 0.03, [1] * 4 + [2])
    result = infer(given, KINDS, items=texts(rng, truth))
    assert not result.context.settled[wrong(result, truth)].any()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_a_rare_label_survives_text_that_shows_only_half_of_it(seed):
    rng = np.random.default_rng(seed)
    truth = (rng.random(2500) < 0.03).astype(int)
    said = (rng.random((4, len(truth))) < np.where(truth, 0.85, 0.004)).astype(int)
    given = answers(rng, said, 1 + (rng.random(len(truth)) < 0.1))
    result = infer(given, KINDS, items=texts(rng, truth * (rng.random(len(truth)) < 0.5)))
    before, after = wrong(infer(given, KINDS), truth), wrong(result, truth)
    lone = (truth == 1) & (result.tasks.n_answers == 1)
    assert after[lone].sum() <= before[lone].sum()
    assert after.sum() <= before.sum() + 2


def test_spot_checks_take_the_weight_from_a_bias_that_the_team_shares():
    rng = np.random.default_rng(3)
    truth, lure = rng.integers(2, size=(2, 1500))
    said = np.where(rng.random((5, 1500)) < 0.35, lure, truth)
    given, items = answers(rng, said, 3), texts(rng, lure)
    checks = pd.DataFrame({"item": range(200), "question": "q", "value": truth[:200]})
    checked = infer(given, KINDS, items=items, spot_checks=checks)
    assert checked.estimate.evidence.learned[0].trust.max() < 0.3
    assert wrong(checked, truth).sum() <= 1.05 * wrong(infer(given, KINDS, spot_checks=checks), truth).sum()


def test_text_that_only_repeats_a_lazy_worker_is_no_second_opinion():
    rng = np.random.default_rng(11)
    truth = rng.integers(4, size=1000)
    said = spoiled(rng, np.tile(truth, (3, 1)), np.array([[0.1], [0.1], [0.03]]), 4)
    said[:2][rng.random((2, 1000)) < 0.7] = 0
    given = answers(rng, said, 3)
    assert wrong(infer(given, KINDS, items=texts(rng, said[0])), truth).sum() <= wrong(infer(given, KINDS), truth).sum()


def test_features_in_a_frame_teach():
    rng, truth, given = team(12, 0.1, [1], size=300)
    features = pd.DataFrame(np.eye(3)[truth] + rng.normal(0, 0.2, (300, 3))).assign(item=range(300))
    assert (infer(given, KINDS, features=features[::-1]).predictions.value == truth).mean() > 0.97


def test_no_score_depends_on_its_own_target():
    rng = np.random.default_rng(4)
    topic = rng.integers(2, size=200)
    features = extract(texts(rng, topic)[["text"]].to_dict("records"))
    examples, targets = np.arange(150), np.eye(2)[topic[:150]]
    swapped = targets.copy()
    swapped[0] = 1 - targets[0]
    for before, after in zip(*(Learners(features).scores(examples, each) for each in (targets, swapped)), strict=True):
        assert np.abs(before[0] - after[0]).max() < 1.01 / len(examples)  # scores are measured from the mean


def test_unanswered_tasks_have_a_prediction_and_no_result():
    rng, truth, given = team(5, 0.1, [2])
    result = infer(given[given["item"] < 300], KINDS, items=texts(rng, truth))
    assert (result.predictions.value == truth).mean() > 0.98
    assert result.tasks.value[300:].isna().all()
    assert not result.context.settled[300:].any()


def test_the_prior_survives_further_answers():
    rng, truth, given = team(6, 0.15, [2])
    result = infer(given[given["item"] < 700], KINDS, items=texts(rng, truth))
    table = result.table.plus(
        np.array([750, 751]), np.array([0, 0]), np.array([truth[750], (truth[751] + 1) % 3], float)
    )
    after = methods.updated(result.estimate, table)
    assert after.confidence[750] > 0.95 > 0.6 > after.confidence[751] or after.value[751] == truth[751]
    assert np.array_equal(after.confidence[:700], result.estimate.confidence[:700])
    again = methods.updated(after, table.plus(np.array([752]), np.array([0]), np.array([truth[752]], float)))
    assert again.confidence[752] > 0.95


@pytest.mark.parametrize("proportional", [False, True])
def test_a_numeric_field_improves_disputed_estimates_and_leaves_lone_ones(proportional):
    rng = np.random.default_rng(7)
    size = rng.normal(size=800)
    truth = size + rng.normal(0, 0.1, 800)
    said, depth = truth + rng.normal(0, 0.4, (5, 800)), rng.integers(1, 3, 800)
    shown = (lambda x: np.exp(1.5 * x + 5)) if proportional else (lambda x: 50 + 10 * x)
    given = answers(rng, shown(said).round(1), depth)
    items = pd.DataFrame({"item": range(800), "area": np.exp(size).round(3)})
    plain, aided = (infer(given, {"q": "continuous"}, items=each).tasks for each in (None, items))
    before, after = (np.abs(np.log(each.value / shown(truth)))[depth == 2].mean() for each in (plain, aided))
    assert after < 0.92 * before
    assert aided.value[depth == 1].equals(plain.value[depth == 1])
    assert shown(truth).size * 0.92 < pd.Series(shown(truth)).between(aided.low, aided.high).sum()


def test_tickets_gain_on_labels_and_ticks_and_keep_their_copied_numbers():
    items, given, truth = tickets.frames(500)
    asked = {each.name: each for each in tickets.QUESTIONS[:3]}
    given = given[given.question.isin(list(asked))]
    plain, aided = (infer(given, asked, items=each) for each in (None, items))
    intents = truth[truth.question == "intent"].set_index("item").value
    before, after = (
        (each.tasks[each.tasks.question == "intent"].set_index("item").value != intents).sum()
        for each in (plain, aided)
    )
    assert after < before / 2
    amounts = aided.tasks[aided.tasks.question == "amount"].dropna(subset="value")
    assert set(zip(amounts["item"], amounts.value, strict=True)) <= set(
        zip(given["item"], given.value.map(_hashable), strict=True)
    )
    flags = aided.tasks.question.str.startswith("flags")
    assert aided.tasks.confidence[flags].mean() > plain.tasks.confidence[flags].mean()


def _hashable(value):
    return tuple(value) if isinstance(value, list) else value


def test_a_long_list_of_labels():
    rng, truth, given = team(8, 0.2, [2], size=1500, count=60)
    result = infer(given, KINDS, items=texts(rng, truth, cues=6))
    assert wrong(result, truth).sum() < 0.5 * wrong(infer(given, KINDS), truth).sum()


def test_text_without_spaces_is_read():
    rng, truth, given = team(9, 0.1, [2], size=300)
    signs = [
        "".join(chr(0x4E00 + w) for w in [*rng.integers(10, size=3) + 10 * k, *rng.integers(50, 300, 9)]) for k in truth
    ]
    result = infer(given, KINDS, items=pd.DataFrame({"item": range(300), "text": signs}))
    assert (result.predictions.value == truth).mean() > 0.9


def test_a_pictures_file_name_is_not_content():
    _, truth, given = team(10, 0.1, [2], size=200)
    items = pd.DataFrame({"item": range(200), "picture": [f"class{k}/{n}.jpg" for n, k in enumerate(truth)]})
    assert infer(given, KINDS, items=items).predictions.empty


@pytest.mark.parametrize(
    "text", [["", "", ""], ["a", "b", None], ["1", "inf", "nan"], ["same one"] * 3, ["x y", "x y", "!"]]
)
def test_odd_content_is_no_error(text):
    given = pd.DataFrame({"item": [0, 1, 0], "question": ["q", "q", "n"], "worker": "ann", "value": ["a", "b", 3]})
    kinds = KINDS | {"n": Question("n", "continuous", optional=True), "unasked": "continuous"}
    result = infer(given, kinds, items=pd.DataFrame({"item": range(3), "text": text}))
    pd.testing.assert_frame_equal(result.tasks, infer(given, kinds, items=range(3)).tasks)
    assert result.predictions.confidence.between(0, 1).all()


@pytest.mark.slow
def test_without_content_scikit_learn_is_not_loaded():
    script = """import sys, pandas, tcrowd_desktop
tcrowd_desktop.infer(pandas.DataFrame({"task": [1, 1, 2, 2], "worker": [1, 2] * 2, "label": "a"}), items=[1, 2])
sys.exit("sklearn" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
