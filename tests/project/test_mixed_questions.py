"""Ticks, conditions and spans in one project, on their way in and out."""

from dataclasses import replace

import pandas as pd
import pytest

from tcrowd_desktop import Project, Question, TCrowdError
from tcrowd_desktop.project.comparing import compare

QUESTIONS = [
    Question("intent", labels=["refund", "praise"]),
    Question("amount", "continuous", only_if={"intent": ["refund"]}),
    Question("flags", "ticks", ["urgent", "angry"]),
    Question("extras", "ticks", ["gift", "call"], optional=True),
]
ANSWERS = {
    "a": {"extras": "not applicable", "flags": ["urgent"], "intent": "praise"},
    "b": {"extras": ["gift", "call"], "flags": [], "intent": "refund", "amount": 12.5},
    "c": {"extras": [], "flags": ["urgent", "angry"], "intent": "praise"},
}


@pytest.fixture
def mixed(tmp_path):
    with Project.create(tmp_path / "mixed.tcrowd") as project:
        project.add_items({key: {"text": f"Ticket {key}"} for key in ANSWERS})
        for question in QUESTIONS:
            project.add_question(question)
        project.add_worker("Ann")
        project.hand_out_items(list(ANSWERS), "Ann")
        for key, values in ANSWERS.items():
            project.submit("Ann", key, values)
        yield project


def test_a_question_that_the_worker_ruled_out_is_not_skipped(mixed):
    assert mixed.skip("Ann", "a") == 0
    assert mixed.inbox().empty


def test_exported_answers_bring_their_questions_back_in_order(mixed, tmp_path):
    mixed.export(tmp_path / "answers.csv", "answers")
    with Project.create(tmp_path / "again.tcrowd") as again:
        again.import_answers(tmp_path / "answers.csv")
        assert again.snapshot().questions == mixed.snapshot().questions


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl", ".parquet"])
@pytest.mark.slow
def test_wide_results_import_as_gold(mixed, tmp_path, suffix):
    mixed.export(path := tmp_path / f"results{suffix}", wide=True)
    with Project.create(tmp_path / "next.tcrowd", like=mixed) as following:
        following.import_gold(path)
        columns = ["item", *(question.name for question in QUESTIONS)]
        assert following.training_data(columns=columns).equals(mixed.training_data(columns, settled_only=False))


def test_offsets_fit_a_windows_file_that_came_before_its_question(tmp_path):
    (tmp_path / "items.csv").write_bytes(b'item,text\r\na,"Hi\r\nParis and Rome"\r\n')
    with Project.create(tmp_path / "trip.tcrowd") as project:
        project.import_items(tmp_path / "items.csv")
        project.add_question(Question("places", "spans", ["city"]))
        project.decide("a", "places", [[4, 9, "city"]])
        ((text, (span,)),) = project.training_data(columns=["text", "places"]).to_numpy()
    assert text[span["start"] : span["end"]] == "Paris"


def test_gold_does_not_score_the_answers_that_it_was_taken_from(mixed):
    mixed.decide("c", "intent", "refund")
    mixed.make_gold(list(ANSWERS), ["intent", "flags"])
    mixed.add_worker("Bob")
    mixed.submit("Bob", "a", {"intent": "refund", "flags": ["urgent"]})
    assert mixed.workers()[["n_gold", "gold_accuracy"]].to_numpy().tolist() == [[1, 0], [2, 0.5]]
    assert compare(mixed.snapshot()).gold_counts == (1, 0)


@pytest.mark.parametrize("hidden", [True, False])
def test_spans_mark_the_first_text_that_workers_see(tmp_path, hidden):
    with Project.create(tmp_path / "trip.tcrowd") as project:
        project.add_items({key: {"source": "mail", "body": "A week in Paris"} for key in "abc"})
        source, body = project.layout()
        project.set_layout([replace(source, visible=False), body] if hidden else [body, source])
        project.add_question(Question("places", "spans", ["city"]))
        project.add_worker("Ann")
        project.submit("Ann", "a", {"places": [[10, 15, "city"]]})
        project.decide("b", "places", [[10, 15, "city"]])
        project.import_answers(pd.DataFrame({"item": "c", "worker": ["Ann"], "places": '[[10, 15, "city"]]'}))
        with pytest.raises(TCrowdError, match="'body' must stay visible"):
            project.edit_field("body", visible=False)
        project.export(tmp_path / "spans.jsonl", "spans")
    assert pd.read_json(tmp_path / "spans.jsonl", lines=True)["text"].tolist() == ["A week in Paris"] * 3


def test_a_report_passes_over_a_hidden_field_that_no_item_has(tmp_path):
    with Project.create(tmp_path / "replies.tcrowd") as project:
        project.add_items({"a": {"left": "Yes", "right": "No", "model": "small"}})
        project.add_question(Question("better", labels=["left", "right"], options={"compare": True}))
        project.edit_field("model", visible=False)
        project.edit_items("a", {"model": None})
        project.add_worker("Ann")
        project.submit("Ann", "a", {"better": "left"})
        project.report(tmp_path / "report.html")
    assert "better" in (tmp_path / "report.html").read_text()
