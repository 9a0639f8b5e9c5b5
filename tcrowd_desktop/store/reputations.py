"""Writing reputation classes."""

import json

from tcrowd_desktop.domain.team import Reputation
from tcrowd_desktop.store.database import Database


def put(db: Database, reputation: Reputation) -> None:
    db.execute(
        """INSERT INTO reputation (name, error, group_errors) VALUES (?, ?, ?)
           ON CONFLICT (name) DO UPDATE SET error = excluded.error, group_errors = excluded.group_errors""",
        *(reputation.name, reputation.error, json.dumps(dict(reputation.group_errors), ensure_ascii=False)),
    )


def remove(db: Database, name: str) -> None:
    db.execute(
        "UPDATE worker SET reputation = NULL WHERE reputation IN (SELECT id FROM reputation WHERE name = ?)", name
    )
    db.execute("DELETE FROM reputation WHERE name = ?", name)
