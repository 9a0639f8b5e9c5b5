"""The figures of one analysis, by name."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.agreement import alphas
from tcrowd_desktop.analytics.diagnostics import Diagnostics
from tcrowd_desktop.analytics.flags.flag import Flag
from tcrowd_desktop.analytics.references import References
from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.analytics.stats import ENOUGH, mean_by, ratio
from tcrowd_desktop.analytics.whole import WholeQuestions
from tcrowd_desktop.domain.accuracy import Accuracy
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, Objects, sum_by
from tcrowd_desktop.domain.columns import percent
from tcrowd_desktop.domain.kinds import Content
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.table import AnswerTable, Pairs


@dataclass(frozen=True, eq=False)
class HiddenGold:
    """The answered gold tasks, as the method estimates them without having seen the gold."""

    tasks: Ints
    confidence: Floats
    right: Bools

    @property
    def summary(self) -> str:
        if len(self.tasks) < ENOUGH:
            return ""
        right, stated = percent(float(self.right.mean())), percent(float(self.confidence.mean()))
        return (
            f"With the gold hidden, the results of {right} of {len(self.tasks):,} gold tasks match it, "
            f"at a stated confidence of {stated}."
        )


@dataclass(frozen=True, eq=False)
class Insight:
    """Questions and answers are whole ones. Slow on a large project: not for the window's thread."""

    analysis: Analysis
    diagnostics: Diagnostics
    aliases: Objects | None = None  # shown in place of the workers' names

    @property
    def snapshot(self) -> Snapshot:
        return self.analysis.snapshot

    @property
    def table(self) -> AnswerTable:
        return self.diagnostics.table

    @property
    def whole(self) -> WholeQuestions:
        return self.diagnostics.whole

    @property
    def references(self) -> References:
        return self.diagnostics.references

    @property
    def worker_names(self) -> Objects:
        return self.snapshot.worker_names if self.aliases is None else self.aliases

    def without_names(self) -> Insight:
        """Workers are numbered by quality, so that the order in which they joined gives nobody away."""
        place = np.argsort(np.argsort(-self.analysis.estimate.quality.value, kind="stable"))
        return Insight(self.analysis, self.diagnostics, np.array([f"Worker {k + 1}" for k in place], object))

    def flag_title(self, flag: Flag) -> str:
        return flag.name if flag.partner is None else f"{flag.name} with {self.worker_names[flag.partner]}"

    def tasks_of(self, answers: Ints | Bools) -> Ints:
        return self.whole.with_all_parts(self.table.task[answers])

    def parts_of(self, row: int) -> Ints:
        """Per part of its question: the position of that part of this answer, or -1."""
        table, w = self.table, self.whole.of[self.table.question[row]]
        if not self.whole.is_split[w]:
            return np.array([row])
        rows = np.flatnonzero(self.diagnostics.head == self.diagnostics.head[row])
        found = dict(zip(table.question[rows].tolist(), rows.tolist(), strict=True))
        return np.array([found.get(q, -1) for q in self.whole.parts[w].tolist()])

    def answer_text(self, row: int, content: Content, reference: bool = False) -> str:
        """The whole answer that this one is a part of, or its reference."""
        rows, w = self.parts_of(row), self.whole.of[self.table.question[row]]
        values = self.table.value[rows]
        if reference:
            found = self.diagnostics.part_references.value[rows]
            values = found if np.isnan(found).all() else np.where(np.isnan(found), values, found)
        return self.whole.show(w, np.where(rows < 0, np.nan, values), self.table.documents, content)

    @cached_property
    def _answers(self) -> Bools:
        """Selects one part of each answer."""
        return self.diagnostics.head == np.arange(len(self.table))

    @cached_property
    def _skips(self) -> Pairs:
        skips = self.snapshot.skips
        once = self.whole.once(skips.task, skips.worker)
        return Pairs(skips.task[once], skips.worker[once])

    @cached_property
    def workers(self) -> pd.DataFrame:
        """`Result.workers`, and what comparing the answers adds."""
        snapshot, table, refs, size = self.snapshot, self.table, self.references, self.table.n_workers
        compared, gold = table.worker[refs.rows], table.worker[refs.on_gold]
        n_compared = np.bincount(compared, minlength=size)
        n_answers = np.bincount(table.worker[self._answers], minlength=size)
        titles: list[dict[str, None]] = [{} for _ in range(size)]
        for flag in self.diagnostics.flags:
            titles[flag.worker][self.flag_title(flag)] = None
        return self.analysis.workers.assign(
            n_answers=n_answers,
            n_checked=n_compared,
            agreement=mean_by(compared, ~refs.wrong[refs.rows], size, ENOUGH),
            expected_accuracy=np.where(self.rated, self.analysis.estimate.quality.value, np.nan),
            n_gold=np.bincount(gold, minlength=size),
            gold_accuracy=mean_by(gold, ~refs.wrong[refs.on_gold], size),
            seconds_per_item=self.diagnostics.pace.per_item,
            skips=np.bincount(self._skips.worker, minlength=size),
            cost=np.array([worker.cost for worker in snapshot.workers], float) * n_answers,
            status=statuses(snapshot),
            flags=["; ".join(own) for own in titles],
        )

    @cached_property
    def n_compared(self) -> Ints:
        """Per worker."""
        return np.bincount(self.table.worker[self.references.rows], minlength=self.table.n_workers)

    @cached_property
    def rated(self) -> Bools:
        """Per worker: whether enough counted answers were compared for a quality to be shown."""
        return (self.n_compared >= ENOUGH) & (self.analysis.table.answers_per_worker > 0)

    @cached_property
    def flagged(self) -> Bools:
        return np.isin(np.arange(self.table.n_workers), [flag.worker for flag in self.diagnostics.flags])

    @cached_property
    def inferred(self) -> Bools:
        """Per stored task: whether its result comes from answers, and not from gold, a decision or a spot check."""
        table = self.analysis.table
        return (table.answers_per_task > 0) & np.isnan(table.fixed) & self.analysis.estimate.applies

    @cached_property
    def confidence(self) -> Floats:
        """Items by questions: the chance that the whole result is right. NaN unless it is inferred."""
        each = np.where(self.inferred, self.analysis.estimate.confidence, 1)
        return np.where(
            self.whole.per_item(self.inferred, np.logical_or), self.whole.per_item(each, np.multiply), np.nan
        )

    def _mean_confidence(self, axis: int) -> Floats:
        return ratio(np.nansum(self.confidence, axis=axis), np.isfinite(self.confidence).sum(axis=axis))

    @cached_property
    def questions(self) -> pd.DataFrame:
        table, refs, whole, pairs = self.table, self.references, self.whole, self.diagnostics.pairs
        size, gold = len(whole), refs.on_gold & refs.counted
        n_compared = sum_by(refs.question[pairs.first], pairs.weight, size).round()
        return pd.DataFrame(
            {
                "question": whole.names,
                "n_answers": np.bincount(refs.question[self._answers & self.diagnostics.counted], minlength=size),
                "disagreement": np.where(n_compared >= ENOUGH, pairs.disagreement(refs.question, size), np.nan),
                "alpha": alphas(table, refs.counted, refs.tolerances, whole),
                "n_compared": n_compared,
                "confidence": self._mean_confidence(axis=0),
                "gold_accuracy": mean_by(refs.question[gold], ~refs.wrong[gold], size, ENOUGH),
                "skips": np.bincount(whole.of[table.tasks.question(self._skips.task)], minlength=size),
            }
        )

    @cached_property
    def items(self) -> pd.DataFrame:
        table, size = self.table, self.table.n_items
        return pd.DataFrame(
            {
                "difficulty": self.diagnostics.pairs.disagreement(table.item, size, shrinkage=2),
                "confidence": self._mean_confidence(axis=1),
                "n_answers": np.bincount(table.item[self._answers & self.diagnostics.counted], minlength=size),
                "skips": np.bincount(table.tasks.item(self._skips.task), minlength=size),
            }
        )

    def accuracy(self, w: int) -> Accuracy:
        """As spot checks measure it."""
        return self.analysis.estimate.accuracy[self.whole.first[w]]

    def hidden_gold(self, progress: Progress) -> HiddenGold:
        table, estimate = self.analysis.table, self.analysis.estimate
        answered = (table.answers_per_task > 0) & estimate.applies
        answered[self.snapshot.adopted_tasks] = False
        gold = table.known.where(table.known.is_gold & answered[table.known.task])
        blind = self.diagnostics.held_out(progress) if len(gold.task) else estimate
        value, (item, q) = blind.value[gold.task], table.tasks.split(gold.task)
        wrong = table.differ(q, value, gold.value, estimate.tolerances, blind.documents) | np.isnan(value)
        heads, whole = np.unique(self.whole.heads(gold.task, np.zeros_like(item)), return_inverse=True)
        confidence = np.ones(len(heads))
        np.multiply.at(confidence, whole, blind.confidence[gold.task])
        return HiddenGold(gold.task[heads], confidence, sum_by(whole, wrong, len(heads)) == 0)


def statuses(snapshot: Snapshot) -> np.ndarray:
    return np.array(
        ["Excluded" if w.excluded else "Paused" if w.paused else "Active" for w in snapshot.workers], object
    )
