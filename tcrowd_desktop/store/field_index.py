"""Facts about the fields of all items. They need a table scan, so they are cached for the duration of an epoch."""

import json
from collections.abc import Callable
from functools import wraps
from weakref import WeakKeyDictionary

from tcrowd_desktop.domain.comparison import COMPARE
from tcrowd_desktop.domain.media_fields import SAMPLE_SIZE, MediaClassifier, is_bare_name, is_media_field
from tcrowd_desktop.store import fields, state
from tcrowd_desktop.store.database import Database
from tcrowd_desktop.store.dependants import CURRENT_VALUE_TABLES
from tcrowd_desktop.store.values import stored_questions

_PINNED_FIELDS = "pinned media fields"  # a setting: whether each field holds media, by field name


def _cache_per_epoch[T](query: Callable[[Database], T]) -> Callable[[Database], T]:
    cache: WeakKeyDictionary[Database, tuple[object, T]] = WeakKeyDictionary()

    @wraps(query)
    def get_cached(db: Database) -> T:
        # The last item id covers items that the open transaction has added but not yet recorded.
        version = state.revision_and_epoch(db)[1], db.value("SELECT max(id) FROM item")
        if db not in cache or cache[db][0] != version:
            cache[db] = version, query(db)
        return cache[db][1]

    return get_cached


@_cache_per_epoch
def _list_field_names(db: Database) -> tuple[str, ...]:
    return tuple(fields.names(db))


@_cache_per_epoch
def _get_media_field_cache(_: Database) -> dict[str, bool]:
    return {}


def load_classifier(db: Database) -> MediaClassifier:
    """Return a classifier that is valid inside the current transaction."""
    results = _get_media_field_cache(db)

    def check_field(name: str) -> bool:
        if name not in results:
            pinned_fields = _load_pinned_fields(db)
            results[name] = pinned_fields[name] if name in pinned_fields else _infer_media_field(db, name)
        return results[name]

    return MediaClassifier(db.path.parent, fields.load(db), check_field)


def pin_marked_fields(db: Database) -> None:
    """Store the inferred type of each field in which an item with spans or boxes has a bare file name.

    Call it before adding items, which could otherwise change the type and so what those spans or boxes refer to."""
    question_ids = [stored.id for stored in stored_questions(db).values() if stored.question.field_option]
    if not question_ids:
        return
    marked_items = " UNION ".join(
        f"SELECT item FROM {table.name} WHERE question IN (SELECT value FROM json_each(:ids))"
        for table in CURRENT_VALUE_TABLES
    )
    sql = f"""SELECT f.key, f.value FROM item i, json_each(i.content) f
              WHERE i.id IN ({marked_items}) AND json_valid(i.content) AND f.type = 'text'"""
    pinned_fields = _load_pinned_fields(db)
    rows = db.execute(sql, ids=json.dumps(question_ids))
    if names := {name for name, value in rows if name not in pinned_fields and is_bare_name(value)}:
        classifier = load_classifier(db)
        pinned_fields |= {name: classifier.is_media_field(name) for name in sorted(names)}
        state.put_settings(db, {_PINNED_FIELDS: pinned_fields})


def _load_pinned_fields(db: Database) -> dict[str, bool]:
    sql = "SELECT j.key, j.type = 'true' FROM setting s, json_each(s.value) j WHERE s.name = ?"
    return {name: bool(is_media) for name, is_media in db.execute(sql, _PINNED_FIELDS)}


def _infer_media_field(db: Database, name: str) -> bool:
    # A longer value is not a path, and 1,000 characters are enough for `media_kind` to see that.
    sql = """SELECT substr(f.value, 1, 1000) FROM item i, json_each(i.content) f
             WHERE json_valid(i.content) AND f.key = ? AND f.value != '' ORDER BY i.id LIMIT ?"""
    return is_media_field(name, [value for (value,) in db.execute(sql, name, SAMPLE_SIZE)], db.path.parent)


def list_comparable_fields(db: Database) -> tuple[str, ...]:
    """Return the field names of all items if any question has the option `compare`, and otherwise none."""
    has_comparison = db.value("SELECT EXISTS (SELECT 1 FROM question WHERE json_extract(options, ?))", f"$.{COMPARE}")
    return _list_field_names(db) if has_comparison else ()
