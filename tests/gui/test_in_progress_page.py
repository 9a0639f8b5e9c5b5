from PySide6.QtWidgets import QInputDialog


def test_actions_reach_the_selected_hand_out_as_rows_shift(project, show, settle, monkeypatch):
    project.hand_out("ann", 2)
    page = show(project).show_page("In progress")
    settle()
    assert not page.recall.isEnabled()
    page.table.select_rows([0])
    project.hand_out("bob", 2)
    settle()
    page.expire.click()
    settle()
    assert project.handouts()["state"].tolist() == ["open", "overdue"]
    assert "1 overdue" in page.summary.text()

    monkeypatch.setattr(QInputDialog, "getItem", lambda *_, **__: ("cy", True))
    page.reassign.click()
    settle()
    assert project.queue("cy")
    assert not page.recall.isEnabled()
    page.table.selectAll()
    page.recall.click()
    settle()
    assert "Nobody" in page.content.message.text()
    page.closed.click()
    settle()
    assert page.table.model().rowCount() == 3
