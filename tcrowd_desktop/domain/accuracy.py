"""Accuracy as spot checks measure it."""

import math
from dataclasses import dataclass

from tcrowd_desktop.domain.wording import counted


@dataclass(frozen=True)
class Accuracy:
    """The share of a question's results that are right, with a 95% interval. NaN without a spot check."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    n_checks: int = 0
    n_tasks: int = 0  # the answered tasks that it speaks of

    @property
    def text(self) -> str:
        if not self.n_checks:
            return "accuracy unchecked"
        low, high = math.floor(100 * self.low + 1e-9), math.ceil(100 * self.high - 1e-9)
        value = min(round(100 * self.value), 99 + (self.low == 1))
        return f"{value}% right, between {low} and {high} ({counted(self.n_checks, 'spot check')})"

    def more_checks(self, margin: float) -> int:
        """About how many further checks bring each end of the interval within `margin` of the value."""
        reach = max(self.value - self.low, self.high - self.value)
        if self.n_checks and reach <= margin:
            return 0
        share = (self.value * self.n_checks + 2) / (self.n_checks + 4) if self.n_checks else 0.85
        endless = 1.96**2 * share * (1 - share) / margin**2
        if self.n_checks >= 30:  # the interval so far shows what the model's confidence saves
            unchecked = 1 - self.n_checks / (self.n_tasks + 1)
            endless = self.n_checks / unchecked * (reach / margin) ** 2
        needed = math.ceil(endless / (1 + endless / max(self.n_tasks, 1)))
        return min(max(needed - self.n_checks, 1), self.n_tasks - self.n_checks)
