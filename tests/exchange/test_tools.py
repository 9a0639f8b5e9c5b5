import json
import zipfile

import pytest

from tcrowd_desktop import TCrowdError
from tcrowd_desktop.domain.import_choices import Use


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def result(name, kind, value):
    return {"from_name": name, "to_name": "text", "type": kind, "value": {kind: value}}


def annotation(who, *results, **facts):
    return {"completed_by": who, "result": list(results), **facts}


def test_label_studio_json(empty, write, rows):
    span = {"from_name": "ner", "type": "labels", "value": {"start": 0, "end": 2, "labels": ["Name"]}}
    bob = {"id": 3, "email": "bob@example.org"}
    first = [
        annotation(2, result("kind", "choices", ["fox"]), updated_at="2025-03-01T09:05:00Z", lead_time=4.5),
        annotation(2, result("kind", "choices", ["cat"]), updated_at="2025-03-01T09:00:00Z"),
        annotation(bob, result("age", "number", 2), span, ground_truth=True),
    ]
    second = [
        annotation(3, was_cancelled=True),
        annotation(2, result("stars", "rating", 4), reviews=[{"accepted": False}]),
    ]
    guess = {"model_version": "v1", "result": [result("kind", "choices", ["cat"])]}
    tasks = [
        {"id": 7, "data": {"text": "Sly"}, "annotations": first, "drafts": [5], "predictions": [guess]},
        {"id": 8, "data": {"text": "Loud"}, "annotations": second},
    ]
    path = write("export.json", json.dumps(tasks))
    done = empty.import_answers(path)
    assert rows(empty) == {
        ("7", "kind", "2", "fox"),
        ("7", "ner", "2", "[]"),
        ("7", "age", "bob@example.org", 2),
        ("7", "ner", "bob@example.org", '[{"start": 0, "end": 2, "label": "Name"}]'),
    }
    assert (done.items, done.workers, done.gold, done.skips) == (2, 2, 2, 3)
    assert "1 draft, 1 prediction, 1 rejected annotation" in "".join(done.notes)
    fox = empty.answers().set_index("question").loc["kind"]
    assert (fox["seconds"], fox["time"].isoformat()) == (4.5, "2025-03-01T09:05:00+00:00")
    assert not empty.import_answers(path).changes_something
    empty.import_predictions(path)
    assert ["v1", "7", "kind", "cat"] in empty.model_predictions()[
        ["model", "item", "question", "value"]
    ].values.tolist()


LS_HEAD = "annotation_id,annotator,created_at,id,lead_time,"


def test_label_studio_csv(empty, write, rows):
    text = LS_HEAD + "stars,tags,text\n"
    text += '1,"2",,7,4.2,"[{""rating"":4}]","{""choices"":[""big"",""red""]}",Sly\n2,"3",,7,1,,red,Sly\n,,,8,,,,Loud\n'
    assert empty.import_answers(write("a.csv", text)).items == 2
    assert {("7", "stars", "2", "4"), ("7", "tags: big", "2", "yes"), ("7", "tags: big", "3", "no")} < rows(empty)
    assert empty.item("8").fields == {"text": "Loud"}


def test_label_studio_on_separate_installs_is_matched_by_content(empty, write, rows):
    ann = write("ann.csv", LS_HEAD + "kind,image\n1,1,,5,2,cat,/data/upload/1/0a1b2c3d-%C3%A9cran.png\n")
    bob = write("bob.csv", LS_HEAD + "kind,image\n1,1,,9,2,dog,/data/upload/4/ffff0000-écran.png\n")
    empty.import_answers([ann, bob], worker_from="file")
    assert rows(empty) == {("écran.png", "kind", "ann", "cat"), ("écran.png", "kind", "bob", "dog")}


def test_ids_of_another_project_never_join_the_wrong_item(empty, write, rows):
    ann = write("ann.csv", LS_HEAD + "kind,text\n1,ann,,1,2,cat,Purrs\n2,ann,,2,2,dog,Barks\n")
    bob = write("bob.csv", LS_HEAD + "kind,text\n1,bob,,1,2,dog,Barks\n2,bob,,3,2,cat,Purrs\n")
    empty.import_answers([ann, bob])
    assert {(item, value) for item, _, _, value in rows(empty)} == {("Purrs", "cat"), ("Barks", "dog")}
    empty.undo()
    empty.import_answers(ann)
    assert empty.import_answers(bob).items == 0
    assert {(item, value) for item, _, _, value in rows(empty)} == {("1", "cat"), ("2", "dog")}
    with pytest.raises(TCrowdError, match="come from elsewhere"):
        empty.import_answers(write("cy.csv", LS_HEAD + "kind,text\n1,cy,,1,2,fox,Yips\n"))


MTURK = "HITId,WorkerId,AssignmentStatus,SubmitTime,"


@pytest.mark.parametrize(
    ("columns", "dog", "cat"),
    [
        ("Answer.kind", "dog", "cat"),
        ("Answer.kind.label", "dog", "cat"),
        ("Answer.kind.cat,Answer.kind.dog", "FALSE,TRUE", "true,false"),
        (
            "Answer.taskAnswers",
            '"[{""kind"":{""cat"":false,""dog"":true}}]"',
            '"[{""kind"":{""cat"":true,""dog"":false}}]"',
        ),
    ],
)
def test_mturk_answer_styles(empty, write, rows, columns, dog, cat):
    when = "Tue Feb 19 12:10:14 PST 2019"
    text = f"{MTURK}Input.url,{columns},Approve,Reject\nH1,W1,Submitted,{when},pup.jpg,{dog}\n"
    done = empty.import_answers(write("b.csv", text + f"H1,W2,Rejected,{when},pup.jpg,{cat}\n"))
    assert rows(empty) == {("H1", "kind", "W1", "dog")}
    assert "1 rejected assignment" in done.notes[-1]
    assert empty.answers()["time"][0].isoformat() == "2019-02-19T20:10:14+00:00"


def test_mturk_hits_with_several_items(empty, write, rows):
    text = MTURK + "Input.image1,Input.image2,Input.image10,Answer.q1,Answer.q10,Answer.q2\n"
    empty.import_answers(write("b.csv", text + "H1,W1,,,a.jpg,b.jpg,c.jpg,x,z,y\nH2,W1,,,d.jpg,,,x,,\n"))
    assert {(item[0], value) for item, _, _, value in rows(empty)} == set(zip("abcd", "xyzx", strict=True))


def test_toloka_without_task_ids(empty, write, rows):
    text = "INPUT:text\tOUTPUT:rank\tGOLDEN:rank\tASSIGNMENT:worker_id\tASSIGNMENT:status\r\n"
    text += '"Two\r\nlines"\t0\t1\t007\tAPPROVED\r\n\t\t\t\t\r\nOne\t\t\t008\tEXPIRED\r\nOne\t\t\t007\tSKIPPED\r\n'
    done = empty.import_answers(write("a.tsv", text))
    assert rows(empty) == {("Two lines", "rank", "007", "0")}
    assert (done.items, done.workers, done.gold, done.skips) == (2, 1, 1, 1)


def test_prodigy(empty, write, rows):
    def line(item, who, answer, **rest):
        return {"text": f"Text {item}", "_input_hash": item, "_annotator_id": who, "answer": answer, **rest}

    options = [{"id": 0, "text": "Bad"}, {"id": 1, "text": "Good"}]
    text = lines(
        line(-1, "one-ann", "accept", options=options, accept=[0]),
        line(-1, "one-bob", "reject", options=options, accept=[1]),
        line(2, "two-ann", "reject", label="RUDE"),
        line(2, "two-bob", "ignore", label="RUDE"),
    )
    assert empty.import_answers(write("a.jsonl", text)).skips
    assert rows(empty) == {("-1", "choice", "ann", "Bad"), ("2", "RUDE", "ann", "reject")}


def test_doccano(empty, rows, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for who, label in (("ann", ["C#"]), ("bob", ["Go"]), ("admin", []), ("cy", [[0, 2, "Name"]])):
            archive.writestr(f"{who}.jsonl", lines({"id": 1, "text": "Lovely", "label": label, "Comments": []}))
    done = empty.import_answers(tmp_path / "export.zip")
    spans = ("1", "spans", "cy", '[{"start": 0, "end": 2, "label": "Name"}]')
    assert rows(empty) == {("1", "label", "ann", "C#"), ("1", "label", "bob", "Go"), spans}
    assert done.workers == 3


RESPONSES = [{"value": "pos", "user_id": "u1"}, {"value": "neg", "user_id": "u2", "status": "draft"}]
FLAT = {"tone.responses": ["pos", "neg"], "tone.responses.users": ["u1", "u2"]}


@pytest.mark.parametrize(
    "record",
    [
        {"fields": {"text": "Lovely"}, "responses": {"tone": RESPONSES}, "suggestions": {"tone": {"value": "neg"}}},
        {"text": "Lovely", **FLAT, "tone.responses.status": ["submitted", "draft"], "tone.suggestion": "neg"},
        {"text": "Lovely", "tone": RESPONSES, "tone-suggestion": "neg", "tone-suggestion-metadata": {}},
    ],
)
def test_argilla(empty, write, rows, record):
    done = empty.import_answers(write("records.json", json.dumps([{"id": "r1", **record}])))
    assert rows(empty) == {("r1", "tone", "u1", "pos")}
    assert empty.item("r1").fields == {"text": "Lovely"}
    assert "1 suggestion, 1 draft" in done.notes[-1]


def test_a_tools_roles_can_be_changed(empty, write, rows):
    text = MTURK + "Input.url,Answer.kind,Answer.age\nH1,W1,,,pup.jpg,dog,31\n"
    empty.import_answers(write("b.csv", text), roles={"URL": Use.ITEM, "age": Use.IGNORE})
    assert rows(empty) == {("pup.jpg", "kind", "W1", "dog")}
