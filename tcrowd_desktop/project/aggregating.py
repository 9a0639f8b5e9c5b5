"""Inference straight from files, with no project."""

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.result import Names, Result
from tcrowd_desktop.domain.arrays import Ints, distinct
from tcrowd_desktop.domain.batch import factorize, objects
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Content
from tcrowd_desktop.domain.table import AnswerTable, Known
from tcrowd_desktop.exchange.writing import check_format, write_csv, write_table
from tcrowd_desktop.inference.methods import fit, method_named
from tcrowd_desktop.project.importing.rows import Resolved

__all__ = ["aggregate", "check_format", "tasks_of_answered_questions", "write_csv", "write_table"]


def aggregate(found: Resolved, method: str | None = None) -> Result:
    """The items keep the order of the files."""
    method_named(method)
    found.stop_at_refusals()
    if not len(found.answers):
        raise InputError("There is no answer to aggregate.")
    excluded = np.array([name in found.batch.excluded for name in found.workers], bool)
    counted = found.answers.where(~excluded[found.answers.worker]) if excluded.any() else found.answers
    workers, worker = distinct(counted.worker, len(found.workers))
    group, group_names = factorize(objects(fields.get("group") for fields in found.batch.items.values()))

    def content(items: Ints) -> list[Content]:
        return [found.batch.visible_fields(key) for key in found.items[items]]

    table = AnswerTable(
        tuple(found.questions),
        len(found.items),
        len(workers),
        counted.task,
        worker,
        counted.value,
        Known(found.gold.task, found.gold.value, np.ones(len(found.gold), bool)),
        group if any(group_names) else None,
        documents=found.documents.texts(),
        content=content,
    )
    labels = [objects(question.labels) for question in found.questions]
    estimate, keys = (
        fit(table, method),
        (found.items, objects(q.name for q in found.questions), objects(found.workers)[workers]),
    )
    return Result(table, estimate, Names(*keys, labels, table.questions, estimate.documents))


def tasks_of_answered_questions(result: Result) -> pd.DataFrame:
    table = result.table
    used = (
        np.bincount(np.append(table.question, table.tasks.question(table.known.task)), minlength=table.n_questions) > 0
    )
    return result.tasks if used.all() else result.tasks[table.per_task(used)]
