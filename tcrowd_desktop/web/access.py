"""What each secret in an address gives access to."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tcrowd_desktop.project.facade import Project
from tcrowd_desktop.web.site import Site

_WORKING_SECONDS = 120  # an open page asks every ten seconds, and one in a background tab every minute


@dataclass(frozen=True)
class Visitor:
    site: Site
    worker: str
    is_local: bool = False  # in the operator's window, which may show media from any folder
    is_operator: bool = False  # only looking, so far: that neither fills a queue nor counts as reading


class Access:
    """Workers' links lead to the shared projects. The window gets secrets of its own, which last while it runs."""

    def __init__(self, *shared: Project) -> None:
        self._sites: dict[Project, Site] = {}
        self._local: dict[str, Visitor] = {}
        self._files: dict[Path, str] = {}
        self._last_seen: dict[tuple[Site, str], float] = {}
        self._requests: list[Site] = []  # under way
        self._changed = threading.Condition()
        for project in shared:
            self.share(project)

    @property
    def projects(self) -> list[Project]:
        return list(self._sites)

    def share(self, project: Project) -> None:
        project.require_writable()
        self._sites.setdefault(project, Site(project, "browser"))

    def withdraw(self, project: Project) -> None:
        """Returns once no request uses the project."""
        with self._changed:
            site = self._sites.pop(project, None)
            self._changed.wait_for(lambda: site not in self._requests)

    def working(self, project: Project) -> list[str]:
        """Who has their page open."""
        site, since = self._sites.get(project), time.monotonic() - _WORKING_SECONDS
        return sorted(name for (at, name), seen in self._last_seen.copy().items() if at is site and seen > since)

    def admit(self, project: Project, worker: str, is_operator: bool) -> str:
        """A secret for answering as this worker in the window. It replaces the one before."""
        token = secrets.token_hex(16)
        self._local = {token: Visitor(Site(project, "window"), worker, True, is_operator)}
        return token

    def file_url(self, path: Path) -> str:
        return f"/files/{self._files.setdefault(path, secrets.token_hex(16))}"

    def file(self, token: str) -> Path | None:
        return next((path for path, known in self._files.copy().items() if known == token), None)

    @contextmanager
    def visitor(self, token: str) -> Iterator[Visitor | None]:
        with self._changed:
            sites = list(self._sites.values())
            self._requests += sites
        try:
            owners = (Visitor(site, name) for site in sites if (name := site.project.link_owner(token)))
            found = self._local.get(token) or next(owners, None)
            if found:
                self._last_seen[found.site, found.worker] = time.monotonic()
            yield found
        finally:
            with self._changed:
                for site in sites:
                    self._requests.remove(site)
                self._changed.notify_all()
