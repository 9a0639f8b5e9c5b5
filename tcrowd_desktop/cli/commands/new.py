"""Make a project: an empty one, or one like an earlier project."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tcrowd_desktop.domain.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path)
    parser.add_argument("--like", metavar="OTHER", type=Path, help="take its questions, guidelines, layout and team")


def run(options: Namespace) -> None:
    from tcrowd_desktop import Project
    from tcrowd_desktop.domain.questions import whole_questions

    with Project.create(options.project, like=options.like) as project:
        snapshot = project.snapshot()
    questions, workers = len(whole_questions(snapshot.questions)), len(snapshot.workers)
    print(
        f"Made {options.project.name}, with {counted(questions, 'question')} and {counted(workers, 'worker')}.",
        file=sys.stderr,
    )
