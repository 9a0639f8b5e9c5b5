"""A conditional task goes to a worker only with its parent, or once the parent's value meets the condition."""

import random
import threading
import time

import numpy as np
import pandas as pd
import pytest

from tcrowd_desktop import Project, Question, TCrowdError
from tcrowd_desktop.project.refitting import refitting
from tcrowd_desktop.project.verbs.withdrawing import withdraw_unsupported
from tests.project.concurrency import TIMEOUT

INTENT = Question("intent", labels=("refund", "other"))
AMOUNT = Question("amount", "continuous", only_if={"intent": ("refund",)})
CHAIN = (
    Question("flags", "ticks", ("money", "angry", "urgent")),
    Question("intent", labels=("refund", "other"), only_if={"flags": ("money", "urgent")}),
    Question("language", labels=("en", "de")),
    Question("amount", "continuous", only_if={"intent": ("refund",), "language": ("en",)}),
    Question("reasons", "ticks", ("late", "broken"), only_if={"intent": ("refund",)}),
)
WORKERS = ("ann", "bob", "cy", "dan", "eve")


@pytest.fixture
def make_project(tmp_path):
    with Project.create(tmp_path / "tickets.tcrowd") as project:

        def make(item_count, questions=(INTENT, AMOUNT)):
            with project.change("Set up"):
                project.add_items({f"t{index}": {} for index in range(item_count)})
                for question in questions:
                    project.add_question(question)
                for worker in WORKERS:
                    project.add_worker(worker)
            return project

        yield make


def get_queue(project, worker):
    return {item.key: {question.whole_name for question in item.questions} for item in project.queue(worker)}


def build_rows(item, *questions):
    return pd.DataFrame({"item": item, "question": questions})


def find_violations(project, queues=None):
    """Check the rule independently of `ConditionGate`, from the queues and the table of results."""
    tasks = project.latest().tasks
    values = dict(zip(zip(tasks["item"], tasks["question"], strict=True), tasks["value"], strict=True))
    conditions = {question.whole_name: question.only_if for question in project.snapshot().questions}
    return {
        (worker, item, name)
        for worker, queue in (queues or {worker: get_queue(project, worker) for worker in WORKERS}).items()
        for item, names in queue.items()
        for name in names
        for parent, labels in conditions[name].items()
        if parent not in names
        and not any(values.get((item, parent)) == x or values.get((item, f"{parent}: {x}")) == "yes" for x in labels)
    }


def group_rows(rows):
    return {item: {name.split(":")[0] for name in group["question"]} for item, group in rows.groupby("item")}


def answer_queue(project, worker, rng, probability=1.0):
    """Answer as the page does: a question is shown only if the worker's own answers meet its condition."""
    with project.change("Answered", worker):
        for item, names in get_queue(project, worker).items():
            if rng.random() >= probability:
                continue
            truth = random.Random(item)
            values = {"flags": truth.choice([["money"], ["angry"], ["urgent", "angry"]]), "amount": 12}
            values |= {"intent": truth.choice(["refund", "other"]), "language": "en", "reasons": ["late"]}
            if rng.random() < 0.15:
                values["intent"] = rng.choice(["refund", "other"])
            submitted = {}
            for question in (question for question in CHAIN if question.name in names):
                parents = [(name, labels) for name, labels in question.only_if.items() if name in names]
                if all(np.isin(submitted.get(name, []), labels).any() for name, labels in parents):
                    submitted[question.name] = values[question.name]
            project.submit(worker, item, submitted)


@pytest.mark.parametrize("bundle", [True, False])
def test_two_large_hand_outs_never_demand_an_amount_without_the_intent(make_project, bundle):
    project = make_project(200)
    project.configure(bundle=bundle)
    for worker in ("ann", "bob"):
        assert len(project.hand_out(worker, 260)) >= 200
        assert all("intent" in names for names in get_queue(project, worker).values())


HAND_OUT_AMOUNT = {
    "reserve": lambda project: project.reserve("bob", build_rows("t0", "amount")),
    "hand_out_items": lambda project: project.hand_out_items(["t0"], "bob", "amount"),
}


@pytest.mark.parametrize("verb", HAND_OUT_AMOUNT)
@pytest.mark.parametrize(
    ("prepare", "expected"),
    [
        (lambda project: None, {"intent", "amount"}),
        (lambda project: project.reserve("bob", build_rows("t0", "intent")), {"intent", "amount"}),
        (lambda project: project.submit("ann", "t0", {"intent": "refund"}), {"amount"}),
        (lambda project: project.decide("t0", "intent", "refund"), {"amount"}),
        (lambda project: project.set_gold("t0", "intent", "refund"), {"amount"}),
        (lambda project: project.submit("ann", "t0", {"intent": "other"}), None),
        (lambda project: (project.reserve("bob", build_rows("t0", "intent")), project.skip("bob", "t0")), None),
    ],
    ids=["no value", "parent open", "estimate", "decision", "gold", "ruled out", "parent skipped"],
)
@pytest.mark.slow
def test_an_explicit_hand_out_follows_the_rule(make_project, verb, prepare, expected):
    project = make_project(1)
    prepare(project)
    HAND_OUT_AMOUNT[verb](project)
    assert get_queue(project, "bob").get("t0") == expected


def test_parents_are_added_through_a_chain_and_a_short_budget_keeps_the_first(make_project):
    project = make_project(2, CHAIN)
    project.reserve("ann", build_rows("t0", "amount"))
    assert get_queue(project, "ann") == {"t0": {"flags", "intent", "language", "amount"}}
    project.configure(budget_answers=6)
    project.reserve("bob", build_rows("t1", "reasons: late"))
    assert get_queue(project, "bob") == {"t1": {"flags", "intent"}}


def test_a_child_waits_while_its_parent_is_at_the_cap(make_project):
    project = make_project(30)
    project.set_stop_rule("intent", max_answers=1)
    project.hand_out_items([f"t{index}" for index in range(30)], "ann", "intent")
    assert project.hand_out("bob", 5).empty
    assert "depend on earlier questions" in project.why_no_tasks("bob")
    plan = project.plan(workers=["bob"])
    assert plan.tasks.empty
    assert "wait for a condition" in plan.limit
    project.submit("ann", "t17", {"intent": "refund"})
    assert group_rows(project.plan(capacity=1, workers=["bob"]).tasks) == {"t17": {"amount"}}
    assert group_rows(project.hand_out("bob", 1)) == {"t17": {"amount"}}


def test_a_parent_that_nobody_can_answer_does_not_block_the_other_questions_of_its_item(make_project):
    project = make_project(1, (INTENT, AMOUNT, CHAIN[2]))
    project.hand_out_items(["t0"], WORKERS, "intent")
    for worker in WORKERS:
        project.skip(worker, "t0")
    assert set(project.plan(whole_items=True).tasks["question"]) == {"language"}
    assert set(project.propose("ann", 1, whole_items=True)["question"]) == {"language"}


def test_a_reassigned_child_takes_its_parent_along(make_project):
    project = make_project(1)
    for question in ("intent", "amount"):
        project.hand_out_items(["t0"], "ann", question)
    assert project.reassign(2, "bob") == 2
    assert [get_queue(project, worker) for worker in ("ann", "bob")] == [
        {"t0": {"intent"}},
        {"t0": {"intent", "amount"}},
    ]
    assert project.undo_steps()[0] == "Reassigned 2 tasks to bob"


@pytest.mark.parametrize("verb", ["recall", "expire", "reassign"])
def test_closing_the_parents_hand_out_withdraws_the_child_in_one_step_of_undo(make_project, verb):
    project = make_project(1)
    for question in ("intent", "amount"):
        project.hand_out_items(["t0"], "ann", question)
    getattr(project, verb)(1, *["bob"] * (verb == "reassign"))
    assert get_queue(project, "ann") == {}
    project.undo()
    assert get_queue(project, "ann") == {"t0": {"intent", "amount"}}


def test_a_child_is_withdrawn_once_its_parent_is_overdue(make_project, monkeypatch):
    project = make_project(1)
    project.hand_out_items(["t0"], "ann", "intent")
    project.configure(deadline_hours=200)
    project.hand_out_items(["t0"], "ann", "amount")
    assert withdraw_unsupported(project.services) == 0
    later = time.time() + 100 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert withdraw_unsupported(project.services) == 1
    assert get_queue(project, "ann") == {}
    assert group_rows(project.hand_out("ann", 2)) == {"t0": {"intent", "amount"}}


def test_the_server_withdraws_a_child_whose_parent_stops_meeting_the_condition(make_project):
    project, withdrawn = make_project(1), threading.Event()
    project.submit("ann", "t0", {"intent": "refund"})
    project.hand_out_items(["t0"], "eve", "amount")
    project.listeners.append(lambda change: change.action.startswith("Withdrew") and withdrawn.set())
    undo_steps = project.undo_steps()
    with refitting(project, least_pause=0.01):
        for worker in ("bob", "cy", "dan"):
            project.submit(worker, "t0", {"intent": "other"})
        assert withdrawn.wait(TIMEOUT)
    assert (get_queue(project, "eve"), project.undo_steps()) == ({}, undo_steps)


def test_reserving_in_a_project_without_conditions_computes_no_estimate(project):
    project.reserve("ann", build_rows("pet0", "kind"))
    project.pilot(["pet1"])
    project.recall(1)
    assert withdraw_unsupported(project.services) == 0
    assert project.services.fits.last is None


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_random_hand_outs_follow_the_rule_keep_the_limits_and_starve_no_task(make_project, seed):
    rng, project = random.Random(seed), make_project(12, CHAIN)
    keys, cap = [f"t{index}" for index in range(12)], rng.choice([1, 2, 5])
    project.set_stopping({question.name: {"max_answers": cap} for question in project.snapshot().questions})
    project.configure(auto_refill=True, bundle=seed % 2 == 0, gold_rate=0.2)
    project.set_gold("t0", "amount", 12)

    def hand_out(worker):
        count = rng.randint(3, 15)
        proposal = project.propose(worker, count)
        assert len(proposal) <= count
        assert group_rows(project.reserve(worker, proposal)) == group_rows(proposal)

    def hand_out_plan(worker):
        answer_limit, capacity = rng.choice([None, 7]), rng.randint(1, 9)
        plan = project.plan(answers=answer_limit, capacity=capacity, whole_items=rng.random() < 0.5)
        counts = [sum(map(len, group_rows(rows).values())) for _, rows in plan.tasks.groupby("worker")]
        assert sum(counts) <= (answer_limit or np.inf)
        assert max(counts, default=0) <= plan.workers["capacity"].max()
        assert project.hand_out_plan(plan) == len(plan.tasks)

    def close_hand_out(worker):
        ids = list(project.handouts().query("state == 'open'")["id"])
        try:
            rng.choice([project.recall, project.expire, lambda id_: project.reassign(id_, worker)])(
                rng.choice(ids or [0])
            )
        except TCrowdError as error:
            assert any(cause in str(error) for cause in ("not open", "already has", "can take none"))

    def answer(worker):
        answer_queue(project, worker, rng, probability=0.5)
        withdraw_unsupported(project.services)

    actions = [
        *(hand_out, hand_out_plan, close_hand_out, answer, answer),
        lambda worker: project.hand_out(worker, 2, whole_items=True),
        lambda worker: project.refill_all(WORKERS),
        lambda worker: project.hand_out_items(rng.sample(keys, 2), worker, rng.choice(CHAIN).name),
        lambda worker: project.pilot(rng.sample(keys, 1)),
    ]
    for _ in range(25):
        rng.choice(actions)(rng.choice(WORKERS))
        assert find_violations(project) == set()
    for _ in range(30):
        for worker in WORKERS:
            answer_queue(project, worker, rng)
        if not sum(len(project.hand_out(worker, 30)) for worker in WORKERS):
            break
    assert not project.latest().live_context.open.any()
