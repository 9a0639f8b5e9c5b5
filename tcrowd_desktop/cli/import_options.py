"""The options that `import` and `aggregate` share: the import wizard's choices."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tcrowd_desktop.domain.import_choices import LAYOUTS, ImportChoices, Use


def add_import_options(parser: ArgumentParser) -> None:
    parser.add_argument("--questions", metavar="FILE", type=Path, help="a table with question and kind")
    add = parser.add_argument_group("how to read the files (guessed unless given)").add_argument
    add("--layout", choices=list(LAYOUTS), metavar="NAME", help=", ".join(LAYOUTS))
    add("--header-row", type=int, metavar="N", help="the row that names the columns; 0 if there is none")
    add("--encoding", metavar="NAME", help="such as utf-8, utf-16, cp1251 or shift_jis")
    add("--delimiter", type=lambda text: "\t" if text in ("tab", r"\t") else text, help="one character, or 'tab'")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--sheet", action="append", default=[], metavar="NAME", help="read only this sheet; may be repeated")
    add("--role", action="append", default=[], type=_role, metavar="COLUMN=ROLE", help=f"a role: {', '.join(Use)}")
    add("--worker-from", choices=["column", "file", "sheet"], help="where the workers' names are")
    add("--worker", default="", metavar="NAME", help="the one worker, or model, who gave all the answers")
    add("--model-version", default="", metavar="TEXT", help="the version of that model")
    add("--question", default="", metavar="NAME", help="the question, for a table that holds only one")
    add("--missing", action="append", default=[], metavar="TEXT", help="a text that means no answer, such as NA")
    add("--repeats", choices=["first", "last"], help="which counts where a worker has different answers to one task")
    add("--skip-refused", action="store_true", help="go on without the lines that are refused")


def _role(text: str) -> tuple[str, Use]:
    column, _, role = text.rpartition("=")
    if not column or role.strip().lower() not in list(Use):
        raise ArgumentTypeError(f"write COLUMN=ROLE, where the role is one of {', '.join(Use)}")
    return column, Use(role.strip().lower())


def import_choices(options: Namespace, content: str, **others: Any) -> ImportChoices:
    same = ("layout", "header_row", "encoding", "delimiter", "decimal", "worker_from", "worker", "question", "repeats")
    return ImportChoices(
        content,
        sheets=tuple(options.sheet),
        roles=dict(options.role),
        missing=tuple(options.missing),
        model_version=options.model_version,
        skip_refused=options.skip_refused,
        **others,
        **{name: getattr(options, name) for name in same},
    )


def say(lines: Iterable[object]) -> None:
    for line in lines:
        print(line, file=sys.stderr)
