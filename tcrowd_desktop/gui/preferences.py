"""What the window remembers between runs."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QSplitter, QWidget

_MOST_RECENT = 8


def recent_projects() -> list[Path]:
    stored = QSettings().value("recent", [], list)
    return [Path(path) for path in stored] if isinstance(stored, list) else []


def remember(path: Path) -> None:
    _keep([path, *(other for other in recent_projects() if other != path)][:_MOST_RECENT])


def forget(path: Path) -> None:
    _keep([other for other in recent_projects() if other != path])


def _keep(paths: list[Path]) -> None:
    QSettings().setValue("recent", [str(path) for path in paths])


def _last_pages() -> dict[str, str]:
    stored = QSettings().value("last_pages")
    return stored if isinstance(stored, dict) else {}


def last_page(project: Path) -> str:
    return _last_pages().get(str(project), "")


def remember_page(project: Path, title: str) -> None:
    recent = set(map(str, recent_projects()))
    pages = {path: page for path, page in _last_pages().items() if path in recent}
    QSettings().setValue("last_pages", pages | {str(project): title})


def follow_splitters(page: QWidget, name: str) -> None:
    """Put a page's splitters where they were last dragged."""
    for number, splitter in enumerate(page.findChildren(QSplitter)):
        key = f"splitters/{name}/{number}"
        if isinstance(state := QSettings().value(key), QByteArray):
            splitter.restoreState(state)
        splitter.splitterMoved.connect(lambda *_, key=key, moved=splitter: QSettings().setValue(key, moved.saveState()))
