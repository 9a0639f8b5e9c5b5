"""Replace a label by several, and have its items labelled again."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tcrowd_desktop.domain.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path)
    parser.add_argument("question", metavar="QUESTION")
    parser.add_argument("label", metavar="LABEL")
    parser.add_argument("--into", metavar="LABEL", nargs="+", required=True)
    parser.add_argument("--note", metavar="TEXT", default="", help="shown with each item")


def run(options: Namespace) -> None:
    from tcrowd_desktop import Project

    with Project.open(options.project) as project:
        count = project.split_label(options.question, options.label, options.into, options.note)
    print(f"Split the label; {counted(count, 'item')} must be labelled again.", file=sys.stderr)
