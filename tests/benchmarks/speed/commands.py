"""Each command, from the start of its process to the end."""

import subprocess
import sys
import time

from tests.benchmarks.speed.measuring import line

_COMMAND = """
import atexit, sys, time
from tcrowd_desktop.cli import main
from tests.benchmarks.speed.measuring import megabytes
atexit.register(lambda: print("", time.process_time(), megabytes(), file=sys.stderr))
sys.exit(main())
"""


def run(case):
    project, out = case.copy("commands"), case.scratch / "out"
    files = [case.folder / "answers.csv", "--questions", case.folder / "questions.csv"]
    for words in (
        ["--help"],
        ["aggregate", *files, "-o", f"{out}.csv"],
        ["import", f"{out}.tcrowd", *files],
        ["status", project],
        ["assign", project, "--worker", "newcomer", "--count", "20"],
        ["export", project, f"{out}.csv"],
        ["report", project, f"{out}.html"],
    ):
        started = time.perf_counter()
        done = subprocess.run([sys.executable, "-c", _COMMAND, *words], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        line(f"tcrowd {words[0]}", time.perf_counter() - started, *map(float, done.stderr.split()[-2:]))
