"""Accuracy of merged boxes on simulated teams, and the time and memory that 100,000 answers take.

python -m tests.benchmarks.boxes
"""

import json
import resource
import time

import numpy as np
import pandas as pd

from tcrowd_desktop import infer
from tcrowd_desktop.kinds.boxes import BOXES
from tests.kinds.box_crowds import CAREFUL, INVENTING, LOOSE, MISSING, QUESTION, simulate

TEAMS = {"careful": [CAREFUL] * 5, "mixed": [CAREFUL, CAREFUL, MISSING, INVENTING, LOOSE]}


def accuracy(team, depth, mean_count):
    answers, truth = simulate(team, 400, depth, mean_count)
    tasks = infer(answers, kinds={QUESTION.name: QUESTION}).tasks
    merged, true = (
        np.array([BOXES.parse(QUESTION, v) for v in each], object) for each in (tasks.value, truth[tasks["item"]])
    )
    right, settled = BOXES.distance(QUESTION, merged, true) <= BOXES.tolerance, tasks.confidence >= 0.95
    return {
        "right": right.mean(),
        "confidence": tasks.confidence.mean(),
        "settled": settled.mean(),
        "settled and wrong": (settled & ~right).mean(),
    }


def speed(parts=20, items=1667):
    """The answers are made in parts, so that making them does not count as the peak."""
    made = (simulate(TEAMS["mixed"], items, 3, mean_count=5, seed=part)[0] for part in range(parts))
    answers = pd.concat(
        each.assign(item=each["item"] + f"-{part}", value=each.value.map(json.dumps)) for part, each in enumerate(made)
    )
    start = time.process_time()
    infer(answers, kinds={QUESTION.name: "boxes"})
    seconds, megabytes = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{len(answers):,} answers: {seconds:.1f} s of processor time, {megabytes:.0f} MB at the peak")


if __name__ == "__main__":
    speed()
    cases = [(team, count, depth) for team in TEAMS for count in (4, 25) for depth in (1, 2, 3)]
    table = pd.DataFrame([accuracy(TEAMS[team], depth, count) for team, count, depth in cases])
    table.index = pd.MultiIndex.from_tuples(cases, names=["team", "objects", "answers"])
    print((100 * table).round(1).to_string())
