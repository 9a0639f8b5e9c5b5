import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tcrowd_desktop import Project, TCrowdError
from tcrowd_desktop.cli import main
from tcrowd_desktop.domain.errors import StorageError
from tcrowd_desktop.project import backups as automatic
from tcrowd_desktop.store import backups
from tests.project.test_packets import filled

HOLDER = "import sys, tcrowd_desktop as t; p = t.Project.open(sys.argv[1]); print(flush=True); sys.stdin.read()"


@pytest.mark.slow
def test_a_second_process_is_told_who_has_the_project_and_takes_over_after_a_crash(project, tmp_path):
    project.submit("ann", "pet0", {"kind": "cat"})
    project.close()
    command, env = [sys.executable, "-c", HOLDER, project.path], os.environ | {"LOGNAME": "maria"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as holder:
        holder.stdout.readline()
        with Project.open(project.path) as second:
            assert "in use by maria on" in second.read_only_reason
            assert second.infer().tasks["value"][0] == "cat"
            second.export(tmp_path / "out.csv")
            assert "cat" in (tmp_path / "out.csv").read_text(encoding="utf-8")
            with pytest.raises(StorageError, match="maria"):
                second.submit("bob", "pet0", {"kind": "dog"})
            holder.kill()
            holder.wait()
            assert second.submit("bob", "pet0", {"kind": "dog"}) == 1
            assert second.read_only_reason is None


def test_one_process_may_open_a_project_twice(project):
    with Project.open(project.path) as twin:
        twin.pause_worker("ann")
    assert project.undo() == "Undid: Paused ann"


def test_a_full_disk_is_reported_and_the_answer_can_be_sent_again(project):
    project.file.db.execute(f"PRAGMA max_page_count = {project.file.db.value('PRAGMA page_count')}")
    with pytest.raises(StorageError, match="disk is full"):
        for age in range(30):
            project.submit("ann", "pet0", {"age": age}, comment="x" * 1500)
    assert project.snapshot().answers.value.tolist() == [age - 1]
    project.file.db.execute("PRAGMA max_page_count = 100000")
    assert project.submit("ann", "pet0", {"age": age}, comment="x" * 1500) == 1


@pytest.fixture
def public_folder():
    if not hasattr(os, "setresuid"):
        pytest.skip("needs Linux's permissions")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


@contextmanager
def without_privileges():
    """Root may write anything, so root is nobody for a moment."""
    before = os.getuid(), os.geteuid()
    if before == (0, 0):
        os.setresuid(65534, 65534, 0)
    try:
        yield
    finally:
        os.setresuid(*before, -1)


@pytest.mark.parametrize(("file_mode", "cause"), [(0o444, "read-only file"), (0o666, "folder cannot be written")])
def test_a_read_only_project_is_reported_and_can_be_read(project, public_folder, file_mode, cause):
    project.submit("ann", "pet0", {"kind": "cat"})
    project.infer()
    path = Path(shutil.copy(project.path, public_folder))
    path.chmod(file_mode)
    public_folder.chmod(0o555)
    with without_privileges(), Project.open(path) as copy:
        assert cause in copy.read_only_reason
        assert copy.infer().tasks["value"][0] == "cat"
        with pytest.raises(StorageError, match=cause):
            copy.submit("bob", "pet0", {"kind": "dog"})


def test_a_project_moved_while_open_says_so(project):
    project.path.rename(project.path.with_name("elsewhere.tcrowd"))
    with pytest.raises(StorageError, match="moved or deleted"):
        project.submit("ann", "pet0", {"kind": "cat"})


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE TRIGGER t AFTER INSERT ON answer BEGIN DELETE FROM known; END",
        "DROP VIEW unanswered_task; CREATE VIEW unanswered_task AS SELECT 1",
        "DROP TABLE skip",
        "PRAGMA user_version = -1",
        "UPDATE answer SET value = 1e18",
        "UPDATE answer SET worker = 99",
        "UPDATE answer SET time = 'noon'",
        "UPDATE question SET kind = 'continuous'",
        "UPDATE worker SET role = 'boss'",
        "UPDATE item SET content = '[1]'",
        "INSERT INTO setting (name, value) VALUES ('gold_rate', '\"all\"')",
        "UPDATE worker SET name = CAST(x'ff' AS TEXT) WHERE id = 1",
        "DELETE FROM state",
    ],
)
@pytest.mark.slow
def test_a_file_that_was_tampered_with_is_refused_plainly(project, sql):
    project.submit("ann", "pet0", {"kind": "cat"})
    project.close()
    with closing(sqlite3.connect(project.path)) as connection:
        connection.executescript(sql)
    with pytest.raises(StorageError, match=r"damaged|not safe"), Project.open(project.path) as opened:
        opened.snapshot()
        opened.item("pet0")


def test_backups_are_made_while_working_and_on_closing(tmp_path, monkeypatch):
    with Project.create(tmp_path / "a.tcrowd") as short:
        short.add_worker("ann")
    with Project.open(short.path) as again:
        again.add_worker("bob")
    assert len(short.backups()) == 1
    monkeypatch.setattr(automatic, "BACKUP_SECONDS", 0)
    with Project.open(short.path) as long:
        long.add_worker("cy")
        for thread in threading.enumerate():
            if thread.name == "backup":
                thread.join()
        with Project.open(long.backups()[0].path) as copy:
            assert list(copy.snapshot().worker_names) == ["ann", "bob", "cy"]


def test_a_backup_that_fails_is_reported_and_stops_no_work(tmp_path):
    (tmp_path / "a backups").write_text("in the way")
    with Project.create(tmp_path / "a.tcrowd") as project:
        project.add_worker("ann")
    assert "backup cannot be written" in project.backup_problem


def test_a_backup_made_during_work_is_whole(project, monkeypatch):
    monkeypatch.setattr("tcrowd_desktop.store.database._PAGES_PER_STEP", 1)
    copying = threading.Thread(target=project.back_up)
    copying.start()
    for age in range(20):
        project.submit("ann", "pet0", {"age": age, "kind": ("cat", "dog")[age % 2]})
    copying.join()
    with backups.staged(project.backups()[0].path) as copy:
        submits = copy.value("SELECT count(*) FROM history WHERE by_worker")
        assert copy.value("SELECT (SELECT count(*) FROM answer) + count(*) FROM past_answer") == 2 * submits


def test_rotation_keeps_recent_daily_and_weekly_backups_and_other_peoples_files(project):
    folder, end = backups.folder_of(project.path), datetime(2026, 3, 29, 23, tzinfo=UTC)
    folder.mkdir()
    (folder / "mine.tcrowd").touch()
    for hours in range(0, 24 * 40, 3):
        (folder / f"{end - timedelta(hours=hours):%Y-%m-%d %H.%M.%S} UTC.tcrowd").touch()
    backups.rotate(project.path)
    ages = [(end - backup.time) / timedelta(hours=1) for backup in project.backups()]
    assert ages == [0, 3, 6, 9, 12, 15, 24, 48, 72, 96, 168, 336, 504]
    assert (folder / "mine.tcrowd").exists()


def test_restoring_can_itself_be_taken_back_and_revives_no_link_or_id(project):
    project.submit("ann", "pet0", {"kind": "cat"})
    with project.change("Made links"):
        project.file.db.execute("INSERT INTO link (worker, token) VALUES (1, 'revoked'), (2, 'live')")
    backup = project.back_up()
    with project.change("Revoked a link"):
        project.file.db.execute("DELETE FROM link WHERE worker = 1")
    project.submit("ann", "pet0", {"kind": "dog"})
    used = project.snapshot().answer_ids[-1]
    assert project.infer().tasks["value"][0] == "dog"
    project.restore(backup.path)
    assert project.infer().tasks["value"][0] == "cat"
    assert project.file.db.execute("SELECT token FROM link").fetchall() == [("live",)]
    project.submit("bob", "pet1", {"kind": "fox"})
    assert project.snapshot().answer_ids[-1] > used
    project.pause_worker("bob")
    project.undo()
    assert not project.snapshot().workers[1].paused
    project.restore(project.backups()[0].path)
    assert list(project.answers()["value"]) == ["dog"]


def test_a_foreign_or_damaged_backup_is_refused(project, tmp_path):
    Project.create(tmp_path / "other.tcrowd").close()
    with pytest.raises(TCrowdError, match="another project"):
        project.restore(tmp_path / "other.tcrowd")
    backup = project.back_up().path
    backup.write_bytes(backup.read_bytes()[:20_000])
    with pytest.raises(TCrowdError, match="choose another"):
        project.restore(backup)
    assert len(project.snapshot().workers) == 3


@pytest.mark.parametrize("left", [0, 50, 20_000])
def test_a_project_too_damaged_to_open_is_restored_and_the_wreck_is_kept(project, capsys, left):
    project.submit("ann", "pet0", {"kind": "cat"})
    project.close()
    wreck = project.path.read_bytes()[:left]
    project.path.write_bytes(wreck)
    assert main(["restore", str(project.path)]) == 0
    assert main(["restore", str(project.path), capsys.readouterr().out.strip()]) == 0
    with Project.open(project.path) as restored:
        assert list(restored.answers()["value"]) == ["cat"]
    assert [path.read_bytes() for path in project.path.parent.glob("*.damaged*")] == [wreck]


def place(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(name.encode())


def test_a_project_copied_while_open_is_whole_and_free(tmp_path):
    place(tmp_path / "here", "media/écran 1.png")
    with Project.create(tmp_path / "here" / "a.tcrowd") as project:
        project.add_items({"a": {"picture": "media/écran 1.png"}})
        shutil.copytree(tmp_path / "here", tmp_path / "there", ignore=shutil.ignore_patterns("*.lock"))
        with Project.open(tmp_path / "there" / "a.tcrowd") as copy:
            assert (copy.read_only_reason, copy.missing_media()) == (None, [])
            assert copy.item("a").media_path("picture") == tmp_path / "there" / "media" / "écran 1.png"


def test_missing_media_is_relinked_by_the_longest_matching_path_and_never_by_a_guess(project, tmp_path):
    paths = ["old/cats/1.png", "C:\\pets\\Dogs\\1.PNG", "old/écran.png", "old/1.png", "old/gone.wav"]
    project.add_items({f"pet{k}": {"file": path} for k, path in enumerate(paths)})
    place(tmp_path / "new", "cats/1.png", "dogs/1.png", "e\u0301cran.png")
    assert len(project.missing_media()) == 5
    relinked = project.relink_media(tmp_path / "new")
    assert (relinked.found, relinked.ambiguous, relinked.missing) == (3, 1, 1)
    assert [project.item(f"pet{k}").fields["file"] for k in range(2)] == ["new/cats/1.png", "new/dogs/1.png"]
    assert [path for _, _, path in project.missing_media()] == paths[3:]


def test_after_a_restore_a_later_packet_is_still_accepted(project, tmp_path):
    backup = project.back_up()
    project.add_worker("di")
    project.hand_out_items(["pet0"], "di")
    packet = project.export_packet("di", tmp_path / "di.xlsx").path
    project.restore(backup.path)
    assert project.queue("di") == []
    returned = project.return_packet(filled(packet, {1: {"kind": "fox", "age": 2}}))
    assert (returned.answers, returned.problems) == (2, [])


def test_the_copy_made_before_a_restore_is_never_rotated_away(project):
    backup = project.back_up()
    project.submit("ann", "pet0", {"kind": "cat"})
    project.restore(backup.path)
    for _ in range(8):
        project.back_up()
    (kept,) = (each for each in project.backups() if each.occasion == "before restore")
    project.restore(kept.path)
    assert len(project.answers()) == 1


@pytest.mark.parametrize("wrong_year", [1980, 2200])
def test_a_backup_under_a_wrong_clock_leaves_the_daily_ones_alone(project, wrong_year):
    first, now = project.back_up(), datetime.now(UTC)
    days = [now - timedelta(days=n) for n in range(1, 4)]
    for moment in (*days, now.replace(year=wrong_year, day=1)):
        shutil.copy(first.path, first.path.with_name(f"{moment:%Y-%m-%d %H.%M.%S} UTC.tcrowd"))
    for _ in range(8):
        made = project.back_up()
    assert abs(made.time - now) < timedelta(minutes=1)
    assert project.backups()[0] == made
    assert {day.date() for day in days} <= {each.time.date() for each in project.backups()}


@pytest.mark.skipif(os.name == "nt", reason="Windows does not delete an open file")
def test_a_project_that_is_deleted_while_open_can_be_saved_elsewhere_and_is_backed_up_on_closing(project, tmp_path):
    project.submit("ann", "pet0", {"kind": "cat"})
    project.path.unlink()
    assert project.is_missing
    saved = project.save_copy(tmp_path / "saved.tcrowd")
    with pytest.raises(StorageError, match="already exists"):
        project.save_copy(saved)
    project.close()
    for path in (saved, project.backups()[0].path):
        with Project.open(path) as found:
            assert len(found.answers()) == 1
