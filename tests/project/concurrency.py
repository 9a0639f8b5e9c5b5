"""Helpers for tests that interleave threads deterministically."""

import threading
from concurrent.futures import Future

TIMEOUT = 30  # seconds; reached only if a test fails


def start_thread(function, *args):
    """Run `function` in a daemon thread, so that a deadlock fails the test without blocking the exit."""
    future = Future()

    def run():
        try:
            future.set_result(function(*args))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


class Breakpoint:
    """Suspends the first call of `owner.name` after it has computed its result, until `resume` is called."""

    def __init__(self, monkeypatch, owner, name):
        self._reached, self._resumed = threading.Event(), threading.Event()
        original = getattr(owner, name)

        def call_and_suspend(*args, **kwargs):
            result = original(*args, **kwargs)
            if not self._reached.is_set():
                self._reached.set()
                assert self._resumed.wait(TIMEOUT)
            return result

        monkeypatch.setattr(owner, name, call_and_suspend)

    def wait_until_reached(self):
        assert self._reached.wait(TIMEOUT)

    def resume(self):
        self._resumed.set()
