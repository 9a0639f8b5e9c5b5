"""Precision and recall of the results, label by label."""

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.figures import Insight
from tcrowd_desktop.analytics.stats import ENOUGH, ratio, wilson_interval
from tcrowd_desktop.analytics.tables import share_text
from tcrowd_desktop.domain.arrays import Floats, Ints, sum_by
from tcrowd_desktop.domain.columns import TableColumn, percent


class LabelIndex:
    """Numbers the labels of all questions. Of a ticks question, each option is a label: the "yes" of its part."""

    def __init__(self, insight: Insight) -> None:
        table, whole = insight.table, insight.whole
        self._table = table
        self.sizes = np.array([len(question.labels) for question in table.questions], int) * table.labelled
        self.start, self.size = np.cumsum(self.sizes) - self.sizes, int(self.sizes.sum())
        self.question = np.repeat(np.arange(table.n_questions), self.sizes)
        split = whole.is_split[whole.of[self.question]]
        shown = np.flatnonzero(~split | (np.arange(self.size) == self.start[self.question] + 1))
        self.shown = shown[np.argsort(whole.of[self.question[shown]], kind="stable")]
        self.names = {
            "question": whole.names[whole.of[self.question[self.shown]]],
            "label": np.array(
                [each for w, q in enumerate(whole.first) if table.labelled[q] for each in whole.questions[w].labels],
                object,
            ),
        }

    def of(self, tasks: Ints, values: Floats | Ints) -> Ints:
        """The number of each value, or `size` where it is no label."""
        q = self._table.tasks.question(tasks)
        return np.where((values >= 0) & (values < self.sizes[q]), self.start[q] + values, self.size).astype(int)

    def total(self, labels: Ints, weights: np.ndarray | None = None) -> Floats:
        """Per shown label."""
        return sum_by(labels, np.ones(len(labels)) if weights is None else weights, self.size + 1)[self.shown]


def label_quality(insight: Insight) -> pd.DataFrame:
    """One line per label; docs/quality.md explains the columns."""
    index, estimate = LabelIndex(insight), insight.analysis.estimate
    tasks = np.flatnonzero(insight.inferred)
    result = index.of(tasks, estimate.value[tasks])
    found = index.total(result, estimate.confidence[tasks])
    every = np.flatnonzero(estimate.applies)
    return pd.DataFrame(
        {
            **index.names,
            "n_results": index.total(index.of(every, estimate.value[every])).astype(int),
            "expected_precision": ratio(found, index.total(result)),
            "expected_recall": ratio(found, _expected_counts(insight, index).round(9)).clip(max=1),
            **_measured(insight, index),
        }
    )


def tasks_of_label(insight: Insight, line: int) -> Ints:
    """Those whose result is the label on this line of `label_quality`."""
    index, estimate = LabelIndex(insight), insight.analysis.estimate
    tasks = insight.table.tasks.of_questions(index.question[index.shown[[line]]])
    return tasks[(index.of(tasks, estimate.value[tasks]) == index.shown[line]) & estimate.applies[tasks]]


def _expected_counts(insight: Insight, index: LabelIndex) -> Floats:
    """How many of the inferred tasks truly have each label, by the posterior."""
    labels, table, inferred = insight.analysis.estimate.labels, insight.table, insight.inferred
    inferred = inferred & (insight.analysis.estimate.value >= 0)  # "not applicable" is no label
    rest = labels.rest * inferred  # the chance of each label that is not listed
    listed = index.total(
        index.of(labels.task, labels.label), (labels.probability * inferred[labels.task]) - rest[labels.task]
    )
    return listed + table.tasks.grid(rest).sum(axis=0)[index.question[index.shown]]


def _measured(insight: Insight, index: LabelIndex) -> dict[str, np.ndarray]:
    estimate = insight.analysis.estimate
    sampled = np.isin(estimate.table.spot_checks.task, estimate.table.sampled_checks)
    checks, before = estimate.table.spot_checks.where(sampled), estimate.before_checks[sampled]
    said, true = index.of(checks.task, before), index.of(checks.task, checks.value)
    right = index.total(said, said == true)
    columns: dict[str, np.ndarray] = {}
    for name, count in (("precision", index.total(said)), ("recall", index.total(true))):
        share = ratio(right, np.where(count >= ENOUGH, count, 0))
        low, high = wilson_interval(share, count)
        columns |= {name: share, f"{name}_low": low, f"{name}_high": high, f"{name}_checks": count.astype(int)}
    return columns


def label_columns(labels: pd.DataFrame) -> list[TableColumn]:
    def expected(name: str, meaning: str) -> TableColumn:
        values = labels[f"expected_{name}"].to_numpy()
        return TableColumn(
            f"Expected {name}", values, percent, f"{meaning} The model expects this; nobody measured it.", values
        )

    def measured(name: str) -> TableColumn:
        share, low, high = (labels[name + end].to_numpy() for end in ("", "_low", "_high"))

        def text(k: int) -> str:
            return "" if np.isnan(share[k]) else share_text(share[k], low[k], high[k])

        return TableColumn(
            f"Checked {name}", share, tooltip=f"From {ENOUGH} or more spot checks of this label.", text=text
        )

    return [
        TableColumn("Question", labels["question"].to_numpy(object)),
        TableColumn("Label", labels["label"].to_numpy(object)),
        TableColumn("Results", labels["n_results"].to_numpy(), tooltip="Tasks whose result is this label."),
        expected("precision", "Of the results with this label, the share that are right."),
        expected("recall", "Of the tasks that truly have this label, the share whose result has it."),
        measured("precision"),
        measured("recall"),
    ]


ABOUT_LABELS = (
    "Precision is the share of a label's results that are right, and recall the share of its true tasks that were "
    "found. Expected figures come from the model's confidence, and cannot see a mistake that all workers share. "
    f"Checked figures come from spot checks, with 95% intervals, and appear once a label has {ENOUGH}."
)
