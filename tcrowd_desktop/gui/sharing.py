"""The application's one server for workers' links. A shared project stays open while the operator is in another."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tcrowd_desktop.project.facade import Project
    from tcrowd_desktop.web.server import Server


class Sharing:
    def __init__(self) -> None:
        self.server: Server | None = None
        self._background: dict[Project, ExitStack] = {}  # each with its refitting

    @property
    def projects(self) -> list[Project]:
        return self.server.access.projects if self.server else []

    def working(self, project: Project) -> list[str]:
        return self.server.access.working(project) if self.server else []

    def start(self, project: Project, host: str, port: int) -> None:
        """If the address is new, all shared projects move to it. One that cannot be used changes nothing."""
        from tcrowd_desktop.web.server import Server

        old = self.server
        project.require_writable()
        if old is None or (old.host, old.port) != (host, port):
            self.server = Server(old.access if old else project, host, port)
            if old:
                old.stop()
        if self.server:
            self.server.access.share(project)

    def stop(self, project: Project) -> None:
        """A project in the background is closed too."""
        if server := self.server:
            if server.access.projects == [project]:
                self.server = None
                server.stop()
            server.access.withdraw(project)
        if self.take_back(project.path):
            project.close()

    def keep(self, project: Project) -> None:
        """Take over a shared project that the window leaves."""
        from tcrowd_desktop.project.refitting import refitting

        self._background[project] = stack = ExitStack()
        stack.enter_context(refitting(project))

    def take_back(self, path: Path) -> Project | None:
        for project in list(self._background):
            if project.path.resolve() == path.resolve():
                self._background.pop(project).close()
                return project
        return None


SHARING = Sharing()
