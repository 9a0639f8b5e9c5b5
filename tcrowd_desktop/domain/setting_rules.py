"""What each setting may be."""

import math
from typing import get_args, get_type_hints

import numpy as np

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.settings import Settings
from tcrowd_desktop.domain.wording import quoted

SETTING_TYPES = {name: get_args(hint) or (hint,) for name, hint in get_type_hints(Settings).items()}
_TYPE_NAMES = {str: "text", bool: "true or false", int: "a whole number", float: "a number"}
_LIMITS = {
    "fixed_overlap": (lambda value: 1 <= value <= 1000, "from 1 to 1,000"),
    "gold_rate": (lambda value: 0 <= value <= 1, "from 0 to 1"),
    "pass_mark": (lambda value: 0 <= value <= 1, "from 0 to 1"),
    "deadline_hours": (lambda value: 0 < value <= 876_000, "above zero and at most a hundred years"),
}
_ANY_NUMBER = (lambda value: 0 <= value < math.inf, "zero or more")


def checked_setting(name: str, value: object) -> object:
    """The value as plain Python."""
    if name not in SETTING_TYPES:
        raise InputError(f"There is no setting {quoted(name)}.")
    types = SETTING_TYPES[name]
    value = value.item() if isinstance(value, np.generic) else value
    fits = isinstance(value, types) or (float in types and isinstance(value, int))
    if not fits or (isinstance(value, bool) and bool not in types):
        raise InputError(f"The setting {quoted(name)} must be {_TYPE_NAMES[types[0]]}, not {quoted(value)}.")
    holds, limit = _LIMITS.get(name, _ANY_NUMBER)
    if isinstance(value, int | float) and not holds(value):
        raise InputError(f"The setting {quoted(name)} must be {limit}, not {quoted(value)}.")
    return value
