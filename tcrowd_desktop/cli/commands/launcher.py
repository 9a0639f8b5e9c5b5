"""Add T-Crowd Desktop to the applications menu (Linux)."""

import sys
from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="take it out again")


def run(options: Namespace) -> None:
    from tcrowd_desktop.gui.desktop_entry import install

    print(f"{'Removed' if options.remove else 'Wrote'} {install(options.remove)}", file=sys.stderr)
