"""What workers, questions and labels used to be called. Kept among the settings, so that undo takes it back too."""

from collections.abc import Mapping

from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.store import state
from tcrowd_desktop.store.database import Database

WORKERS, QUESTIONS = "workers", "questions"
SPLIT = "\0split"  # the new name of a label that was split


def labels(question: int) -> str:
    return f"labels of {question}"


def load(db: Database, of: str) -> dict[str, str]:
    """Today's name, by each folded former one."""
    sql = "SELECT j.key, j.value FROM setting s, json_each(s.value) j WHERE s.name = ? AND j.type = 'text'"
    return dict(db.execute(sql, f"former {of}"))


def record(db: Database, of: str, renamed: Mapping[str, str]) -> None:
    if changed := {old: new for old, new in renamed.items() if old != new}:
        known = {former: changed.get(name, name) for former, name in load(db, of).items()}
        state.put_settings(db, {f"former {of}": known | {fold(old): new for old, new in changed.items()}})
