"""Charts of the whole team."""

import numpy as np

from tcrowd_desktop.analytics.charts.chart import Chart, Selection, square_names
from tcrowd_desktop.analytics.figures import Insight
from tcrowd_desktop.analytics.stats import ENOUGH, largest, mean_by, ratio, wilson_interval
from tcrowd_desktop.analytics.tables import interval_text
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, places_in, sum_by
from tcrowd_desktop.domain.columns import percent
from tcrowd_desktop.domain.progress import Progress

MOST_ROWS = 30  # of a heat map
MOST_QUESTIONS = 50
TOO_FEW = f"Nobody has {ENOUGH} answers to compare with gold or with others. Hand tasks to two workers, or add gold."
_MARKED = "Orange diamonds are flagged workers."


def _figure(insight: Insight, name: str) -> Floats:
    return np.where(insight.rated, insight.workers[name], np.nan)


def _answers_of(insight: Insight, worker: int, among: Bools | bool = True) -> Selection:
    return Selection(insight.tasks_of((insight.table.worker == worker) & among), [worker])


def ranking(insight: Insight) -> Chart:
    quality, low, high = (_figure(insight, name) for name in ("quality", "low", "high"))
    order = np.argsort(-quality, kind="stable")[: insight.rated.sum()]
    names, quality, low, high = (column[order] for column in (insight.worker_names, quality, low, high))
    return Chart(
        title="Workers ranked",
        caption=f"Quality is the chance that an answer is right; lines are its 95% intervals. {_MARKED}",
        x_title="Quality (%)",
        y_title="Worker",
        why_empty=TOO_FEW,
        note=lambda k: f"{k + 1}. {names[k]}: {percent(quality[k])} ({interval_text(low[k], high[k])})",
        behind=lambda k: _answers_of(insight, int(order[k])),
        rows=names.tolist(),
        values=100 * quality,
        low=100 * low,
        high=100 * high,
        marked=insight.flagged[order],
    )


def against_gold(insight: Insight, progress: Progress) -> Chart:
    names, count = insight.worker_names, insight.workers["n_gold"].to_numpy()
    accuracy = np.where(count >= ENOUGH, _figure(insight, "gold_accuracy"), np.nan)
    refit = np.isfinite(accuracy).any() and not insight.diagnostics.gold_is_slight
    quality = (insight.diagnostics.held_out(progress) if refit else insight.analysis.estimate).quality.value
    low, high = wilson_interval(accuracy, count)
    few = np.isfinite(accuracy).sum() <= MOST_ROWS  # more intervals would hide the dots
    return Chart(
        title="Quality against gold",
        caption="Quality is estimated here without the gold. " * bool(refit)
        + f"A rising cloud confirms the ranking. {_MARKED}",
        x_title="Quality without gold (%)" if refit else "Quality (%)",
        y_title="Right on gold (%)",
        why_empty=f"Nobody has answered {ENOUGH} gold tasks. Import gold, or mark tasks as gold.",
        note=lambda k: f"{names[k]}: quality {percent(quality[k])}; {percent(accuracy[k])} of {count[k]:,} gold tasks",
        behind=lambda k: _answers_of(insight, k, insight.references.on_gold),
        x=100 * quality,
        values=100 * accuracy,
        low=100 * low if few else None,
        high=100 * high if few else None,
        marked=insight.flagged,
        diagonal=True,
    )


def against_speed(insight: Insight) -> Chart:
    names, seconds = insight.worker_names, _figure(insight, "seconds_per_item")
    quality = np.where(np.isnan(seconds), np.nan, _figure(insight, "quality"))
    return Chart(
        title="Quality against speed",
        caption=f"The time is each worker's median. {_MARKED}",
        x_title="Seconds per item",
        y_title="Quality (%)",
        why_empty="No times yet. Answers given in T-Crowd are timed." if insight.rated.any() else TOO_FEW,
        note=lambda k: f"{names[k]}: quality {percent(quality[k])}, {seconds[k]:.1f} s per item",
        behind=lambda k: _answers_of(insight, k),
        x=seconds,
        values=100 * quality,
        marked=insight.flagged,
    )


def _busiest(insight: Insight) -> tuple[Ints, str]:
    """The workers that a heat map has room for, best first, and a remark if they are not all."""
    shown = largest(insight.n_compared * insight.rated, MOST_ROWS)
    remark = f" (the {len(shown)} busiest of {insight.rated.sum():,})" if len(shown) < insight.rated.sum() else ""
    return shown[np.argsort(-insight.analysis.estimate.quality.value[shown], kind="stable")], remark


def busiest_questions(insight: Insight) -> Ints:
    return np.sort(
        largest(
            np.bincount(insight.table.question, minlength=insight.table.n_questions)[insight.whole.first],
            MOST_QUESTIONS,
        )
    )


def errors(insight: Insight) -> Chart:
    table, refs = insight.table, insight.references
    (workers, remark), questions = _busiest(insight), busiest_questions(insight)
    row = places_in(workers, table.n_workers)[table.worker]
    column = places_in(questions, table.n_questions)[refs.question]
    kept, width, size = refs.compared & (row >= 0) & (column >= 0), len(questions), len(workers) * len(questions)
    cell = row[kept] * width + column[kept]
    rate, count = mean_by(cell, refs.wrong[kept], size, ENOUGH), np.bincount(cell, minlength=size)
    names, asked = insight.worker_names[workers], insight.whole.names[questions]

    def mistakes(k: int) -> Selection:
        tasks = insight.tasks_of(refs.wrong & (row == k // width) & (column == k % width))
        return Selection(tasks, [int(workers[k // width])], int(questions[k % width]))

    return Chart(
        title="Errors by worker and question",
        caption=f"The share of compared answers that go against gold or the others. Blank: fewer than {ENOUGH}.",
        x_title="Question" if width == len(insight.whole) else f"Question (the {width} most answered)",
        y_title=f"Worker{remark}",
        why_empty=f"Nobody has {ENOUGH} answers to one question to compare with gold or with others.",
        note=lambda k: f"{names[k // width]}, {asked[k % width]}: {percent(rate[k])} wrong of {count[k]:,}",
        behind=mistakes,
        rows=names.tolist(),
        columns=asked.tolist(),
        values=100 * rate.reshape(len(workers), width),
        colour_range=(0, 10 * float(np.ceil(10 * np.nanmax(rate, initial=0.1)))),
    )


def agreement(insight: Insight) -> Chart:
    table, pairs = insight.table, insight.diagnostics.pairs
    workers, remark = _busiest(insight)
    place, size, names = places_in(workers, table.n_workers), len(workers), insight.worker_names[workers]
    one, other = place[table.worker[pairs.first]], place[table.worker[pairs.second]]
    kept = (one >= 0) & (other >= 0)
    cell = (one * size + other)[kept]
    count, differing = (sum_by(cell, part[kept], size * size).reshape(size, size) for part in (kept, pairs.differ))
    count, differing = count + count.T, differing + differing.T
    rate = 1 - ratio(differing, np.where(count >= ENOUGH, count, 0))

    rows, columns = square_names(names.tolist())

    def in_common(k: int) -> Selection:
        two = workers[[k // size, k % size]].tolist()
        return Selection(np.intersect1d(_answers_of(insight, two[0]).tasks, _answers_of(insight, two[1]).tasks), two)

    return Chart(
        title="Agreement between workers",
        caption=f"The same answer, or one within tolerance. Blank: fewer than {ENOUGH} tasks in common.",
        x_title="Worker",
        y_title=f"Worker{remark}",
        why_empty=f"No two workers have {ENOUGH} tasks in common yet.",
        note=lambda k: f"{names[k // size]} and {names[k % size]}: {percent(rate.item(k))} of {count.flat[k]:,.0f}",
        behind=in_common,
        rows=rows,
        columns=columns,
        values=100 * rate,
        colour_range=(10 * float(np.floor(10 * np.nanmin(rate, initial=0.9))), 100),
        deep_is_good=True,
    )
