import time
from dataclasses import replace

import pandas as pd
import pytest

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.project.forms import Given, Reply
from tcrowd_desktop.project.guidelines import guidelines_html
from tcrowd_desktop.project.verbs.replying import Outdated


@pytest.fixture(autouse=True)
def handed(project):
    project.reserve("ann", pd.DataFrame({"item": ["pet2", "pet1", "pet1"], "question": ["kind", "age", "kind"]}))


def form(item, kind=None, age=None, **more):
    """A reply on one of the fixture's pets, whose ids count from 1."""
    answers = [Given([id_], value) for id_, value in ((1, kind), (2, age)) if value is not None]
    return Reply(item + 1, [given.parts[0] for given in answers], answers, **more)


def send(project, reply, worker="ann"):
    (outcome,) = project.replies([(worker, reply)], "browser")
    if isinstance(outcome, InputError):
        raise outcome
    return outcome


def values(project):
    return list(project.answers()["value"])


def test_the_queue_keeps_its_order_and_needs_no_snapshot(project, monkeypatch):
    monkeypatch.setattr(project.file, "snapshot", None)
    queue = project.forms("ann", 1)
    assert (queue.items[queue.forms[0].item].fields, queue.total) == ({"text": "Pet number 2"}, 2)
    send(project, form(2, kind="Cat "))
    project.submit("ann", "pet1", {"age": "3 years"})
    assert [(queued.key, [q.name for q in queued.questions]) for queued in project.queue("ann")] == [("pet1", ["kind"])]


def test_a_repeat_is_stored_once_and_a_late_copy_does_not_undo_a_correction(project):
    first = form(2, kind="cat")
    version = send(project, first)
    assert send(project, first) == version
    send(project, form(2, kind="dog", version=version))
    with pytest.raises(Outdated) as late:
        send(project, first)
    assert values(project) == ["dog"]
    send(project, replace(first, version=late.value.version))
    assert values(project) == ["cat"]


def test_replies_repeated_in_any_order_leave_the_last_one(project, rng):
    sent, version = [], 0
    for age in rng.integers(0, 3, 25):
        sent.append(form(1, age=str(age), version=version))
        version = send(project, sent[-1])
        for k in rng.integers(0, len(sent), 2):
            try:
                assert send(project, sent[k]) == version
            except Outdated as error:
                assert error.version == version
        assert values(project) == [age]


@pytest.mark.parametrize(
    ("worker", "reply", "cause"),
    [
        ("bob", form(2, kind="cat"), "not handed out"),
        ("ann", form(2, age="3"), "not handed out"),
        ("ann", form(99, "cat"), "not handed out"),
        ("ann", form(1, "cat", "31"), "outside the range"),
        ("ann", form(1, kind="cow"), "not a label"),
        ("ann", form(1, age=" "), "needs an answer"),
        ("ann", form(1, age="3", comment="x" * 3000), "up to 2,000"),
    ],
)
def test_a_refused_reply_stores_nothing(project, worker, reply, cause):
    with pytest.raises(InputError, match=cause):
        send(project, reply, worker)
    assert not values(project)


def test_a_skipped_task_goes_to_someone_else_until_it_is_answered_after_all(project):
    skip = form(2, kind="", skip="Too dark")
    project.skip("ann", "pet2", "Too dark")
    assert not values(project) and [queued.key for queued in project.queue("ann")] == ["pet1"]
    offered = {name: set(project.propose(name, 12)[["item", "question"]].itertuples(False)) for name in ("ann", "bob")}
    assert ("pet2", "kind") in offered["bob"] - offered["ann"]
    send(project, form(2, kind="fox"))
    with pytest.raises(Outdated):
        send(project, skip)
    assert values(project) == ["fox"] and not len(project.snapshot().skips.task)


def test_replies_saved_together_succeed_or_fail_alone(project):
    project.reserve("bob", pd.DataFrame({"item": ["pet2"], "question": ["kind"]}))
    sent = [(name, form(2, kind="cat")) for name in ("ann", "cy", "bob")]
    outcomes = project.replies([*sent, ("ann", form(2, kind="dog"))], "browser")
    assert [type(outcome) for outcome in outcomes] == [int, InputError, int, Outdated]
    assert values(project) == ["cat", "cat"] and list(project.history()["actor"][-2:]) == ["ann", "bob"]


def test_an_answer_after_the_deadline_is_taken(project, monkeypatch):
    later = time.time() + 1e7
    monkeypatch.setattr(time, "time", lambda: later)
    assert not project.queue("ann")
    send(project, form(2, kind="cat"))
    assert values(project) == ["cat"]


def test_refill_needs_the_operators_leave_and_an_empty_queue(project):
    assert project.refill("bob") == 0
    project.configure(auto_refill=True)
    project.pause_worker("cy")
    assert (project.refill("ann"), project.refill("cy")) == (0, 0)
    assert project.refill("bob") == sum(len(queued.questions) for queued in project.queue("bob")) > 0


def test_many_who_ask_at_once_get_different_items_within_the_budget(project):
    project.add_items({f"more{n}": {"text": "A pet"} for n in range(200)})
    names = [f"w{n}" for n in range(6)]
    for name in names:
        project.add_worker(name)
    project.configure(auto_refill=True, budget_answers=203)
    assert project.refill_all(["ann", *names, "nobody"]) == [0, 40, 40, 40, 40, 40, 0, 0]
    keys = [queued.key for name in names for queued in project.queue(name)]
    assert len(keys) == len(set(keys)) and list(project.history()["actor"][-5:]) == names[:5]


def test_guidelines_load_nothing_and_run_nothing():
    html = guidelines_html("# A\n<img src=x> ![p](https://example.invalid/p.png) [j](javascript:x) [f](file:///x)")
    assert html.startswith("<h1>A</h1>") and "&lt;img src=x&gt;" in html
    assert "<img" not in html and html.count("href=") == 1


@pytest.mark.parametrize("redone", [False, True])
def test_an_answer_that_repeats_an_import_outlasts_its_undo(project, write, redone):
    project.import_answers(write("a.csv", "item,worker,kind\npet0,ann,cat\npet1,ann,dog\n"))
    if redone:
        project.undo()
        project.redo()
    assert [project.submit("ann", "pet0", {"kind": "cat"}) for _ in range(2)] == [1, 0]
    project.undo()
    assert project.answers()[["item", "value", "origin"]].to_numpy().tolist() == [["pet0", "cat", "script"]]


def test_a_list_is_no_value(project):
    with pytest.raises(InputError, match="is not a label"):
        project.submit("ann", "pet0", {"kind": ["cat", "dog"]})
