"""Labels and numbers as people write them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from numbers import Real

LARGEST_NUMBER = 1e100  # squares of larger ones overflow
GAPS = frozenset({"na", "n/a", "nan", "null", "<na>"})  # what programs write for a missing number
MARKS = frozenset({"yes", "y", "true", "1", "x", "on", "✓", "✔"})  # a ticked box, folded
UNMARKED = frozenset({"no", "n", "false", "0", "off"})
_WHOLE_WITH_ZEROS = re.compile(r"(-?\d+)(\.0+|,00?)")
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {ord("−"): ord("-")}  # from East Asian keyboards
_EITHER_MARK = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
# By decimal mark. The group is the thousands separator; India groups by two above the thousands.
_WRITTEN = {
    ".": re.compile(r"[-+]?(?:[1-9]\d{0,2}([,'’\s])(?:\d{2,3}\1)*\d{3}|\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?"),
    ",": re.compile(r"[-+]?(?:[1-9]\d{0,2}([.'’\s])(?:\d{3}\1)*\d{3}|\d*)(?:,\d+)?(?:[eE][-+]?\d+)?"),
}


class DecimalText(str):
    """A text such as `1.234` whose point is known to be a decimal point, as in a workbook's numeric cell."""


def assume_decimal_point(value: object) -> object:
    """For a value that a program passes: unlike a worker, it does not group thousands with a point."""
    return DecimalText(value) if isinstance(value, str) and needs_decimal_mark(value.strip()) else value


def fold(value: object) -> str:
    """What two spellings of one label share: `Cat` and `cat `, or `1` and `1.0`."""
    text = str(value)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_NARROW)
    text = " ".join(text.casefold().split())
    whole = _WHOLE_WITH_ZEROS.fullmatch(text)
    return whole[1] if whole else text


def to_number(value: object, decimal: str | None = None) -> float:
    """NaN unless `value` is plainly one finite number. `decimal` settles `1,234` and `1.234`; without it the first
    is no number and the second has a decimal point."""
    if not isinstance(value, str) and isinstance(value, Real):
        number = float(value)
    else:
        text = str(value).strip()
        text = text if text.isascii() else text.translate(_NARROW)
        if decimal and needs_decimal_mark(text):
            return _written(text, decimal)
        try:
            number = math.nan if "_" in text else float(text)
        except ValueError:
            number = math.nan if needs_decimal_mark(text) else _written(text, ".")
            if math.isnan(number) and not needs_decimal_mark(text):
                number = _written(text, ",")
    return number if abs(number) <= LARGEST_NUMBER else math.nan


def _written(text: str, decimal: str) -> float:
    found = _WRITTEN[decimal].fullmatch(text)
    try:
        return float(text.replace(found[1] or " ", "").replace(decimal, ".")) if found else math.nan
    except ValueError:
        return math.nan


def needs_decimal_mark(text: str) -> bool:
    """Whether its one mark could be a decimal mark or a thousands separator."""
    return _EITHER_MARK.fullmatch(text.replace("−", "-")) is not None


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The one mark that the unambiguous numbers among `texts` bear out."""
    marks = set()
    for text in texts:
        if ("," in text or "." in text) and not needs_decimal_mark(text):
            marks |= {mark for mark, pattern in _WRITTEN.items() if pattern.fullmatch(text.replace("−", "-"))}
    return marks.pop() if len(marks) == 1 else None


def natural_order(key: str) -> tuple[float, str]:
    number = to_number(key)
    return (math.inf if math.isnan(number) else number, key)
