"""Simulations of a project, and what they say about its cost."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.charts.chart import Chart
from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.assignment.bundles import count_sets
from tcrowd_desktop.domain.arrays import Floats
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import CONTINUOUS
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.inference.em import Run
from tcrowd_desktop.inference.methods import fit
from tcrowd_desktop.inference.metrics import hold_out_gold
from tcrowd_desktop.project.frames import to_table
from tcrowd_desktop.project.importing import read_batch
from tcrowd_desktop.simulation.crowds import CrowdSource, Generated, Replay, Team
from tcrowd_desktop.simulation.race import Standings

LEAST_GOLD = 30  # fewer gold tasks make too rough a measure of accuracy
_TEAM_ITERATIONS = 30


@dataclass(frozen=True, eq=False)
class Subject:
    """What is simulated."""

    source: CrowdSource
    n_tasks: int  # what a cost per task is multiplied by
    caveat: str


def generated(source: Generated) -> Subject:
    caveat = "Simulated workers who follow the T-Crowd paper's model, on a table with known truth."
    return Subject(source, source.n_items * source.n_questions, caveat)


def team_model(analysis: Analysis, seed: int) -> Subject:
    # A simulation has no content, and the project's file may be closed by now.
    table = replace(_with_overlap(analysis).table, content=lambda items: [{}] * len(items))
    active = np.flatnonzero([not (worker.paused or worker.excluded) for worker in analysis.snapshot.workers])
    if not len(active):
        raise InputError("Every worker is paused or excluded, so there is no team to simulate.")
    caveat = (
        "Simulated workers as accurate as yours are estimated to be. They err independently, and real workers "
        "share mistakes, so expect a higher cost."
    )
    # The default's noise is what a further answer is worth, not how often one is right, so it cannot draw answers.
    estimate = fit(table, "tcrowd", Run(max_iterations=_TEAM_ITERATIONS))
    return Subject(Team.of(table, estimate, active, np.random.default_rng(seed)), _n_tasks(analysis), caveat)


def replay(analysis: Analysis, seed: int) -> Subject:
    table, truth = hold_out_gold(_with_overlap(analysis).table)
    n_gold = int(np.isfinite(truth).sum())
    caveat = f"Your recorded answers, scored against {counted(n_gold, 'gold value')} that the methods do not see."
    if n_gold < LEAST_GOLD:
        truth = np.where(table.answers_per_task > 0, analysis.estimate.value, np.nan)
        caveat = (
            f"With under {LEAST_GOLD} gold values, your recorded answers are scored against today's estimates. "
            "That measures agreement with them, which is higher than true accuracy."
        )
    return Subject(Replay.of(table, truth, np.random.default_rng(seed)), _n_tasks(analysis), caveat)


def _n_tasks(analysis: Analysis) -> int:
    """As the budget counts them: those that apply, with "tick all that apply" as one."""
    return count_sets(analysis.table, np.flatnonzero(analysis.estimate.applies))


def has_overlap(analysis: Analysis) -> bool:
    return bool(analysis.table.answers_per_task.max(initial=0) > 1)


def _with_overlap(analysis: Analysis) -> Analysis:
    if not has_overlap(analysis):
        raise InputError("No task has two answers yet, so there is nothing to simulate from; try a generated table.")
    return analysis


def costs(subject: Subject, standings: Standings, accuracy: float) -> pd.DataFrame:
    """Per entrant: what `accuracy` costs, with a range over the repeats; blank where it was not reached."""
    per_task, low, high = standings.cost(accuracy).T
    curves = standings.curves("accuracy")
    return pd.DataFrame(
        {
            "entrant": list(curves),
            "answers_per_task": per_task,
            "answers": np.ceil(per_task * subject.n_tasks),
            "low": np.ceil(low * subject.n_tasks),
            "high": np.ceil(high * subject.n_tasks),
            "final_accuracy": [curve.y[-1] for curve in curves.values()],
        }
    )


def verdict(subject: Subject, standings: Standings, accuracy: float) -> str:
    """The answer to "what will this accuracy cost?", in one sentence."""
    table, target = costs(subject, standings, accuracy), f"{100 * accuracy:g}% accuracy"
    if table["answers"].isna().all():
        nearest, spent = table["final_accuracy"].max(), standings.scores[..., 0].max()
        return f"{target} is not reached with {spent:.1f} answers per task; the best is {nearest:.1%}."
    best = table.loc[table["answers"].idxmin()]
    return (
        f"{target} costs about {counted(int(best['answers']), 'answer')}, "
        f"{best['answers_per_task']:.1f} per task, with {best['entrant']}."
    )


def charts_table(charts: Iterable[Chart]) -> pd.DataFrame:
    """One line per point."""
    parts = [
        pd.DataFrame(
            {"chart": chart.title, "measure": chart.y_title, "name": name, "against": chart.x_title} | asdict(curve)
        )
        for chart in charts
        for name, curve in chart.curves.items()
    ]
    return pd.concat(parts, ignore_index=True).dropna()


def read_answer_set(folder: Path) -> tuple[AnswerTable, Floats]:
    """The numeric answers in the folder's answers.csv, and the truth in its truth.csv."""
    answers, truth = (
        read_batch(folder / "answers.csv", "answers").answers,
        read_batch(folder / "truth.csv", "gold").gold,
    )
    kinds = dict.fromkeys(answers["question"].unique(), CONTINUOUS)
    table, known = hold_out_gold(to_table(answers, kinds, truth)[0])
    if np.isnan(known).all():
        raise InputError(f"No task in {folder / 'truth.csv'} has an answer in answers.csv.")
    return table, known
