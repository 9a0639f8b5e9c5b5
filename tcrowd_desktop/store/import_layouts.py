"""How the operator corrected the reading of earlier imports."""

import json
from collections.abc import Mapping
from typing import Any

from tcrowd_desktop.store.database import Database


def load(db: Database) -> dict[str, dict[str, Any]]:
    """By the signature of a table's header."""
    return {
        signature: json.loads(text) for signature, text in db.execute("SELECT signature, choices FROM import_layout")
    }


def put(db: Database, corrections: Mapping[str, Mapping[str, Any]]) -> None:
    sql = """INSERT INTO import_layout (signature, choices) VALUES (?, ?)
             ON CONFLICT (signature) DO UPDATE SET choices = excluded.choices"""
    db.execute_many(sql, [(signature, json.dumps(choices)) for signature, choices in corrections.items()])
