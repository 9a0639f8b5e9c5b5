"""The Qt application."""

import signal
import sys
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from tcrowd_desktop.gui import memory, theme
from tcrowd_desktop.gui.errors import ErrorReporter
from tcrowd_desktop.gui.jobs import Job, SerialExecutor
from tcrowd_desktop.gui.window import MainWindow
from tcrowd_desktop.project.process import suit_threads

_LOAD_AFTER_MS = 100  # the start screen is painted first


def prepare(app: QApplication) -> None:
    app.setOrganizationName("tcrowd")
    app.setApplicationName("tcrowd")
    app.setWindowIcon(QIcon(str(theme.RESOURCES / "icon.svg")))
    app.setDesktopFileName("tcrowd")
    app.setAttribute(Qt.ApplicationAttribute.AA_DontCreateNativeWidgetSiblings)  # a web view is native
    app.setStyle("Fusion")
    theme.apply(app)
    app.styleHints().colorSchemeChanged.connect(lambda: theme.apply(app))
    memory.manage(app)
    suit_threads()


def load_ahead(window: MainWindow) -> SerialExecutor:
    """While the user looks at the start screen, load what a project needs."""

    def load(_: object) -> None:
        from tcrowd_desktop.gui.workspace import load_code

        load_code()

    def load_icons(_: object) -> None:
        from tcrowd_desktop.gui.icons import icon

        icon("mdi6.table-large")

    def start() -> None:
        memory.create_qt_types()
        executor.submit(Job(load, load_icons))

    executor = SerialExecutor(window)
    QTimer.singleShot(_LOAD_AFTER_MS, executor, start)
    return executor


def run(path: Path | None) -> None:
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)  # the web engine is loaded later
    app = QApplication(sys.argv[:1])
    prepare(app)
    window = MainWindow()
    ErrorReporter(window).install()
    signal.signal(signal.SIGINT, lambda *_: window.close())
    window.show()
    if path:
        window.open_project(path)
    loading = load_ahead(window)
    app.exec()
    loading.close()
