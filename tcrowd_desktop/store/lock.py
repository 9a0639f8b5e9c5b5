"""Which process may write a project. The system holds the lock, so it goes with a process that crashes."""

import getpass
import os
import platform
import threading
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tcrowd_desktop.domain.filesystem import delete_file

_guard = threading.Lock()
_held: dict[Path, FileLock] = {}  # this process's locks; each counts the times that its project is open


def user_name() -> str:
    try:
        return getpass.getuser()
    except KeyError, OSError, ImportError:  # an account with no name, as in many containers
        return "operator"


class WriterLock:
    """Shared within a process: there, SQLite's own locks keep two open copies in step."""

    def __init__(self, project: Path) -> None:
        self._project = project.resolve()
        self._file = self._project.with_name(f".{self._project.name}.lock")
        self._note = self._file.with_suffix(".who")  # Windows lets nobody else read a locked file
        self._mine = False

    def take(self) -> str | None:
        """Returns why the project cannot be written, if it cannot."""
        with _guard:
            if self._mine:
                return None
            name = self._project.name
            if self._project.exists() and not os.access(self._project, os.W_OK):
                return f"{name} is a read-only file; copy it, or allow writing, to change it."
            try:
                # Whoever may write the project must be able to lock it.
                mode = self._project.stat().st_mode & 0o666
                lock = _held.get(self._file) or FileLock(self._file, blocking=False, thread_local=False, mode=mode)
                lock.acquire()
            except Timeout:
                return f"{name} is in use by {self._holder()}; until they close it, it can be read and exported only."
            except OSError as error:
                return f"{name} cannot be changed because its folder cannot be written ({error.strerror})."
            if self._file not in _held:
                self._sign()
            _held[self._file], self._mine = lock, True
            return None

    def release(self) -> None:
        with _guard:
            if self._mine:
                self._mine, lock = False, _held[self._file]
                if lock.lock_counter == 1:
                    del _held[self._file]
                    with suppress(OSError):
                        delete_file(self._note)
                lock.release()

    def _sign(self) -> None:
        with suppress(OSError):  # a full disk leaves the lock unsigned, and no less a lock
            delete_file(self._note)  # never write through a link that came with the folder
            with self._note.open("x", encoding="utf-8", errors="replace") as note:
                note.write(f"{user_name()} on {platform.node()} since {time.strftime('%d %b, %H:%M')}")

    def _holder(self) -> str:
        with suppress(OSError), self._note.open(encoding="utf-8", errors="replace") as note:
            if who := "".join(filter(str.isprintable, note.read(200))):
                return who
        return "another program"
