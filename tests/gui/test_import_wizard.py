import json

import pandas as pd
import pytest
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication

from tcrowd_desktop import Project
from tcrowd_desktop.gui.dialogs.export import ExportDialog
from tcrowd_desktop.gui.dialogs.import_wizard import ImportWizard
from tests.exchange.real_exports import REAL_EXPORTS


@pytest.fixture
def workspace(show, tmp_path):
    return show(Project.create(tmp_path / "new.tcrowd"))


@pytest.fixture
def drop(workspace, settle):
    def drop(*paths):
        workspace.files_dropped.emit(list(paths))
        settle()
        return workspace.findChildren(ImportWizard)[-1]

    return drop


@pytest.fixture
def choose(qtbot):
    def choose(wizard, box, value):
        box.setCurrentIndex(box.findData(value))
        assert not wizard.forward.isEnabled()
        qtbot.waitUntil(lambda: wizard.preview is not None, timeout=60_000)

    return choose


@pytest.fixture
def finish(settle):
    def finish(wizard):
        wizard.forward.click()
        wizard.forward.click()
        settle()

    return finish


def trigger(workspace, text):
    next(action for action in workspace.findChildren(QAction) if text in action.text().replace("&", "")).trigger()


def test_guesses_are_shown_and_each_can_be_changed(workspace, drop, choose, finish, write):
    wizard = drop(write("a.csv", "Pets\n\nitem;worker;kind;size;box\n1;ann;cat;4;x\n1;bob;cat;5;y\n"))
    assert wizard.form.header_row.text() == "3 (guessed)"
    assert wizard.form.lists["delimiter"].currentText() == "Semicolon (guessed)"
    assert wizard.questions.kinds["size"].currentData() == "categorical"
    choose(wizard, wizard.questions.kinds["size"], "continuous")
    choose(wizard, wizard.columns.boxes["box"], "ignore")
    finish(wizard)
    snapshot = workspace.session.snapshot
    assert [(q.name, q.kind) for q in snapshot.questions] == [("kind", "categorical"), ("size", "continuous")]
    assert len(workspace.session.analysis.table) == 4
    workspace.session.project.undo()
    assert workspace.session.project.status()["answers"] == 0


def test_a_question_whose_column_is_dropped_is_not_added(workspace, drop, choose, finish, write):
    wizard = drop(write("a.csv", "item,worker,kind,size\n1,ann,cat,4\n1,bob,cat,5\n"))
    choose(wizard, wizard.questions.kinds["size"], "continuous")
    choose(wizard, wizard.columns.boxes["size"], "ignore")
    finish(wizard)
    assert list(workspace.session.snapshot.question_names) == ["kind"]


def test_refused_lines_are_listed_and_the_good_ones_imported(project, show, settle, write):
    workspace = show(project)
    path = write("a.csv", "item,worker,age\npet0,ann,3\npet0,bob,old\npet1,bob,4\n")
    for added in (2, 0):
        workspace.files_dropped.emit([path])
        settle()
        wizard = workspace.findChildren(ImportWizard)[-1]
        wizard.forward.click()
        assert [figure.value.text() for figure in wizard.figures.values()] == [str(added), str(2 - added), "0", "1"]
        assert [column.text_of(0)[:5] for column in wizard.refusals.source.columns] == ["a.csv", "3", "'old'"]
        assert wizard.forward.text() == "Import all but the refused values"
        assert wizard.forward.isEnabled() == bool(added)
        wizard.forward.click()
        settle()
    assert len(project.answers()) == 2


def test_another_encoding_can_be_picked(drop, choose, write):
    wizard = drop(write("a.csv", "item,worker,label\n1,ann,кот\n", "cp1251"))
    choose(wizard, wizard.form.lists["encoding"], "cp1251")
    assert wizard.columns.item(1, 2).text() == "кот"


def test_a_file_that_cannot_be_read_says_why(drop, write):
    wizard = drop(write("a.json", '[{"item": '))
    assert "not valid JSON" in wizard.problem.text()
    assert not wizard.forward.isEnabled()


def test_files_that_all_name_one_worker_are_proposed_as_one_worker_each(workspace, drop, finish, write):
    wizard = drop(*(write(f"{name}.csv", f"item,annotator,label\na,1,{name}\n") for name in ("cat", "dog")))
    assert "each is taken as one worker" in wizard.notes.toPlainText()
    finish(wizard)
    assert list(workspace.session.snapshot.worker_names) == ["cat", "dog"]


def test_cells_copied_from_a_spreadsheet(workspace, settle, finish):
    QApplication.clipboard().setText("item\tann\tbob\n007\tcat\tcat\n008\tdog\tcat\n")
    trigger(workspace, "clipboard")
    settle()
    finish(workspace.findChild(ImportWizard))
    assert list(workspace.session.snapshot.items.keys) == ["007", "008"]
    assert list(workspace.session.snapshot.worker_names) == ["ann", "bob"]


def test_closing_the_wizard_while_it_reads_changes_nothing(workspace, settle, write):
    wizard = ImportWizard(workspace, workspace.session, [write("a.csv", "item,worker,label\n1,ann,cat\n")])
    wizard.open()
    wizard.reject()
    settle()
    assert not len(workspace.session.snapshot.answers)


def test_a_dropped_packet_is_returned_and_not_imported(project, show, settle, tmp_path):
    project.hand_out("ann", 2)
    project.export_packet("ann", tmp_path / "ann.xlsx")
    workspace = show(project)
    workspace.files_dropped.emit([tmp_path / "ann.xlsx"])
    settle()
    assert workspace.findChild(ImportWizard) is None


@pytest.mark.parametrize("name", REAL_EXPORTS)
def test_real_exports_need_no_choice(reference, workspace, drop, finish, name):
    finish(drop(reference / "exports" / name))
    status = workspace.session.project.status()
    assert (status["items"], status["workers"], status["answers"]) == REAL_EXPORTS[name]


def test_the_export_says_that_it_covers_everything(project, show, settle, tmp_path):
    project.submit("ann", "pet0", {"kind": "cat"})
    workspace = show(project)
    for what, name in (("results", "out.csv"), ("label-studio", "out.json")):
        trigger(workspace, "Export…")
        dialog = workspace.findChildren(ExportDialog)[-1]
        assert "whole project (6 items)" in dialog.part.currentText()
        dialog.wide.setChecked(True)
        dialog.what.setCurrentIndex(dialog.what.findData(what))
        dialog.export_to(tmp_path / name)
        settle()
    assert len(pd.read_csv(tmp_path / "out.csv")) == len(json.loads((tmp_path / "out.json").read_text())) == 6


def test_a_close_call_is_offered_both_ways(workspace, drop, finish, write, qtbot):
    lines = "".join(f"p{i},q{w},{'xyz'[(i + w) % 3]}\n" for i in range(6) for w in range(6))
    wizard = drop(write("a.csv", "xq,zv,kj\n" + lines))
    assert wizard.alternatives.count() == 2 and not wizard.forward.isEnabled()
    offered = [wizard.alternatives.itemAt(k).widget() for k in range(2)]
    next(each for each in offered if "'xq' as the worker" in each.text()).click()
    qtbot.waitUntil(wizard.forward.isEnabled)
    finish(wizard)
    assert workspace.session.snapshot.worker_names[0] == "p0"


def test_the_preview_shows_only_what_workers_will_see(drop, write):
    wizard = drop(write("a.csv", "id,text,correct_label\n1,Purrs,cat\n"))
    assert wizard.columns.boxes["correct_label"].currentData() == "hidden"
    assert wizard.preview.plan.items.example.fields == {"text": "Purrs"}


def test_a_selection_is_exported_as_training_data_with_its_accuracy(project, show, settle, tmp_path, qtbot):
    for n in range(6):
        project.submit("ann", f"pet{n}", {"kind": "cat", "age": n})
    workspace = show(project)
    dialog = ExportDialog(workspace, workspace.session, items=["pet0", "pet1", "pet2"])
    assert "unchecked" in dialog.accuracy.text()
    drawn = project.draw_spot_checks(1, "kind")
    project.spot_check(drawn["item"][0], "kind", "cat")
    qtbot.waitUntil(
        lambda: "1 spot check" in dialog.accuracy.text() and dialog.training.columns.count() > 0, timeout=60_000
    )
    dialog.what.setCurrentIndex(dialog.what.findData("training"))
    assert dialog.settled.isChecked()
    dialog.settled.setChecked(False)  # one answer does not settle a task
    dialog.training.split.setChecked(True)
    dialog.export_to(tmp_path / "out.jsonl")
    settle()
    assert sorted(pd.read_json(tmp_path / "out.jsonl", lines=True)["split"]) == ["test", "train", "validation"]
