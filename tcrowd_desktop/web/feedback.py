"""What a worker is told: the operator's notes, their coaching sheet, and the marks of a practice item."""

from dataclasses import asdict

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.project.forms import Reply
from tcrowd_desktop.web.access import Visitor
from tcrowd_desktop.web.describing import Json, describe_for_worker

_MAX_READ_NOTES = 50


def feedback(visitor: Visitor) -> Json:
    project, worker = visitor.site.project, visitor.worker
    sheet, unread_notes = project.coaching_sheet(worker), project.unread_notes(worker)
    notes = unread_notes + project.list_notes_to_worker(worker, is_read=True, max_count=_MAX_READ_NOTES)
    if not visitor.is_operator:
        project.disclose_coaching_sheet(worker, sheet)
    keys = {each.item for each in sheet.mistakes} | {note.item for note in notes}
    with project.locked():
        snapshot = project.snapshot()
        ids = {key: int(snapshot.items.ids[snapshot.item_index(key)]) for key in keys}
        found = project.forms(worker, 0, ids.values())
    content = {key: describe_for_worker(found, id_) or [] for key, id_ in ids.items()}
    return {
        "notes": [
            {"id": note.id, "text": note.text, "about": note.about, "content": content[note.item]}
            | {"isNew": index < len(unread_notes)}
            for index, note in enumerate(notes)
        ],
        "habit": sheet.habit,
        "summary": sheet.summary,
        "mistakes": [
            {"question": each.question, "given": each.answer, "right": each.right, "explanation": each.why}
            | {"correct": False, "content": content[each.item]}
            for each in sheet.mistakes
        ],
    }


def mark_seen(visitor: Visitor, request: object) -> Json:
    project, worker = visitor.site.project, visitor.worker
    match request:
        case _ if visitor.is_operator:
            pass
        case {"guidelines": str(version)}:
            project.mark_guidelines_seen(worker, version)
        case {"notes": list(ids)}:
            project.mark_notes_read(worker, [note.id for note in project.unread_notes(worker) if note.id in ids])
    return {}


def practise(visitor: Visitor, reply: Reply) -> Json:
    """The outcome of a reply to a practice item. It is no answer, so nothing is lost if it cannot be marked."""
    project, worker = visitor.site.project, visitor.worker
    try:
        marks = project.practise(worker, *project.reply_values(reply))
    except InputError:
        return {"version": 0}
    done = project.practice(worker)
    score = f"You had {done.correct} of {done.total} right."
    summaries = {
        None: "",
        True: f"The practice round is over. {score} From now on your answers count.",
        False: f"The practice round is over. {score} That is below the pass mark, so please talk to the operator.",
    }
    return {"version": 0, "lesson": {"marks": [*map(asdict, marks)], "summary": summaries[done.passed]}}
