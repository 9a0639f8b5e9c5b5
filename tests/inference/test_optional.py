import numpy as np
import pandas as pd
import pytest

from tcrowd_desktop import Question, infer
from tcrowd_desktop.inference.methods import METHODS

COLUMNS = ["item", "question", "worker", "value"]


@pytest.mark.parametrize("method", METHODS)
def test_not_applicable_is_inferred_like_any_answer(method):
    given = {0: ["n/a", "not applicable", 5], 1: [7, 7, "N/A"], **{item: [item] * 3 for item in range(2, 20)}}
    rows = [(item, "q", worker, value) for item, values in given.items() for worker, value in enumerate(values)]
    given = pd.DataFrame(
        rows + [(item, "q", worker, "n/a") for item in range(20, 40) for worker in range(3)], columns=COLUMNS
    )
    tasks = infer(given, {"q": Question("q", "continuous", optional=True)}, method).tasks
    assert tasks.value[0] == tasks.value[39] == "not applicable"
    assert tasks.value[1] == pytest.approx(7, abs=0.5)
    assert tasks.confidence[0] < tasks.confidence[39]


def test_a_task_applies_until_its_parent_rules_it_out():
    kinds = {"intent": "categorical", "refund": Question("refund", "continuous", only_if={"intent": ["refund"]})}
    rows = [("a", "intent", "ann", "refund"), ("b", "intent", "ann", "other"), ("b", "refund", "bob", 12)]
    result = infer(pd.DataFrame(rows, columns=COLUMNS), kinds, items=["a", "b", "c"])
    refunds = result.tasks.query("question == 'refund'")
    assert refunds.applies.tolist() == [True, False, True] and refunds.value.isna().all()
    assert ("b", "refund") not in set(result.rank("cy")[["item", "question"]].itertuples(index=False, name=None))
    rows += [("b", "intent", worker, "refund") for worker in ("bob", "cy")]
    assert infer(pd.DataFrame(rows, columns=COLUMNS), kinds).tasks.value.tolist()[-1] == 12


def test_a_tick_list_is_inferred_option_by_option():
    rows = [("a", "marks", "ann", ["spots", "scar"]), ("a", "marks", "bob", "Spots"), ("a", "marks", "cy", '["spots"]')]
    tasks = infer(pd.DataFrame(rows, columns=COLUMNS), {"marks": "ticks"}).tasks
    assert dict(zip(tasks.question, tasks.value, strict=True)) == {"marks: scar": "no", "marks: spots": "yes"}
    assert np.isfinite(tasks.confidence).all()
