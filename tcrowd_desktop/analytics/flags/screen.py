"""Faults in how a worker treats what the screen offers: one side of a comparison, or a filled-in suggestion."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from tcrowd_desktop.analytics.flags.flag import P_VALUE, Fault, Flag
from tcrowd_desktop.analytics.references import References
from tcrowd_desktop.analytics.stats import ENOUGH, binomial_p, ratio
from tcrowd_desktop.domain.arrays import Ints, no_ints, sum_by
from tcrowd_desktop.domain.wording import quoted

_LEAST_LEAN = 0.12  # above the fair share of one place
_ALL = 0.97  # of suggestions, accepted


@dataclass(frozen=True, eq=False)
class Choices:
    """The answers to one question that chose one of several fields, shown in a drawn order."""

    rows: Ints
    place: Ints  # of the chosen field on the screen, 0 for the left
    fields: Sequence[str]  # the compared ones

    @property
    def n_places(self) -> int:
        return len(self.fields)


@dataclass(frozen=True, eq=False)
class Shown:
    """What the screen offered when the answers were given."""

    choices: Mapping[int, Choices] = field(default_factory=dict)  # by stored question
    suggested: Ints = field(default_factory=no_ints)  # the answers whose field started filled in
    accepted: Ints = field(default_factory=no_ints)  # those of them that were left as they were


def side_bias(refs: References, shown: Shown) -> list[Flag]:
    """The order is drawn at random, so a fair worker chooses each place equally often, whatever the items are."""
    table, flags = refs.table, []
    for q, choices in shown.choices.items():
        worker, fair, name = table.worker[choices.rows], 1 / choices.n_places, quoted(table.questions[q].name)
        total = np.bincount(worker, minlength=table.n_workers)
        for place, side in ((0, "on the left"), (choices.n_places - 1, "on the right")):
            count = np.bincount(worker[choices.place == place], minlength=table.n_workers)
            biased = (count >= (fair + _LEAST_LEAN) * total) & (binomial_p(count, total, fair) < 10 * P_VALUE)
            for k in np.flatnonzero(biased).tolist():
                reason = (
                    f"On {name}, chose what was shown {side} {count[k]:,} times of {total[k]:,} "
                    f"({count[k] / total[k]:.0%}). The order is random, so {fair:.0%} is expected."
                )
                habit = f"On {name} you tend to choose what is shown {side}, though the order is random."
                rows = choices.rows[(worker == k) & (choices.place == place)]
                flags.append(Flag(k, Fault.SIDE_BIAS, reason, rows, q, habit=habit))
    return flags


def accepts_suggestions(refs: References, shown: Shown) -> list[Flag]:
    """Nearly every suggestion is accepted, although references or the colleagues' changes show that some are wrong."""
    table, size = refs.table, refs.table.n_workers
    offered, accepted = (np.bincount(table.worker[rows], minlength=size) for rows in (shown.suggested, shown.accepted))
    changed, wrong = offered - accepted, sum_by(table.worker[shown.accepted], refs.wrong[shown.accepted], size)
    rate, flags = ratio(changed, offered), []
    for k in np.flatnonzero((offered >= 3 * ENOUGH) & (accepted >= _ALL * offered)).tolist():
        peers = np.flatnonzero((offered >= 3 * ENOUGH) & (np.arange(size) != k))
        usual = float(np.quantile(rate[peers], 0.6, method="higher")) if len(peers) else 0.0
        by_peers = rate[k] < usual / 4 and binomial_p(accepted[k], offered[k], 1 - 0.75 * usual) < 10 * P_VALUE
        if by_peers or wrong[k] >= max(ENOUGH, 5 * changed[k], 0.05 * offered[k]):
            reason = f"Accepted {accepted[k]:,} of {offered[k]:,} suggestions"
            reason += f", where a colleague typically changes {usual:.0%}" * bool(len(peers))
            reason += f"; {wrong[k]:,.0f} of the accepted ones go against their reference."
            habit = "You almost never change a suggested answer; some suggestions are wrong, so judge each yourself."
            rows = shown.accepted[table.worker[shown.accepted] == k]
            flags.append(Flag(k, Fault.ACCEPTS_ALL, reason, rows, habit=habit))
    return flags
