"""Expansion of wildcards in file arguments, which the Windows shells leave to the program."""

import glob
import os
from argparse import Action, ArgumentError, ArgumentParser, Namespace
from pathlib import Path
from typing import Any

_EXCEL_LOCK_PREFIX = "~$"


class ExpandWildcards(Action):
    """Stores a list of paths, with each pattern replaced by its matches in sorted order."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, *_: object, **__: object) -> None:
        setattr(namespace, self.dest, [path for argument in values for path in self._expand_argument(argument)])

    def _expand_argument(self, argument: str) -> list[Path]:
        if not {"*", "?"} & set(argument) or os.path.lexists(argument):
            return [Path(argument)]
        # Brackets are literal, as in cmd.exe. Unlike Path.glob, glob.glob takes absolute patterns and skips dotfiles.
        matches = map(Path, sorted(glob.glob(argument.replace("[", "[[]"))))  # noqa: PTH207
        if paths := [path for path in matches if not path.name.startswith(_EXCEL_LOCK_PREFIX)]:
            return paths
        raise ArgumentError(self, f"no file matches {argument}")
