"""What is learned about one question, and what it is learned from."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, groups, neighbours
from tcrowd_desktop.domain.likelihood import Posterior
from tcrowd_desktop.domain.predictions import ModelPredictions
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.content.constants import CONSTANTS as C
from tcrowd_desktop.kinds.labels.posterior import undisputed


@dataclass(frozen=True, eq=False)
class Answered:
    """One question of a table, with its posterior from the answers alone."""

    table: AnswerTable
    q: int
    posterior: Posterior
    suggested: Bools  # per item: whether an answer started from a prediction, and so is not independent of it

    @property
    def question(self) -> Question:
        return self.table.questions[self.q]

    @cached_property
    def item(self) -> Ints:
        """Per answer."""
        return self.table.item[self.table.by_question[self.q]]

    @cached_property
    def worker(self) -> Ints:
        """Per answer."""
        return self.table.worker[self.table.by_question[self.q]]

    @cached_property
    def value(self) -> Floats:
        """Per answer."""
        return self.table.value[self.table.by_question[self.q]]

    @cached_property
    def undisputed(self) -> Floats:
        return undisputed(self.item, self.value, self.table.n_items)

    @cached_property
    def known(self) -> Floats:
        """Per item: its gold or decision, or NaN. Spot checks are left out, so that they can measure the outcome."""
        known = np.full(self.table.n_tasks, np.nan)
        known[self.table.known.task] = self.table.known.value
        return known[self.table.tasks.of_question(self.q)]

    @cached_property
    def checks(self) -> tuple[Ints, Floats]:
        """The items in the sample of spot checks, and their true values."""
        item, question = self.table.tasks.split(self.table.sampled_checks)
        return item[question == self.q], self.table.fixed[self.table.sampled_checks[question == self.q]]

    @cached_property
    def examples(self) -> Ints:
        """The items to learn from."""
        return np.flatnonzero((self.posterior.effective_n > 0) | ~np.isnan(self.known))

    @cached_property
    def calibrating(self) -> Ints:
        """The places among `examples` of the items that predictions are calibrated on."""
        places = np.flatnonzero((~self.suggested | ~np.isnan(self.known))[self.examples])
        return places[:: max(-(-len(places) // C.most_rows), 1)]

    @cached_property
    def weight(self) -> Floats:
        """Per item: how much of a prior it takes. A prior is learned from the team, and partly repeats its answers."""
        n = self.posterior.effective_n
        return np.maximum(n, 1) ** -C.fading * ((n > 0) & ~self.suggested)

    def is_selective(self, predicted: Floats) -> bool:
        """Whether second answers have clearly gone to the items whose first one the prediction contradicts."""
        first = np.full(self.table.n_items, np.nan)
        first[self.item[::-1]] = self.value[::-1]
        again, agrees = self.posterior.effective_n > 1.4, first == predicted
        doubted, backed = again[~agrees & ~np.isnan(first + predicted)], again[agrees]
        if min(len(doubted), len(backed)) < C.least_examples:
            return False
        return bool(doubted.mean() > 0.5 and doubted.mean() - backed.mean() > 0.1 + 1.5 / np.sqrt(len(doubted)))

    def held_out_pairs(self) -> tuple[Ints, Floats, Floats]:
        """Items, each with one answer and a second opinion: the known value, or else another answer."""
        first, second = neighbours(self.item)
        once = np.unique(self.item[first], return_index=True)[1]
        given, other = np.append(first[once], second[once]), np.append(second[once], first[once])
        open_ = np.isnan(self.known[self.item[given]])
        checked = np.flatnonzero(~np.isnan(self.known[self.item]))
        rows = np.append(given[open_], checked)
        opinion = np.append(self.value[other[open_]], self.known[self.item[checked]])
        blind = ~self.suggested[self.item[rows]]
        return self.item[rows[blind]], self.value[rows[blind]], opinion[blind]


@dataclass(frozen=True, eq=False)
class Learned:
    """A prediction per item, from content and models alone. This class is no evidence; its subclasses are."""

    value: Floats  # NaN where there is none
    confidence: Floats
    # From 0 to 1: how much a first answer would teach. None where predictions have not proved themselves.
    interest: Floats | None = field(default=None, kw_only=True)
    selective: bool = field(default=False, kw_only=True)  # as `Answered.is_selective` says

    def applied(self, answered: Answered, items: Ints) -> Posterior:
        """`items` says which of the items that were learned about each item of `answered` is, or -1 for a new one."""
        return answered.posterior


def by_model(models: ModelPredictions) -> list[ModelPredictions]:
    return [models.where(rows) for rows in groups(models.model, len(models.models)) if len(rows)]


def is_clear(gain: float, n_tasks: int, n_weights: int) -> bool:
    """Whether a gain in log likelihood is beyond chance, and large enough to matter."""
    return gain > max(C.clear_evidence + n_weights, C.least_gain * n_tasks)
