"""How long a refusal takes, for input just past each limit on a project's size."""

from functools import partial

import numpy as np
import pandas as pd

from tcrowd_desktop import Project, TCrowdError, infer
from tcrowd_desktop.domain.limits import MOST
from tests.benchmarks.speed.measuring import timed


def _refusal(work):
    try:
        work()
    except TCrowdError as error:
        return str(error)
    raise AssertionError("it was not refused")


def run(case):
    row, tables = {name: np.arange(MOST[name] + 1) for name in ("workers", "labels", "questions")}, {}
    tables["workers"] = {"item": 0, "question": "q", "worker": row["workers"], "value": "a"}
    tables["labels"] = {"item": row["labels"], "question": "q", "worker": 0, "value": "c" + row["labels"].astype(str)}
    tables["questions"] = {"item": 0, "question": row["questions"], "worker": 0, "value": "a"}
    item = np.arange(MOST["tasks"] // 1000 + 1)
    tables["tasks"] = {"item": item, "question": item % 1000, "worker": 0, "value": "a"}
    with Project.create(case.scratch / "limits.tcrowd") as project:
        for name, columns in tables.items():
            (answers := pd.DataFrame(columns)).to_csv(file := case.scratch / "past.csv", index=False)
            timed(f"too many {name}: import", partial(_refusal, partial(project.import_answers, file)), str)
            timed(f"too many {name}: infer", partial(_refusal, partial(infer, answers)), str)
