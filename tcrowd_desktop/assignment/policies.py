"""Policies by name: each scores tasks for one worker, higher first."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tcrowd_desktop.assignment import baselines
from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.wording import quoted


def _gain(context: PolicyContext, measure: str, worker: int, tasks: Ints, error_factor: Floats | float) -> Floats:
    """`measure` names a method of `Posterior`. A task that the operator has fixed has nothing to gain."""
    weight = context.estimate.answer_weight(worker, tasks, error_factor=error_factor)
    gain = context.estimate.by_question(lambda posterior, *rest: getattr(posterior, measure)(*rest), tasks, weight)
    return np.where(np.isnan(context.table.fixed[tasks]), gain, 0)


def inherent_gain(context: PolicyContext, worker: int, tasks: Ints) -> Floats:
    return _gain(context, "information", worker, tasks, 1.0)


def structure_aware_gain(context: PolicyContext, worker: int, tasks: Ints) -> Floats:
    return _gain(context, "information", worker, tasks, context.error_factor(worker, tasks))


def error_drop(context: PolicyContext, worker: int, tasks: Ints) -> Floats:
    """Structure-aware gain in squared error, from 0 to 1. Tasks without any answer get the upper half,
    where those go first that predictions know least about."""
    gain = _gain(context, "error_drop", worker, tasks, context.error_factor(worker, tasks))
    # A doubtful task often takes several answers, so its doubt counts besides what the next one removes.
    gain = np.sqrt(gain * (1 - context.estimate.confidence[tasks]))
    gain = gain / (1 + 2 * gain) * context.doubt_left[tasks] ** 2
    blank = context.table.answers_per_task[tasks] + context.on_the_way[tasks] == 0
    if (evidence := context.estimate.evidence) and blank.any():
        gain[blank] *= evidence.interest(context.table, tasks[blank])
    return gain + blank / 2


@dataclass(frozen=True)
class Policy:
    title: str
    score: Callable[[PolicyContext, int, Ints], Floats]
    summary: str
    settled_last: bool = False  # the paper's policies know no stop rule


POLICIES = {
    "error_drop": Policy(
        "Fewest errors", error_drop, "Where this worker's answer should remove the most error.", settled_last=True
    ),
    "structure_aware": Policy(
        "Structure-aware gain", structure_aware_gain, "The most information, given the worker's errors on the item."
    ),
    "inherent": Policy("Inherent gain", inherent_gain, "The most information, given the worker's quality."),
    "random": Policy("Random", baselines.at_random, "Any task, at random."),
    "looping": Policy("Looping", baselines.looping, "Each task in turn, the fewest answers first."),
    "entropy": Policy("Entropy", baselines.entropy, "The most uncertain task, whoever answers."),
    "cdas": Policy("CDAS", baselines.cdas, "At random among the tasks that are not settled."),
    "askit": Policy("AskIt!", baselines.askit, "The most uncertain task by a plain count of its answers."),
}
DEFAULT_POLICY = "error_drop"


def policy_named(name: str | None) -> Policy:
    if (name or DEFAULT_POLICY) not in POLICIES:
        raise InputError(f"{quoted(name)} is not a hand-out policy; use one of {', '.join(POLICIES)}.")
    return POLICIES[name or DEFAULT_POLICY]
