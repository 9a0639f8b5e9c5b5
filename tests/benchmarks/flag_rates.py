"""How many planted faults are flagged, and how many sound workers: python -m tests.benchmarks.flag_rates"""

import argparse

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.diagnostics import Diagnostics
from tcrowd_desktop.analytics.flags.flag import Fault
from tcrowd_desktop.inference.methods import fit
from tests.faults import Shape, plant

# The thresholds were chosen on these, with seeds below 5000.
TUNING = [
    Shape((2,)),
    Shape((5,), n_workers=8),
    Shape((0,), n_workers=10),
    Shape((3, 2, 0, 0), n_workers=20, overlap=4),
    Shape((4, 0), n_workers=6, overlap=2, gold=0.05),
    Shape((4,), n_workers=30, overlap=5, balance=0.5),
    Shape((3,), n_workers=15),
    Shape((2,), n_workers=9, overlap=5, balance=0.4),
    Shape((10,), n_workers=25, overlap=4, balance=0.8),
    Shape((0, 0), n_workers=7),
    Shape((6, 0), n_workers=40, gold=0.1),
    Shape((2, 4, 7, 0, 0), n_workers=16),
    Shape((3, 0, 5), n_workers=5, overlap=4),
    Shape((5,), n_workers=10, overlap=2, gold=0.1),
]
# These, with seeds from 5000, only measure.
HELD_OUT = [
    Shape((2,), n_workers=18, overlap=4, gold=0.02),
    Shape((3,), n_workers=7, balance=0.5),
    Shape((8,), n_workers=35, overlap=5, balance=0.9),
    Shape((0,), n_workers=22, overlap=4, gold=0.05),
    Shape((2, 0), n_workers=11),
    Shape((5, 3, 0, 0), n_workers=14, overlap=5),
    Shape((4, 2, 0), n_workers=5, gold=0.1),
    Shape((6,), n_workers=12, overlap=2, gold=0.08),
]


def outcomes(shape, seed):
    """One line per worker. About a fifth of the team is faulty; the kinds take turns."""
    count = max(shape.n_workers // 5, 1)
    faults = [shape.faults[(seed * count + k) % len(shape.faults)] for k in range(count)]
    team = plant(np.random.default_rng(seed), shape, faults)
    table, everyone = team.table, np.ones(len(team.table), bool)
    study = Diagnostics(table, fit(table), everyone, team.time, team.seconds, np.zeros(table.n_workers, bool))
    for worker in range(table.n_workers):
        found, planted = {flag.fault for flag in study.flags if flag.worker == worker}, team.faults.get(worker)
        yield {"planted": str(planted or "sound"), "flagged": bool(found), "named": planted in found, "found": found}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teams", type=int, default=40, help="per shape")
    parser.add_argument("--tuning", action="store_true")
    options = parser.parse_args()
    shapes, first = (TUNING, 0) if options.tuning else (HELD_OUT, 5000)
    lines = pd.DataFrame(
        {"shape": f"{shape.labels} x{shape.overlap} of {shape.n_workers}", **line}
        for shape in shapes
        for seed in range(first, first + options.teams)
        for line in outcomes(shape, seed)
    )
    faulty, sound = lines[lines["planted"] != "sound"], lines[lines["planted"] == "sound"]
    rates = {"workers": ("flagged", "size"), "flagged": ("flagged", "mean"), "named": ("named", "mean")}
    print(lines.groupby("planted").agg(**rates).round(3), end="\n\n")
    by_shape = faulty.groupby("shape").agg(**rates).assign(sound_flagged=sound.groupby("shape")["flagged"].mean())
    print(by_shape.round(3), end="\n\n")
    print(faulty.pivot_table("named", "shape", "planted").round(2).to_string(), end="\n\n")
    print("Flags on sound workers:", {str(f): sum(f in found for found in sound["found"]) for f in Fault})
    print(f"Faulty: {faulty['flagged'].mean():.1%} of {len(faulty)} flagged, {faulty['named'].mean():.1%} by name.")
    print(f"Sound: {sound['flagged'].mean():.2%} of {len(sound)} flagged.")


if __name__ == "__main__":
    main()
