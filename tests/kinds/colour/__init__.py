"""A toy kind, to show that a kind is one folder and one line: a colour, written as #rrggbb."""

import re

import numpy as np

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.kinds.documents import Agreement, DocumentKind, Merged


class Colour(DocumentKind):
    name = "colour"
    title = "A colour"
    script = "colour.js"
    tolerance = 8

    def parse(self, question, value, content=None):
        if not (found := re.fullmatch("#?([0-9a-f]{6})", str(value).strip().lower())):
            raise InputError(f"{quoted(value)} is not a colour, such as #ff8800.")
        return f"#{found[1]}"

    def export(self, question, stored):
        return stored

    show = export

    def distance(self, question, first, second):
        a, b = (np.reshape([list(bytes.fromhex(text[1:])) for text in texts], (-1, 3)) for texts in (first, second))
        return np.abs(a - b).max(axis=1).astype(float)

    def field(self, question):
        return {}

    def merger(self, answers, start):
        return Vote(answers)


class Vote:
    """The answer with the most weight near it wins."""

    def __init__(self, answers):
        self.answers = answers
        self.own, self.other = np.nonzero(answers.task[:, None] == answers.task)
        self.near = self._near(answers.text[self.own], answers.text[self.other])

    def _near(self, first, second):
        return COLOUR.distance(self.answers.question, first, second) <= COLOUR.tolerance

    def e_step(self, accuracy, weight):
        answers, merged = self.answers, self.merged(accuracy, weight)
        known = np.array([text is not None for text in answers.known])
        compared = ((np.bincount(answers.task) > 1) | known)[answers.task]
        right = self._near(answers.text, np.where(known, answers.known, merged.text)[answers.task])
        return Agreement(1.0 * right * compared, 1.0 * compared, 0.0)

    def merged(self, accuracy, weight):
        task, votes = self.answers.task, weight * np.log(5 * accuracy / (1 - accuracy))
        support = np.exp(np.bincount(self.own, self.near * votes[self.other]))
        chance = support / (4 + np.bincount(task, support / np.bincount(self.own, self.near)))[task]
        best = np.lexsort((-chance, task))[np.searchsorted(task, np.arange(task[-1] + 1))]
        return Merged(self.answers.text[best], chance[best].clip(max=1), [[] for _ in best])

    def parameters(self):
        return {}


COLOUR = Colour()
