"""Renaming and deleting files that another process may have open.

On Windows, virus scanners and search indexers open each new file briefly, and both operations fail meanwhile.
"""

import time
from collections.abc import Callable
from pathlib import Path

# ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION and ERROR_LOCK_VIOLATION
_TRANSIENT_WINDOWS_ERRORS = (5, 32, 33)
_RETRY_DELAYS_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.4)


def replace_file(source: Path, destination: Path) -> Path:
    """Rename `source` to `destination` atomically, overwriting it. Returns `destination`."""
    return _call_with_retries(lambda: source.replace(destination))


def delete_file(path: Path) -> None:
    """Delete `path` if it exists."""
    _call_with_retries(lambda: path.unlink(missing_ok=True))


def _call_with_retries[T](operation: Callable[[], T]) -> T:
    for delay in _RETRY_DELAYS_SECONDS:
        try:
            return operation()
        except OSError as error:
            if getattr(error, "winerror", None) not in _TRANSIENT_WINDOWS_ERRORS:
                raise
        time.sleep(delay)
    return operation()
