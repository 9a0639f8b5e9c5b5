"""How far from the truth a value may be, and still be right."""

from dataclasses import dataclass

import numpy as np

from tcrowd_desktop.domain.arrays import Floats
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.wording import number_text


@dataclass(frozen=True)
class Tolerance:
    """In the units of the kind's distance. The larger of the two parts holds; with neither, a value must be exact."""

    absolute: float = 0.0
    relative: float = 0.0  # a share of the value's size

    def at(self, value: Floats) -> Floats:
        return np.maximum(self.absolute, self.relative * np.abs(value))

    def text(self, question: Question) -> str:
        """Such as "within 2 years", "within 15%" or "exact"."""
        if self.relative:
            return f"within {100 * self.relative:.2g}%"
        return f"within {number_text(self.absolute)} {question.unit}".rstrip() if self.absolute else "exact"
