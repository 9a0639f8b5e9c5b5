"""Both kinds through a project's whole life, with a simulated team."""

import json

import pandas as pd
import pytest

from tcrowd_desktop import Project, Question
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.web.panel import describe_reviews
from tests.kinds.text_crowds import LABELS, marked, span_set, typed

PARIS = [{"start": 5, "end": 10, "label": "place"}]


@pytest.mark.parametrize("kind", ["text", "spans"])
@pytest.mark.slow
def test_from_import_through_hand_outs_to_export(kind, tmp_path):
    answers, truth, *content = typed(80, (5,)) if kind == "text" else marked(80, (5,))
    items = content[0] if content else pd.DataFrame({"item": truth.index, "sound": "a.wav"})
    same = str if kind == "text" else span_set
    recorded = answers.set_index(["item", "worker"]).value
    items.to_csv(tmp_path / "items.csv", index=False)
    answers.groupby("item").head(1).to_csv(tmp_path / "answers.csv", index=False)

    def right(results):
        return (results.set_index("item").value.map(same)[truth.index] == truth.map(same)).mean()

    with Project.create(tmp_path / "p.tcrowd") as project:
        project.import_items(tmp_path / "items.csv")
        project.add_question(Question("q", kind, LABELS if content else ()))
        project.import_answers(tmp_path / "answers.csv")
        for item in truth.index[:5]:
            project.set_gold(item, "q", truth[item])
        alone = right(project.results())
        for worker in list(answers.worker.unique()) * 3:
            project.hand_out(worker, 10)
            for form in project.queue(worker):
                project.submit(worker, form.key, {"q": recorded[form.key, worker]})
        assert right(project.results()) >= max(0.9, alone + 0.1)

        for item in project.draw_spot_checks(20)["item"]:
            project.spot_check(item, "q", truth[item])
        accuracy = project.accuracy().iloc[0]
        assert accuracy.low <= right(project.results()) <= accuracy.high

        doubtful = project.review_queue()["item"].iloc[0]
        review = describe_reviews(project, project.infer(), doubtful)["q"]
        merged = review["merged"]["value"]
        assert len(review["confidences"]) == len(merged.split() if kind == "text" else merged)
        for item in project.review_queue()["item"]:
            project.decide(item, "q", truth[item])
        project.export(tmp_path / "out.jsonl")
        exported = pd.DataFrame(map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines()))
        assert right(exported) == right(project.results()) >= 0.97


@pytest.fixture
def trip(project):
    project.add_items({"trip": {"body": "👍\r\n: Paris", "note": "Lovely weather all week"}})
    project.add_question(Question("q", "spans", LABELS))
    project.submit("ann", "trip", {"q": PARIS})
    return project


def verdict(project):
    return describe_reviews(project, project.infer(), "trip")["q"]["verdict"]


def test_a_marked_text_cannot_be_changed(trip, write):
    edits = [
        lambda: trip.edit_items(["trip"], {"body": "To Paris"}),
        lambda: trip.edit_items(["trip"], {"body": None}),
        lambda: trip.add_items({"trip": {"body": "To Paris"}}),
        lambda: trip.import_items(write("items.csv", "item,body\ntrip,To Paris\n")),
    ]
    for edit in edits:
        with pytest.raises(InputError, match="answers to 'q' mark places in it"):
            edit()
    trip.edit_items(["trip"], {"note": "Rain", "body": "👍\r\n: Paris again"})
    assert "place 'Paris'" in verdict(trip)


@pytest.mark.parametrize("change", ["reorder", "new field"])
@pytest.mark.slow
def test_spans_stay_in_their_field(trip, change):
    if change == "reorder":
        trip.set_layout(trip.layout()[::-1])
    else:
        trip.add_items({"trip": {"text": "Something else entirely"}})
    assert "place 'Paris'" in verdict(trip)


def test_spans_follow_their_labels(trip):
    trip.rename_label("q", "place", "city")
    assert "city 'Paris'" in verdict(trip)
    trip.merge_labels("q", "city", "date")
    assert "date 'Paris'" in verdict(trip)


@pytest.mark.parametrize(("cell", "why"), [('[[5, 11, ""place""]]', "outside its text"), ("[{", "not a list of spans")])
def test_a_bad_line_is_named_and_nothing_changes(trip, write, cell, why):
    file = write("answers.csv", f'item,question,worker,value\ntrip,q,bob,[]\ntrip,q,cy,"{cell}"\n')
    with pytest.raises(InputError, match=rf"(?is)line 3.*{why}"):
        trip.import_answers(file)
    assert len(trip.answers()) == 1


@pytest.mark.parametrize("kind", ["text", "spans"])
def test_one_new_answer_merges_only_its_own_item(kind, tmp_path, monkeypatch):
    answers, truth, *_ = typed(200, (2,)) if kind == "text" else marked(200, (2,))
    answers.to_csv(tmp_path / "answers.csv", index=False)
    with Project.create(tmp_path / "p.tcrowd") as project:
        project.add_question(question := Question("q", kind, LABELS if kind == "spans" else ()))
        project.import_answers(tmp_path / "answers.csv")
        project.add_worker("new")
        project.infer()
        merger, sizes = question.codec.merger, []
        monkeypatch.setattr(
            question.codec, "merger", lambda given, start: sizes.append(len(given.task)) or merger(given, start)
        )
        project.submit("new", "i0", {"q": truth["i0"]})
        project.hand_out("new", 1)
    assert sizes == [3]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("items.csv", 'item,body\ntrip," 👍\r\n Paris"\n'),
        ("items.jsonl", '{"item": "trip", "body": " 👍\\r\\n Paris"}'),
    ],
)
@pytest.mark.slow
def test_offsets_count_an_imported_texts_spaces_and_line_ends(project, write, name, text):
    project.import_items(write(name, text))
    project.add_question(Question("q", "spans", LABELS))
    project.import_answers(write("answers.csv", 'item,question,worker,value\ntrip,q,ann,"[[5, 10, ""place""]]"\n'))
    assert "place 'Paris'" in verdict(project)
