"""The clocks, and the lines that the benchmark prints."""

import re
import time
from importlib import import_module
from pathlib import Path

HEADING = f"  {'':<44}{'wall ms':>10}{'CPU ms':>10}{'peak MB':>9}"


def run_part(part, case):
    import_module(f"tests.benchmarks.speed.{part}").run(case)


def megabytes(kind="VmHWM"):
    """The process's peak or, with VmRSS, what it holds now. `getrusage` would count the parent's peak too."""
    return int(re.search(rf"{kind}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


def line(name, wall, cpu=None, peak=None, note=""):
    """Times are in seconds."""
    cpu = "" if cpu is None else f"{1000 * cpu:,.0f}"
    print(f"  {name:<44}{1000 * wall:>10,.0f}{cpu:>10}{peak or megabytes():>9,.0f}  {note}".rstrip(), flush=True)


def timed(name, work, note=lambda result: "", repeats=1):
    """Prints the run with the median time, and returns the last result."""
    times = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        result = work()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    line(name, *sorted(times)[repeats // 2], note=note(result))
    return result
