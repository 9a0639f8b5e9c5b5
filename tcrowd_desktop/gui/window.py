"""The main window: its menus, and opening and closing projects. It loads no numerical library until one opens."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QStackedWidget, QWidget

from tcrowd_desktop.gui import leaving, memory, theme
from tcrowd_desktop.gui.jobs import Job, SerialExecutor
from tcrowd_desktop.gui.preferences import recent_projects, remember
from tcrowd_desktop.gui.sharing import SHARING
from tcrowd_desktop.gui.start_screen import StartScreen
from tcrowd_desktop.gui.widgets.basics import button, literal, tell

if TYPE_CHECKING:
    from tcrowd_desktop.gui.workspace import Workspace
    from tcrowd_desktop.project.facade import Project

_TITLE = "T-Crowd Desktop"
_FILTER = "T-Crowd projects (*.tcrowd)"


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.workspace: Workspace | None = None
        self._status: QWidget | None = None
        self.opening = SerialExecutor(self)
        self.opening.refused.connect(self._refused)
        self.start = StartScreen(self.new_project, self.choose_project, self.open_demo)
        self.start.chosen.connect(self.open_project)
        self.opening.busy_changed.connect(self.start.show_busy)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.start)
        self.setCentralWidget(self._stack)
        self.setWindowTitle(_TITLE)
        self.setAcceptDrops(True)
        self.statusBar().setSizeGripEnabled(False)
        about = "Once the other program has closed the project, this lets you change it."
        self.reopen = button("Reopen to make changes", self._reopen, True, about)
        self.statusBar().addPermanentWidget(self.reopen)
        self._build_menus()
        self.resize(1280, 720)
        if isinstance(geometry := QSettings().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)

    def _build_menus(self) -> None:
        self.menus = {name: self.menuBar().addMenu(f"&{name}") for name in ("File", "Edit", "Project", "View", "Help")}
        file = self.menus["File"]
        file.addAction("&New project…", "Ctrl+N", lambda: self.new_project())
        self._like = file.addAction("New project &like this one…", self._new_like)
        file.addAction("&Open…", "Ctrl+O", self.choose_project)
        recent = file.addMenu("Open &recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        file.addAction("Try the &demo", lambda: self.open_demo("cards"))
        file.addAction("Try the &tickets demo", lambda: self.open_demo("tickets"))
        file.addSeparator()
        for menu in self.menus.values():
            menu.addSeparator().setObjectName("end")  # a project's own actions go before it
        self._close = file.addAction("&Close project", "Ctrl+W", lambda: leaving.close_project(self))
        file.addAction("&Quit", "Ctrl+Q", self.close)
        self._add_themes(self.menus["View"].addMenu("&Theme"))
        self.menus["Help"].addAction("&Keyboard shortcuts", "Ctrl+/", self.show_shortcuts)
        if sys.platform == "linux":
            self.menus["Help"].addAction("Add to the applications &menu", self._add_launcher)
        self.menus["Help"].addAction("&About T-Crowd Desktop", self.show_about)
        self._update_menus()

    def _add_themes(self, menu: QMenu) -> None:
        self.themes = QActionGroup(self)
        for name, text in theme.CHOICES.items():
            action = self.themes.addAction(menu.addAction(text, partial(theme.choose, name)))
            action.setCheckable(True)
            action.setChecked(name == theme.choice())

    def show_shortcuts(self) -> None:
        from tcrowd_desktop.gui.dialogs.help import ShortcutList

        ShortcutList(self, self.menus.values()).show()

    def show_about(self) -> None:
        from tcrowd_desktop.gui.dialogs.help import show_about

        show_about(self)

    def _add_launcher(self) -> None:
        from tcrowd_desktop.gui.desktop_entry import install

        self.opening.submit(Job(lambda _: install(), lambda _: self._notify("Added to the applications menu")))

    def _update_menus(self) -> None:
        for action in (self._close, self._like):
            action.setEnabled(self.workspace is not None)
        self.reopen.setVisible(bool(self.workspace and self.workspace.session.project.read_only_reason))
        for menu in self.menus.values():
            menu.menuAction().setVisible(len(menu.actions()) > 1)

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in recent_projects():
            menu.addAction(literal(str(path)), partial(self.open_project, path))
        if menu.isEmpty():
            menu.addAction("No recent projects").setEnabled(False)

    def new_project(self, files: Sequence[Path] = (), like: Project | None = None) -> None:
        """Ask where, and go on to import `files`. It can start with the questions and the team of another project."""
        folder = like.path.parent if like else Path.home()
        suggested = files[0].with_suffix(".tcrowd") if files else folder / "Untitled.tcrowd"
        options = QFileDialog.Option.DontConfirmOverwrite  # an existing project is refused, never replaced
        name, _ = QFileDialog.getSaveFileName(self, "New project", str(suggested), _FILTER, options=options)
        if name:
            path = Path(name if name.endswith(".tcrowd") else f"{name}.tcrowd")
            self._open(partial(_new_project, path, like), files)

    def _new_like(self) -> None:
        if self.workspace:
            self.new_project(like=self.workspace.session.project)

    def choose_project(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, "Open project", "", _FILTER)
        if name:
            self.open_project(Path(name))

    def open_project(self, path: Path) -> None:
        if not (self.workspace and self.workspace.session.project.path == path.absolute()):
            self._open(partial(_project_at, path))

    def _reopen(self) -> None:
        if self.workspace:
            path = self.workspace.session.project.path
            self.close_project()
            self.open_project(path)

    def open_demo(self, name: str = "cards") -> None:
        self._open(partial(_demo, name))

    def _open(self, make: Callable[[], Project], files: Sequence[Path] = ()) -> None:
        def work(_: object) -> Project:
            from tcrowd_desktop.gui.workspace import load_code

            load_code()
            project = make()
            try:
                project.snapshot()
            except BaseException:
                project.close()
                raise
            return project

        def start() -> None:
            memory.create_qt_types()
            self.statusBar().showMessage("Opening…")
            self.opening.submit(Job(work, lambda project: self.show_project(project, files), self._not_opened))

        leaving.unless_unsaved(self, start)

    def _not_opened(self, error: Exception) -> None:
        from tcrowd_desktop.gui.dialogs.backups import offer_recovery

        self.statusBar().clearMessage()
        offer_recovery(self, self.opening, error, self.open_project)

    def show_project(self, project: Project, files: Sequence[Path] = ()) -> None:
        from tcrowd_desktop.gui.activity import InferenceStatus
        from tcrowd_desktop.gui.workspace import Workspace

        self.leave_project()
        self.workspace = workspace = Workspace(project, self.menus)
        self._stack.setCurrentIndex(self._stack.addWidget(workspace))
        workspace.sidebar.setFocus()
        self._status = InferenceStatus(workspace.session)
        self.statusBar().clearMessage()
        self.statusBar().addPermanentWidget(self._status)
        workspace.session.notice.connect(self._notify)
        workspace.session.next_project_wanted.connect(self._new_like)
        self.setWindowTitle(f"{project.path.stem} – {_TITLE}")
        self._update_menus()
        remember(project.path)
        if files:
            workspace.files_dropped.emit(list(files))

    def leave_project(self) -> None:
        """It closes in the background, since that makes a backup."""
        self.close_project(wait=False)

    def close_project(self, wait: bool = True) -> None:
        if self.workspace and self._status:
            self._stack.removeWidget(self.workspace)
            self.workspace.shut(gradually=not wait)
            project = self.workspace.session.project
            if project in SHARING.projects:
                SHARING.keep(project)
            elif wait:
                project.close()
            else:
                self.opening.submit(Job(lambda _: project.close()))
            self.statusBar().removeWidget(self._status)
            self._status.deleteLater()
            self.workspace = self._status = None
            self.statusBar().clearMessage()
            self.start.refresh()
            self.setWindowTitle(_TITLE)
            self._update_menus()

    def _notify(self, message: str) -> None:
        self.statusBar().showMessage(message, 8000)

    def _refused(self, message: str) -> None:
        self.statusBar().clearMessage()
        tell(self, message)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths[0].suffix == ".tcrowd":
            self.open_project(paths[0])
        elif self.workspace:
            self.workspace.files_dropped.emit(paths)
        else:
            self.new_project(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not leaving.may_quit(self):
            event.ignore()
            return
        QSettings().setValue("geometry", self.saveGeometry())
        self.opening.close(finish=True)
        self.close_project()
        for project in SHARING.projects:
            SHARING.stop(project)
        super().closeEvent(event)


def _project_at(path: Path) -> Project:
    from tcrowd_desktop.project.facade import Project

    return SHARING.take_back(path) or Project(path)


def _new_project(path: Path, like: Project | None) -> Project:
    from tcrowd_desktop.project.facade import Project

    return Project.create(path, like)


def _demo(name: str) -> Project:
    from tcrowd_desktop.project.demo import create_demo

    return create_demo(name=name)
