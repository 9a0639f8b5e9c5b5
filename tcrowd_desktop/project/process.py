"""Tuning of threads, the allocator and the cycle collector, for a process that answers people while it infers."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

_M_ARENA_MAX = -8


@cache
def _glibc() -> Any:
    import ctypes  # `tcrowd --help` should not wait for these
    import platform

    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def suit_threads() -> None:
    # Qt and SQLite let go of the interpreter at most calls, and by default a busy thread then keeps it for 5 ms.
    # Windows truncates the interval to whole milliseconds, and with 0 the waiting threads spin.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0002)
    if glibc := _glibc():  # it gives each thread a heap, and every heap keeps its own peak
        glibc.mallopt(_M_ARENA_MAX, 1)


def return_memory() -> None:
    """Give the system the gaps that large arrays have left in the heap."""
    if glibc := _glibc():
        glibc.malloc_trim(0)


def stop_automatic_collection() -> None:
    """From here on the caller runs `collect_if_due`, and so chooses the thread that objects are destroyed in."""
    gc.disable()


@contextmanager
def without_collection() -> Iterator[None]:
    """For loading code or reading a large file, which make many objects and no garbage cycles."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def collect_if_due() -> None:
    young, middle, old = gc.get_count()
    if young > 700:
        gc.collect(2 if old > 10 else 1 if middle > 10 else 0)


def collect_all() -> None:
    gc.collect()


def exempt_from_collection() -> None:
    """Never search what exists now for cycles. For modules, which stay for good and would make each search long."""
    gc.freeze()
