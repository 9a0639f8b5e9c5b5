"""Write a self-contained HTML report on progress, quality, workers and questions."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path)
    parser.add_argument("out", metavar="OUT.html", type=Path)
    parser.add_argument("--no-names", action="store_true", help="number the workers in place of naming them")


def run(options: Namespace) -> None:
    from tcrowd_desktop import Project

    with Project.open(options.project) as project:
        project.report(options.out, names=not options.no_names)
    print(f"Wrote {options.out}.", file=sys.stderr)
