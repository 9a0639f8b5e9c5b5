"""Simulated answers in several shapes, five to a task, or three where an answer is a text, spans or boxes."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tcrowd_desktop import Question
from tests.kinds import box_crowds, text_crowds

OVERLAP = 5
_SENTENCE = "A sentence to be labelled, which belongs to "
# The workers, and each question's kind and number of labels.
SHAPES = {
    "plain": (50, [("categorical", 5)]),
    "binary": (8, [("categorical", 2)]),
    "labels": (200, [("categorical", 5000)]),
    "optional": (10, [("categorical", 5), ("continuous", 0)]),
    "mixed": (
        3000,
        [("categorical", 2), ("continuous", 0), ("categorical", 12), ("ordinal", 5), ("continuous", 0)] * 10,
    ),
}
DOCUMENT_LABELS = {"text": (), "spans": text_crowds.LABELS, "boxes": box_crowds.QUESTION.labels}
_DOCUMENTS = {
    "text": "some typed words",
    "spans": [{"start": 0, "end": 5, "label": text_crowds.LABELS[0]}],
    "boxes": [{"x": 10, "y": 10, "width": 50, "height": 50, "label": box_crowds.QUESTION.labels[0]}],
}


@dataclass(frozen=True)
class Case:
    shape: str
    answers: int
    folder: Path  # for what the parts share
    scratch: Path

    @property
    def project(self):
        return self.folder / "project.tcrowd"

    def copy(self, name):
        """A project that a part may change."""
        return Path(shutil.copy(self.project, self.scratch / f"{name}.tcrowd"))

    @property
    def has_documents(self):
        return self.shape in DOCUMENT_LABELS

    @property
    def questions(self):
        if self.has_documents:
            return [Question("q00", self.shape, labels=tuple(DOCUMENT_LABELS[self.shape]), target=0.99)]
        optional = self.shape == "optional"
        return [
            Question(f"q{q:02}", kind, labels=tuple(f"c{k}" for k in range(size)), target=0.99, optional=optional)
            for q, (kind, size) in enumerate(SHAPES[self.shape][1])
        ]

    def generate(self):
        """The answers, with every key and label as a number, and each task's truth."""
        n_workers, kinds = SHAPES[self.shape]
        rng, width = np.random.default_rng(0), len(kinds)
        n_items = self.answers // (OVERLAP * width)
        task, turn = np.divmod(np.arange(n_items * width * OVERLAP), OVERLAP)
        item, question = np.divmod(task, width)
        steps = rng.integers(1, (n_workers - 1) // (OVERLAP - 1) + 1, (n_items, OVERLAP))  # so that nobody comes twice
        worker = (rng.integers(n_workers, size=(n_items, 1)) + steps.cumsum(axis=1))[item, turn] % n_workers
        sizes, chance = np.tile([size for _, size in kinds], n_items), rng.random(n_items * width)
        truth, noise = (
            np.where(sizes, np.floor(sizes * chance), 100 * chance),
            rng.uniform(0.05, 0.7, n_workers)[worker],
        )
        label = np.where(rng.random(len(task)) < noise, np.floor(sizes[task] * rng.random(len(task))), truth[task])
        value = np.where(sizes[task], label, rng.normal(truth[task], 20 * noise).round(2))
        value = value.astype(int) if sizes.all() else value
        return pd.DataFrame({"item": item, "question": question, "worker": worker, "value": value}), truth

    def write_files(self):
        """answers.csv in random order, items.csv with a text each, gold.csv for 500 tasks, and questions.csv."""
        self.folder.mkdir(parents=True, exist_ok=True)
        answers, items, gold = self._document_tables() if self.has_documents else self._tables()
        asked = pd.DataFrame(
            {"question": q.name, "kind": q.kind, "labels": "|".join(q.labels), "optional": q.optional}
            for q in self.questions
        )
        tables = {"answers": answers.sample(frac=1, random_state=0), "items": items, "gold": gold, "questions": asked}
        for name, table in tables.items():
            table.to_csv(self.folder / f"{name}.csv", index=False)

    def _document_tables(self):
        n_items, items = self.answers // 3, None
        if self.shape == "text":
            answers, truth = text_crowds.typed(n_items, (3,), words=(10, 25))
        elif self.shape == "spans":
            answers, truth, items = text_crowds.marked(n_items, (3,), per_text=8)
        else:
            team = [box_crowds.CAREFUL, box_crowds.CAREFUL, box_crowds.MISSING, box_crowds.INVENTING, box_crowds.LOOSE]
            answers, truth = box_crowds.simulate(team, n_items, 3, mean_count=5)
            answers, truth = answers.assign(value=answers["value"].map(json.dumps)), truth.map(json.dumps)
        keys = pd.Series([f"item-{k}" for k in range(n_items)], truth.index)
        texts = _SENTENCE + keys if items is None else items.set_index("item")["text"]
        return (
            answers.assign(item=answers["item"].map(keys), question="q00"),
            pd.DataFrame({"item": keys, "text": texts}),
            pd.DataFrame({"item": keys, "question": "q00", "value": truth}).head(500),
        )

    def _tables(self):
        (answers, truth), questions = self.generate(), self.questions
        keys = np.array([f"item-{k}" for k in range(len(truth) // len(questions))], object)
        names = np.array([question.name for question in questions], object)
        labels = np.array(max((question.labels for question in questions), key=len), object)
        is_label = np.array([bool(question.labels) for question in questions])

        def named(item, question, value):
            shown = value.astype(object)
            shown[is_label[question]] = labels[value[is_label[question]].astype(int)]
            if self.shape == "optional":  # on a fifth of the items, and now and then by mistake
                shown[(item % 5 == 4) ^ (np.random.default_rng(0).random(len(item)) < 0.03)] = "not applicable"
            return pd.DataFrame({"item": keys[item], "question": names[question], "value": shown})

        workers = np.array([f"w{k}" for k in range(SHAPES[self.shape][0])], object)[answers["worker"]]
        given = named(*(answers[name].to_numpy() for name in ("item", "question", "value")))
        items = pd.DataFrame({"item": keys, "text": _SENTENCE + keys})
        return given.assign(worker=workers), items, named(*np.divmod(np.arange(500), len(questions)), truth[:500])


def valid_values(questions):
    return {q.name: _DOCUMENTS.get(q.kind) or (q.labels[0] if q.labels else "50") for q in questions}
