"""Items and their content."""

import json
import re
from collections.abc import Iterable, Mapping

import pandas as pd

from tcrowd_desktop.domain.arrays import Ints, Objects
from tcrowd_desktop.domain.items import media_kind
from tcrowd_desktop.domain.layout import visible_fields
from tcrowd_desktop.domain.snapshot import Items
from tcrowd_desktop.store import batches, field_index
from tcrowd_desktop.store.database import Database, id_list
from tcrowd_desktop.store.dependants import TASK_TABLE_NAMES
from tcrowd_desktop.store.fields import load as load_layout

_encode = json.JSONEncoder(ensure_ascii=False).encode


def load(db: Database) -> Items:
    sql = "SELECT id, key, item_group, ifnull(batch, -1) FROM item ORDER BY id"
    found = db.array({"id": int, "key": object, "group": object, "batch": int}, sql)
    group, names = pd.factorize(found["group"], sort=True)
    batch = pd.Index(batches.load(db)[0]).get_indexer(found["batch"])
    return Items(found["id"], found["key"], group, tuple(names), batch)


def add(db: Database, keys: Iterable[str]) -> None:
    field_index.pin_marked_fields(db)
    db.execute_many("INSERT INTO item (key) VALUES (?)", zip(keys))


def add_with_content(db: Database, keys: Objects, content: Mapping[str, Mapping[str, str]], batch: int | None) -> None:
    """New items. The field `group` is an item's group."""

    def row(key: str) -> tuple[str, str, str, int | None]:
        fields = dict(content.get(key, ()))
        return key, fields.pop("group", ""), _encode(fields), batch

    if content:
        field_index.pin_marked_fields(db)
        db.execute_many("INSERT INTO item (key, item_group, content, batch) VALUES (?, ?, ?, ?)", map(row, keys))
    else:
        sql = "INSERT INTO item (key, batch) SELECT value, ? FROM json_each(?)"
        for start in range(0, len(keys), 20_000):
            db.execute(sql, batch, _encode(keys[start : start + 20_000].tolist()))


def describe(db: Database, rows: Iterable[tuple[str, str | None, dict[str, str]]]) -> int:
    """Give items (key, group or None to keep it, fields) their content; other fields stay. Returns how many changed."""
    return db.execute_many(
        """UPDATE item SET item_group = coalesce(:group, item_group), content = json_patch(content, :fields)
           WHERE key = :key
           AND (item_group != coalesce(:group, item_group) OR content != json_patch(content, :fields))""",
        ({"key": key, "group": group, "fields": _encode(fields)} for key, group, fields in rows),
    ).rowcount


def edit(db: Database, ids: Ints, group: str | None, fields: Mapping[str, str | None]) -> int:
    """Give all these items a group, unless that is None, and fields; a field that is None goes. Returns how many
    changed."""
    return db.execute(
        """UPDATE item SET item_group = coalesce(:group, item_group), content = json_patch(content, :fields)
           WHERE id IN (SELECT value FROM json_each(:ids))
           AND (item_group != coalesce(:group, item_group) OR json(content) != json_patch(content, :fields))""",
        ids=id_list(ids),
        group=group,
        fields=_encode(fields),
    ).rowcount


def remove(db: Database, ids: Ints) -> None:
    """With all that was said about them."""
    listed = id_list(ids)
    for table in (*TASK_TABLE_NAMES, "feature"):
        db.execute(f"DELETE FROM {table} WHERE item IN (SELECT value FROM json_each(?))", listed)
    db.execute("DELETE FROM item WHERE id IN (SELECT value FROM json_each(?))", listed)


def add_to_pilot(db: Database, ids: Ints) -> None:
    db.execute("UPDATE item SET in_pilot = 1 WHERE id IN (SELECT value FROM json_each(?))", id_list(ids))


def pilot_keys(db: Database) -> list[str]:
    return [key for (key,) in db.execute("SELECT key FROM item WHERE in_pilot ORDER BY id")]


def content(db: Database, key: str) -> dict[str, str] | None:
    text = db.value("SELECT content FROM item WHERE key = ?", key)
    if text is None:
        return None
    fields = json.loads(text)
    has_media_suffix = any(isinstance(value, str) and media_kind(value) for value in fields.values())
    return field_index.load_classifier(db).mark_texts(fields) if has_media_suffix else fields


def visible_content(db: Database, key: str) -> dict[str, str] | None:
    """The fields that workers see, in their order. Values must fit these."""
    found = content(db, key)
    return None if found is None else visible_fields(load_layout(db), found)


def sample_field(db: Database, name: str, max_count: int) -> list[str]:
    """The texts of the field `name` in the newest items that have it."""
    sql = "SELECT CAST(f.value AS TEXT) FROM item i, json_each(i.content) f WHERE f.key = ? ORDER BY i.id DESC LIMIT ?"
    return [text for (text,) in db.execute(sql, name, max_count)]


def search(db: Database, text: str) -> Ints:
    """The ids of the items whose key, group or content holds `text`, in any letter case."""
    # `holds` runs in Python, so SQLite first passes over the plain ASCII rows that lack the text's longest word.
    word = max(re.findall("[a-z0-9.-]+", text.casefold()), key=len, default="")[:100]
    raw = "key || ' ' || item_group || content"
    sql = f"""SELECT id FROM item WHERE ({raw} LIKE ? OR length({raw}) != length(CAST({raw} AS BLOB)))
              AND holds(key || ' ' || item_group || ' '
                        || coalesce((SELECT group_concat(value, ' ') FROM json_each(content)), ''), ?)"""
    return db.array({"id": int}, sql, f"%{word}%", text)["id"]


def ids(db: Database) -> Ints:
    return db.array({"id": int}, "SELECT id FROM item ORDER BY id")["id"]


def has_content(db: Database) -> bool:
    return bool(db.value("SELECT EXISTS (SELECT 1 FROM item WHERE content != '{}')"))


def content_of(db: Database, wanted: Ints) -> list[dict[str, str]]:
    """The fields of these distinct items; none for one that is gone."""
    nothing: dict[str, str] = {}
    found, places = [nothing] * len(wanted), pd.Index(wanted)
    sql = "SELECT id, content FROM item WHERE id IN (SELECT value FROM json_each(?)) AND content != '{}'"
    classifier = field_index.load_classifier(db)
    rows = db.execute(sql, id_list(wanted))
    while part := rows.fetchmany(5000):  # parsed together, they share their fields' names
        ids, texts = zip(*part, strict=True)
        for place, fields in zip(places.get_indexer(ids).tolist(), json.loads(f"[{','.join(texts)}]"), strict=True):
            if place >= 0:
                found[place] = classifier.mark_texts(fields)
    return found
