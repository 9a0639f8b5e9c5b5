"""A plan as the page shows it. It is worked out in the background."""

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.analytics.whole import WholeQuestions
from tcrowd_desktop.assignment.reasons import reasons
from tcrowd_desktop.domain.arrays import Bools, Ints
from tcrowd_desktop.domain.columns import TableColumn, percent
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.project.verbs.handing_out import task_indices, why_barred
from tcrowd_desktop.project.verbs.planning import Plan, items_held

_MONEY = "{:,.2f}".format
_MOST_EXPLAINED = 2_000  # tasks of one worker


class PlanPreview:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.analysis = plan, plan.analysis
        snapshot = plan.analysis.snapshot
        self._tasks = task_indices(snapshot, plan.tasks)
        self._ends = plan.workers["tasks"].to_numpy().cumsum()
        self._held = items_held(snapshot)
        self.items = int(plan.workers["items"].sum())
        self.summary = self._summary(len(np.unique(snapshot.table.tasks.item(self._tasks))))

    def _summary(self, distinct: int) -> str:
        plan, effect = self.plan, self.plan.effect
        if not self.items:
            return f"There is nothing to hand out. {plan.limit}"
        workers = int((plan.workers["items"] > 0).sum())
        text = f"{counted(workers, 'worker')} will get {counted(self.items, 'item')} in all"
        text += f", {distinct:,} of them different" * (distinct < self.items)
        cost = plan.workers["cost"].sum()
        text += f", for {_MONEY(cost)}." if cost else "."
        unsettled = max(int(self.analysis.estimate.applies.sum()) - effect.settled_before, 1)
        share = min((effect.settled_after - effect.settled_before) / unsettled, 1)
        return text + f" That should settle about {percent(share)} of what is left." * (0.01 <= share < 0.995)

    def team_columns(self, ticks: Bools) -> list[TableColumn]:
        plan = self.plan
        items, cost = plan.workers["items"].to_numpy(), plan.workers["cost"].to_numpy()
        classes = np.array([worker.reputation for worker in plan.team], object)
        return [
            TableColumn("Give", ticks, ticks=True),
            TableColumn("Worker", plan.workers["worker"].to_numpy()),
            *[TableColumn("Class", classes)] * any(classes),
            TableColumn("Has", self._held, tooltip="Items that the worker has yet to answer."),
            TableColumn("Gets", items, tooltip="New items.", bar=items / items.max(initial=1)),
            *[TableColumn("Cost", cost, _MONEY)] * bool(cost.any()),
        ]

    def tasks_of(self, worker: int) -> Ints:
        return self._tasks[self._ends[worker - 1] if worker else 0 : self._ends[worker]]

    def why_nothing(self, worker: int) -> str:
        return why_barred(self.plan.team[worker]) or "This worker gets nothing this time."


def share_columns(analysis: Analysis, worker: int, tasks: Ints) -> tuple[Ints, list[TableColumn]]:
    """One worker's items, and the columns that say what is asked of each and why."""
    table, whole = analysis.table, WholeQuestions(analysis.table)
    item, question = table.tasks.split(tasks)
    place, items = pd.factorize(item)
    asked = np.zeros((len(items), len(whole)), bool)
    asked[place, whole.of[question]] = True
    first = tasks[np.unique(place, return_index=True)[1]][:_MOST_EXPLAINED]
    name = analysis.names.workers[worker]
    why = list(reasons(analysis.live_context, worker, name, first, np.zeros(len(first), bool)))

    def questions(row: int) -> str:
        return "All" if asked[row].all() else ", ".join(whole.names[asked[row]])

    return items, [
        TableColumn("Item", analysis.names.items[items]),
        *[TableColumn("Questions", asked.sum(axis=1), text=questions)] * (len(whole) > 1),
        TableColumn("Why", np.array(why + [""] * (len(items) - len(why)), object)),
    ]
