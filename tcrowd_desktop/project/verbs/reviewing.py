"""The review queue, decisions and gold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints
from tcrowd_desktop.domain.encoding import parse
from tcrowd_desktop.domain.values import assume_decimal_point
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.selection import selected_tasks
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.store import answers, items, review
from tcrowd_desktop.store.values import parse_values, stored_questions, to_file


@dataclass(frozen=True, eq=False)
class ReviewQueue:
    """Tasks that are answered or need a decision, and that the operator has not fixed, likeliest errors first."""

    tasks: Ints
    error: Floats  # the chance that the estimate is wrong
    capped: Bools  # it is unsettled, and will get no more answers

    @classmethod
    def of(cls, analysis: Analysis) -> ReviewQueue:
        table, estimate = analysis.table, analysis.estimate
        capped = analysis.live_context.needs_review
        waiting = capped | (table.answers_per_task > 0)
        waiting &= np.isnan(table.fixed) & estimate.applies
        tasks = np.flatnonzero(waiting)
        tasks = tasks[np.argsort(estimate.confidence[tasks], kind="stable")]
        return cls(tasks, 1 - estimate.confidence[tasks], capped[tasks])


def review_queue(services: Services) -> pd.DataFrame:
    """Item, question, value, error (the chance that the value is wrong) and capped; likeliest errors first."""
    analysis = services.fits.infer()
    queue, names = ReviewQueue.of(analysis), analysis.names
    value = names.values(queue.tasks, analysis.estimate.value[queue.tasks])
    return pd.DataFrame({**names.tasks(queue.tasks), "value": value, "error": queue.error, "capped": queue.capped})


def comments(tx: Transaction, item: object, question: str) -> dict[str, str]:
    """What workers wrote beside their answers to a task."""
    return review.comments(tx.db, str(item), question)


def decide(tx: Transaction, item: object, question: str, value: object, explanation: str = "") -> None:
    """Settle a task. The value stands whatever is answered or inferred later. The explanation is for coaching."""
    _fix(tx, item, question, value, is_gold=False, explanation=explanation)


def set_gold(tx: Transaction, item: object, question: str, value: object, explanation: str = "") -> None:
    """Settle a task with a value known to be true, which also scores workers. The explanation is for coaching."""
    _fix(tx, item, question, value, is_gold=True, explanation=explanation)


def release(tx: Transaction, item: object, question: str) -> None:
    """Take back a task's gold or decision, so that its answers speak again."""
    snapshot = tx.snapshot()
    if review.release(tx.db, *snapshot.task_ids(selected_tasks(snapshot, str(item), question))):
        tx.record(f"Released {question} of the item {item}")


def file_values(tx: Transaction, item: object, question: str, value: object) -> list[tuple[int, int, float]]:
    """A typed value as rows for the file (item, question, value): one for each stored part of the question."""
    snapshot = tx.snapshot()
    item_id = snapshot.items.ids[snapshot.item_index(item)]
    parsed = parse_values(stored_questions(tx.db), {question: value}, items.visible_content(tx.db, str(item)))
    return [(item_id, asked.id, to_file(tx.db, asked, each)) for asked, each in parsed.items()]


def _fix(tx: Transaction, item: object, question: str, value: object, is_gold: bool, explanation: str = "") -> None:
    asked = tx.snapshot().whole_question(question)[0]
    if answers.put_known(tx.db, file_values(tx, item, question, value), is_gold, explanation):
        parsed = parse(asked, assume_decimal_point(value))
        shown = quoted(asked.show(0, [parsed]) if isinstance(parsed, str) else asked.show(parsed))
        tx.record(f"{'Set the gold' if is_gold else 'Decided'} {shown} for {question} of the item {item}")
