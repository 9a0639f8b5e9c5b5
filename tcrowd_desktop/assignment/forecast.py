"""How many more answers the stop rules will ask for, by looking ahead on a sample of the open tasks."""

from dataclasses import dataclass

import numpy as np

from tcrowd_desktop.assignment import bundles, stopping
from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.assignment.lookahead import MixedLookahead
from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.domain.table import Pairs

_SAMPLE = 1000
_LONGEST = 40  # answers per task; a task that goes on past this is counted up to its cap
# The workers' errors, as a multiple, for the low, likely and high figure. The likely one is below 1 because workers
# are drawn at random here, whereas hand-outs match them to tasks.
_ERROR_FACTORS = (0.15, 0.7, 2.2)


@dataclass(frozen=True)
class Forecast:
    """Further answers, those on their way included."""

    likely: int
    low: int
    high: int


def answers_needed(context: PolicyContext) -> Forecast:
    """The workers who can still answer are taken to share the work equally."""
    table, room = context.table, stopping.room(context.table, Pairs())
    team = np.flatnonzero(np.zeros(0) if context.team is None else context.team)
    if len(team):
        room = np.minimum(room, len(team) - np.bincount(table.task[np.isin(table.worker, team)], minlength=len(room)))
    is_open = ~context.settled & ~context.needs_review & (room > 0)
    unsettled = np.flatnonzero(is_open if context.eligible is None else is_open & context.eligible)
    if not len(unsettled):
        return Forecast(0, 0, 0)
    if bundles.largest_set(table) > 1:  # a set of ticks is asked whole, for as long as its most doubtful one needs
        unsettled = unsettled[np.argsort(context.estimate.confidence[unsettled], kind="stable")]
        unsettled = unsettled[np.unique(bundles.set_of(table, unsettled), return_index=True)[1]]
    tasks = np.resize(np.random.default_rng(0).permutation(unsettled)[:_SAMPLE], _SAMPLE)
    workers = team if len(team) else np.array([table.n_workers])
    low, likely, high = (
        len(unsettled) * float(_needed(context, tasks, workers, room[tasks], f).mean()) for f in _ERROR_FACTORS
    )
    chance = 2 * (likely - len(unsettled)) ** 0.5 if likely > len(unsettled) else 0
    least, most = (
        max(min(low, likely) - chance, len(unsettled)),
        min(max(high, likely) + chance, int(room[unsettled].sum())),
    )
    return Forecast(round(float(np.clip(likely, least, most))), round(least), round(most))


def _needed(context: PolicyContext, tasks: Ints, workers: Ints, room: Ints, error_factor: float) -> Floats:
    """Per task: the expected number of answers until it is settled or has no more room."""
    rng, rows, rule = np.random.default_rng(1), np.arange(len(tasks)), stopping.Rule.of(context.table, tasks)
    lookahead, going, needed = MixedLookahead.of(context.estimate, tasks), np.ones(len(tasks)), np.zeros(len(tasks))
    for step in range(min(int(room.max()), _LONGEST)):
        needed += going * (step < room)
        lookahead.add(rows, context.estimate.answer_weight(rng.choice(workers, len(tasks)), tasks, step, error_factor))
        enough = context.table.answers_per_task[tasks] + step + 1 >= rule.min_answers
        going = np.minimum(going, 1 - enough * lookahead.settling(rows, rule.target))
    return needed + going * (room - _LONGEST).clip(min=0)
