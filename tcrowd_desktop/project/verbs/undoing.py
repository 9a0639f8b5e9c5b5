"""Who changed what, and undo and redo."""

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.project.verbs.hiding import keep_fields_hidden
from tcrowd_desktop.project.verbs.marked_texts import MarkConflict, preserve_marks
from tcrowd_desktop.store import fields, past_answers, questions, state
from tcrowd_desktop.store.undo import NAME_CLASH, Reverted, UndoStep

_ALL = -1


def history(tx: Transaction, workers: bool = True, containing: str = "", most: int = _ALL) -> pd.DataFrame:
    """Time, actor and action, oldest first. With `most`, only that many of the newest lines."""
    return _dated(state.history(tx.db, workers, containing, most))


def earlier_answers(tx: Transaction, containing: str = "", most: int = _ALL) -> pd.DataFrame:
    """Answers that were replaced: time, worker, item, question, value, now (the value that stands), comment
    and why ("corrected" or "asked again")."""
    return _dated(past_answers.listing(tx.db, containing, most))


def undo_steps(tx: Transaction) -> list[str]:
    """The operator's actions that can be undone, the next one first."""
    return [step.action for step in tx.undo_log.steps(undone=False)]


def redo_steps(tx: Transaction) -> list[str]:
    return [step.action for step in tx.undo_log.steps(undone=True)]


def undo(services: Services, progress: Progress | None = None) -> str:
    """Take back the operator's last action. Workers' answers since then stay, with all that they need.
    Returns what was done."""
    return _revert(services, progress or Progress(), undone=False)


def redo(services: Services, progress: Progress | None = None) -> str:
    """Refused if it would remove something that workers have used since the undo."""
    return _revert(services, progress or Progress(), undone=True)


def _revert(services: Services, progress: Progress, undone: bool) -> str:
    verb = "redo" if undone else "undo"
    with services.file.db.unchecked(), services.file.write(undo=False) as tx:
        if not (steps := tx.undo_log.steps(undone)):
            raise InputError(f"There is nothing to {verb}.")
        progress.update(f"{verb.title()}ing: {steps[0].action}")
        try:
            reverted, hidden_fields = _revert_step(tx, steps[0], undone)
        except InputError as error:
            cause = error.cause if isinstance(error, MarkConflict) else error
            raise InputError(f"Cannot {verb} {quoted(steps[0].action)}: {cause}.") from None
        progress.update("Saving")
        action = f"{'Redid' if undone else 'Undid'}: {steps[0].action}"
        if reverted.kept:
            action += f" (kept {_listed(reverted)} that workers have used since)"
        if hidden_fields:
            action += f" (kept {', '.join(map(quoted, hidden_fields))} hidden from workers)"
        tx.record(action, new_epoch=reverted.shifts_indices)
    return action


def _revert_step(tx: Transaction, step: UndoStep, undone: bool) -> tuple[Reverted, list[str]]:
    """Revert the rows, and then apply the rules that hold for any edit. Also returns the fields that stay hidden."""
    log, layout = tx.undo_log, fields.load(tx.db)
    affects_all_items = any(table == "field" for table, _ in log.list_events(step))
    affects_all_items |= bool(log.list_updated_ids(step, "question", "options"))
    item_ids = None if affects_all_items else np.array(log.list_updated_ids(step, "item", "content"), int)
    with log.record_opposite(step, undone) as opposite, preserve_marks(tx.db, item_ids):
        reverted = log.revert(step, opposite)
        _check(tx, reverted, undone)
        return reverted, [] if undone else keep_fields_hidden(tx, step, layout)


def _check(tx: Transaction, reverted: Reverted, undone: bool) -> None:
    if undone and reverted.kept:
        raise InputError(f"it would remove {_listed(reverted)} that workers have used since")
    for question in questions.load(tx.db)[1] if reverted.shifts_indices else ():
        if len(set(map(fold, question.labels))) < len(question.labels):
            raise InputError(NAME_CLASH)


def _listed(reverted: Reverted) -> str:
    nouns = {"document": "value", "batch": "batch name"}
    return ", ".join(counted(count, nouns.get(table, table)) for table, count in reverted.kept.items())


def _dated(newest_first: dict[str, np.ndarray]) -> pd.DataFrame:
    lines = pd.DataFrame({name: column[::-1] for name, column in newest_first.items()})
    return lines.assign(time=pd.to_datetime(lines["time"].round(), unit="s", utc=True, errors="coerce"))
