"""Send items back to the workers who answered them."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tcrowd_desktop.cli.selection import add_selection, selected_keys, worker_names
from tcrowd_desktop.domain.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path)
    add_selection(parser)
    parser.add_argument("--question", metavar="NAME", nargs="+", help="all questions, unless given")
    parser.add_argument("--workers", metavar="NAME", nargs="+", help="all who answered, unless given")
    parser.add_argument("--note", metavar="TEXT", default="", help="shown with each item")


def run(options: Namespace) -> None:
    from tcrowd_desktop import Project

    with Project.open(options.project) as project:
        keys, workers = selected_keys(project, options), worker_names(project, options.workers)
        count = project.ask_again(keys or [], options.question, options.note, workers)
    print(f"Asked again for {counted(count, 'answer')}.", file=sys.stderr)
