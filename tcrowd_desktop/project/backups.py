"""Backups that a project makes by itself."""

import logging
import threading
import time
from contextlib import suppress

from tcrowd_desktop.domain.errors import StorageError
from tcrowd_desktop.project.file import Change, ProjectFile
from tcrowd_desktop.project.locking import holds_database_lock
from tcrowd_desktop.store import backups
from tcrowd_desktop.store.backups import Backup

BACKUP_SECONDS = 600


class Backups:
    def __init__(self, file: ProjectFile) -> None:
        self.problem: str | None = None  # why the last automatic backup failed
        self._file = file
        self._background: threading.Thread | None = None
        self._unsaved = False  # changed since the last backup
        self._closed = False
        self._next_backup = time.monotonic() + BACKUP_SECONDS
        file.listeners.append(self._committed)

    def make(self) -> Backup:
        self._file.db.require_writable()
        self._unsaved = False
        try:
            backup = backups.make(self._file.db)
        except BaseException:
            self._unsaved = True  # so that `close` tries again
            raise
        backups.rotate(self._file.path)
        self.problem = None
        return backup

    def close(self) -> None:
        if self._background and not holds_database_lock(self._file.db):
            self._background.join()
        elif self._background and self._background.is_alive():  # it needs the caller's lock, so it cannot finish
            self._unsaved = True
        ages = (abs(time.time() - backup.time.timestamp()) for backup in backups.listed(self._file.path))
        if not self._closed and not self._file.path.exists():  # closing would drop the only copy
            with suppress(StorageError):
                backups.make(self._file.db, "after deletion")
        elif self._unsaved and not any(age < BACKUP_SECONDS for age in ages):
            self._make_quietly()
        self._unsaved, self._closed = False, True

    def _committed(self, change: Change) -> None:
        with self._file.db.lock:
            self._unsaved = True
            if time.monotonic() >= self._next_backup:
                self._next_backup = time.monotonic() + BACKUP_SECONDS
                self._background = threading.Thread(target=self._make_quietly, name="backup")
                self._background.start()

    def _make_quietly(self) -> None:
        """A backup that fails must not fail the work that it is there to protect."""
        try:
            self.make()
        except StorageError as error:
            self.problem = str(error)
        except Exception as error:
            if not self._closed:
                logging.getLogger(__name__).exception("The automatic backup failed.")
                self.problem = f"The automatic backup failed with an unexpected error: {error!r}."
