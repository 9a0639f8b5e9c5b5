"""When reserved tasks come free."""

import time

from tcrowd_desktop.store.database import Database


def next_of_others(db: Database, worker: int) -> float | None:
    """The nearest deadline of the tasks that are out with anybody but this worker, in Unix seconds."""
    return db.value("SELECT min(deadline) FROM unanswered_task WHERE worker != ? AND deadline > ?", worker, time.time())
