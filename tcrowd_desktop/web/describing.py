"""Questions and items as the page's scripts take them."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any
from urllib.parse import urlencode

from tcrowd_desktop.domain.comparison import ABSENT_TEXT, assign_letters, list_compared_fields
from tcrowd_desktop.domain.items import CONVERTED_SUFFIXES, Item
from tcrowd_desktop.domain.layout import MEDIA_TYPES, FieldLayout
from tcrowd_desktop.domain.questions import LabelGuide, Question
from tcrowd_desktop.project.forms import OpenForms
from tcrowd_desktop.project.guidelines import guidelines_html

Json = dict[str, Any]
_MOST_MARKDOWN = 50_000  # characters; a longer field is shown as plain text, at once
_NO_GUIDE = LabelGuide()


def digest(described: object) -> str:
    return hashlib.blake2b(json.dumps(described).encode(), digest_size=8).hexdigest()


def describe_question(question: Question, part_ids: Sequence[int], label_ids: Sequence[int]) -> Json:
    return {
        "title": question.name,
        "parts": list(part_ids),
        "inParts": question.codec.parts(question)[0] is not question,
        "script": question.codec.script,
        "spec": question.codec.field(question),
        "labels": [
            {"id": id_, "name": name, **vars(question.label_guides.get(name, _NO_GUIDE))}
            for id_, name in zip(label_ids, question.labels, strict=True)
        ],
        "guidelines": guidelines_html(question.guidelines),
        "optional": question.optional,
        "onlyIf": [{"question": name, "labels": labels} for name, labels in question.only_if.items()],
    }


def describe_content(
    item: Item, questions: Sequence[Question], url: Callable[[str], str], drawn_for: tuple[int, int] | None = None
) -> list[Json]:
    """The visible fields. With an item's and a worker's id, compared ones are shuffled and go by letters.

    A compared field that the item lacks keeps its letter, so that its label does not appear by name."""
    parts = {field.name: _part(item, field, url) for field in item.shown_fields()}
    if not item.fields:
        parts["item"] = _describe_text("item", item.key)
    compared = list_compared_fields(questions, [*item.fields, *item.comparable_fields])
    titles = assign_letters(*drawn_for, compared) if drawn_for else {name: name for name in compared}
    first_index = next((index for index, name in enumerate(parts) if name in titles), len(parts))
    size = next((part["size"] for name, part in parts.items() if name in titles), "normal")
    row = [
        parts.pop(name, _describe_text(name, ABSENT_TEXT))
        | {"compared": True, "beside": index > 0, "size": size, "title": title}
        for index, (name, title) in enumerate(titles.items())
    ]
    others = list(parts.values())
    return [*others[:first_index], *row, *others[first_index:]]


def describe_for_worker(found: OpenForms, item_id: int) -> list[Json] | None:
    def url(field: str) -> str:
        return "media?" + urlencode({"item": item_id, "field": field})

    item, questions = found.items[item_id], [each.question for each in found.questions]
    return describe_content(item, questions, url, (item_id, found.worker_id)) if item else None


def _describe_text(name: str, text: str) -> Json:
    return asdict(FieldLayout(name, type="text")) | {"text": text}


def _part(item: Item, field: FieldLayout, url: Callable[[str], str]) -> Json:
    if field.type in MEDIA_TYPES:
        return vars(field) | {
            "url": url(field.name),
            "converted": item.fields[field.name].lower().endswith(CONVERTED_SUFFIXES),
        }
    text = item.fields[field.name]
    renders = field.type == "markdown" and len(text) <= _MOST_MARKDOWN
    return vars(field) | {"text": text} | ({"html": guidelines_html(text)} if renders else {})
