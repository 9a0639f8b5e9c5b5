"""Collecting garbage in the window's thread."""

from functools import cache

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import QObject, QTimer

from tcrowd_desktop.project import process


def manage(app: QObject) -> None:
    # Python collects cycles in whichever thread is running, and a widget destroyed off its own thread crashes Qt.
    process.stop_automatic_collection()
    collector = QTimer(app, interval=1000)
    collector.timeout.connect(process.collect_if_due)
    collector.start()


def collect_after(going: QObject) -> None:
    """For an object whose cycles hold large arrays: they would wait minutes for the next full collection."""
    going.destroyed.connect(lambda: QTimer.singleShot(0, process.collect_all))


@cache
def create_qt_types() -> None:
    """PySide makes its classes on first use. Where another thread does that, as importing pyqtgraph would, the event
    loop can crash on a half-made one. Call this in the window's thread before code is loaded in the background."""
    for module in (QtCore, QtGui, QtWidgets):
        for name in dir(module):
            getattr(module, name)
