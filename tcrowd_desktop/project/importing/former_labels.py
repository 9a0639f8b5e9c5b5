"""Imported values that still have labels which the project has since renamed, merged or split."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.encoding import says_not_applicable
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Storage
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.values import MARKS, fold
from tcrowd_desktop.exchange.tables import Cell
from tcrowd_desktop.project.importing.values import ticked_in
from tcrowd_desktop.store.former_names import SPLIT


def translate_cell(question: Question, cell: Cell, new_names: Mapping[str, str], rename: Callable[[str], str]) -> Cell:
    """Return `cell` with `rename` applied to each label whose folded name is in `new_names`, or `SPLIT` if one of them
    was split. A cell that has no such label, or cannot be parsed, is returned unchanged."""
    if question.codec.several_labels:
        known_names = {*map(fold, question.labels), *new_names}
        options = () if says_not_applicable(question, cell) else ticked_in(cell, known_names)
        if not any(fold(option) in new_names for option in options):
            return cell
        options = tuple(map(rename, options))
        return SPLIT if SPLIT in options else options
    if not isinstance(cell, str):
        return cell
    if question.codec.storage is not Storage.DOCUMENT:
        return rename(cell)
    with suppress(InputError):
        document = str(question.codec.parse(replace(question, labels=(*question.labels, *new_names)), cell))
        used_names = [name for name in new_names if question.codec.relabel(document, {name: None}) != document]
        labels = {name: rename(name) for name in used_names}
        return SPLIT if SPLIT in labels.values() else question.codec.relabel(document, labels) if labels else cell
    return cell


def translate_scores(scores: object, new_names: Mapping[str, str]) -> object:
    """A model's probabilities by folded label, summed over the labels that are now one."""
    if not isinstance(scores, Mapping):
        return scores
    totals: dict[str, float] = {}
    for label, probability in scores.items():
        new_label = fold(new_names.get(label, label))
        totals[new_label] = totals.get(new_label, 0.0) + probability
    return totals


def combine_merged_options(columns: Mapping[str, np.ndarray], is_target: np.ndarray) -> None:
    """Rows of options that are now one option agree on "yes" if any of them is ticked. `is_target` selects the rows."""
    keys = {name: columns[name][is_target] for name in ("item", "question", "worker", "time") if name in columns}
    values = columns["value"][is_target]
    is_ticked = pd.Series([fold(value) in MARKS for value in values], dtype=bool)
    is_any_ticked = is_ticked.groupby(list(keys.values()), dropna=False).transform("any").to_numpy(bool)
    columns["value"][is_target] = np.where(is_any_ticked, "yes", values)
