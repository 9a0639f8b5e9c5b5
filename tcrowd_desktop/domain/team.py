"""Workers and their reputation classes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Role(StrEnum):
    PERSON = "person"
    MODEL = "model"
    SIMULATED = "simulated"


@dataclass(frozen=True)
class Reputation:
    name: str
    error: float
    group_errors: Mapping[str, float] = field(default_factory=dict)  # where an item group differs from `error`


@dataclass(frozen=True)
class Worker:
    name: str
    role: Role = Role.PERSON
    paused: bool = False  # gets no tasks
    excluded: bool = False  # answers are kept, but not counted
    reputation: str | None = None
    capacity: int | None = None  # tasks per shift
    cost: float | None = None  # per answer
    prior_accuracy: float | None = None  # the share of their answers that were right in an earlier project
    prior_answers: float | None = None  # how many answers that record counts as
