"""Show a project's counts and progress."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from tcrowd_desktop.project.process import without_collection


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path)
    parser.add_argument("--json", action="store_true")


@without_collection()
def run(options: Namespace) -> None:
    from tcrowd_desktop import Project

    with Project.open(options.project) as project:
        status, accuracies = project.status(), project.infer().accuracies
    if options.json:
        measured = {name: asdict(each) if each.n_checks else None for name, each in accuracies.items()}
        print(json.dumps({**status, "accuracy": measured}))
        return
    for name, value in status.items():
        print(f"{name.replace('_', ' '):<26}{round(value, 3):>12,}")
    for question, accuracy in accuracies.items():
        print(f"{question}: {accuracy.text}")
