"""One connection to a project file, shared by threads."""

import json
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import compress, count
from pathlib import Path
from typing import Any

import numpy as np

from tcrowd_desktop.domain.errors import StorageError
from tcrowd_desktop.domain.filesystem import delete_file
from tcrowd_desktop.store import migrations, schema
from tcrowd_desktop.store.lock import WriterLock

# SQLite would store these as blobs, silently.
sqlite3.register_adapter(np.int64, int)
sqlite3.register_adapter(np.int32, int)
sqlite3.register_adapter(np.bool_, int)

_CAUSES = {
    sqlite3.SQLITE_READONLY_DBMOVED: "was moved or deleted while it was open; close it and open it where it is now",
    sqlite3.SQLITE_FULL: "cannot be written because the disk is full",
    sqlite3.SQLITE_READONLY: "cannot be written because it or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check that its folder exists and may be written",
    sqlite3.SQLITE_IOERR: "cannot be read or written; check the disk or the network share",
    sqlite3.SQLITE_BUSY: "is being written by another program; try again in a moment",
}
_PRAGMAS = (
    *("trusted_schema = OFF", "cell_size_check = ON"),  # the file may come from anyone
    *("foreign_keys = ON", "synchronous = EXTRA", "fullfsync = ON", "temp_store = MEMORY"),
    "cache_size = -32000",
    "recursive_triggers = ON",  # so that undo sees the rows that REPLACE deletes
)
_BAD_TEXT = ("Could not decode to UTF-8", "malformed JSON")  # these errors have no code of their own
_FOREIGN = "is not a T-Crowd project"
_PAGES_PER_STEP = 512
_ROWS_PER_INSERT = 500  # twice as fast as one row at a time


def id_list(ids: Iterable[int] | np.ndarray) -> str:
    """Many ids as one parameter, for `json_each`."""
    return json.dumps(ids.tolist() if isinstance(ids, np.ndarray) else list(map(int, ids)))


class Damaged(StorageError):
    """The file's content is not a sound project."""

    def __init__(self, path: Path, fault: str = "is damaged; restore a backup with `tcrowd restore`") -> None:
        super().__init__(f"{path.name} {fault}.")
        self.path = path


class Database:
    """Uses the rollback journal: WAL fails on network shares, and a copy of an open WAL file is incomplete."""

    def __init__(
        self,
        path: Path,
        create: bool = False,
        read_only: bool = False,
        before_upgrade: Callable[[Database], object] | None = None,
    ) -> None:
        if sqlite3.sqlite_version_info < (3, 36):
            raise StorageError(f"Projects need SQLite 3.36 or later, and this Python has {sqlite3.sqlite_version}.")
        if create and path.exists():
            raise StorageError(f"{path} already exists; choose another name.")
        if not create and not path.is_file():
            raise StorageError(f"There is no project at {path}.")
        self.path = path
        self.lock = threading.RLock()
        self.read_only_reason = f"{path.name} is open for reading only." if read_only else None
        self._writer = WriterLock(path)
        self._never_writes = read_only
        self._connection = self._connect(path)
        try:
            self._prepare(create, before_upgrade)
        except BaseException:
            self.close()
            if create:
                delete_file(path)
            raise

    def _connect(self, path: Path | str) -> sqlite3.Connection:
        with self._explained():
            connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        # SQLite's own LIKE knows the letter case of English only.
        connection.create_function("holds", 2, lambda text, part: part.casefold() in text.casefold())
        return connection

    def _configure(self) -> None:
        for pragma in _PRAGMAS:
            self.execute(f"PRAGMA {pragma}")

    def _prepare(self, create: bool, before_upgrade: Callable[[Database], object] | None) -> None:
        with self._explained():
            self._configure()
            version = self.value("PRAGMA user_version")
            if not create and self.value("PRAGMA application_id") != schema.APPLICATION_ID:
                raise Damaged(self.path, _FOREIGN)
            if version > len(schema.MIGRATIONS):
                raise StorageError(f"{self.path.name} was made by a newer version of T-Crowd; upgrade to open it.")
            if not create and (version < 1 or not schema.is_genuine(self._connection, version)):
                raise Damaged(self.path, "has had its layout changed by another program, so it is not safe to open")
        self.claim()
        if not self.read_only_reason:
            with self._explained():
                self.execute("PRAGMA journal_mode = DELETE")  # another program may have left it in WAL mode
        if version == len(schema.MIGRATIONS):
            return
        if before_upgrade and not create and not self.read_only_reason:
            try:
                before_upgrade(self)
            except StorageError as error:
                self.read_only_reason = f"{self.path.name} must be backed up before this version changes it. {error}"
        if self.read_only_reason and not create:
            self._use_stand_in()
        with self.transaction(write=not self._never_writes):
            migrations.migrate(self._connection, version)

    def _use_stand_in(self) -> None:
        """An older file that cannot be upgraded is read through a temporary copy that can."""
        original, self._connection = self._connection, self._connect("")
        with closing(original), self._explained():
            original.backup(self._connection)
            self._configure()
        self._writer.release()
        self._never_writes = True
        self.read_only_reason = f"{self.read_only_reason} Once that is settled, open it again."

    def close(self) -> None:
        with self.lock:
            self._connection.close()
            self._writer.release()

    @property
    def rows_written(self) -> int:
        """Since the file was opened."""
        return self._connection.total_changes

    def claim(self) -> None:
        """Become the one process that writes, or learn why not."""
        if not self._never_writes:
            self.read_only_reason = self._writer.take()

    def require_writable(self) -> None:
        self.claim()  # the other process may have left
        if self.read_only_reason:
            raise StorageError(self.read_only_reason)

    @contextmanager
    def _explained(self, path: Path | None = None) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0)
            if code & 0xFF == sqlite3.SQLITE_CORRUPT or str(error).startswith(_BAD_TEXT):
                raise Damaged(self.path) from error
            if code == sqlite3.SQLITE_NOTADB:
                raise Damaged(self.path, _FOREIGN) from error
            cause = _CAUSES.get(code) or _CAUSES.get(code & 0xFF)
            if cause is None:
                raise
            raise StorageError(f"{(path or self.path).name} {cause}.") from error

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[None]:
        """Holds the connection for this thread. One opened inside another joins it."""
        with self.lock, self._explained():
            if self._connection.in_transaction:
                yield
                return
            if write:
                self.require_writable()
            self.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            try:
                yield
                self._connection.commit()
            finally:
                self._connection.rollback()

    @contextmanager
    def unchecked(self) -> Iterator[None]:
        """Foreign keys are left to the caller: SQLite would search all answers for each worker that goes."""
        with self.lock:
            if self._connection.in_transaction:
                raise RuntimeError("Foreign keys cannot be switched inside a transaction.")
            self.execute("PRAGMA foreign_keys = OFF")
            try:
                yield
            finally:
                self.execute("PRAGMA foreign_keys = ON")

    def copy_to(self, path: Path) -> None:
        """A consistent copy, not yet synced to disk. Other threads get their turn at the project meanwhile."""

        def let_others_in(*_: int) -> None:
            self.lock.release()
            time.sleep(0.001)
            self.lock.acquire()

        with self.lock, self._explained(path), closing(sqlite3.connect(path)) as copy:
            if self._connection.in_transaction:  # SQLite would retry forever
                raise StorageError(f"{self.path.name} cannot be copied or restored inside a change; finish it first.")
            copy.execute("PRAGMA journal_mode = OFF")
            copy.execute("PRAGMA synchronous = OFF")
            self._connection.backup(copy, pages=_PAGES_PER_STEP, progress=let_others_in)

    def replace_with(self, source: Database) -> None:
        """All of the file's content, as one transaction."""
        with self.lock, self._explained():
            self.require_writable()
            source._connection.backup(self._connection)

    def execute(self, sql: str, *parameters: object, **named: object) -> sqlite3.Cursor:
        return self._connection.execute(sql, named or parameters)

    def execute_many(self, sql: str, rows: Iterable[Sequence[object] | Mapping[str, object]]) -> sqlite3.Cursor:
        return self._connection.executemany(sql, rows)

    def insert_columns(self, target: str, columns: Sequence[np.ndarray], conflict: str = "") -> int:
        """Many rows, as one array per column of `target`. NaN is stored as NULL. Returns how many were written."""
        # Binding values is most of the work, so a column that holds one value throughout is bound once.
        same = [k > 0 and len(column) > _ROWS_PER_INSERT and _is_constant(column) for k, column in enumerate(columns)]
        constants = [column[:1].tolist()[0] for column in compress(columns, same)]
        varying, numbers = [column for column, one in zip(columns, same, strict=True) if not one], count(1)
        select = ", ".join("?" if one else f"column{next(numbers)}" for one in same)
        rows, written = np.empty((len(columns[0]), len(varying)), object), 0
        for k, column in enumerate(varying):
            rows[:, k] = column
        for start in range(0, len(rows), _ROWS_PER_INSERT):
            part = rows[start : start + _ROWS_PER_INSERT]
            places = ", ".join([f"({', '.join('?' * len(varying))})"] * len(part))
            source = f"SELECT {select} FROM (VALUES {places}) WHERE true" if constants else f"VALUES {places}"
            written += self.execute(
                f"INSERT INTO {target} {source} {conflict}", *constants, *part.ravel().tolist()
            ).rowcount
        return written

    def value(self, sql: str, *parameters: object, **named: object) -> Any:
        """The first column of the first row, or None."""
        row = self.execute(sql, *parameters, **named).fetchone()
        return row[0] if row else None

    def array(
        self, columns: Mapping[str, type], sql: str, *parameters: object, **named: object
    ) -> dict[str, np.ndarray]:
        """A query's columns as arrays. NULL becomes NaN in a float column."""
        records = np.fromiter(self.execute(sql, *parameters, **named), list(columns.items()))
        return {name: np.ascontiguousarray(records[name]) for name in columns}


def _is_constant(column: np.ndarray) -> bool:
    return np.array_equal(column[1:], column[:-1], equal_nan=column.dtype.kind == "f")
