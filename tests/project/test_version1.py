"""A file of format version 1 opens whole. `version1/make.py` says what it holds."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from tcrowd_desktop import Project, TCrowdError
from tcrowd_desktop.store.backups import rotate
from tests.project.test_packets import filled

MADE = Path(__file__).parent / "version1"
COLUMNS = ["item", "question", "worker", "value"]


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(MADE, tmp_path / "old") / "pets.tcrowd"


def version(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def answers(project):
    return project.answers()[COLUMNS].astype(str).to_numpy().tolist()


def saved_answers():
    return pd.read_csv(MADE / "answers.csv", dtype=str)[COLUMNS].to_numpy().tolist()


def test_it_opens_with_all_that_it_held(old):
    with Project.open(old) as project:
        assert answers(project) == saved_answers()
        results = project.results().set_index(["item", "question"])
        assert results.loc[[("pet0", "kind"), ("pet1", "age")], "value"].tolist() == ["cat", 1.5]
        assert list(project.snapshot().table.known.is_gold) == [True, False]
        assert project.earlier_answers()[["value", "now"]].to_numpy().tolist() == [["dog", "fox"]]
        assert project.history()["action"].iloc[0] == "Set up"
        assert [project.link_owner(token) for token in project.links().values()] == ["ann", "bob"]
        assert [each.key for each in project.queue("cy")] == ["pet5"]
        assert sorted(project.inbox()["text"]) == ["I cannot tell", "blurred"]
    assert version(old) == 3


def test_its_steps_of_undo_and_redo_still_work(old):
    with Project.open(old) as project:
        assert project.redo() == "Redid: Renamed bob to Robert"
        after, steps = answers(project), len(project.undo_steps())
        for _ in range(steps - 1):
            project.undo()
        spare = project.snapshot().whole_question("spare")[0]
        assert (spare.labels, spare.optional, spare.only_if) == (("x", "y"), False, {})
        assert [row[1] for row in answers(project)].count("spare") == 4
        assert project.snapshot().questions[0].labels == ("cat", "dog", "fox", "owl")
        for _ in range(steps - 1):
            project.redo()
        assert answers(project) == after


def test_a_packet_that_is_still_out_comes_back(old):
    packet = filled(old.with_name("cy.xlsx"), {1: {"kind": "owl", "age": 7}})  # owl has been merged into cat since
    with Project.open(old) as project:
        assert project.return_packet(packet).problems == []
        assert answers(project)[-2:] == [["pet5", "kind", "cy", "cat"], ["pet5", "age", "cy", "7.0"]]


def test_it_is_backed_up_first_and_old_backups_can_be_restored(old):
    with Project.open(old) as project:
        (kept,) = (backup for backup in project.backups() if backup.occasion == "before upgrade")
        (earlier,) = (backup for backup in project.backups() if not backup.occasion)
        project.restore(earlier.path)
        assert "spare" in project.snapshot().question_names
        for _ in range(8):
            project.back_up()
        rotate(old)
        assert version(kept.path) == 1
        project.restore(kept.path)
        assert answers(project) == saved_answers()


@pytest.mark.parametrize("obstacle", ["read-only", "no backup"])
def test_one_that_cannot_be_upgraded_is_read_and_left_as_it_is(old, monkeypatch, obstacle):
    if obstacle == "read-only":
        monkeypatch.setattr("os.access", lambda path, mode, **_: Path(path) != old)  # the tests may run as root
    else:
        shutil.rmtree(old.with_name("pets backups"))
        old.with_name("pets backups").write_text("in the way")
    with Project.open(old) as project:
        assert answers(project) == saved_answers()
        assert project.status()["items"] == 8
        monkeypatch.undo()
        with pytest.raises(TCrowdError, match="open it again"):
            project.add_worker("di")
    assert old.read_bytes() == (MADE / "pets.tcrowd").read_bytes()


def test_starting_like_it_leaves_it_as_it_is(old, tmp_path):
    with Project.create(tmp_path / "next.tcrowd", like=old) as project:
        assert project.snapshot().settings.guidelines == "Look closely."
    assert version(old) == 1


def list_values(project):
    """Answers and predictions, in the form in which version 1 listed them."""
    predictions = project.model_predictions().rename(columns={"model": "worker"})
    return sorted(answers(project) + predictions[COLUMNS].astype(str).to_numpy().tolist())


@pytest.mark.slow
def test_every_undo_step_works_where_a_model_was_a_worker(old):
    expected_states = json.loads((MADE / "models.json").read_text())
    with Project.open(old.with_name("models.tcrowd")) as project:
        index = len(project.undo_steps())
        assert index + len(project.redo_steps()) == len(expected_states) - 1
        for revert, direction, list_steps in 2 * [
            (project.redo, 1, project.redo_steps),
            (project.undo, -1, project.undo_steps),
        ]:
            while list_steps():
                action = revert()
                index += direction
                assert list_values(project) == expected_states[index], action
                assert set(project.snapshot().worker_names) <= {"ann"}, action
                is_excluded = any(model.excluded for model in project.snapshot().models)
                assert is_excluded == any(step.startswith("Excluded") for step in project.undo_steps())
        assert index == 0 and not project.snapshot().models
