"""Feature vectors: those that were imported for items, and the embeddings of texts."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.store.database import Damaged, Database, id_list

_IMPORTED, _EMBEDDED = np.dtype("<f4"), np.dtype("<f2")


def sources(db: Database) -> dict[str, tuple[int, int]]:
    """The number of vectors and their length, by name."""
    rows = db.execute("SELECT source, count(*), max(length(vector)) FROM feature GROUP BY source ORDER BY source")
    return {str(name): (count, size // _IMPORTED.itemsize) for name, count, size in rows}


def put(db: Database, source: str, items: Ints, vectors: Floats) -> None:
    db.execute_many(
        """INSERT INTO feature (item, source, vector) VALUES (?, ?, ?)
           ON CONFLICT (item, source) DO UPDATE SET vector = excluded.vector""",
        (
            (item, source, vector.astype(_IMPORTED).tobytes())
            for item, vector in zip(items.tolist(), vectors, strict=True)
        ),
    )


def delete(db: Database, source: str) -> int:
    return db.execute("DELETE FROM feature WHERE source = ?", source).rowcount


def load(db: Database, source: str, items: Ints) -> Floats:
    """A row per item, of zeros where it has no vector."""
    return _matrix(
        db, db.execute("SELECT item, vector FROM feature WHERE source = ?", source).fetchall(), items, _IMPORTED
    )


def embedded(db: Database) -> Ints:
    return db.array({"checksum": int}, "SELECT checksum FROM embedding")["checksum"]


def put_embeddings(db: Database, checksums: Ints, vectors: Floats) -> None:
    rows: Iterable[tuple[int, bytes]] = zip(checksums.tolist(), map(bytes, vectors.astype(_EMBEDDED)), strict=True)
    db.execute_many("INSERT OR REPLACE INTO embedding VALUES (?, ?)", rows)


def keep_embeddings(db: Database, checksums: Ints) -> None:
    db.execute("DELETE FROM embedding WHERE checksum NOT IN (SELECT value FROM json_each(?))", id_list(checksums))


def load_embeddings(db: Database, checksums: Ints) -> Floats:
    return _matrix(db, db.execute("SELECT checksum, vector FROM embedding").fetchall(), checksums, _EMBEDDED)


def _matrix(db: Database, rows: Sequence[tuple[int, bytes]], wanted: Ints, dtype: np.dtype) -> Floats:
    if not rows:
        return np.zeros((len(wanted), 0), np.float32)
    try:
        vectors = np.frombuffer(b"".join(vector for _, vector in rows), dtype).reshape(len(rows), -1)
    except (TypeError, ValueError) as error:
        raise Damaged(db.path) from error
    place = pd.Index([key for key, _ in rows]).get_indexer(wanted)
    found = np.nan_to_num(vectors[place].astype(np.float32, copy=False), copy=False, posinf=0, neginf=0)
    found[place < 0] = 0
    return found
