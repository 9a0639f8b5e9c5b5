"""Items' texts and thumbnails, read in the background as rows come into view."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QImage

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Content
from tcrowd_desktop.domain.layout import MEDIA_TYPES
from tcrowd_desktop.domain.pictures import load_thumbnail
from tcrowd_desktop.gui.jobs import Job
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.project.facade import Project

THUMBNAIL = 256  # pixels along the longer side
_LONGEST_TEXT = 400
_MOST_KEPT = 600
_AT_ONCE = 12


@dataclass(frozen=True)
class Preview:
    text: str = ""
    picture: QImage | None = None
    content: Content = field(default_factory=dict)


class Previews(QObject):
    loaded = Signal()  # views should repaint

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._executor = session, session.executor()
        self._kept: dict[str, Preview] = {}
        self.has_texts = self.has_pictures = False  # among those read so far
        self._wanted: dict[str, None] = {}
        self._version = self._current_version()
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._load)
        session.changed.connect(self._forget_if_changed)

    def of(self, key: str) -> Preview:
        """Empty until it has been read."""
        if key not in self._kept:
            self._wanted[key] = None
            self._timer.start()
        return self._kept.get(key, Preview())

    def _current_version(self) -> object:
        return self._session.snapshot.epoch, self._session.snapshot.fields

    def _forget_if_changed(self) -> None:
        if self._version != self._current_version():
            self._version, self._kept = self._current_version(), {}
            self.loaded.emit()

    def _load(self) -> None:
        if self._wanted and not self._executor.current:
            keys = list(self._wanted)[-_AT_ONCE:]
            self._wanted = {}  # rows that are still in view ask again when they are repainted
            project, keep = self._session.project, partial(self._keep, self._version)
            self._executor.submit(Job(lambda _: {key: _read(project, key) for key in keys}, keep))

    def _keep(self, version: object, found: dict[str, Preview]) -> None:
        self.has_texts |= any(each.text for each in found.values())
        self.has_pictures |= any(each.picture is not None for each in found.values())
        if version == self._version:
            self._kept = dict([*self._kept.items(), *found.items()][-_MOST_KEPT:])
        self.loaded.emit()


def _read(project: Project, key: str) -> Preview:
    """Of the fields that workers see."""
    try:
        item = project.item(key)
    except InputError:  # it has just been removed
        return Preview()
    fields = item.shown_fields()
    texts = [item.fields[each.name][:_LONGEST_TEXT] for each in fields if each.type not in MEDIA_TYPES]
    path = next((item.media_path(each.name) for each in fields if each.type == "image"), None)
    return Preview(" ".join(" · ".join(texts).split())[:_LONGEST_TEXT], _thumbnail(path) if path else None, item.fields)


def _thumbnail(path: Path) -> QImage:
    """A null image if it cannot be read."""
    if (thumbnail := load_thumbnail(path, (THUMBNAIL, THUMBNAIL))) is None:
        return QImage()
    pixels = thumbnail.tobytes()
    image = QImage(pixels, thumbnail.width, thumbnail.height, QImage.Format.Format_RGBA8888).copy()
    return image.scaled(THUMBNAIL, THUMBNAIL, Qt.AspectRatioMode.KeepAspectRatio)  # enlarges a small picture
