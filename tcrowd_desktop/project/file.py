"""The open project file, and the transactions that verbs run in."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.store import backups, blocks, state
from tcrowd_desktop.store.database import Database
from tcrowd_desktop.store.lock import user_name
from tcrowd_desktop.store.queue_cache import QueueCache
from tcrowd_desktop.store.snapshots import SnapshotReader
from tcrowd_desktop.store.undo import UndoLog
from tcrowd_desktop.store.undo_rules import RULES

SUFFIX = ".tcrowd"


@dataclass(frozen=True)
class Change:
    """What a transaction did."""

    action: str  # for the history, such as "Paused Ann"
    worker: str | None = None  # who did it, if not the operator
    new_epoch: bool = False
    undoable: bool = True


class Transaction:
    """What a verb works with. A verb that calls another passes its own on."""

    def __init__(self, file: ProjectFile) -> None:
        self.db, self.path, self.undo_log, self.queues = file.db, file.path, file.undo_log, file.queues
        self.change: Change | None = None
        self._file = file

    def snapshot(self) -> Snapshot:
        """The project as of the last `record`. Do not call it between a write and its `record`."""
        return self._file.snapshot()

    def record(self, action: str, new_epoch: bool = False, worker: str | None = None, undoable: bool = True) -> None:
        """Say what was just written. The transaction's last action is its line of history and names its step of undo.

        Set `new_epoch` if items, questions or labels changed, or if answers or workers were deleted.
        What a `worker` did cannot be undone, and changes no gold, decision or spot check.
        """
        state.advance(self.db, new_epoch, worker is not None)
        earlier = self.change or Change("")
        undoable = undoable and earlier.undoable and worker is None
        self.change = Change(action, worker, new_epoch or earlier.new_epoch, undoable)


class ProjectFile:
    def __init__(self, path: Path, create: bool = False, read_only: bool = False) -> None:
        self.path = path
        self.db = Database(path, read_only=True) if read_only else backups.open_database(path, create)
        self.undo_log = UndoLog(self.db, RULES)
        self.queues = QueueCache(self.db)
        self.listeners: list[Callable[[Change], object]] = []  # called after each commit, in the committing thread
        self.rollback_listeners: list[Callable[[], object]] = []  # called after each rollback, under the database lock
        self._reader = SnapshotReader(self.db)
        self._open: Transaction | None = None

    def snapshot(self) -> Snapshot:
        return self._reader.read()

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        with self.db.transaction():
            yield Transaction(self)

    @contextmanager
    def write(self, undo: bool = True) -> Iterator[Transaction]:
        """A transaction that is on disk when the block ends; one opened inside another joins it.
        With `undo`, the rows that it touches are logged as one step of undo."""
        with self.db.lock:
            if self._open:
                yield self._open
                return
            self._open = tx = Transaction(self)
            try:
                with self.db.transaction(write=True):
                    step = self.undo_log.start() if undo else None
                    yield tx
                    self._finish(tx.change, step)
            except BaseException:
                self._reader.forget_uncommitted()
                self.queues.clear()
                for listener in self.rollback_listeners:
                    listener()
                raise
            finally:
                self._open = None
        if tx.change:
            self.announce(tx.change)

    def announce(self, change: Change) -> None:
        for listener in list(self.listeners):
            listener(change)

    def _finish(self, change: Change | None, step: int | None) -> None:
        if change:
            state.check_growth(self.db)
            if change.worker is None:  # a worker never waits for it
                blocks.pack(self.db)
            state.add_history(self.db, change.worker or user_name(), change.action, change.worker is not None)
        if step is None:
            return
        self.undo_log.finish(step, change.action if change and change.undoable else None)
        if change and change.new_epoch and not change.undoable and change.worker is None:
            self.undo_log.clear()  # earlier steps may speak of labels or questions that this change altered
