"""Answers as arrays. Row by row, a million take a second to read, so each full run of ids is also kept as one blob.

The rows are the truth: the schema's triggers drop a block when one of its rows changes, whoever changes it.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from tcrowd_desktop.store.database import Database
from tcrowd_desktop.store.schema import BLOCK_BITS

_RECORD = np.dtype(
    {
        "names": ["id", "item", "question", "worker", "value", "time", "seconds"],
        "formats": ["<i8", "<i8", "<i4", "<i4", "<f8", "<f8", "<f4"],
    }
)


def answers_after(db: Database, after: int) -> Iterator[np.ndarray]:
    """Records of the answers with a higher id, oldest first, in parts."""
    for block, blob in db.execute("SELECT id, records FROM answer_block WHERE id > ? ORDER BY id", after >> BLOCK_BITS):
        records = np.frombuffer(blob, _RECORD)
        if (records["id"] >> BLOCK_BITS != block).any() or (np.diff(records["id"]) <= 0).any():
            raise ValueError("a block holds answers that are not its own")
        yield _rows(db, after + 1, (block << BLOCK_BITS) - 1)
        yield records
        after = (block + 1 << BLOCK_BITS) - 1
    yield _rows(db, after + 1, np.iinfo(np.int64).max)


def count_after(db: Database, after: int) -> int:
    if not after:  # without a condition, SQLite counts by pages
        return db.value("SELECT count(*) FROM answer")
    return db.value("SELECT count(*) FROM answer WHERE id > ?", after)


def pack(db: Database) -> None:
    """Make the blocks that are missing. The first and the newest run of ids stay rows, so a small project has none."""
    newest = db.value("SELECT coalesce(max(id), 0) FROM answer") >> BLOCK_BITS
    packed, block = {id_ for (id_,) in db.execute("SELECT id FROM answer_block")}, 0
    while block < newest:
        block = db.value("SELECT min(id) FROM answer WHERE id >= ?", block + 1 << BLOCK_BITS) >> BLOCK_BITS
        if block < newest and block not in packed:
            records = _rows(db, block << BLOCK_BITS, (block + 1 << BLOCK_BITS) - 1)
            db.execute("INSERT INTO answer_block VALUES (?, ?)", block, records.tobytes())


def pack_new(db: Database, columns: Sequence[np.ndarray]) -> None:
    """Make the blocks of the answers that were just added, from one array per field but the id. It spares `pack`
    reading them back."""
    last = db.value("SELECT coalesce(max(id), 0) FROM answer")
    first = last - len(columns[0]) + 1
    for block in range((first - 1 >> BLOCK_BITS) + 1, last >> BLOCK_BITS):
        ids = np.arange(block << BLOCK_BITS, block + 1 << BLOCK_BITS)
        records = np.rec.fromarrays([ids, *(column[ids - first] for column in columns)], _RECORD)
        db.execute("INSERT INTO answer_block VALUES (?, ?)", block, records.tobytes())


def _rows(db: Database, first: int, last: int) -> np.ndarray:
    sql = f"SELECT {', '.join(_RECORD.names or ())} FROM answer WHERE id BETWEEN ? AND ? ORDER BY id"
    return np.fromiter(db.execute(sql, first, last), _RECORD)
