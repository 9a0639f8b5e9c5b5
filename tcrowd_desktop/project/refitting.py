"""Inference that keeps up with the answers where no window does it."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tcrowd_desktop.domain.errors import TCrowdError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.project.facade import Project
from tcrowd_desktop.project.process import suit_threads
from tcrowd_desktop.project.verbs.withdrawing import withdraw_unsupported


@contextmanager
def refitting(project: Project, least_pause: float = 2.0) -> Iterator[None]:
    """After each run it rests at least as long as the run took, which leaves the processor to the workers."""
    suit_threads()
    progress, stop = Progress(), threading.Event()

    def fit_and_withdraw(progress: Progress) -> None:
        project.fit(progress)
        withdraw_unsupported(project.services)

    def repeat(work: Callable[[Progress], object]) -> None:
        pause, last_failure = 0.0, ""
        while not stop.wait(pause):
            started = time.monotonic()
            try:
                work(progress)
                last_failure = ""
            except TCrowdError:
                pass  # whoever answers next is told of a failing disk
            except Exception as error:
                if repr(error) != last_failure:  # a persistent failure is logged once
                    logging.getLogger(__name__).exception("Updating the estimates failed; it will be retried.")
                last_failure = repr(error)
            pause = max(least_pause, time.monotonic() - started)

    threads = [
        threading.Thread(target=repeat, args=[work], name="refitting", daemon=True)
        for work in (fit_and_withdraw, project.learn)
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        progress.cancel()
        for thread in threads:
            thread.join()
