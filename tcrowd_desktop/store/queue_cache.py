"""The open items of each worker's queue, cached so that a reply costs the same for a queue of any length."""

import math
import time
from dataclasses import dataclass
from itertools import islice

from tcrowd_desktop.store import queues, state
from tcrowd_desktop.store.database import Database

_CLOSING_TABLES = ("answer", "skip", "disclosure")  # a worker's action closes a task by adding a row to one of these


@dataclass
class _Queue:
    key: tuple[object, ...]  # changes with everything that can add a task to the queue
    expiry: float  # the earliest deadline
    item_ids: dict[int, None]  # an ordered set
    last_row_ids: dict[str, int]  # by closing table: the newest row that `item_ids` reflects


class QueueCache:
    """Call it inside a transaction, and `clear` it after a rollback."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._queues: dict[int, _Queue] = {}

    def clear(self) -> None:
        self._queues.clear()

    def read(self, worker: int, max_count: int) -> tuple[dict[int, list[int]], int]:
        """The open question ids of the first `max_count` items, by item id, and the number of items in the queue."""
        item_ids, head = self._refresh(worker).item_ids, dict[int, list[int]]()
        while unread_ids := list(islice(item_ids, len(head), max_count)):
            for item in unread_ids:
                if question_ids := queues.find_open_questions(self._db, item, worker):
                    head[item] = question_ids
                else:
                    del item_ids[item]
        return head, len(item_ids)

    def _refresh(self, worker: int) -> _Queue:
        db, queue = self._db, self._queues.get(worker)
        open_handouts = db.execute("SELECT id FROM handout WHERE state = 'open' AND worker = ?", worker).fetchall()
        key = (state.revision_and_epoch(db)[1], state.operator_revision(db), open_handouts)
        last_row_ids = {table: db.value(f"SELECT ifnull(max(id), 0) FROM {table}") for table in _CLOSING_TABLES}
        if queue is None or queue.key != key or queue.expiry <= time.time():
            rows = queues.open_items(db, worker)
            expiry = min((deadline for *_, deadline in rows), default=math.inf)
            queue = self._queues[worker] = _Queue(key, expiry, dict.fromkeys(row[0] for row in rows), last_row_ids)
        for table, last_id in queue.last_row_ids.items():
            sql = f"SELECT DISTINCT item FROM {table} NOT INDEXED WHERE id > ? AND worker = ?"
            for (item,) in db.execute(sql, last_id, worker).fetchall():
                if item in queue.item_ids and not queues.find_open_questions(db, item, worker):
                    del queue.item_ids[item]
        queue.last_row_ids = last_row_ids
        return queue
