"""Feedback both ways: workers' comments and skips, the operator's notes, and guidelines that have changed."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import astuple, dataclass

import pandas as pd

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.questions import whole_questions
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.verbs.answering import check_note, item_id_of, worker_id_of
from tcrowd_desktop.store import notes, questions, state


@dataclass(frozen=True)
class Note:
    """From the operator to one worker."""

    id: int
    item: str
    text: str
    time: float  # in Unix seconds
    about: str  # the worker's comment or reason to skip that it replies to, if any


@dataclass(frozen=True)
class GuidelineNews:
    changed: tuple[str, ...]  # the questions whose guidelines a worker has not seen; "" stands for the project's
    version: str  # for `mark_guidelines_seen`


def inbox(tx: Transaction, unread_only: bool = False) -> pd.DataFrame:
    """Workers' comments and skips, newest first: time, worker, item, kind, text, read and reply."""
    found = pd.DataFrame(notes.inbox(tx.db, unread_only))
    return found.assign(time=pd.to_datetime(found["time"].round(), unit="s", utc=True, errors="coerce"))


def mark_read(tx: Transaction, item: object = None, worker: str | None = None) -> int:
    """Mark comments and skips as read: those on an item, those of a worker, or all. Returns how many."""
    item_id = None if item is None else item_id_of(tx, item)
    if count := notes.mark_messages_read(tx.db, item_id, None if worker is None else worker_id_of(tx, worker)):
        tx.record(f"Read {counted(count, 'message')}", undoable=False)
    return count


def send_note(tx: Transaction, worker: str, item: object, text: str) -> None:
    """Tell a worker something about an item. Their own comments and skips on it are then marked as read."""
    check_note(text := text.strip())
    if not text:
        raise InputError("A note needs some text.")
    ids = item_id_of(tx, item), worker_id_of(tx, worker)
    notes.mark_messages_read(tx.db, *ids)
    notes.add(tx.db, *ids, text)
    tx.record(f"Sent {worker} a note on the item {item}")


def unread_notes(tx: Transaction, worker: str) -> list[Note]:
    """Oldest first."""
    return list_notes_to_worker(tx, worker, is_read=False)[::-1]


def list_notes_to_worker(tx: Transaction, worker: str, is_read: bool, max_count: int = -1) -> list[Note]:
    """Newest first."""
    return [Note(*row) for row in notes.list_for_worker(tx.db, worker_id_of(tx, worker), is_read, max_count)]


def mark_notes_read(tx: Transaction, worker: str, ids: Iterable[int]) -> None:
    notes.mark_read(tx.db, worker_id_of(tx, worker), list(ids))


def item_notes(tx: Transaction, worker: str, item: object) -> list[str]:
    """All that the operator has told this worker about this item, oldest first."""
    return notes.of_item(tx.db, item_id_of(tx, item), worker_id_of(tx, worker))


def guideline_news(tx: Transaction, worker: str) -> GuidelineNews:
    """The guidelines that are new or changed since the worker last saw them."""
    current = _guideline_digests(tx)
    seen = (notes.guidelines_seen(tx.db, worker_id_of(tx, worker)) or "").split()
    return GuidelineNews(
        tuple(name for name, digest in current.items() if digest not in seen), " ".join(current.values())
    )


def mark_guidelines_seen(tx: Transaction, worker: str, version: str) -> None:
    """`version` is that of the news that was shown, so a guideline that has changed again since is still news."""
    shown = [digest for digest in _guideline_digests(tx).values() if digest in version.split()]
    notes.put_guidelines_seen(tx.db, worker_id_of(tx, worker), " ".join(shown))


def _guideline_digests(tx: Transaction) -> dict[str, str]:
    """By question, for those that have guidelines. Renaming a question is no change to them."""
    texts: dict[str, object] = {"": [text] if (text := state.settings(tx.db).guidelines.strip()) else None}
    ids, stored, _ = questions.load(tx.db)
    for whole, places in whole_questions(stored):
        guides = sorted(map(astuple, whole.label_guides.values()))
        if whole.guidelines.strip() or guides:
            texts[whole.name] = [int(ids[list(places)].min()), whole.guidelines.strip(), guides]
    return {name: hashlib.sha256(json.dumps(text).encode()).hexdigest()[:16] for name, text in texts.items() if text}
