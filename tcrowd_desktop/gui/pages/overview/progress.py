"""The Overview's figures, in items and whole questions. They are worked out in the background."""

import time
from datetime import date, timedelta

import numpy as np

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.analytics.stats import codes
from tcrowd_desktop.analytics.whole_tasks import WholeTasks
from tcrowd_desktop.assignment.budget import remaining_budget
from tcrowd_desktop.assignment.bundles import sets_per_worker
from tcrowd_desktop.assignment.forecast import answers_needed
from tcrowd_desktop.domain.columns import TableColumn, percent
from tcrowd_desktop.domain.wording import counted, shortened
from tcrowd_desktop.gui.accuracy import accuracy_text, checks_wanted
from tcrowd_desktop.project.verbs.batching import answers_per_day

Texts = tuple[str, str]  # a figure, and the line under it
_LONGEST_FORECAST_DAYS = 3_650


class ProjectProgress:
    def __init__(self, analysis: Analysis) -> None:
        self.tasks = tasks = WholeTasks(analysis)
        self.accuracies, self._needed = analysis.accuracies, answers_needed(analysis.live_context)
        snapshot, grid = analysis.snapshot, tasks.index.grid
        unsettled = tasks.applies & ~tasks.settled
        self.items, self.finished = tasks.index.n_items, int((~grid(unsettled).any(axis=1)).sum())
        self.to_decide = int(tasks.needs_review.sum())
        self.open_items = int(grid(unsettled & ~tasks.needs_review).any(axis=1).sum())
        self.held = int(grid(tasks.holding(snapshot.pending.task)).any(axis=1).sum())
        self.checks = sum(checks_wanted(analysis).values())
        answers = snapshot.answers
        visits = codes(answers.item, answers.worker)[0].max(initial=-1) + 1
        self._answers_per_day = answers_per_day(snapshot)
        self.items_per_day = self._answers_per_day * visits / max(sets_per_worker(answers, answers).sum(), 1)
        self._budget = budget = remaining_budget(snapshot)
        self.is_out_of_budget = any(left is not None and left <= 0 for left in (budget.answers, budget.money))
        self.columns, self.summary = self._columns(), self._summary()

    def figures(self) -> dict[str, Texts]:
        pace = (counted(round(self.items_per_day), "item"), "a day, by the whole team")
        return {
            "finished": (f"{self.finished:,} of {self.items:,}", f"{percent(self.finished / self.items)} of the items"),
            "accuracy": self._accuracy(),
            "pace": pace if self.items_per_day else ("–", "nobody has answered in the last week"),
            "finish": self._finish(),
        }

    def _accuracy(self) -> Texts:
        checked = {str(name): each for name, each in self.accuracies.items() if each.n_checks}
        if not checked:
            return "Unchecked", "spot checks measure it"
        name = min(checked, key=lambda name: checked[name].value)
        value, _, interval = accuracy_text(checked[name]).partition(", ")
        unchecked = sum(not each.n_checks and each.n_tasks > 0 for each in self.accuracies.values())
        rest = f"; {counted(unchecked, 'question')} unchecked" if unchecked else ""
        return value, interval if len(self.accuracies) == 1 else f"{interval}, on {shortened(name, 24)}{rest}"

    def _finish(self) -> Texts:
        if not self.open_items:
            if self.to_decide or self.checks:
                return "Up to you", "the team has done its part"
            return "Finished", "no more spot checks are needed"
        if self._needed.high >= _LONGEST_FORECAST_DAYS * self._answers_per_day:
            return "–", "there is no pace to go by yet"
        likely, high = (_day(each / self._answers_per_day) for each in (self._needed.likely, self._needed.high))
        return likely[0].upper() + likely[1:], "at this pace" + f"; perhaps {high}" * (likely != high)

    def _summary(self) -> str:
        """The lesser figures, as sentences."""
        tasks, budget, needed = self.tasks, self._budget, self._needed.likely
        snapshot, table = tasks.analysis.snapshot, tasks.analysis.table
        parts = [f"About {counted(needed, 'more answer')} will finish the project."] if needed else []
        is_gold = tasks.holding(table.known.task[table.known.is_gold])
        done = (tasks.settled | tasks.needs_review) & (tasks.answers > 0) & ~is_gold
        if (saved := int((snapshot.settings.fixed_overlap - tasks.answers[done]).sum())) > 0:
            fixed = snapshot.settings.fixed_overlap
            parts.append(f"So far you have needed {counted(saved, 'answer')} fewer than with {fixed} on every task.")
        left = [] if budget.answers is None else [counted(budget.answers, "answer")]
        left += [] if budget.money is None else [f"{budget.money:,.2f} in money"]
        if left:
            held = int(sets_per_worker(table, snapshot.pending).sum())
            is_short = budget.answers is not None and budget.answers + held < needed
            parts.append(f"The budget has {' and '.join(left)} left{', less than is needed' * is_short}.")
        return " ".join(parts)

    def _columns(self) -> list[TableColumn]:
        """With a row per question."""
        tasks, accuracies = self.tasks, list(self.accuracies.values())
        applies, settled, to_decide, valued = (
            tasks.index.grid(each).sum(axis=0)
            for each in (tasks.applies, tasks.settled, tasks.needs_review, tasks.has_value)
        )
        share = settled / np.where(applies, applies, np.nan)
        wrong = np.nansum(tasks.index.grid(1 - tasks.confidence), axis=0) + np.where(valued, 0, np.nan)
        expected = "How many of today's estimates are probably wrong, going by the model's confidence."
        return [
            TableColumn("Question", tasks.questions.names),
            TableColumn("Settled", share, percent, "The share of its tasks that need no more answers.", bar=share),
            TableColumn(
                "To decide", to_decide, tooltip="More answers cannot settle these. They wait on the Review page."
            ),
            TableColumn("Probably wrong", wrong, "{:,.0f}".format, expected),
            TableColumn(
                "Measured accuracy",
                np.array([each.value for each in accuracies]),
                text=lambda w: accuracy_text(accuracies[w]),
            ),
            TableColumn("Spot checks", np.array([each.n_checks for each in accuracies])),
        ]


def _day(days_ahead: float) -> str:
    today = date.today()
    day = date.fromtimestamp(time.time() + timedelta(days=days_ahead).total_seconds())
    named = {0: "today", 1: "tomorrow"}.get((day - today).days)
    return named or f"{day.day} {day:%b}" + f" {day.year}" * (day.year != today.year)
