"""The options that select items."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from tcrowd_desktop.cli.names import as_listed
from tcrowd_desktop.domain.errors import InputError

if TYPE_CHECKING:
    from tcrowd_desktop.project.facade import Project


def add_selection(parser: ArgumentParser, required: bool = True) -> None:
    group = parser.add_argument_group("which items").add_mutually_exclusive_group(required=required)
    group.add_argument("--items", metavar="KEY", nargs="+")
    group.add_argument("--items-from", metavar="FILE", type=Path, help="a UTF-8 text file with one key on each line")
    group.add_argument("--batch", metavar="NAME", help="all items of this batch")


def selected_keys(project: Project, options: Namespace) -> list[str] | None:
    """None if no option was given."""
    if options.batch is not None:
        snapshot = project.snapshot()
        return list(snapshot.items.keys[snapshot.items.batch == snapshot.batch_index(options.batch)])
    if options.items_from is None:
        return options.items
    try:
        lines = options.items_from.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise InputError(f"{options.items_from.name} is not a text file in UTF-8.") from None
    if not (keys := [line.strip() for line in lines if line.strip()]):
        raise InputError(f"{options.items_from.name} lists no items.")
    return keys


def worker_names(project: Project, typed: list[str] | None) -> list[str] | None:
    return typed and [as_listed(name, project.snapshot().worker_names) for name in typed]
