"""Small pieces of plain English for messages."""

from datetime import datetime


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def quoted(value: object) -> str:
    """A user's text, short enough for a one-line message."""
    return f"'{shortened(' '.join(str(value).split()), 61)}'"


def number_text(value: float) -> str:
    """A number for reading: four significant digits, but whole numbers in full."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def exact_text(value: float) -> str:
    """A number with every digit that was typed. It has no thousands separator, so it can be typed back."""
    return f"{value:z.15g}"


def moment_text(seconds: float) -> str:
    """Unix seconds in local time, for a date that is near."""
    return f"{datetime.fromtimestamp(seconds):%a %d %b, %H:%M}"
