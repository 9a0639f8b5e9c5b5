"""Run the experiments of the T-Crowd paper and the reputation slides, and save their tables and plots."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.wording import quoted


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("out", metavar="FOLDER", type=Path, help="where to write; made if it is missing")
    add("--emotion", metavar="FOLDER", type=Path, help="the Emotion set, as answers.csv and truth.csv")
    add("--only", metavar="NAME", action="append", help="such as table-7, figure-2 or slides; may be repeated")
    add("--repeats", metavar="N", type=int, default=5, help="(5)")
    add("--seed", metavar="N", type=int, default=0, help="(0)")
    add("--jobs", metavar="N", type=int, help="processes (one per core)")


def run(options: Namespace) -> None:
    import pandas as pd

    from tcrowd_desktop.analytics.charts.drawing import save_picture
    from tcrowd_desktop.project.exporting import write_table
    from tcrowd_desktop.project.simulating import charts_table, read_answer_set
    from tcrowd_desktop.simulation.cores import cores
    from tcrowd_desktop.simulation.experiments import Experiments

    emotion = read_answer_set(options.emotion) if options.emotion else None
    with cores(options.jobs) as spread:
        experiments = Experiments(emotion, options.repeats, options.seed, spread)
        figures = experiments.figures()
        names = ["table-7", *figures]
        for name in set(options.only or ()) - set(names):
            raise InputError(f"{quoted(name)} is not an experiment; use one of {', '.join(names)}.")
        try:
            options.out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"The folder {options.out} cannot be made: {error.strerror}.") from error
        if emotion is None:
            print("Without --emotion, the parts on real answers are left out.", file=sys.stderr)
        for name in options.only or names:
            print(f"Running {name}", file=sys.stderr)
            if name in figures:
                charts = figures[name]()
                write_table(charts_table(charts), options.out / f"{name}.csv")
                save_picture(charts, options.out / f"{name}.png")
            else:
                table = pd.DataFrame(experiments.table_7()).round(4).rename_axis("method").reset_index()
                write_table(table, options.out / f"{name}.csv")
