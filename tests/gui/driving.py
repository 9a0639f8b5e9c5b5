"""An operator at the window, who uses only what its pages offer."""

import time

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QDialog

PATIENCE = 30


class Operator:
    def __init__(self, window):
        self.window = window

    @property
    def project(self):
        return self.window.workspace.session.project

    @property
    def page(self):
        return self.window.workspace.stack.currentWidget()

    @property
    def dialog(self):
        """The topmost one."""
        shown = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        return shown[-1] if shown else None

    def pause(self, milliseconds=5):
        QTimer.singleShot(milliseconds, (loop := QEventLoop()).quit)
        loop.exec()

    def wait(self, until):
        end = time.monotonic() + PATIENCE
        while not until():
            assert time.monotonic() < end, "the window did not get there"
            self.pause()

    def settle(self):
        def idle():
            self.pause()
            return not self.window.opening.current and not (
                self.window.workspace and self.window.workspace.session.busy
            )

        self.wait(lambda: idle() and idle())

    def visit(self, title):
        page = self.window.workspace.show_page(title)
        self.settle()
        return page

    def offered(self, root=None):
        """The buttons that can be pressed, by their texts."""
        found = (root or self.dialog or self.page).findChildren(QAbstractButton)
        return {each.text().replace("&", ""): each for each in found if each.isVisible() and each.isEnabled()}

    def press(self, text):
        """Returns the dialog that it opens."""
        self.offered()[text].click()
        self.settle()
        return self.dialog

    def save(self):
        """The topmost dialog, which must then close."""
        self.dialog.ok.click()
        self.settle()
        assert self.dialog is None, self.dialog.problem.text()

    def menu(self, name, text):
        return self._trigger(self.window.menus[name], text)

    def act(self, text):
        """One of the actions on the page's selection."""
        menu = self.offered()["Actions"].menu()
        menu.aboutToShow.emit()
        return self._trigger(menu, text)

    def _trigger(self, menu, text):
        next(each for each in menu.actions() if each.text().replace("&", "").startswith(text)).trigger()
        self.settle()
        return self.dialog

    def js(self, panel, expression):
        results = []
        self.wait(lambda: panel.view is not None)
        panel.view.page().runJavaScript(f"(() => {{ try {{ return {expression} }} catch {{}} }})()", 0, results.append)
        self.wait(lambda: results)
        return results[0]

    def read(self, panel, item):
        """The text of an item panel, once it shows this item."""
        self.settle()
        self.wait(lambda: panel.is_current and panel.item == item)
        return self.js(panel, "document.body.innerText")

    def type(self, panel, text):
        """A line break is Enter."""
        self.window.activateWindow()
        panel.setFocus()
        self.wait(lambda: self.js(panel, "document.hasFocus()"))
        for key in text:
            QTest.keyClick(panel.view.focusProxy(), Qt.Key.Key_Return if key == "\n" else key)


def cells(table):
    """A table's rows as they are shown, each by its columns' titles."""
    return [{each.title: each.text_of(row) for each in table.source.columns} for row in table.source.rows.tolist()]
