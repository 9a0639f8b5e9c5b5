from PySide6.QtCore import Qt

from tcrowd_desktop.domain.team import Reputation
from tcrowd_desktop.gui.pages.hand_out.classes import ClassesDialog
from tcrowd_desktop.gui.pages.hand_out.terms import TermsDialog
from tests.gui.driving import cells


def test_whole_items_go_to_the_ticked_workers_once(project, show, operator):
    workspace = show(project)
    page = operator.visit("Hand out")
    page.count.setValue(2)
    assert not page.confirm.isEnabled()
    operator.settle()
    model = page.team.model()
    model.setData(model.index(1, 0), Qt.CheckState.Unchecked.value, Qt.ItemDataRole.CheckStateRole)
    operator.settle()
    assert page.confirm.text() == "Hand out 4 items"
    assert [(line["Questions"], line["Why"][:13]) for line in cells(page.items)] == [("All", "no answer yet")] * 2
    page.confirm.click()
    page.confirm.click()
    operator.settle()
    assert [[len(item.questions) for item in project.queue(name)] for name in ("ann", "bob", "cy")] == [
        [2, 2],
        [],
        [2, 2],
    ]
    assert workspace.sidebar.title == "In progress"


def test_single_questions_follow_a_limit(project, show, operator, qtbot):
    show(project)
    page = operator.visit("Hand out")
    page.unit.setCurrentIndex(1)
    qtbot.keyClicks(page.options.answers, "5\r")
    operator.settle()
    assert len(page.preview.plan.tasks) == 5
    page.options.answers.selectAll()
    qtbot.keyClick(page.options.answers, Qt.Key.Key_Delete)
    assert page.options.answers.number() is None


def test_the_options_are_saved_and_a_spent_budget_is_named(project, show, operator):
    show(project)
    page = operator.visit("Hand out")
    page.options.bundle.click()
    page.deadline.setValue(8)
    page.options.policy.setCurrentText("Looping")
    page.options.policy.activated.emit(0)
    operator.settle()
    settings = project.snapshot().settings
    assert (settings.bundle, settings.deadline_hours, settings.policy) == (False, 8, "looping")
    project.configure(budget_answers=0)
    operator.settle()
    assert "budget" in page.status.text()
    assert not page.confirm.isEnabled()


def test_classes_are_edited_in_percent(project, show, settle):
    project.add_items({"pet0": {"group": "birds"}})
    project.put_reputation(Reputation("expert", 0.05, {"birds": 0.1}))
    project.set_terms("ann", reputation="expert")
    page = show(project).show_page("Hand out")
    page.edit_classes()
    dialog = page.findChild(ClassesDialog)
    dialog.grid.item(0, 0).setText("<b>senior</b>")
    dialog.grid.item(2, 0).setText("0.2")
    dialog.ok.click()
    assert "20% or 0.2%" in dialog.problem.text()
    dialog.grid.item(2, 0).setText("12,5 %")
    dialog.ok.click()
    settle()
    assert project.snapshot().reputations == (Reputation("<b>senior</b>", 0.05, {"birds": 0.125}),)
    assert project.snapshot().workers[0].reputation == "<b>senior</b>"


def test_editing_several_workers_keeps_what_was_not_touched(project, show, settle):
    project.put_reputation(Reputation("expert", 0.05))
    project.set_terms("ann", cost=0.5, reputation="expert")
    page = show(project).show_page("Hand out")
    settle()
    page.team.select_rows([0, 1])
    page.terms.click()
    dialog = page.findChild(TermsDialog)
    dialog.capacity.set_number(0)
    dialog.ok.click()
    settle()
    terms = [(w.reputation, w.capacity, w.cost) for w in project.snapshot().workers]
    assert terms == [("expert", 0, 0.5), (None, 0, None), (None, None, None)]
    assert set(page.preview.plan.tasks["worker"]) == {"cy"}
