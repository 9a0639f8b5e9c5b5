"""Race hand-out policies and methods, and print what an accuracy costs as CSV."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from tcrowd_desktop.domain.errors import InputError

if TYPE_CHECKING:
    from tcrowd_desktop.domain.settings import Settings
    from tcrowd_desktop.project.simulating import Subject

_TABLE_OPTIONS = {
    "n_items": ("--items", int, "items (174)"),
    "n_questions": ("--questions", int, "questions (10)"),
    "n_workers": ("--workers", int, "workers (30)"),
    "share_categorical": ("--categorical", float, "the share of questions that take labels (0.5)"),
    "difficulty": ("--difficulty", float, "multiplies the variance of every answer (1)"),
    "noise": ("--noise", float, "the share of answers that are spoiled (0)"),
}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", metavar="PROJECT", type=Path, nargs="?", help="simulate its team; without it, a generated table")
    add("--replay", action="store_true", help="replay the project's recorded answers instead")
    add(
        "--policy",
        metavar="NAME",
        action="append",
        help="may be repeated; fixed overlap with majority vote always runs",
    )
    add("--method", metavar="NAME", action="append", help="may be repeated; each runs with each policy")
    add("--accuracy", metavar="PERCENT", type=float, default=95, help="the accuracy to price (95)")
    add("--answers", metavar="N", type=int, default=5, help="stop at this many answers per task (5)")
    add("--repeats", metavar="N", type=int, default=5, help="(5)")
    add("--seed", metavar="N", type=int, default=0, help="(0)")
    add("--jobs", metavar="N", type=int, help="processes (one per core)")
    add("-o", "--out", metavar="OUT", type=Path, help="also write the curves, in the format of the extension")
    table = parser.add_argument_group("generated table")
    for name, (flag, kind, text) in _TABLE_OPTIONS.items():
        table.add_argument(flag, dest=name, metavar="N" if kind is int else "X", type=kind, help=text)


def _subject(options: Namespace) -> tuple[Subject, Settings]:
    from tcrowd_desktop import Project
    from tcrowd_desktop.domain.settings import Settings
    from tcrowd_desktop.project import simulating
    from tcrowd_desktop.simulation.crowds import Generated

    shape = {name: value for name in _TABLE_OPTIONS if (value := getattr(options, name)) is not None}
    if options.project is None:
        if options.replay:
            raise InputError("--replay needs a project whose answers to replay.")
        return simulating.generated(Generated(**shape)), Settings()
    for name in shape:
        raise InputError(f"{_TABLE_OPTIONS[name][0]} describes a generated table, so it does not go with a project.")
    with Project.open(options.project) as project:
        analysis = project.infer()
    make = simulating.replay if options.replay else simulating.team_model
    return make(analysis, options.seed), analysis.snapshot.settings


def run(options: Namespace) -> None:
    from tcrowd_desktop.project.exporting import write_csv, write_table
    from tcrowd_desktop.project.simulating import charts_table, costs, verdict
    from tcrowd_desktop.simulation.cores import cores
    from tcrowd_desktop.simulation.crowds import check_range
    from tcrowd_desktop.simulation.race import FIXED_OVERLAP, MEASURES, Entrant, Rules, check_repeats, race

    check_range("The accuracy, in percent,", options.accuracy, 10, 100)
    check_repeats(options.repeats, options.seed)
    subject, settings = _subject(options)
    policies, methods = options.policy or [settings.policy], options.method or [settings.method]
    entrants = [Entrant(policy, method) for policy in policies for method in methods]
    rules = Rules([*entrants, FIXED_OVERLAP], options.answers, options.repeats, options.seed)
    print(subject.caveat, file=sys.stderr)
    with cores(options.jobs) as spread:
        for standings in race(subject.source, rules, spread):
            if sys.stderr.isatty():
                print(f"{standings.scores[..., 0].max():.2f} answers per task", end="\r", file=sys.stderr)
    print(verdict(subject, standings, options.accuracy / 100), file=sys.stderr)
    whole = dict.fromkeys(["answers", "low", "high"], "Int64")
    write_csv(costs(subject, standings, options.accuracy / 100).round(3).astype(whole), sys.stdout)
    if options.out:
        write_table(charts_table(map(standings.chart, MEASURES)), options.out)
