"""Edits and undo carry along, withdraw or protect everything that depends on a label, an option or a text."""

import json

import pandas as pd
import pytest

from tcrowd_desktop import Question, TCrowdError
from tcrowd_desktop.store import models
from tcrowd_desktop.store.dependants import TASK_TABLE_NAMES, VALUE_TABLES
from tcrowd_desktop.store.values import parse_values, stored_questions, to_file
from tests.project.test_packets import filled
from tests.replies import build_reply, get_values, send_reply

ALICE = [{"start": 0, "end": 5, "label": "person"}]


@pytest.fixture
def project(project):
    project.add_items({"mail": {"text": "Alice wrote to Bob", "subject": "RE: Fwd"}})
    project.add_question(Question("marks", "ticks", ("spots", "scar", "collar"), optional=True))
    project.add_question(Question("names", "spans", ("person", "city")))
    return project


def accept_value(project, key, question, value, confidence=0.9):
    """Stores a value as `accept_predictions` does, without a model and its spot checks."""
    with project.file.write() as tx:
        item_id = int(tx.snapshot().items.ids[tx.snapshot().item_index(key)])
        parsed = parse_values(stored_questions(tx.db), {question: value})
        models.accept(
            tx.db, [(item_id, p.id, to_file(tx.db, p, parsed_value), confidence) for p, parsed_value in parsed.items()]
        )
        tx.record("Accepted a prediction")


def get_accepted(project):
    table = project.snapshot().answers
    items, questions = table.tasks.split(table.accepted.task)
    return {
        (project.snapshot().items.keys[item], table.questions[q].name): table.questions[q].show(value, table.documents)
        for item, q, value in zip(items, questions, table.accepted.value, strict=True)
    }


def list_ticks(values, key="pet0"):
    return [name.removeprefix("marks: ") for (item, name), value in values.items() if item == key and value == "yes"]


def prepare_reply(project, key, values):
    project.hand_out_items([key], "ann", list(values))
    return build_reply(project, "ann", key, values)


def test_the_list_of_dependants_covers_the_schema(project):
    sql = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'"
    columns = set(project.file.db.execute(sql))
    task_tables = {table for table, column in columns if column == "item" and (table, "question") in columns}
    assert task_tables == {*TASK_TABLE_NAMES, "disclosure"}  # which outlasts its item and question
    assert {table for table in task_tables if (table, "value") in columns} == {table.name for table in VALUE_TABLES}


def test_a_waiting_tick_follows_a_chain_of_merges(project):
    reply = prepare_reply(project, "pet0", {"marks": ["scar"]})
    project.merge_labels("marks", "scar", into="collar")
    project.merge_labels("marks", "collar", into="spots")
    project.add_label("marks", "scar")
    send_reply(project, "ann", reply)
    assert get_values(project) == {("pet0", "marks: spots"): "yes"}


def test_a_waiting_label_follows_its_merge_and_not_its_name(project):
    reply = prepare_reply(project, "pet0", {"kind": "fox"})
    project.merge_labels("kind", "fox", into="dog")
    project.add_label("kind", "fox")
    project.merge_labels("kind", "fox", into="cat")
    send_reply(project, "ann", reply)
    assert get_values(project) == {("pet0", "kind"): "dog"}


@pytest.mark.parametrize("keeps_name", [False, True])
@pytest.mark.parametrize(
    ("question", "label", "value"), [("kind", "cat", "cat"), ("marks", "scar", ["scar"]), ("names", "person", ALICE)]
)
def test_a_waiting_value_with_a_split_label_is_refused(project, question, label, value, keeps_name):
    reply = prepare_reply(project, "mail", {question: value})
    project.split_label(question, label, [label if keeps_name else "first", "second"])
    with pytest.raises(TCrowdError, match=f"'{label}' has been removed or split"):
        send_reply(project, "ann", reply)
    assert not get_values(project)
    (queued,) = project.queue("ann")
    assert len(queued.questions) == len(project.snapshot().whole_question(question)[1])


def test_a_packet_follows_merged_options_and_reports_a_split_label(project, tmp_path):
    project.hand_out_items(["pet0", "pet1"], "ann", ["kind", "marks"])
    packet = project.export_packet("ann", tmp_path / "ann.xlsx").path
    project.merge_labels("marks", "scar", into="spots")
    project.split_label("kind", "cat", ["cat", "lynx"])
    cells = {1: {"kind": "dog", "marks: scar": "x", "marks: spots": "no"}, 2: {"kind": "cat", "marks: scar": "no"}}
    (problem,) = project.return_packet(filled(packet, cells)).problems
    assert "'cat' has been split" in problem
    assert get_values(project) == {
        ("pet0", "kind"): "dog",
        ("pet0", "marks: spots"): "yes",
        **dict.fromkeys([("pet0", "marks: collar"), ("pet1", "marks: spots"), ("pet1", "marks: collar")], "no"),
    }


def test_a_split_that_keeps_the_name_keeps_its_guide_and_conditions(project):
    project.describe_label("kind", "cat", definition="Purrs.")
    project.edit_question("age", only_if={"kind": ["cat"]})
    project.split_label("kind", "cat", ["cat", "lynx"])
    kind, age = project.snapshot().questions[:2]
    assert (kind.labels, kind.label_guides["cat"].definition) == (("cat", "lynx", "dog", "fox"), "Purrs.")
    assert age.only_if == {"kind": ("cat", "lynx")}


def test_undoing_a_merge_does_not_bring_back_a_corrected_tick(project):
    project.submit("ann", "pet0", {"marks": ["scar"]})
    project.merge_labels("marks", "scar", into="spots")
    project.submit("ann", "pet0", {"marks": []})
    project.undo()
    assert list_ticks(get_values(project)) == []


def test_a_decision_on_one_option_does_not_overrule_the_option_merged_into_it(project):
    project.submit("ann", "pet0", {"marks": ["scar"]})
    project.decide("pet0", "marks: spots", "no")
    project.merge_labels("marks", "scar", into="spots")
    assert project.results().set_index(["item", "question"]).loc[("pet0", "marks: spots"), "value"] == "yes"


def test_accepted_predictions_follow_a_merged_option(project):
    accept_value(project, "pet0", "marks", ["scar"])
    accept_value(project, "pet1", "marks", [])
    project.merge_labels("marks", "scar", into="spots")
    assert [list_ticks(get_accepted(project), key) for key in ("pet0", "pet1")] == [["spots"], []]
    assert project.snapshot().answers.accepted.confidence.tolist() == pytest.approx([0.9, 0.9, 0.81, 0.9])


@pytest.mark.parametrize(
    ("question", "label", "value", "other_value"),
    [("kind", "cat", "cat", "dog"), ("marks", "scar", ["scar"], ["spots"]), ("names", "person", ALICE, [])],
)
def test_a_split_withdraws_only_the_accepted_predictions_with_its_label(project, question, label, value, other_value):
    accept_value(project, "pet0", question, value)
    accept_value(project, "pet1", question, other_value)
    project.split_label(question, label, [label, "second"])
    part_names = project.snapshot().question_names[list(project.snapshot().whole_question(question)[1])]
    assert get_accepted(project).keys() == {("pet1", name) for name in part_names}


def test_asking_again_withdraws_accepted_predictions(project):
    for key in ("pet0", "pet1", "pet2"):
        accept_value(project, key, "kind", "cat")
    project.submit("ann", "pet0", {"kind": "dog"})
    assert [project.ask_again(key, "kind") for key in ("pet0", "pet1")] == [1, 0]
    assert get_accepted(project) == {("pet2", "kind"): "cat"}


def test_a_narrower_range_withdraws_the_accepted_predictions_outside_it(project):
    accept_value(project, "pet0", "age", 25)
    accept_value(project, "pet1", "age", 5)
    project.edit_question("age", high=20)
    assert get_accepted(project).keys() == {("pet1", "age")}


@pytest.mark.parametrize("imports_again", [False, True])
def test_a_models_probabilities_are_summed_when_labels_are_merged(project, write, imports_again):
    path = write("tree.csv", "item,question,cat,dog,fox\npet0,kind,0.1,0.3,0.6\n")
    project.import_predictions(path)
    project.merge_labels("kind", "fox", into="dog")
    if imports_again:
        project.import_predictions(path)
    predictions = project.model_predictions()
    assert (predictions["value"].item(), predictions["score"].item()) == ("dog", pytest.approx(0.9))


@pytest.mark.parametrize(
    ("question", "first", "second", "revision", "expected"),
    [
        ("kind", "fox", "cat", [("cat", ["cat"]), ("dog", ["dog"])], ["fox"]),
        ("names", ALICE, [], [("city", ["city"])], ["person 0–5"]),
        ("marks", ["scar"], [], [("spots", ["spots", "scar"]), ("collar", ["collar"])], ["scar"]),
        ("marks", ["scar"], [], [("scar", [])], ["scar"]),
        ("marks", "not applicable", [], [("spots", ["spots"])], ["not applicable"] * 3),
    ],
)
def test_earlier_answers_outlast_their_label(project, question, first, second, revision, expected):
    for value in (first, second):
        project.submit("ann", "mail", {question: value})
    before = project.earlier_answers()
    project.revise_labels(question, revision)
    assert project.earlier_answers()["value"].tolist() == expected
    project.undo()
    assert project.earlier_answers().equals(before)


def test_undo_is_refused_where_a_span_would_lose_its_words(project):
    project.edit_items("pet0", {"text": "Alice feeds the cat"})
    project.submit("ann", "pet0", {"names": ALICE})
    with pytest.raises(TCrowdError, match=r"Cannot undo 'Edited 1 item': answers to 'names' mark .* item 'pet0'\.$"):
        project.undo()
    assert project.item("pet0").fields["text"] == "Alice feeds the cat"


def test_redo_is_refused_where_a_span_would_lose_its_words(project):
    project.edit_items("mail", {"text": "RE: Fwd: Alice"})
    project.undo()
    project.submit("ann", "mail", {"names": ALICE})
    with pytest.raises(TCrowdError, match="Cannot redo"):
        project.redo()


@pytest.mark.parametrize(("end", "can_undo"), [(5, True), (24, False)])
def test_an_appended_text_can_be_undone_unless_it_is_marked(project, end, can_undo):
    project.edit_items("mail", {"text": "Alice wrote to Bob Smith"})
    project.submit("ann", "mail", {"names": [{"start": 0, "end": end, "label": "person"}]})
    if can_undo:
        project.undo()
    else:
        with pytest.raises(TCrowdError):
            project.undo()
    assert project.item("mail").fields["text"].endswith("Bob") == can_undo


def test_an_answered_question_cannot_be_pointed_at_another_field(project):
    project.submit("ann", "mail", {"names": ALICE})
    with pytest.raises(TCrowdError, match="'text' cannot change"):
        project.edit_question("names", options={"field": "subject"})


def test_editing_a_text_withdraws_the_predicted_spans_in_it(project):
    accept_value(project, "mail", "names", ALICE)
    project.edit_items("mail", {"text": "RE: Fwd: Alice"})
    assert not get_accepted(project)


@pytest.mark.parametrize(("text", "is_stored"), [("RE: Fwd: Alice wrote to Bob", False), ("Alice wrote to Bob!", True)])
def test_a_waiting_span_is_stored_only_if_it_keeps_its_words(project, text, is_stored):
    reply = prepare_reply(project, "mail", {"names": ALICE})
    project.edit_items("mail", {"text": text})
    if is_stored:
        send_reply(project, "ann", reply)
    else:
        with pytest.raises(TCrowdError, match="has been edited since you answered 'names'"):
            send_reply(project, "ann", reply)
    assert list(get_values(project).values()) == [ALICE] * is_stored


def get_results(project):
    return project.results().set_index(["item", "question"])["value"].dropna().to_dict()


def test_merging_into_a_new_option_keeps_the_unticked_answers_and_the_open_tasks(project):
    for worker, ticks in (("bob", ["scar"]), ("cy", [])):
        project.submit(worker, "pet0", {"marks": ticks})
    project.set_gold("pet1", "marks", [])
    reply = prepare_reply(project, "pet0", {"marks": []})
    project.add_label("marks", "injury")
    project.merge_labels("marks", "scar", into="injury")
    send_reply(project, "ann", reply)
    assert [get_values(project, name)["pet0", "marks: injury"] for name in ("ann", "bob", "cy")] == ["no", "yes", "no"]
    assert get_results(project)["pet1", "marks: injury"] == "no" and not project.queue("ann")


def test_a_decision_against_an_option_survives_its_merge(project):
    for worker in ("ann", "bob"):
        project.submit(worker, "pet0", {"marks": ["scar"]})
    project.decide("pet0", "marks: scar", "no")
    project.merge_labels("marks", "scar", into="spots")
    assert list_ticks(get_results(project)) == []


def test_a_prediction_becomes_the_merged_label_once_that_is_the_likeliest(project, write):
    project.import_predictions(write("tree.csv", "item,question,cat,dog,fox\npet0,kind,0.4,0.3,0.3\n"))
    project.merge_labels("kind", "fox", into="dog")
    assert project.model_predictions()["value"].item() == "dog"


@pytest.mark.parametrize(("question", "label", "value"), [("kind", "cat", "cat"), ("marks", "scar", ["scar"])])
def test_a_split_that_keeps_the_name_can_be_answered_and_undone(project, question, label, value):
    project.submit("ann", "pet0", {question: value})
    project.split_label(question, label, [label, "second"])
    send_reply(project, "ann", build_reply(project, "ann", "pet0", {question: value}))
    expected = get_values(project)
    project.undo()
    assert get_values(project) == expected


@pytest.mark.parametrize("file_format", ["export", "lists"])
@pytest.mark.parametrize("change", ["merge", "split", "narrow", "ask again and merge"])
@pytest.mark.parametrize(("question", "label", "other"), [("marks", "scar", "spots"), ("names", "person", "city")])
@pytest.mark.slow
def test_importing_a_file_again_does_not_reverse_an_edit(project, write, file_format, change, question, label, other):
    values = {"marks": (["scar"], []), "names": (ALICE, [])}[question]
    for worker, value in zip(("ann", "bob"), values, strict=True):
        project.submit(worker, "mail", {question: value})
    rows = [("mail", question, worker, json.dumps(value)) for worker, value in zip(("ann", "bob"), values, strict=True)]
    path = write("answers.csv", pd.DataFrame(rows, columns=["item", "question", "worker", "value"]).to_csv(index=False))
    if file_format == "export":
        project.export(path, what="answers")
    if "ask again" in change:
        project.ask_again("mail")
    if "merge" in change:
        project.merge_labels(question, label, into=other)
    else:
        project.split_label(question, label, [label if change == "narrow" else "first", "second"])

    def describe_project():
        return project.snapshot().questions, [
            (get_values(project, name), project.queue(name)) for name in ("ann", "bob")
        ]

    expected = describe_project()
    project.import_answers(path)
    assert describe_project() == expected


def test_imported_gold_does_not_bring_back_a_split_label(project, write):
    project.split_label("kind", "cat", ["tabby", "lynx"])
    project.import_gold(write("gold.csv", "item,question,value\npet0,kind,cat\npet1,kind,dog\n"))
    assert get_results(project) == {("pet1", "kind"): "dog"} and "cat" not in project.snapshot().questions[0].labels


@pytest.mark.parametrize(
    "text",
    [
        "item,question,cat,dog,fox\npet0,kind,0.1,0.3,0.6\n",
        'item,question,scores\npet0,kind,"{""cat"": 0.1, ""dog"": 0.3, ""fox"": 0.6}"\n',
    ],
)
def test_probabilities_under_a_former_name_follow_the_rename(project, write, text):
    project.rename_label("kind", "fox", "wolf")
    project.import_predictions(write("tree.csv", text))
    assert project.model_predictions()[["value", "score"]].to_numpy().tolist() == [["wolf", pytest.approx(0.6)]]


def test_a_split_does_not_hand_back_an_option_that_is_still_open(project):
    project.submit("ann", "pet0", {"marks": ["scar"]})
    project.add_label("marks", "bell")
    project.hand_out_items("pet0", "ann", "marks")
    project.split_label("marks", "scar", ["cut", "burn"])
    assert sorted(project.snapshot().pending.task) == sorted(set(project.snapshot().pending.task))
    assert len(project.queue("ann")[0].questions) == 5


def test_a_new_text_withdraws_the_accepted_predictions_of_its_item(project):
    for key in ("pet0", "pet1"):
        accept_value(project, key, "kind", "cat")
    project.edit_items(["pet0", "pet1"], {"source": "mail"})
    project.add_items({"pet0": {"text": "It barks"}})
    assert get_accepted(project).keys() == {("pet1", "kind")}
    project.undo()
    assert len(get_accepted(project)) == 2
