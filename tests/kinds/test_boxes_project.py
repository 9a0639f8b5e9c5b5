"""Boxes through the whole loop, with a simulated team."""

import json

import numpy as np
import pytest

from tcrowd_desktop import Project
from tcrowd_desktop.kinds.boxes import BOXES
from tests.kinds.box_crowds import CAREFUL, INVENTING, MISSING, QUESTION, simulate

TEAM = [CAREFUL, CAREFUL, CAREFUL, MISSING, INVENTING]


def share_right(project, truth):
    results = project.results()
    found, true = (
        np.array([BOXES.parse(QUESTION, v) for v in each], object) for each in (results.value, truth[results["item"]])
    )
    return (BOXES.distance(QUESTION, found, true) <= BOXES.tolerance).mean()


@pytest.mark.slow
def test_from_import_to_export(tmp_path):
    answers, truth = simulate(TEAM, 80, len(TEAM))
    answers.groupby("item").head(1).assign(value=answers.value.map(json.dumps)).to_csv(tmp_path / "a.csv", index=False)
    recorded = answers.set_index(["worker", "item"]).value
    with Project.create(tmp_path / "street.tcrowd") as project:
        project.import_answers(tmp_path / "a.csv")
        assert project.snapshot().questions[0].kind == "boxes"
        before = share_right(project, truth)
        for item in truth.index[:10]:
            project.set_gold(item, QUESTION.name, truth[item])
        for worker in [f"w{k}" for k in range(len(TEAM))] * 3:
            project.infer()
            project.hand_out(worker, 10)
            for queued in project.queue(worker):
                project.submit(worker, queued.key, {QUESTION.name: recorded[worker, queued.key]})
        after = share_right(project, truth)
        assert before < 0.75 < 0.9 < after

        flags = project.workers().set_index("worker")["flags"]
        assert "misses boxes" in flags["w3"].lower() and "invents boxes" in flags["w4"].lower()
        assert not any(flags[["w0", "w1", "w2"]])

        for item in project.draw_spot_checks(25)["item"]:
            project.spot_check(item, QUESTION.name, truth[item])
        accuracy = project.accuracy().iloc[0]
        assert accuracy.low <= share_right(project, truth) <= accuracy.high

        for item in project.review_queue()["item"][:10]:
            project.decide(item, QUESTION.name, truth[item])
        assert share_right(project, truth) > 0.95

        project.rename_label(QUESTION.name, "bus", "coach")
        project.delete_label(QUESTION.name, "person")
        assert project.export(tmp_path / "out.json", "coco") == 80
    coco = json.loads((tmp_path / "out.json").read_text())
    assert sorted(category["name"] for category in coco["categories"]) == ["car", "coach"]
    vehicles = sum(box["label"] != "person" for boxes in truth for box in boxes)
    assert len(coco["annotations"]) == pytest.approx(vehicles, rel=0.03)


def test_one_new_answer_merges_only_its_own_item(project, monkeypatch):
    project.add_question(QUESTION)
    answers = simulate(TEAM, 80, 2)[0]
    with project.change("Answer"):
        project.add_items({item: {} for item in answers["item"]})
        for answer in answers.itertuples():
            project.submit(("ann", "bob")[answer.Index % 2], answer.item, {QUESTION.name: answer.value})
    project.infer()
    merger, sizes = BOXES.merger, []
    monkeypatch.setattr(BOXES, "merger", lambda given, start: sizes.append(len(given.text)) or merger(given, start))
    project.submit("cy", "0", {QUESTION.name: []})
    project.latest()
    assert sizes == [3]


def test_boxes_stay_on_their_picture_when_the_fields_are_reordered(project):
    project.add_items({"pair": {"before": "a.png", "after": "b.png"}})
    project.add_question(QUESTION)
    project.submit("ann", "pair", {QUESTION.name: []})
    project.set_layout(project.layout()[::-1])
    assert project.snapshot().whole_question(QUESTION.name)[0].option("field") == "before"
    project.edit_items(["pair"], {"before": "moved/a.png"})
    assert project.item("pair").fields["before"] == "moved/a.png"
