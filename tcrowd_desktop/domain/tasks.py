"""How tasks are numbered."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tcrowd_desktop.domain.arrays import Ints


@dataclass(frozen=True)
class TaskIndex:
    """Numbers the tasks item by item. No other code relies on that order."""

    n_items: int
    n_questions: int

    def __len__(self) -> int:
        return self.n_items * self.n_questions

    def task[Index: (int, Ints)](self, item: Index, question: Index | int) -> Index:
        return item * self.n_questions + question

    def item[Index: (int, Ints)](self, task: Index) -> Index:
        return task // max(self.n_questions, 1)

    def question[Index: (int, Ints)](self, task: Index) -> Index:
        return task % max(self.n_questions, 1)

    def split[Index: (int, Ints)](self, task: Index) -> tuple[Index, Index]:
        """The item and the question."""
        item = self.item(task)
        return item, task - item * self.n_questions

    def of_question(self, question: int) -> slice:
        """Selects a question's entries, in item order, from an array with one entry per task."""
        return slice(question, None, self.n_questions)

    def of_questions(self, questions: Ints) -> Ints:
        """Their tasks, ascending if `questions` ascend."""
        return (np.arange(self.n_items)[:, None] * self.n_questions + questions).ravel()

    def of_items(self, items: Ints) -> Ints:
        return (items[:, None] * self.n_questions + np.arange(self.n_questions)).ravel()

    def from_questions(self, per_question: np.ndarray) -> np.ndarray:
        """One entry per task, from one per question."""
        return np.tile(per_question, self.n_items)

    def from_items(self, per_item: np.ndarray) -> np.ndarray:
        return np.repeat(per_item, self.n_questions)

    def grid(self, per_task: np.ndarray) -> Any:
        """A view with a row per item and a column per question."""
        return per_task.reshape(self.n_items, self.n_questions)
