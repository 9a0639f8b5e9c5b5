"""The costly findings about one set of answers, each computed once and only when asked for."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from tcrowd_desktop.analytics.agreement import AnswerPairs, answer_pairs
from tcrowd_desktop.analytics.flags import find_flags
from tcrowd_desktop.analytics.flags.copying import Copiers, copiers, originals
from tcrowd_desktop.analytics.flags.flag import Flag
from tcrowd_desktop.analytics.flags.screen import Shown
from tcrowd_desktop.analytics.pace import Pace, pace
from tcrowd_desktop.analytics.references import References, find_references
from tcrowd_desktop.analytics.whole import WholeQuestions
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, Objects
from tcrowd_desktop.domain.likelihood import Parameters
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.em import Run
from tcrowd_desktop.inference.estimate import Estimate, Quality
from tcrowd_desktop.inference.methods import fit

_LARGE = 200_000  # answers
_LITTLE_GOLD = 0.1  # of the answers


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The little that is needed of an estimate made without the gold."""

    value: Floats
    confidence: Floats
    quality: Quality
    documents: Objects


@dataclass(eq=False)
class Diagnostics:
    table: AnswerTable  # all answers, excluded workers' too
    estimate: Estimate  # from the counted ones
    counted: Bools
    time: Floats
    seconds: Floats
    is_model: Bools  # per worker
    method: str | None = None
    shown: Callable[[], Shown] = Shown  # reads the project file
    made_known: Bools | None = None  # per answer; see `Snapshot.made_known`
    held_out_start: Parameters = field(default_factory=dict)  # from an earlier fit that never saw the gold either
    _held_out: HeldOut | None = None

    @cached_property
    def whole(self) -> WholeQuestions:
        return WholeQuestions(self.table)

    @cached_property
    def head(self) -> Ints:
        """Per answer: the first part of the whole answer that it belongs to."""
        return self.whole.heads(self.table.task, self.table.worker)

    @cached_property
    def in_use(self) -> Bools:
        """Per answer: whether it is counted, and its task applies."""
        return self.counted & self.estimate.applies[self.table.task]

    @cached_property
    def _copiers(self) -> Copiers:
        return copiers(self.table, self.in_use, self.estimate.copying)

    @cached_property
    def part_references(self) -> References:
        """With each option of a ticks question on its own."""
        original = originals(self.table, self._copiers)
        made_known = np.zeros(len(self.table), bool) if self.made_known is None else self.made_known
        return find_references(self.table, self.estimate, self.in_use, original, made_known, lambda: self.part_pairs)

    @cached_property
    def references(self) -> References:
        """Of whole answers."""
        parts = self.part_references
        return parts.joined(self.whole, self.head) if self.whole.is_split.any() else parts

    @cached_property
    def part_pairs(self) -> AnswerPairs:
        return answer_pairs(self.table, self.in_use, self.estimate.tolerances)

    @cached_property
    def pairs(self) -> AnswerPairs:
        """Of whole answers."""
        return self.part_pairs.joined(self.head) if self.whole.is_split.any() else self.part_pairs

    @cached_property
    def pace(self) -> Pace:
        return pace(self.table, np.where(self.head == np.arange(len(self.table)), self.seconds, np.nan))

    @cached_property
    def flags(self) -> list[Flag]:
        return find_flags(
            self.part_references,
            self.references,
            self.estimate,
            self._copiers,
            self.pace,
            self.time,
            self.is_model,
            self.shown(),
        )

    @cached_property
    def gold_is_slight(self) -> bool:
        """Whether the project is so large, and its gold so small a part, that the gold hardly moves the fit."""
        known = self.table.known
        on_gold = self.table.answers_per_task[known.task[known.is_gold]].sum()
        return len(self.table) > _LARGE and bool(on_gold < _LITTLE_GOLD * len(self.table))

    def held_out(self, progress: Progress) -> HeldOut:
        """The estimate that the method gives without the gold. Slight gold is hidden only from its own tasks."""
        if self._held_out is None:
            table, run = self.table.where(self.counted), Run(self.held_out_start, progress=progress)
            gold = table.known.task[table.known.is_gold]
            if self.gold_is_slight:
                table = table.where(np.isin(table.item, table.tasks.item(gold)))
                run = Run(self.estimate.parameters, max_iterations=0)
            checks = table.spot_checks.where(~np.isin(table.spot_checks.task, gold))
            blind = replace(table, known=table.known.where(~table.known.is_gold), spot_checks=checks)
            estimate = fit(blind, self.method, run)
            progress.update("Comparing with gold")  # leaves if the fit was cut short
            self._held_out = HeldOut(estimate.value, estimate.confidence, estimate.quality, estimate.documents)
            self.held_out_start = {} if self.gold_is_slight else estimate.parameters
        return self._held_out
