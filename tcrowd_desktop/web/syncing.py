"""The page's main request: it sends what the worker has entered, and gets whatever it lacks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tcrowd_desktop.domain.encoding import says_not_applicable
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.layout import visible_fields
from tcrowd_desktop.project.forms import Form, FormQuestion, Given, OpenForms, Reply
from tcrowd_desktop.project.verbs.marked_texts import compute_fingerprint, find_target
from tcrowd_desktop.project.verbs.replying import Outdated
from tcrowd_desktop.web.access import Visitor
from tcrowd_desktop.web.describing import Json, describe_for_worker, digest
from tcrowd_desktop.web.feedback import practise
from tcrowd_desktop.web.site import Sent

_READ_AHEAD = 30  # items that a worker can go on with while the connection is down
_MOST_HELD = 300
_MALFORMED = "The request is not one that this page makes; reload the page."


def sync(visitor: Visitor, request: object) -> Json:
    match request:
        case {"replies": list(replies), "setup": str(setup), "items": dict(held), "since": since} if (
            since is None or _is_id(since)
        ):
            sent = [_sent(visitor.worker, reply) for reply in replies]
            held = {int(item): known for item, known in list(held.items())[:_MOST_HELD] if _is_id_text(item)}
        case _:
            raise InputError(_MALFORMED)
    real = [each for each in sent if not each.is_practice]
    saved = iter(visitor.site.save(real) if real else ())
    outcomes = [practise(visitor, each.reply) if each.is_practice else _outcome(next(saved)) for each in sent]
    return {"outcomes": outcomes, **_state(visitor, setup, held, since, len(parse_refused_items(request)))}


def parse_refused_items(request: object) -> set[int]:
    """The items whose replies were refused and wait for the worker. They stay open, and must not hold up the queue."""
    match request:
        case {"refused": list(item_ids)}:
            return set(filter(_is_id, item_ids[:_MOST_HELD]))
    return set()


def _outcome(outcome: int | InputError) -> Json:
    if isinstance(outcome, int):
        return {"version": outcome}
    return {"problem": str(outcome)} | ({"version": outcome.version} if isinstance(outcome, Outdated) else {})


def _state(visitor: Visitor, known_setup: str, held: Mapping[int, str], since: int | None, refused_count: int) -> Json:
    project, worker = visitor.site.project, visitor.worker
    with project.locked():
        queue = project.forms(worker, _READ_AHEAD + refused_count, held)
        news, unread = project.guideline_news(worker), project.unread_notes(worker)
        names = () if known_setup else project.names_of_worker(worker)  # only a page that starts needs them
        today = None if since is None else project.day_tally(worker, since)
    queue = _with_suggestions(visitor, queue)
    setup = visitor.site.setup(queue.guidelines, queue.questions)
    digests = {id_: _item_digest(queue, id_, setup["digest"]) for id_ in queue.items}
    return {
        "owner": {"project": queue.project_id, "worker": queue.worker_id, "names": names},
        "worker": {
            "name": worker,
            "unread": len(unread),
            "guidelines": {"changed": () if visitor.is_operator else news.changed, "version": news.version},
        },
        "setup": None if setup["digest"] == known_setup else setup,
        "forms": [vars(form) | {"suggestions": _suggestions(form, queue.questions)} for form in queue.forms],
        "total": queue.total,
        "items": {
            id_: {"content": describe_for_worker(queue, id_), "notes": queue.notes.get(id_, ()), "digest": current}
            | {"fingerprints": _compute_fingerprints(queue, id_)}
            for id_, current in digests.items()
            if current != held.get(id_)
        },
        "today": today and {"items": today[0], "seconds": today[1]},
    }


def _with_suggestions(visitor: Visitor, queue: OpenForms) -> OpenForms:
    keys = {form.item: item.key for form in queue.forms if (item := queue.items[form.item]) and not form.practice}
    found = visitor.site.project.suggestions(visitor.worker, keys.values())
    forms = [replace(form, suggestions=found.get(keys.get(form.item, ""), {})) for form in queue.forms]
    return replace(queue, forms=forms)


def _suggestions(form: Form, questions: Sequence[FormQuestion]) -> list[Json]:
    suggested = [
        (each, form.suggestions[each.question.name]) for each in questions if each.question.name in form.suggestions
    ]
    return [
        {
            "parts": each.part_ids,
            "value": value,
            "labels": {},
            "notApplicable": says_not_applicable(each.question, value),
        }
        for each, value in suggested
        if not set(each.part_ids).isdisjoint(form.tasks)
    ]


def _compute_fingerprints(queue: OpenForms, item_id: int) -> dict[int, str]:
    """By the id of each question that marks one of the item's fields."""
    item = queue.items[item_id]
    return {
        form.part_ids[0]: compute_fingerprint(find_target(form.question, visible_fields(item.layout, item.fields)))
        for form in queue.questions
        if item and form.question.field_option
    }


def _item_digest(queue: OpenForms, id_: int, setup: str) -> str:
    """Of what the item's description is made from, which spares rendering it again. No hidden field has a part."""
    item = queue.items[id_]
    return digest(item and [setup, queue.notes[id_], [(vars(f), item.fields[f.name]) for f in item.shown_fields()]])


def _sent(worker: str, sent: object) -> Sent:
    match sent:
        case {
            "visit": str(visit),
            "revision": int(revision),
            "item": int(item),
            "tasks": list(tasks),
            "answers": list(answers),
            "comment": str(comment),
            "skip": str() | None as skip,
            "seconds": int() | float() as seconds,
            "version": int(version),
            "suggested": list(suggested),
            "practice": bool(is_practice),
        } if all(map(_is_id, [item, version, *tasks, *suggested])) and 0 <= seconds < 1e9 and len(visit) < 100:
            reply = Reply(
                item, tasks, [*map(_given, answers)], _whole(comment), _whole(skip), seconds, version, suggested
            )
            return Sent(worker, reply, visit, revision, is_practice)
    raise InputError(_MALFORMED)


def _given(answer: object) -> Given:
    match answer:
        case {"parts": list(parts), "value": value, "labels": dict(labels), "notApplicable": bool(absent)} if (
            isinstance(answer, dict) and all(map(_is_id, [*parts, *labels.values()]))
        ):
            field_order = list(map(str, order)) if isinstance(order := answer.get("fieldOrder"), list) else []
            return Given(parts, _whole(value), labels, absent, str(answer.get("fingerprint") or ""), field_order)
    raise InputError(_MALFORMED)


def _is_id(number: object) -> bool:
    return isinstance(number, int) and 0 <= number < 2**53


def _is_id_text(text: str) -> bool:
    return text.isdecimal() and len(text) < 16


def _whole(value: Any) -> Any:
    """JSON can hold half of an emoji, which no file can."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
