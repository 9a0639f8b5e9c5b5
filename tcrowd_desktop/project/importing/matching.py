"""Finding the project's items where an import knows them by other keys."""

from collections import Counter
from dataclasses import replace

import pandas as pd

from tcrowd_desktop.domain.batch import Batch, frame, objects
from tcrowd_desktop.domain.items import media_kind
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.store import items
from tcrowd_desktop.store.database import Database

_MOST_ALIKE = 100  # files of one name; it keeps the search from growing with their square


def matched_by_content(batch: Batch, before: Snapshot, db: Database) -> Batch:
    """Another export of a tool may have other ids for items that the project has."""
    names = sorted({name for fields in batch.items.values() for name in fields} - {"group"})
    if not names:
        return batch
    keys: dict[tuple[str, ...], list[str]] = {}
    for key, fields in zip(before.items.keys, items.content_of(db, before.items.ids), strict=True):
        keys.setdefault(tuple(str(fields.get(name, "")) for name in names), []).append(key)
    contents = {key: tuple(fields.get(name, "") for name in names) for key, fields in batch.items.items()}
    uses = Counter(contents.values())
    own = {key: keys[c][0] for key, c in contents.items() if any(c) and uses[c] == 1 and len(keys.get(c, ())) == 1}
    return _rekeyed(batch, own, "the same content under another id")


def matched_by_file_name(batch: Batch, before: Snapshot) -> Batch:
    """Answers about `1.png` or `photos/cats/1.png` are about the item `cats/1.png`, if only that one fits."""
    if not len(before.items.keys) or not (len(batch.answers) or len(batch.gold)):
        return batch
    unknown = [key for key in batch.items if media_kind(key) and key not in before.items.index]
    by_name: dict[str, list[str]] = {_path(key).rpartition("/")[2]: [] for key in unknown}
    for key in before.items.keys if unknown else ():
        by_name.get(_path(key).rpartition("/")[2], []).append(key)
    own = {}
    for key in unknown:
        path = _path(key)
        alike = by_name[path.rpartition("/")[2]]
        fitting = [k for k in alike[:_MOST_ALIKE] if _path(k).endswith(path) or path.endswith(_path(k))]
        if len(fitting) == 1 and len(alike) <= _MOST_ALIKE:
            own[key] = fitting[0]
    uses = Counter(own.values())
    own = {key: other for key, other in own.items() if uses[other] == 1 and other not in batch.items}
    return _rekeyed(batch, own, "the same file name under another path")


def _path(key: str) -> str:
    return "/" + key.replace("\\", "/").removeprefix("./").lstrip("/")


def _rekeyed(batch: Batch, own: dict[str, str], likeness: str) -> Batch:
    """`own` gives the project's key for some of the batch's."""
    moved = sum(key != other for key, other in own.items())
    if not moved or len(renamed := {own.get(key, key): each for key, each in batch.items.items()}) < len(batch.items):
        return batch

    def rekeyed(rows: pd.DataFrame) -> pd.DataFrame:
        keys = objects(own.get(key, key) for key in rows["item"])
        return frame({name: rows[name].to_numpy() for name in rows} | {"item": keys})

    note = f"The project has {counted(moved, 'item')} with {likeness}; the answers go there."
    tables = {name: rekeyed(getattr(batch, name)) for name in ("answers", "gold", "skips")}
    return replace(batch, **tables, items=renamed, notes=(*batch.notes, note))
