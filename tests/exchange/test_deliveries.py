"""Exports of a project that has every kind of question."""

import json
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image

from tcrowd_desktop import Project, Question, TCrowdError
from tcrowd_desktop.cli import main
from tcrowd_desktop.domain.questions import LabelGuide

QUESTIONS = [
    Question("intent", labels=["refund", "other"], label_guides={"refund": LabelGuide("Wants money", key="r")}),
    Question("amount", "continuous", optional=True, only_if={"intent": ["refund"]}),
    Question("tags", "ticks", ["late", "rude"]),
    Question("address", "text", options={"exact": True}),
    Question("names", "spans", ["PER"]),
    Question("cars", "boxes", ["car"]),
]
SPAN, BOX = {"start": 0, "end": 3, "label": "PER"}, {"x": 10.5, "y": 20, "width": 33, "height": 41, "label": "car"}


@pytest.fixture
def tickets(tmp_path):
    Image.new("RGB", (300, 170)).save(tmp_path / "a.png")
    with Project.create(tmp_path / "tickets.tcrowd") as project:
        with project.change("Set up"):
            for question in QUESTIONS:
                project.add_question(question)
            fields = {"photo": "a.png", "customer": "c"}
            project.add_items({f"t{n}": {"text": f"Ida wrote {n}", "group": f"g{n // 2}"} | fields for n in range(20)})
            project.edit_field("customer", visible=False)
            project.move_to_batch(["t0", "t1", "t2"], "first")
            for worker in ("ann", "bob"):
                project.add_worker(worker)
                for n in range(19):
                    values = {"intent": ["refund", "other"][n % 2], "tags": ["late", "rude"][: n % 3]}
                    values |= {"address": f"{n} Main St", "names": [SPAN] * (n % 2), "cars": [BOX] * (n < 9)}
                    project.submit(worker, f"t{n}", values | ({} if n % 2 else {"amount": n or "n/a"}))
        yield project


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.jsonl", "a.parquet", "a.json"])
@pytest.mark.slow
def test_answers_of_every_kind_import_again(tickets, empty, rows, tmp_path, name):
    tickets.set_gold("t1", "names", [])
    tickets.export(tmp_path / name, "answers")
    assert empty.import_answers(tmp_path / name).gold == 1
    assert rows(empty) == rows(tickets)
    assert set(empty.snapshot().questions) == set(tickets.snapshot().questions)
    assert {field.name: field.visible for field in empty.layout()} == {"text": True, "photo": True, "customer": False}
    assert not tickets.import_answers(tmp_path / name).changes_something


def test_label_studio_gets_no_authors_no_false_gold_and_a_configuration(tickets, rows, empty, tmp_path):
    tickets.export(path := tmp_path / "tasks.json")
    tasks, view = json.loads(path.read_text()), ElementTree.parse(tmp_path / "tasks.config.xml")
    controls = {(e.get("name"), e.get("toName"), e.tag.lower()) for e in view.iter() if e.get("toName")}
    for task in tasks:
        assert "customer" not in task["data"]
        for annotation in task["annotations"]:
            assert annotation["ground_truth"] is False and "completed_by" not in annotation
            assert {(r["from_name"], r["to_name"], r["type"]) for r in annotation["result"]} <= controls
            annotation |= {"import_id": annotation["id"], "id": 900, "completed_by": 1}  # as Label Studio returns it
    path.write_text(json.dumps(tasks))
    empty.import_answers(path)
    assert rows(empty) == rows(tickets)


def test_results_name_their_source_and_leave_out_what_does_not_apply(tickets):
    tickets.submit("ann", "t1", {"amount": 5})
    tickets.spot_check("t2", "intent", "refund")
    results = tickets.results().set_index(["item", "question"])
    assert pd.isna(results.loc[("t1", "amount"), ["value", "source"]]).all()
    assert results.loc[("t0", "amount"), "value"] == "not applicable"
    assert results.loc[("t2", "intent"), "source"] == "spot check"
    assert list(tickets.results(wide=True)["tags"][:3]) == [[], ["late"], ["late", "rude"]]


def test_a_batch_or_a_selection(tickets, tmp_path):
    for what in ("results", "probabilities", "answers", "training"):
        tickets.export(path := tmp_path / "out.csv", what, batch="first")
        assert set(pd.read_csv(path)["item"]) == {"t0", "t1", "t2"}
        tickets.export(path, what, items=["t5"])
        assert set(pd.read_csv(path)["item"]) == {"t5"}
    with pytest.raises(TCrowdError, match="whole project"):
        tickets.export(path, "workers", batch="first")


def test_training_data_has_finished_items_in_columns_of_one_type(tickets, tmp_path):
    assert tickets.export(tmp_path / "out.jsonl", "training") == 19
    found = pd.read_json(tmp_path / "out.jsonl", lines=True)
    assert list(found) == ["item", "text", "photo", *(question.name for question in QUESTIONS)]
    assert found["amount"].dtype == float and list(found["amount"][:3].fillna(-1)) == [-1, -1, 2]
    assert list(found.loc[1, ["tags", "address", "names", "cars"]]) == [["late"], "1 Main St", [SPAN], [BOX]]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_a_split_is_seeded_and_keeps_groups_together(tickets, seed):
    first, again, other = (tickets.training_data(["group", "intent"], (60, 20, 20), s) for s in (seed, seed, seed + 9))
    assert first.equals(again) and not first.equals(other)
    assert (first.groupby("group")["split"].nunique() == 1).all()
    assert 10 <= (first["split"] == "train").sum() <= 13 and first["split"].nunique() == 3
    with pytest.raises(TCrowdError, match="too few"):
        tickets.training_data(split=(8, 1, 1), group_by="customer")


def test_the_command_writes_a_file_per_split(tickets, tmp_path):
    columns = ["--column", "text", "--column", "tags"]
    assert (
        main(["export", str(tickets.path), str(tmp_path / "set"), "--what", "training", "--split", "8/1/1", *columns])
        == 0
    )
    parts = [pd.read_parquet(tmp_path / "set" / f"{name}.parquet") for name in ("train", "validation", "test")]
    assert sum(map(len, parts)) == 19 and all(list(part) == ["text", "tags"] for part in parts)


def test_training_text_is_never_altered(tickets, tmp_path):
    tickets.add_items({"t0": {"reply": "@ida hello"}})
    with pytest.raises(TCrowdError, match="jsonl"):
        tickets.export(tmp_path / "out.csv", "training")
