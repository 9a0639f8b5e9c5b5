"""What the team's own models predict, as arrays."""

from dataclasses import dataclass, field

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Ints, no_floats, no_ints


@dataclass(frozen=True)
class Model:
    name: str
    version: str = ""
    excluded: bool = False  # its predictions are kept, but are no evidence

    @property
    def title(self) -> str:
        return f"{self.name} {self.version}".strip()


@dataclass(frozen=True, eq=False)
class ModelPredictions:
    """`model`, `task`, `value` and `score` have an entry per prediction, at most one per model and task."""

    models: tuple[Model, ...] = ()
    model: Ints = field(default_factory=no_ints)
    task: Ints = field(default_factory=no_ints)
    value: Floats = field(default_factory=no_floats)
    score: Floats = field(default_factory=no_floats)  # the model's own confidence from 0 to 1, or NaN
    # Whole probabilities, where a model gives them: an entry per prediction and label.
    row: Ints = field(default_factory=no_ints)
    label: Ints = field(default_factory=no_ints)
    probability: Floats = field(default_factory=no_floats)

    def __len__(self) -> int:
        return len(self.task)

    def counted(self) -> ModelPredictions:
        return self.where(np.flatnonzero(~np.array([model.excluded for model in self.models], bool)[self.model]))

    def where(self, rows: Ints, task: Ints | None = None) -> ModelPredictions:
        """These predictions, with their tasks renumbered to `task` if it is given."""
        place = np.full(len(self), -1)
        place[rows] = np.arange(len(rows))
        kept = place[self.row] >= 0
        own = self.model[rows], self.task[rows] if task is None else task, self.value[rows], self.score[rows]
        return ModelPredictions(self.models, *own, place[self.row[kept]], self.label[kept], self.probability[kept])
