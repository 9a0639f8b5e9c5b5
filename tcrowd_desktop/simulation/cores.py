"""Independent pieces of work, on all cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context, parent_process
from signal import SIG_IGN, SIGINT, signal
from threading import Thread
from typing import Any

from tcrowd_desktop.domain.errors import InputError

Map = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]


def _follow_parent() -> None:
    """Leave Ctrl+C to the parent, and do not outlive it if it is killed."""

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal(SIGINT, SIG_IGN)
    Thread(target=watch, daemon=True).start()


@contextmanager
def cores(count: int | None = None) -> Iterator[Map]:
    """A `map` over that many processes, or one per core. Leaving the block drops what has not started."""
    if count is not None and count < 1:
        raise InputError("The number of processes must be at least 1.")
    available = min(os.cpu_count() or 1, 61)  # Windows allows no more
    if (count := min(count or available, available)) == 1:
        yield map
        return
    # Forking a process that has threads, as the window does, can deadlock.
    pool = ProcessPoolExecutor(count, get_context("spawn"), _follow_parent)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
