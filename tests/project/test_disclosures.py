"""A value that a worker has been shown never counts as their answer."""

from dataclasses import replace

import pytest

from tcrowd_desktop import Question, TCrowdError
from tests.project.test_packets import filled
from tests.replies import build_reply, get_values, send_reply

REFUSAL = "right answer to 'kind' has been shown"


@pytest.fixture
def practised_project(project):
    project.set_gold("pet0", "kind", "fox")
    project.hand_out_items("pet0", "ann", "kind")
    project.set_practice("pet0")
    project.practise("ann", "pet0", {"kind": "cat"})
    return project


@pytest.fixture
def wrong_reply(project, tmp_path):
    """Ann's acknowledged reply, whose `kind` her coaching sheet has corrected."""
    project.hand_out_items("pet0", "ann")
    project.export_packet("ann", tmp_path / "ann.xlsx")
    reply = send_reply(project, "ann", build_reply(project, "ann", "pet0", {"kind": "cat", "age": 3}))
    project.back_up()
    project.decide("pet0", "kind", "fox")
    project.save_coaching_sheet("ann", tmp_path / "ann.html")
    return reply


def change_answer(reply, index, value):
    return replace(reply, answers=[replace(a, value=value) if k == index else a for k, a in enumerate(reply.answers)])


@pytest.mark.parametrize(
    "end_round", [lambda p: p.set_practice([]), lambda p: p.undo(), lambda p: p.restart_practice("ann")]
)
def test_practice_gold_is_never_handed_out_again(practised_project, end_round):
    project = practised_project
    end_round(project)
    assert not project.queue("ann")
    for worker in ("ann", "bob"):
        tasks = project.hand_out(worker, 100)
        assert len(tasks) == 11 and tasks.query("item == 'pet0' and question == 'kind'").empty
    with pytest.raises(TCrowdError, match=REFUSAL):
        project.submit("ann", "pet0", {"kind": "fox"})


def test_released_practice_gold_goes_only_to_those_who_have_not_seen_it(practised_project):
    project = practised_project
    project.release("pet0", "kind")
    assert [project.hand_out_items("pet0", worker, "kind") for worker in ("ann", "bob")] == [0, 1]


def test_a_corrected_answer_cannot_be_replaced_or_withdrawn(project, wrong_reply):
    for reply in (change_answer(wrong_reply, 0, "fox"), replace(wrong_reply, answers=[], skip="I cannot tell")):
        with pytest.raises(TCrowdError, match=REFUSAL):
            send_reply(project, "ann", reply)
    send_reply(project, "ann", change_answer(wrong_reply, 1, 4))
    assert get_values(project) == {("pet0", "kind"): "cat", ("pet0", "age"): 4}


def test_a_packet_cannot_bring_the_disclosed_value_in(project, wrong_reply, tmp_path):
    (problem,) = project.return_packet(filled(tmp_path / "ann.xlsx", {1: {"kind": "fox", "age": 3}})).problems
    assert REFUSAL in problem and get_values(project)["pet0", "kind"] == "cat"


def test_asking_again_passes_a_disclosed_task_to_somebody_else(project, wrong_reply):
    project.ask_again("pet0")
    assert [question.name for question in project.queue("ann")[0].questions] == ["age"]
    assert "kind" not in project.hand_out("ann", 10, items="pet0")["question"].tolist()
    assert project.hand_out_items("pet0", "bob", "kind") == 1


@pytest.mark.parametrize("change", ["undo", "restore", "merge", "remove"])
def test_a_disclosure_outlasts_later_changes(project, wrong_reply, change):
    {
        "undo": project.undo,
        "restore": lambda: project.restore(project.backups()[0].path),
        "merge": lambda: project.merge_workers("ann", into="bob"),
        "remove": lambda: (project.remove_items("pet0"), project.snapshot(), project.undo()),
    }[change]()
    with pytest.raises(TCrowdError, match=REFUSAL):
        project.submit("bob" if change == "merge" else "ann", "pet0", {"kind": "fox"})


def test_a_disclosed_task_does_not_return_to_the_queue_with_a_backup(project, tmp_path):
    project.set_gold("pet0", "kind", "fox")
    project.hand_out_items("pet0", "ann")
    backup = project.back_up()
    project.set_practice("pet0")
    project.practise("ann", "pet0", {"kind": "cat"})
    project.restore(backup.path)
    assert [question.name for question in project.queue("ann")[0].questions] == ["age"]


def test_the_successors_of_a_disclosed_option_are_disclosed(project):
    project.add_question(Question("marks", "ticks", ("spots", "scar")))
    project.set_gold("pet0", "marks", ["spots"])
    project.set_practice("pet0")
    project.practise("ann", "pet0", {"marks": []})
    project.set_practice([])
    project.split_label("marks", "scar", ["cut", "burn"])
    for worker in ("ann", "bob"):
        assert set(project.hand_out(worker, 100, items="pet0")["question"]) == {"kind", "age"}


def test_a_disclosed_mistake_is_not_withdrawn_through_its_parent(project, tmp_path):
    project.edit_question("age", only_if={"kind": ["cat"]})
    project.hand_out_items("pet0", "ann")
    project.submit("ann", "pet0", {"kind": "cat", "age": 3})
    project.decide("pet0", "kind", "cat")
    project.decide("pet0", "age", 20)
    project.save_coaching_sheet("ann", tmp_path / "ann.html")
    project.submit("ann", "pet0", {"kind": "dog"})
    assert get_values(project)["pet0", "age"] == 3
