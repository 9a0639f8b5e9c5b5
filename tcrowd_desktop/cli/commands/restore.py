"""List a project's backups, or restore one. The project may be too damaged to open."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tcrowd_desktop.domain.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path)
    parser.add_argument("backup", metavar="BACKUP", type=Path, nargs="?", help="without it, the backups are listed")


def run(options: Namespace) -> None:
    from tcrowd_desktop.project.verbs.restoring import backups_of, restore_file

    if options.backup:
        aside = restore_file(options.project, options.backup)
        kept = f"the damaged file is kept as {aside.name}" if aside else "what it replaced is kept as a backup"
        print(f"Restored {options.project.name}; {kept}.", file=sys.stderr)
    elif found := backups_of(options.project):
        print(*(backup.path for backup in found), sep="\n")
    else:
        raise InputError(f"There are no backups beside {options.project}.")
