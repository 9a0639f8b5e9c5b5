from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMainWindow

from tcrowd_desktop.gui.widgets.item_panel import ItemPanel
from tests.gui.web import Web


def test_undo_takes_back_an_edit_of_boxes_before_it_reaches_the_project(demo, qtbot):
    window, panel, undone = QMainWindow(), ItemPanel(demo.session, verb="Decide"), []
    qtbot.addWidget(window)
    window.menuBar().addMenu("Edit").addAction("Undo", QKeySequence.StandardKey.Undo, lambda: undone.append(1))
    window.setCentralWidget(panel)
    window.resize(1000, 700)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    panel.show_item("card-001", "stickers")
    web, kept = Web(qtbot, panel), "document.querySelectorAll('.boxes-list .kept').length"
    web.until("document.querySelector('.badge.reject')")
    count = web.js(kept)
    web.js("document.querySelector('.boxes-list .kept > button + button').click()")
    web.until(f"{kept} === {count - 1}")

    web.type("z", Qt.KeyboardModifier.ControlModifier)
    qtbot.waitUntil(lambda: bool(undone) or web.js(kept) == count)
    assert not undone
    web.type("z", Qt.KeyboardModifier.ControlModifier)
    qtbot.waitUntil(lambda: undone == [1])
