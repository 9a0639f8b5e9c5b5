"""`infer` at ten million answers over its time at one million."""

import time
from dataclasses import replace

from tcrowd_desktop import infer
from tests.benchmarks.speed.measuring import timed


def _seconds(case, runs):
    """The least CPU time."""
    answers, times = case.generate()[0], []
    for _ in range(runs):
        started = time.process_time()
        timed(f"infer, {case.answers:,} answers", lambda: len(infer(answers, {0: "categorical"}).tasks))
        times.append(time.process_time() - started)
    return min(times)


def run(case):
    small, large = (_seconds(replace(case, shape="plain", answers=n), runs) for n, runs in ((10**6, 3), (10**7, 2)))
    print(f"  ten times the answers take {large / small:.1f} times as long")
