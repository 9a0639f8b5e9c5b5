import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QFileDialog

from tcrowd_desktop import Project, Question
from tcrowd_desktop.analytics.flags.flag import Fault
from tcrowd_desktop.gui.dialogs.question_editor import QuestionEditor
from tcrowd_desktop.gui.pages.workers.merge import MergeDialog
from tests.faults import Shape, plant
from tests.planted import project_of


@pytest.fixture
def workspace(show, tmp_path, rng):
    team = plant(rng, Shape((4, 0), n_workers=8, gold=0.15), [Fault.SWAPPED, Fault.UNIT])
    return show(project_of(tmp_path / "team.tcrowd", team))


@pytest.fixture
def visit(workspace, settle):
    def visit(title, tab=0):
        page = workspace.show_page(title)
        page.tabs.setCurrentIndex(tab)
        settle()
        return page

    return visit


@pytest.fixture
def click(qtbot, settle):
    def click(card, x, y):
        """At a place in the plot's own units. Returns what hovering there says."""
        plot = card.plot
        plot.grab()
        at = plot.view.mapFromScene(plot.axes.vb.mapViewToScene(QPointF(x, y)))
        note = plot.chart.note(plot.mark_at(at))
        qtbot.mouseClick(plot.view.viewport(), Qt.MouseButton.LeftButton, pos=at)
        settle()
        return note

    return click


def cell(table, title, row):
    return next(column for column in table.source.columns if column.title == title).text_of(row)


def test_a_click_on_a_team_plot_selects_its_workers(visit, click):
    page = visit("Workers")
    ranking, speed = page.team.ranking.plot.chart, page.team.speed.plot.chart
    assert click(page.team.ranking, ranking.values[2], 3).startswith(f"3. {ranking.rows[2]}:")
    assert page.team.chosen_name == ranking.rows[2]
    assert click(page.team.speed, speed.x[5], speed.values[5]).startswith("w5:")
    assert page.table.selected_rows().tolist() == [5]
    names = visit("Workers", 1).compare.agreement.plot.chart.rows
    click(page.compare.agreement, 1, 2)
    assert page.tabs.currentWidget() is page.team
    assert {cell(page.table, "Worker", row) for row in page.table.selected_rows()} == set(names[:2])


def test_from_the_heat_map_to_one_worker_to_the_tasks(visit, click, workspace, operator):
    page = visit("Workers", 1)
    click(page.compare.errors, 1, page.compare.errors.plot.chart.rows.index("w0") + 1)
    assert page.tabs.currentWidget() is page.one
    assert (page.one.worker.currentText(), page.one.question.currentText()) == ("w0", "question 1")
    assert "two labels swapped" in page.one.summary.text()
    page.one.answers.table.select_rows([0])
    key = cell(page.one.answers.table, "Item", 0)
    assert operator.read(page.one.answers.item.view, key).startswith(f"Item {key}\n")
    confusion = page.one.charts[0].plot.chart
    row, column = divmod(mark := int(confusion.texts.argmax()), 4)
    click(page.one.charts[0], column + 1, row + 1)
    assert set(workspace.stack.currentWidget().list.source.rows) == set(confusion.behind(mark).tasks)


def test_a_flag_leads_to_its_evidence(visit, settle):
    page = visit("Workers")
    assert cell(page.table, "Flags", 1) == "wrong unit"
    page.table.select_rows([1], [column.title for column in page.table.source.columns].index("Flags"))
    page.table.activated.emit(page.table.currentIndex())
    settle()
    assert page.tabs.currentWidget() is page.flags
    assert page.flags.answers.heading.text().startswith("w1: wrong unit.")
    assert cell(page.flags.answers.table, "Question", 0) == "question 2"


def test_exclude_restore_and_merge(visit, settle, workspace):
    page = visit("Workers")
    page.table.select_rows([1])
    for status, text in (("Excluded", "Restore"), ("Active", "Exclude")):
        page.exclude.click()
        settle()
        assert (cell(page.table, "Status", 1), page.exclude.text()) == (status, text)
    page.merge.click()
    dialog = page.findChild(MergeDialog)
    assert not dialog.ok.isEnabled()
    dialog.into.setCurrentText("w4")
    dialog.ok.click()
    settle()
    assert "w1" not in workspace.session.snapshot.worker_names
    assert page.team.chosen_name is None and not page.exclude.isEnabled()


def test_the_selection_follows_its_worker_when_another_goes(visit, settle, workspace):
    page = visit("Workers")
    page.table.select_rows([7])
    workspace.session.project.merge_workers("w0", "w1")
    settle()
    assert page.team.chosen_name == "w7"
    visit("Workers", 3)
    workspace.session.project.rename_worker("w7", "zed")
    settle()
    assert page.one.worker.currentText() == page.team.chosen_name == "zed"


def test_the_questions_page(visit, click, workspace):
    page = visit("Questions", 2)
    hardest = page.across.charts[0].plot.chart.rows[0]
    click(page.across.charts[0], 1, 1)
    assert page.questions.charts[0].heading.text().endswith(hardest)
    assert cell(page.table, "Agreement (alpha)", 0).startswith("0.")
    page.edit.click()
    page.findChild(QuestionEditor).reject()
    items = visit("Questions", 3).items
    assert items.table.source.rows[0] == np.nanargmax(items.table.source.columns[1].values)
    assert visit("Questions", 4).confidence.summary.text().startswith("With the gold hidden")
    page.confidence.chart.plot.copy()
    assert QApplication.clipboard().pixmap().width() > 300


def test_a_label_leads_to_its_tasks_and_a_coaching_sheet_is_saved(visit, workspace, settle, tmp_path, monkeypatch):
    labels = visit("Questions", 1).labels
    labels.table.select_rows([2])
    labels.table.activated.emit(labels.table.currentIndex())
    settle()
    assert str(len(workspace.stack.currentWidget().list.source.rows)) == cell(labels.table, "Results", 2)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "w0.html"), ""))
    visit("Workers", 3).one.coach.click()
    settle()
    assert "and the reverse" in (tmp_path / "w0.html").read_text(encoding="utf-8")


def test_win_rates_are_offered_for_a_question_that_compares(visit, workspace, settle):
    page, project = visit("Questions"), workspace.session.project
    assert not page.tabs.isTabVisible(5)
    project.add_items({"i0": {"a": "x", "b": "y", "model_a": "small", "model_b": "big"}})
    project.add_question(Question("better", labels=("a", "b"), options={"compare": True}))
    for name in ("model_a", "model_b"):
        project.edit_field(name, visible=False)
    project.submit("w0", "i0", {"better": "b"})
    settle()
    assert page.tabs.isTabVisible(5)
    wins = visit("Questions", 5).wins
    assert (wins.by.currentText(), cell(wins.table, "Name", 0), cell(wins.table, "Wins", 0)) == ("model", "big", "1")


def test_a_hidden_tab_computes_nothing(visit):
    page = visit("Workers")
    assert page.team.shown and not (page.compare.shown or page.flags.shown or page.one.shown)


def test_every_tab_follows_a_project_from_empty_to_answered(show, settle, tmp_path, write):
    workspace = show(project := Project.create(tmp_path / "p.tcrowd"))
    steps = [
        lambda: None,
        lambda: project.add_worker("ann"),
        lambda: project.import_answers(write("a.csv", "item,question,worker,value\n1,q,ann,x\n1,q,bob,x\n")),
    ]
    for done, step in enumerate(steps):
        step()
        for title, needs in (("Workers", 1), ("Questions", 2)):
            page = workspace.show_page(title)
            for tab in range(page.tabs.count()):
                page.tabs.setCurrentIndex(tab)
                settle()
            assert bool(page.content.message.text()) == (done < needs)
    page.tabs.setCurrentIndex(0)
    settle()
    assert cell(page.table, "Agreement (alpha)", 0) == "undefined"


@pytest.mark.parametrize(("text", "named"), [("&Save report…", True), ("Save report without names…", False)])
def test_the_menu_saves_a_report(workspace, settle, tmp_path, monkeypatch, text, named):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "r.html"), ""))
    next(action for action in workspace.findChildren(QAction) if action.text() == text).trigger()
    settle()
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "Wrong unit" in page and (">w1<" in page) == named
