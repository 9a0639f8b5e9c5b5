"""The T-Crowd paper's measures of error. `truth` has one entry per task, NaN where unknown."""

from dataclasses import replace

import numpy as np

from tcrowd_desktop.domain.arrays import Floats
from tcrowd_desktop.domain.table import AnswerTable


def error_rate(table: AnswerTable, value: Floats, truth: Floats) -> float:
    """The share of wrong labels; a task without a value is wrong. NaN if there is nothing to score."""
    scored = table.per_task(table.labelled) & ~np.isnan(truth)
    return float((value[scored] != truth[scored]).mean()) if scored.any() else np.nan


def mnad(table: AnswerTable, value: Floats, truth: Floats) -> float:
    """Each numeric question's RMSE over the standard deviation of its answers, averaged."""
    ratios = []
    for q in np.flatnonzero(table.numeric).tolist():
        errors = (value - truth)[table.tasks.of_question(q)]
        answers = table.value[table.by_question[q]]
        if len(answers) and answers.std() > 0 and not np.isnan(errors).all():
            ratios.append(np.sqrt(np.nanmean(errors**2)) / answers.std())
    return float(np.mean(ratios)) if ratios else np.nan


def hold_out_gold(table: AnswerTable) -> tuple[AnswerTable, Floats]:
    """The table without its gold, and that gold as a `truth` for the tasks that have answers."""
    gold, truth = table.known.where(table.known.is_gold), np.full(table.n_tasks, np.nan)
    truth[gold.task] = gold.value
    truth[table.answers_per_task == 0] = np.nan
    return replace(table, known=table.known.where(~table.known.is_gold)), truth
