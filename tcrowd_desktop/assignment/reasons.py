"""Why a task is proposed, in plain words. They are for the operator: they give away estimates and gold."""

from functools import cache

import numpy as np

from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.domain.arrays import Bools, Floats, Ints
from tcrowd_desktop.domain.wording import counted

_MARKEDLY = 1.5  # times less, or more, error than a typical worker
_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven")


def reasons(context: PolicyContext, worker: int, name: str, tasks: Ints, for_overlap: Bools) -> list[str]:
    """Such as "two answers disagree; Ann is reliable on this question"."""
    table = context.table
    question, gold = table.tasks.question(tasks), np.isin(tasks, table.known.task[table.known.is_gold])
    answers, confidence = table.answers_per_task[tasks], context.estimate.confidence[tasks]
    targets = np.array([each.target for each in table.questions])
    state = _first_true(
        {
            "gold, to check the worker": gold,
            "needs no further answer": for_overlap & ~context.wanted[tasks],
            "a later question depends on it": ~context.wanted[tasks] & _find_unanswered_parents(context, tasks),
            "goes with the rest of its tick list": ~context.wanted[tasks],
            "no answer yet": answers == 0,
            "one answer, which is probably wrong": (answers == 1) & (confidence < 0.5),
            "sure enough, but short of its least number of answers": confidence >= targets[question],
            "one answer, not yet confirmed": answers == 1,
            "{} answers leave it outside the tolerance": (
                table.numeric & [each.absolute > 0 for each in context.estimate.tolerances]
            )[question],
            "{} answers disagree": _disputed(context, tasks),
        },
        "{} answers agree, but not surely enough",
    )
    error = _error(context, worker, tasks) / _error(context, table.n_workers, tasks)
    person = _first_true(
        {
            "": gold,
            "; it shows how this worker compares with the others": for_overlap,
            "; {} is reliable on this question": error < 1 / _MARKEDLY,
            "; {} is often off on this question": error > _MARKEDLY,
        },
        "",
    )

    @cache
    def sentence(state: str, answers: int, coming: int, person: str) -> str:
        awaited = f", with {counted(coming, 'answer')} on the way" if coming else ""
        return state.format(_WORDS[answers] if answers < len(_WORDS) else answers) + awaited + person.format(name)

    return list(map(sentence, state, answers.tolist(), context.on_the_way[tasks].tolist(), person, strict=True))


def _first_true(cases: dict[str, Bools], otherwise: str) -> list[str]:
    return np.array([*cases, otherwise], object)[np.select([*cases.values()], range(len(cases)), len(cases))].tolist()


def _find_unanswered_parents(context: PolicyContext, tasks: Ints) -> Bools:
    questions = context.table.questions
    parent_names = {name for question in questions for name in question.only_if}
    is_parent = np.array([question.whole_name in parent_names for question in questions], bool)
    return is_parent[context.table.tasks.question(tasks)] & np.isnan(context.estimate.value[tasks])


def _disputed(context: PolicyContext, tasks: Ints) -> Bools:
    table = context.table
    disputed = np.zeros(table.n_tasks, bool)
    one_answer = np.zeros(table.n_tasks)
    one_answer[table.task] = table.value
    disputed[table.task[table.value != one_answer[table.task]]] = True
    return disputed[tasks]


def _error(context: PolicyContext, worker: int, tasks: Ints) -> Floats:
    return (1 - context.estimate.answer_accuracy(worker, tasks)).clip(min=1e-3)
