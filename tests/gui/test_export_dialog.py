from tcrowd_desktop import Question
from tcrowd_desktop.gui.dialogs.export import ExportDialog
from tests.exchange.test_yolo_split import add_pictures, read_splits


def select_export(dialog, name):
    dialog.what.setCurrentIndex(dialog.what.findData(name))


def test_yolo_export_uses_the_split_controls(project, show, settle, tmp_path):
    project.add_question(Question("cars", "boxes", ("car",)))
    add_pictures(project, range(10))
    workspace = show(project)
    dialog = ExportDialog(workspace, workspace.session)
    dialog.show()
    select_export(dialog, "training")
    assert dialog.settled.isChecked() and not dialog.training.validation.isEnabled()
    select_export(dialog, "yolo")
    assert not dialog.settled.isChecked() and not dialog.training.columns.isVisible()
    assert dialog.training.validation.isVisible() and dialog.training.validation.isEnabled()
    dialog.training.validation.setValue(30)
    dialog.training.test.setValue(0)
    dialog.export_to(tmp_path / "out.zip")
    settle()
    assert set(read_splits(tmp_path / "out.zip").values()) == {"train", "val"}
