import os

import pytest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from tcrowd_desktop import Project
from tcrowd_desktop.gui.warning_bar import WarningBar

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows does not delete an open file")


@pytest.fixture
def rescued(project, show, monkeypatch, tmp_path):
    project.submit("ann", "pet0", {"kind": "cat"})
    show(project)
    project.path.unlink()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(tmp_path / "rescued"), ""))
    return tmp_path / "rescued.tcrowd"


def test_quitting_offers_to_save_a_deleted_project_elsewhere(window, rescued, qtbot):
    assert not window.close()
    (save,) = (each for each in window.findChild(QMessageBox).buttons() if each.text() == "Save elsewhere…")
    save.click()
    qtbot.waitUntil(lambda: not window.isVisible(), timeout=30_000)
    with Project.open(rescued) as project:
        assert len(project.answers()) == 1


def test_the_bar_says_so_and_work_goes_on_in_the_new_file(window, rescued, qtbot):
    bar = window.findChild(WarningBar)
    window.workspace.session.changed.emit()
    assert bar.isVisible()
    bar.remedy.click()
    qtbot.waitUntil(lambda: bool(window.workspace) and window.workspace.session.project.path == rescued, timeout=30_000)
    assert window.workspace.session.project.submit("bob", "pet0", {"kind": "cat"}) == 1
