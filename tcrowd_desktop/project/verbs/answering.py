"""What a worker sees and sends: the rules behind the window, the browser and packets.

Nothing here takes a snapshot, so an answer costs the same in a project of any size.
"""

import math
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from tcrowd_desktop.domain.comparison import compared_fields
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.questions import Question, whole_questions
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.forms import MOST_NOTE_CHARACTERS
from tcrowd_desktop.store import answers, disclosures, handouts, items, marks, provenance, queues, state
from tcrowd_desktop.store.values import StoredQuestion, exported, parse_values, stored_questions, to_file


@dataclass(frozen=True)
class QueuedItem:
    key: str
    questions: tuple[Question, ...]
    deadline: float


def open_queue(tx: Transaction, worker: str) -> list[QueuedItem]:
    """A worker's open tasks by item, in the order they were handed out."""
    stored = stored_questions(tx.db).values()
    return [
        QueuedItem(key, tuple(each.question for each in stored if each.id in ids), deadline)
        for _, key, ids, deadline in queues.open_items(tx.db, worker_id_of(tx, worker))
    ]


def guidelines(tx: Transaction) -> str:
    return state.settings(tx.db).guidelines


def submit(
    tx: Transaction,
    worker: str,
    item: object,
    values: Mapping[str, object],
    seconds: float | None = None,
    origin: str = "script",
    comment: str = "",
) -> int:
    """Store a worker's values for one item, by question name. A repeat stores nothing, and a correction
    moves the earlier answer to the history. Returns how many were stored."""
    worker_id, item_id = worker_id_of(tx, worker), item_id_of(tx, item)
    known = stored_questions(tx.db)
    parsed = parse_values(known, values, items.visible_content(tx.db, str(item)))
    stored = {asked.id: to_file(tx.db, asked, value) for asked, value in parsed.items()}
    check_undisclosed(tx, item_id, worker_id, stored)
    if count := store_answers(tx, item_id, worker_id, stored, seconds, origin, comment):
        close_ruled_out(tx, item_id, worker_id, known, stored, queues.handed(tx.db, item_id, worker_id))
        handouts.close_finished(tx.db, worker_id)
        tx.record(gave(count, item), worker=worker)
    return count


def skip(tx: Transaction, worker: str, item: object, reason: str = "") -> int:
    """Pass over the worker's unanswered tasks of an item; they go to someone else. Returns how many."""
    worker_id, ids = worker_id_of(tx, worker), [each.id for each in stored_questions(tx.db).values()]
    if count := store_skips(tx, item_id_of(tx, item), worker_id, ids, reason):
        handouts.close_finished(tx.db, worker_id)
        tx.record(skipped(item, reason), worker=worker)
    return count


def close_ruled_out(
    tx: Transaction,
    item: int,
    worker: int,
    asked: Mapping[str, StoredQuestion],
    given: Mapping[int, float],
    among: Collection[int],
) -> None:
    """After storing the values `given`: close those of the questions `among` that these values rule out, and
    withdraw the worker's earlier answers to them. A closed task is neither answered nor skipped, so it can go out again
    if the estimate of its parent meets its condition."""
    keys = [(item, q, worker) for q in ruled_out(tx, asked, given) if q in among and q not in given]
    if keys:  # withdrawing an answer would also erase a mistake that the worker has been shown
        disclosed_ids = disclosures.find_questions(tx.db, item, worker)
        keys = [key for key in keys if key[1] not in disclosed_ids]
    if not keys:
        return
    answers.retire(tx.db, keys)
    queues.drop_skips(tx.db, keys)
    queues.rule_out(tx.db, keys)


def ruled_out(tx: Transaction, asked: Mapping[str, StoredQuestion], given: Mapping[int, float]) -> set[int]:
    """The ids of the questions whose conditions these values do not meet."""
    stored, out = list(asked.values()), set[int]()
    if not any(each.question.only_if for each in stored):
        return out
    chosen: dict[str, set[object]] = {}  # by whole question; empty for one that is itself ruled out
    for whole, places in whole_questions([each.question for each in stored]):
        parts = [stored[place] for place in places]
        if any(name in chosen and chosen[name].isdisjoint(labels) for name, labels in whole.only_if.items()):
            chosen[whole.name] = set()
            out |= {part.id for part in parts}
        elif any(whole.name in each.question.only_if for each in stored) and all(part.id in given for part in parts):
            value = whole.codec.join(whole, [exported(tx.db, part, given[part.id]) for part in parts])
            chosen[whole.name] = set(value) if isinstance(value, list) else {value}
    return out


def differing(tx: Transaction, item: int, worker: int, stored: Mapping[int, float], comment: str) -> list[int]:
    earlier = answers.current(tx.db, item, worker)
    return [question for question, value in stored.items() if earlier.get(question) != (value, comment)]


def find_disclosed_changes(tx: Transaction, item: int, worker: int, values: Mapping[int, float | None]) -> list[int]:
    """The questions where `values` would change the worker's answer after they were shown the correct value."""
    disclosed_ids = disclosures.find_questions(tx.db, item, worker) & values.keys()
    current = answers.current(tx.db, item, worker) if disclosed_ids else {}
    return [id_ for id_ in sorted(disclosed_ids) if id_ not in current or current[id_][0] != values[id_]]


def check_undisclosed(tx: Transaction, item: int, worker: int, values: Mapping[int, float | None]) -> None:
    """A value of None stands for withdrawing the answer."""
    for id_ in find_disclosed_changes(tx, item, worker, values):
        name = next(stored.question.whole_name for stored in stored_questions(tx.db).values() if stored.id == id_)
        raise InputError(f"The right answer to {quoted(name)} has been shown to you, so a new answer cannot count.")


def store_answers(
    tx: Transaction,
    item: int,
    worker: int,
    stored: Mapping[int, float],
    seconds: float | None,
    origin: str,
    comment: str,
) -> int:
    check_note(comment)
    if seconds is not None and not 0 <= seconds < math.inf:
        raise InputError("The time spent on an item must be a number of seconds, zero or more.")
    # A repeat of an imported answer is stored too, or undoing the import would take the worker's own.
    fresh = provenance.undoable(tx.db, item, worker).union(differing(tx, item, worker, stored, comment))
    keys = [(item, question, worker) for question in stored if question in fresh]
    answers.retire(tx.db, keys)
    queues.drop_skips(tx.db, keys)
    answers.add(tx.db, [(*key, stored[key[1]], time.time(), seconds, origin, comment) for key in keys])
    return len(keys)


def store_field_order(
    tx: Transaction, item: int, worker: int, question_id: int, question: Question, field_names: Sequence[str]
) -> None:
    """`field_names` are all of the item's compared fields, from left to right."""
    labels = compared_fields(question, field_names)
    if len(labels) > 1:
        marks.store_field_order(tx.db, item, question_id, worker, [name for name in field_names if name in labels])


def store_skips(
    tx: Transaction, item: int, worker: int, asked: Sequence[int], reason: str, replace: bool = False
) -> int:
    """With `replace`, an earlier skip takes the new reason."""
    check_note(reason)
    if replace:
        queues.drop_skips(tx.db, [(item, question, worker) for question in asked], unless=reason)
    unanswered = queues.handed(tx.db, item, worker) - answers.current(tx.db, item, worker).keys()
    unanswered -= queues.ruled_out(tx.db, item, worker)
    return answers.add_skips(tx.db, [(item, q, worker, reason, time.time()) for q in asked if q in unanswered])


def worker_id_of(tx: Transaction, name: str) -> int:
    if (found := queues.worker_id(tx.db, name)) is None:
        raise InputError(f"This project has no worker {quoted(name)}.")
    return found


def item_id_of(tx: Transaction, key: object) -> int:
    if (found := queues.item_id(tx.db, str(key))) is None:
        raise InputError(f"This project has no item {quoted(key)}.")
    return found


def disclose_values(tx: Transaction, worker: int, tasks: Iterable[tuple[int, int]]) -> int:
    """Record that the worker is shown the correct values of these (item, question), which then leave their queue.
    Returns how many are new. The caller records the change."""
    keys = [(item, question, worker) for item, question in tasks]
    if count := disclosures.add(tx.db, keys):
        unanswered_keys = [key for key in keys if key[1] not in answers.current(tx.db, key[0], worker)]
        queues.rule_out(tx.db, unanswered_keys)
        handouts.close_finished(tx.db, worker)
    return count


def record_each(tx: Transaction, done: Sequence[tuple[str, str]]) -> None:
    """A line of history for each worker and action, in one transaction."""
    for worker, action in done[:-1]:  # the transaction itself writes only the last line
        state.add_history(tx.db, worker, action, True)
    for worker, action in done[-1:]:
        tx.record(action, worker=worker)


def gave(count: int, item: object) -> str:
    return f"Gave {counted(count, 'answer')} on the item {item}"


def skipped(item: object, reason: str) -> str:
    return f"Skipped the item {item}: {reason}".removesuffix(": ")


def check_note(text: str) -> None:
    if len(text) > MOST_NOTE_CHARACTERS:
        raise InputError(f"A comment or a reason may have up to {MOST_NOTE_CHARACTERS:,} characters.")
