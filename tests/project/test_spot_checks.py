import numpy as np
import pandas as pd
import pytest

from tcrowd_desktop import Project, Question, TCrowdError, infer
from tests.ordinary import Case, noisy


def fooled_team(rng, n_items, share):
    """All three workers misread a share of the items in the same way."""
    truth = rng.integers(3, size=n_items)
    seen = np.where(rng.random(n_items) < share, (truth + 1) % 3, truth)
    return truth, Case(truth, noisy(rng, seen, [0.9] * 3, 3), 3).answers(rng)


def sample(rng, truth, count):
    items = rng.choice(len(truth), count, replace=False)
    return pd.DataFrame({"item": items, "question": "q", "value": truth[items]})


@pytest.fixture
def labelled(tmp_path, rng):
    truth, answers = fooled_team(rng, 300, 0.15)
    with Project.create(tmp_path / "p.tcrowd") as project:
        project.import_answers(answers.astype(str), {"q": "categorical"})
        yield project, truth


def check(project, truth, count):
    drawn = project.draw_spot_checks(count)
    for item, question in drawn.itertuples(index=False):
        project.spot_check(item, question, truth[int(item)])
    return drawn


@pytest.mark.parametrize("share", [0, 0.1, 0.4])
@pytest.mark.slow
def test_the_interval_holds_the_real_accuracy(share):
    held = []
    for seed in range(15):
        rng = np.random.default_rng(seed)
        truth, answers = fooled_team(rng, 600, share)
        result = infer(answers, spot_checks=sample(rng, truth, 60))
        (stated,) = result.accuracy.itertuples()
        held.append(stated.low <= (result.tasks.value == truth).mean() <= stated.high)
        assert stated.n_checks == 60 and stated.high - stated.low < 0.27
    assert sum(held) >= 13


def test_checks_correct_confidence_both_ways(rng):
    settled = {}
    for share in (0, 0.3):
        truth, answers = fooled_team(rng, 1000, share)
        before, after = (infer(answers, spot_checks=each).tasks for each in (None, sample(rng, truth, 100)))
        assert abs(after.confidence.mean() - (after.value == truth).mean()) < 0.06
        settled[share] = [(each.confidence >= 0.95).mean() for each in (before, after)]
    assert settled[0][1] > settled[0][0] and settled[0.3][1] < 0.15 < settled[0.3][0]


def test_checks_correct_labels_that_the_whole_team_leans_on(rng):
    truth = (rng.random(2000) < 0.5) * 1
    said = rng.random((3, 2000)) < np.where(truth, 0.98, rng.beta(1.5, 2.5, 2000))
    answers = Case(truth, said * 1, 3).answers(rng)
    before, after = (
        (infer(answers, spot_checks=each).tasks.value != truth).mean() for each in (None, sample(rng, truth, 100))
    )
    assert after <= before and after < 0.12


def test_a_few_checks_claim_little(rng):
    truth, answers = fooled_team(rng, 600, 0)
    assert infer(answers, spot_checks=sample(rng, truth, 5)).accuracy.low[0] < 0.6
    assert infer(answers).accuracy.n_checks[0] == 0 and np.isnan(infer(answers).accuracy.value[0])


@pytest.mark.slow
def test_a_draw_stays_until_it_is_done_and_then_measures(labelled):
    project, truth = labelled
    assert project.infer().accuracies["q"].text == "accuracy unchecked"
    assert project.draw_spot_checks(40).equals(check(project, truth, 40))
    assert project.status()["spot_checks"] == 40
    (stated,) = project.accuracy(margin=0.04).itertuples()
    assert (
        stated.low
        < (project.infer().tasks.value.astype(int).to_numpy() == truth[project.infer().tasks.item.astype(int)]).mean()
        < stated.high
    )
    check(project, truth, stated.more_checks)
    (stated,) = project.accuracy().itertuples()
    assert stated.high - stated.low < 0.1
    project.undo()
    assert project.accuracy().n_checks[0] == stated.n_checks - 1


def test_values_picked_by_hand_do_not_count(labelled):
    project, truth = labelled
    later = project.draw_spot_checks(300)["item"].tolist()[100:]
    for item in later[:10]:
        project.set_gold(item, "q", truth[int(item)])
    for item in later[10:20]:
        project.decide(item, "q", truth[int(item)])
    for item in later[20:30]:
        project.spot_check(item, "q", truth[int(item)])
    assert project.accuracy().n_checks[0] == 0
    assert project.infer().tasks.set_index("item").confidence[later[:30]].min() == 1


def test_checks_stop_standing_for_a_project_that_has_doubled(labelled, rng):
    project, truth = labelled
    check(project, truth, 50)
    more_truth, more = fooled_team(rng, 300, 0.5)
    project.import_answers(more.assign(item=more["item"] + 300).astype(str))
    assert project.accuracy().n_checks[0] < 20
    assert (check(project, np.append(truth, more_truth), 30)["item"].astype(int) >= 300).all()
    assert project.accuracy().n_checks[0] > 55


def test_cannot_tell_moves_on(labelled):
    project, _ = labelled
    first, second = project.draw_spot_checks(2)["item"]
    project.spot_check(first, "q", None)
    assert project.draw_spot_checks(1)["item"].tolist() == [second]
    with pytest.raises(TCrowdError, match="not a label"):
        project.spot_check(second, "q", "none of them")


def test_numbers_are_measured_within_their_tolerance_and_lose_a_shared_bias(rng):
    truth = rng.uniform(20, 80, 500).round(1)
    answers = Case(truth, (truth + 4 + rng.normal(0, 1, (3, 500))).round(1), 2).answers(rng)
    result = infer(answers, {"q": Question("q", "continuous", tolerance=2)}, spot_checks=sample(rng, truth, 50))
    right = (np.abs(result.tasks.value - truth) <= 2).mean()
    assert right > 0.9 and result.accuracy.low[0] <= right <= result.accuracy.high[0]
