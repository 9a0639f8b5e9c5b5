"""Flags on simulated teams of two to eight: python -m tests.benchmarks.flags_on_small_teams [TEAMS [FIRST_SEED]]"""

import sys

from tests.small_teams import FAULTY, SOUND, outcome


def main(teams=40, first_seed=1000):
    for make in FAULTY + SOUND:
        line = f"{make.__name__:22}"
        for n_items in (200, 1000):
            named, faulty, false, sound = sum(outcome(make, first_seed + k, n_items) for k in range(teams))
            line += f"  {n_items} items: {named:3} of {faulty:3} named, {false:3} of {sound:3} sound flagged"
        print(line, flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
