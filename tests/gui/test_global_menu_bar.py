"""The global menu bar of macOS, simulated: a window without a menu bar keeps that of the previous window."""

import pytest
from PySide6.QtWidgets import QInputDialog, QMenuBar


def list_menu_actions(widget):
    return [entry for action in widget.actions() for entry in (action, *list_submenu_actions(action))]


def list_submenu_actions(action):
    return list_menu_actions(action.menu()) if action.menu() else []


@pytest.mark.slow
def test_worker_mode_has_none_of_the_operators_menus(project, show, window, monkeypatch):
    passwords = iter(["secret", "wrong", "secret", "", ""])
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: (next(passwords), True))
    page = show(project).show_page("Answer")
    original_actions = list_menu_actions(window.menuBar())
    assert {"Ctrl+O", "Ctrl+4"} <= {action.shortcut().toString() for action in original_actions}

    page.start_worker_mode()
    global_menu_bar = page.worker_mode.findChild(QMenuBar) or window.menuBar()
    assert list_menu_actions(global_menu_bar) == []
    assert not page.worker_mode.close()
    assert list_menu_actions(window.menuBar()) == []
    assert page.worker_mode.close()
    assert list_menu_actions(window.menuBar()) == original_actions

    page.start_worker_mode()
    assert page.worker_mode.close()
    assert list_menu_actions(window.menuBar()) == original_actions
