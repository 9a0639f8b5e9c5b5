"""Where answers and skips came from."""

import numpy as np

from tcrowd_desktop.store.database import Database


def undoable(db: Database, item: int, worker: int) -> set[int]:
    """The questions of an item where undo could still take the worker's answer, since an import brought it."""
    rows = db.execute(
        """SELECT a.question FROM answer a, undo_step s
           WHERE a.item = ? AND a.worker = ? AND NOT s.undone AND a.id <= (
               SELECT u.last FROM undo_row u
               WHERE u.step = s.id AND u.name = 'answer' AND u.row <= a.id ORDER BY u.row DESC LIMIT 1)""",
        item,
        worker,
    )
    return {question for (question,) in rows}


def skips(db: Database) -> dict[str, np.ndarray]:
    """Items, questions and workers are ids."""
    columns: dict[str, type] = {"item": int, "question": int, "worker": int, "time": float, "reason": object}
    return db.array(columns, f"SELECT {', '.join(columns)} FROM skip ORDER BY id")
