"""What review reads and takes back. Items and questions are ids here."""

import numpy as np

from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.store.database import Database, id_list


def release(db: Database, items: Ints, questions: Ints, spot_checks: bool = False) -> int:
    """Delete the gold and decisions of these tasks, and their spot checks if asked. Returns how many there were."""
    sql = "DELETE FROM {} WHERE question = ? AND item IN (SELECT value FROM json_each(?))"
    return sum(
        db.execute(sql.format(table), question, id_list(items[questions == question])).rowcount
        for table in (("known", "spot_check") if spot_checks else ("known",))
        for question in np.unique(questions)
    )


def comments(db: Database, item: str, question: str) -> dict[str, str]:
    """By worker. The item is a key here, and the question a name."""
    rows = db.execute(
        """SELECT w.name, comment FROM answer JOIN worker w ON w.id = worker WHERE comment != ''
           AND item = (SELECT id FROM item WHERE key = ?) AND question = (SELECT id FROM question WHERE name = ?)""",
        item,
        question,
    )
    return dict(rows.fetchall())
