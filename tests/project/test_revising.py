import numpy as np
import pytest

from tcrowd_desktop import Project, Question, TCrowdError
from tcrowd_desktop.project.verbs.revising import label_counts


@pytest.fixture
def pets(project):
    project.submit("ann", "pet0", {"kind": "fox", "age": 3})
    project.submit("ann", "pet0", {"kind": "cat"})
    project.submit("bob", "pet0", {"kind": "fox", "age": 20})
    project.submit("cy", "pet1", {"kind": "dog"})
    project.set_gold("pet2", "kind", "fox")
    return project


def kinds(project):
    table = project.snapshot().answers
    show = table.questions[0].show
    return [show(value) for value in table.value[table.question == 0]], [show(value) for value in table.known.value]


def test_the_affected_answers_can_be_counted_first(pets):
    assert [counts.tolist() for counts in label_counts(pets.snapshot(), "kind")] == [[1, 1, 1], [0, 0, 1]]


@pytest.mark.parametrize(
    ("verb", "arguments", "labels", "expected"),
    [
        ("rename_label", ("fox", "Vixen"), "cat dog Vixen", (["cat", "Vixen", "dog"], ["Vixen"])),
        ("merge_labels", ("fox", "dog"), "cat dog", (["cat", "dog", "dog"], ["dog"])),
        ("delete_label", ("fox",), "cat dog", (["cat", "dog"], [])),
        ("add_label", ("owl",), "cat dog fox owl", (["cat", "fox", "dog"], ["fox"])),
        ("reorder_labels", (["fox", "cat", "dog"],), "fox cat dog", (["cat", "fox", "dog"], ["fox"])),
        ("revise_labels", ([("dog", ["cat"]), ("cat", ["dog", "fox"])],), "dog cat", (["dog", "cat", "cat"], ["cat"])),
    ],
)
def test_answers_and_gold_follow_a_label_and_come_back(pets, verb, arguments, labels, expected):
    before = kinds(pets), pets.snapshot().questions, list(pets.earlier_answers()["value"])
    getattr(pets, verb)("kind", *arguments)
    assert (kinds(pets), pets.snapshot().questions[0].labels) == (expected, tuple(labels.split()))
    assert pets.snapshot().answers.value[pets.snapshot().answers.question == 1].tolist() == [3, 20]
    pets.undo()
    assert (kinds(pets), pets.snapshot().questions, list(pets.earlier_answers()["value"])) == before


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda p: p.rename_label("kind", "fox", "Cat "), "all different"),
        (lambda p: p.add_label("kind", " "), "none blank"),
        (lambda p: p.delete_label("kind", "owl"), "not a label"),
        (lambda p: p.add_label("age", "old"), "no labels"),
        (lambda p: p.reorder_labels("kind", ["cat", "dog"]), "each label"),
        (lambda p: p.edit_question("kind", name="AGE"), "already a question"),
        (lambda p: p.edit_question("kind", kind="continuous"), "cannot switch"),
        (lambda p: p.edit_question("age", high=10), "leaves out 1 value"),
        (lambda p: p.revise_tick_set(None, "kind", [("a", [])]), "already a question"),
        (lambda p: p.add_items({" ": {}}), "needs a key"),
        (lambda p: p.configure(gold_rate=2), "from 0 to 1"),
        (lambda p: p.configure(deadline_hours=float("nan")), "above zero"),
        (lambda p: p.configure(budget_answers="many"), "whole number"),
        (lambda p: p.configure(colour="red"), "no setting"),
    ],
)
def test_a_bad_edit_is_refused_and_changes_nothing(pets, attempt, cause):
    before = pets.snapshot()
    with pytest.raises(TCrowdError, match=cause):
        attempt(pets)
    assert pets.snapshot() is before


def test_a_question_is_edited_and_deleted_with_its_hand_outs(pets):
    pets.edit_question("kind", name="species", kind="ordinal", guidelines="Look at the *ears*.")
    assert pets.snapshot().questions[0] == Question(
        "species", "ordinal", ("cat", "dog", "fox"), guidelines="Look at the *ears*."
    )
    pets.reserve("ann", pets.propose("ann", 12).query("question == 'species'"))
    pets.delete_question("species")
    assert (list(pets.answers()["value"]), pets.queue("ann")) == ([3, 20], [])
    pets.undo()
    assert (len(pets.answers()), bool(pets.queue("ann"))) == (5, True)


def test_tick_options_keep_their_answers_through_a_revision(project):
    project.revise_tick_set(None, "has", [("fur", []), ("tail", [])])
    project.submit("ann", "pet0", {"has: fur": "yes", "has: tail": "no"})
    project.revise_tick_set("has", "shows", [("hair", ["fur"]), ("wings", [])], "Tick what you see.")
    assert list(project.snapshot().question_names[2:]) == ["shows: hair", "shows: wings"]
    assert project.answers()[["question", "value"]].to_numpy().tolist() == [["shows: hair", "yes"]]
    project.revise_tick_set("shows", "shows", [])
    assert list(project.snapshot().question_names) == ["kind", "age"]


def test_a_worker_who_finished_gets_items_added_later(project):
    for pet in range(6):
        project.submit("ann", f"pet{pet}", {"kind": "cat", "age": 1})
    keys = project.add_texts(["A <b>new</b> pet", " ", "Another"])
    assert set(project.hand_out("ann", 10)["item"]) == set(keys)
    assert project.item(keys[0]).fields == {"text": "A <b>new</b> pet"}


def test_numbers_from_numpy_and_number_keys_are_stored_plainly(project):
    project.configure(budget_answers=np.int64(50), deadline_hours=2)
    for text in ("first", "second"):
        project.add_items({7: {"text": text}})
    with Project.open(project.path) as other:
        assert (other.snapshot().settings.budget_answers, other.item(7).fields["text"]) == (50, "second")
