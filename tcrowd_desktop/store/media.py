"""The fields of items that name media files, and the folders that those may be shown from."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from tcrowd_desktop.domain.errors import StorageError
from tcrowd_desktop.store import field_index, state
from tcrowd_desktop.store.database import Database

Field = tuple[str, str, str]  # an item's key, the field's name, and its text


def fields(db: Database, after: int, count: int) -> list[Field]:
    """Those of the `count` items from the id `after` on."""
    classifier = field_index.load_classifier(db)
    rows: Iterable[Field] = db.execute(
        """SELECT i.key, f.key, f.value FROM (SELECT key, content FROM item WHERE id >= ? ORDER BY id LIMIT ?) i,
           json_each(i.content) f WHERE json_valid(i.content) AND f.type = 'text' AND instr(f.value, '.')""",
        after,
        count,
    )
    return [row for row in rows if classifier.is_media(row[1], row[2])]


def _consent_file(db: Database) -> Path:
    """On this computer, for this project in this place: a project file may come from anyone, and cannot vouch."""
    name = hashlib.sha256(os.fsencode(f"{state.project_id(db)} {db.path.resolve()}")).hexdigest()[:32]
    return platformdirs.user_data_path("tcrowd", appauthor=False) / "allowed media" / f"{name}.json"


def allowed_folders(db: Database) -> list[Path]:
    try:
        return [Path(folder) for folder in json.loads(_consent_file(db).read_bytes())]
    except OSError, ValueError:
        return []


def put_allowed_folders(db: Database, folders: list[Path]) -> None:
    file = _consent_file(db)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps([str(folder) for folder in folders]), "ascii")
    except OSError as error:
        raise StorageError(f"The allowed folders cannot be noted in {file.parent}: {error.strerror}.") from error
