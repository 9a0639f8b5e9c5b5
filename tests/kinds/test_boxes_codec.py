import json

import numpy as np
import pytest

from tcrowd_desktop.domain.encoding import Documents, encode, parse
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.kinds.boxes.geometry import match

CARS = Question("cars", "boxes", ("car", "bus"))


def box(x=10, y=20, width=100, height=50, label="car"):
    return {"x": x, "y": y, "width": width, "height": height, "label": label}


def distance(first, second, question=CARS):
    return question.codec.distance(question, *(np.array([parse(question, v)], object) for v in (first, second)))[0]


def test_order_spelling_and_repeats_do_not_change_the_stored_text():
    untidy = json.dumps([box(300.0, label=" BUS"), box("10", np.float32(20).item()) | {"id": 3}, box()], indent=2)
    assert parse(CARS, untidy) == parse(CARS, [box(), box(300, label="bus")])
    assert CARS.codec.export(CARS, parse(CARS, untidy)) == [box(), box(300, label="bus")]
    assert CARS.codec.show(CARS, parse(CARS, untidy)) == "1 × car, 1 × bus"


def test_an_empty_list_is_an_answer():
    assert parse(CARS, []) == parse(CARS, " [ ] ") == "[]"
    assert CARS.codec.show(CARS, "[]") == "no boxes"


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ([box(), box(width=0)], "The box at .10, 20. is empty"),
        ([box(height=-4)], "is empty"),
        ([box(x=-200)], "outside the picture"),
        ([box(x="left")], "'left' as its x"),
        ([box(x=True)], "as its x"),
        ([box(y=float("nan"))], "as its y"),
        ([box(width=10**400)], "as its width"),
        ([{"x": 1, "y": 2}], "has x, y, width, height and label"),
        ([[1, 2, 3, 4]], "is not a box"),
        ([box(label="van")], "'van' is not a label"),
        ([box(label=None)], "needs one label"),
        ([box(label=["car"])], "needs one label"),
        ('[{"x": 1,', "is not a list of boxes in JSON"),
        ("[" * 100_000, "is not a list of boxes"),
        (7, "is not a list of boxes"),
        ([box(x) for x in range(1001)], "at most 1,000 boxes"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_value_is_refused_with_its_cause(value, cause):
    with pytest.raises(InputError, match=cause):
        parse(CARS, value)


def test_a_column_adds_labels_unless_they_are_fixed():
    values = np.fromiter([[box(label="Van")], [box(label="van "), box(0, label="Van")], "", [box(width=0)]], object)
    encoded = encode(CARS, values, Documents())
    assert encoded.question.labels == ("car", "bus", "Van")
    assert list(encoded.refusals) == [3]
    assert list(encode(Question("cars", "boxes", ("car",), True), values, Documents()).refusals) == [0, 1, 3]


def test_distance_counts_the_boxes_without_a_partner():
    assert distance([], []) == distance([box()], [box(14, 18, 95, 55)]) == 0
    assert distance([box()], []) == distance([box()], [box(label="bus")]) == distance([box()], [box(60)]) == 1
    assert distance([box()], [box(), box(12)]) == pytest.approx(1 / 3)
    assert distance([box()], [box(30)], Question("cars", "boxes", ("car",), options={"overlap": "75"})) == 1


@pytest.mark.parametrize("seed", range(5))
def test_matching_takes_the_best_pair_first(seed):
    rng = np.random.default_rng(seed)
    first, second, score = rng.integers(12, size=60), rng.integers(12, size=60), rng.random(60)
    expected = []
    for k in np.argsort(-score):
        if first[k] not in first[expected] and second[k] not in second[expected]:
            expected.append(k)
    assert sorted(match(first, second, score)) == sorted(expected)


def test_missing_is_told_from_inventing_and_from_drawing_loosely():
    right = [box(), box(200), box(400)]
    given = [right[:1], [*right, box(600)], [box(0, 0, 150, 90), box(200, label="bus"), box(400)]]
    stored = (np.array([parse(CARS, value) for value in values], object) for values in (given, [right] * 3))
    assert {each.title: each.count.tolist() for each in CARS.codec.mistakes(CARS, *stored)} == {
        "misses boxes": [2, 0, 0],
        "invents boxes": [0, 1, 0],
        "mislabels boxes": [0, 0, 1],
    }
