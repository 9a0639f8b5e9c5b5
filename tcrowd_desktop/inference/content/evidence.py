"""All that predictions say about a table's tasks, and how it changes their posteriors."""

from dataclasses import dataclass, replace

import numpy as np

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, sum_by
from tcrowd_desktop.domain.conditions import applying
from tcrowd_desktop.domain.likelihood import Posterior
from tcrowd_desktop.domain.questions import NOT_APPLICABLE
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference import optional
from tcrowd_desktop.inference.content.constants import CONSTANTS as C
from tcrowd_desktop.inference.content.source import Answered, Learned

_NOVELTY = 0.25  # its share in a task's interest


@dataclass(frozen=True, eq=False)
class Evidence:
    learned: tuple[Learned, ...]  # per question of the table with its optional questions expanded
    items: Ints  # per item: its place in what was learned, or -1 for one that has come since
    novelty: Floats  # per learned item: how unlike all answered items it is, from 0 to 1
    twin: Ints  # per learned item: a number that it shares with its near-duplicates
    weighed: bool = True  # else it only predicts

    def of_items(self, items: Ints) -> Evidence:
        """For a table with these items of this one's; -1 is a new item."""
        return replace(self, items=np.append(self.items, -1)[items])

    def per_item(self, learned: np.ndarray, default: float) -> np.ndarray:
        return np.where(self.items >= 0, learned[self.items], default)

    def interest(self, table: AnswerTable, tasks: Ints) -> Floats:
        """From 0 to 1: how unsure the prediction of each task is, how likely a rare label, and how new its item.
        It is 1 where predictions cannot tell."""
        item, question = table.tasks.split(tasks)
        found, place = np.ones(len(tasks)), self.items[item]
        for q, learned in enumerate(self.learned[: table.n_questions]):
            if learned.interest is not None:
                own = (question == q) & (place >= 0)
                found[own] = (1 - _NOVELTY) * learned.interest[place[own]] + _NOVELTY * self.novelty[place[own]]
        return found

    def applied(self, table: AnswerTable, posteriors: tuple[Posterior, ...]) -> tuple[Posterior, ...]:
        """`posteriors` are from the answers alone."""
        if not self.weighed:
            return posteriors
        pairs = zip(self.learned, questions_of(table, posteriors), strict=True)
        return optional.collapsed(table, tuple(learned.applied(answered, self.items) for learned, answered in pairs))

    def underrating(self, table: AnswerTable, posteriors: tuple[Posterior, ...], results: Floats) -> Floats:
        """Per worker: how much too low their quality comes out. It is learned where answers overlap, and hand-outs
        ask again mostly where a prediction suspects a mistake. The results, which cover all tasks, make up for that."""
        missing = np.zeros(table.n_workers)
        for q, posterior in enumerate(posteriors):
            if self.weighed and self.learned[q].selective:
                rows = table.by_question[q]
                right = table.value[rows] == results[table.task[rows]]
                worker = table.worker[rows]
                missing += sum_by(worker, right - posterior.accuracy(worker, table.item[rows]), table.n_workers)
        return missing.clip(min=0) / (table.answers_per_worker + C.least_examples)

    def predictions(self, table: AnswerTable, results: Floats) -> tuple[Floats, Floats]:
        """Per task, a value or NaN, and its confidence. A task has none where its condition fails, by `results` or,
        where those are missing, by the predictions."""
        value, confidence = np.full((2, table.n_tasks), np.nan)
        found = [(self.per_item(each.value, np.nan), self.per_item(each.confidence, np.nan)) for each in self.learned]
        gates = iter(found[table.n_questions :])
        for q, question in enumerate(table.questions):
            own, chance = found[q]
            if question.optional:
                gate, sure = next(gates)
                own, chance = np.where(gate == 0, NOT_APPLICABLE, own), np.where(gate == 0, sure, sure * chance)
            value[table.tasks.of_question(q)], confidence[table.tasks.of_question(q)] = own, chance
        value[~applying(table, np.where(np.isnan(results), value, results))] = np.nan
        return value, np.where(np.isnan(value), np.nan, confidence)


def questions_of(table: AnswerTable, posteriors: tuple[Posterior, ...]) -> list[Answered]:
    """Each question, and then for each optional one the question whether it applies."""
    suggested: Bools = np.zeros(table.n_tasks, bool)
    suggested[table.suggested] = True
    wider = optional.expanded(table) if any(question.optional for question in table.questions) else table
    triples = zip(range(wider.n_questions), optional.expanded_posteriors(posteriors), origins(table), strict=True)
    return [Answered(wider, q, each, suggested[table.tasks.of_question(origin)]) for q, each, origin in triples]


def origins(table: AnswerTable) -> list[int]:
    """For each of `questions_of`, the table's question that it comes from."""
    return [*range(table.n_questions), *(q for q, question in enumerate(table.questions) if question.optional)]
