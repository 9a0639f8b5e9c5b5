"""Move items to a batch, set their fields, or remove them."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tcrowd_desktop.cli.selection import add_selection, selected_keys
from tcrowd_desktop.domain.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path)
    add_selection(parser)
    action = parser.add_argument_group("what to do").add_mutually_exclusive_group(required=True)
    action.add_argument("--move-to", metavar="BATCH", help="a new name makes a new batch")
    action.add_argument("--set", metavar=("FIELD", "TEXT"), nargs=2, action="append", help="may be repeated")
    action.add_argument("--remove", action="store_true", help="with their answers; Undo in the window brings them back")


def run(options: Namespace) -> None:
    from tcrowd_desktop import Project

    with Project.open(options.project) as project:
        keys = selected_keys(project, options) or []
        if options.remove:
            did, count = "Removed", project.remove_items(keys)
        elif options.set:
            did, count = "Edited", project.edit_items(keys, dict(options.set))
        else:
            did, count = "Moved", project.move_to_batch(keys, options.move_to)
    print(f"{did} {counted(count, 'item')}.", file=sys.stderr)
