"""A field that could give the answer away is hidden however it arrives, and undo never exposes it."""

import zipfile

import pytest

from tcrowd_desktop import Question


def list_visible_fields(project, key):
    return [field.name for field in project.item(key).shown_fields()]


def import_items(project, write, keys, column="correct_label", **options):
    rows = "".join(f"{key},A long and wordy text about the animal {key},secret\n" for key in keys)
    project.import_items(write(f"{keys}.csv", f"item,text,{column}\n{rows}"), **options)


def test_undoing_an_import_keeps_its_field_hidden_on_the_items_that_stay(project, write, tmp_path):
    import_items(project, write, "abc")
    project.submit("ann", "a", {"kind": "cat", "age": 3})
    assert "(kept 'correct_label' hidden from workers)" in project.undo()
    project.hand_out_items("a", "bob")
    assert [field.name for field in project.forms("bob", 1).items.popitem()[1].shown_fields()] == ["text"]
    with zipfile.ZipFile(project.export_packet("bob", tmp_path / "bob.xlsx").path) as packet:
        assert not any(b"secret" in packet.read(name) for name in packet.namelist())
    project.decide_tasks("a")
    assert project.training_data().columns.tolist().count("text") == 1
    assert "secret" not in project.training_data().to_csv()


def test_a_field_stays_hidden_for_items_that_a_later_import_added(project, write):
    import_items(project, write, "ab", "source", roles={"source": "hidden"})
    import_items(project, write, "cd", "source")
    project.submit("ann", "c", {"kind": "cat"})
    for revert in (project.undo, project.undo, project.redo, project.redo):
        revert()
        assert list_visible_fields(project, "c") == ["text"]
    assert list_visible_fields(project, "a") == ["text"]


@pytest.mark.parametrize("is_answered", [False, True])
def test_a_field_that_was_hidden_for_a_question_is_shown_again_only_without_it(project, is_answered):
    project.add_items({f"pet{n}": {"coat": ("red", "grey")[n % 2]} for n in range(6)})
    project.edit_field("text", size="large")
    project.add_question(Question("colour", labels=("red", "grey")))
    assert list_visible_fields(project, "pet0") == ["text"]
    if is_answered:
        project.submit("ann", "pet0", {"colour": "red"})
    for _ in range(2):
        project.undo()
        assert ("coat" in list_visible_fields(project, "pet0")) != is_answered


def test_the_operators_own_choices_can_be_undone(project, write):
    import_items(project, write, "ab")
    project.edit_field("correct_label", visible=True)
    project.edit_field("correct_label", visible=False)
    project.undo()
    assert list_visible_fields(project, "a") == ["text", "correct_label"]


@pytest.mark.parametrize(("name", "text"), [("correct_label", "x"), ("score", "0.9"), ("animal", "fox")])
@pytest.mark.parametrize("verb", ["add_items", "edit_items"])
def test_a_field_is_hidden_as_on_import_when_a_script_adds_it(project, verb, name, text):
    fields = {name: text, "source": "mail"}
    project.add_items({"pet0": fields}) if verb == "add_items" else project.edit_items("pet0", fields)
    assert list_visible_fields(project, "pet0") == ["text", "source"]
    assert project.undo_steps()[0].endswith(f"and hid '{name}' from workers")


def test_a_field_that_the_operator_has_shown_stays_visible(project):
    project.add_items({"pet0": {"correct_label": "cat"}})
    project.edit_field("correct_label", visible=True)
    project.add_items({"pet9": {"text": "Pet", "correct_label": "dog"}})
    assert list_visible_fields(project, "pet9") == ["text", "correct_label"]


def test_a_field_that_a_question_compares_or_marks_is_not_hidden(project):
    project.add_question(Question("better", labels=("model_a", "model_b"), options={"compare": True}))
    project.add_question(Question("words", "spans", ("noun",), options={"field": "answer"}))
    project.add_items({"pet0": {"model_a": "Hi", "model_b": "Hello", "answer": "Paris"}})
    assert list_visible_fields(project, "pet0") == ["text", "model_a", "model_b", "answer"]


def test_undoing_an_earlier_change_of_the_layout_does_not_expose_a_field(project, write):
    import_items(project, write, "ab", "source")
    project.edit_field("text", size="large")
    import_items(project, write, "cd", "source", roles={"source": "hidden"})
    project.submit("ann", "c", {"kind": "cat"})
    for revert in (project.undo, project.undo, project.redo, project.redo):
        revert()
        assert list_visible_fields(project, "c") == ["text"]


def test_a_later_question_shows_the_hidden_fields_that_it_compares_or_marks(project):
    project.add_items({"pet0": {"model_a": "Hi", "model_b": "Hello", "gold_summary": "Paris", "score": "1"}})
    project.add_question(Question("better", labels=("model_a", "model_b"), options={"compare": True}))
    project.add_question(Question("words", "spans", ("noun",), options={"field": "gold_summary"}))
    assert list_visible_fields(project, "pet0") == ["text", "model_a", "model_b", "gold_summary"]
    assert project.undo().endswith("and showed 'gold_summary' to workers")
