"""Ordinary projects of small simulated teams, with default settings."""

import numpy as np
import pandas as pd
import pytest

from tcrowd_desktop import Project, Question, infer
from tests import ordinary
from tests.ordinary import Case, noisy, sometimes


def answers_of(*rows):
    """One list of answers per item; the k-th is worker k's."""
    lines = [(item, "q", worker, value) for item, row in enumerate(rows) for worker, value in enumerate(row)]
    return pd.DataFrame(lines, columns=["item", "question", "worker", "value"])


def numbers(*rows, **question):
    return infer(answers_of(*rows), {"q": Question("q", "continuous", **question)}).tasks


def run_loop(path, question, given, first=None):
    """Every worker takes hand-outs until none is left. Returns the results, the status, and who was asked what."""
    asked = np.zeros(given.shape, bool)
    with Project.create(path) as project:
        project.add_question(question)
        project.add_items({f"{item:04}": {} for item in range(given.shape[1])})
        for worker in range(len(given)):
            project.add_worker(f"w{worker}")

        def answer(worker, items):
            with project.change("Answered"):
                for item in items:
                    project.submit(f"w{worker}", f"{item:04}", {"q": given[worker, item]})
            asked[worker, items] = True

        for worker, items in (first or {}).items():
            answer(worker, items)
        while True:
            before = asked.sum()
            for worker in range(len(given)):
                answer(worker, project.hand_out(f"w{worker}", given.shape[1] // 5)["item"].astype(int).tolist())
            project.infer()
            if asked.sum() == before:
                return project.infer().tasks, project.status(), asked


def labels(count):
    return Question("q", labels=range(count))


@pytest.mark.parametrize("make", ordinary.MAKERS, ids=lambda make: make.__name__)
@pytest.mark.slow
def test_it_is_as_good_as_the_best_plain_method_and_claims_no_more(make):
    found = ordinary.score(make, 600, range(20, 24)).mean()
    assert found.excess < 2
    assert found.overclaimed < 1


def test_an_amount_that_two_workers_type_comes_out_as_typed(rng):
    case = ordinary.copied_amounts(rng, 300)
    case.given[:, 0] = 140.06
    answers = Case(case.truth, case.given, 2).answers(rng)
    value, typed = infer(answers, {"q": "continuous"}).tasks.value, answers.groupby("item").value
    assert value[0] == 140.06
    assert ((value == typed.first()) | (value == typed.last())).all()


@pytest.mark.parametrize("make", [ordinary.guessed_prices, ordinary.weights_with_typos])
def test_undisputed_estimates_come_out_as_typed(rng, make):
    case = make(rng, 400)
    case.given[:, :50] = case.given[0, :50]
    answers = Case(case.truth, case.given, rng.integers(1, 4, 400)).answers(rng)
    typed = answers.groupby("item").value
    undisputed = typed.nunique() == 1
    assert (infer(answers, {"q": "continuous"}).tasks.value[undisputed] == typed.first()[undisputed]).all()


def test_a_village_among_cities_keeps_its_size(rng):
    truth = np.exp(rng.normal(10, 2.5, 400)).round()
    given = sometimes(rng, 0.3, truth, (truth * np.exp(rng.standard_t(1.5, (3, 400)).clip(-99, 99) / 15)).round())
    given[:, 0] = 1890, 1890, 1880
    assert 1880 <= numbers(*given.T).value[0] <= 1890


def test_prices_from_cents_to_thousands_stay_positive_and_settle(rng, tmp_path):
    truth = np.exp(rng.normal(3, 2.2, 300)).round(2) + 0.2
    given = (truth * np.exp(rng.normal(0, 0.07, (4, 300)))).round(2)
    given[:3, 0] = 0.25, 0.25, 0.24
    tasks = numbers(*given[:3].T)
    assert tasks.value[0] == 0.25 and (tasks.low > 0).all()
    assert (tasks.high - tasks.low)[0] < 0.1 < (tasks.high - tasks.low)[truth > 100].min()
    tasks, status, _ = run_loop(tmp_path / "p.tcrowd", Question("q", "continuous"), given)
    assert status["settled_tasks"] > 280
    assert (np.abs(tasks.value / truth - 1)[1:] < 0.2).mean() > 0.97


def test_a_careless_workers_lone_amount_gets_a_second_answer(rng, tmp_path):
    truth = rng.uniform(5, 200, 150).round(2)
    given = np.tile(truth, (3, 1))
    given[0] = sometimes(rng, 0.35, (truth * 1.1).round(2), truth)
    given[0, 0] = 2 * truth[0]
    first = {0: list(range(100)), 1: list(range(1, 100)), 2: list(range(1, 100))}
    tasks, _, asked = run_loop(tmp_path / "p.tcrowd", Question("q", "continuous"), given, first)
    assert asked[:, 0].sum() > 1 and tasks.value[0] == truth[0]


def test_counts_that_are_mostly_zero_are_whole_and_settle(rng, tmp_path):
    truth = rng.integers(1, 20, 300) * (rng.random(300) < 0.12)
    given = sometimes(rng, 0.02, truth + 1, np.tile(truth, (3, 1)))
    tasks, status, _ = run_loop(tmp_path / "p.tcrowd", Question("q", "continuous"), given)
    assert (tasks.value == tasks.value.round()).all() and (tasks.value == truth).mean() > 0.96
    assert status["settled_tasks"] > 280


def test_a_question_can_ask_for_whole_numbers_and_say_how_they_err(rng):
    rows = (rng.integers(5, 40, (80, 1)) + rng.integers(-2, 3, (80, 3))).tolist()
    assert (numbers(*rows).value % 1 != 0).any()
    assert (numbers(*rows, options={"whole": True}).value % 1 == 0).all()
    assert all(value in row for value, row in zip(numbers(*rows, options={"values": "exact"}).value, rows, strict=True))
    result = infer(answers_of(*rows), {"q": Question("q", "continuous", options={"errors": "proportional"})})
    assert result.estimate.tolerances[0].relative > 0
    with pytest.raises(ValueError, match="whole number"):
        numbers([1.5], options={"whole": True})


def test_two_workers_well_within_the_tolerance_settle(rng, tmp_path):
    truth = rng.uniform(5, 500, 60)
    given = (truth + rng.uniform(-0.5, 0.5, (2, 60))).round(2)
    _, status, _ = run_loop(tmp_path / "p.tcrowd", Question("q", "continuous", tolerance=2), given)
    assert (status["settled_tasks"], status["review_tasks"]) == (60, 0)


@pytest.mark.parametrize(
    ("make", "kind"),
    [
        (ordinary.numbered_classes, "categorical"),
        (ordinary.copied_years, "continuous"),
        (ordinary.crowded_counts, "continuous"),
    ],
)
def test_class_ids_are_told_from_whole_amounts(rng, make, kind):
    assert infer(make(rng, 400).answers(rng)).table.questions[0].kind == kind


def test_a_copy_adds_no_weight(rng, tmp_path):
    truth = rng.integers(3, size=500)
    given = noisy(rng, truth, [0.7, 0.7, 0.9, 0.9], 3)
    given[1] = given[0]
    with_copy, without = (infer(answers_of(*each.T)).tasks for each in (given, given[1:]))
    assert (with_copy.value == without.value).mean() > 0.99
    assert np.abs(with_copy.confidence - without.confidence).mean() < 0.03
    tasks, status, _ = run_loop(tmp_path / "p.tcrowd", labels(3), given, dict.fromkeys(range(4), range(120)))
    wrong = (tasks.value.astype(int) != truth).sum()
    assert wrong < 40 and status["expected_wrong_labels"] > wrong / 1.5


def test_two_careful_workers_are_no_copiers(rng):
    truth = rng.integers(4, size=1000)
    assert infer(answers_of(*noisy(rng, truth, [0.99, 0.99, 0.7, 0.65], 4).T)).estimate.copying.nnz == 0


@pytest.mark.parametrize("share", [0.6, 0.83])
@pytest.mark.slow
def test_the_one_who_reads_is_believed_over_two_who_press_the_first_label(rng, tmp_path, share):
    truth = rng.integers(4, size=400)
    given = noisy(rng, truth, [0.92, 0.92, 0.97], 4)
    given[:2] = sometimes(rng, share, 0, given[:2])
    result = infer(answers_of(*given.T))
    assert (result.tasks.value == truth).mean() > 0.94
    assert result.workers.quality[2] > 0.9 > 0.6 > result.workers.quality[:2].max()
    tasks, _, _ = run_loop(tmp_path / "p.tcrowd", labels(4), given)
    assert (tasks.value.astype(int) == truth).mean() > 0.92


@pytest.mark.parametrize("seed", range(6))
def test_a_lone_rare_label_stands(seed):
    rng = np.random.default_rng(seed)
    answers = ordinary.rare_defects(rng, 600).answers(rng)
    lone_yes = answers.groupby("item").value.agg(tuple) == (1,)
    assert (infer(answers).tasks.value[lone_yes] == 1).all()


def test_two_who_miss_a_rare_label_do_not_settle_it_against_one_who_saw_it(rng):
    truth = (rng.random(1000) < 0.03) * 1
    given = np.tile(truth, (3, 1))
    given[:, 0] = 1, 0, 0
    tasks = infer(answers_of(*given.T)).tasks
    assert tasks.confidence[0] < 0.95 < tasks.confidence[1:].min()


def test_hand_outs_spend_on_a_rare_label(rng, tmp_path):
    truth = (rng.random(1200) < 0.015) * 1
    given = (rng.random((4, 1200)) < np.where(truth, 0.9, 0.01)) * 1
    tasks, _, asked = run_loop(tmp_path / "p.tcrowd", labels(2), given)
    said_yes = (asked & (given == 1)).any(axis=0)
    assert asked.sum(axis=0)[said_yes].min() >= 2 and asked.sum(axis=0)[~said_yes].mean() < 1.5
    assert (tasks.value.astype(int) == truth)[said_yes].mean() > 0.9


def test_what_settles_is_right_when_hard_items_fool_everyone(rng, tmp_path):
    truth = rng.integers(4, size=600)
    lure = np.where(rng.random(600) < 0.08, (truth + 1) % 4, truth)
    given = sometimes(rng, 0.5, lure, noisy(rng, truth, [0.92] * 5, 4))
    tasks, status, _ = run_loop(tmp_path / "p.tcrowd", labels(4), given)
    assert status["settled_tasks"] > 400
    assert (tasks.value.astype(int) == truth)[tasks.confidence >= 0.95].mean() > 0.95


def test_tasks_that_the_rest_of_the_team_cannot_help_go_to_review(rng, tmp_path):
    truth = rng.integers(2, size=300)
    given = noisy(rng, truth, [0.93, 0.93, 0.93, 0.5, 0.5, 0.5], 2)
    first = dict.fromkeys(range(3), range(300)) | dict.fromkeys(range(3, 6), range(200))
    tasks, status, asked = run_loop(tmp_path / "p.tcrowd", labels(2), given, first)
    assert (tasks.confidence[200:] < 0.95).sum() > 5
    assert not asked[3:, 200:].any()
    assert status["review_tasks"] == (tasks.confidence < 0.95).sum() and status["answers_needed"] == 0


@pytest.mark.parametrize("name", ["trec", "music", "face", "duck", "cause", "zencrowd", "ecg"])
@pytest.mark.slow
def test_settled_means_right_on_public_sets(reference, name):
    answers, truth = (
        pd.read_csv(reference / "data" / name / f"{each}.csv", dtype=str) for each in ("answers", "truth")
    )
    tasks = infer(answers, dict.fromkeys(answers.question, "categorical")).tasks.merge(truth, on=["item", "question"])
    settled, wrong = tasks.confidence >= 0.95, tasks.value_x != tasks.value_y
    assert (settled & wrong).mean() - 0.05 * settled.mean() < 0.005
