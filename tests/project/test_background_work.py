"""Results that arrive out of order, and exceptions in background threads."""

import threading

import pytest

from tcrowd_desktop import Project
from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.project import content_model, fits
from tcrowd_desktop.project.refitting import refitting
from tcrowd_desktop.store import backups
from tcrowd_desktop.web.batching import Batcher
from tests.project.concurrency import TIMEOUT, Breakpoint, start_thread


def test_an_older_fit_does_not_replace_a_newer_one(project, monkeypatch):
    project.submit("ann", "pet0", {"kind": "cat"})
    breakpoint_ = Breakpoint(monkeypatch, fits, "fit")
    older = start_thread(project.fit)
    breakpoint_.wait_until_reached()
    project.submit("ann", "pet1", {"kind": "dog"})
    newer = project.fit()
    breakpoint_.resume()
    assert len(older.result(TIMEOUT).table) == 1
    assert project.services.fits.last is newer
    assert project.fit().estimate is newer.estimate


def test_a_cancelled_fit_does_not_replace_a_finished_one_of_the_same_revision(project, monkeypatch):
    for worker, kind, age in (("ann", "cat", 3), ("bob", "cat", 4), ("cy", "dog", 9)):
        project.submit(worker, "pet0", {"kind": kind, "age": age})
    progress, breakpoint_ = Progress(), Breakpoint(monkeypatch, Analysis, "of")
    progress.cancel()
    cancelled = start_thread(project.fit, progress)
    breakpoint_.wait_until_reached()
    finished = project.fit()
    breakpoint_.resume()
    assert cancelled.result(TIMEOUT).estimate.trace.stop != finished.estimate.trace.stop
    assert project.services.fits.last is finished


def test_older_training_does_not_replace_newer_training(project, monkeypatch):
    project.submit("ann", "pet0", {"kind": "cat"})
    breakpoint_ = Breakpoint(monkeypatch, content_model, "learn")
    older = start_thread(project.infer)
    breakpoint_.wait_until_reached()
    with project.locked():
        project.submit("ann", "pet1", {"kind": "dog"})
        project.infer()
    version = project.services.content.version
    breakpoint_.resume()
    older.result(TIMEOUT)
    project.infer()
    assert project.services.content.version == version


def test_a_fit_inside_a_change_leaves_no_history(project):
    project.submit("ann", "pet0", {"kind": "cat"})
    with project.change("Only reads"):
        project.infer()
    assert "Only reads" not in list(project.history()["action"])


@pytest.mark.parametrize("verb", ["fit", "learn"])
def test_refitting_survives_an_exception_and_logs_it_once(project, monkeypatch, caplog, verb):
    failures, recovered = [MemoryError("simulated")] * 3, threading.Event()

    def fail_then_recover(progress):
        if failures:
            raise failures.pop()
        recovered.set()

    monkeypatch.setattr(project, verb, fail_then_recover)
    with refitting(project, least_pause=0.001):
        assert recovered.wait(TIMEOUT)
    assert [record.exc_info[0] for record in caplog.records] == [MemoryError]


def test_an_unexpected_backup_failure_is_reported_and_retried_on_close(project, monkeypatch):
    def fail(*args):
        raise MemoryError("simulated")

    with monkeypatch.context() as patch:
        patch.setattr(backups, "make", fail)
        patch.setattr(project.services.backups, "_next_backup", 0)
        project.submit("ann", "pet0", {"kind": "cat"})
        project.services.backups._background.join(TIMEOUT)
    assert "simulated" in project.backup_problem
    project.close()
    assert len(project.backups()) == 1


def test_the_database_is_closed_even_if_another_service_fails_to_close(tmp_path, monkeypatch):
    project, closed = Project.create(tmp_path / "new.tcrowd"), []
    close_database = project.file.db.close
    monkeypatch.setattr(project.file.db, "close", lambda: closed.append(close_database()))
    monkeypatch.setattr(project.services.backups, "close", lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        project.close()
    assert len(closed) == 1


@pytest.mark.parametrize(("failure", "error_type"), [("extra result", ValueError), ("exit", SystemExit)])
def test_a_batcher_serves_the_next_request_after_a_failure(failure, error_type):
    def serve(requests):
        if requests == ["exit"]:
            raise SystemExit
        return requests * 2 if requests == ["extra result"] else requests

    batcher = Batcher(serve)
    with pytest.raises(error_type):
        batcher(failure)
    assert start_thread(batcher, "next").result(TIMEOUT) == "next"
