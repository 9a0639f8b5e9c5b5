"""Print the batches and their progress as CSV, after changing one if it is named."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tcrowd_desktop.domain.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path)
    parser.add_argument("batch", metavar="BATCH", nargs="?")
    parser.add_argument("--priority", metavar="N", type=int, help="higher goes first; it starts at 0")
    parser.add_argument("--deadline", metavar="DATE", help="such as 2030-12-31, or 'none'")
    parser.add_argument("--rename", metavar="NAME", dest="name")


def run(options: Namespace) -> None:
    from tcrowd_desktop import Project
    from tcrowd_desktop.project.exporting import write_csv

    values = {name: value for name in ("name", "priority", "deadline") if (value := getattr(options, name)) is not None}
    if values.get("deadline") == "none":
        values["deadline"] = None
    if values and options.batch is None:
        raise InputError("Name the batch to change.")
    with Project.open(options.project) as project:
        if options.batch is not None:
            project.edit_batch(options.batch, **values)
        table = project.batches()
    dates = {
        "deadline": table["deadline"].dt.strftime("%Y-%m-%d %H:%M"),
        "finish_date": table["finish_date"].dt.strftime("%Y-%m-%d"),
    }
    write_csv(table.assign(**dates).round({"progress": 3}), sys.stdout)
