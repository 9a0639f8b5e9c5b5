"""A file of format version 2 opens whole. `version2/make.py` lists what it holds."""

import json
import shutil
from pathlib import Path

import pytest

from tcrowd_desktop import Project
from tests.project.test_packets import filled
from tests.project.test_version1 import version
from tests.project.version2.make import describe_project

FIXTURE_DIRECTORY = Path(__file__).parent / "version2"


@pytest.fixture
def path(tmp_path):
    return shutil.copytree(FIXTURE_DIRECTORY, tmp_path / "old") / "pets.tcrowd"


def test_it_opens_with_all_of_its_content(path):
    expected = json.loads((FIXTURE_DIRECTORY / "content.json").read_text())
    with Project.open(path) as project:
        actual = describe_project(project)
        assert project.snapshot().disclosures.worker.tolist() == [project.snapshot().worker_index("di")]
        assert len(project.results()) > 0
    column_names = expected["answers"][0].keys()  # later releases append columns
    actual["answers"] = [{name: row[name] for name in column_names} for row in actual["answers"]]
    assert actual == expected
    assert version(path) == 3


def test_all_steps_can_be_undone_and_redone(path):
    with Project.open(path) as project:
        project.redo()
        expected = describe_project(project)
        step_count = len(project.undo_steps()) - 2  # workers have used what the first two steps added
        for _ in range(step_count):
            project.undo()
        assert project.snapshot().whole_question("marks")[0].labels == ("spots", "scar", "collar")
        assert project.snapshot().whole_question("kind")[0].labels == ("cat", "dog", "fox", "owl")
        for _ in range(step_count):
            project.redo()
        actual = describe_project(project)
        assert all(actual[key] == expected[key] for key in ("answers", "questions", "earlier_answers", "fixed_values"))
        for _ in range(step_count + 2):
            project.undo()
        assert [field.name for field in project.item("pet0").shown_fields()] == ["text", "photo"]


def test_a_packet_that_is_still_out_is_returned(path):
    packet = filled(path.with_name("cy.xlsx"), {1: {"kind": "owl", "marks: scar": "yes"}})  # owl is merged into cat
    with Project.open(path) as project:
        assert project.return_packet(packet).problems == []
        values = project.answers().query("worker == 'cy'").set_index("question")["value"]
        assert values[["kind", "marks: spots", "marks: scar"]].tolist() == ["cat", "no", "yes"]


def test_its_backup_can_be_restored(path):
    with Project.open(path) as project:
        (backup,) = (backup for backup in project.backups() if not backup.occasion)
        project.restore(backup.path)
        assert project.snapshot().whole_question("kind")[0].labels == ("cat", "dog", "fox", "owl")


def test_a_version_1_file_with_models_that_was_already_upgraded_has_no_step_that_fails(path):
    with Project.open(path.with_name("models.tcrowd")) as project:
        assert len(project.model_predictions()) == 4
        for revert, list_steps in ((project.redo, project.redo_steps), (project.undo, project.undo_steps)):
            while list_steps():
                revert()
                assert set(project.snapshot().worker_names) <= {"ann"}
        assert project.answers().empty
