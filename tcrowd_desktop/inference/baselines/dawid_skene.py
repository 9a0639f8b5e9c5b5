"""Dawid and Skene (1979): a confusion matrix for each worker and question, and label frequencies, by EM."""

import numpy as np
from scipy import sparse

from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.domain.likelihood import Iteration, Parameters
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.domain.tasks import TaskIndex
from tcrowd_desktop.inference.baselines.completion import complete
from tcrowd_desktop.inference.baselines.voting import USUAL_ACCURACY
from tcrowd_desktop.inference.baselines.zencrowd import OneCoin
from tcrowd_desktop.inference.em import Run, iterate
from tcrowd_desktop.inference.estimate import Estimate
from tcrowd_desktop.inference.probabilities import LabelProbabilities

MOST_LABELS = 50  # past it a matrix is nearly all empty cells, and a worker gets one accuracy instead
PRIOR_ANSWERS = 0.5  # per worker and true label, at the usual accuracy, so that no answer is impossible
TOLERANCE = 1e-3


class _Confusions:
    """One question. A reply is a worker with a label that they gave; `counts` is replies by true labels.
    With the answers as a sparse matrix of items by replies, an EM step is two products."""

    def __init__(self, table: AnswerTable, q: int, run: Run) -> None:
        self.q, self.size = q, int(table.n_labels[q])
        rows = table.by_question[q] if table.n_questions > 1 else slice(None)
        known = table.known.where(table.tasks.question(table.known.task) == q)
        self.items, (item, self._known_item) = _renumbered(table.item[rows], table.tasks.item(known.task))
        self._known_label = known.value.astype(np.int64)
        earlier = run.start.get(f"replies_{q}", np.zeros(0, np.int64))
        given = table.worker[rows] * self.size + table.value[rows].astype(np.int64)
        self.replies, (reply, earlier) = _renumbered(given, earlier)
        self._answers = sparse.coo_array((np.ones(len(item)), (item, reply)), (len(self.items), len(self.replies)))
        # Labels by items is the layout in which numpy sums over labels quickly. Every step reuses this array.
        self.probability = np.empty((self.size, len(self.items)))

        worker, label = np.divmod(self.replies, self.size)
        _, self._first_reply, self._worker = np.unique(worker, return_index=True, return_inverse=True)
        named = np.eye(self.size)[label]
        self._prior = PRIOR_ANSWERS * np.where(named, USUAL_ACCURACY, (1 - USUAL_ACCURACY) / (self.size - 1))
        if len(earlier):
            self.counts = np.zeros(named.shape)
            self.counts[earlier], self.frequency = run.start[f"counts_{q}"], run.start[f"frequency_{q}"]
        else:
            self.probability[:] = (self._answers @ named).T
            self._normalise()
            self._maximise()
        self._expect()

    def _normalise(self) -> Floats:
        """From odds to probabilities, in place. Returns each item's summed odds."""
        self.probability[:, self._known_item] = np.eye(self.size)[self._known_label].T
        total = self.probability.sum(axis=0)
        self.probability *= 1 / total
        return total

    def _maximise(self) -> None:
        self.counts = self._answers.T @ self.probability.T
        self.frequency = (self.probability.sum(axis=1) + 1) / (len(self.items) + self.size)

    def _expect(self) -> float:
        seen = np.add.reduceat(self.counts, self._first_reply)[self._worker]
        self._confusion = (self.counts + self._prior) / (seen + PRIOR_ANSWERS)
        score = self.probability
        score[:] = (self._answers @ np.log(self._confusion)).T
        score += np.log(self.frequency)[:, None]
        top = score.max(axis=0)
        top[self._known_item] = score[self._known_label, self._known_item]
        score[:, self._known_item] = -np.inf
        score -= top
        np.exp(score, out=score, dtype=np.float32)  # three times as fast; the sums stay in double precision
        return float((top + np.log(self._normalise())).sum())

    def advance(self) -> Iteration:
        old = self._confusion
        self._maximise()
        return Iteration(self._expect(), float(np.abs(self._confusion - old).max(initial=0)))

    def parameters(self) -> Parameters:
        return {f"{name}_{self.q}": getattr(self, name) for name in ("replies", "counts", "frequency")}

    def listed(self, index: TaskIndex) -> tuple[Ints, Ints, Floats]:
        tasks = np.repeat(index.task(self.items, self.q), self.size)
        return tasks, np.tile(np.arange(self.size), len(self.items)), self.probability.T.ravel()


def _renumbered(*parts: Ints) -> tuple[Ints, list[Ints]]:
    """The distinct values, ascending, and each part as places among them."""
    present = np.zeros(max(part.max(initial=-1) for part in parts) + 1, bool)
    for part in parts:
        present[part] = True
    place = np.cumsum(present, dtype=np.int32) - 1
    return np.flatnonzero(present), [place[part] for part in parts]


def fit(table: AnswerTable, run: Run) -> Estimate:
    answered = np.bincount(table.question, minlength=table.n_questions) > 0
    narrow = ~table.numeric & (table.n_labels <= MOST_LABELS) & answered
    questions = [_Confusions(table, q, run) for q in np.flatnonzero(narrow).tolist()]
    rest = OneCoin(table.where(~narrow[table.question]), run) if (~table.numeric & ~narrow).any() else None
    moving: list[_Confusions | OneCoin] = [*questions, *([rest] if rest else [])]
    objectives: dict[object, float] = {}

    def advance() -> Iteration:
        steps = {model: model.advance() for model in moving}
        objectives.update({model: step.objective for model, step in steps.items()})
        moving[:] = [model for model, step in steps.items() if step.change >= TOLERANCE]
        return Iteration(sum(objectives.values()), max((step.change for step in steps.values()), default=0))

    trace = iterate(advance, run, TOLERANCE)
    parts = [model.listed(table.tasks) for model in questions]
    parameters = {name: array for model in questions for name, array in model.parameters().items()}
    if rest:
        wide = rest.probabilities()
        keep = ~narrow[table.tasks.question(wide.task)]
        parts.append((wide.task[keep], wide.label[keep], wide.probability[keep]))
        parameters["accuracy"] = rest.accuracy
    return complete(table, _joined(table, parts) if parts else None, None, parameters, trace)


def _joined(table: AnswerTable, parts: list[tuple[Ints, Ints, Floats]]) -> LabelProbabilities:
    n_labels = table.labels_per_task
    if len(parts) == 1:
        return LabelProbabilities(*parts[0], n_labels)
    task, label, probability = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(task, kind="stable")
    return LabelProbabilities(task[order], label[order], probability[order], n_labels)
