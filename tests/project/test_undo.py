import pytest

from tcrowd_desktop import Project, Question, TCrowdError
from tcrowd_desktop.project.forms import Given, Reply
from tcrowd_desktop.store.undo import MOST_STEPS

HEAD = "item,question,worker,value\n"


def answers(project):
    return sorted(map(tuple, project.answers()[["item", "question", "worker", "value"]].to_numpy().tolist()))


def test_an_import_is_undone_and_redone_even_after_reopening(project, write):
    project.submit("ann", "pet0", {"kind": "cat"})
    before = answers(project)
    project.import_answers(write("a.csv", HEAD + "pet0,kind,ann,owl\nnew,size,di,big\nnew,size,ann,small\n"))
    after = answers(project)
    project.close()
    with Project.open(project.path) as reopened:
        assert reopened.undo().startswith("Undid: Import")
        assert answers(reopened) == before
        assert [reopened.status()[name] for name in ("items", "questions", "workers")] == [6, 2, 3]
        assert reopened.earlier_answers().empty
        reopened.redo()
        assert answers(reopened) == after


def test_undo_keeps_later_answers_and_all_they_need(project, write):
    rows = "new,size,di,big\nnew,size,ed,small\nother,kind,ed,owl\nother,kind,di,bat\n"
    project.import_answers(write("a.csv", HEAD + rows))
    project.submit("di", "new", {"kind": "owl"})
    project.submit("ann", "new", {"size": "big"})
    assert "kept 1 worker, 1 question, 3 labels, 1 item" in project.undo()
    assert answers(project) == [("new", "kind", "di", "owl"), ("new", "size", "ann", "big")]
    assert [set(each.labels) for each in project.snapshot().questions] == [
        {"cat", "dog", "fox", "owl"},
        set(),
        {"big", "small"},
    ]


def test_a_workers_correction_outlives_the_undo_of_an_import_that_changed_the_answer(project, write):
    project.submit("ann", "pet0", {"kind": "cat"})
    project.import_answers(write("a.csv", HEAD + "pet0,kind,ann,dog\n"))
    project.submit("ann", "pet0", {"kind": "fox"})
    project.undo()
    assert answers(project) == [("pet0", "kind", "ann", "fox")]
    assert sorted(project.earlier_answers()[["value", "now"]].to_numpy().tolist()) == [["cat", "fox"], ["dog", "fox"]]


def test_workers_actions_are_no_steps_even_inside_the_operators(project):
    project.submit("ann", "pet0", {"age": 3})
    with project.change("Read a packet"):
        project.submit("bob", "pet0", {"age": 4})
    assert project.undo_steps() == ["Set up"]
    project.undo()
    assert len(answers(project)) == 2


def test_redo_is_refused_where_workers_have_used_what_it_would_remove(project):
    project.delete_label("kind", "fox")
    project.undo()
    project.submit("ann", "pet0", {"kind": "fox"})
    with pytest.raises(TCrowdError, match="1 label that workers have used"):
        project.redo()
    assert answers(project) == [("pet0", "kind", "ann", "fox")]


def test_a_new_action_ends_redo_and_old_steps_are_dropped(project):
    project.file.db.execute("PRAGMA synchronous = OFF")
    project.pause_worker("ann")
    project.undo()
    assert project.redo_steps() == ["Paused ann"]
    for overlap in range(10, 15 + MOST_STEPS):
        project.configure(fixed_overlap=overlap)
    assert (project.redo_steps(), len(project.undo_steps())) == ([], MOST_STEPS)
    with pytest.raises(TCrowdError, match="nothing to redo"):
        project.redo()


def test_undo_leaves_what_a_worker_changed_in_the_same_row(project):
    project.reserve("ann", project.propose("ann", 12).query("item == 'pet0'"))
    with project.change("Gave more time"):
        project.file.db.execute("UPDATE handout SET deadline = deadline + 100")
    project.submit("ann", "pet0", {"kind": "cat", "age": 2})
    project.undo()
    assert project.file.db.value("SELECT state FROM handout") == "done"


def test_answers_on_their_way_still_arrive_after_their_hand_out_is_undone(project):
    project.reserve("ann", project.propose("ann", 12).query("item == 'pet0'"))
    project.undo()
    assert project.queue("ann") == []
    project.replies([("ann", Reply(1, [1], [Given([1], "cat")]))], "browser")
    project.redo()
    assert answers(project) == [("pet0", "kind", "ann", "cat")]
    assert [question.name for question in project.queue("ann")[0].questions] == ["age"]


def test_undoing_a_recall_does_not_pass_the_cap_of_a_task_that_went_out_since(project):
    project.edit_question("kind", max_answers=1)
    tasks = project.propose("ann", 12).query("item == 'pet0'")
    project.reserve("ann", tasks)
    project.recall(1)
    with project.change("Took tasks", "bob"):
        project.reserve("bob", tasks)
    project.undo()
    assert [question.name for question in project.queue("ann")[0].questions] == ["age"]


def test_undoing_a_wider_range_still_holds_the_answers_given_under_it(project):
    project.edit_question("age", high=100.0)
    project.submit("ann", "pet0", {"age": 45})
    project.undo()
    assert project.snapshot().questions[1].bounds == (0, 45)


def test_undoing_a_merge_does_not_bring_the_link_back(project):
    with project.change("Made a link"):
        project.file.db.execute("INSERT INTO link (worker, token) VALUES (1, 'secret')")
    project.merge_workers("ann", into="bob")
    project.undo()
    assert list(project.snapshot().worker_names) == ["ann", "bob", "cy"]
    assert project.file.db.value("SELECT count(*) FROM link") == 0


def test_the_estimate_follows_an_undo(project):
    for worker, kind in (("ann", "cat"), ("bob", "fox"), ("cy", "fox")):
        project.submit(worker, "pet0", {"kind": kind})
    project.merge_labels("kind", "fox", into="dog")
    assert project.infer().tasks["value"][0] == "dog"
    project.undo()
    assert project.infer().tasks["value"][0] == "fox"


def test_undo_is_refused_rather_than_give_two_questions_one_name(project):
    project.delete_question("age")
    project.add_question(Question("age", labels=("young", "old")))
    project.submit("ann", "pet0", {"age": "old"})
    project.undo()
    with pytest.raises(TCrowdError, match="two things one name"):
        project.undo()
    assert answers(project) == [("pet0", "age", "ann", "old")]


def test_the_history_says_who_did_what(project, monkeypatch):
    def nameless():
        raise KeyError("uid not found")

    monkeypatch.setattr("getpass.getuser", nameless)
    project.rename_worker("ann", "Änne")
    project.submit("Änne", "pet0", {"age": 5})
    project.submit("Änne", "pet0", {"age": 4})
    project.undo()
    assert list(project.history()["actor"][1:]) == ["operator", "Änne", "Änne", "operator"]
    assert list(project.history(workers=False, containing="äNNE", most=1)["action"]) == ["Undid: Renamed ann to Änne"]
    assert project.earlier_answers("pet0")[["worker", "value", "now"]].to_numpy().tolist() == [["ann", 5, 4]]
