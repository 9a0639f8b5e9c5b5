import pytest

from tcrowd_desktop.gui.dialogs.stopping import StoppingDialog


@pytest.fixture
def dialog(project, show):
    workspace = show(project)
    dialog = StoppingDialog(workspace, workspace.session)
    dialog.open()
    return dialog


def test_saved_rules_and_budget_reach_the_overview(project, dialog, window, settle, qtbot):
    dialog.cell(0, "target").setText("90 %")
    dialog.copy.click()
    dialog.fields["budget_answers"].setText("10")
    dialog.rules.setCurrentItem(dialog.cell(1, "tolerance"))
    qtbot.keyClicks(dialog.rules.focusWidget(), "1,5")
    dialog.save()
    project.submit("ann", "pet0", {"kind": "cat"})
    settle()
    assert [(q.target, q.tolerance) for q in project.snapshot().questions] == [(0.9, None), (0.9, 1.5)]
    assert "has 9 answers left, less than is needed" in window.workspace.show_page("Overview").summary.text()


@pytest.mark.parametrize(
    ("name", "text", "cause"), [("target", "0.95", "percent"), ("min_answers", "9", "least"), ("tolerance", "x", "age")]
)
def test_a_bad_value_is_named_and_nothing_is_saved(project, dialog, settle, name, text, cause):
    revision = project.snapshot().revision
    dialog.fields["budget_answers"].setText("10")
    dialog.cell(1, name).setText(text)
    dialog.save()
    settle()
    assert cause in dialog.problem.text()
    assert dialog.isVisible() and dialog.isEnabled()
    assert project.snapshot().revision == revision
