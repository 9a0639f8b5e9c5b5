import pytest
from PySide6.QtWidgets import QMessageBox

from tcrowd_desktop import Question


@pytest.fixture
def page(project, show, operator):
    for item, kinds in {"pet0": "cat cat cat", "pet1": "cat dog fox", "pet2": "dog dog fox"}.items():
        for worker, kind in zip(("ann", "bob", "cy"), kinds.split(), strict=True):
            project.submit(worker, item, {"kind": kind}, comment="<b>blurred</b>" if item == "pet1" else "")
    show(project)
    return operator.visit("Review")


def fixed(project):
    table = project.snapshot().table
    item, question = table.tasks.split(table.known.task)
    known = zip(item.tolist(), question, table.known.value, table.known.is_gold.tolist(), strict=True)
    return [(item, table.questions[q].show(value), is_gold) for item, q, value, is_gold in known]


def test_one_key_decides_and_moves_on_and_undo_returns(page, project, operator):
    panel = page.detail.panel
    assert "<b>blurred</b>" in operator.read(panel, "pet1")
    assert "Nobody is left to ask" in operator.read(panel, "pet1")
    operator.type(panel, "3")
    operator.read(panel, "pet2")
    page.detail.as_gold.setChecked(True)
    operator.type(panel, "\n")
    operator.read(panel, "pet0")
    operator.settle()
    assert fixed(project) == [(1, "fox", False), (2, "dog", True)]
    operator.menu("Edit", "Undo")
    assert (fixed(project), page.task) == ([(1, "fox", False)], ("pet2", "kind"))


def test_a_second_key_does_not_reach_the_task_that_was_just_decided(page, project, operator):
    operator.read(page.detail.panel, "pet1")
    for label in ("fox", "cat"):
        page.detail.panel.told.emit({"chosen": ["pet1", "kind", label, False]})
    operator.settle()
    assert fixed(project) == [(1, "fox", False)]


def test_a_number_is_kept_as_typed_while_answers_come_in(page, project, operator):
    project.add_question(Question("price", "continuous", max_answers=1, target=1))
    project.submit("ann", "pet4", {"price": 140.06})
    operator.settle()
    page.question.choose("price")
    page.question.activated.emit(0)
    assert "Estimate: 140.06" in operator.read(page.detail.panel, "pet4")
    assert "the most answers that you allow" in operator.read(page.detail.panel, "pet4")
    operator.type(page.detail.panel, "\b" * 6 + "14")
    operator.wait(lambda: operator.js(page.detail.panel, "document.activeElement.value") == "14")
    project.submit("bob", "pet5", {"price": 9})
    operator.settle()
    operator.type(page.detail.panel, "1.06\n")
    operator.wait(lambda: fixed(project))
    assert fixed(project) == [(4, "141.06", False)]


def test_a_decision_that_cannot_be_saved_comes_back(page, project, window, operator):
    project.file.db.execute("PRAGMA query_only = ON")
    page.detail.panel.chosen.emit("pet1", "kind", "cat")
    operator.settle()
    assert "read-only" in window.findChild(QMessageBox).text()
    assert page.task == ("pet1", "kind")
