"""Which tasks apply, given the values of the questions that they depend on."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from tcrowd_desktop.domain.arrays import Bools, Floats
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.questions import Question, whole_questions
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.domain.wording import quoted


def applying(table: AnswerTable, value: Floats) -> Bools:
    """Per task. A task applies until a parent's value rules it out, or the parent is ruled out itself."""
    applies = np.ones(table.n_tasks, bool)
    conditional = [q for q, question in enumerate(table.questions) if question.only_if]
    parents = {whole.name: (whole, parts) for whole, parts in whole_questions(table.questions)} if conditional else {}
    grid, values = table.tasks.grid(applies), table.tasks.grid(value)
    for _ in conditional:  # a parent may come after its child
        before = grid.sum()
        for q in conditional:
            for name, labels in table.questions[q].only_if.items():
                if name not in parents:
                    raise InputError(
                        f"{quoted(table.questions[q].name)} depends on {quoted(name)}, which is no question."
                    )
                whole, parts = parents[name]
                has_no_value = np.isnan(values[:, parts]).any(axis=1)
                grid[:, q] &= grid[:, parts[0]] & (has_no_value | meets_condition(table, whole, parts, labels, values))
        if grid.sum() == before:
            break
    return applies


def meets_condition(
    table: AnswerTable, parent: Question, parts: tuple[int, ...], labels: Iterable[str], values: Floats
) -> Any:
    """Per item: whether `parent` has one of `labels`. `values` is a grid of items by questions."""
    folded_labels = {fold(label) for label in labels}
    label_indices = [k for k, label in enumerate(parent.labels) if fold(label) in folded_labels]
    if table.questions[parts[0]].tick_set:
        return (values[:, [parts[k] for k in label_indices]] > 0).any(axis=1)
    return np.isin(values[:, parts[0]], label_indices)
