"""Serving requests that arrive together in one go."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future

_MOST_LINGERS = 6


class Batcher[Request, Result]:
    """Requests that arrive while `serve` is running wait, and make up its next call.
    With `linger`, a batch waits until nobody has joined it for so many seconds."""

    def __init__(self, serve: Callable[[list[Request]], Sequence[Result]], linger: float = 0.0) -> None:
        self._serve, self._linger = serve, linger
        self._waiting: list[tuple[Request, Future[Result]]] = []
        self._turn = threading.Condition()
        self._busy = False

    def __call__(self, request: Request) -> Result:
        outcome: Future[Result] = Future()
        with self._turn:
            self._waiting.append((request, outcome))
            self._turn.wait_for(lambda: outcome.done() or not self._busy)
            if outcome.done():
                return outcome.result()
            self._busy = True
            for _ in range(_MOST_LINGERS * bool(self._linger)):
                count = len(self._waiting)
                self._turn.wait(self._linger)
                if len(self._waiting) == count:
                    break
            batch, self._waiting = self._waiting, []
        try:
            # The list checks the number of results before any future is resolved.
            for (_, future), result in list(zip(batch, self._serve([queued for queued, _ in batch]), strict=True)):
                future.set_result(result)
        except BaseException as error:  # `outcome.result()` raises it again
            for _, future in batch:
                future.set_exception(error)
        with self._turn:
            self._busy = False
            self._turn.notify_all()
        return outcome.result()
