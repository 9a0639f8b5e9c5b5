"""What the operator's item panel shows: an item, its questions and, for review, all answers and the estimate."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.domain.columns import percent
from tcrowd_desktop.domain.items import Item
from tcrowd_desktop.domain.kinds import Storage
from tcrowd_desktop.domain.questions import NOT_APPLICABLE, NOT_APPLICABLE_TEXT, Question, whole_questions
from tcrowd_desktop.domain.wording import counted, number_text
from tcrowd_desktop.project.facade import Project
from tcrowd_desktop.project.guidelines import guidelines_html
from tcrowd_desktop.web.describing import Json, describe_content, describe_question

FileUrl = Callable[[Path], str]


def describe_item(
    item: Item, questions: Sequence[Question], file_url: FileUrl, guidelines: str = "", shuffled: bool = False
) -> Json:
    """With no answers. `questions` are whole ones."""

    def url(field: str) -> str:
        path = item.media_path(field)
        return file_url(path) if path else "/files/none"

    return {
        "item": item.key,
        "content": describe_content(item, questions, url, (1, 1) if shuffled else None),
        "questions": [describe_question(each, [k], range(len(each.labels))) for k, each in enumerate(questions)],
        "guidelines": guidelines_html(guidelines),
        "reviews": {},
        "hidden": [],
    }


def describe_hidden(item: Item) -> list[Json]:
    """The fields that workers do not see."""
    shown = {field.name for field in item.shown_fields()}
    return [{"name": name, "text": text} for name, text in item.fields.items() if name not in shown]


def describe_reviews(project: Project, analysis: Analysis, key: str) -> dict[str, Json]:
    """By the question's name."""
    snapshot = analysis.snapshot
    reviews, item = {}, np.array([snapshot.item_index(key)])
    for question, places in whole_questions(snapshot.questions):
        parts = [snapshot.questions[q] for q in places]
        tasks = [snapshot.task_index(key, part.name) for part in parts]
        answers = _answers(analysis, question, parts, tasks, project.comments(key, parts[0].name))
        merged = _joined(question, parts, _estimates(analysis, question, tasks), analysis.estimate.documents)
        if question.codec.marks_text and merged["value"] is not None:
            stored, [content] = question.codec.parse(question, merged["value"]), snapshot.answers.content(item)
            shown = question.codec.describe(question, stored, content)
        else:
            shown = merged["shown"]
        reviews[question.name] = {
            "answers": answers,
            "merged": merged,
            "confidences": _confidences(analysis, question, parts, tasks) if answers else [],
            "verdict": _verdict(analysis, question, tasks, shown, len(answers)),
        }
    return reviews


def _estimates(analysis: Analysis, question: Question, tasks: Sequence[int]) -> np.ndarray:
    """A mean of numbers is cut to the digits that its interval bears out."""
    estimate, table, task = analysis.estimate, analysis.table, tasks[0]
    values, width = estimate.value[tasks], estimate.high[task] - estimate.low[task]
    if question.codec.storage is not Storage.NUMBER or not 0 < width < np.inf or values[0] == NOT_APPLICABLE:
        return values
    is_given = values[0] == table.fixed[task] or values[0] in table.value[table.task == task]
    return values if is_given else values.round(1 - int(np.floor(np.log10(width))))


def _joined(question: Question, parts: Sequence[Question], values: np.ndarray, documents: Any) -> Json:
    """The parts' array values as one value of the whole question."""
    if np.isnan(values).all():
        return {"value": None, "notApplicable": False, "shown": ""}
    if (values == NOT_APPLICABLE).all():
        return {"value": None, "notApplicable": True, "shown": NOT_APPLICABLE_TEXT}
    exported = [
        None if np.isnan(value) or value == NOT_APPLICABLE else part.codec.export(part, part.stored(value, documents))
        for part, value in zip(parts, values.tolist(), strict=True)
    ]
    kind, value = question.codec, question.codec.join(question, exported)
    shown = (
        question.show(values[0], documents)
        if parts[0] is question
        else kind.show(question, kind.parse(question, value))
    )
    return {"value": value, "notApplicable": False, "shown": shown}


def _answers(
    analysis: Analysis, question: Question, parts: Sequence[Question], tasks: Sequence[int], comments: Mapping[str, str]
) -> list[Json]:
    snapshot, table = analysis.snapshot, analysis.snapshot.answers
    rows = np.flatnonzero(np.isin(table.task, tasks))
    answers = []
    for worker in dict.fromkeys(table.worker[rows].tolist()):
        own = rows[table.worker[rows] == worker]
        given = dict(zip(table.task[own].tolist(), table.value[own].tolist(), strict=True))
        name, quality = snapshot.worker_names[worker], analysis.estimate.quality.value[worker]
        counts = snapshot.counted[own[0]]
        answers.append(
            _joined(question, parts, np.array([given.get(task, np.nan) for task in tasks]), table.documents)
            | {"worker": name, "comment": comments.get(name, "")}
            | {"standing": ("" if np.isnan(quality) else f"quality {quality:.0%}") if counts else "excluded"}
        )
    return answers


def _confidences(
    analysis: Analysis, question: Question, parts: Sequence[Question], tasks: Sequence[int]
) -> list[float]:
    estimate = analysis.estimate
    if parts[0] is not question:
        return [float(estimate.labels.of(task)[1]) for task in tasks]
    if question.codec.storage is Storage.LABEL:
        return estimate.labels.of(tasks[0])[: len(question.labels)].tolist()
    posterior = estimate.posteriors[analysis.table.tasks.question(tasks[0])]
    parts_of = getattr(getattr(posterior, "if_applicable", posterior), "part_confidence", None)
    if parts_of is None or not np.isnan(analysis.table.fixed[tasks[0]]):  # they describe the merge only
        return []
    return [*map(float, parts_of[analysis.table.tasks.item(tasks[0])])]


def _verdict(analysis: Analysis, question: Question, tasks: Sequence[int], shown: str, n_answers: int) -> str:
    known, estimate, task = analysis.table.known, analysis.estimate, tasks[0]
    if np.isin(tasks, known.task).all():
        return f"{'Gold' if known.is_gold[known.task == task][0] else 'Decided'}: {shown}"
    if not estimate.applies[task]:
        return "This question does not apply to this item."
    if not shown:
        return "No answers yet."
    sure = percent(float(estimate.confidence[tasks].min()))
    interval = ""
    if question.codec.storage is Storage.NUMBER and estimate.low[task] < estimate.high[task]:
        interval = f" ({number_text(estimate.low[task])} to {number_text(estimate.high[task])})"
    tie = " · a tie" * bool(estimate.tied[tasks].any())
    return f"Estimate: {shown}{interval} · {sure} sure, from {counted(n_answers, 'answer')}{tie}"
