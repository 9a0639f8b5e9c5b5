"""Locks that precede the database lock. `project/services.py` states the lock order."""

import threading
from contextlib import AbstractContextManager, nullcontext

from tcrowd_desktop.store.database import Database


def holds_database_lock(db: Database) -> bool:
    """Return whether the calling thread holds `db.lock`. `RLock.locked` is true for any thread, so it cannot tell."""
    return db.lock._is_owned()  # type: ignore[attr-defined]


def serialize(lock: threading.Lock, db: Database) -> AbstractContextManager[object]:
    """Return a context that acquires `lock`, or that does nothing if the calling thread holds `db.lock`.

    The holder of `lock` may be waiting for `db.lock`, so such a thread would deadlock. The block can therefore run
    in two threads at once: `lock` avoids duplicate work, and must not be what keeps shared state consistent."""
    return nullcontext() if holds_database_lock(db) else lock
