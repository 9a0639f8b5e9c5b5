"""Driving a page inside the window."""

import json

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

PATIENCE = 20_000


class Web:
    def __init__(self, qtbot, widget):
        self.qtbot, self.widget = qtbot, widget
        qtbot.waitUntil(lambda: widget.view is not None, timeout=PATIENCE)

    def js(self, expression):
        results = []
        script = f"(() => {{ try {{ return JSON.stringify({expression}) }} catch {{}} }})()"
        self.widget.view.page().runJavaScript(script, 0, results.append)
        self.qtbot.waitUntil(lambda: bool(results), timeout=PATIENCE)
        return json.loads(results[0] or "null")

    def until(self, expression):
        self.qtbot.waitUntil(lambda: bool(self.js(f"Boolean({expression})")), timeout=PATIENCE)

    def text(self, selector="body"):
        return self.js(f"document.querySelector({selector!r}).innerText") or ""

    def shows(self, text, selector="body"):
        self.qtbot.waitUntil(lambda: text in self.text(selector), timeout=PATIENCE)

    def type(self, text, modifier=Qt.KeyboardModifier.NoModifier):
        """A line break is Enter."""
        self.widget.setFocus()
        self.until("document.hasFocus()")
        for key in text:
            QTest.keyClick(self.widget.view.focusProxy(), Qt.Key.Key_Return if key == "\n" else key, modifier)
