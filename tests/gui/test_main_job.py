import threading

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from tcrowd_desktop import Project
from tcrowd_desktop.inference import em
from tcrowd_desktop.inference.em import Stop


def test_every_page_opens_on_an_empty_project_and_on_the_demo(demo, show, settle, tmp_path):
    for workspace in (lambda: demo, lambda: show(Project.create(tmp_path / "empty.tcrowd"))):
        workspace = workspace()
        for title in workspace.titles:
            page = workspace.show_page(title)
            settle()
            assert not page.grab().isNull()
        assert not workspace.findChildren(QMessageBox)


def test_an_answer_starts_inference_and_reaches_the_export(project, show, settle, tmp_path):
    session = show(project).session
    project.submit("ann", "pet0", {"kind": "dog"})
    settle()
    assert session.answers_behind == 0
    assert session.analysis.tasks["value"][0] == "dog"
    session.act(lambda _: project.export(tmp_path / "out.csv"))
    settle()
    assert pd.read_csv(tmp_path / "out.csv")["value"][0] == "dog"


def test_a_file_that_is_no_project_is_refused(window, settle, write):
    window.open_project(write("notes.tcrowd", "just some notes, and no project at all"))
    settle()
    assert window.workspace is None
    assert "not a T-Crowd project" in window.findChild(QMessageBox).text()


@pytest.fixture
def endless(monkeypatch):
    """Makes inference run until it is cancelled. The event is set once it is under way."""
    started = threading.Event()
    monkeypatch.setattr(em.Iteration, "__init__", lambda step, *_: step.__dict__.update(objective=0.0, change=1.0))
    original = em.Run.__init__

    def init(run, *args, **options):
        original(run, *args, **options)
        if run.max_iterations:
            run.__dict__.update(max_iterations=10**9, on_step=lambda _: (started.set(), threading.Event().wait(0.01)))

    monkeypatch.setattr(em.Run, "__init__", init)
    return started


def test_cancel_stops_a_run_and_says_so(project, window, endless, settle, qtbot):
    project.submit("ann", "pet0", {"kind": "dog"})
    window.show_project(project)
    assert endless.wait(30)
    qtbot.mouseClick(window._status.action, Qt.MouseButton.LeftButton)
    settle()
    assert window.workspace.session.analysis.estimate.trace.stop is Stop.CANCELLED
    assert "cancelled" in window._status.text.text()


def test_closing_during_a_run_keeps_every_answer(project, window, endless):
    project.submit("ann", "pet0", {"kind": "dog"})
    window.show_project(project)
    assert endless.wait(30)
    session = window.workspace.session
    session.act(lambda _: project.submit("bob", "pet0", {"kind": "dog"}))
    session.act(lambda _: project.submit("cy", "pet0", {"kind": "dog"}))
    window.close()
    assert not session.busy
    with Project.open(project.path) as reopened:
        assert len(reopened.snapshot().answers) == 3
