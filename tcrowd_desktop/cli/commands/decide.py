"""Settle the tasks of some items, with one value or with their estimates."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tcrowd_desktop.cli.selection import add_selection, selected_keys
from tcrowd_desktop.domain.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path)
    add_selection(parser)
    parser.add_argument("--question", metavar="NAME", nargs="+", help="all questions, unless given")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--value", help="without it, each task's estimate is accepted")
    how.add_argument("--release", action="store_true", help="take back their gold and decisions instead")
    parser.add_argument("--gold", action="store_true", help="make the values gold, which also scores workers")


def run(options: Namespace) -> None:
    from tcrowd_desktop import Project

    with Project.open(options.project) as project:
        keys = selected_keys(project, options) or []
        if options.release:
            did, count = "Released", project.release_tasks(keys, options.question)
        elif options.gold:
            did, count = "Made gold of", project.make_gold(keys, options.question, options.value)
        else:
            did, count = "Decided", project.decide_tasks(keys, options.question, options.value)
    print(f"{did} {counted(count, 'task')}.", file=sys.stderr)
