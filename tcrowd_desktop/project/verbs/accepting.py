"""Taking confident predictions as the results of unanswered tasks, after a spot check of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.domain.accuracy import Accuracy
from tcrowd_desktop.domain.arrays import Bools, Ints
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.questions import whole_questions
from tcrowd_desktop.domain.sampling import covered
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.inference.spot_checks import measured_accuracy
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.store import models
from tcrowd_desktop.store.values import arrays_to_file

USUAL_CONFIDENCE = 0.9
LEAST_CHECKS = 30


@dataclass(frozen=True, eq=False)
class Offer:
    """A question's unanswered items whose predictions are confident."""

    question: str
    tasks: Ints  # items by the question's parts; the items are in the order in which they are drawn for checks
    accuracy: Accuracy  # of those, as the checks of others like them measure it

    @classmethod
    def of(cls, analysis: Analysis, question: str, confidence: float = USUAL_CONFIDENCE) -> Offer:
        if not 0 <= confidence <= 1:
            raise InputError("The confidence is a share from 0 to 1, such as 0.9.")
        snapshot, table, estimate = analysis.snapshot, analysis.table, analysis.estimate
        (whole, parts), (value, chance) = snapshot.whole_question(question), estimate.predictions
        checked, visited = np.zeros((2, table.n_tasks), bool)
        checked[table.spot_checks.task] = visited[table.spot_checks.task] = visited[snapshot.unchecked_tasks] = True
        waiting = (table.answers_per_task == 0) & (np.isnan(table.fixed) | checked) & ~table.predicted
        order = snapshot.items.random_order
        tasks = table.tasks.grid(np.arange(table.n_tasks))[order][:, parts]
        tasks = tasks[waiting[tasks].all(axis=1) & _parents_decided(analysis, parts[0])[order]]
        tasks = tasks[chance[tasks].prod(axis=1) >= confidence]
        sample = tasks[: len(covered(tasks[:, 0], visited))]
        sample, rest = sample[checked[sample].all(axis=1)], tasks[~visited[tasks].any(axis=1)]
        flat = sample.ravel()
        wrong = table.differ(
            table.tasks.question(flat), value[flat], table.fixed[flat], estimate.tolerances, estimate.documents
        )
        right = wrong.reshape(sample.shape).sum(axis=1) == 0
        accuracy = measured_accuracy(chance[sample].prod(axis=1), right, chance[rest].prod(axis=1), len(rest))
        return cls(whole.name, rest, accuracy)

    def __len__(self) -> int:
        return len(self.tasks)

    @property
    def checks_needed(self) -> int:
        return min(max(LEAST_CHECKS - self.accuracy.n_checks, 0), len(self))

    @property
    def text(self) -> str:
        if not len(self):
            return "No unanswered item has so confident a prediction."
        items = counted(len(self), "item")
        if self.checks_needed:
            needed = counted(self.checks_needed, "more spot check" if self.accuracy.n_checks else "spot check")
            return f"{items} may need no worker. It takes {needed} to tell."
        return f"{items} need{'s' * (len(self) == 1)} no worker; {self.accuracy.text}."


def _parents_decided(analysis: Analysis, q: int) -> Bools:
    """Per item. Until its parents have values, nobody knows whether a conditional question applies."""
    table = analysis.table
    parents = [part for name in table.questions[q].only_if for part in analysis.snapshot.whole_question(name)[1]]
    return ~np.isnan(table.tasks.grid(analysis.estimate.value)[:, parents]).any(axis=1)


def _question(analysis: Analysis, question: str | None) -> str:
    asked = [whole.name for whole, _ in whole_questions(analysis.table.questions)]
    if question is None and len(asked) != 1:
        raise InputError("Say which question's predictions these are.")
    return asked[0] if question is None else question


def confident_predictions(
    services: Services, question: str | None = None, confidence: float = USUAL_CONFIDENCE
) -> Offer:
    """What `accept_predictions` would accept, and how right its spot checks say that is."""
    analysis = services.fits.infer()
    return Offer.of(analysis, _question(analysis, question), confidence)


def draw_prediction_checks(
    services: Services, count: int = LEAST_CHECKS, question: str | None = None, confidence: float = USUAL_CONFIDENCE
) -> pd.DataFrame:
    """The next confident predictions to give to `spot_check`, as item and question."""
    if count < 1:
        raise InputError("The number of spot checks must be at least 1.")
    analysis = services.fits.infer()
    offer = Offer.of(analysis, _question(analysis, question), confidence)
    return pd.DataFrame({"item": analysis.names.tasks(offer.tasks[:count, 0])["item"], "question": offer.question})


def accept_predictions(services: Services, question: str | None = None, confidence: float = USUAL_CONFIDENCE) -> int:
    """Returns the number of items. A later answer overrides an accepted prediction, and nothing learns from one."""
    analysis = services.fits.infer()
    offer = Offer.of(analysis, _question(analysis, question), confidence)
    if offer.checks_needed:
        needed = counted(offer.checks_needed, "more spot check")
        raise InputError(f"The predictions for {quoted(offer.question)} need {needed} first.")
    tasks, (value, chance) = offer.tasks.ravel(), analysis.estimate.predictions
    with services.file.write() as tx:
        if tx.snapshot().epoch != analysis.snapshot.epoch:
            raise InputError("The project has changed meanwhile; try again.")
        if len(tasks):
            table = analysis.table
            stored = arrays_to_file(tx.db, table.tasks.question(tasks), value[tasks], table.documents)
            columns = (*analysis.snapshot.task_ids(tasks), stored, chance[tasks])
            models.accept(tx.db, zip(*(column.tolist() for column in columns), strict=True))
            tx.record(f"Accepted {counted(len(offer), 'prediction')} for {offer.question}")
    return len(offer)


def withdraw_predictions(tx: Transaction, question: str | None = None) -> int:
    """Take back the accepted predictions of one question, or of all. Returns the number of items."""
    snapshot = tx.snapshot()
    table, tasks = snapshot.answers, snapshot.answers.accepted.task
    if question is not None:
        tasks = tasks[np.isin(table.tasks.question(tasks), snapshot.whole_question(question)[1])]
    count = len(np.unique(table.tasks.item(tasks)))
    if count:
        models.withdraw(tx.db, zip(*(ids.tolist() for ids in snapshot.task_ids(tasks)), strict=True))
        tx.record(f"Withdrew the accepted predictions of {counted(count, 'item')}")
    return count
