"""A caller may hold the database lock around any verb, and slow work does not hold it."""

import os
import random
import threading
from contextlib import nullcontext

import pytest

from tcrowd_desktop import Question, TCrowdError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.project import backups, content_model, fits
from tcrowd_desktop.project.locking import holds_database_lock
from tcrowd_desktop.project.verbs import handing_out
from tcrowd_desktop.store import database
from tests.project.concurrency import TIMEOUT, Breakpoint, start_thread

# By verb: how to call it, and a slow function that it calls while it holds a serialization lock.
SLOW_VERBS = {
    "hand_out": (lambda project: project.hand_out("bob", 2), handing_out, "choose"),
    "refill": (lambda project: project.refill("cy"), handing_out, "choose"),
    "latest": (lambda project: project.latest(), fits, "fit"),
    "infer": (lambda project: project.infer(), content_model, "learn"),
}


@pytest.fixture(autouse=True)
def enable_refill(project):
    project.configure(auto_refill=True)
    project.submit("ann", "pet0", {"kind": "cat"})


@pytest.mark.parametrize("inner_verb", SLOW_VERBS)
@pytest.mark.parametrize("suspended_verb", SLOW_VERBS)
@pytest.mark.slow
def test_a_verb_inside_a_change_does_not_wait_for_another_thread(project, monkeypatch, suspended_verb, inner_verb):
    call, module, function_name = SLOW_VERBS[suspended_verb]
    breakpoint_ = Breakpoint(monkeypatch, module, function_name)
    suspended = start_thread(call, project)
    breakpoint_.wait_until_reached()

    def run_in_change():
        with project.change("Submit and call a verb"):
            project.submit("ann", "pet1", {"kind": "dog"})
            SLOW_VERBS[inner_verb][0](project)

    try:
        start_thread(run_in_change).result(TIMEOUT / 3)
    finally:
        breakpoint_.resume()
    suspended.result(TIMEOUT)
    assert len(project.latest().table) == 2


@pytest.mark.parametrize("verb", ["hand_out", "refill"])
def test_a_proposal_is_recomputed_after_a_hand_out_inside_a_change(project, monkeypatch, verb):
    project.set_stopping({"kind": {"max_answers": 1}, "age": {"max_answers": 1}})
    project.add_items({f"extra{index}": {} for index in range(60)})
    breakpoint_ = Breakpoint(monkeypatch, handing_out, "reasons")
    suspended = start_thread(lambda: len(project.hand_out("bob", 40)) if verb == "hand_out" else project.refill("bob"))
    breakpoint_.wait_until_reached()
    with project.change("Hand out"):
        assert len(project.hand_out("cy", 40)) == 40
    breakpoint_.resume()
    assert suspended.result(TIMEOUT) == 40


def test_closing_under_the_database_lock_does_not_wait_for_the_backup_thread(project, monkeypatch):
    monkeypatch.setattr(project.services.backups, "_next_backup", 0)
    breakpoint_ = Breakpoint(monkeypatch, backups.backups, "folder_of")

    def submit_and_close():
        with project.locked():
            project.submit("ann", "pet1", {"kind": "dog"})  # starts the automatic backup
            breakpoint_.wait_until_reached()
            project.close()

    try:
        start_thread(submit_and_close).result(TIMEOUT / 3)
    finally:
        breakpoint_.resume()
    assert len(project.backups()) == 1


@pytest.mark.parametrize("verb", ["back_up", "restore"])
def test_a_backup_verb_under_the_database_lock_overtakes_a_running_backup(project, monkeypatch, verb):
    first_backup = project.back_up()
    project.submit("ann", "pet1", {"kind": "dog"})
    breakpoint_ = Breakpoint(monkeypatch, database.time, "sleep")  # between two steps of the copy
    running = start_thread(project.back_up)
    breakpoint_.wait_until_reached()

    def call_verb():
        with project.locked():
            project.back_up() if verb == "back_up" else project.restore(first_backup.path)

    try:
        start_thread(call_verb).result(TIMEOUT / 3)
    finally:
        breakpoint_.resume()
    running.result(TIMEOUT)
    assert len(project.answers()) == (2 if verb == "back_up" else 1)
    assert len(project.backups()) == 3
    for backup in project.backups():
        with backups.backups.staged(backup.path) as copy:  # checks its integrity
            assert copy.value("SELECT count(*) FROM answer") in (1, 2)


@pytest.mark.parametrize("verb", ["back_up", "save_copy", "restore"])
def test_copying_inside_a_change_is_refused(project, tmp_path, verb):
    arguments = {"back_up": [], "save_copy": [tmp_path / "copy.tcrowd"], "restore": [project.back_up().path]}[verb]
    with pytest.raises(TCrowdError, match="inside a change"), project.change("Copy"):
        getattr(project, verb)(*arguments)


def test_a_staging_file_left_by_a_crash_is_removed(project):
    directory = project.back_up().path.parent
    for name in ("unfinished 0123abcd", "unfinished notes"):
        (directory / name).touch()
        os.utime(directory / name, (0, 0))
    project.back_up()
    assert [path.name for path in directory.glob("unfinished*")] == ["unfinished notes"]


@pytest.mark.parametrize("verb", ["latest", "fit", "infer"])
@pytest.mark.parametrize("adds_items", [False, True])
@pytest.mark.slow
def test_a_result_of_a_rolled_back_change_is_not_reused(project, verb, adds_items):
    project.infer()

    def submit(kind, item_count):
        if adds_items:
            project.add_items({f"new{index}": {"text": kind} for index in range(item_count)})
        project.submit("ann", "pet1", {"kind": kind})

    with pytest.raises(ZeroDivisionError), project.change("Rolled back"):
        submit("dog", 1)
        getattr(project, verb)()
        raise ZeroDivisionError
    submit("fox", 3)  # gets the same answer id and epoch
    tasks = getattr(project, verb)().tasks
    assert tasks.query("item == 'pet1' and question == 'kind'")["value"].tolist() == ["fox"]


class CheckedLock:
    """A serialization lock that records an acquisition in the wrong order instead of risking a deadlock."""

    thread_state = threading.local()

    def __init__(self, name, rank, db, violations):
        self.name, self.rank, self.db, self.violations = name, rank, db, violations
        self.lock, self.acquisition_count = threading.Lock(), 0

    def __enter__(self):
        stack = vars(self.thread_state).setdefault("stack", [])
        if holds_database_lock(self.db) or any(lock.rank >= self.rank for lock in stack):
            self.violations.append((self.name, [lock.name for lock in stack]))
            raise AssertionError(f"{self.name} was acquired out of order")
        self.lock.acquire()
        self.acquisition_count += 1
        stack.append(self)

    def __exit__(self, *exception):
        self.thread_state.stack.pop()
        self.lock.release()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_random_verbs_in_threads_follow_the_lock_order(project, monkeypatch, seed):
    project.add_question(Question("name", "text", only_if={"kind": ("cat",)}))  # its fit reads the items' content
    services, violations = project.services, []
    owners = [(services, "handout_lock", 0), (services.fits, "_update_lock", 1)]
    owners += [(services.content, "_training_lock", 1)]
    locks = [CheckedLock(name, rank, project.file.db, violations) for _, name, rank in owners]
    for (owner, name, _), lock in zip(owners, locks, strict=True):
        vars(owner)[name] = lock
    monkeypatch.setattr(backups, "BACKUP_SECONDS", 0.2)
    monkeypatch.setattr(services.backups, "_next_backup", 0)
    project.listeners.append(lambda change: project.latest())

    def run_verbs(worker):
        rng = random.Random(f"{seed} {worker}")
        verbs = [
            lambda: project.submit(worker, f"pet{rng.randrange(6)}", {"kind": "cat", "name": rng.choice("ab")}),
            lambda: project.hand_out(worker, 2),
            lambda: project.refill_all([worker]),
            lambda: project.hand_out_plan(project.plan(capacity=2)),
            lambda: project.why_no_tasks(worker),
            lambda: project.learn(Progress()),
            lambda: project.similar_items("pet0"),
            *(project.latest, project.fit, project.infer, project.status, project.results),
        ]
        for verb in rng.sample(verbs * 2, 2 * len(verbs)):
            with rng.choice([nullcontext, nullcontext, project.locked, lambda: project.change("Batch")])():
                verb()

    project.infer()
    for future in [start_thread(run_verbs, worker) for worker in ("ann", "bob", "cy")]:
        future.result(4 * TIMEOUT)
    assert violations == []
    assert all(lock.acquisition_count for lock in locks)
    assert project.latest().snapshot.revision == project.snapshot().revision
