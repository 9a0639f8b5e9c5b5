"""Open the window."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path, nargs="?")


def run(options: Namespace) -> None:
    from tcrowd_desktop.gui.launch import launch

    launch(options.project)
