"""What the answering page reads and sends. Items, questions and labels go by their ids, so that renames cost nothing,
and so that a key such as `cats/1.png` does not give the answer away."""

import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from tcrowd_desktop.domain.comparison import omit_compared_guides
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.items import Item
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.forms import Form, FormQuestion, OpenForms, Reply
from tcrowd_desktop.project.importing.renaming import successors
from tcrowd_desktop.project.verbs.answering import (
    check_note,
    check_undisclosed,
    close_ruled_out,
    differing,
    gave,
    item_id_of,
    record_each,
    skipped,
    store_answers,
    store_field_order,
    store_skips,
    worker_id_of,
)
from tcrowd_desktop.project.verbs.media import load_item
from tcrowd_desktop.project.verbs.practising import is_practice_item, practice_of
from tcrowd_desktop.project.verbs.reply_values import load_form_questions, translate_reply
from tcrowd_desktop.store import (
    answers,
    disclosures,
    field_index,
    former_names,
    handouts,
    items,
    links,
    notes,
    past_answers,
    queues,
    state,
    workers,
)
from tcrowd_desktop.store.values import StoredQuestion, parse_values, stored_questions, to_file

_LONGEST_SECONDS = 600
_NOT_YOURS = "This item is not handed out to you, or no longer."
_ANSWERED_ELSEWHERE = "You have answered this item differently elsewhere; save it again to replace that answer."
_ASKED_AGAIN = "The operator has asked you about this item again; check your answer, and save it again."


class Outdated(InputError):
    """A reply that was made before the latest change to the worker's answers. Sent again with `version`, it counts."""

    def __init__(self, message: str, version: int) -> None:
        super().__init__(message)
        self.version = version


def open_forms(tx: Transaction, worker: str, count: int, also: Iterable[int] = ()) -> OpenForms:
    """The first `count` items of a worker's queue, with their content and that of the items `also`.
    A practice round comes before all else."""
    worker_id, questions = worker_id_of(tx, worker), load_form_questions(tx.db, stored_questions(tx.db))
    field_names = field_index.list_comparable_fields(tx.db)
    questions = [replace(form, question=omit_compared_guides(form.question, field_names)) for form in questions]
    (queue, queue_length), round_ = tx.queues.read(worker_id, count), practice_of(tx, worker).left
    parts = {each.question.name: each.part_ids for each in questions}
    if round_:
        forms = [
            Form(item_id_of(tx, key), [part for name in names for part in parts[name]], practice=True)
            for key, names in round_[:count]
        ]
    else:
        forms = [Form(item, tasks, _version(tx, item, worker_id)) for item, tasks in queue.items()]
    content: dict[int, Item | None] = {form.item: load_item(tx, links.item_key(tx.db, form.item)) for form in forms}
    content |= {item: own_item(tx, worker_id, item) for item in also if item not in content}
    told = {id_: notes.of_item(tx.db, id_, worker_id) for id_, item in content.items() if item}
    guidelines, total = state.settings(tx.db).guidelines, len(round_) + queue_length
    return OpenForms(state.project_id(tx.db), worker_id, guidelines, questions, forms, total, content, told)


def own_item(tx: Transaction, worker: int, item: int) -> Item | None:
    """An item that the worker has in their queue, has answered or skipped, or may practise on."""
    key = links.item_key(tx.db, item)
    is_theirs = key is not None and (queues.is_at_hand(tx.db, item, worker) or is_practice_item(tx, key))
    return load_item(tx, key) if is_theirs else None


def names_of_worker(tx: Transaction, worker: str) -> list[str]:
    """Their folded name, followed by those that they had before a rename or a merge."""
    former = successors(tx.db, former_names.WORKERS, (each.name for each in workers.load(tx.db)[1]))
    return [fold(worker), *(old for old, name in former.items() if name == worker)]


def day_tally(tx: Transaction, worker: str, since: float) -> tuple[int, float]:
    """How many items the worker has answered since then, and the seconds that took, without long breaks."""
    seconds = queues.seconds_per_item(tx.db, worker_id_of(tx, worker), since)
    timed = [min(each, _LONGEST_SECONDS) for each in seconds if each is not None]
    return len(seconds), len(seconds) * statistics.fmean(timed or [0])


def take_replies(tx: Transaction, sent: Sequence[tuple[str, Reply]], origin: str) -> list[int | InputError]:
    """Workers' replies, each with its own line of history. They are taken after their deadline too, but only for tasks
    that were handed to that worker. Returns for each its refusal, or the version that a correction must carry."""
    outcomes: list[int | InputError] = []
    done: list[tuple[str, str]] = []
    stored = stored_questions(tx.db)
    questions = load_form_questions(tx.db, stored)
    for worker, reply in sent:
        try:
            version, action = _take(tx, worker_id_of(tx, worker), reply, stored, questions, origin)
        except InputError as refusal:
            outcomes.append(refusal)
            continue
        outcomes.append(version)
        if action:
            done.append((worker, action))
    record_each(tx, done)
    return outcomes


def _take(
    tx: Transaction,
    worker: int,
    reply: Reply,
    stored: Mapping[str, StoredQuestion],
    questions: Sequence[FormQuestion],
    origin: str,
) -> tuple[int, str]:
    """Returns the version, and what was done. A refusal comes before any answer is written."""
    item, key = reply.item, links.item_key(tx.db, reply.item)
    tasks = {part for question in questions for part in question.find_parts(reply.tasks)}
    all_handed = queues.handed(tx.db, item, worker)
    handed = all_handed & tasks
    assigned_questions = [question for question in questions if handed.intersection(question.part_ids)]
    parts = [part for question in assigned_questions for part in question.part_ids]
    latest = _version(tx, item, worker, parts)
    current = answers.current(tx.db, item, worker)
    if reply.skip is not None:
        check_note(reason := ": ".join(filter(None, (reply.skip, reply.comment))))
        replaces_answer = not handed.isdisjoint(current)
        check_undisclosed(tx, item, worker, dict.fromkeys(current.keys() & set(parts)) if replaces_answer else {})
        if latest > reply.version:
            raise Outdated(_ANSWERED_ELSEWHERE if replaces_answer else _ASKED_AGAIN, latest)
        if replaces_answer:
            answers.retire(tx.db, [(item, part, worker) for part in parts])
        action = skipped(key, reason) if store_skips(tx, item, worker, sorted(handed), reason, replace=True) else ""
    else:
        if not assigned_questions:
            raise InputError(_NOT_YOURS)
        values = _encode_values(tx, reply, stored, assigned_questions)
        # A tick list is always shown whole, also where only its new options are asked.
        for part in disclosures.find_questions(tx.db, item, worker) - handed:
            values.pop(part, None)
        check_undisclosed(tx, item, worker, values)
        if latest > reply.version and (lost_version := _find_lost_version(tx, reply, worker, values, latest)):
            return lost_version, ""
        count = store_answers(tx, item, worker, values, reply.seconds, origin, reply.comment)
        _record_presentation(tx, reply, worker, assigned_questions, values)
        # A repeat must not withdraw an answer that was given on another form since.
        is_repeat = all(part in current and current[part][0] == value for part, value in values.items())
        if not is_repeat:
            close_ruled_out(tx, item, worker, stored, values, all_handed)
        action = gave(count, key) if count else ""
    if action:
        handouts.close_finished(tx.db, worker)
    return max(reply.version, _version(tx, item, worker, parts)), action


def _find_lost_version(tx: Transaction, reply: Reply, worker: int, values: Mapping[int, float], latest: int) -> int:
    """For a reply whose version is below `latest`. If it is a resend of answers that have been set aside since, returns
    the version that its lost acknowledgement had. Returns 0 if it changes nothing, and raises `Outdated` otherwise."""
    changed_parts = differing(tx, reply.item, worker, values, reply.comment)
    stamps = queues.stamps(tx.db, reply.item, worker)
    if any(stamps[part][0] > reply.version for part in changed_parts if part in stamps):
        raise Outdated(_ANSWERED_ELSEWHERE, latest)
    set_aside = past_answers.find_set_aside(tx.db, reply.item, worker)
    answer_ids = [old.answer_id for part in changed_parts if (old := set_aside.get(part)) and old.value == values[part]]
    if changed_parts and (len(answer_ids) < len(changed_parts) or max(answer_ids) <= reply.version):
        raise Outdated(_ASKED_AGAIN if set_aside else _ANSWERED_ELSEWHERE, latest)
    return max(answer_ids, default=0)


def _record_presentation(
    tx: Transaction, reply: Reply, worker: int, questions: Sequence[FormQuestion], values: Mapping[int, float]
) -> None:
    """Store which of `values` started as a suggestion, and the order in which compared fields were shown."""
    queues.mark_suggested(tx.db, [(reply.item, part, worker) for part in reply.suggested if part in values])
    for answer in reply.answers:
        for question in questions:
            if answer.field_order and question.find_parts(answer.parts):
                store_field_order(tx, reply.item, worker, question.part_ids[0], question.question, answer.field_order)


def reply_values(tx: Transaction, reply: Reply) -> tuple[str, dict[str, object]]:
    """The item's key, and the values by question, under today's names."""
    key, questions = links.item_key(tx.db, reply.item) or "", load_form_questions(tx.db, stored_questions(tx.db))
    return key, translate_reply(reply, questions, items.visible_content(tx.db, key)).values


def _encode_values(
    tx: Transaction, reply: Reply, stored: Mapping[str, StoredQuestion], asked: Sequence[FormQuestion]
) -> dict[int, float]:
    """The reply's values as the file stores them, by stored question."""
    content = items.visible_content(tx.db, links.item_key(tx.db, reply.item) or "")
    translated = translate_reply(reply, asked, content)
    parsed = parse_values(stored, translated.values, content, is_typed=True)
    return {part.id: to_file(tx.db, part, value) for part, value in parsed.items() if part.id in translated.part_ids}


def _version(tx: Transaction, item: int, worker: int, among: Sequence[int] | None = None) -> int:
    """Rises whenever one of the worker's answers to these questions is stored or set aside."""
    versions = [(question, id_) for question, (id_, _) in queues.stamps(tx.db, item, worker).items()]
    versions += [(question, old.version) for question, old in past_answers.find_set_aside(tx.db, item, worker).items()]
    return max((version for question, version in versions if among is None or question in among), default=0)
