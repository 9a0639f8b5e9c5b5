from pathlib import Path

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QInputDialog, QMessageBox

from tcrowd_desktop import Question
from tcrowd_desktop.gui.dialogs.layout import LayoutDialog
from tcrowd_desktop.gui.widgets.item_panel import ItemPanel
from tcrowd_desktop.web.app import make_app
from tests.gui.web import PATIENCE, Web


def give(project, worker, items, questions=("kind", "age")):
    project.reserve(worker, pd.DataFrame([(i, q) for i in items for q in questions], columns=["item", "question"]))


@pytest.fixture
def sit(project, show, qtbot):
    return lambda: Web(qtbot, show(project).show_page("Answer").view)


def test_items_are_answered_and_corrected_from_the_keyboard(project, sit):
    give(project, "ann", ["pet0", "pet1"])
    web = sit()
    web.shows("Pet number 0")
    web.type("24\n")
    web.shows("Pet number 1")
    web.type("b", Qt.KeyboardModifier.AltModifier)
    web.type("3\n11,5\n")
    web.shows("finished")
    answers = project.answers()
    assert set(zip(answers["item"], answers["value"], answers["origin"], strict=True)) == {
        (item, value, "window") for item, value in (("pet0", "fox"), ("pet0", 4), ("pet1", "cat"), ("pet1", 1.5))
    }


def test_the_window_stays_as_it_is_and_leaves_the_play_key_to_the_page(project, sit, window):
    give(project, "ann", ["pet0"])
    before, web = window.winId(), sit()
    web.shows("Pet number 0")
    web.js("addEventListener('keydown', (event) => (window.pressed = event.key))")
    web.type("p", Qt.KeyboardModifier.AltModifier)
    web.until("window.pressed === 'p'")
    assert window.winId() == before


def test_a_look_hands_out_nothing_and_no_link_works(project, sit):
    project.configure(auto_refill=True)
    token = project.make_links(["ann"])["ann"]
    web = sit()
    web.shows("Nothing has been handed out")
    assert not project.queue("ann")
    assert web.widget.view.url().host() == "127.0.0.1"
    assert make_app(web.widget.access).test_client().get(f"/w/{token}/").status_code == 404


def test_quitting_asks_about_answers_that_a_failing_disk_refused(project, sit, window):
    give(project, "ann", ["pet0", "pet1"], ["kind"])
    web = sit()
    web.shows("Pet number 0")
    with project.locked():
        project.file.db.execute("PRAGMA query_only = ON")
    web.type("2")
    web.shows("1 item not saved")
    assert not window.close()
    box = window.findChild(QMessageBox)
    assert "1 item" in box.text()
    box.reject()
    with project.locked():
        project.file.db.execute("PRAGMA query_only = OFF")
    web.shows("All saved")


def test_a_clip_that_cannot_be_played_opens_in_the_computers_player(project, sit, write, qtbot, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not opened.append(url.toLocalFile()))
    project.add_items({"pet0": {"clip": write("cat.mp4", "not for this engine").name}})
    give(project, "ann", ["pet0"])
    web = sit()
    web.shows("computer's player")
    web.js("document.querySelector('#item a').click()")
    qtbot.waitUntil(lambda: bool(opened), timeout=PATIENCE)
    with Path(opened[0]).open() as clip:
        assert clip.read() == "not for this engine" and clip.name.endswith(".mp4") and "cat." not in clip.name


def test_worker_mode_hides_the_operators_window(project, show, window, qtbot, monkeypatch):
    project.configure(auto_refill=True)
    typed = iter(["open sesame", "guess", "open sesame"])
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: (next(typed), True))
    page = show(project).show_page("Answer")
    page.start_worker_mode()
    mode = page.worker_mode
    assert mode.isFullScreen() and not window.isVisible()
    qtbot.keyClicks(mode.names, "b")
    qtbot.keyClick(mode.names, Qt.Key.Key_Return)
    web = Web(qtbot, mode.view)
    web.shows("Pet number")
    web.type("24\n")
    web.shows("All saved")
    assert set(project.answers()["worker"]) == {"bob"}
    mode.finish.click()
    qtbot.waitUntil(mode.names.isVisible, timeout=PATIENCE)
    web.until("document.body.hidden")
    mode.names.itemClicked.emit(mode.names.item(1))
    web.until("!document.body.hidden && document.querySelector('#item .text')")
    assert web.js("document.getElementById('back').disabled")
    assert not mode.close() and not window.isVisible()
    assert mode.close() and window.isVisible()


@pytest.fixture
def panel(project, show, qtbot):
    project.add_question(Question("marks", "ticks", ("spots", "scar")))
    project.add_items({"pet0": {"source": "a shelter"}})
    project.edit_field("source", visible=False)
    for worker, kind in (("ann", "cat"), ("bob", "cat"), ("cy", "dog")):
        project.submit(worker, "pet0", {"kind": kind, "age": 3, "marks": ["scar"]}, comment=f"says {worker}")
    workspace = show(project)
    workspace.add_bar(panel := ItemPanel(workspace.session, "Decide", quick=True))
    return panel


def test_the_panel_shows_all_answers_and_takes_a_value(panel, qtbot):
    panel.show_item("pet0", "marks: scar")
    web = Web(qtbot, panel)
    web.shows("Estimate: cat")
    assert all(text in web.text() for text in ("cy: dog", "says bob", "ann: scar", "3 years"))
    assert "a shelter" in web.js("document.querySelector('details').textContent")
    with qtbot.waitSignal(panel.chosen, timeout=PATIENCE) as chosen:
        web.type("1\n")
    assert chosen.args == ["pet0", "marks", ["spots", "scar"]]


def test_a_blind_panel_shows_no_answer(panel, qtbot):
    panel.show_item("pet0", "kind", blind=True)
    web = Web(qtbot, panel)
    web.shows("Pet number 0")
    assert not any(text in web.text() for text in ("Estimate", "bob", "%", "marks", "Hidden"))
    assert not web.js("document.querySelector(':checked')")
    with qtbot.waitSignal(panel.chosen, timeout=PATIENCE) as chosen:
        web.type("3")
    assert chosen.args == ["pet0", "kind", "fox"]


def test_the_layout_is_previewed_as_it_is_edited(project, show, settle, qtbot):
    project.add_items({"pet0": {"notes": "**Shy**", "source": "a shelter"}})
    workspace = show(project)
    (dialog := LayoutDialog(workspace, workspace.session)).open()
    web = Web(qtbot, dialog.preview)
    web.shows("a shelter")
    next(box for box in dialog.findChildren(QCheckBox) if box.text() == "source").click()
    dialog.change(1, type="markdown")
    dialog.shift(1, -1)
    web.until("document.querySelector('.part').querySelector('strong')")
    assert "shelter" not in web.text()
    dialog.ok.click()
    settle()
    assert [(f.name, f.type) for f in project.item("pet0").shown_fields()] == [("notes", "markdown"), ("text", "text")]
