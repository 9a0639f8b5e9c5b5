"""Estimate every task from files of answers, with no project."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tcrowd_desktop.cli.import_options import add_import_options, import_choices, say
from tcrowd_desktop.cli.wildcards import ExpandWildcards
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.project.process import without_collection


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", action=ExpandWildcards, nargs="+")
    parser.add_argument(
        "-o",
        "--out",
        metavar="OUT",
        type=Path,
        required=True,
        help=".csv, .tsv, .xlsx, .jsonl or .parquet; - prints CSV",
    )
    parser.add_argument("--method", metavar="NAME", help="an inference method other than the default")
    add_import_options(parser)


@without_collection()
def run(options: Namespace) -> None:
    from tcrowd_desktop.project.aggregating import (
        aggregate,
        check_format,
        tasks_of_answered_questions,
        write_csv,
        write_table,
    )
    from tcrowd_desktop.project.importing import read_batch
    from tcrowd_desktop.project.importing.rows import Resolved

    out, printed = options.out, str(options.out) == "-"
    if not printed:
        check_format(out)
        _check_apart(out, [file for file in [*options.files, options.questions] if file and file.exists()])
    found = Resolved(read_batch(options.files, None, options.questions, import_choices(options, "answers")), Progress())
    tasks = tasks_of_answered_questions(aggregate(found, options.method))
    if printed:
        write_csv(tasks, sys.stdout)
    else:
        write_table(tasks, out)
    read = f"{counted(len(found.answers), 'answer')} on {counted(len(found.items), 'item')}"
    skipped = f", without {counted(found.refused_lines, 'refused line')}" if len(found.refusals) else ""
    say([*found.notes, *found.skipped_notes, f"Estimated {counted(len(tasks), 'task')} from {read}{skipped}."])


def _check_apart(out: Path, inputs: list[Path]) -> None:
    for given in inputs:
        if out.exists() and out.samefile(given):
            raise InputError(f"{out.name} is one of the files to read; choose another name for the result.")
        if out.resolve().is_relative_to(given.resolve()):
            raise InputError(f"Every table in the folder {given} is read as answers; write the result outside it.")
