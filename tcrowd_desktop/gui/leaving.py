"""Warnings before a project is left while people are working in it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMessageBox

from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.gui.missing_file import offer_before_leaving
from tcrowd_desktop.gui.sharing import SHARING
from tcrowd_desktop.gui.widgets.basics import ask_first

if TYPE_CHECKING:
    from tcrowd_desktop.gui.window import MainWindow

_KEPT = "What they have entered stays in their browsers until you share the project again."


def unless_unsaved(window: MainWindow, leave: Callable[[], object]) -> None:
    if offer_before_leaving(window, leave):
        return
    if warning := _unsaved(window):
        ask_first(window, "Answers are not saved", warning, "Leave anyway", leave)
    else:
        leave()


def close_project(window: MainWindow) -> None:
    project = window.workspace.session.project if window.workspace else None
    if project is None or project.is_missing or project not in SHARING.projects:
        unless_unsaved(window, window.leave_project)
        return

    def close_and_stop() -> None:
        window.leave_project()
        SHARING.stop(project)

    warning = _working(SHARING.working(project)) or "This project is shared, but nobody has its page open."
    box = ask_first(window, "Close project", f"{warning} {_unsaved(window)}", "Stop sharing", close_and_stop)
    box.addButton("Keep the links working", QMessageBox.ButtonRole.AcceptRole).clicked.connect(window.leave_project)


def may_quit(window: MainWindow) -> bool:
    """If not, the user is being asked, and the window closes once they agree."""
    if offer_before_leaving(window, window.close):
        return False

    def quit_anyway() -> None:
        window.leave_project()
        for project in SHARING.projects:
            SHARING.stop(project)
        window.close()

    names = sorted({name for project in SHARING.projects for name in SHARING.working(project)})
    if warning := f"{_working(names)} {_KEPT * bool(names)} {_unsaved(window)}".strip():
        ask_first(window, "Quit", warning, "Quit anyway", quit_anyway)
    return not warning


def _working(names: list[str]) -> str:
    return f"{', '.join(names)} {'is' if len(names) == 1 else 'are'} working through their link." if names else ""


def _unsaved(window: MainWindow) -> str:
    if window.workspace is None:
        return ""
    from tcrowd_desktop.gui.pages.answer import AnswerPage

    count = sum(view.unsaved for page in window.workspace.findChildren(AnswerPage) for view in page.views)
    return f"Answers on {counted(count, 'item')} on the Answer page are not saved, and would be lost." if count else ""
