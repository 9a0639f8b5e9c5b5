"""Appen, Zooniverse, Qualtrics, Google Forms, SageMaker and Potato; and text, spans and boxes from other tools."""

import json

import pandas as pd
import pytest

from tcrowd_desktop import TCrowdError

VOTES = [("a", "ann", "cat"), ("a", "bob", "dog"), ("b", "ann", "dog"), ("b", "bob", "dog")]


def meant(question, item=str):
    return {(item(key), question, who, label) for key, who, label in VOTES}


def csv(rows, **options):
    return pd.DataFrame(rows).to_csv(index=False, **options)


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def values(project, question):
    return project.answers().query("question == @question")["value"].tolist()


def test_appen_full_report(empty, write, rows):
    facts = {"_created_at": "5/14/2024 10:10:00", "_trust": 0.9, "_tainted": "false", "kind_gold_reason": ""}
    given = [{"_unit_id": i, "_worker_id": w, "kind": v, "kind_gold": "cat" * (i == "a"), **facts} for i, w, v in VOTES]
    done = empty.import_answers(write("f1.csv", csv([*given, given[0] | {"_worker_id": "x", "_tainted": "true"}])))
    assert (rows(empty), done.gold) == (meant("kind"), 1)
    assert "1 untrusted judgment" in done.notes[-1]
    with pytest.raises(TCrowdError, match="aggregated report"):
        empty.import_answers(write("a1.csv", "_unit_id,_trusted_judgments,kind\na,3,cat\n"))


def test_appen_json_report(empty, write, rows):
    def unit(key):
        judgments = [{"worker_id": w, "data": {"kind": v}, "tainted": False} for i, w, v in VOTES if i == key]
        return {"id": key, "job_id": 1, "data": {"text": "Purrs"}, "results": {"judgments": judgments}}

    empty.import_answers(write("job.json", lines(map(unit, "ab"))))
    assert rows(empty) == meant("kind")


def test_zooniverse(empty, write, rows):
    def line(n, item, who, label):
        box = [{"x": 1, "y": 2, "width": 3, "height": 4, "tool_label": "Paw"}] * (who == "ann")
        tasks = [{"task": "T0", "task_label": "Kind?", "value": label}, {"task": "T1", "value": box}]
        subject = json.dumps({item: {"retired": None, "file": "1.jpg", "#truth": "cat"}})
        facts = {"classification_id": n, "user_name": who, "subject_ids": item}
        return facts | {"annotations": json.dumps(tasks), "subject_data": subject}

    empty.import_answers(write("z.csv", csv(line(n, *vote) for n, vote in enumerate(VOTES))))
    assert rows(empty) > meant("Kind?")
    assert values(empty, "T1")[:2] == [[{"x": 1, "y": 2, "width": 3, "height": 4, "label": "Paw"}], []]
    assert [field.name for field in empty.layout() if not field.visible] == ["#truth"]


def test_qualtrics_with_three_rows_of_headers(empty, write, rows):
    text = "StartDate,Status,RecordedDate,ResponseId,RecipientEmail,DistributionChannel,1_Q1,2_Q1,Q9\n"
    text += "Start Date,Response Type,Recorded Date,Response ID,Recipient Email,Distribution Channel,Kind,Kind,Age\n"
    text += ",".join(['"{""ImportId"":""x""}"'] * 9) + "\n"
    for who, channel, cells in (("ann", "email", "cat,dog"), ("bob", "email", "dog,dog"), ("", "preview", "cat,cat")):
        text += f"2025-03-01 10:00:00,IP Address,2025-03-01 10:05:00,R_{who},{who},{channel},{cells},41\n"
    done = empty.import_answers(write("q.csv", text))
    assert rows(empty) == meant("Q1", {"a": "1", "b": "2"}.get)
    assert "'Q9'" in "".join(done.notes) and "1 preview" in done.notes[-1]


@pytest.mark.parametrize("who", ["Email Address", "Username", None])
def test_google_forms_grid(empty, write, who):
    when = {"Timestamp": "2025/03/14 10:11:12 AM GMT+1"}
    given = [when | {who: w} | {f"Kind? [{i}]": "cat" for i in "abc"} for w in ("ann", "bob")]
    done = empty.import_answers(write("f.csv", csv({k: v for k, v in row.items() if k} for row in given)))
    assert (done.items, done.workers, done.answers, [*empty.snapshot().question_names]) == (3, 2, 6, ["Kind?"])
    assert empty.answers()["time"][0].isoformat() == "2025-03-14T09:11:12+00:00"


def test_a_sagemaker_job_folder(empty, rows, tmp_path):
    for number, key in enumerate("ab"):
        (folder := tmp_path / "job" / "worker-response" / "iteration-1" / str(number)).mkdir(parents=True)
        given = [{"workerId": w, "answerContent": {"kind": {"label": v}}} for i, w, v in VOTES if i == key]
        (folder / f"2025-03-0{number + 1}.json").write_text(json.dumps({"answers": given}))
    manifest = ({"source": text, "kind": 0, "kind-metadata": {"class-name": "cat"}} for text in ("Purrs", "Barks"))
    (tmp_path / "job" / "output.manifest").write_text(lines(manifest))
    empty.import_answers(tmp_path / "job")
    assert rows(empty) == meant("kind", {"a": "0", "b": "1"}.get)
    assert empty.item("1").fields == {"text": "Barks"}


def test_a_sagemaker_consolidation_request(empty, write):
    form = {"names": {"entities": [{"startOffset": 0, "endOffset": 3, "label": "PER"}]}}
    given = [{"workerId": "ann", "annotationData": {"content": json.dumps(form)}}]
    request = [{"datasetObjectId": "0", "dataObject": {"content": "Ida ran"}, "annotations": given}]
    empty.import_answers(write("r.json", json.dumps(request)))
    assert values(empty, "names") == [[{"start": 0, "end": 3, "label": "PER"}]]


def test_potato(empty, write, rows):
    table = [{"user": w, "instance_id": i, "displayed_text": "Hi", f"kind:::{v}": "true"} for i, w, v in VOTES]
    empty.import_answers(write("p.tsv", csv(table, sep="\t")))
    assert rows(empty) == meant("kind")
    paths = [
        write(
            f"{who}.jsonl", lines({"id": i, "label_annotations": {"kind": {v: "1"}}} for i, w, v in VOTES if w == who)
        )
        for who in ("ann", "bob")
    ]
    assert not empty.import_answers(paths).changes_something


TEXT, SPAN = " 😀\r\nIda ran", {"start": 4, "end": 7}
LS = {"from_name": "spans", "to_name": "t", "type": "labels"}


def label_studio(*results, text=TEXT):
    return {"id": 1, "data": {"text": text}, "annotations": [{"completed_by": 1, "result": list(results)}]}


@pytest.mark.parametrize(
    "record",
    [
        label_studio(LS | {"value": SPAN | {"text": "Ida", "labels": ["PER"]}}),
        label_studio(LS | {"value": {"start": 5, "end": 8, "text": "Ida", "labels": ["PER"]}}),
        {
            "text": TEXT,
            "_input_hash": 1,
            "answer": "accept",
            "_view_id": "ner_manual",
            "spans": [SPAN | {"label": "PER"}],
        },
        {"id": 1, "text": TEXT, "label": [[4, 7, "PER"]], "Comments": []},
        {"id": 1, "text": TEXT, "entities": [{"start_offset": 4, "end_offset": 7, "label": "PER"}], "Comments": []},
        {
            "id": 1,
            "fields": {"text": TEXT},
            "responses": {"spans": [{"user_id": "u", "value": [SPAN | {"label": "PER"}]}]},
        },
    ],
    ids=["label studio", "in UTF-16 units", "prodigy", "doccano", "doccano entities", "argilla"],
)
def test_a_span_covers_the_same_words_after_import(empty, write, record):
    empty.import_answers(write("ann.jsonl", lines([record])))
    ((span,),) = values(empty, "spans")
    assert (empty.item(1).fields["text"][span["start"] : span["end"]], span["label"]) == ("Ida", "PER")


def test_boxes_are_in_pixels(empty, write):
    shares = {"x": 10, "y": 20, "width": 30, "height": 40, "rectanglelabels": ["car"]}
    result = {"from_name": "boxes", "original_width": 200, "original_height": 100, "value": shares}
    empty.import_answers(write("a.json", json.dumps([label_studio(result)])))
    span = {"label": "car", "points": [[20, 20], [20, 60], [80, 60], [80, 20]]}
    record = {"image": "a.png", "_input_hash": 2, "answer": "accept", "_view_id": "image_manual", "spans": [span]}
    empty.import_answers(write("ann.jsonl", lines([record])))
    assert values(empty, "boxes") == [[{"x": 20, "y": 20, "width": 60, "height": 40, "label": "car"}]] * 2


def test_a_transcript_is_a_text_question(empty, write):
    def annotation(who, said):
        kind = {"from_name": "kind", "value": {"choices": ["talk"]}}
        return {"completed_by": who, "result": [kind, {"from_name": "said", "value": {"text": [said]}}]}

    given = [annotation(1, "the ferry left late"), annotation(2, "the fairy left late")]
    empty.import_answers(write("a.json", json.dumps([{"id": 1, "data": {"audio": "a.wav"}, "annotations": given}])))
    assert [(q.name, q.kind) for q in empty.snapshot().questions] == [("kind", "categorical"), ("said", "text")]


def test_a_choice_about_a_region_is_not_about_the_item(empty, write):
    region = {"start": 0, "end": 3, "text": "Ida"}
    results = LS | {"value": region | {"labels": ["PER"]}}, {"from_name": "mood", "value": region | {"choices": ["up"]}}
    done = empty.import_answers(write("a.json", json.dumps([label_studio(*results, text="Ida ran")])))
    assert [*empty.snapshot().question_names] == ["spans"] and "1 answer about one region" in done.notes[-1]


def test_a_file_that_is_all_ground_truth_makes_no_gold(empty, write):
    result = [{"from_name": "kind", "value": {"choices": ["cat"]}}]
    given = [{"completed_by": who, "ground_truth": True, "result": result} for who in (1, 2)]
    path = write("a.json", json.dumps([{"id": 1, "data": {"text": "Hi"}, "annotations": given}]))
    done = empty.import_answers(path)
    assert (done.answers, done.gold) == (2, 0) and "ground truth" in "".join(done.notes)
    assert empty.import_gold(path).gold == 1
