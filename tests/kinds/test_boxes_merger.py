import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tcrowd_desktop.kinds.boxes import BOXES
from tcrowd_desktop.kinds.documents import DocumentAnswers
from tests.kinds.box_crowds import CAREFUL, INVENTING, LOOSE, MISSING, QUESTION, simulate

MIXED = [CAREFUL, CAREFUL, MISSING, INVENTING, LOOSE]


def box(x, label="car", y=10, width=100, height=80):
    return {"x": x, "y": y, "width": width, "height": height, "label": label}


def texts(values):
    return np.array([None if value is None else BOXES.parse(QUESTION, value) for value in values], object)


def fit(answers, known=None, start=None, steps=4):
    """The merger and its merge, with each worker's accuracy taken from these answers alone."""
    task, worker = pd.factorize(answers["item"])[0], answers.worker.str[1:].astype(int).to_numpy()
    known = texts([None] * (task.max() + 1) if known is None else known)
    given = DocumentAnswers(QUESTION, worker.max() + 1, task, worker, texts(answers.value), known, [{}] * len(known))
    merger, accuracy, weight = BOXES.merger(given, start or {}), np.full(len(task), 0.85), np.ones(len(task))
    for _ in range(steps):
        found = merger.e_step(accuracy, weight)
        accuracy = ((np.bincount(worker, found.right) + 8.5) / (np.bincount(worker, found.compared) + 10))[worker]
    return merger, merger.merged(accuracy, weight)


def merge(start=None, **by_worker):
    answers = pd.DataFrame({"item": "a", "worker": list(by_worker), "value": list(by_worker.values())})
    merged = fit(answers, start=start, steps=0 if start else 4)[1]
    return json.loads(merged.text[0]), merged.confidence[0], merged.part_confidence[0]


def right(values, truth):
    return BOXES.distance(QUESTION, values, texts(truth)) <= BOXES.tolerance


def test_a_lone_answer_comes_out_as_drawn_even_from_a_poor_worker():
    start = fit(simulate(MIXED, 100, 3)[0])[0].parameters()
    drawn = [box(10.1234, y=0.07), box(14, width=99.99), box(400, "bus")]
    for worker in ("w0", "w3", "w4", "w9"):
        assert merge(start, **{worker: drawn})[0] == drawn
        assert merge(start, **{worker: []})[0] == []
    assert merge(start, w3=drawn)[1] < merge(start, w0=drawn)[1] < 0.95


def test_careful_answers_are_averaged_and_the_odd_one_out_loses():
    boxes, _, confidences = merge(
        w0=[box(10), box(300)], w1=[box(14), box(304)], w2=[box(302, "bus"), box(12), box(700)]
    )
    assert boxes == [box(12), box(302)]
    assert confidences[0] > confidences[1] > 0.5
    assert merge(w0=[box(10)], w1=[box(11)], w2=[box(10, width=190)])[0][0]["width"] < 104


def test_a_rider_and_a_vehicle_in_one_place_stay_two_boxes():
    boxes = merge(w0=[box(10), box(16, "person")], w1=[box(16), box(10, "person")])[0]
    assert boxes == [box(13), box(13, "person")]


def test_a_disputed_box_is_kept_or_dropped_by_the_workers_habits():
    start = fit(simulate(MIXED, 200, 2)[0])[0].parameters()
    both = [box(10), box(300)]
    assert merge(start, w0=both, w2=both[:1])[0] == both
    assert merge(start, w3=both, w0=both[:1])[0] == both[:1]
    assert merge(start, w0=[box(20)], w4=[box(8, width=124)])[0][0]["x"] > 18


def test_dispute_lowers_the_confidence():
    assert merge(w0=[box(10)], w1=[])[1] < 0.85 < merge(w0=[box(10)], w1=[box(11)], w2=[box(12)])[1]
    assert merge(w0=[], w1=[], w2=[])[1] > 0.95


def test_gold_scores_lone_answers_and_is_not_copied_in():
    answers, truth = simulate([CAREFUL, INVENTING], 60, 1)
    merger, merged = fit(answers, known=truth)
    assert list(merged.text) == list(texts(answers.value))
    assert merge(merger.parameters(), w1=[box(10)])[2][0] < 0.82 < 0.9 < merge(merger.parameters(), w0=[box(10)])[2][0]


@pytest.mark.parametrize("mean_count", [0.4, 4, 25])
@pytest.mark.parametrize("depth", [2, 3])
@pytest.mark.parametrize("team", [MIXED, [CAREFUL] * 3], ids=["mixed", "careful"])
@pytest.mark.slow
def test_the_merge_matches_one_answer_and_is_not_overconfident(team, depth, mean_count):
    answers, truth = simulate(team, 60 if mean_count > 10 else 200, depth, mean_count)
    merged = fit(answers)[1]
    is_right = right(merged.text, truth)
    assert is_right.mean() >= right(texts(answers.value), truth[answers["item"]]).mean() - 0.01
    assert merged.confidence.mean() < is_right.mean() + 0.07
    assert (~is_right & (merged.confidence >= 0.95)).mean() <= 0.03
    assert list(texts(merged.text)) == list(merged.text)
    assert [len(json.loads(text)) for text in merged.text] == list(map(len, merged.part_confidence))


def test_the_size_of_the_pictures_does_not_matter():
    answers, _ = simulate([CAREFUL, replace(CAREFUL, miss=0.2), LOOSE], 40, 3)
    small = [
        [{k: v if k == "label" else v / 1000 for k, v in each.items()} for each in value] for value in answers.value
    ]
    assert fit(answers.assign(value=small))[1].confidence == pytest.approx(fit(answers)[1].confidence, abs=1e-6)


def test_workers_who_agree_on_nothing_give_no_flood_of_boxes():
    assert merge(**{f"w{k}": [box(200 * k)] for k in range(30)})[0] == []
    boxes, confidence, _ = merge(**{f"w{k}": [box(200 * n, y=200 * k) for n in range(600)] for k in range(2)})
    assert len(boxes) <= BOXES.most and confidence < 0.05
