"""Give everybody the same items or, with none chosen, print what the pilot's workers dispute as CSV."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tcrowd_desktop.cli.selection import add_selection, selected_keys, worker_names
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path)
    add_selection(parser, required=False)
    parser.add_argument("--workers", metavar="NAME", nargs="+", help="the whole team, unless given")
    parser.add_argument("--adopt", action="store_true", help="make gold and examples of what all agree on")


def run(options: Namespace) -> None:
    from tcrowd_desktop import Project
    from tcrowd_desktop.project.exporting import write_csv

    with Project.open(options.project) as project:
        keys = selected_keys(project, options)
        if options.adopt:
            print(f"Made gold of {counted(project.adopt_pilot(keys), 'task')}.", file=sys.stderr)
        elif keys is not None:
            given = project.pilot(keys, worker_names(project, options.workers))
            print(f"Handed out {counted(given, 'task')}.", file=sys.stderr)
        elif keys := project.pilot_items():
            result = project.pilot_result(keys)
            print(result.summary, file=sys.stderr)
            write_csv(result.disputed.reset_index(allow_duplicates=True), sys.stdout)
        else:
            raise InputError("There has been no pilot yet; choose its items with --items, --items-from or --batch.")
