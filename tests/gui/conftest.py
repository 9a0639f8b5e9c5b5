import gc

import pytest
from PySide6.QtCore import QEvent, QSettings

from tcrowd_desktop.gui.application import prepare
from tcrowd_desktop.gui.window import MainWindow
from tcrowd_desktop.project.demo import create_demo
from tests.gui.driving import Operator


def keep_settings_in(folder):
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))


@pytest.fixture(scope="session")
def app(qapp, tmp_path_factory):
    keep_settings_in(tmp_path_factory.mktemp("settings"))
    prepare(qapp)
    return qapp


@pytest.fixture
def window(app, qtbot, tmp_path):
    keep_settings_in(tmp_path / "settings")
    window = MainWindow()
    window.show()
    window.activateWindow()
    yield window
    window.close()
    window.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)


@pytest.fixture
def settle(window, qtbot):
    """Wait until no background work is left."""

    def idle():
        qtbot.wait(5)
        return not window.opening.current and not (window.workspace and window.workspace.session.busy)

    return lambda: qtbot.waitUntil(lambda: idle() and idle(), timeout=120_000)


@pytest.fixture
def show(window, settle):
    """Open a project in the window; returns the workspace."""

    def show(project):
        window.show_project(project)
        settle()
        return window.workspace

    return show


@pytest.fixture
def demo(show, tmp_path):
    return show(create_demo(tmp_path / "demo"))


@pytest.fixture
def operator(window):
    return Operator(window)
