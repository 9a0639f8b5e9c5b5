"""Exporting one question's spans or boxes in a format that models are trained on."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import cast

import numpy as np

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.domain.arrays import Bools, Ints, Objects
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.questions import NOT_APPLICABLE, Question
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange.annotations.model import Annotation, Annotations
from tcrowd_desktop.exchange.annotations.writing import FORMATS, Format
from tcrowd_desktop.exchange.writing import replacing


def questions_for(form: Format, questions: Sequence[Question]) -> list[str]:
    return [question.name for question in questions if question.kind == form.kind]


def export_annotations(
    analysis: Analysis,
    wanted: Bools,
    home: Path,
    allowed_directories: Sequence[Path],
    path: Path,
    what: str,
    name: str | None,
    progress: Progress,
    assign_splits: Callable[[Ints, list[set[str]]], Objects],
) -> int:
    """An item without a result is left out: in these formats it would seem to have nothing to mark."""
    form, table, estimate = FORMATS[what], analysis.table, analysis.estimate
    if path.suffix.lower() not in form.suffixes:
        raise InputError(f"{path.name} must end in {' or '.join(form.suffixes)} for the format {form.title}.")
    q = [question.name for question in table.questions].index(_chosen(form, table.questions, name))
    question, tasks = table.questions[q], table.tasks.of_question(q)
    values = estimate.value[tasks]
    items = np.flatnonzero(wanted[tasks] & estimate.applies[tasks] & ~np.isnan(values) & (values != NOT_APPLICABLE))
    annotations = Annotations(
        form.kind, [], question.labels, question.name, folder=home, allowed_directories=allowed_directories
    )
    for item, content in zip(items, table.content(items), strict=True):
        key, stored = analysis.snapshot.items.keys[item], question.stored(values[item], estimate.documents)
        try:
            value = question.codec.export(question, question.codec.parse(question, stored, content))
        except InputError as fault:
            raise InputError(f"The item {quoted(key)} cannot be exported. {fault}") from None
        field = question.codec.marked_field(question, content)
        annotations.subject_field = annotations.subject_field or field
        annotations.items.append(Annotation(key, content.get(field, ""), cast(list, value)))
    if form.has_splits:
        item_labels = [{box["label"] for box in annotation.value} for annotation in annotations.items]
        annotations.splits = assign_splits(items, item_labels).tolist()
    with replacing(path) as scratch:
        form.write(annotations, scratch, progress)
    return len(annotations.items)


def _chosen(form: Format, questions: Sequence[Question], name: str | None) -> str:
    names = questions_for(form, questions)
    if not names:
        raise InputError(f"The format {form.title} holds {form.kind}, and this project has no such question.")
    if name not in names and (name is not None or len(names) > 1):
        listed = " or ".join(map(quoted, names))
        raise InputError(f"The format {form.title} holds one question of {form.kind}; choose {listed} (--question).")
    return name or names[0]
