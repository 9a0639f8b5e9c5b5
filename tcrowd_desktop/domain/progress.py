"""How long work reports to, and is stopped by, whoever waits for it."""

from tcrowd_desktop.domain.errors import Cancelled


class Progress:
    """Written by the working thread and polled by the waiting one."""

    def __init__(self) -> None:
        self.message = ""
        self.fraction: float | None = None
        self.cancelled = False

    def cancel(self) -> None:
        self.cancelled = True

    def check(self) -> None:
        """Leave by `Cancelled` if asked to."""
        if self.cancelled:
            raise Cancelled

    def update(self, message: str, fraction: float | None = None) -> None:
        """Report, and `check`."""
        self.check()
        self.message, self.fraction = message, fraction
