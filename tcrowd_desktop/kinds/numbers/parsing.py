"""Numbers as workers type them and files hold them."""

import math

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Objects
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.values import DecimalText, needs_decimal_mark, to_number
from tcrowd_desktop.domain.wording import quoted

_SIGNS = {
    "$": "usd cad aud nzd sgd hkd mxn dollar dollars",
    "€": "eur euro euros",
    "£": "gbp pound pounds",
    "¥": "jpy cny yen",
    "₹": "inr",
}
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {ord("−"): ord("-")}
_NARROW |= {zero + digit: ord("0") + digit for zero in (0x0660, 0x06F0) for digit in range(10)}  # Arabic, Persian


def typed_number(question: Question, value: object) -> float:
    """NaN if `value` is no number, or is an ambiguous text such as `1,203` or `12.500`. The unit may come before or
    after the number. The page's numbers.js mirrors this."""
    if not isinstance(value, str) or isinstance(value, DecimalText):
        return to_number(value)
    text = _without_unit(value, question.unit)
    return math.nan if needs_decimal_mark(text) else to_number(text)


def _without_unit(typed: str, unit: str) -> str:
    own = _narrow(unit)
    units = [own] if own else list(_SIGNS)
    for sign, names in _SIGNS.items():
        units += names.split() if own == sign else [sign] * (own in names.split())
    text = _narrow(typed)
    for each in sorted(units, key=len, reverse=True):
        sign = text[0] if text.startswith(("-", "+")) else ""
        if text.endswith(each) and text != each:
            text = text.removesuffix(each).strip()
        elif text.startswith(sign + each) and not each[0].isdigit():
            text = sign + text.removeprefix(sign + each).strip()
    return text


def _narrow(text: str) -> str:
    return text.translate(_NARROW).strip().lower()


def column_numbers(values: Objects) -> Floats:
    return values.astype(float) if values.dtype.kind in "fiu" else np.array([*map(to_number, values)], float)


def refusal(question: Question, value: object, number: float) -> str:
    """Why `value`, which was read as `number`, is no answer."""
    name, (low, high) = quoted(question.name), question.bounds
    if number < low or number > high:
        return f"{quoted(value)} is outside the range of the question {name}, {question.range_text}"
    if math.isfinite(number) and number != round(number):
        return f"{quoted(value)} is not a whole number, which the question {name} needs"
    if needs_decimal_mark(text := _without_unit(str(value), question.unit)):
        integer = text.replace(",", "").replace(".", "")
        decimal = text.replace(",", ".").rstrip("0").removesuffix(".")
        spellings = f"{integer} or {decimal}0" if needs_decimal_mark(decimal) else "one of those"
        return f"{quoted(value)} may mean {integer} or {decimal}; write {spellings} for the question {name}"
    return f"{quoted(value)} is not a number, which the question {name} needs"
