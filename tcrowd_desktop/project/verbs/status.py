"""How far a project has come."""

import numpy as np

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.analytics.whole_tasks import WholeTasks
from tcrowd_desktop.assignment.budget import remaining_budget, spent
from tcrowd_desktop.assignment.bundles import sets_per_worker
from tcrowd_desktop.assignment.forecast import answers_needed
from tcrowd_desktop.project.services import Services


def status_of(analysis: Analysis) -> dict[str, float]:
    """The budget's keys are there only if it is set. Not for the window's thread: it makes a forecast."""
    table, snapshot, estimate = analysis.table, analysis.snapshot, analysis.estimate
    context, tasks = analysis.live_context, WholeTasks(analysis)
    applies, capped = tasks.applies, tasks.needs_review
    settled = ~tasks.where_any(~context.settled) & applies
    confidence = tasks.questions.per_item(estimate.confidence, np.minimum).ravel()
    labelled = tasks.where_any(table.per_task(table.labelled)) & tasks.has_value
    all_right = tasks.questions.per_item(estimate.confidence, np.multiply).ravel()
    needed, budget = answers_needed(context), remaining_budget(snapshot)
    saved = snapshot.settings.fixed_overlap - tasks.answers
    saved[tasks.holding(table.known.task[table.known.is_gold])] = 0  # gold is checked on under any plan
    saved[((tasks.answers == 0) & settled) | ~applies] = 0
    status = {
        "items": table.n_items,
        "questions": len(tasks.questions),
        "workers": table.n_workers,
        "answers": int(sets_per_worker(table, snapshot.answers).sum()),
        "tasks": int(applies.sum()),
        "answered_tasks": int(np.count_nonzero(tasks.answers[applies])),
        "settled_tasks": int(settled.sum()),
        "review_tasks": int(capped.sum()),
        "open_tasks": int(sets_per_worker(table, snapshot.pending).sum()),
        "mean_confidence": float(confidence[applies].mean()) if applies.any() else 0.0,
        "spot_checks": sum(measured.n_checks for measured in analysis.accuracies.values()),
        "labels": int(labelled.sum()),
        "expected_wrong_labels": float((1 - all_right[labelled]).sum()),
        "answers_needed": needed.likely,
        "answers_needed_low": needed.low,
        "answers_needed_high": needed.high,
        "fixed_overlap": snapshot.settings.fixed_overlap,
        "answers_saved": int(saved[settled | capped].sum()),
        "answers_saved_by_the_end": int(saved.sum()) - needed.likely,
        "budget_answers_left": budget.answers,
        "budget_money_left": budget.money,
        "money_spent": spent(snapshot)[1] or None,
    }
    return {name: value for name, value in status.items() if value is not None}


def status(services: Services) -> dict[str, float]:
    return status_of(services.fits.infer())
