"""One set of answers in every layout gives the same project or a question, never another project."""

import os
import re

import numpy as np
import pandas as pd
import pytest

from tcrowd_desktop import TCrowdError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.project.importing import read_batch
from tcrowd_desktop.project.importing.rows import Resolved

SCALES = [["cat", "dog", "fox", "owl"], ["calm", "tense"], ["1", "2", "3", "4", "5"]]
NAMES = ["mira", "tobin", "oda", "ravi", "juno", "ida", "lev", "sana"]
ASKS = re.compile(r"--role|--layout|--worker")


def word(rng):
    return "".join(rng.choice(list("bdfgkmpqvxz"), 6))


def answers(rng, n_questions):
    """Two or three workers per item, who are right four times in five."""
    workers = NAMES[: rng.integers(3, 9)] if rng.random() < 0.7 else [str(501 + k) for k in range(rng.integers(3, 9))]
    key = rng.choice(["{}", "T-{:03}", "88{:05}", "photo {}.jpg"])
    questions = {word(rng): SCALES[k] for k in rng.permutation(3)[:n_questions]}
    rows = []
    for k in range(1, rng.integers(25, 70)):
        truth = {name: rng.choice(scale) for name, scale in questions.items()}
        for worker in rng.choice(workers, rng.integers(2, 4), replace=False):
            for name, scale in questions.items():
                rows.append((key.format(k), name, worker, truth[name] if rng.random() < 0.75 else rng.choice(scale)))
    return pd.DataFrame(rows, columns=["item", "question", "worker", "value"])


def wide(frame, index, columns):
    table = frame.pivot(index=index, columns=columns, values="value")
    table.columns = ["_".join(name) if isinstance(name, tuple) else name for name in table.columns]
    return table.reset_index()


LAYOUTS = {
    "long": (2, lambda frame: [frame]),
    "one question": (1, lambda frame: [frame.drop(columns="question")]),
    "question columns": (3, lambda frame: [wide(frame, ["item", "worker"], "question")]),
    "worker columns": (1, lambda frame: [wide(frame, "item", "worker")]),
    "crossed": (2, lambda frame: [wide(frame, "item", ["worker", "question"])]),
    "survey": (1, lambda frame: [wide(frame, "worker", "item")]),
    "file per worker": (2, lambda frame: {w: wide(own, "item", "question") for w, own in frame.groupby("worker")}),
}


def disguised(tables, rng):
    """With unknown headers, shuffled columns and rows, and ids added."""
    headers = {name: word(rng) for name in ("item", "question", "worker", "value") if rng.random() < 0.8}
    extra, style = word(rng), rng.integers(3) * ("worker" in tables[0] and "item" in tables[0])
    order = rng.permutation([*tables[0].columns, *[extra] * bool(style)])
    for table in tables:
        table = table.sample(frac=1, random_state=rng) if rng.random() < 0.5 else table
        ids = 70_000 + 7 * np.arange(len(table)) if style == 1 else [f"a{k:x}9" for k in range(len(table))]
        yield table.assign(**{extra: ids})[order].rename(columns=headers)


def outcome(layout, seed, folder):
    rng = np.random.default_rng([seed, list(LAYOUTS).index(layout)])
    n_questions, render = LAYOUTS[layout]
    meant = answers(rng, n_questions)
    tables = render(meant)
    tables = tables if isinstance(tables, dict) else {"labels": tables[0]}
    paths = [folder / f"{name}.csv" for name in tables]
    for path, table in zip(paths, disguised(list(tables.values()), rng), strict=True):
        table.to_csv(path, index=False)
    try:
        batch = read_batch(paths, "answers")
        Resolved(batch, Progress()).stop_at_refusals()
    except TCrowdError as question:
        assert ASKS.search(str(question)), seed
        return "asked"
    columns = ["item", "worker", "value", *["question"] * (n_questions > 1)]
    got, wanted = (sorted(map(tuple, frame[columns].to_numpy())) for frame in (batch.answers, meant))
    assert got == wanted, (seed, batch.notes)
    return "same"


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.slow
def test_the_same_project_or_a_question(layout, tmp_path):
    outcomes = [outcome(layout, seed, tmp_path) for seed in range(int(os.environ.get("TCROWD_SEEDS", "15")))]
    assert layout == "survey" or outcomes.count("same") >= 0.8 * len(outcomes)
