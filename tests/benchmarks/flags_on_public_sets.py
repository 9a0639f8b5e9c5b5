"""Who is flagged in public answer sets, the truth unseen.

    python -m tests.benchmarks.flags_on_public_sets FOLDER [SET ...]

FOLDER holds one folder per set, with answers.csv, questions.csv and truth.csv.
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.table import Known
from tcrowd_desktop.project.frames import to_table
from tests.small_teams import diagnose


def describe(folder):
    answers, truths, kinds = (pd.read_csv(folder / f"{name}.csv") for name in ("answers", "truth", "questions"))
    table, _ = to_table(answers, dict(zip(kinds["question"], kinds["kind"], strict=True)), truths)
    truth = np.full(table.n_tasks, np.nan)
    truth[table.known.task] = table.known.value
    found = diagnose(table := replace(table, known=Known()))
    workers = {flag.worker for flag in found.flags}
    scored, flagged = ~np.isnan(truth[table.task]), np.isin(table.worker, list(workers))
    right = pd.Series(~table.differ(table.question, table.value, truth[table.task], found.estimate.tolerances))
    return {
        "set": folder.name,
        "flagged": f"{len(workers)} of {table.n_workers}",
        "their answers right": right[scored & flagged].mean(),
        "the others' right": right[scored & ~flagged].mean(),
        "flags": dict(Counter(flag.name for flag in found.flags).most_common(2)),
    }


if __name__ == "__main__":
    sets = sorted(path.parent for path in Path(sys.argv[1]).glob("*/truth.csv"))
    sets = [folder for folder in sets if folder.name in sys.argv[2:]] or sets
    print(pd.DataFrame(map(describe, sets)).round(2).to_string(index=False))
