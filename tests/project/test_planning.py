import numpy as np
import pytest

from tcrowd_desktop.domain.errors import Cancelled, InputError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.team import Reputation, Role
from tcrowd_desktop.project.demo import create_demo
from tcrowd_desktop.project.facade import Project
from tests.ticks import tick_questions


def counts(plan):
    return dict(zip(plan.workers["worker"], plan.workers["tasks"], strict=True))


def test_classes_are_set_renamed_and_removed(project):
    project.put_reputation(Reputation("expert", 0.05))
    project.set_terms(["ann", "bob"], reputation="expert", capacity=4, cost=0.25)
    project.set_reputations([Reputation("expert", 0.2), Reputation("senior", 0.1)], [None, "expert"])
    ann = project.snapshot().workers[0]
    assert (ann.reputation, ann.capacity, ann.cost) == ("senior", 4, 0.25)
    assert project.snapshot().table.class_error[0].tolist() == [0.1]
    project.remove_reputation("senior")
    assert project.snapshot().workers[0].reputation is None
    assert project.snapshot().workers[0].capacity == 4


@pytest.mark.parametrize(
    ("verb", "cause"),
    [
        (lambda p: p.put_reputation(Reputation(" ", 0.1)), "needs a name"),
        (lambda p: p.put_reputation(Reputation("a", 10)), "error rates"),
        (lambda p: p.put_reputation(Reputation("a", float("nan"))), "error rates"),
        (lambda p: p.put_reputation(Reputation("a", 0.1, {"birds": 0.2})), "no item group 'birds'"),
        (lambda p: p.put_reputation(Reputation("Expert", 0.1)), "already a class"),
        (lambda p: p.set_reputations([Reputation("a", 0.1)] * 2, [None, None]), "already a class"),
        (lambda p: p.set_terms("ann", reputation="guru"), "no class 'guru'"),
        (lambda p: p.set_terms("ann", capacity=2.5), "whole number"),
        (lambda p: p.set_terms("ann", cost=-1), "zero or more"),
        (lambda p: p.set_terms(["ann", "zed"], cost=1), "no worker 'zed'"),
        (lambda p: p.plan("P4"), "not an objective"),
        (lambda p: p.plan(answers=-1), "zero or more"),
    ],
)
def test_bad_input_changes_nothing(project, verb, cause):
    project.put_reputation(Reputation("expert", 0.05))
    before = project.snapshot()
    with pytest.raises(InputError, match=cause):
        verb(project)
    assert (project.snapshot().workers, project.snapshot().reputations) == (before.workers, before.reputations)


def test_a_plan_is_handed_out_as_previewed_in_one_step(project):
    project.set_terms("ann", capacity=2)
    plan, changes = project.plan(capacity=5), []
    assert counts(plan) == {"ann": 2, "bob": 5, "cy": 5}
    assert not len(project.snapshot().pending.task)
    project.listeners.append(changes.append)
    assert project.hand_out_plan(plan) == 12
    assert len(changes) == 1
    queued = {(w, item.key, q.name) for w in counts(plan) for item in project.queue(w) for q in item.questions}
    assert queued == set(plan.tasks[["worker", "item", "question"]].itertuples(index=False, name=None))
    assert project.hand_out_plan(plan) == 0
    again = project.plan(capacity=5)
    assert again.tasks.empty
    assert "at capacity" in again.limit
    assert again.effect.wrong_before == pytest.approx(plan.effect.wrong_after, rel=0.02)


def test_a_cancelled_plan_reserves_nothing(project):
    class CancelledMidway(Progress):
        def update(self, message, fraction=None):
            self.cancelled = fraction > 0
            super().update(message, fraction)

    with pytest.raises(Cancelled):
        project.hand_out_plan(project.plan(), CancelledMidway())
    assert not len(project.snapshot().pending.task)


def test_paused_excluded_and_model_workers_get_nothing(project):
    project.add_worker("net", Role.MODEL)
    project.pause_worker("ann")
    project.exclude_worker("bob")
    plan = project.plan()
    assert set(plan.tasks["worker"]) == {"cy"}
    project.pause_worker("cy")
    assert project.hand_out_plan(plan) == 0


def test_the_tighter_of_the_two_budgets_holds(project):
    project.set_terms(["ann", "bob", "cy"], cost=0.1)
    assert len(project.plan(money=0.3).tasks) == 3
    project.submit("ann", "pet0", {"kind": "dog"})
    project.configure(budget_answers=6)
    assert len(project.plan(answers=2).tasks) == 2
    plan = project.plan(answers=50)
    assert len(plan.tasks) == 5
    assert "budget" in plan.limit


def test_a_set_of_ticks_goes_whole_and_counts_once(project):
    for question in tick_questions("has", ["fur", "tail", "collar"]):
        project.add_question(question)
    plan = project.plan(capacity=10)
    ticks = plan.tasks[plan.tasks["question"].str.startswith("has")]
    assert set(ticks.groupby(["worker", "item"]).size()) == {3}
    others = plan.tasks[~plan.tasks["question"].isin(["has: tail", "has: collar"])]
    assert others.groupby("worker").size().max() == 10
    assert project.hand_out_plan(plan) == len(plan.tasks)


@pytest.mark.slow
def test_a_project_under_way_keeps_every_rule(tmp_path):
    with create_demo(tmp_path / "demo") as project:
        project.hand_out("You", 30)
        plan, analysis = project.plan(capacity=60), project.latest()
        tasks = [analysis.snapshot.task_index(*task) for task in plan.tasks[["item", "question"]].to_numpy()]
        assert not analysis.context.settled[np.setdiff1d(tasks, analysis.table.known.task)].any()
        assert counts(plan)["You"] <= 30
        assert plan.effect.wrong_after < plan.effect.wrong_before
        assert project.hand_out_plan(plan) == len(plan.tasks) > 50


def test_an_empty_project_says_what_is_missing(tmp_path):
    with Project.create(tmp_path / "empty.tcrowd") as project:
        assert "no tasks yet" in project.plan().limit
        project.add_worker("ann")
        assert project.hand_out_plan(project.plan()) == 0


@pytest.fixture
def fresh(tmp_path):
    """200 items in two groups, a label and a number question, three workers, and no answers."""
    with Project.create(tmp_path / "fresh.tcrowd") as project:
        with project.change("Set up"):
            project.add_items({str(n): {"group": ("birds", "cars")[n % 2]} for n in range(200)})
            project.add_question(Question("kind", labels=("a", "b", "c")))
            project.add_question(Question("size", "continuous"))
            for name in ("ann", "bob", "cy"):
                project.add_worker(name)
        yield project


def test_a_first_shift_has_overlap_so_that_quality_can_be_learned(fresh):
    plan = fresh.plan(capacity=80)
    assert set(counts(plan).values()) == {80}
    shared = plan.tasks[plan.tasks.duplicated(["item", "question"], keep=False)]
    assert shared.groupby("worker").size().reindex(list(counts(plan))).between(20, 60).all()
    assert fresh.hand_out_plan(plan) == 240


def test_gold_is_mixed_in_within_the_limits(fresh, write):
    fresh.import_gold([write("gold.csv", "item,question,value\n" + "".join(f"{n},kind,a\n" for n in range(20)))])
    fresh.configure(gold_rate=0.1)
    plan = fresh.plan(capacity=80, answers=240)
    gold = plan.tasks[(plan.tasks["item"].astype(int) < 20) & (plan.tasks["question"] == "kind")]
    assert gold.groupby("worker").size().tolist() == [8, 8, 8]
    assert fresh.hand_out_plan(plan) == 240


def test_classes_send_each_group_to_those_who_are_good_at_it(fresh):
    fresh.put_reputation(Reputation("birder", 0.45, {"birds": 0.05}))
    fresh.put_reputation(Reputation("mechanic", 0.45, {"cars": 0.05}))
    fresh.set_terms("ann", reputation="birder")
    fresh.set_terms("bob", reputation="mechanic")
    fresh.set_terms("cy", capacity=0)
    tasks = fresh.plan(capacity=200).tasks
    suited = (tasks["worker"] == "ann") == (tasks["item"].astype(int) % 2 == 0)
    assert suited.groupby(tasks["question"]).mean().min() > 0.75  # the rest is overlap


def test_answers_correct_a_wrong_class_for_labels_and_numbers(fresh, rng):
    fresh.put_reputation(Reputation("expert", 0.05))
    fresh.put_reputation(Reputation("trainee", 0.3))
    fresh.set_terms("ann", reputation="expert")
    fresh.set_terms(["bob", "cy"], reputation="trainee")
    assert fresh.plan(answers=10).tasks["worker"].mode()[0] == "ann"
    with fresh.change("Answered"):
        for item in range(80):
            for name, error in (("ann", 0.6), ("bob", 0.03), ("cy", 0.03)):
                label = (item + (rng.random() < error) * rng.integers(1, 3)) % 3
                fresh.submit(name, str(item), {"kind": "abc"[label], "size": rng.normal(item % 10, 8 * error)})
    tasks = fresh.plan(capacity=120).tasks.query("worker != 'ann'")
    assert set(tasks["question"]) == {"kind", "size"}
    assert "ann" not in set(fresh.plan(answers=200, capacity=200).tasks["worker"])
