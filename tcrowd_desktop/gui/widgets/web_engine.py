"""The web engine, set up to reach nothing but one local address. Importing this module loads it."""

import json
import logging
import os
import sys
from functools import cache
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTemporaryDir, QTimer, QUrl, SignalInstance
from PySide6.QtGui import QDesktopServices
from PySide6.QtWebEngineCore import (
    QWebEngineDownloadRequest,
    QWebEnginePage,
    QWebEngineProfile,
    QWebEngineSettings,
)
from PySide6.QtWebEngineWidgets import QWebEngineView
from PySide6.QtWidgets import QWidget

from tcrowd_desktop.gui.widgets.basics import tell

_PREFIX = "tcrowd "
_RELOAD_MS = 1_000
_LINK_SCHEMES = ("http", "https", "mailto")

if sys.platform == "linux" and os.geteuid() == 0:
    os.environ.setdefault("QTWEBENGINE_DISABLE_SANDBOX", "1")  # the engine's sandbox refuses to run as root


class _Page(QWebEnginePage):
    def __init__(self, parent: QObject, address: str, told: SignalInstance) -> None:
        super().__init__(_profile(), parent)
        self._address, self._told = address, told
        self.newWindowRequested.connect(lambda request: _open_link(request.requestedUrl()))

    def acceptNavigationRequest(self, url: QUrl | str, kind: QWebEnginePage.NavigationType, is_main: bool) -> bool:
        return (
            QUrl(url).toString().startswith(f"{self._address}/")
            and kind != self.NavigationType.NavigationTypeBackForward
        )

    def javaScriptConfirm(self, origin: QUrl | str, message: str) -> bool:
        return True  # leaving a page; the window has asked about unsaved answers itself

    def javaScriptConsoleMessage(
        self, level: QWebEnginePage.JavaScriptConsoleMessageLevel, message: str, line: int, source: str
    ) -> None:
        if message.startswith(_PREFIX):
            self._told.emit(json.loads(message.removeprefix(_PREFIX)))
        else:
            logging.getLogger(__name__).warning("%s, line %s: %s", Path(source).name, line, message)


def make_view(parent: QWidget, address: str, told: SignalInstance) -> QWebEngineView:
    view = QWebEngineView(parent)
    view.setPage(_Page(view, address, told))
    view.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
    view.setAcceptDrops(False)  # a dropped file is the window's
    view.settings().setAttribute(QWebEngineSettings.WebAttribute.PlaybackRequiresUserGesture, False)
    view.renderProcessTerminated.connect(lambda: QTimer.singleShot(_RELOAD_MS, view, view.reload))
    return view


def start() -> bool:
    """Returns whether it had not been started yet."""
    is_first = not _profile.cache_info().currsize
    _profile()
    return is_first


@cache
def _profile() -> QWebEngineProfile:
    profile = QWebEngineProfile.defaultProfile()  # it keeps nothing on disk
    profile.downloadRequested.connect(_play_outside)
    return profile


def _open_link(url: QUrl) -> None:
    if url.scheme() in _LINK_SCHEMES:
        QDesktopServices.openUrl(url)


@cache
def _clips() -> QTemporaryDir:
    return QTemporaryDir()


def _play_outside(download: QWebEngineDownloadRequest) -> None:
    """The page offers a clip that the engine cannot play as a download. A copy keeps the file's name from workers."""

    def finished() -> None:
        path = Path(download.downloadDirectory(), download.downloadFileName())
        is_there = download.state() == download.DownloadState.DownloadCompleted
        if not (is_there and QDesktopServices.openUrl(QUrl.fromLocalFile(path))):
            why = (
                f"This computer has no program that plays {path.suffix} files." if is_there else "The file is missing."
            )
            if view := QWebEngineView.forPage(download.page()):
                tell(view, why)

    download.setDownloadDirectory(_clips().path())
    download.setDownloadFileName(f"clip-{download.id()}{Path(download.suggestedFileName()).suffix}")
    download.isFinishedChanged.connect(finished)
    download.accept()
