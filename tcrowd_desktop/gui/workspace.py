"""An open project's sidebar and pages."""

import pkgutil
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from types import ModuleType
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from tcrowd_desktop.gui import memory, menus, pages, preferences
from tcrowd_desktop.gui.activity import ProgressDialog
from tcrowd_desktop.gui.page import Page
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.sidebar import Sidebar
from tcrowd_desktop.gui.widgets.basics import Text, column, row, tell
from tcrowd_desktop.project.facade import Project
from tcrowd_desktop.project.process import exempt_from_collection

_PAUSE_MS = 5


def _modules(package: ModuleType) -> Iterator[ModuleType]:
    return (import_module(f"{package.__name__}.{found.name}") for found in pkgutil.iter_modules(package.__path__))


@cache
def load_code() -> None:
    """Import every page and menu. It takes a second or two, so the window has it done in the background."""
    for package in (pages, menus):
        for _ in _modules(package):
            exempt_from_collection()


class Workspace(QWidget):
    files_dropped = Signal(object)  # a list of paths
    closing = Signal()  # the project is still open

    def __init__(self, project: Project, menu_bar: dict[str, QMenu]) -> None:
        super().__init__()
        self._menus = menu_bar
        self._classes: dict[str, type[Page]] = {module.PAGE.title: module.PAGE for module in _modules(pages)}
        self._pages: dict[str, Page] = {}
        self.sidebar, self.stack = Sidebar(list(self._classes.values())), QStackedWidget()
        self.banner = Text("", "banner", wrap=True)
        self.session = Session(project, self)
        self._right = column(self.banner, self.stack)
        self.setLayout(layout := row(self.sidebar, self._right))
        self._right.setStretch(1, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)

        ProgressDialog(self, self.session.verbs)
        self.session.refused.connect(self._refused)
        self.session.navigate.connect(self._navigate)
        self.session.changed.connect(self._show_banner)
        self._show_banner()
        self.sidebar.opened.connect(self._open)
        self.sidebar.entered.connect(self._enter)
        keys = {entry.titles[0]: f"Ctrl+{number}" for number, entry in enumerate(self.sidebar.entries[:9], 1)}
        for title in self.titles:
            self.add_action("View", title, partial(self.show_page, title), keys.get(title, ""))
        self.add_action("View", "&Next page", partial(self._turn, 1), "Ctrl+PgDown")
        self.add_action("View", "&Previous page", partial(self._turn, -1), "Ctrl+PgUp")
        for module in _modules(menus):
            module.install(self)
        last = preferences.last_page(project.path)
        self.show_page(last if last in self.titles else self.titles[0])

    @property
    def titles(self) -> list[str]:
        return [title for entry in self.sidebar.entries for title in entry.titles]

    def add_action(self, menu: str, text: str, run: Callable[[], object], shortcut: str = "") -> QAction:
        """`menu` is File, Edit, Project, View or Help. The action goes when the project closes."""
        action = QAction(text, self)
        action.setShortcut(shortcut)
        action.triggered.connect(lambda: run())
        end = next(each for each in self._menus[menu].actions() if each.objectName() == "end")
        self._menus[menu].insertAction(end, action)
        return action

    def add_bar(self, bar: QWidget) -> None:
        """Above the pages."""
        self._right.insertWidget(self._right.indexOf(self.stack), bar)

    def show_page(self, title: str) -> Any:
        """Returns the page."""
        self.sidebar.choose(title)
        return self._pages[title]

    def shut(self, gradually: bool = False) -> None:
        """The project stays open. Taking down many pages at once would stall a window that stays."""
        preferences.remember_page(self.session.project.path, self.sidebar.title)
        self.closing.emit()
        self.session.close()
        for menu in self._menus.values():
            for action in menu.actions():
                if action.parent() is self:
                    menu.removeAction(action)
        memory.collect_after(self)
        self._delete_a_page() if gradually else self.deleteLater()

    def _delete_a_page(self) -> None:
        if self._pages:
            self._pages.popitem()[1].deleteLater()
            QTimer.singleShot(_PAUSE_MS, self, self._delete_a_page)
        else:
            self.deleteLater()

    def _open(self, title: str) -> None:
        if title not in self._pages:
            self._pages[title] = self._classes[title](self.session)
            self._pages[title].link_to(self.sidebar.entry_of(title).titles)
            self.stack.addWidget(self._pages[title])
            preferences.follow_splitters(self._pages[title], title)
        self.stack.setCurrentWidget(self._pages[title])

    def _enter(self) -> None:
        self._pages[self.sidebar.title].take_focus()

    def _navigate(self, title: str, selection: dict[str, Any]) -> None:
        self.show_page(title).select(**selection)

    def _refused(self, message: str) -> None:
        tell(self, message)

    def _turn(self, step: int) -> None:
        titles = self.titles
        self.show_page(titles[(titles.index(self.sidebar.title) + step) % len(titles)])

    def _show_banner(self) -> None:
        reason = self.session.project.read_only_reason
        self.banner.setText(f"Read-only. {reason}")
        self.banner.setVisible(bool(reason))
