"""Readings that follow from a table's values, fields that must stay hidden, and what a project remembers."""

import json
import shlex
from functools import partial

import numpy as np
import pandas as pd
import pytest

from tcrowd_desktop import Question, TCrowdError
from tcrowd_desktop.cli import main
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.exchange.formats import delimited
from tcrowd_desktop.project.importing import read_batch

KINDS = ["cat", "dog", "fox"]
TEAM = ("ann", "bob", "cy")


def table(header, rows):
    return pd.DataFrame(list(rows), columns=header.split(",")).to_csv(index=False)


def crowd(extra=lambda i, w: ()):
    return [(f"t{i}", w, KINDS[(i + (k == i % 5)) % 3], *extra(i, k)) for i in range(12) for k, w in enumerate(TEAM)]


def hidden(project):
    return {field.name for field in project.layout() if not field.visible}


def test_what_is_constant_for_an_item_or_a_worker_is_no_answer(empty, write):
    given = crowd(lambda i, k: (i * 3, ["web", "mail"][i % 2], KINDS[i % 3], 30 + k))
    empty.import_answers(write("a.csv", table("item,worker,kind,offset,channel,ref,years", given)))
    assert [*empty.snapshot().question_names] == ["kind"]
    assert set(empty.item("t0").fields) == {"offset", "channel", "ref"} and hidden(empty) == {"ref"}


@pytest.mark.parametrize("separator", ["\n", "|", "; ", ", "])
def test_several_labels_in_a_cell_in_any_order(empty, write, rows, separator):
    cells = [["red", "big"], ["big", "red"], ["red"], ["none"]]
    empty.import_answers(
        write("a.csv", table("item,worker,tags", (("a", k, separator.join(c)) for k, c in enumerate(cells))))
    )
    ticked = {(worker, question) for _, question, worker, value in rows(empty) if value == "yes"}
    assert ticked == {(w, "tags: red") for w in "012"} | {(w, "tags: big") for w in "01"}


def test_two_ids_may_name_an_item_together(empty, write):
    given = [(n // 12, n // 3 % 4, *row[1:]) for n, row in enumerate(crowd())]
    done = empty.import_answers(write("a.csv", table("doc_id,sentence_id,coder,code", given)))
    assert (done.items, done.questions) == (12, 1)


def test_a_question_that_only_one_item_has_is_its_content(empty, write):
    given = crowd(lambda i, k: (f"What is in the picture number {i}?",))
    assert empty.import_answers(write("a.csv", table("item,rater,label,question", given))).questions == 1
    assert list(empty.item("t0").fields) == ["question"]
    path = write("b.csv", table("question_id,rater,score,question", given))
    assert set(read_batch(path).answers["item"]) == {row[0] for row in given}


def test_a_title_above_a_table_without_a_header(empty, write, rows):
    empty.import_answers(write("a.csv", "March labels,,\n\ncat,cat,dog\ndog,dog,dog\ncat,,cat\n"))
    assert len(rows(empty)) == 8 and ("1", "label", "column 3", "dog") in rows(empty)


@pytest.mark.parametrize("form", ["numbered", "csv", "jsonl"])
def test_a_row_may_hold_several_named_workers(empty, write, rows, form):
    given = [("a", ["ann", "bob"], ["cat", "cat"]), ("b", ["cy", "ann"], ["fox", "dog"])]
    texts = {
        "numbered": table("id,worker_1,label_1,worker_2,label_2", ((i, w[0], v[0], w[1], v[1]) for i, w, v in given)),
        "csv": table("id,annotators,labels", given),
        "jsonl": "\n".join(json.dumps({"id": i, "annotators": w, "labels": v}) for i, w, v in given),
    }
    empty.import_answers(write("a.txt", texts[form]))
    assert rows(empty) == {(i, "label", *pair) for i, w, v in given for pair in zip(w, v, strict=True)}


def test_counts_of_votes_are_not_taken_for_workers(empty, write):
    with pytest.raises(TCrowdError, match="count votes"):
        empty.import_answers(write("a.csv", table("id,cat,dog", ((k, k % 4, 3 - k % 4) for k in range(12)))))


def test_a_label_may_hold_a_comma(empty, write):
    labels = ["No", "Yes, fully", "Yes, partly"]
    empty.import_answers(write("a.csv", table("item,worker,helps", (("a", k, v) for k, v in enumerate(labels)))))
    assert list(empty.snapshot().questions[0].labels) == labels


def test_a_column_per_label_is_one_question(empty, write, rows):
    given = [(i, w, *(int(label == kind) for kind in KINDS)) for i, w, label in crowd()]
    empty.import_answers(write("a.csv", table("item,worker,kind_cat,kind_dog,kind_fox", given)))
    assert rows(empty) == {(i, "kind", w, label) for i, w, label in crowd()}


def test_gaps_full_stops_and_zones(empty, write, rows):
    text = "item,worker,kind,size,time\na,ann,cat,NA,2024-05-02 09:10:00 CEST\na,bob,cat.,2.5,2024-05-02 09:10:00 UTC\n"
    empty.import_answers(write("a.csv", text))
    assert rows(empty) == {("a", "kind", "ann", "cat"), ("a", "kind", "bob", "cat"), ("a", "size", "bob", 2.5)}
    assert sorted(empty.answers()["time"].dt.hour) == [7, 9, 9]


def test_a_worker_with_one_odd_answer_is_a_worker(empty, write):
    assert empty.import_answers(write("a.csv", "id,ann,bob,cy\n1,cat,cat,\n2,dog,dog,emu\n3,cat,,\n")).workers == 3


def test_workers_sheets_without_keys_follow_the_list_of_items(empty, write, rows):
    paths = [write("items.csv", "doc_id,text\nD1,Purrs\nD2,Barks\nD3,Meows\n")]
    paths += [write(f"{who}.csv", "kind,size\ncat,1\ndog,2\ncat,1\n") for who in ("ann", "bob")]
    empty.import_answers(paths)
    assert ("D2", "kind", "bob", "dog") in rows(empty)


def test_a_close_call_stops_and_names_the_option_that_settles_it(write, tmp_path, capsys):
    given = [(f"p{i}", f"q{w}", KINDS[(i + w) % 3]) for i in range(6) for w in range(6)]
    command = ["import", str(tmp_path / "p.tcrowd"), str(write("a.csv", table("xq,zv,kj", given)))]
    assert main(command) == 1
    message = capsys.readouterr().err
    assert "two ways" in message and "6 items, 6 workers, 36 answers" in message
    assert main([*command, *shlex.split(message.partition("(")[2].partition(")")[0])]) == 0


def test_no_overlap_among_several_workers_is_reported(empty, write):
    done = empty.import_answers(
        write("a.csv", table("item,worker,kind", ((n, *row[1:]) for n, row in enumerate(crowd()))))
    )
    assert "No task has two answers" in "".join(done.notes)


def test_a_correction_is_remembered_until_it_is_undone(empty, write):
    first, second = (write(f"{n}.csv", f"item,worker,kind,box\n{n},ann,cat,x\n{n},bob,cat,y\n") for n in "ab")
    empty.import_answers(first, roles={"box": "ignore"})
    assert "earlier file" in "".join(empty.import_answers(second).notes)
    assert [*empty.snapshot().question_names] == ["kind"]
    empty.undo(), empty.undo()
    assert empty.import_answers(second).questions == 2


def test_predictions_go_to_the_question_whose_labels_they_hold(project, write):
    project.import_predictions(write("m.csv", "item,predicted_species,score\npet0,cat,0.9\npet1,dog,0.6\n"))
    assert [*project.snapshot().question_names] == ["kind", "age"]


def test_telling_fields_are_hidden_by_name_by_value_and_when_the_question_comes(project, write):
    names = ["correct_label", "final_label", "majority", "target", "class", "solution", "model_prediction"]
    given = [(k, "What is two and two, in words?", "It is four, I believe", "cat", "calm", *"x" * 7) for k in range(3)]
    project.import_items(write("a.csv", table(",".join(["id,prompt,answer,zz,yy", *names]), given)))
    assert hidden(project) == {"zz", *names}
    project.add_question(Question("mood", labels=["calm", "tense"]))
    assert hidden(project) == {"zz", "yy", *names}
    project.edit_field("class", visible=True)
    project.import_items(write("b.csv", "id,class\n9,x\n"))
    assert "class" not in hidden(project)


def test_a_label_that_is_added_later_hides_its_field(project, write):
    project.import_items(write("a.csv", "id,text,zz\n1,Hoots,owl\n"))
    project.add_label("kind", "owl")
    assert hidden(project) == {"zz"}


def test_each_import_is_a_batch_and_says_how_its_columns_differ(empty, write):
    empty.import_items(write("week.csv", "id,text,city\n1,Hi,Rome\n"))
    done = empty.import_items(write("week.csv", "id,text,town\n1,Hi,Rome\n2,Ho,Oslo\n"))
    assert "it lacks 'city' and it adds 'town'" in done.notes[-1]
    empty.import_items(write("c.csv", "id,text,town\n2,Ho,Oslo\n3,Ha,Bern\n"), batch="late")
    assert dict(empty.batches()[["batch", "items"]].to_numpy()) == {"week": 1, "week (2)": 1, "late": 1}


@pytest.mark.parametrize(
    ("kind", "value", "cause"),
    [
        ("spans", '[{"start": 0, "end": 99, "label": "A"}]', "outside its text"),
        ("spans", '[{"start": 0, ', "not a list of spans"),
        ("boxes", '[{"x": 1, "y": 1, "width": 0, "height": 5, "label": "A"}]', "empty"),
    ],
)
def test_a_bad_document_names_its_line_and_changes_nothing(project, write, kind, value, cause):
    path = write("a.csv", table("item,worker,marks", [("pet0", "ann", "[]"), ("pet1", "ann", value)]))
    revision = project.snapshot().revision
    with pytest.raises(TCrowdError, match=f"line 3.*{cause}"):
        project.import_answers(path, {"marks": kind})
    assert project.snapshot().revision == revision


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".parquet"])
def test_a_text_is_stored_as_written_so_that_spans_fit(empty, project, write, tmp_path, suffix):
    text, path = " Hi\r\nParis", tmp_path / f"items{suffix}"
    frame = pd.DataFrame({"item": ["a"], "text": [text]})
    writers = {".jsonl": partial(frame.to_json, orient="records", lines=True), ".parquet": frame.to_parquet}
    writers.get(suffix, partial(frame.to_csv, index=False, lineterminator="\n"))(path)
    empty.import_items(path)
    empty.import_answers(
        write("a.csv", table("item,worker,marks", [("a", "ann", '[[5, 10, "place"]]')])), {"marks": "spans"}
    )
    empty.add_items({"b": {"text": " one line"}})
    empty.submit("ann", "b", {"marks": []})
    empty.export(tmp_path / f"out{suffix}", "answers")
    project.import_answers(tmp_path / f"out{suffix}")
    assert [project.item(key).fields["text"] for key in "ab"] == [text, " one line"]


def test_the_kinds_of_documents_are_proposed(empty, write):
    said = ["the ferry left at {} today", "the fairy left at {} today", "a ferry left at {} today"]
    given = crowd(lambda i, k: (said[k].format(i), json.dumps([{"start": 0, "end": 1 + k, "label": "A"}] * (i % 2))))
    empty.import_answers(write("a.csv", table("item,worker,kind,said,marks", given)))
    assert [question.kind for question in empty.snapshot().questions] == ["categorical", "text", "spans"]


def test_a_table_of_questions_with_conditions_and_settings(empty, write):
    text = "question,kind,labels,optional,only_if,settings,definitions\n"
    text += "intent,categorical,refund|other,,,,refund = Wants money back; or a voucher\n"
    text += "amount,continuous,,yes,intent = refund,whole = yes,\n"
    path = write("a.csv", "item,worker,intent,amount\n1,ann,refund,n/a\n1,bob,refund,4\n")
    empty.import_answers(path, write("q.csv", text))
    intent, amount = empty.snapshot().questions
    assert intent.label_guides["refund"].definition == "Wants money back; or a voucher"
    assert (amount.optional, amount.only_if, amount.options) == (True, {"intent": ("refund",)}, {"whole": True})
    assert list(empty.answers()["value"])[-2:] == ["not applicable", 4]


def test_an_answer_that_was_asked_again_does_not_come_back(project, write):
    path = write("a.csv", "item,worker,kind\npet0,ann,cat\npet1,ann,dog\n")
    project.import_answers(path)
    project.ask_again("pet0", question="kind")
    assert (project.import_answers(path).older, len(project.answers())) == (1, 1)


@pytest.mark.parametrize("seed", range(20))
def test_the_fast_reader_agrees_with_the_careful_one(write, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    cells = [
        "cat",
        " dog ",
        '"a,b"',
        '"say ""hi"""',
        "",
        "'=x",
        "猫\u3000",
        "NA",
        "007",
        '"two\nlines"',
        'a"b',
        '"open',
    ]
    body = [
        f"{k},w{k % 3},{rng.choice(cells[: 9 + seed % 4])}" if rng.random() < 0.9 else rng.choice(["", ",,"])
        for k in range(30)
    ]
    path = write(
        "a.csv", rng.choice(["\n", "\r\n"]).join(["item,worker,label", *body]), rng.choice(["utf-8", "utf-8-sig"])
    )

    def read():
        try:
            return (
                read_batch(path, "answers", progress=Progress()).answers[["item", "value", "line"]].to_numpy().tolist()
            )
        except TCrowdError as error:
            return str(error)

    careful = read()
    monkeypatch.setattr(delimited, "_SMALL", 0)
    assert read() == careful


def test_aggregate_keeps_the_order_of_the_file(write, tmp_path):
    keys = [2, 10, 1, 100]
    path = write("a.csv", table("item,worker,label", ((key, w, "cat") for key in keys for w in TEAM)))
    assert main(["aggregate", str(path), "-o", str(tmp_path / "out.parquet")]) == 0
    assert list(pd.read_parquet(tmp_path / "out.parquet")["item"]) == list(map(str, keys))
