"""The public `infer`, under every method."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tcrowd_desktop import Question, TCrowdError, infer
from tcrowd_desktop.inference.methods import METHODS
from tcrowd_desktop.simulation.tables import generate

COLUMNS = ["item", "question", "worker", "value"]
KINDS = {0: "categorical", 1: "categorical", 2: "continuous", 3: "continuous"}
every_method = pytest.mark.parametrize("method", METHODS)


@pytest.fixture
def answers(rng):
    table = generate(rng, 40, 4, n_workers=8).answered(4, rng)
    return pd.DataFrame({name: getattr(table, name) for name in COLUMNS})


@every_method
def test_the_order_of_answers_changes_nothing(answers, method):
    first, second = (infer(rows, KINDS, method) for rows in (answers, answers.sample(frac=1, random_state=1)))
    pd.testing.assert_frame_equal(first.tasks, second.tasks)
    pd.testing.assert_frame_equal(first.rank(0), second.rank(0))


@every_method
def test_a_unit_changes_nothing(answers, method):
    rescaled = answers.assign(value=answers["value"].where(answers["question"] != 2, answers["value"] * 1e-4 + 32))
    first, second = (infer(rows, KINDS, method) for rows in (answers, rescaled))
    expected = first.tasks["value"].where(first.tasks["question"] != 2, first.tasks["value"] * 1e-4 + 32)
    np.testing.assert_allclose(second.tasks["value"].astype(float), expected.astype(float), rtol=1e-5)
    np.testing.assert_allclose(second.tasks["confidence"], first.tasks["confidence"], atol=1e-4)
    np.testing.assert_allclose(second.workers["quality"], first.workers["quality"], atol=1e-4)


@every_method
@pytest.mark.parametrize(
    "rows",
    [
        [("a", "n", "ann", 5.5)],
        [("a", "l", "ann", "x")],
        [(i, "n", w, 0.5) for i in "abc" for w in "uvw"],
        [(i, "l", w, "x") for i in "abc" for w in "uvw"],
        [("a", "n", "u", 1e90), ("a", "n", "v", 1.5), ("b", "n", "v", -1e-90), ("b", "l", "w", "x")],
    ],
)
def test_thin_or_odd_answers_give_numbers(rows, method):
    result = infer(pd.DataFrame(rows, columns=COLUMNS), method=method)
    assert result.tasks.query("n_answers > 0")["value"].notna().all()
    assert result.tasks["confidence"].between(0, 1).all()
    assert result.workers[["quality", "low", "high"]].stack().between(0, 1).all()
    assert np.isfinite(result.rank("newcomer")["gain"]).all()


@every_method
def test_no_answers_at_all(method):
    result = infer(pd.DataFrame(columns=COLUMNS), {"l": "categorical", "n": "continuous"}, method, items=["a", "b"])
    assert result.tasks["value"].isna().all()
    assert len(result.rank("ann")) == 4


@every_method
def test_gold_fixes_its_task(answers, method):
    wrong = answers.query("question == 0")["value"].max()
    gold = pd.DataFrame({"item": [0, 0], "question": [0, 2], "value": [wrong, -7.0]})
    tasks = infer(answers, KINDS, method, gold).tasks.set_index(["item", "question"])
    assert list(tasks.loc[[(0, 0), (0, 2)], "value"]) == [wrong, -7]
    assert list(tasks.loc[[(0, 0), (0, 2)], "confidence"]) == [1, 1]


def test_keys_and_labels_come_back_as_they_went_in():
    rows = [("007", "q", 1, "NA"), ("007", "q", 2, "na "), ("007", "q", 3, "NA"), ("8", "q", 1, 0), ("8", "q", 2, "")]
    result = infer(pd.DataFrame(rows, columns=COLUMNS))
    assert result.tasks[["item", "value", "n_answers"]].to_numpy().tolist() == [["007", "NA", 3], ["8", 0, 1]]
    assert list(result.workers["worker"]) == [1, 2, 3]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([("a", "n", "ann", "1"), ("b", "n", "ann", "tall")], "Row 1 of the answers: 'tall' is not a number"),
        ([("a", "n", "ann", "1,234")], "may mean 1234 or 1.234"),
        ([("a", "n", "ann", 1), ("a", "n", "ann", 2)], "two different values"),
        ([("a", "n", None, 1)], "has no worker"),
    ],
)
def test_bad_answers_are_refused_with_their_cause(rows, cause):
    with pytest.raises(TCrowdError, match=cause):
        infer(pd.DataFrame(rows, columns=COLUMNS), {"n": "continuous"})


@pytest.mark.slow
def test_scripts_load_no_window_and_no_server():
    code = "import sys; from tcrowd_desktop import infer, Project; print({'PySide6', 'flask'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_an_ordinal_interval_is_made_of_labels():
    rows = [("a", "size", "u", "S"), ("a", "size", "v", "L"), *(("b", "size", w, "M") for w in "uvwxyz")]
    size = Question("size", "ordinal", ("S", "M", "L"))
    tasks = infer(pd.DataFrame(rows, columns=COLUMNS), {"size": size}).tasks
    assert tasks[["low", "high"]].to_numpy().tolist() == [["S", "L"], ["M", "M"]]


def test_crowd_kits_frame_and_gold_series_are_taken():
    answers = pd.DataFrame({"task": [1, 1, 2], "worker": ["a", "b", "a"], "label": ["x", "x", "y"]})
    tasks = infer(answers, pd.Series({"label": "categorical"}), gold=pd.Series({2: "x"})).tasks
    assert tasks[["item", "question", "value"]].to_numpy().tolist() == [[1, "label", "x"], [2, "label", "x"]]


def test_one_key_as_a_number_and_as_text_is_refused():
    with pytest.raises(ValueError, match="give them one type"):
        infer(pd.DataFrame({"task": [1, "1"], "worker": ["a", "b"], "label": "x"}))
