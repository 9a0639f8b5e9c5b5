"""A new operator, who only presses the buttons that the pages offer."""

import subprocess
import sys

from PySide6.QtWidgets import QDialog, QMessageBox, QPushButton

from tcrowd_desktop import Project


def offered(root):
    return {each.text(): each for each in root.findChildren(QPushButton) if each.isVisible() and each.isEnabled()}


def test_from_an_empty_project_to_the_export(show, settle, operator, tmp_path):
    workspace = show(project := Project.create(tmp_path / "new.tcrowd"))

    def press(text):
        offered(workspace.stack.currentWidget())[text].click()
        settle()
        return next((each for each in workspace.findChildren(QDialog) if each.isVisible()), None)

    def save(dialog):
        dialog.ok.click()
        settle()

    overview = workspace.show_page("Overview")
    assert "Start with a pilot" not in offered(overview)
    assert "Type items…" in offered(workspace.show_page("Tasks"))
    workspace.show_page("Overview")
    (dialog := press("Type items…")).texts.setPlainText("one\ntwo")
    save(dialog)
    workspace.show_page("Hand out")
    (dialog := press("Add a question…")).name.setText("kind")
    dialog.labels.new.setText("cat\ndog")
    save(dialog)
    (dialog := press("Add workers…")).names.setPlainText("<b>x</b>\n\na&b\nA&B")
    save(dialog)
    assert "already a worker named 'a&b'" in dialog.problem.text() and not project.snapshot().workers
    dialog.names.setPlainText("<b>x</b>\n\n a&b ")
    save(dialog)
    assert list(project.snapshot().worker_names) == ["<b>x</b>", "a&b"]

    workspace.stack.currentWidget().confirm.click()
    settle()
    assert {"Answer here", "Share links or packets"} <= offered(workspace.stack.currentWidget()).keys()
    for key in project.snapshot().items.keys:
        project.submit("<b>x</b>", key, {"kind": "cat"})
        project.submit("a&b", key, {"kind": "dog"})
    workspace.show_page("Overview")
    settle()
    assert "2 tasks for you to decide" in overview.next_step.message.text()
    press("Review")
    review = workspace.stack.currentWidget()
    for _ in range(2):
        operator.read(review.detail.panel, item := review.task[0])
        operator.type(review.detail.panel, "1")
        operator.wait(lambda item=item: review.task != (item, "kind"))
    settle()
    press("See what is left")
    assert "ready to deliver" in overview.next_step.message.text()
    assert press("Export…").windowTitle() == "Export"


def test_tasks_that_the_whole_team_has_met_need_a_decision(project):
    def to_decide():
        queue = project.review_queue()
        return set(queue[queue["capped"]][["item", "question"]].itertuples(index=False, name=None))

    project.submit("ann", "pet0", {"kind": "cat"})
    project.submit("bob", "pet0", {"kind": "dog"})
    assert to_decide() == set()
    project.pause_worker("cy")
    assert to_decide() == {("pet0", "kind")}
    for worker in ("ann", "bob"):
        project.hand_out(worker, 12)
        project.skip(worker, "pet1")
    assert to_decide() == {("pet0", "kind"), ("pet1", "kind"), ("pet1", "age")}
    assert project.status()["review_tasks"] == 3


def test_a_read_only_project_offers_no_change_until_it_is_reopened(project, window, settle):
    project.submit("ann", "pet0", {"kind": "cat"})
    project.close()
    hold = "import sys, tcrowd_desktop; p = tcrowd_desktop.Project(sys.argv[1]); print(flush=True); sys.stdin.read()"
    command = [sys.executable, "-c", hold, project.path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        window.open_project(project.path)
        settle()
        for title in window.workspace.titles:
            window.workspace.show_page(title)
            settle()
        assert not window.findChildren(QMessageBox)
        assert not window.workspace.show_page("Hand out").confirm.isEnabled()
        assert not window.workspace.show_page("Review").detail.as_gold.isEnabled()
    window.reopen.click()
    settle()
    assert not window.reopen.isVisible()
    assert window.workspace.show_page("Review").detail.as_gold.isEnabled()


def test_the_demo_has_gold_to_show_and_work_left(demo, settle):
    page = demo.show_page("Workers")
    settle()
    assert not page.team.gold.plot.chart.is_empty
    assert demo.session.project.status()["answers_needed"] > 100
