"""Print how right each model's predictions are, as CSV."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path)
    parser.add_argument("--contradictions", metavar="MODEL", help="print the settled tasks that it contradicts instead")
    parser.add_argument("--features", metavar="FILE", type=Path, help="first import a feature vector per item")
    parser.add_argument("--embedding-model", metavar="NAME", help="first switch to this folder, or download this model")


def run(options: Namespace) -> None:
    from tcrowd_desktop import Project
    from tcrowd_desktop.domain.wording import counted
    from tcrowd_desktop.project.exporting import write_csv

    with Project.open(options.project) as project:
        if options.features:
            print(f"Imported {counted(project.import_features(options.features), 'feature vector')}.", file=sys.stderr)
        if options.embedding_model is not None:
            project.use_embedding_model(options.embedding_model or None)
        name = options.contradictions
        write_csv(project.model_contradictions(name) if name else project.models(), sys.stdout)
        if problem := project.embedding_problem():
            print(problem, file=sys.stderr)
