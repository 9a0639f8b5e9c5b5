"""The tasks that an action is about."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.whole import WholeQuestions
from tcrowd_desktop.analytics.whole_tasks import WholeTasks
from tcrowd_desktop.domain.arrays import Bools, Ints, Objects
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.wording import counted, quoted


@dataclass(frozen=True, eq=False)
class Selected:
    """It keeps its own snapshot and gives verbs names, so it stays right whatever changes meanwhile."""

    snapshot: Snapshot
    tasks: Ints
    worker: str | None = None  # the one whose answers it was chosen by, if any

    @classmethod
    def of_items(cls, snapshot: Snapshot, items: Ints) -> Selected:
        return cls(snapshot, snapshot.table.tasks.of_items(items))

    @classmethod
    def of_whole(cls, whole: WholeTasks, tasks: Ints, worker: str | None = None) -> Selected:
        return cls(whole.analysis.snapshot, whole.stored(tasks), worker)

    @cached_property
    def _whole(self) -> WholeQuestions:
        return WholeQuestions(self.snapshot.table)

    @cached_property
    def _grid(self) -> Bools:
        """Items by whole questions."""
        mask = np.zeros(self.snapshot.table.n_tasks, bool)
        mask[self.tasks] = True
        return self._whole.per_item(mask, np.logical_or)

    @cached_property
    def items(self) -> Ints:
        return np.flatnonzero(self._grid.any(axis=1))

    @property
    def keys(self) -> Objects:
        return self.snapshot.items.keys[self.items]

    @property
    def questions(self) -> list[Question]:
        return [self._whole.questions[w] for w in np.flatnonzero(self._grid.any(axis=0))]

    @property
    def text(self) -> str:
        """Such as "12 items" or "'intent' of the item 'a'"."""
        items = f"the item {quoted(self.keys[0])}" if len(self.items) == 1 else counted(len(self.items), "item")
        if len(self.questions) == 1 < len(self._whole):
            return f"{quoted(self.questions[0].name)} of {items}"
        return items if self._grid[self.items].all() else f"{counted(int(self._grid.sum()), 'task')} on {items}"

    def for_verb(self) -> Objects | pd.DataFrame:
        """As the project's verbs take their `items`."""
        if self._grid[self.items].all():
            return self.keys
        item, w = np.nonzero(self._grid)
        return pd.DataFrame({"item": self.snapshot.items.keys[item], "question": self._whole.names[w]}, dtype=object)
