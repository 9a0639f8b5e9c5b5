"""An answer to "tick all that apply" is one answer wherever answers are counted or paid for."""

import pytest

from tcrowd_desktop import Project, Question
from tcrowd_desktop.project.comparing import compare
from tcrowd_desktop.project.simulating import team_model

KEYS = [f"i{k}" for k in range(40)]


@pytest.fixture
def ticks(tmp_path):
    with Project.create(tmp_path / "ticks.tcrowd") as project:
        project.add_items({key: {"text": key} for key in KEYS})
        project.add_question(Question("marks", "ticks", ["spots", "scar", "tail", "ears"]))
        project.add_question(Question("size", labels=["small", "large"]))
        for name in ("Ann", "Bob"):
            project.add_worker(name)
        project.set_terms(["Ann", "Bob"], cost=0.5)
        project.submit("Ann", "i0", {"marks": ["spots", "scar"], "size": "small"})
        yield project


def whole(tasks):
    """How many questions a frame of tasks asks."""
    return len(tasks.assign(question=tasks["question"].str.split(":").str[0], gain=0, reason="").drop_duplicates())


def test_status_and_costs(ticks):
    ticks.configure(budget_answers=10)
    assert ticks.hand_out_items(["i1", "i2"], "Bob") == 4
    status = ticks.status()
    counts = [status[key] for key in ("answers", "tasks", "answered_tasks", "labels", "open_tasks")]
    assert counts == [2, 80, 2, 2, 4]
    assert (status["budget_answers_left"], status["money_spent"]) == (4, 3.0)
    assert 78 <= status["answers_needed"] <= 160
    assert ticks.workers()["cost"].tolist() == [1.0, 0.0]


@pytest.mark.parametrize("whole_items", [False, True])
@pytest.mark.parametrize("budget", [{"budget_answers": 22}, {"budget_money": 11}])
def test_a_budget_buys_whole_answers(ticks, budget, whole_items):
    ticks.configure(**budget)
    ticks.set_gold("i0", "marks", ["spots"])
    plan = ticks.plan(whole_items=whole_items)
    assert 18 <= whole(plan.tasks) <= 20
    assert plan.workers["cost"].sum() == whole(plan.tasks) / 2
    assert whole(ticks.hand_out("Bob", 500, whole_items=whole_items)) == 20


def test_actions_on_a_selection(ticks):
    assert [ticks.decide_tasks("i0"), ticks.release_tasks("i0"), ticks.ask_again("i0")] == [2, 2, 2]


def test_a_simulated_cost_is_for_the_tasks_that_apply(ticks):
    ticks.add_question(Question("weight", "continuous", only_if={"size": ["large"]}))
    ticks.submit("Bob", "i0", {"marks": ["spots"], "size": "small"})
    assert team_model(ticks.infer(), 0).n_tasks == 3 * len(KEYS) - 1


def test_methods_are_scored_on_whole_answers(ticks):
    ticks.set_gold("i0", "marks", ["tail"])
    ticks.set_gold("i0", "size", "small")
    found = compare(ticks.snapshot())
    assert (found.gold_counts, found.scores["error_rate"]["majority"]) == ((2, 0), 0.5)
