"""Resolving and relativizing paths without losing a Windows drive letter.

`Path.resolve()` turns a path on a mapped drive into a UNC path, which needs the operator's consent to be read and
has a different anchor from the project's path."""

import os
from pathlib import Path


def on_network(text: str) -> bool:
    """On Windows, merely looking at such a path sends the user's name to its host, and a stranger may have named it."""
    return text.replace("\\", "/").startswith(("//", "/??/"))


def resolve_path(path: Path) -> Path:
    """Like `Path.resolve()`, but a `path` on a mapped drive stays on that drive."""
    return _map_to_drive(path.resolve(), path.absolute())


def resolve_parent(path: Path) -> Path:
    """Like `resolve_path`, but a symbolic link in the last component of `path` is not followed."""
    return resolve_path(path.parent) / path.name


def seen_from(home: Path, file: Path) -> str:
    """Relative where it can be, so that the project and its media can move together."""
    if file.anchor != home.anchor:  # they may be two spellings of one share
        real_file = file if on_network(str(file)) else file.parent.resolve() / file.name
        if (mapped_file := _map_to_drive(real_file, home)).anchor == home.anchor:
            file = mapped_file
    return (Path(os.path.relpath(file, home)) if file.anchor == home.anchor else file).as_posix()


def _map_to_drive(real_path: Path, reference: Path) -> Path:
    """Return `real_path` as it is spelled on the drive of `reference`, or unchanged if that drive lacks it."""
    if real_path.anchor != reference.anchor:
        for ancestor in (*reversed(reference.parents), reference):
            if real_path.is_relative_to(target := ancestor.resolve()):
                return ancestor / real_path.relative_to(target)
    return real_path
