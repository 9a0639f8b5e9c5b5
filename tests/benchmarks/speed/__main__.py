"""Time every operation, through every interface, on generated answers.

    python -m tests.benchmarks.speed [PART ...] [--answers N ...] [--shapes NAME ...] [--keep FOLDER]

Each part runs in a process of its own for each shape and size, so that the peak of memory is its own.
"""

import argparse
import compileall
import multiprocessing
import os
import sys
import tempfile
from itertools import product
from pathlib import Path

import tcrowd_desktop
from tests.benchmarks.speed.cases import DOCUMENT_LABELS, SHAPES, Case
from tests.benchmarks.speed.measuring import HEADING, run_part

ON_EVERY_CASE = ("importing", "api", "commands", "window", "next_item", "browser", "peers")
ONCE = ("start_screen", "planning", "bulk", "long_queue", "content", "scaling", "limits", "soak")
_WITHOUT_PROJECT = ("importing", "peers")
_SHAPES = [*SHAPES, *DOCUMENT_LABELS]
_MOST_DOCUMENTS = 100_000


def _passes(part, case):
    print(f"\n{part}" + f": {case.shape}, {case.answers:,} answers" * (part not in ONCE), flush=True)
    process = multiprocessing.get_context("spawn").Process(target=run_part, args=(part, case))
    process.start()
    process.join()
    return process.exitcode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(ON_EVERY_CASE + ONCE))
    parser.add_argument("--answers", nargs="+", type=int, default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--shapes", nargs="+", choices=_SHAPES, default=_SHAPES)
    parser.add_argument("--keep", type=Path, help="keep the generated projects here, and use those that are there")
    options, passed = parser.parse_args(), []
    parts = options.parts or ON_EVERY_CASE + ONCE
    if unknown := set(parts) - {*ON_EVERY_CASE, *ONCE}:
        parser.error(f"there is no part {unknown.pop()}")
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    compileall.compile_dir(Path(tcrowd_desktop.__file__).parent, quiet=1)  # as an installation does
    print(HEADING)

    def run_case(shape, answers, wanted):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = scratch
            case = Case(shape, answers, (options.keep or Path(scratch)) / f"{shape}-{answers}", Path(scratch))
            for part in wanted:
                if part not in ONCE + _WITHOUT_PROJECT and not case.project.exists():
                    passed.append(_passes("importing", case))
                passed.append(_passes(part, case))

    for answers, shape in product(options.answers, options.shapes):
        if shape in SHAPES or answers <= _MOST_DOCUMENTS:
            run_case(shape, answers, [part for part in ON_EVERY_CASE if part in parts])
    run_case("mixed", 10_000, [part for part in ONCE if part in parts])
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main())
