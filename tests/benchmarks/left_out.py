"""Do the default model's constants carry over to a set that had no say in them?

python -m tests.benchmarks.left_out FOLDER

The constants that were set by looking at public sets are drawn at random from wide ranges. Each set is then scored
with the draw that does best on all the other sets.
"""

import sys
from unittest.mock import patch

import numpy as np
import pandas as pd

from tcrowd_desktop.kinds.constants import CONSTANTS
from tests.benchmarks.accuracy import labels, numbers, read_sets

DRAWS = 12


def drawn(rng):
    return {
        "most_counts": rng.uniform(10, 100),
        "confusion_strength": rng.uniform(1, 6),
        "vote_share": rng.uniform(0, 1),
        "copier_ratio": rng.uniform(0.3, 0.8),
        "redundancy": (0.45, rng.uniform(0.6, 0.9)),
        "shared_error": rng.uniform(0.02, 0.2),
        "gross_error": rng.uniform(4, 8),
        "likely_offset": rng.uniform(1, 4),
        "cancelling_offsets": rng.uniform(5, 10),
        "variance_shrinkage": (rng.uniform(0, 0.5), 2.0),
        "tail_discount": rng.uniform(0.5, 2),
    }


def scores(sets, constants):
    with patch.dict(vars(CONSTANTS), constants):
        return pd.concat([labels(sets), numbers(sets).clip(lower=0.6)])  # so that no one set decides the mean ratio


def main(folder):
    sets, rng = read_sets(folder), np.random.default_rng(0)
    shipped, draws = scores(sets, {}), [scores(sets, drawn(rng)) for _ in range(DRAWS)]
    for measure in ("error", "calibration", "ratio"):
        table = np.array([each[measure].dropna() for each in draws])
        chosen = (table.sum(1, keepdims=True) - table).argmin(0)
        left_out, means = table[chosen, np.arange(table.shape[1])].mean(), table.mean(1)
        print(f"{measure}: shipped {shipped[measure].mean():.3f}, left out {left_out:.3f}, ", end="")
        print(f"draws from {means.min():.3f} to {means.max():.3f}")


if __name__ == "__main__":
    main(sys.argv[1])
