"""A page of `resources/web` inside the window. The web engine is loaded when the first one is needed."""

import sys
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QAction, QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QSizePolicy, QWidget

from tcrowd_desktop.gui import theme
from tcrowd_desktop.gui.launch import engine_problem
from tcrowd_desktop.gui.widgets.basics import Text, clear, column
from tcrowd_desktop.web.access import Access
from tcrowd_desktop.web.server import Server

if TYPE_CHECKING:
    from PySide6.QtWebEngineWidgets import QWebEngineView

_ENGINE = "tcrowd_desktop.gui.widgets.web_engine"
_THREADS = 4


class WebView(QWidget):
    """It has a server of its own, on this computer only, where no worker's link works."""

    told = Signal(object)  # what the page's script has to say, as JSON values

    def __init__(self, name: str) -> None:
        super().__init__()
        self.access = Access()
        self.view: QWebEngineView | None = None
        self._server: Server | None = None
        self._page: tuple[str, tuple[str, ...]] = ("", ())
        self._starter = QTimer(self, singleShot=True, interval=5)
        self._starter.timeout.connect(self._start_engine)
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(240, 160)
        self._layout = column()
        self._layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(self._layout)

    def load(self, path: str, *flags: str) -> None:
        self._page = path, flags
        self._open_page() if self.view else self._starter.start()

    def _start_engine(self) -> None:
        """One step in each turn of the event loop: together they would stall the window."""
        is_imported = _ENGINE in sys.modules
        try:
            engine = import_module(_ENGINE)
        except ImportError as error:
            clear(self._layout)
            self._layout.addWidget(Text(engine_problem(error), "error", wrap=True))
            return
        self._open_page() if is_imported and not engine.start() else self._starter.start()

    def _open_page(self) -> None:
        path, flags = self._page
        if self.view is None or self._server is None:
            from tcrowd_desktop.gui.widgets.web_engine import make_view

            self._server = Server(self.access, port=0, threads=_THREADS)
            self.destroyed.connect(partial(Server.stop, self._server))
            # Without a native window of its own, Qt would close the whole window and open it anew for the engine.
            self.setAttribute(Qt.WidgetAttribute.WA_DontCreateNativeAncestors)
            self.setAttribute(Qt.WidgetAttribute.WA_NativeWindow)
            self.view = make_view(self, self._server.address, self.told)
            self._layout.addWidget(self.view)
            had_focus = self.hasFocus()
            self.setFocusProxy(self.view)
            if had_focus:
                self.setFocus()
        self.view.page().setBackgroundColor(QColor(theme.colours().window))
        self.view.load(QUrl(f"{self._server.address}{path}?{'&'.join([f'theme={_shade()}', *flags])}"))

    def run(self, script: str) -> None:
        if self.view:
            self.view.page().runJavaScript(script)

    def stop(self) -> None:
        """Call it before closing a project that the page answers in."""
        if self._server:
            self._server.stop()

    def event(self, event: QEvent) -> bool:
        """The page gets Undo and Redo before the window's menu does, for an edit that is under way, and the key
        that plays a sound."""
        is_offer = event.type() == QEvent.Type.ShortcutOverride
        if is_offer and isinstance(event, QKeyEvent) and (_undoes(event) or _plays(event)):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The engine passes on the keys that the page did not use."""
        actions = self.window().findChildren(QAction) if _undoes(event) else []
        keys = QKeySequence(event.keyCombination())
        if action := next((each for each in actions if each.isEnabled() and keys in each.shortcuts()), None):
            action.trigger()
        else:
            super().keyPressEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self.run(f"document.documentElement.dataset.theme = '{_shade()}'")


def _undoes(event: QKeyEvent) -> bool:
    return event.matches(QKeySequence.StandardKey.Undo) or event.matches(QKeySequence.StandardKey.Redo)


def _plays(event: QKeyEvent) -> bool:
    return event.key() == Qt.Key.Key_P and event.modifiers() == Qt.KeyboardModifier.AltModifier


def _shade() -> str:
    return "dark" if theme.colours() is theme.DARK else "light"
