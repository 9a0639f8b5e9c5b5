"""The workers' page, for one worker at a time."""

import re
from collections.abc import Callable

from PySide6.QtCore import QTimer

from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.web_view import WebView

_WAIT_MS, _MOST_WAITS = 50, 40


class AnswerView(WebView):
    """`shared` is for worker mode. Otherwise it is the operator who looks, which fills nobody's queue."""

    def __init__(self, session: Session, shared: bool = False) -> None:
        super().__init__("Answering")
        self._session, self._shared = session, shared
        self.worker = ""

    @property
    def unsaved(self) -> int:
        """How many items have answers that the project lacks."""
        found = re.match(r"\((\d+) ", self.view.title()) if self.view else None
        return int(found[1]) if found else 0

    def seat(self, worker: str) -> None:
        """What the worker before had typed and not saved is there when they come back."""
        if worker != self.worker:
            self.worker = worker
            self.when_saved(self._load)

    def when_saved(self, then: Callable[[], object], waits: int = _MOST_WAITS) -> None:
        """Gives answers that are on their way a moment to arrive."""
        if self.unsaved and waits:
            QTimer.singleShot(_WAIT_MS, self, lambda: self.when_saved(then, waits - 1))
        else:
            then()

    def _load(self) -> None:
        if self.worker:
            token = self.access.admit(self._session.project, self.worker, is_operator=not self._shared)
            self.load(f"/w/{token}/", *["shared"] * self._shared)
        else:
            self.run("document.body.hidden = true")
