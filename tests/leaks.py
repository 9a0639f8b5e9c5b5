"""Fails a test that leaves a thread running, a timer ticking or a window alive."""

import gc
import threading
import weakref

import pytest
from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

_GRACE_SECONDS = 5  # for a thread that has been told to stop


class LeakCheck:
    """Counts as leaked what is made after it, and is still there when `leaks` is called."""

    def __init__(self, monkeypatch):
        self._threads, self._windows = set(threading.enumerate()), weakref.WeakSet(_windows())
        self._timers = timers = weakref.WeakSet()
        start = QTimer.start

        def noted_start(timer, *arguments):
            timers.add(timer)
            start(timer, *arguments)

        monkeypatch.setattr(QTimer, "start", noted_start)

    def leaks(self, grace=_GRACE_SECONDS):
        if self._qt_leaks():
            for _ in range(2):  # a deleted widget may be the last to hold another
                QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
                gc.collect()
        # A dummy thread stands for one that Qt or a library started, and Python never sees it end.
        threads = [t for t in set(threading.enumerate()) - self._threads if not isinstance(t, threading._DummyThread)]
        for thread in threads:
            thread.join(grace)
        return [f"the thread {thread.name}" for thread in threads if thread.is_alive()] + self._qt_leaks()

    def _qt_leaks(self):
        timers = [timer for timer in self._timers if isValid(timer) and timer.isActive()]
        return [
            *(f"a timer of {type(t.parent()).__name__}" for t in timers if t.parent() is not QApplication.instance()),
            *(f"the widget {type(widget).__name__}" for widget in _windows() if widget not in self._windows),
        ]


def _windows():
    """Those that Qt keeps for itself, such as the tooltip's, have names that begin with `qt`."""
    widgets = QApplication.topLevelWidgets() if QApplication.instance() else []
    return [widget for widget in widgets if widget.parent() is None and not widget.objectName().startswith("qt")]


@pytest.fixture(autouse=True)
def no_leaks(request):
    with pytest.MonkeyPatch.context() as patch:
        check = LeakCheck(patch)
        yield
        request.node.funcargs.clear()  # pytest holds the other fixtures' values until later
        assert not (found := check.leaks()), f"The test left {', '.join(found)}."
