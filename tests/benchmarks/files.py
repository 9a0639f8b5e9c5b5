"""`tcrowd aggregate` and `tcrowd import` beside a pandas and crowd-kit script, each as a whole process.

python -m tests.benchmarks.files [PYTHON_WITH_CROWD_KIT]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

ITEMS, PER_ITEM, WORKERS, ROUNDS = 200_000, 5, 200, 3
LABELS = np.array(["cat", "dog", "fox", "owl", "elk"])
SCRIPT = """import pandas as pd
from crowdkit.aggregation import DawidSkene
DawidSkene().fit_predict(pd.read_csv("answers.csv")).to_csv("theirs.csv")
"""


def write_answers(path):
    rng = np.random.default_rng(0)
    item = np.repeat(np.arange(ITEMS), PER_ITEM)
    worker = (rng.integers(0, WORKERS, (ITEMS, 1)) + np.arange(PER_ITEM) * 37).ravel() % WORKERS
    knows = rng.random(len(item)) < rng.uniform(0.55, 0.95, WORKERS)[worker]
    label = np.where(knows, rng.integers(0, len(LABELS), ITEMS)[item], rng.integers(0, len(LABELS), len(item)))
    columns = {"task": np.char.add("item", item.astype(str)), "worker": np.char.add("w", worker.astype(str))}
    pd.DataFrame(columns | {"label": LABELS[label]}).to_csv(path, index=False)


def seconds(command, folder):
    """Of the processor, and by the clock."""
    before, start = sum(os.times()[2:4]), time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return sum(os.times()[2:4]) - before, time.perf_counter() - start


def main(peer=sys.executable):
    ours, runs = [sys.executable, "-m", "tcrowd_desktop"], {}
    with tempfile.TemporaryDirectory() as folder:
        write_answers(Path(folder, "answers.csv"))
        for k in range(ROUNDS):
            commands = {
                "crowd-kit script": [peer, "-c", SCRIPT],
                "aggregate": [*ours, "aggregate", "answers.csv", "-o", "ours.csv"],
                "import": [*ours, "import", f"{k}.tcrowd", "answers.csv"],
            }
            for name, command in commands.items():
                runs.setdefault(name, []).append(seconds(command, folder))
    best = {name: np.min(times, axis=0) for name, times in runs.items()}
    for name, (processor, clock) in best.items():
        ratios = best["crowd-kit script"] / best[name]
        print(
            f"{name}: {processor:.2f} s of processor ({ratios[0]:.1f}x), {clock:.2f} s by the clock ({ratios[1]:.1f}x)"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
