"""Choose gold items as the newcomers' practice round, and print their results as CSV."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tcrowd_desktop.cli.selection import add_selection, selected_keys, worker_names


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path)
    add_selection(parser, required=False)
    parser.add_argument("--pass-mark", metavar="SHARE", type=float, help="such as 0.8; a worker below it is paused")
    parser.add_argument("--restart", metavar="NAME", nargs="+", help="give these workers the round anew")


def run(options: Namespace) -> None:
    from tcrowd_desktop import Project
    from tcrowd_desktop.project.exporting import write_csv

    with Project.open(options.project) as project:
        if (keys := selected_keys(project, options)) is not None:
            project.set_practice(keys, options.pass_mark)
        elif options.pass_mark is not None:
            project.configure(pass_mark=options.pass_mark)
        for worker in worker_names(project, options.restart) or ():
            project.restart_practice(worker)
        write_csv(project.practice_results(), sys.stdout)
