"""The part of an import that models, and not people, have given."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints
from tcrowd_desktop.domain.predictions import Model
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.team import Role
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.project.importing.rows import Entries, Resolved, find
from tcrowd_desktop.store import models
from tcrowd_desktop.store.database import Database
from tcrowd_desktop.store.values import stored_questions


def given_by_models(found: Resolved) -> Bools:
    """Per answer."""
    names = {fold(name) for name, role in found.batch.roles.items() if role is Role.MODEL}
    return np.array([fold(name) in names for name in found.workers], bool)[found.answers.worker]


class PredictionChanges:
    """`entries` are the predictions that are new or differ, and their `worker` is an index into `models`."""

    def __init__(
        self, found: Resolved, given: Entries, before: Snapshot, renumbered: Callable[[Ints, Ints, Floats], Entries]
    ) -> None:
        self._found, self.models = found, list(before.models)
        version, excluded = found.batch.choices.model_version.strip(), set(map(fold, found.batch.excluded))
        place = np.zeros(len(found.workers), int)
        for worker in np.unique(given.worker).tolist():
            name = found.workers[worker]
            known = [(fold(model.name), fold(model.version)) for model in self.models]
            place[worker] = [*known, (fold(name), fold(version))].index((fold(name), fold(version)))
            if place[worker] == len(known):
                self.models.append(Model(name, version, fold(name) in excluded))
        self.n_new_models = len(self.models) - len(before.models)
        given = Entries(given.task, place[given.worker], given.value, given.row)
        self._labels = [[fold(label) for label in question.labels] for question in found.questions]
        stated = found.batch.answers["scores"].to_numpy()[given.row] if "scores" in found.batch.answers else None
        questions = found.tasks.question(given.task).tolist()
        rows = zip(questions, given.value.tolist(), [None] * len(given) if stated is None else stated, strict=True)
        scored = [self._scored(*row) for row in rows]
        score, earlier, differs = np.array([each for each, _ in scored], float), np.zeros(0, int), np.zeros(0, bool)
        if len(given):
            stored = before.predictions()
            old = renumbered(stored.task, stored.model, stored.value)
            earlier = find(*(each.task * len(self.models) + each.worker for each in (given, old)))
            differs = np.append(old.value, np.nan)[earlier] != given.value
            differs |= ~np.isclose(np.append(stored.score, np.nan)[earlier], score, equal_nan=True)
        self.entries, self._scores = given.where(differs), [scored[k] for k in np.flatnonzero(differs)]
        self.n_new, self.n_present = int((earlier < 0).sum()), int((~differs).sum())
        self.n_changed = len(self.entries) - self.n_new

    def _scored(self, q: int, value: float, stated: object) -> tuple[float, dict[int, float]]:
        """The score, and the probabilities by label."""
        if not isinstance(stated, Mapping):
            return stated if isinstance(stated, float) else math.nan, {}
        question = self._found.questions[q]
        if question.tick_set:
            ticked = stated.get(fold(question.tick_option), math.nan)
            return ticked if value == 1 else 1 - ticked, {}
        chances = {k: stated[label] for k, label in enumerate(self._labels[q]) if label in stated}
        return chances.get(int(value), math.nan), chances

    def store(self, db: Database, items: Ints, questions: Ints, values: Floats) -> None:
        """With each entry's item, question and value as the file has them."""
        ids = [*models.load(db)]
        ids += [models.add(db, model) for model in self.models[len(ids) :]]
        labels = {each.id: each.label_ids.tolist() for each in stored_questions(db).values()}
        rows = zip(self.entries.worker, items.tolist(), questions.tolist(), values.tolist(), self._scores, strict=True)
        models.put_predictions(
            db,
            (
                (ids[model], item, q, value, score, models.packed({labels[q][k]: p for k, p in chances.items()}))
                for model, item, q, value, (score, chances) in rows
            ),
        )
