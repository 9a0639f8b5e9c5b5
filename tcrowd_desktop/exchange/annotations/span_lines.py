"""Spans in JSON Lines: a record for each text, with its `id`, `text` and `spans`."""

from pathlib import Path
from typing import Any

from tcrowd_desktop.domain.import_choices import Use
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange.annotations.model import SPANS, Annotation, Annotations
from tcrowd_desktop.exchange.grids import text_of
from tcrowd_desktop.exchange.guessing.vocabulary import meaning
from tcrowd_desktop.exchange.tables import Records
from tcrowd_desktop.exchange.writing import write_json

_LISTS = ("spans", "entities", "ents")
_KEYS = {"start": "start_offset", "end": "end_offset", "label": "type"}  # each with another name for it


def recognises(records: Records) -> bool:
    """A record that answers other questions too is left to the reader of tables."""
    plain = not any(meaning(name)[0] in (Use.ANSWER, Use.QUESTION, Use.GOLD) for name in records.names - set(_LISTS))
    return plain and records.origin.typed and "text" in records.names and not records.names.isdisjoint(_LISTS)


def read(records: Records) -> Annotations:
    key, worker = (
        min((name for name in records.names if meaning(name)[0] is use), key=lambda n: (len(n), n), default="")
        for use in (Use.ITEM, Use.WORKER)
    )
    found = Annotations(SPANS, unit=records.origin.unit, local_keys=not key)
    for number, (line, record) in enumerate(records.rows, 1):
        text, listed = record.get("text"), next((record[name] for name in _LISTS if name in record), None)
        item = Annotation(text_of(record.get(key)) if key else str(number), "", [], line, answered=listed is not None)
        item.worker = text_of(record.get(worker))
        item.extra = {k: text_of(v) for k, v in record.items() if k not in (key, worker, "text", "tokens", *_LISTS)}
        if isinstance(text, str) and text.strip() and isinstance(listed, list | None):
            item.subject, item.value = text, list(map(_span, listed or ()))
            item.fault = next(filter(None, (_mismatch(text, each) for each in listed or ())), "")
        else:
            item.fault = "it needs a text and a list of spans"
        found.items.append(item)
    return found


def _span(given: Any) -> dict[str, Any]:
    """The kind checks it later."""
    if isinstance(given, list) and len(given) == len(_KEYS):
        given = dict(zip(_KEYS, given, strict=True))
    given = given if isinstance(given, dict) else {}
    return {key: given.get(key, given.get(other)) for key, other in _KEYS.items()}


def _mismatch(text: str, given: Any) -> str:
    """Some tools count UTF-16 units or bytes, which shows where a span states the words that it covers."""
    match given:
        case {"start": int(start), "end": int(end), "text": str(stated)} if stated.split() != text[start:end].split():
            found = quoted(text[start:end])
            return f"the span {quoted(stated)} has the offsets of {found}; offsets must count code points"
    return ""


def write(annotations: Annotations, path: Path, progress: Progress) -> None:
    def record(item: Annotation) -> dict[str, Any]:
        progress.update("Writing")
        spans = [span | {"text": item.subject[span["start"] : span["end"]]} for span in item.value]
        return {"id": item.key, "text": item.subject, "spans": spans}

    with path.open("w", encoding="utf-8", newline="") as file:
        write_json(map(record, annotations.items), file, as_array=False)
