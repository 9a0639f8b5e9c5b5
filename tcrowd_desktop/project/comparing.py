"""All inference methods on one project's answers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.whole import WholeQuestions
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.em import Run
from tcrowd_desktop.inference.methods import DEFAULT_METHOD, METHODS, fit
from tcrowd_desktop.inference.metrics import hold_out_gold, mnad


@dataclass(frozen=True, eq=False)
class Comparison:
    """Methods are keyed by name. One that suits none of the questions is left out, unless it is in use.
    "Tick all that apply" counts as one label, which is right if all its ticks are; its first part stands for it."""

    snapshot: Snapshot
    whole: WholeQuestions
    gold: Floats  # per task; NaN without gold or without answers
    values: dict[str, Floats]  # per task; NaN on the kind of question that a method leaves to a plain rule
    scores: pd.DataFrame  # error_rate and mnad
    gold_counts: tuple[int, int]  # how many labels and numbers the scores rest on
    base: str  # the method that was in use
    differing: dict[str, Ints]  # the tasks on which a method differs from it, most disputed first
    dissent: Ints  # per task: how many methods differ from it
    disputed: Ints  # the tasks on which any does, most disputed first


def _own_questions(table: AnswerTable, method: str) -> Bools:
    return (table.numeric & METHODS[method].numbers) | (table.labelled & METHODS[method].labels)


def compare(snapshot: Snapshot, progress: Progress | None = None) -> Comparison:
    """Each method is fitted afresh without the gold, and scored against it."""
    progress, in_use = progress or Progress(), snapshot.settings.method or DEFAULT_METHOD
    table, gold = hold_out_gold(snapshot.table)
    gold[snapshot.adopted_tasks] = np.nan
    if not len(table):
        raise InputError("There are no answers to compare the methods on.")
    names = [name for name in METHODS if name == in_use or _own_questions(table, name)[table.question].any()]
    values, scores, question = {}, {}, table.per_task(np.arange(table.n_questions))
    whole, is_label = WholeQuestions(table), table.per_task(table.labelled)
    for done, name in enumerate(names):
        progress.update(f"Fitting {METHODS[name].title}", done / len(names))
        estimate = fit(table, name, Run(progress=progress))
        own = table.per_task(_own_questions(table, name) | ((table.labelled | table.numeric) & (name == in_use)))
        values[name], truth = (
            np.where(own & estimate.applies, estimate.value, np.nan),
            np.where(own & estimate.applies, gold, np.nan),
        )
        scored = is_label & ~np.isnan(truth)
        wrong, total = (whole.on_first(each).sum() for each in (scored & (values[name] != truth), scored))
        scores[name] = {"error_rate": wrong / total if total else np.nan, "mnad": mnad(table, values[name], truth)}
        if name == in_use:
            tolerances = estimate.tolerances
    progress.update("Done")  # a fit that was cancelled returns early, and must not be shown

    differs = {
        name: whole.on_first(table.differ(question, value, values[in_use], tolerances))
        for name, value in values.items()
    }
    dissent = np.sum(list(differs.values()), axis=0)
    disputed = np.argsort(-dissent, kind="stable")[: np.count_nonzero(dissent)]
    differing: dict[str, Ints] = {name: disputed[mask[disputed]] for name, mask in differs.items()}
    has_gold = whole.on_first(~np.isnan(gold))
    labels, numbers = (int(table.per_task(own)[has_gold].sum()) for own in (table.labelled, table.numeric))
    counts = (labels, numbers)
    return Comparison(
        snapshot, whole, gold, values, pd.DataFrame(scores).T, counts, in_use, differing, dissent, disputed
    )
