"""Charts of one worker. `rows` are the worker's compared answers, to one question or to all."""

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.charts.chart import Chart, Selection, square_names
from tcrowd_desktop.analytics.figures import Insight
from tcrowd_desktop.analytics.stats import (
    ENOUGH,
    MAD_TO_DEVIATION,
    equal_parts,
    largest,
    mean_by,
    ratio,
    wilson_interval,
)
from tcrowd_desktop.analytics.tables import interval_text
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, no_ints, places_in
from tcrowd_desktop.domain.columns import percent
from tcrowd_desktop.domain.questions import NOT_APPLICABLE, NOT_APPLICABLE_TEXT
from tcrowd_desktop.domain.wording import counted, number_text

_MOST_LABELS = 13
_MOST_DOTS = 2_000
_MOST_PARTS = 50
_MOST_PERIODS = 12
_UNCOMPARED = "There is neither gold nor another worker's answer to compare these answers with yet."
_MATCHING = "Match the reference (%)"


def compared_answers(insight: Insight, worker: int, question: int | None) -> Ints:
    rows = insight.references.by_worker[worker] if worker < insight.table.n_workers else no_ints()  # just joined
    return rows if question is None else rows[insight.references.question[rows] == question]


def summary(insight: Insight, worker: int, rows: Ints) -> str:
    if len(rows) < ENOUGH:
        return f"{counted(len(rows), 'compared answer')}: too few to judge by."
    refs, quality = insight.references, insight.analysis.estimate.quality
    interval = interval_text(quality.low[worker], quality.high[worker])
    return f"Quality {percent(quality.value[worker])} ({interval}). " * bool(insight.rated[worker]) + (
        f"{refs.wrong[rows].sum():,} of {len(rows):,} compared answers go against their reference; "
        f"at the team's rate it would be {refs.usual[rows].sum():,.0f}."
    )


def answers(insight: Insight, rows: Ints, question: int | None) -> Chart:
    """The chart that suits one whole question, or all."""
    if question is None:
        return _by_question(insight, rows)
    q = int(insight.whole.first[question])
    if insight.whole.is_split[question]:
        return _by_option(insight, rows, question)
    if insight.table.labelled[q]:
        return _confusion(insight, rows, q)
    return (_numbers if insight.table.numeric[q] else _distances)(insight, rows[insight.references.on_scale[rows]], q)


def _by_option(insight: Insight, rows: Ints, w: int) -> Chart:
    table, parts, options = insight.table, insight.diagnostics.part_references, insight.whole.questions[w].labels
    own = np.flatnonzero(np.isin(insight.diagnostics.head, rows) & parts.on_scale & parts.wrong)
    cell = 2 * places_in(insight.whole.parts[w], table.n_questions)[table.question[own]] + table.value[own].astype(int)
    count, columns = np.bincount(cell, minlength=2 * len(options)), ["missed", "not due"]
    return Chart(
        title="Mistakes by option",
        caption="Options that the reference has and the answer lacks, and ticks that the reference lacks.",
        x_title="Tick",
        y_title="Option",
        why_empty=_UNCOMPARED,
        note=lambda k: f"{options[k // 2]}: {columns[k % 2]} on {counted(int(count[k]), 'task')}",
        behind=lambda k: Selection(insight.tasks_of(own[cell == k])),
        rows=options,
        columns=columns,
        values=100 * ratio(count.reshape(-1, 2), len(rows)),
        texts=count.reshape(-1, 2) * 1.0,
        colour_range=(0, 50),
    )


def _distances(insight: Insight, rows: Ints, q: int) -> Chart:
    table = insight.table
    away = table.distance(table.question[rows], table.value[rows], insight.references.value[rows])
    step = np.searchsorted([0, 0.1, 0.25, 0.5], away)
    names, count = ["none", "up to 10%", "up to 25%", "up to 50%", "more"], np.bincount(step, minlength=5)
    return Chart(
        title="Difference from the reference",
        caption="A difference of 100% means nothing in common.",
        x_title="Answers",
        y_title="Difference",
        why_empty=_UNCOMPARED,
        note=lambda k: f"{names[k]}: {counted(int(count[k]), 'answer')}",
        behind=lambda k: Selection(table.task[rows[step == k]]),
        rows=names,
        values=count * (1.0 if len(rows) else np.nan),
    )


def _confusion(insight: Insight, rows: Ints, q: int) -> Chart:
    table, every = insight.table, [*insight.table.questions[q].labels, NOT_APPLICABLE_TEXT]
    given, truth = (
        np.where(values[rows] == NOT_APPLICABLE, len(every) - 1, values[rows]).astype(int)
        for values in (table.value, insight.references.value)
    )
    # Where there are too many labels, both sides of the commonest mistakes come first.
    couples, uses = np.unique(truth * len(every) + given, return_counts=True)
    sides = np.column_stack(np.divmod(couples, len(every)))
    used = pd.unique(sides[np.lexsort((-uses, sides[:, 0] == sides[:, 1]))].ravel())
    labels = np.sort(used[:_MOST_LABELS])
    size, names = len(labels), [every[label] for label in labels]
    kept = np.isin(given, labels) & np.isin(truth, labels)
    cell = np.searchsorted(labels, truth[kept]) * size + np.searchsorted(labels, given[kept])
    count = np.bincount(cell, minlength=size * size).reshape(size, size)
    total = np.bincount(truth, minlength=len(every))[labels]
    return Chart(
        title="Confusion" if size == len(used) else f"Confusion: the {size} most confused labels",
        caption="Numbers of answers; the shade is the share of the row. Off the diagonal are mistakes.",
        x_title="Answer",
        y_title="Reference",
        why_empty=_UNCOMPARED,
        note=lambda k: f"{names[k // size]} answered as {names[k % size]}: {count.flat[k]:,} of {total[k // size]:,}",
        behind=lambda k: Selection(tasks=table.task[rows[kept][cell == k]]),
        rows=square_names(names)[0],
        columns=square_names(names)[1],
        values=100 * ratio(count, total[:, None]),
        texts=count * 1.0,
        colour_range=(0, 100),
        deep_is_good=True,
    )


def _numbers(insight: Insight, rows: Ints, q: int) -> Chart:
    table, question, title = insight.table, insight.table.questions[q], "Answer against reference"
    if len(rows) >= ENOUGH:
        miss = table.value[rows] - insight.references.value[rows]
        offset = float(np.median(miss))
        spread = MAD_TO_DEVIATION * float(np.median(np.abs(miss - offset)))
        title = f"Offset {'+' if offset > 0 else ''}{number_text(offset)}, spread {number_text(spread)}"
    rows = rows[:: len(rows) // _MOST_DOTS + 1]
    given, truth, keys = table.value[rows], insight.references.value[rows], insight.snapshot.items.keys
    item = table.item[rows]
    unit = f" ({question.unit})" if question.unit else ""
    return Chart(
        title=title,
        caption="The offset is the median miss, the spread its scatter. Orange diamonds are beyond tolerance.",
        x_title=f"Reference{unit}",
        y_title=f"Answer{unit}",
        why_empty=_UNCOMPARED,
        note=lambda k: f"{keys[item[k]]}: {question.show(given[k])} for {question.show(truth[k])}",
        behind=lambda k: Selection(tasks=table.task[rows[[k]]]),
        x=truth,
        values=given,
        marked=insight.references.wrong[rows],
        diagonal=True,
    )


class _Rates:
    """The share of answers that match their reference in each part, where there are enough."""

    def __init__(self, part: Ints, wrong: Bools, size: int) -> None:
        self.count, self.right = np.bincount(part, minlength=size), mean_by(part, ~wrong, size, ENOUGH)
        self.low, self.high = wilson_interval(self.right, self.count)
        self.shown = np.sort(largest(self.count * (self.count >= ENOUGH), _MOST_PARTS))
        self.remark = f" (top {_MOST_PARTS})" if (self.count >= ENOUGH).sum() > _MOST_PARTS else ""

    def text(self, k: int) -> str:
        part = self.shown[k]
        interval = interval_text(self.low[part], self.high[part])
        return f"{percent(self.right[part])} match, of {self.count[part]:,} ({interval})"

    def percentages(self) -> tuple[Floats, Floats, Floats]:
        return 100 * self.right[self.shown], 100 * self.low[self.shown], 100 * self.high[self.shown]


def _by_question(insight: Insight, rows: Ints) -> Chart:
    rates = _Rates(insight.references.question[rows], insight.references.wrong[rows], insight.table.n_questions)
    names, (right, low, high) = insight.whole.names[rates.shown], rates.percentages()
    return Chart(
        title="By question",
        caption="Click a question to see what kind of mistakes were made on it.",
        x_title=_MATCHING,
        y_title=f"Question{rates.remark}",
        why_empty=f"No question has {ENOUGH} compared answers from this worker.",
        note=lambda k: f"{names[k]}: {rates.text(k)}",
        behind=lambda k: Selection(
            insight.tasks_of(rows[insight.references.question[rows] == rates.shown[k]]),
            [int(insight.table.worker[rows[0]])],
            int(rates.shown[k]),
        ),
        rows=names.tolist(),
        values=right,
        low=low,
        high=high,
    )


def by_group(insight: Insight, rows: Ints) -> Chart:
    table, items = insight.table, insight.snapshot.items
    grouped = len(items.group_names) > 1
    rows = rows if grouped else rows[:0]
    group = items.group[table.item[rows]]
    rates = _Rates(group, insight.references.wrong[rows], len(items.group_names))
    names, (right, low, high) = [items.group_names[k] or "(no group)" for k in rates.shown], rates.percentages()
    return Chart(
        title="By item group",
        caption="Lines are 95% intervals.",
        x_title=_MATCHING,
        y_title=f"Group{rates.remark}",
        why_empty=f"No group has {ENOUGH} compared answers yet." if grouped else "The items have no groups.",
        note=lambda k: f"{names[k]}: {rates.text(k)}",
        behind=lambda k: Selection(insight.tasks_of(rows[group == rates.shown[k]])),
        rows=names,
        values=right,
        low=low,
        high=high,
    )


def over_time(insight: Insight, rows: Ints) -> Chart:
    time = insight.diagnostics.time
    period, size = equal_parts(time[rows], 2, _MOST_PERIODS)
    rates = _Rates(period, insight.references.wrong[rows], size)
    (right, low, high), ends = rates.percentages(), np.cumsum(rates.count)[rates.shown]
    timeless = len(rows) >= 2 * ENOUGH and not np.ptp(time[rows])
    return Chart(
        title="Agreement over time",
        caption="Each dot is a stretch of answers. Lines are 95% intervals.",
        x_title="Compared answers so far",
        y_title=_MATCHING,
        why_empty="These answers share one time, as those of one import do."
        if timeless
        else "Too few compared answers yet.",
        note=lambda k: f"Up to answer {ends[k]:,}: {rates.text(k)}",
        behind=lambda k: Selection(insight.tasks_of(rows[period == rates.shown[k]])),
        x=ends * 1.0,
        values=right if len(right) > 1 else right * np.nan,
        low=low,
        high=high,
        joined=True,
    )
