"""The last result, kept as the fitted parameters: one pass over the answers turns them into the estimate.
A second row keeps what the content model last learned."""

import io
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np

from tcrowd_desktop.store.database import Database

EVIDENCE = "evidence"  # the signature of the content model's row


def save(db: Database, signature: str, data_signature: str, arrays: Mapping[str, Any]) -> None:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    db.execute("DELETE FROM result WHERE (signature = ?) = ?", EVIDENCE, signature == EVIDENCE)
    db.execute("INSERT INTO result VALUES (?, ?, ?)", signature, data_signature, buffer.getvalue())


def is_saved(db: Database, signature: str, data_signature: str) -> bool:
    query = "SELECT count(*) FROM result WHERE signature = ? AND data_signature = ?"
    return bool(db.value(query, signature, data_signature))


def load(db: Database, signature: str) -> tuple[str, dict[str, np.ndarray]]:
    """The data signature and the arrays; both empty unless they were stored under `signature`."""
    row = db.execute("SELECT data_signature, arrays FROM result WHERE signature = ?", signature).fetchone()
    if row is None:
        return "", {}
    try:
        with np.load(io.BytesIO(row[1]), allow_pickle=False) as arrays:
            if all(entry.compress_type == zipfile.ZIP_STORED for entry in arrays.zip.infolist()):  # as `save` writes
                return row[0], dict(arrays)
    except ValueError, TypeError, EOFError, MemoryError, zipfile.BadZipFile:
        pass  # a damaged result is computed again
    return "", {}
