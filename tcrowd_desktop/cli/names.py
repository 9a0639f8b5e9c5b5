"""Names as people type them."""

from collections.abc import Iterable


def as_listed(typed: str, names: Iterable[str]) -> str:
    """The project's own spelling, if it has the name in another letter case."""
    typed = typed.strip()
    return next((name for name in names if name.casefold() == typed.casefold()), typed)
