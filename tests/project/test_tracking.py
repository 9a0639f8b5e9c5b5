import time

import pandas as pd
import pytest

from tcrowd_desktop import Question
from tcrowd_desktop.domain.errors import InputError


def give(project, worker, items, question="kind"):
    project.reserve(worker, pd.DataFrame({"item": [f"pet{n}" for n in items], "question": question}))
    return project.handouts()["id"][0]


def held(project, worker):
    return [item.key for item in project.queue(worker)]


def test_the_table_follows_progress(project):
    assert project.handouts().empty
    handout = give(project, "ann", [0, 1])
    project.submit("ann", "pet0", {"kind": "dog"})
    row = project.handouts().iloc[0]
    assert row[["worker", "state", "tasks", "answered", "left"]].tolist() == ["ann", "open", 2, 1, 1]
    assert project.unanswered(handout)["item"].tolist() == ["pet1"]
    project.submit("ann", "pet1", {"kind": "dog"})
    assert project.handouts()["state"].tolist() == ["done"]
    assert project.handouts(most_closed=0).empty


@pytest.mark.parametrize(("verb", "state"), [("expire", "overdue"), ("recall", "recalled")])
def test_freed_tasks_leave_the_queue_and_answers_stay(project, verb, state):
    handout = give(project, "ann", [0, 1])
    project.submit("ann", "pet0", {"kind": "dog"})
    getattr(project, verb)(handout)
    assert held(project, "ann") == []
    assert project.handouts()["state"].tolist() == [state]
    assert len(project.snapshot().answers) == 1


def test_reassigning_never_gives_a_worker_a_task_twice(project):
    project.submit("bob", "pet1", {"kind": "cat"})
    give(project, "bob", [2])
    ids = [give(project, "ann", [0, 1, 2, 3]), give(project, "cy", [3, 4])]
    project.submit("ann", "pet0", {"kind": "dog"})
    assert project.reassign(ids, "bob") == 2
    assert len(project.snapshot().pending.task) == 3
    assert held(project, "bob") == ["pet2", "pet3", "pet4"]


def test_a_task_at_its_cap_and_budget_can_be_reassigned(project):
    project.add_question(Question("once", labels=("a", "b"), max_answers=1))
    project.configure(budget_answers=1)
    assert project.reassign(give(project, "ann", [0], "once"), "bob") == 1


def test_a_refused_reassignment_leaves_the_hand_out_open(project):
    project.submit("bob", "pet0", {"kind": "cat"})
    project.pause_worker("cy")
    handout = give(project, "ann", [0])
    for worker, cause in (("bob", "none of these"), ("ann", "already has"), ("cy", "paused")):
        with pytest.raises(InputError, match=cause):
            project.reassign(handout, worker)
        assert held(project, "ann") == ["pet0"]


def test_extending_moves_the_deadline(project):
    handout = give(project, "ann", [0])
    before = project.handouts()["deadline"][0]
    project.extend(handout, 2)
    assert project.handouts()["deadline"][0] == pytest.approx(before + 7200, abs=1)


def test_an_overdue_hand_out_is_renewed_without_what_went_elsewhere(project):
    project.add_question(Question("once", labels=("a", "b"), max_answers=1))
    handout = give(project, "ann", [0, 1, 2], "once")
    project.expire(handout)
    give(project, "bob", [0], "once")
    give(project, "ann", [1], "once")
    project.extend(handout, 1)
    assert len(project.snapshot().pending.task) == 3
    assert held(project, "ann") == ["pet1", "pet2"]
    assert project.handouts()["deadline"][0] == pytest.approx(time.time() + 3600, abs=60)
    with pytest.raises(InputError, match="not open"):
        project.recall(handout)
