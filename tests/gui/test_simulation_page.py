import os

import pytest

from tcrowd_desktop.gui.pages.simulation.setup import GENERATED, TEAM


@pytest.fixture(autouse=True)
def one_core(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 1)


def test_a_run_prices_the_target_which_can_change_afterwards(demo, settle):
    page = demo.show_page("Simulation")
    assert page.setup.source.currentText() == TEAM
    page.setup.repeats.setValue(1)
    page.setup.answers.setValue(2)
    page.run.click()
    settle()
    assert len(page.charts.plots) == len(page.costs.source.rows) == 2
    page.target.setValue(10)
    assert page.verdict.text().startswith(f"10% accuracy costs about {demo.session.snapshot.table.n_tasks} answers")


def test_curves_are_drawn_live_and_stay_after_stop(show, project, qtbot, settle):
    page = show(project).show_page("Simulation")
    assert page.setup.source.currentText() == GENERATED
    page.setup.repeats.setValue(1)
    page.setup.answers.setValue(20)
    page.run.click()
    qtbot.waitUntil(lambda: page.shown is not None, timeout=60_000)
    assert page.run.text() == "Stop"
    page.run.click()
    settle()
    assert page.run.text() == "Run"
    assert page.shown[1].scores[..., 0].max() < 20


def test_a_team_without_answers_is_refused(show, project, qtbot):
    workspace = show(project)
    page = workspace.show_page("Simulation")
    page.setup.source.setCurrentText(TEAM)
    with qtbot.waitSignal(workspace.session.refused, timeout=60_000) as refusal:
        page.run.click()
    assert "try a generated table" in refusal.args[0]
    assert "press Run" in page.content.message.text()
