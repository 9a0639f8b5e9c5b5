"""Charts of questions."""

from dataclasses import replace

import numpy as np

from tcrowd_desktop.analytics import questions
from tcrowd_desktop.analytics.charts.chart import Chart, Selection, square_names
from tcrowd_desktop.analytics.charts.team_charts import MOST_QUESTIONS, busiest_questions
from tcrowd_desktop.analytics.figures import Insight
from tcrowd_desktop.analytics.stats import ENOUGH, codes, equal_parts, largest, mean_by, wilson_interval
from tcrowd_desktop.analytics.tables import DISAGREEMENT
from tcrowd_desktop.domain.arrays import Ints, groups, sum_by
from tcrowd_desktop.domain.columns import percent
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.questions import NOT_APPLICABLE, NOT_APPLICABLE_TEXT
from tcrowd_desktop.domain.wording import counted, number_text, shortened

_MOST_BARS = 13
_MOST_PAIRS = 6  # each takes two lines
_BINS = 10
_CONFIDENCES = ("under 50%", "50% to 80%", "80% to 95%", "95% or more")


def difficulty(insight: Insight) -> Chart:
    share = insight.questions["disagreement"].to_numpy()
    order = largest(np.nan_to_num(share + 1), MOST_QUESTIONS)
    names = insight.whole.names[order]
    return Chart(
        title="Hardest questions",
        caption=f"{DISAGREEMENT} A question far above the rest may be badly worded.",
        x_title="Disagreement (%)",
        y_title="Question",
        why_empty=f"No question has {ENOUGH} tasks with two answers yet.",
        note=lambda k: f"{names[k]}: {percent(share[order[k]])}",
        behind=lambda k: Selection(insight.whole.tasks(np.arange(insight.table.n_items), order[k]), (), int(order[k])),
        rows=names.tolist(),
        values=100 * share[order],
    )


def of_one(insight: Insight, w: int) -> list[Chart]:
    """The results of a whole question, and where its answers differ."""
    table, q = insight.table, int(insight.whole.first[w])
    if insight.whole.is_split[w]:
        charts = [_by_option(insight, w, disputed=False), _by_option(insight, w, disputed=True)]
    else:
        charts = [_balance(insight, q), (_confused if table.labelled[q] else _furthest_apart)(insight, q)]
    return [replace(chart, title=f"{chart.title}: {insight.whole.names[w]}") for chart in charts]


def _bars(names: list[str], tasks: list[Ints], most: int, in_order: bool, **texts: str) -> Chart:
    """A bar for each name, as long as its tasks are many; only the longest, if there are more than `most`."""
    count = np.array([len(each) for each in tasks], int)
    shown = np.arange(len(names)) if in_order and len(names) <= most else largest(count, most)
    remark = f" (top {len(shown)} of {np.count_nonzero(count):,})" if np.count_nonzero(count) > len(shown) else ""
    return Chart(
        texts["title"],
        texts.get("x_title", "Tasks"),
        texts["y_title"] + remark,
        caption=texts["caption"],
        why_empty=texts.get("why_empty", "This question has no answers yet."),
        note=lambda k: f"{names[shown[k]]}: {counted(count[shown[k]], 'task')}",
        behind=lambda k: Selection(tasks[shown[k]]),
        rows=[names[k] for k in shown],
        values=count[shown] * (1.0 if count.any() else np.nan),
    )


def _results(insight: Insight, q: int) -> tuple[Ints, np.ndarray]:
    """The tasks of a stored question that have a result, and those results."""
    estimate, tasks = insight.analysis.estimate, insight.table.tasks.of_questions(np.array([q]))
    tasks = tasks[~np.isnan(estimate.value[tasks]) & estimate.applies[tasks]]
    return tasks, estimate.value[tasks]


def _balance(insight: Insight, q: int) -> Chart:
    table, estimate, question = insight.table, insight.analysis.estimate, insight.table.questions[q]
    tasks, value = _results(insight, q)
    blank, tasks, value = tasks[value == NOT_APPLICABLE], *(each[value != NOT_APPLICABLE] for each in (tasks, value))
    if table.labelled[q]:
        title, y_title, part, names = "Label balance", "Label", value.astype(int), list(question.labels)
    elif table.numeric[q]:
        title, y_title, (part, names) = "Spread of the results", question.unit or "Result", _bins(value)
    else:
        title, y_title = "Confidence of the results", "Confidence"
        part, names = np.digitize(estimate.confidence[tasks], [0.5, 0.8, 0.95]), list(_CONFIDENCES)
    each = [tasks[own] for own in groups(part, len(names))]
    if len(blank):
        names, each = [*names, NOT_APPLICABLE_TEXT], [*each, blank]
    return _bars(names, each, _MOST_BARS, True, title=title, y_title=y_title, caption="Tasks by their result.")


def _by_option(insight: Insight, w: int, disputed: bool) -> Chart:
    table, pairs, whole = insight.table, insight.diagnostics.part_pairs, insight.whole
    if disputed:
        differing = np.unique(table.task[pairs.first[pairs.differ]])
        tasks = [differing[table.tasks.question(differing) == q] for q in whole.parts[w]]
        title, caption = "Most disputed options", "Tasks on which one worker ticked the option, and another did not."
    else:
        tasks = [own[value == 1] for own, value in (_results(insight, q) for q in whole.parts[w])]
        title, caption = "Ticked options", "Tasks whose result has the option."
    names, empty = list(whole.questions[w].labels), "No task has one yet."
    return _bars(
        names, tasks, _MOST_BARS, not disputed, title=title, y_title="Option", caption=caption, why_empty=empty
    )


def _bins(values: np.ndarray) -> tuple[Ints, list[str]]:
    """Equal steps or ratios over the bulk of the values; the two end steps take the outliers."""
    if not len(values):
        return np.zeros(0, int), []
    if len(distinct := np.unique(values)) <= _BINS:
        return np.searchsorted(distinct, values), [number_text(value) for value in distinct]
    low, high = np.quantile(values, [0.02, 0.98])
    bounds = np.geomspace(low, high, _BINS + 1) if 0 < 100 * low < high else np.linspace(low, high, _BINS + 1)
    inner = np.unique(bounds)[1:-1]
    edges = [number_text(edge) for edge in (values.min(), *inner, values.max())]
    return np.searchsorted(inner, values, "right"), [f"{edges[k]} to {edges[k + 1]}" for k in range(len(inner) + 1)]


def _confused(insight: Insight, q: int) -> Chart:
    question = insight.table.questions[q]
    task, lower, higher = questions.confused_labels(insight.table, insight.diagnostics.part_pairs, q)
    couples = groups(*codes(lower, higher))
    return _bars(
        [f"{question.show(lower[own[0]])}\nor {question.show(higher[own[0]])}" for own in couples],
        [task[own] for own in couples],
        _MOST_PAIRS,
        False,
        title="Most confused labels",
        x_title="Tasks given both",
        y_title="Labels",
        caption="Tasks on which one worker gave one label, and another worker the other.",
        why_empty="No two workers have given a task of this question different labels.",
    )


def _furthest_apart(insight: Insight, q: int) -> Chart:
    table, pairs, question = insight.table, insight.diagnostics.part_pairs, insight.table.questions[q]
    kept = pairs.differ & (table.question[pairs.first] == q)
    first, second = pairs.first[kept], pairs.second[kept]
    apart = table.distance(table.question[first], table.value[first], table.value[second])
    apart[np.isinf(apart)] = 0
    if table.numeric[q]:
        x_title = f"Range of the answers ({question.unit})" if question.unit else "Range of the answers"
        caption, amount = "The highest answer less the lowest.", np.zeros(table.n_items)
        np.maximum.at(amount, table.item[first], apart)
    else:
        x_title, caption = "Mean difference (%)", "How much two answers differ, where 100% is nothing in common."
        count = np.bincount(table.item[pairs.first[table.question[pairs.first] == q]], minlength=table.n_items)
        amount = 100 * sum_by(table.item[first], apart, table.n_items) / count.clip(min=1)
    shown = largest(amount, _MOST_BARS)
    names, tasks = insight.snapshot.items.keys[shown], table.tasks.task(shown, q)

    def answers(k: int) -> str:
        values = table.value[table.task == tasks[k]][:_MOST_PAIRS]
        return "\n".join([f"{names[k]}:", *(shortened(question.show(each, table.documents), 80) for each in values)])

    return Chart(
        title="Answers furthest apart",
        caption=caption,
        x_title=x_title,
        y_title="Item",
        why_empty="No two workers have given a task of this question different answers.",
        note=answers,
        behind=lambda k: Selection(tasks[[k]]),
        rows=names.tolist(),
        values=amount[shown],
    )


def error_correlation(insight: Insight) -> Chart:
    table, refs, shown = insight.table, insight.references, busiest_questions(insight)
    found, count = questions.error_correlation(refs, shown)
    size, names = len(shown), insight.whole.names[shown]

    rows, columns = square_names(names.tolist())

    def wrong_on_both(k: int) -> Selection:
        two, visit = shown[[k // size, k % size]], table.item * table.n_workers + table.worker
        both = np.intersect1d(*(visit[refs.wrong & refs.counted & (refs.question == w)] for w in two))
        items = np.unique(both // table.n_workers)
        return Selection(np.concatenate([insight.whole.tasks(items, w) for w in two]))

    return Chart(
        title="Errors that go together",
        caption="The correlation of one worker's errors on one item: 0 is unrelated, and 1 always together.",
        x_title="Question",
        y_title="Question",
        why_empty=f"It takes two questions with mistakes, and {2 * ENOUGH} compared items on which both were answered.",
        note=lambda k: f"{names[k // size]} and {names[k % size]}: {found.flat[k]:z.2f}, from {count.flat[k]:,.0f}",
        behind=wrong_on_both,
        rows=rows,
        columns=columns,
        values=found,
        unit="",
        colour_range=(0, float(np.ceil(10 * np.nanmax(found, initial=0.5))) / 10),
    )


def calibration(insight: Insight, progress: Progress) -> Chart:
    gold = insight.hidden_gold(progress)
    step, size = equal_parts(gold.confidence, 1, _BINS)
    stated, right = (mean_by(step, values, size, ENOUGH) for values in (gold.confidence, gold.right))
    count = np.bincount(step, minlength=size)
    low, high = wilson_interval(right, count)
    return Chart(
        title="Stated confidence against gold",
        caption="Gold tasks, estimated with all gold hidden. Below the dashed line, confidence is too high.",
        x_title="Stated confidence (%)",
        y_title="Results that match the gold (%)",
        why_empty=f"It takes {ENOUGH} answered gold tasks. Import gold, or mark tasks as gold.",
        note=lambda k: f"Stated {percent(stated[k])}; {percent(right[k])} of {count[k]:,} results match the gold",
        behind=lambda k: Selection(insight.whole.with_all_parts(gold.tasks[step == k])),
        x=100 * stated,
        values=100 * right,
        low=100 * low,
        high=100 * high,
        diagonal=True,
    )
