"""Work off the window's thread."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal, Slot

from tcrowd_desktop.domain.errors import Cancelled, TCrowdError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.project.process import return_memory

_LARGE_JOB_SECONDS = 0.1


@dataclass(eq=False)
class Job:
    work: Callable[[Progress], Any]  # runs in the background, and must touch no widget
    then: Callable[[Any], object] | None = None  # gets the result, in the window's thread
    failed: Callable[[TCrowdError], object] | None = None  # gets a refusal, or `Cancelled`
    progress: Progress = field(default_factory=Progress)


class _Thread(QThread):
    def __init__(self, job: Job, parent: QObject) -> None:
        super().__init__(parent)
        self.job = job
        self.result: Any = None
        self.error: Exception | None = None

    def run(self) -> None:
        try:
            self.result = self.job.work(self.job.progress)
        except Exception as error:
            self.error = error
        if time.thread_time() > _LARGE_JOB_SECONDS:
            return_memory()


class SerialExecutor(QObject):
    """Runs jobs one at a time, in order. One from `Session.executor` stops when the project closes."""

    refused = Signal(str)  # for jobs without a `failed` of their own
    busy_changed = Signal(bool)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: deque[Job] = deque()
        self._thread: _Thread | None = None
        self._closed = False

    @property
    def current(self) -> Job | None:
        return self._thread.job if self._thread else None

    def submit(self, job: Job) -> None:
        if not self._closed:
            self._waiting.append(job)
            self._start_next()

    def latest(self, work: Callable[[Progress], Any], then: Callable[[Any], object]) -> None:
        """For work where only the newest request matters: any that has not started is dropped."""
        self._waiting.clear()
        self.submit(Job(work, then))

    def cancel(self) -> None:
        self._waiting.clear()
        if self.current:
            self.current.progress.cancel()

    def close(self, finish: bool = False) -> None:
        """Stop, and call nobody back. With `finish`, waiting jobs are still carried out."""
        self._closed = True
        if not finish:
            self.cancel()
        while self._thread:
            self._thread.wait()
            self._thread = None
            self._start_next()

    def _start_next(self) -> None:
        if self._thread is None and self._waiting:
            self._thread = _Thread(self._waiting.popleft(), self)
            self._thread.finished.connect(self._finished)
            self._thread.start()
            self.busy_changed.emit(True)

    @Slot()
    def _finished(self) -> None:
        thread = self._thread
        if thread is None or self._closed:
            return
        thread.wait()
        job, result, error = thread.job, thread.result, thread.error
        self._thread = thread.result = thread.error = None
        thread.deleteLater()
        self._start_next()
        self.busy_changed.emit(self._thread is not None)
        if error is None:
            if job.then:
                job.then(result)
        elif not isinstance(error, TCrowdError):
            if job.failed:  # so that whoever waits can let go
                job.failed(TCrowdError("An unexpected error stopped this."))
            raise error
        elif job.failed:
            job.failed(error)
        elif not isinstance(error, Cancelled):
            self.refused.emit(str(error))
