"""Copies of a project, in a folder beside it."""

import os
import re
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from uuid import uuid4

from tcrowd_desktop.domain.errors import StorageError
from tcrowd_desktop.domain.filesystem import delete_file, replace_file
from tcrowd_desktop.store import state
from tcrowd_desktop.store.database import Damaged, Database
from tcrowd_desktop.store.snapshots import SnapshotReader

_STAMP = "%Y-%m-%d %H.%M.%S UTC"
_NAME = re.compile(
    r"(\d{4}-\d\d-\d\d \d\d\.\d\d\.\d\d UTC)(?: (before upgrade|before restore|after deletion))?\.tcrowd"
)
_CLOCK_SLACK = timedelta(minutes=10)  # a backup dated further ahead than this was made under another clock
# The newest backup of each of so many of the latest periods is kept: single backups, days, and weeks.
_KEPT = {_STAMP: 6, "%Y-%m-%d": 5, "%G-%V": 4}
_STAGING_PREFIX = "unfinished"
_STAGING_NAME = re.compile(rf"{_STAGING_PREFIX}( [0-9a-f]{{8}})?")
_MAX_STAGING_AGE = timedelta(hours=1)  # a staging file that was not written for longer was left by a crash
_naming_lock = threading.Lock()  # a leaf lock: two backups must not get the same name


@dataclass(frozen=True)
class Backup:
    path: Path
    time: datetime
    size: int  # in bytes
    occasion: str = ""  # why it was made, unless by routine; such a backup is never removed

    @property
    def is_ahead(self) -> bool:
        """Whether it is dated in the future: the clock was wrong then, or is wrong now."""
        return self.time > datetime.now(UTC) + _CLOCK_SLACK


def folder_of(project: Path) -> Path:
    return project.with_name(f"{project.stem} backups")


def open_database(project: Path, create: bool = False) -> Database:
    """A file of an older format is backed up, and then upgraded."""
    return Database(project, create, before_upgrade=lambda db: make(db, "before upgrade"))


def listed(project: Path) -> list[Backup]:
    """Newest first, with those dated in the future last. Other files in the folder are left alone."""
    found = []
    for path in folder_of(project).glob("*.tcrowd"):
        try:
            if name := _NAME.fullmatch(path.name):
                time = datetime.strptime(name[1], _STAMP).replace(tzinfo=UTC)
                found.append(Backup(path, time, path.stat().st_size, name[2] or ""))
        except ValueError, OSError:  # no such date, or rotated away just now
            continue
    return sorted(found, key=lambda backup: (not backup.is_ahead, backup.time), reverse=True)


def make(db: Database, occasion: str = "") -> Backup:
    """It gets its name only once it is whole and on disk. Several threads may call this at once."""
    directory = folder_of(db.path)
    with _reported(f"A backup cannot be written in {directory}"):
        directory.mkdir(exist_ok=True)
        with _copy(db, directory / f"{_STAGING_PREFIX} {uuid4().hex[:8]}", like=db.path) as copy, _naming_lock:
            time = datetime.now(UTC).replace(microsecond=0)
            for newest in listed(db.path)[:1]:
                time = time if newest.is_ahead else max(time, newest.time + timedelta(seconds=1))
            path = directory / (f"{time:{_STAMP}} {occasion}".strip() + ".tcrowd")
            size = copy.stat().st_size
            replace_file(copy, path)
        return Backup(path, time, size, occasion)


def save_copy(db: Database, path: Path) -> Path:
    if path.exists():
        raise StorageError(f"{path} already exists; choose another name.")
    with (
        _reported(f"{path.name} cannot be written"),
        _copy(db, path.with_name(f".{path.name}.unfinished"), like=db.path) as copy,
    ):
        return replace_file(copy, path)


def rotate(project: Path) -> None:
    """Backups dated in the future are thinned out among themselves, so that they crowd out no others."""
    found, kept = [backup for backup in listed(project) if not backup.occasion], set[Backup]()
    for ahead, (period, count) in product((False, True), _KEPT.items()):
        newest = {backup.time.strftime(period): backup for backup in reversed(found) if backup.is_ahead == ahead}
        kept.update(list(newest.values())[-count:])
    with _reported(f"An old backup cannot be removed from {folder_of(project)}"):
        for backup in set(found) - kept:
            delete_file(backup.path)
    for path in folder_of(project).glob(f"{_STAGING_PREFIX}*"):
        with suppress(OSError):  # another thread may have renamed it
            age = datetime.now(UTC) - datetime.fromtimestamp(path.stat().st_mtime, UTC)
            if _STAGING_NAME.fullmatch(path.name) and age > _MAX_STAGING_AGE:
                path.unlink()


@contextmanager
def staged(backup: Path) -> Iterator[Database]:
    """A scratch copy of a backup, checked from end to end."""
    with (
        _reported(f"The backup {backup.name} cannot be read"),
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
    ):
        copy = Path(shutil.copyfile(backup, Path(scratch, backup.name)))
        try:
            with closing(Database(copy)) as db:
                with db.transaction():
                    if db.value("PRAGMA quick_check") != "ok":
                        raise Damaged(copy)
                SnapshotReader(db).read()
                yield db
        except Damaged as error:
            if error.path != copy:
                raise
            raise StorageError(f"The backup {backup.name} is damaged; choose another.") from error


def succeed(restored: Database, live: Database) -> None:
    """Make a restored copy carry on from the live file: counters keep rising, and revoked links stay revoked."""
    restored.execute("UPDATE state SET revision = ? + 1, epoch = ? + 1", *state.revision_and_epoch(live))
    for name, last in live.execute("SELECT name, seq FROM sqlite_sequence").fetchall():
        if not restored.execute("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", last, name).rowcount:
            restored.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", name, last)
    _carry_handouts(restored, live)
    revoke_links(restored)
    links = live.execute("SELECT token, worker FROM link").fetchall()
    restored.execute_many("INSERT INTO link (worker, token) SELECT id, ? FROM worker WHERE id = ?", links)


def _carry_handouts(restored: Database, live: Database) -> None:
    """Later hand-outs come along as recalled, with any workers that they need: their packets and unsent answers are
    still out. Ids are never reused, so they mean the same in both files."""
    newest = restored.value("SELECT ifnull(max(id), 0) FROM handout")
    later = "FROM handout WHERE id > ?"
    people = live.execute(f"SELECT id, name, role FROM worker WHERE id IN (SELECT worker {later})", newest)
    restored.execute_many("INSERT OR IGNORE INTO worker (id, name, role) VALUES (?, ?, ?)", people)
    restored.execute_many(
        """INSERT INTO handout (id, created, deadline, state, worker)
           SELECT ?, ?, ?, 'recalled', id FROM worker WHERE id = ?""",
        live.execute(f"SELECT id, created, deadline, worker {later}", newest),
    )
    restored.execute_many(
        """INSERT INTO handout_task (id, gain, handout, item, question) SELECT ?, ?, h.id, i.id, q.id
           FROM handout h, item i, question q WHERE h.id = ? AND i.id = ? AND q.id = ?""",
        live.execute("SELECT id, gain, handout, item, question FROM handout_task WHERE handout > ?", newest),
    )


def revoke_links(db: Database) -> None:
    db.execute("DELETE FROM link")


def put_in_place(restored: Database, project: Path) -> Path:
    """Swap a file that cannot be opened for a restored one. Returns where the old one is kept."""
    aside = project.with_name(f"{project.name}.damaged {datetime.now(UTC):%Y-%m-%d %H.%M.%S.%f}")
    incoming = project.with_name(f".{project.name}.restored")
    with _reported(f"{project.name} cannot be replaced"), _copy(restored, incoming, like=project):
        replace_file(project, aside)
        if (journal := Path(f"{project}-journal")).exists():  # it would be played into the restored file
            replace_file(journal, Path(f"{aside}-journal"))
        replace_file(incoming, project)
    return aside


@contextmanager
def _copy(db: Database, path: Path, like: Path) -> Iterator[Path]:
    """A copy that is on disk and as private as `like`, for the block to rename."""
    delete_file(path)
    try:
        path.touch((like.stat().st_mode & 0o666 if like.exists() else 0) | 0o600, exist_ok=False)
        db.copy_to(path)
        with path.open("rb+") as file:
            os.fsync(file.fileno())
        yield path
    finally:
        delete_file(path)


@contextmanager
def _reported(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"{what} ({error.strerror}).") from error
