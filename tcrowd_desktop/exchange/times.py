"""Times of answers, as Unix seconds. One without a zone is taken as UTC."""

import re

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.arrays import Floats, Objects
from tcrowd_desktop.domain.batch import factorize, slices
from tcrowd_desktop.domain.values import to_number

_UNIX = re.compile(r"\d{9,13}(\.\d+)?")
_DATED = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\w{3} \w{3} +\d|(\d+ \w+|\w+ \d+),? \d{4}")
_SERIAL = re.compile(r"[3-6]\d{4}(\.\d+)?")  # a spreadsheet's days since 1900
_YEAR_2200 = 7.3e9
# Hours from UTC. Names that stand for several zones, such as CST, IST and BST, are left out.
_ZONES = {"UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "SGT": 8}
_ZONES |= {"HKT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "EST": -5, "EDT": -4}
_ZONES |= {"CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE = re.compile(rf" ?\b({'|'.join(_ZONES)})(?:([-+])(\d\d?):?(\d\d)?)?\b")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_DATES = (
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%d-%m-%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%B %d, %Y",
)
_FORMATS = ("ISO8601", "%a %b %d %H:%M:%S %Y", *(date + clock for date in _DATES for clock in _CLOCKS))


def looks_like_time(text: str) -> bool:
    return bool(_UNIX.fullmatch(text) or _SERIAL.fullmatch(text) or _DATED.match(text))


def to_seconds(texts: Objects) -> Floats:
    """NaN for what cannot be read, and for all if day and month cannot be told apart."""
    codes, distinct = factorize(texts)
    sample = [str(text) for text in distinct[:: len(distinct) // 200 + 1] if text]
    seconds = np.full(len(distinct), np.nan)
    if sample and all(map(_UNIX.fullmatch, sample)):
        seconds = np.array([float(text) if _UNIX.fullmatch(str(text)) else np.nan for text in distinct])
        seconds[seconds > 1e11] /= 1000
    elif sample and all(map(_SERIAL.fullmatch, sample)):
        seconds = (np.array([to_number(text) for text in distinct]) - 25_569) * 86_400
        seconds = seconds.round(3)
    elif sample:
        forms = _FORMATS[:1] if np.isfinite(_parse(sample, _FORMATS[0])).all() else _FORMATS
        readings = {form: _parse(sample, form) for form in forms}
        most = max(np.isfinite(each).sum() for each in readings.values())
        best = [form for form, each in readings.items() if np.isfinite(each).sum() == most]
        if most and all(np.array_equal(readings[form], readings[best[0]], equal_nan=True) for form in best):
            for part in slices(len(distinct), 4_000):
                seconds[part] = _parse([*map(str, distinct[part])], best[0])
    return np.where((seconds >= 0) & (seconds < _YEAR_2200), seconds, np.nan)[codes]


def _parse(texts: list[str], form: str) -> Floats:
    ahead = np.zeros(len(texts))
    if any(map(_ZONE.search, texts[:: len(texts) // 20 + 1])):
        ahead = np.array([_hours_ahead(_ZONE.search(text)) for text in texts]) * 3600
        texts = [_ZONE.sub("", text) for text in texts]
    times = pd.to_datetime(texts, format=form, utc=True, errors="coerce")
    return (times.tz_localize(None).to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s") - ahead


def _hours_ahead(zone: re.Match[str] | None) -> float:
    if zone is None:
        return 0
    name, sign, hours, minutes = zone.groups("0")
    return _ZONES[name] + (int(hours) + int(minutes) / 60) * (-1 if sign == "-" else 1)
