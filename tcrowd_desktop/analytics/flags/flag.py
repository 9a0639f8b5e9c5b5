"""A fault found in a worker's answers."""

from dataclasses import dataclass
from enum import StrEnum

from tcrowd_desktop.domain.arrays import Ints

P_VALUE = 1e-4  # a worker is tested on many questions and labels, so each test must be strict


class Fault(StrEnum):
    GUESSING = "guessing"
    SAME_ANSWER = "always the same answer"
    ONE_SIDED = "favours one answer"
    RATING_BIAS = "rating bias"
    SIDE_BIAS = "favours one side"
    ACCEPTS_ALL = "accepts every suggestion"
    TOO_FAST = "too fast"
    SWAPPED = "two labels swapped"
    OFFSET = "numeric offset"
    UNIT = "wrong unit"
    REPEATED = "repeated mistake"  # of a sort that the question's kind names
    FAR_OFF = "far from the results"
    DROPPED = "quality has dropped"
    SHARED = "shares mistakes"


@dataclass(frozen=True, eq=False)
class Flag:
    worker: int
    fault: Fault
    reason: str  # for the operator: a sentence with the figures, which names no worker
    rows: Ints  # the answers that show it
    question: int | None = None  # a stored one
    partner: int | None = None
    habit: str = ""  # for the worker: a sentence that gives away no task and no colleague; empty if it is not for them
    sort: str = ""  # of a repeated mistake, such as "misses spans"

    @property
    def name(self) -> str:
        return self.sort or str(self.fault)
