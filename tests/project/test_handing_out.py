import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from tcrowd_desktop import Project, Question, TCrowdError
from tcrowd_desktop.assignment.budget import Budget, remaining_budget
from tcrowd_desktop.domain.team import Role
from tests.ticks import tick_questions

TEAM = ("ann", "bob", "cy")


def pairs(tasks):
    return set(zip(tasks["item"], tasks["question"], strict=True))


def rules(project, **rule):
    project.set_stopping({question.name: rule for question in project.snapshot().questions})


def answer_queue(project, worker):
    with project.change("Answered", worker):
        for item in project.queue(worker):
            project.submit(worker, item.key, {q.name: q.labels[0] if q.labels else 5 for q in item.questions})


def test_workers_who_ask_at_once_stay_within_caps_and_budget(project):
    rules(project, max_answers=2, target=1)
    project.configure(budget_answers=22)
    proposals = {name: project.propose(name, 12) for name in TEAM}
    with ThreadPoolExecutor(3) as pool:
        given = pd.concat(pool.map(project.reserve, proposals, proposals.values()))
    assert len(given) == 22
    assert given.groupby(["item", "question"]).size().max() == 2
    assert "budget" in project.why_no_tasks("ann")


def test_a_budget_in_money_follows_each_workers_cost(project):
    with project.change("Costs"):
        project.set_terms("ann", cost=0.1)
    project.configure(budget_money=0.3)
    assert len(project.hand_out("ann", 10)) == 3
    assert remaining_budget(project.snapshot()) == Budget(None, 0)
    assert project.hand_out("ann", 1).empty
    assert len(project.hand_out("bob", 5)) == 5


def test_reserved_tasks_are_explained_and_come_free_at_the_deadline(project, monkeypatch):
    rules(project, max_answers=1)
    assert "Nothing has been handed out" in project.why_no_tasks("bob")
    project.hand_out("ann", 12)
    assert project.hand_out("bob", 1).empty
    assert "reserved by others until" in project.why_no_tasks("bob")
    later = time.time() + 73 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert len(project.hand_out("bob", 12)) == 12


def test_a_skipped_task_goes_to_someone_else(project):
    rules(project, max_answers=1)
    project.hand_out("ann", 12)
    project.skip("ann", "pet2", reason="unclear")
    assert project.hand_out("ann", 12).empty
    assert pairs(project.hand_out("bob", 12)) == {("pet2", "kind"), ("pet2", "age")}


def test_settled_tasks_leave_the_queue_and_return_when_the_rule_changes(project):
    rules(project, target=0.05)
    project.hand_out("ann", 12)
    answer_queue(project, "ann")
    assert project.propose("bob", 5).empty
    assert "settled" in project.why_no_tasks("bob")
    status = project.status()
    assert [status[key] for key in ("settled_tasks", "answers_needed", "answers_saved")] == [12, 0, 24]
    epoch = project.snapshot().epoch
    project.set_stop_rule("kind", min_answers=2)
    assert project.snapshot().epoch == epoch
    assert list(project.propose("bob", 12)["question"]) == ["kind"] * 6
    assert project.status()["answers_needed"] >= 6
    assert "other people" in project.why_no_tasks("ann")
    project.add_items({"new": {}})
    assert set(project.propose("ann", 12)["item"]) == {"new"}


def test_tasks_at_their_cap_go_to_review(project):
    rules(project, target=1, max_answers=1)
    project.submit("ann", "pet0", {"kind": "cat"})
    assert project.status()["review_tasks"] == 1
    assert ("pet0", "kind") not in pairs(project.propose("bob", 12))


@pytest.mark.parametrize(
    "rule", [{"target": 95}, {"min_answers": 9}, {"max_answers": 2.5}, {"tolerance": 1}, {"target": "x"}, {"name": 1}]
)
def test_a_bad_stop_rule_changes_nothing(project, rule):
    before = project.snapshot()
    with pytest.raises(TCrowdError):
        project.set_stopping({"age": {"target": 0.8}, "kind": rule}, budget_answers=5)
    assert (project.snapshot().questions, project.snapshot().settings) == (before.questions, before.settings)


@pytest.mark.parametrize("bundle", [True, False])
def test_a_tick_list_is_never_split(project, bundle):
    for question in tick_questions("has", ["fur", "tail", "spots"]):
        project.add_question(question)
    project.configure(bundle=bundle, budget_answers=17)
    assert len(project.reserve("bob", pd.DataFrame({"item": ["pet1"], "question": ["has: tail"]}))) == 3
    for count in (1, 2, 4, 7, 30):
        given = project.hand_out("ann", count)
        assert 0 < len(given) <= max(count, 3)
        assert set(given[given["question"].str.startswith("has")].groupby("item").size()) <= {3}
    assert project.status()["open_tasks"] == 17


def test_models_get_no_hand_outs(project):
    project.add_worker("net", Role.MODEL)
    with pytest.raises(TCrowdError, match="model"):
        project.hand_out("net", 1)


def test_a_loop_that_never_calls_infer_still_learns_who_is_good(tmp_path, rng):
    with Project.create(tmp_path / "p.tcrowd") as project:
        project.add_items({str(item): {} for item in range(60)})
        project.add_question(Question("q", labels=tuple("abcd")))
        accuracy = {"ann": 1, "bob": 0.9, "cy": 0.9, "guesser": 0.25}
        for name in accuracy:
            project.add_worker(name)
        for name in [*accuracy] * 4:
            with project.change("A hand-out"):
                for item in project.hand_out(name, 10)["item"]:
                    miss = 0 if rng.random() < accuracy[name] else rng.integers(1, 4)
                    project.submit(name, item, {"q": "abcd"[(int(item) + miss) % 4]})
        quality = project.latest().estimate.quality.value
        assert np.argmin(quality) == 3
        assert quality[0] > quality[3] + 0.1


def test_a_short_budget_goes_mostly_to_the_better_workers(project, rng):
    project.add_items({f"more{n}": {} for n in range(200)})
    with project.change("Answers"):
        for n in range(70):
            guess = str(rng.choice(["cat", "dog", "fox"]))
            for name, kind in zip(TEAM, [["cat", "dog", "fox"][n % 3]] * 2 + [guess], strict=True):
                project.submit(name, f"more{n}", {"kind": kind})
    project.add_worker("new")
    assert len(project.propose("cy", 40)) == 40
    project.configure(budget_answers=400)
    sizes = {name: len(project.propose(name, 40)) for name in ("ann", "new", "cy")}
    assert sizes["ann"] >= 36 and sizes["new"] == 40 and 0 < sizes["cy"] <= 10
