"""Questions that compare fields of an item, such as two models' replies."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, count, islice
from string import ascii_uppercase

import numpy as np
from numpy.typing import ArrayLike

from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.values import fold

COMPARE = "compare"  # the option's name
ABSENT_TEXT = "(empty)"  # shown for a compared field that an item lacks or that is hidden


def compared_fields(question: Question, fields: Sequence[str]) -> list[str]:
    """The labels that name one of `fields`, if the question compares. Any other label, such as a tie, names none."""
    return [label for label in question.labels if label in fields] if question.options.get(COMPARE) else []


def list_compared_fields(questions: Iterable[Question], field_names: Sequence[str]) -> list[str]:
    """Return the fields that any of `questions` compares, or none if there are fewer than two."""
    names = list(dict.fromkeys(name for question in questions for name in compared_fields(question, field_names)))
    return names if len(names) > 1 else []


def omit_compared_guides(question: Question, field_names: Sequence[str]) -> Question:
    """Return `question` without the guides of its compared labels, which the guidelines would list by name."""
    labels = compared_fields(question, field_names)
    guides = {label: guide for label, guide in question.label_guides.items() if label not in labels}
    return replace(question, label_guides=guides) if labels else question


def list_letters(letter_count: int, reserved: Iterable[str] = ()) -> list[str]:
    """Return `letter_count` titles for compared fields: A to Z, then numbers from 27, omitting those in `reserved`."""
    reserved_keys = set(map(fold, reserved))
    candidates = chain(ascii_uppercase, map(str, count(27)))
    return list(islice((letter for letter in candidates if fold(letter) not in reserved_keys), letter_count))


def assign_letters(item_id: int, worker_id: int, fields: Sequence[str], letters: Sequence[str] = ()) -> dict[str, str]:
    """Return the letter of each of `fields`, in the order drawn for this item and worker."""
    order = shown_places(item_id, worker_id, fields)[0].argsort()
    return {fields[index]: letter for index, letter in zip(order, letters or list_letters(len(fields)), strict=True)}


def shown_places(item_ids: ArrayLike, worker_ids: ArrayLike, fields: Sequence[str]) -> Ints:
    """A row per item and worker, by their ids in the project file: each field's place on the screen, 0 for the left."""
    items, workers = (np.atleast_1d(ids).astype(np.uint64)[:, None] for ids in (item_ids, worker_ids))
    names = np.array([zlib.crc32(name.encode()) for name in fields], np.uint64)
    return _mixed(_mixed(_mixed(items) + workers) + names).argsort(axis=1).argsort(axis=1)


def _mixed(numbers: np.ndarray) -> np.ndarray:
    """SplitMix64. The upgrade of a version 2 project reconstructs orders with it, so it must never change."""
    numbers = numbers + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        numbers = (numbers ^ numbers >> np.uint64(shift)) * np.uint64(factor)
    return numbers ^ numbers >> np.uint64(31)
