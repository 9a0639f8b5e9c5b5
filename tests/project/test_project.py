import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from tcrowd_desktop import Project, TCrowdError
from tcrowd_desktop.domain.errors import StorageError
from tcrowd_desktop.store import schema


def test_an_acknowledged_change_is_on_disk(project):
    project.submit("ann", "pet0", {"kind": "Cat ", "age": "2,5"})
    with Project.open(project.path) as other:
        assert list(other.answers()["value"]) == ["cat", 2.5]


def test_a_correction_replaces_the_answer_and_a_repeat_does_nothing(project):
    assert [project.submit("ann", "pet0", {"age": age}) for age in (5, 4, 4)] == [1, 1, 0]
    assert list(project.answers()["value"]) == [4]
    assert project.file.db.execute("SELECT value FROM past_answer").fetchall() == [(5,)]


def test_a_failed_change_leaves_nothing(project):
    with pytest.raises(TCrowdError, match="outside the range"), project.change("Two steps"):
        project.submit("ann", "pet0", {"kind": "cat"})
        assert len(project.snapshot().answers) == 1
        project.submit("ann", "pet0", {"age": 99})
    project.submit("bob", "pet1", {"kind": "fox"})
    assert list(project.answers()["worker"]) == ["bob"]


def test_the_running_snapshot_equals_a_fresh_one(project, rng):
    for _ in range(40):
        values = {"kind": rng.choice(["cat", "dog"]), "age": int(rng.integers(3))}
        project.submit(rng.choice(["ann", "bob"]), f"pet{rng.integers(4)}", values)
    with Project.open(project.path) as other:
        for name in ("task", "worker", "value"):
            np.testing.assert_array_equal(*(getattr(each.snapshot().answers, name) for each in (project, other)))


def test_a_worker_never_gets_a_task_twice(project):
    project.submit("ann", "pet0", {"kind": "cat"})
    given = pd.concat([project.hand_out("ann", 4) for _ in range(5)])
    assert len(given) == len(given.drop_duplicates(["item", "question"])) == 11
    assert project.reserve("ann", given).empty


def test_a_paused_worker_gets_nothing(project):
    project.pause_worker("ann")
    with pytest.raises(TCrowdError, match="paused"):
        project.hand_out("ann", 1)


def test_a_rename_keeps_the_answers_and_refuses_a_taken_name(project):
    project.submit("ann", "pet0", {"kind": "cat"})
    project.rename_worker("ann", "Anna")
    assert project.infer().workers.set_index("worker")["n_answers"]["Anna"] == 1
    with pytest.raises(TCrowdError, match="already a worker"):
        project.rename_worker("bob", "anna")


def test_the_last_result_is_kept(project):
    for worker, age in (("ann", 3), ("bob", 4), ("cy", 9)):
        project.submit(worker, "pet0", {"kind": "cat", "age": age})
    first, steps = project.infer(), []
    with Project.open(project.path) as other:
        again = other.infer(on_step=steps.append)
    assert not steps
    assert again.estimate.trace == first.estimate.trace
    pd.testing.assert_frame_equal(again.tasks, first.tasks, atol=1e-3)


def test_a_newer_format_is_refused_untouched(project):
    project.close()
    with closing(sqlite3.connect(project.path)) as connection:
        connection.execute("PRAGMA user_version = 999")
    before = project.path.read_bytes()
    with pytest.raises(TCrowdError, match="newer version"):
        Project.open(project.path)
    assert project.path.read_bytes() == before


def test_an_older_format_is_migrated_whole_or_not_at_all(project, monkeypatch):
    project.submit("ann", "pet0", {"kind": "cat"})
    project.close()
    released, step = schema.MIGRATIONS, "ALTER TABLE item ADD COLUMN extra TEXT"
    monkeypatch.setattr(schema, "MIGRATIONS", (*released, (step, "NOT SQL")))
    with pytest.raises(sqlite3.OperationalError):
        Project.open(project.path)
    monkeypatch.setattr(schema, "MIGRATIONS", (*released, (step,)))
    with Project.open(project.path) as upgraded:
        assert upgraded.file.db.value("PRAGMA user_version") == len(released) + 1
        assert len(upgraded.answers()) == 1


def test_creating_never_overwrites(project):
    with pytest.raises(TCrowdError, match="already exists"):
        Project.create(project.path)


def test_an_old_sqlite_is_refused_before_a_file_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 35, 5))
    with pytest.raises(StorageError, match=r"SQLite 3\.36 or later"):
        Project.create(tmp_path / "new.tcrowd")
    assert not (tmp_path / "new.tcrowd").exists()
