"""The revision, the history and the settings."""

import json
import time
from typing import Any

import numpy as np

from tcrowd_desktop.domain.limits import MOST, check_count
from tcrowd_desktop.domain.setting_rules import SETTING_TYPES, checked_setting
from tcrowd_desktop.domain.settings import Settings
from tcrowd_desktop.store.database import Database


def project_id(db: Database) -> str:
    return db.value("SELECT project_id FROM state")


def revision_and_epoch(db: Database) -> tuple[int, int]:
    return db.execute("SELECT revision, epoch FROM state").fetchone()


def operator_revision(db: Database) -> int:
    """The revision of the last change that was not a worker's."""
    return db.value("SELECT operator_revision FROM state")


def advance(db: Database, new_epoch: bool, by_worker: bool) -> None:
    db.execute(
        """UPDATE state SET revision = revision + 1, epoch = epoch + ?,
           operator_revision = iif(?, operator_revision, revision + 1)""",
        *(new_epoch, by_worker),
    )


def check_growth(db: Database) -> None:
    """Ids bound a table's size at no cost; its rows are counted only if the ids pass the limit."""
    for table in ("answer", "worker"):
        if db.value(f"SELECT coalesce(max(id), 0) FROM {table}") > MOST[f"{table}s"]:
            check_count(f"{table}s", db.value(f"SELECT count(*) FROM {table}"))


def add_history(db: Database, actor: str, action: str, by_worker: bool = False) -> None:
    sql = "INSERT INTO history (time, actor, action, by_worker) VALUES (?, ?, ?, ?)"
    db.execute(sql, time.time(), actor, action, by_worker)


def history(db: Database, workers: bool, containing: str, most: int) -> dict[str, np.ndarray]:
    """The newest lines that match, newest first."""
    return db.array(
        {"time": float, "actor": object, "action": object},
        """SELECT time, actor, action FROM history
           WHERE by_worker <= :workers AND (:text = '' OR holds(actor || ' ' || action, :text))
           ORDER BY id DESC LIMIT :most""",
        workers=workers,
        text=containing,
        most=most,
    )


def settings(db: Database) -> Settings:
    stored = db.execute("SELECT name, value FROM setting").fetchall()
    chosen: dict[str, Any] = {k: checked_setting(k, json.loads(value)) for k, value in stored if k in SETTING_TYPES}
    return Settings(**chosen)


def put_settings(db: Database, chosen: dict[str, object]) -> None:
    db.execute_many(
        "INSERT INTO setting (name, value) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
        [(name, json.dumps(value)) for name, value in chosen.items()],
    )
