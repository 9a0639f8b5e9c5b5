"""A reply that is sent again, or late, never changes the project without the worker being asked."""

import contextlib
import random
from dataclasses import replace

import pytest

from tcrowd_desktop import Question, TCrowdError
from tcrowd_desktop.store import queues
from tests.project.test_packets import filled
from tests.replies import build_reply, get_values, send_reply


@pytest.fixture
def reply(project):
    project.hand_out_items("pet0", "ann", "kind")
    return build_reply(project, "ann", "pet0", {"kind": "cat"})


@pytest.mark.parametrize("is_acknowledged", [False, True])
@pytest.mark.parametrize("is_paused", [False, True])
def test_a_resent_reply_does_not_answer_a_task_that_is_asked_again(project, reply, is_acknowledged, is_paused):
    acknowledged_reply = send_reply(project, "ann", reply)
    project.pause_worker("ann", is_paused)
    project.ask_again("pet0")
    if not is_acknowledged:
        assert send_reply(project, "ann", reply) == acknowledged_reply
    for saved_again in (acknowledged_reply, replace(acknowledged_reply, answers=[], skip="I cannot tell")):
        with pytest.raises(TCrowdError, match="asked you about this item again"):
            send_reply(project, "ann", saved_again)
    assert not get_values(project) and len(project.queue("ann")) == (not is_paused)


def test_the_same_value_counts_on_the_form_that_asks_again(project, reply):
    send_reply(project, "ann", reply)
    project.ask_again("pet0")
    send_reply(project, "ann", build_reply(project, "ann", "pet0", {"kind": "cat"}))
    assert get_values(project) == {("pet0", "kind"): "cat"}


def test_a_correction_that_predates_the_request_is_confirmed_first(project, reply):
    correction = replace(send_reply(project, "ann", reply), answers=[replace(reply.answers[0], value="dog")])
    project.ask_again("pet0")
    with pytest.raises(TCrowdError, match="asked you about this item again") as refusal:
        send_reply(project, "ann", correction)
    send_reply(project, "ann", replace(correction, version=refusal.value.version))
    assert get_values(project) == {("pet0", "kind"): "dog"}


def test_an_old_packet_does_not_bring_back_the_answer_of_a_paused_worker(project, reply, tmp_path):
    packet = filled(project.export_packet("ann", tmp_path / "ann.xlsx").path, {1: {"kind": "cat"}})
    assert project.return_packet(packet).answers == 1
    project.pause_worker("ann")
    project.ask_again("pet0")
    assert project.return_packet(packet).answers == 0


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_the_cached_queue_equals_the_stored_one(project, seed):
    project.add_items({f"pet{n}": {"text": f"Pet number {n}"} for n in range(30)})
    project.add_question(Question("breed", labels=("a", "b"), only_if={"kind": ["dog"]}))
    generator, keys = random.Random(seed), list(project.snapshot().items.keys)

    def submit_and_roll_back(key):
        with project.change("Fail", worker="ann"):
            project.submit("ann", key, {"kind": "cat", "age": 1})
            project.forms("ann", 3)
            raise TCrowdError("rolled back")

    actions = [
        lambda key: project.hand_out_items(generator.sample(keys, 8), "ann"),
        lambda key: project.submit("ann", key, {"kind": generator.choice(["cat", "dog"]), "age": 2}),
        lambda key: project.submit("ann", key, {"age": 3}),
        lambda key: project.submit("bob", key, {"age": 3}),
        lambda key: project.skip("ann", key),
        lambda key: project.ask_again(key),
        lambda key: project.recall(project.handouts()["id"].max()) if len(project.handouts()) else None,
        submit_and_roll_back,
    ]
    lengths = set()
    for action in generator.choices(actions, [2, 6, 2, 1, 3, 1, 1, 2], k=80):
        with contextlib.suppress(TCrowdError):
            action(generator.choice([queued.key for queued in project.queue("ann")] or keys))
        expected = [(item, questions) for item, _, questions, _ in queues.open_items(project.file.db, 1)]
        forms = project.forms("ann", 3)
        assert ([(form.item, form.tasks) for form in forms.forms], forms.total) == (expected[:3], len(expected))
        lengths.add(forms.total)
    assert len(lengths) > 5


def test_an_answer_that_a_skip_withdraws_leaves_the_results(project, reply):
    acknowledged_reply = send_reply(project, "ann", reply)
    project.submit("ann", "pet1", {"kind": "dog"})
    assert project.results()["n_answers"].sum() == 2
    send_reply(project, "ann", replace(acknowledged_reply, answers=[], skip="I cannot tell"))
    assert get_values(project) == {("pet1", "kind"): "dog"}
    assert project.results()["n_answers"].sum() == len(project.latest().table) == 1


def test_a_new_answer_to_a_parent_that_was_asked_again_withdraws_the_child(project):
    project.edit_question("age", only_if={"kind": ["cat"]})
    project.hand_out_items("pet0", "ann")
    send_reply(project, "ann", build_reply(project, "ann", "pet0", {"kind": "cat", "age": 3}))
    project.ask_again("pet0", "kind")
    send_reply(project, "ann", build_reply(project, "ann", "pet0", {"kind": "dog"}))
    assert get_values(project) == {("pet0", "kind"): "dog"}


def test_a_child_is_not_asked_again_without_its_parent(project):
    project.edit_question("age", only_if={"kind": ["cat"]})
    project.submit("ann", "pet0", {"kind": "cat", "age": 3})
    project.submit("bob", "pet0", {"age": 4})
    project.ask_again("pet0")
    assert [len(queued.questions) for queued in project.queue("ann")] == [2] and not project.queue("bob")
    assert project.undo() == "Undid: Asked again about 1 item"


def test_a_resent_parent_does_not_withdraw_a_child_that_was_answered_since(project, reply):
    project.edit_question("age", only_if={"kind": ["dog"]})
    project.hand_out_items("pet0", "ann", "age")
    acknowledged_reply = send_reply(project, "ann", build_reply(project, "ann", "pet0", {"kind": "cat"}))
    assert len(acknowledged_reply.tasks) == 2
    project.decide("pet0", "kind", "dog")
    project.hand_out_items("pet0", "ann", "age")
    send_reply(project, "ann", build_reply(project, "ann", "pet0", {"age": 3}))
    send_reply(project, "ann", acknowledged_reply)
    assert get_values(project) == {("pet0", "kind"): "cat", ("pet0", "age"): 3}


def test_only_a_packet_that_was_written_after_the_request_answers_it(project, reply, tmp_path):
    old_packet = filled(project.export_packet("ann", tmp_path / "old.xlsx").path, {1: {"kind": "cat"}})
    project.return_packet(old_packet)
    project.pause_worker("ann")
    project.ask_again("pet0")
    project.pause_worker("ann", False)
    project.hand_out_items("pet0", "ann", "kind")
    assert project.return_packet(old_packet).answers == 0
    new_packet = filled(project.export_packet("ann", tmp_path / "new.xlsx").path, {1: {"kind": "cat"}})
    project.recall(project.handouts()["id"].max())
    assert project.return_packet(new_packet).answers == 1
