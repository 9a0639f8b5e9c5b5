"""An unexpected error is logged and shown, and the application carries on."""

import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from tcrowd_desktop.domain.errors import Cancelled, TCrowdError
from tcrowd_desktop.gui.widgets.basics import tell

_QUIET_SECONDS = 5  # an error in painting comes back as soon as its dialog closes
_LOG_BYTES = 1_000_000


def log_path() -> Path:
    import platformdirs

    return platformdirs.user_log_path("tcrowd", appauthor=False) / "errors.log"


def _log(details: str) -> bool:
    import logging.handlers

    with suppress(OSError):
        log_path().parent.mkdir(parents=True, exist_ok=True)
        handler = logging.handlers.RotatingFileHandler(log_path(), "a", _LOG_BYTES, 1, "utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        handler.emit(logging.makeLogRecord({"msg": details}))
        handler.close()
        return True
    return False


class ErrorReporter(QObject):
    _raised = Signal(object)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._box: QMessageBox | None = None
        self._last, self._quiet_until = "", 0.0
        self._raised.connect(self._report, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self._hook
        threading.excepthook = lambda raised: self._raised.emit(raised.exc_value)

    def _hook(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        sys.__excepthook__(kind, error, trace)
        self._raised.emit(error)

    def _report(self, error: BaseException) -> None:
        details = "".join(traceback.format_exception(error))
        if isinstance(error, Cancelled) or (details == self._last and (self._box or time.time() < self._quiet_until)):
            return
        self._last, message = details, str(error)
        if not isinstance(error, TCrowdError):
            message = "Something unexpected went wrong. Every finished change is saved, and you can carry on.\n\n" + (
                f"The details are in {log_path()}" if _log(details) else "The details could not be logged."
            )
        if self._box is None:
            parent = QApplication.activeModalWidget() or QApplication.activeWindow() or self._window
            self._box = tell(parent, message, "" if isinstance(error, TCrowdError) else details)
            self._box.destroyed.connect(self._closed)

    def _closed(self) -> None:
        self._box, self._quiet_until = None, time.time() + _QUIET_SECONDS
