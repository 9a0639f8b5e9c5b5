"""Write a worker's open tasks as an Excel workbook, to fill in without a network."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tcrowd_desktop.cli.names import as_listed


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path)
    parser.add_argument("out", metavar="OUT.xlsx", type=Path)
    parser.add_argument("--worker", metavar="NAME", required=True, help="hand out tasks first, with `tcrowd assign`")
    parser.add_argument(
        "--media", metavar="FOLDER", type=Path, action="append", help="allow pictures from outside the project's folder"
    )


def run(options: Namespace) -> None:
    from tcrowd_desktop import Project

    with Project.open(options.project) as project:
        if options.media:
            project.allow_media_folders(options.media)
        worker = as_listed(options.worker, project.snapshot().worker_names)
        print(project.export_packet(worker, options.out), file=sys.stderr)
