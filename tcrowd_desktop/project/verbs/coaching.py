"""The result of a pilot, and a worker's coaching sheet."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from tcrowd_desktop.analytics import coaching, pilot
from tcrowd_desktop.analytics.report.page import render
from tcrowd_desktop.domain.items import Item
from tcrowd_desktop.domain.layout import MEDIA_TYPES
from tcrowd_desktop.domain.wording import shortened
from tcrowd_desktop.exchange.thumbnails import data_uri
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.project.verbs import media
from tcrowd_desktop.project.verbs.answering import disclose_values, item_id_of, worker_id_of
from tcrowd_desktop.project.verbs.reporting import current_insight, html_path, write_page
from tcrowd_desktop.store import marks
from tcrowd_desktop.store.values import stored_questions

_LONGEST_TEXT = 3_000


def pilot_result(services: Services, items: Iterable[object]) -> pilot.PilotResult:
    """The agreement on these items, with the disputed tasks and the agreed ones."""
    insight = current_insight(services)
    return pilot.pilot_result(insight, np.array([insight.snapshot.item_index(key) for key in items], int))


def coaching_sheet(services: Services, worker: str) -> coaching.CoachingSheet:
    """A worker's habit, and their mistakes on closed tasks. `Mistake.item` is a key, which is not for workers."""
    insight = current_insight(services, services.fits.fit())  # a worker must not wait for the content model
    snapshot = insight.snapshot
    with services.file.read() as tx:
        explained = marks.explanations(tx.db)
    item, question = (
        {id_: k for k, id_ in enumerate(ids.tolist())} for ids in (snapshot.items.ids, snapshot.question_ids)
    )
    tasks = snapshot.answers.tasks
    words = {tasks.task(item[i], question[q]): text for i, q, text in explained if i in item and q in question}
    return coaching.coaching_sheet(insight, snapshot.worker_index(worker), words)


def disclose_coaching_sheet(services: Services, worker: str, sheet: coaching.CoachingSheet) -> None:
    """Call before the worker gets `sheet`. They can then no longer change the answers that it corrects."""
    if not sheet.mistakes:
        return
    with services.file.write(undo=False) as tx:
        stored = stored_questions(tx.db).values()
        tasks = [
            (item_id_of(tx, mistake.item), part.id)
            for mistake in sheet.mistakes
            for part in stored
            if part.question.whole_name == mistake.question
        ]
        if disclose_values(tx, worker_id_of(tx, worker), tasks):
            tx.record("Was shown the right answers on their coaching sheet", worker=worker)


def save_coaching_sheet(services: Services, worker: str, path: str | Path) -> None:
    """One self-contained HTML file, with the fields of each item that workers see."""
    path, sheet = html_path(path), coaching_sheet(services, worker)
    with services.file.read() as tx:
        items, folders = {each.item: media.load_item(tx, each.item) for each in sheet.mistakes}, media.media_folders(tx)
    shown = {key: _shown(item, folders) for key, item in items.items()}
    write_page(path, render("coaching.html", title=services.file.path.stem, sheet=sheet, items=shown))
    if not services.file.db.read_only_reason:
        disclose_coaching_sheet(services, worker, sheet)


def _shown(item: Item, folders: list[Path]) -> list[dict[str, str]]:
    """A file's name may give its label away, so it is left out."""
    shown = []
    for field in item.shown_fields():
        file = media.shared_media(item, field.name, folders) if field.type == "image" else None
        text = f"({field.type} not shown)" if field.type in MEDIA_TYPES else item.fields[field.name]
        shown.append(
            {"name": field.name, "text": shortened(text, _LONGEST_TEXT), "picture": data_uri(file) if file else ""}
        )
    return shown
