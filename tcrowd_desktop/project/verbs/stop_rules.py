"""Changing when tasks stop, and what may be spent."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Storage
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.verbs.editing import configure
from tcrowd_desktop.store import questions

MOST_ANSWERS = 10_000
_RULE = ("target", "tolerance", "min_answers", "max_answers")


def set_stop_rule(tx: Transaction, question: str, **rule: float | None) -> None:
    """Change any of a question's `target`, `tolerance`, `min_answers` and `max_answers`."""
    set_stopping(tx, {question: rule})


def set_stopping(tx: Transaction, rules: Mapping[str, Mapping[str, float | None]], **settings: Any) -> None:
    """Change stop rules, by question, and any settings, all or none."""
    snapshot = tx.snapshot()
    asked = [(snapshot.questions[q], rule) for name, rule in rules.items() for q in snapshot.whole_question(name)[1]]
    changed = [new for old, rule in asked if (new := _with_rule(old, rule)) != old]
    configure(tx, **settings)
    for question in changed:
        questions.put(tx.db, question)
    if changed or replace(snapshot.settings, **settings) != snapshot.settings:
        tx.record("Changed the stopping and budget")


def _with_rule(question: Question, rule: Mapping[str, Any]) -> Question:
    """`Question` checks the ranges."""
    whose = f"the question {quoted(question.name)}"
    for name, value in rule.items():
        if name not in _RULE:
            raise InputError(f"{quoted(name)} is no part of a stop rule; use {', '.join(_RULE)}.")
        if name.endswith("answers") and not (isinstance(value, Integral) and int(value) <= MOST_ANSWERS):
            raise InputError(f"The least and most answers of {whose} must be whole numbers up to {MOST_ANSWERS:,}.")
        if not isinstance(value, Real) and (name, value) != ("tolerance", None):
            raise InputError(f"The {name} of {whose} must be a number, not {quoted(value)}.")
    if rule.get("tolerance") is not None and question.codec.storage is Storage.LABEL:
        raise InputError(f"Only numbers have a tolerance, and {whose} has labels.")
    return replace(question, **rule)
