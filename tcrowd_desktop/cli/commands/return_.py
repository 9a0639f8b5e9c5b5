"""Store the answers in filled packets."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tcrowd_desktop.cli.wildcards import ExpandWildcards
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path)
    parser.add_argument("packets", metavar="PACKET", action=ExpandWildcards, nargs="+")


def run(options: Namespace) -> None:
    from tcrowd_desktop import Project

    faulty = 0
    with Project.open(options.project) as project:
        for path in options.packets:
            try:
                returned = project.return_packet(path)
            except InputError as error:
                if len(options.packets) == 1:
                    raise
                lines = [str(error)]
                faulty += 1
            else:
                lines = [f"{path.name}: {line}" for line in (returned, *returned.problems)]
                faulty += bool(returned.problems)
            print(*lines, sep="\n", file=sys.stderr)
    if faulty:
        raise InputError(f"{counted(faulty, 'packet')} had problems; all else is stored, so correct and return again.")
