"""Write a worker's coaching sheet as HTML: their habit, and their mistakes on closed tasks."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path)
    parser.add_argument("worker", metavar="WORKER")
    parser.add_argument("out", metavar="OUT.html", type=Path)


def run(options: Namespace) -> None:
    from tcrowd_desktop import Project

    with Project.open(options.project) as project:
        project.save_coaching_sheet(options.worker, options.out)
    print(f"Wrote {options.out}.", file=sys.stderr)
