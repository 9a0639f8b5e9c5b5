"""Faults in texts, spans and boxes. Whole answers may seldom agree, so these count parts of answers, and do so
against the merged results, which are much better than any one colleague's answer."""

from collections.abc import Iterator, Sequence

import numpy as np

from tcrowd_desktop.analytics.flags.flag import Fault, Flag
from tcrowd_desktop.analytics.references import References
from tcrowd_desktop.analytics.stats import ENOUGH, ratio
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, sum_by
from tcrowd_desktop.domain.kinds import Mistakes
from tcrowd_desktop.domain.questions import NOT_APPLICABLE
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.inference.estimate import Estimate

_MOST_ANSWERS = 30_000  # the latest of each question, since comparing documents is slow


def mistakes_by_sort(table: AnswerTable, estimate: Estimate, q: int, rows: Ints) -> tuple[Ints, Sequence[Mistakes]]:
    """Of these answers to one question, those that have a document as their result too, and their kind's counts."""
    rows = rows[(table.value[rows] != NOT_APPLICABLE) & (estimate.value[table.task[rows]] >= 0)][-_MOST_ANSWERS:]
    given, right = (
        estimate.documents[each.astype(int)] for each in (table.value[rows], estimate.value[table.task[rows]])
    )
    return rows, table.questions[q].codec.mistakes(table.questions[q], given, right)


def _stand_out(worker: Ints, count: np.ndarray, out_of: np.ndarray) -> Iterator[tuple[int, float, float]]:
    """The workers whose rate is at least twice the others', each with both rates."""
    size = int(worker.max(initial=0)) + 1
    top, bottom = sum_by(worker, count * 1.0, size), sum_by(worker, out_of * 1.0, size)
    rate: Floats = ratio(top, np.where(np.bincount(worker, minlength=size) >= 2 * ENOUGH, bottom, 0))
    others = ratio(top.sum() - top, bottom.sum() - bottom)
    error = ratio(np.sqrt(sum_by(worker, (count - rate[worker] * out_of) ** 2, size)), bottom)  # clustered by answer
    for k in np.flatnonzero((rate >= np.maximum(2 * others, others + 0.12)) & (rate - others > 3.5 * error)).tolist():
        yield k, float(rate[k]), float(others[k])


def repeated_mistakes(refs: References, estimate: Estimate, usable: Bools) -> list[Flag]:
    """One of the kind's own sorts of mistake, such as missed spans, or else a large distance from the results."""
    table, flags = refs.table, []
    for q in np.flatnonzero(~(table.labelled | table.numeric)).tolist():
        rows, sorts = mistakes_by_sort(table, estimate, q, table.by_question[q][usable[table.by_question[q]]])
        worker, name = table.worker[rows], quoted(table.questions[q].name)
        for sort in sorts:
            for k, rate, others in _stand_out(worker, sort.count, sort.out_of):
                own = worker == k
                did = f"{sort.verb} {sort.count[own].sum():,} of {sort.out_of[own].sum():,} {sort.things} ({rate:.0%})"
                reason = f"On {name}, {did}; the others {sort.verb} {others:.0%}."
                habit = f"On {name} you {sort.verb} about {rate:.0%} of the {sort.things}."
                flags.append(Flag(k, Fault.REPEATED, reason, rows[own & (sort.count > 0)], q, None, habit, sort.title))
        named = {flag.worker for flag in flags if flag.question == q}
        away = table.distance(
            table.question[rows], table.value[rows], estimate.value[table.task[rows]], estimate.documents
        )
        for k, rate, others in _stand_out(worker, away, np.ones(len(rows))):
            if k not in named:
                reason = (
                    f"Answers to {name} differ from the results by {rate:.0%} on average; the others' by {others:.0%}."
                )
                habit = f"Your answers to {name} are often far from the right ones."
                flags.append(Flag(k, Fault.FAR_OFF, reason, rows[(worker == k) & (away > others)], q, habit=habit))
    return flags
