import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QMessageBox

from tcrowd_desktop import Project, Question
from tcrowd_desktop.domain.errors import StorageError
from tcrowd_desktop.domain.kinds import KINDS, kind_named
from tcrowd_desktop.domain.questions import LabelGuide
from tcrowd_desktop.gui.dialogs.backups import offer_recovery
from tcrowd_desktop.gui.dialogs.question_editor import QuestionEditor, open_question_editor
from tcrowd_desktop.gui.warning_bar import WarningBar


@pytest.fixture
def workspace(project, show):
    for worker, kind in (("ann", "cat"), ("bob", "fox"), ("cy", "fox")):
        project.submit(worker, "pet0", {"kind": kind})
    return show(project)


def action(window, menu, text):
    return next(each for each in window.menus[menu].actions() if each.text().replace("&", "").startswith(text))


@pytest.fixture
def dialog(window, settle):
    def dialog(text):
        action(window, "Project", text).trigger()
        settle()
        return [each for each in window.findChildren(QDialog) if each.isVisible()][-1]

    return dialog


def press(box, text):
    next(each for each in box.buttons() if each.text() == text).click()


def test_a_merge_shows_its_count_first_and_is_one_named_step(workspace, project, window, dialog, settle):
    dialog("Edit a question").accept()
    editor = window.findChild(QuestionEditor)
    for place in (1, 2):
        editor.labels.list.topLevelItem(place).setSelected(True)
    editor.labels.merge.menu().actions()[0].trigger()
    assert "moves the 2 answers of 'fox' to 'dog'" in editor.labels.effects.text()
    editor.labels.list.setCurrentItem(editor.labels.list.topLevelItem(1))
    editor.labels.up.click()
    editor.name.setText("cats & dogs")
    editor.kind.setCurrentIndex(1)
    editor.ok.click()
    settle()
    assert project.snapshot().questions[0] == Question("cats & dogs", "ordinal", ("dog", "cat"))
    assert list(project.answers()["value"]) == ["cat", "dog", "dog"]
    undo = action(window, "Edit", "Undo")
    assert undo.text() == "&Undo: Edited the question cats && dogs"
    undo.trigger()
    settle()
    assert list(project.answers()["value"]) == ["cat", "fox", "fox"]
    assert action(window, "Edit", "Redo").isEnabled()


def test_every_kind_can_be_added_and_a_refusal_keeps_the_dialog(workspace, project, dialog, qtbot, settle):
    editor = dialog("Add a question")
    editor.name.setText("weight")
    editor.kind.setCurrentIndex(2)
    editor.low.setText("0,5")
    editor.high.setText("0")
    editor.ok.click()
    settle()
    assert "lowest value above its highest" in editor.problem.text()
    editor.high.clear()
    editor.ok.click()
    settle()
    editor = dialog("Add a question")
    editor.name.setText("has")
    editor.kind.setCurrentIndex(3)
    qtbot.keyClicks(editor.labels.new, "fur\rtail")
    editor.ok.click()
    settle()
    assert project.snapshot().questions[2] == Question("weight", "continuous", low=0.5)
    assert [(each.tick_set, each.tick_option) for each in project.snapshot().questions[3:]] == [
        ("has", "fur"),
        ("has", "tail"),
    ]


def test_deleting_a_question_says_how_many_answers_go(workspace, project, settle):
    editor = open_question_editor(workspace, workspace.session, "kind")
    editor.delete.click()
    box = editor.findChild(QMessageBox)
    assert "its 3 answers" in box.text()
    press(box, "Delete")
    settle()
    assert list(project.snapshot().question_names) == ["age"]


def test_items_and_guidelines_are_added_and_show_in_the_history(workspace, project, dialog, settle):
    adding = dialog("Add items")
    adding.texts.setPlainText("One\n\nTwo")
    adding.ok.click()
    settle()
    writing = dialog("Guidelines")
    writing.text.setPlainText("Be *kind*.")
    writing.ok.click()
    project.submit("ann", "pet0", {"kind": "dog"})
    page = workspace.show_page("History")
    settle()
    assert list(page.changes.source.columns[2].values) == ["Changed the guidelines", "Added 2 items", "Set up"]
    page.undo.click()
    page.tabs.setCurrentIndex(1)
    settle()
    assert project.snapshot().settings.guidelines == ""
    assert [column.text_of(0) for column in page.earlier.source.columns[1:6]] == ["ann", "pet0", "kind", "cat", "dog"]


def test_ctrl_z_on_the_answer_page_undoes_nothing_of_the_operators(workspace, project, window, qtbot, settle):
    workspace.show_page("Answer")
    qtbot.keyClick(workspace.sidebar, "Z", Qt.KeyboardModifier.ControlModifier)
    settle()
    assert project.redo_steps() == []


def test_a_backup_is_made_and_restored(workspace, project, dialog, settle):
    backups = dialog("Backups")
    backups.now.click()
    settle()
    project.delete_question("kind")
    backups.list.select_rows([0])
    backups.ok.click()
    settle()
    assert len(workspace.session.analysis.table) == 3


def test_missing_media_is_announced_and_relinked(workspace, project, window, dialog, tmp_path, settle):
    project.add_items({"pet0": {"picture": "old/a.png"}})
    settle()
    bar = window.findChild(WarningBar)
    assert bar.isVisible()
    (tmp_path / "a.png").touch()
    dialog("Missing media").relink(tmp_path)
    settle()
    assert (bar.isVisible(), project.item("pet0").fields["picture"]) == (False, "a.png")


def test_a_damaged_project_is_offered_its_backup(project, window, settle):
    project.close()
    project.path.write_bytes(project.path.read_bytes()[:9000])
    with pytest.raises(StorageError) as refusal:
        Project.open(project.path)
    offer_recovery(window, window.opening, refusal.value, window.open_project)
    settle()
    press(window.findChild(QMessageBox), "Restore")
    settle()
    assert len(window.workspace.session.snapshot.workers) == 3


@pytest.mark.parametrize("name", KINDS)
def test_the_editor_follows_every_kind(workspace, project, operator, name):
    kind = kind_named(name)
    editor = operator.menu("Project", "Add a question")
    editor.name.setText("new")
    editor.kind.setCurrentIndex(editor.kind.findData(name))
    assert editor.labels.isVisible() == (kind.least_labels is not None)
    editor.labels.new.setText("a\nb")
    editor.labels.add_typed()
    for place, text in enumerate(("k", "Means a.", "For one."), 1):
        editor.labels.list.topLevelItem(0).setText(place, text)
    editor.optional.setChecked(True)
    editor.conditions.labels["kind"][1].setCheckState(0, Qt.CheckState.Checked)
    changed = {}
    for option in kind.options:
        control = editor.options[name].controls[option.name]
        assert control.isVisible()
        if option.choices:
            changed[option.name] = next(value for value in option.choices if value != option.default)
            control.setCurrentIndex(control.findData(changed[option.name]))
    operator.save()
    made = project.snapshot().whole_question("new")[0]
    assert (made.kind, made.optional, made.only_if, made.options) == (name, True, {"kind": ("dog",)}, changed)
    assert made.label_guides == ({"a": LabelGuide("Means a.", "For one.", "k")} if made.labels else {})

    revision = project.snapshot().revision
    open_question_editor(workspace, workspace.session, "new")
    operator.save()
    assert project.snapshot().revision == revision


def test_the_editor_shows_the_tolerance_in_use(workspace, project, operator):
    editor = open_question_editor(workspace, workspace.session, "age")
    editor.tolerance.setText("0,25")
    operator.save()
    assert "within 0.25 years" in open_question_editor(workspace, workspace.session, "age").in_use.text()
