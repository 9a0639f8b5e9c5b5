"""Who wins where a question compares fields, such as the replies of several models."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.charts.chart import Chart, Selection
from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.analytics.stats import wilson_interval
from tcrowd_desktop.analytics.tables import interval_text
from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.domain.columns import TableColumn, percent
from tcrowd_desktop.domain.kinds import Content
from tcrowd_desktop.domain.wording import counted

MOST_SHOWN = 40
BLANK = "(blank)"
ABOUT = "A tie counts as an equal share of a win. Ranges are 95% intervals."


def _words(name: str) -> list[str]:
    return [word.casefold() for word in re.findall(r"\d+|[A-Z][a-z]+|[^\W\d_A-Z]+|[A-Z]+(?![a-z])", name)]


def groupings(compared: Sequence[str], hidden: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """What win rates can be given by. First come sets with one hidden field for each compared one, such as "model"
    for `model_a` and `model_b` beside `reply_a` and `reply_b`. Then comes each other hidden field."""
    common = set.intersection(*(set(_words(name)) for name in compared))
    stems: dict[str, dict[str, str]] = {}
    for field in compared:
        own = set(_words(field)) - common
        for name in hidden:
            if own and own < set(_words(name)):
                stems.setdefault(" ".join(word for word in _words(name) if word not in own), {})[field] = name
    sets = {stem: tuple(found.values()) for stem, found in stems.items() if len(set(found.values())) == len(compared)}
    used = {name for names in sets.values() for name in names}
    return sets | {name: (name,) for name in hidden if name not in used and name not in sets}


class WinRates:
    """`by` has one field per compared field, which names its contestant; or one field, which splits the items into
    groups; or none. `content` has all fields of each of `decided_items`."""

    def __init__(
        self, analysis: Analysis, q: int, compared: Sequence[str], by: Sequence[str], content: Sequence[Content]
    ) -> None:
        question, estimate, size = analysis.table.questions[q], analysis.estimate, len(compared)
        tasks = analysis.table.tasks.task(decided_items(analysis, q), q)
        fields = np.array([[item.get(name, "").strip() or BLANK for name in by] for item in content], object)
        fields = fields.reshape(len(tasks), len(by))
        names = fields if len(by) == size else np.tile(np.array(compared, object), (len(tasks), 1))
        won = estimate.value[tasks][:, None] == [question.labels.index(name) for name in compared]
        won &= ~estimate.tied[tasks][:, None]  # an even split of answers names no winner
        tie = np.repeat(~won.any(axis=1), size)
        entries = pd.DataFrame(
            {
                "group": np.repeat(fields[:, 0], size) if len(by) == 1 else "",
                "name": names.ravel(),
                "task": np.repeat(tasks, size),
                "wins": won.ravel(),
                "ties": tie,
                "score": won.ravel() + tie / size,
            }
        )[np.repeat((names != names[:, :1]).any(axis=1), size)]  # nobody wins against themselves
        grouped = entries.groupby(["group", "name"])
        frame = grouped.agg(n=("task", "size"), wins=("wins", "sum"), ties=("ties", "sum"), win_rate=("score", "mean"))
        frame.insert(3, "losses", frame["n"] - frame["wins"] - frame["ties"])
        frame["low"], frame["high"] = wilson_interval(frame["win_rate"].to_numpy(float), frame["n"].to_numpy())
        self.frame = frame.reset_index().sort_values(["group", "win_rate"], ascending=[True, False], ignore_index=True)
        self.title = f"Win rates: {question.name}" + (f", by {' and '.join(by)}" if by else "")
        self._entries = entries

    def tasks(self, line: int) -> Ints:
        own = (self._entries[["group", "name"]] == self.frame.loc[line, ["group", "name"]]).all(axis=1)
        return np.unique(self._entries["task"][own])

    @property
    def _figures(self) -> Mapping[str, np.ndarray]:
        return {str(name): column.to_numpy() for name, column in self.frame.items()}

    def columns(self) -> list[TableColumn]:
        of = self._figures
        return [
            *[TableColumn("Group", of["group"])] * any(of["group"]),
            TableColumn("Name", of["name"]),
            TableColumn("Win rate", of["win_rate"], percent, ABOUT, of["win_rate"]),
            TableColumn("Likely range", of["low"], text=lambda k: interval_text(of["low"][k], of["high"][k])),
            *(TableColumn(name.title(), of[name]) for name in ("wins", "ties", "losses")),
        ]

    def chart(self) -> Chart:
        shown = np.sort(np.argsort(-self.frame["n"].to_numpy(), kind="stable")[:MOST_SHOWN])
        of = {name: values[shown] for name, values in self._figures.items()}
        names = [f"{group}: {name}" if group else name for group, name in zip(of["group"], of["name"], strict=True)]
        return Chart(
            self.title,
            "Win rate (%)",
            "" if len(shown) == len(self.frame) else f"The {MOST_SHOWN} most compared",
            caption=ABOUT,
            why_empty="No comparison has a result yet.",
            note=lambda k: f"{names[k]}: {percent(of['win_rate'][k])} of {counted(of['n'][k], 'comparison')}",
            behind=lambda k: Selection(self.tasks(int(shown[k]))),
            rows=names,
            values=100.0 * of["win_rate"],
            low=100.0 * of["low"],
            high=100.0 * of["high"],
        )


def decided_items(analysis: Analysis, q: int) -> Ints:
    """Those on which the question has a label as its result."""
    own = analysis.table.tasks.of_question(q)
    return np.flatnonzero((analysis.estimate.value[own] >= 0) & analysis.estimate.applies[own])
