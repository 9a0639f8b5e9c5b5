"""A number, whether copied, counted or estimated."""

from typing import Any

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Ints, Objects
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import CONTINUOUS, Content, Kind, Option, ParsedColumn, Storage
from tcrowd_desktop.domain.likelihood import Likelihood, QuestionData
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.values import LARGEST_NUMBER
from tcrowd_desktop.domain.wording import exact_text
from tcrowd_desktop.kinds.numbers.parsing import column_numbers, refusal, typed_number

_BY_DATA = {"auto": "Tell from the answers"}


class Numbers(Kind):
    name = CONTINUOUS
    title = "A number (continuous)"
    storage = Storage.NUMBER
    ordered = True
    script = "numbers.js"
    options = (
        Option("whole", "Whole numbers only", False),
        Option("values", "The values are", "auto", _BY_DATA | {"exact": "Copied or counted", "estimated": "Estimated"}),
        Option(
            "errors",
            "Errors are",
            "auto",
            _BY_DATA | {"additive": "Alike for all sizes", "proportional": "In proportion to the value"},
        ),
    )

    def parse(self, question: Question, value: object, content: Content | None = None) -> float:
        number = typed_number(question, value)
        if not _allowed(question, np.array(number)):
            raise InputError(f"{refusal(question, value, number)}.")
        return number

    def parse_column(self, question: Question, distinct: Objects, uses: Ints) -> ParsedColumn:
        numbers = column_numbers(distinct)
        refused = ~_allowed(question, numbers)
        causes = {
            k: refusal(question, distinct[k], numbers[k])
            for k in np.flatnonzero(refused).tolist()
            if str(distinct[k]).strip()
        }
        return ParsedColumn(question, np.where(refused, np.nan, numbers), causes, np.zeros(0, object))

    def export(self, question: Question, stored: float) -> float:
        return float(stored)

    def show(self, question: Question, stored: float) -> str:
        return f"{exact_text(stored)} {question.unit}".rstrip()

    def distance(self, question: Question, first: Floats, second: Floats) -> Floats:
        return np.abs(first - second)

    def field(self, question: Question) -> dict[str, Any]:
        return {"low": question.low, "high": question.high, "unit": question.unit, "whole": question.option("whole")}

    def likelihood(self, data: QuestionData) -> Likelihood:
        # They load scipy, which a command that only reads values should not wait for.
        from tcrowd_desktop.kinds.numbers.estimated import EstimatedLikelihood
        from tcrowd_desktop.kinds.numbers.exact import ExactLikelihood
        from tcrowd_desktop.kinds.numbers.profile import Profile

        profile = Profile.of(data)
        return ExactLikelihood(data, profile) if profile.exact else EstimatedLikelihood(data, profile)


def _allowed(question: Question, numbers: Floats) -> Any:
    low, high = question.bounds
    inside = (numbers >= max(low, -LARGEST_NUMBER)) & (numbers <= min(high, LARGEST_NUMBER))
    return inside & (numbers == np.round(numbers)) if question.option("whole") else inside


NUMBERS = Numbers()
