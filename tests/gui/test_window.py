import configparser
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QSplitter

from tcrowd_desktop import Project
from tcrowd_desktop.cli import main
from tcrowd_desktop.gui import errors, theme
from tcrowd_desktop.gui.dialogs.help import ShortcutList
from tcrowd_desktop.gui.icons import icon
from tcrowd_desktop.gui.widgets.plot import Plot


def test_the_start_screen_loads_no_numerical_library(tmp_path):
    script = """
import sys
from tcrowd_desktop.gui.application import MainWindow, QApplication, prepare
prepare(app := QApplication([]))
MainWindow().grab()
print({"numpy", "pandas", "pyqtgraph", "qtawesome"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_chosen_theme_repaints_pages_and_icons_and_is_remembered(project, show, window, settle, monkeypatch):
    page, refreshed, square = show(project).stack.currentWidget(), [], icon("mdi6.square")
    monkeypatch.setattr(page, "refresh", lambda: refreshed.append(theme.colours()))
    page.body.addWidget(plot := Plot("x", "y"))
    plot.line([0, 1], [0, 1], series=1)
    plot.area([0, 1], [0, 0], [1, 1])
    system, _, dark = window.themes.actions()
    try:
        dark.trigger()
        settle()
        assert refreshed == [theme.DARK]
        assert square.pixmap(32).toImage().pixelColor(16, 16).name() == theme.DARK.accent
        assert plot.axes.listDataItems()[0].opts["pen"].color().name() == theme.DARK.series[1]
        assert theme.choice() == "dark"
    finally:
        system.trigger()


def test_the_last_page_and_its_splitter_come_back(project, show, window, settle):
    splitter = show(project).show_page("Hand out").findChild(QSplitter)
    settle()
    splitter.moveSplitter(500, 1)
    sizes = splitter.sizes()
    window.close_project()
    window.start.recent.itemClicked.emit(window.start.recent.item(0))
    settle()
    page = window.workspace.stack.currentWidget()
    assert page.title == "Hand out"
    assert page.findChild(QSplitter).sizes() == pytest.approx(sizes, abs=20)


def test_the_sidebar_fits_and_no_two_actions_share_a_shortcut(project, show, window):
    assert show(project).sidebar.verticalScrollBar().maximum() == 0
    window.show_shortcuts()
    groups = window.findChild(ShortcutList).groups
    keys = [key for menu in window.menus for _, key in groups[menu]]
    assert len(keys) == len(set(keys))
    assert ("New project", "Ctrl+N") in groups["File"]


def test_a_banner_says_why_a_project_is_read_only(project, show, monkeypatch):
    monkeypatch.setattr(Project, "read_only_reason", "<b>Ann</b> has this project open.")
    banner = show(project).banner
    assert banner.isVisible()
    assert project.read_only_reason in banner.text()


def test_an_unexpected_error_is_shown_once_and_logged_and_work_goes_on(project, show, window, settle, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    errors.ErrorReporter(window).install()
    session = show(project).session

    def faulty(_):
        with project.change("Half a change"):
            project.add_worker("dee")
            raise KeyError("<b>oops</b>")

    session.act(faulty)
    session.act(faulty)
    session.act(lambda _: project.add_worker("eve"))
    settle()
    (box,) = window.findChildren(QMessageBox)
    assert "KeyError: '<b>oops</b>'" in box.detailedText()
    assert errors.log_path().read_text().count("KeyError: ") == 1
    assert session.snapshot.worker_names.tolist() == ["ann", "bob", "cy", "eve"]


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are Linux's")
def test_the_desktop_entry_starts_this_installation_and_can_be_removed(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/my tools/100%/python")
    assert main(["launcher"]) == 0
    entry, path = configparser.RawConfigParser(), tmp_path / "home/applications/tcrowd.desktop"
    entry.read(path)
    assert entry["Desktop Entry"]["Exec"] == '"/my tools/100%%/python" -P -m tcrowd_desktop %f'
    assert (tmp_path / "home/icons/hicolor/scalable/apps/tcrowd.svg").exists()
    assert main(["launcher", "--remove"]) == 0
    assert not path.exists()


def test_arrow_keys_pass_through_every_page_and_enter_goes_into_one(project, show, window, settle, qtbot):
    project.submit("ann", "pet0", {"kind": "cat"})
    project.hand_out("bob", 4)
    workspace = show(project)

    def press(key):
        qtbot.keyClick(window.focusWidget(), key)
        settle()
        return workspace.stack.currentWidget()

    seen = ["Overview"]
    for entry in workspace.sidebar.entries[1:]:
        for key in (Qt.Key.Key_Down, *[Qt.Key.Key_Right] * (len(entry.titles) - 1)):
            seen.append((page := press(key)).title)
            if page.title in ("Review", "Tasks"):
                press(Qt.Key.Key_Return)
                assert page.isAncestorOf(window.focusWidget())
                workspace.sidebar.setFocus()
    assert seen == workspace.titles
