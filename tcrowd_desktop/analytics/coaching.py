"""What a worker may be shown about their own work. It gives away no open task, no gold and no colleague."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from tcrowd_desktop.analytics.figures import Insight
from tcrowd_desktop.analytics.flags.documents import mistakes_by_sort
from tcrowd_desktop.analytics.flags.flag import Fault
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints
from tcrowd_desktop.domain.comparison import COMPARE, assign_letters
from tcrowd_desktop.domain.wording import counted, quoted

MOST_MISTAKES = 50
_LEAST_REPEATS = 3
_LABEL_FAULTS = (Fault.SAME_ANSWER, Fault.ONE_SIDED, Fault.SWAPPED)  # their `habit` text names labels


@dataclass(frozen=True)
class Mistake:
    item: str
    question: str
    answer: str
    right: str
    why: str
    letters: Mapping[str, str] = field(default_factory=dict, hash=False)  # by compared field, in the drawn order
    is_comparison: bool = False  # the worker must see `answer` and `right` through `letters`


@dataclass(frozen=True)
class CoachingSheet:
    worker: str
    habit: str  # a sentence or two, addressed to the worker
    n_closed: int  # their answers to closed tasks
    n_mistakes: int  # among those
    mistakes: Sequence[Mistake]  # the latest ones, newest first

    @property
    def summary(self) -> str:
        if not self.n_closed:
            return "None of your tasks is closed yet."
        text = (
            f"Of your {counted(self.n_closed, 'answer')} to closed tasks, {self.n_mistakes:,} did not match the result."
        )
        return text + f" These are the latest {len(self.mistakes)}." * (len(self.mistakes) < self.n_mistakes)


def closed_tasks(insight: Insight) -> Bools:
    """Per stored task: whether it is settled, no gold, and in nobody's hands. The same must hold for the other parts
    of its question and for the questions that it depends on, since its result would give theirs away."""
    table, analysis, whole = insight.table, insight.analysis, insight.whole
    closed = analysis.context.settled & analysis.estimate.applies & ~np.isnan(analysis.estimate.value)
    closed[table.known.task[table.known.is_gold]] = False
    closed[insight.snapshot.pending.task] = False
    grid = whole.per_item(closed, np.logical_and)
    for w, question in enumerate(whole.questions):  # parents come first
        for parent in np.flatnonzero(np.isin(whole.names, list(question.only_if))):
            grid[:, w] &= grid[:, parent]
    return grid[:, whole.of].ravel()


def coaching_sheet(insight: Insight, worker: int, explanations: Mapping[int, str]) -> CoachingSheet:
    """`explanations` are the operator's words on decisions, by stored task."""
    table, estimate, head = insight.table, insight.analysis.estimate, insight.diagnostics.head
    rows = np.flatnonzero((table.worker == worker) & closed_tasks(insight)[table.task])
    right = estimate.value[table.task[rows]]
    wrong = rows[table.differ(table.question[rows], table.value[rows], right, estimate.tolerances, estimate.documents)]
    heads = np.unique(head[wrong])[::-1]
    has_comparison = any(question.options.get(COMPARE) for question in table.questions)
    comparisons = insight.diagnostics.shown().choices if has_comparison else {}
    compared = {index: choices.fields for index, choices in comparisons.items()}
    mistakes = [_mistake(insight, row, explanations, compared) for row in heads[:MOST_MISTAKES].tolist()]
    # A habit that names a compared label would reveal a field name, and which field usually wins.
    habits = dict.fromkeys(
        flag.habit
        for flag in insight.diagnostics.flags
        if flag.worker == worker and flag.habit and not (flag.question in compared and flag.fault in _LABEL_FAULTS)
    )
    not_compared = wrong[~np.isin(table.question[wrong], list(compared))]
    habit = " ".join(list(habits)[:2]) or _commonest_mistake(insight, rows, not_compared)
    return CoachingSheet(insight.worker_names[worker], habit, len(np.unique(head[rows])), len(heads), mistakes)


def _commonest_mistake(insight: Insight, closed: Ints, wrong: Ints) -> str:
    found = [*_label_mistakes(insight, wrong), *_document_mistakes(insight, closed)]
    count, w, what = max(found, default=(0, 0, ""))
    if count < _LEAST_REPEATS:
        return "No habit stands out in your answers."
    return f"Your commonest mistake is on {quoted(insight.whole.names[w])}: you {what}."


def _label_mistakes(insight: Insight, wrong: Ints) -> Iterator[tuple[int, int, str]]:
    """The commonest one: how often it was made, its whole question, and what was done."""
    table, whole, estimate = insight.table, insight.whole, insight.analysis.estimate
    rows = wrong[table.labelled[table.question[wrong]]]
    columns = (table.question[rows], table.value[rows], estimate.value[table.task[rows]])
    for (q, given, right), count in Counter(zip(*(each.tolist() for each in columns), strict=True)).most_common(1):
        question, w = table.questions[q], int(whole.of[q])
        what = f"answered {quoted(question.show(given))} where {quoted(question.show(right))} is right"
        if whole.is_split[w] and {given, right} == {0, 1}:
            option = quoted(whole.questions[w].labels[whole.parts[w].tolist().index(q)])
            what = f"ticked {option} where it does not apply" if given else f"missed {option}"
        yield count, w, f"{what} ({count:,} times)"


def _document_mistakes(insight: Insight, closed: Ints) -> Iterator[tuple[int, int, str]]:
    table = insight.table
    for q in np.flatnonzero(~(table.labelled | table.numeric)).tolist():
        for sort in mistakes_by_sort(table, insight.analysis.estimate, q, closed[table.question[closed] == q])[1]:
            what = f"{sort.verb} {sort.count.sum():,} of {sort.out_of.sum():,} {sort.things}"
            yield int(np.count_nonzero(sort.count)), int(insight.whole.of[q]), what


def _mistake(
    insight: Insight, row: int, explanations: Mapping[int, str], compared: Mapping[int, Sequence[str]]
) -> Mistake:
    """`compared` holds the fields of each comparison, by stored question."""
    table, whole, estimate = insight.table, insight.whole, insight.analysis.estimate
    w = whole.of[table.question[row]]
    tasks, parts = whole.tasks(table.item[[row]], w), insight.parts_of(row)
    right, given = estimate.value[tasks], np.where(parts < 0, np.nan, table.value[parts])
    said = next((explanations[task] for task in tasks.tolist() if task in explanations), "")
    if not said:
        decided = not np.isnan(table.fixed[tasks]).all()
        said = "Your lead decided this." if decided else "This is the result that the task was settled on."
    compared_labels = compared.get(int(table.question[row]), ())
    why = " ".join([said, *_definitions(insight, w, given, right, compared_labels)])
    key, content = insight.snapshot.items.keys[table.item[row]], whole.contents(tasks)[table.item[row]]
    shown = whole.show(w, right, estimate.documents, content)
    item_id, worker_id = insight.snapshot.items.ids[table.item[row]], insight.snapshot.worker_ids[table.worker[row]]
    letters = assign_letters(item_id, worker_id, list({name for names in compared.values() for name in names}))
    return Mistake(key, whole.names[w], insight.answer_text(row, content), shown, why, letters, bool(compared_labels))


def _definitions(insight: Insight, w: int, given: Floats, right: Floats, excluded: Sequence[str]) -> list[str]:
    """Of the labels or options on which the two differ."""
    question, q = insight.whole.questions[w], insight.whole.first[w]
    if insight.whole.is_split[w]:
        labels = [label for label, differs in zip(question.labels, given != right, strict=True) if differs]
    else:
        labels = [question.show(value) for value in (right[0], given[0])] if insight.table.labelled[q] else []
    guides = ((label, question.label_guides.get(label)) for label in labels if label not in excluded)
    return [
        f"{quoted(label)} means: {guide.definition.rstrip('.')}."
        for label, guide in guides
        if guide and guide.definition
    ]
