"""Print workers' unread comments and skips as CSV, or reply to one."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tcrowd_desktop.cli.names import as_listed


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path)
    parser.add_argument("--all", action="store_true", help="include those that have been read")
    parser.add_argument("--mark-read", action="store_true", help="mark them as read once printed")
    parser.add_argument("--reply", metavar=("WORKER", "ITEM", "TEXT"), nargs=3)


def run(options: Namespace) -> None:
    from tcrowd_desktop import Project
    from tcrowd_desktop.project.exporting import write_csv

    with Project.open(options.project) as project:
        if options.reply:
            worker, item, text = options.reply
            project.send_note(as_listed(worker, project.snapshot().worker_names), item, text)
            return
        with project.locked():
            write_csv(project.inbox(unread_only=not options.all), sys.stdout)
            if options.mark_read:
                project.mark_read()
