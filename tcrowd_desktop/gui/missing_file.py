"""Saving a project elsewhere once its file has been deleted or moved."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QMessageBox

from tcrowd_desktop.gui.jobs import Job
from tcrowd_desktop.gui.sharing import SHARING
from tcrowd_desktop.gui.widgets.basics import ask_first, tell

if TYPE_CHECKING:
    from tcrowd_desktop.gui.window import MainWindow

MISSING = "This project's file has been deleted or moved, so no change can be saved."


def offer_before_leaving(window: MainWindow, leave: Callable[[], object]) -> bool:
    """Whether the user is being asked. If so, `leave` is called once the project is closed."""
    if window.workspace is None or not window.workspace.session.project.is_missing:
        return False

    def close_unsaved() -> None:
        _close(window)
        leave()

    text = f"{MISSING} All of its work is still here until it is closed."
    box = ask_first(
        window, "The file is gone", text, "Save elsewhere…", lambda: save_elsewhere(window, lambda _: leave())
    )
    box.addButton("Close without saving", QMessageBox.ButtonRole.DestructiveRole).clicked.connect(close_unsaved)
    return True


def save_elsewhere(window: MainWindow, then: Callable[[Path], object]) -> None:
    """Ask where, save, close the project, and call `then` with the new file."""
    if window.workspace is None:
        return
    project = window.workspace.session.project
    suggested = project.path if project.path.parent.is_dir() else Path.home() / project.path.name
    options = QFileDialog.Option.DontConfirmOverwrite  # an existing file is refused, never replaced
    name, _ = QFileDialog.getSaveFileName(window, "Save the project", str(suggested), "*.tcrowd", options=options)

    def saved(path: Path) -> None:
        _close(window)
        then(path)

    if name:
        path = name if name.endswith(".tcrowd") else f"{name}.tcrowd"
        window.opening.submit(Job(lambda _: project.save_copy(path), saved, lambda error: tell(window, str(error))))


def _close(window: MainWindow) -> None:
    project = window.workspace.session.project if window.workspace else None
    window.close_project()
    if project is not None and project in SHARING.projects:
        SHARING.stop(project)
