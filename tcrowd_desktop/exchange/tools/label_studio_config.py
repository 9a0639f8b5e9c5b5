"""Label Studio's labelling configuration for a project, and each kind's values as its results."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.items import Item
from tcrowd_desktop.domain.kinds import CATEGORICAL, CONTINUOUS, ORDINAL, TICKS
from tcrowd_desktop.domain.pictures import upright_size
from tcrowd_desktop.domain.questions import NOT_APPLICABLE_TEXT, Question
from tcrowd_desktop.domain.wording import exact_text, quoted
from tcrowd_desktop.exchange.tools.label_studio_results import NOT_APPLICABLE_SUFFIX

Result = dict[str, Any]
_OBJECTS = {"image": "Image", "audio": "Audio", "video": "Video"}  # any other field is a Text
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _spans(spans: Any, item: Item, field: str) -> Iterator[Result]:
    for span in spans:
        start, end = span["start"], span["end"]
        text = item.fields.get(field, "")[start:end]
        yield {"value": {"start": start, "end": end, "text": text, "labels": [span["label"]]}}


def _boxes(boxes: Any, item: Item, field: str) -> Iterator[Result]:
    path = item.media_path(field) if field in item.fields else None
    size = upright_size(path) if path and boxes else None
    if boxes and not size:
        raise InputError(f"The picture of the item {quoted(item.key)} cannot be read, and Label Studio needs its size.")
    for box in boxes:
        width, height = size or (1, 1)
        shares = {
            k: 100 * box[k] / whole for k, whole in zip(("x", "y", "width", "height"), (width, height) * 2, strict=True)
        }
        value = shares | {"rotation": 0, "rectanglelabels": [box["label"]]}
        yield {"value": value, "original_width": width, "original_height": height, "image_rotation": 0}


@dataclass(frozen=True)
class Control:
    tag: str
    results: Callable[[Any, Item, str], Any]  # from an exported value, its item, and the field that it is about
    option: str = ""  # the tag of each label
    attributes: tuple[tuple[str, str], ...] = ()
    marks: str = ""  # the tag of the field that it draws on


_ONE_CHOICE = Control("Choices", lambda v, *_: [{"value": {"choices": [v]}}], "Choice", (("choice", "single"),))
_TEXT_BOX = Control("TextArea", lambda v, *_: [{"value": {"text": [str(v)]}}], "", (("maxSubmissions", "1"),))
_CONTROLS = {
    CATEGORICAL: _ONE_CHOICE,
    ORDINAL: _ONE_CHOICE,
    TICKS: Control("Choices", lambda v, *_: [{"value": {"choices": v}}], "Choice", (("choice", "multiple"),)),
    CONTINUOUS: Control("Number", lambda v, *_: [{"value": {"number": v}}], "", (("step", "any"),)),
    "spans": Control("Labels", _spans, "Label", marks="Text"),
    "boxes": Control("RectangleLabels", _boxes, "Label", marks="Image"),
}


class Configuration:
    def __init__(self, questions: Sequence[Question], types: Mapping[str, str]) -> None:
        """`questions` are whole. `types` gives the type of each field that workers see, in order."""
        self.questions = questions
        self.tags = {name: _OBJECTS.get(kind, "Text") for name, kind in types.items()}
        self.keys: dict[str, str] = {}  # each field's name in a task's data: one word, and no question's name
        taken = {question.name for question in questions} | {"item"}
        for name in types:
            key = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_") or "field"
            while key in taken:
                key += "_"
            taken.add(self.keys.setdefault(name, key))
        self._subjects = {question.name: self._subject(question) for question in questions}

    def _subject(self, question: Question) -> str:
        """The field that a question is about; empty where the items have only their keys."""
        marks = _control(question).marks
        fitting = [name for name, tag in self.tags.items() if tag == (marks or tag)]
        wanted = question.options.get("field") or "text" * bool(marks)
        return wanted if wanted in fitting else next(iter(fitting), "")

    def results(self, question: Question, value: Any, item: Item) -> list[Result]:
        name, control, field = question.name, _control(question), self._subjects[question.name]
        if question.optional and value == NOT_APPLICABLE_TEXT and value not in question.labels:
            name, control = name + NOT_APPLICABLE_SUFFIX, _ONE_CHOICE
        about = {"from_name": name, "to_name": self.keys.get(field, "item"), "type": control.tag.lower()}
        return [about | result for result in control.results(value, item, field)]

    def xml(self) -> str:
        view = ElementTree.Element("View")
        for name, key in self.keys.items():
            if len(self.keys) > 1:
                _add(view, "Header", value=_plain(name), size="5")
            _add(view, self.tags[name], name=key, value=f"${key}")
        if "" in self._subjects.values() or not self.keys:
            _add(view, "Text", name="item", value="$item")
        for question in self.questions:
            self._add_question(view, question)
        ElementTree.indent(view)
        return ElementTree.tostring(view, "unicode") + "\n"

    def _add_question(self, parent: ElementTree.Element, question: Question) -> None:
        for name, labels in question.only_if.items():
            if not any("," in label for label in labels):
                shown_if = {"whenTagName": name, "whenChoiceValue": ",".join(labels)}
                parent = _add(parent, "View", visibleWhen="choice-selected", **shown_if)
        control, subject = _control(question), self.keys.get(self._subjects[question.name], "item")
        bounds = {
            name: exact_text(end) for name, end in (("min", question.low), ("max", question.high)) if end is not None
        }
        _add(parent, "Header", value=_plain(question.name))
        element = _add(parent, control.tag, name=question.name, toName=subject, **dict(control.attributes), **bounds)
        for label in question.labels:
            _add(element, control.option, value=label)
        if question.optional:
            absent = _add(parent, "Choices", name=question.name + NOT_APPLICABLE_SUFFIX, toName=subject)
            _add(absent, "Choice", value=NOT_APPLICABLE_TEXT)


def _control(question: Question) -> Control:
    return _CONTROLS.get(question.kind, _TEXT_BOX)


def _plain(text: str) -> str:
    return text.replace("$", "＄")  # in a value, `$name` stands for a field


def _add(parent: ElementTree.Element, tag: str, /, **attributes: str) -> ElementTree.Element:
    return ElementTree.SubElement(parent, tag, {name: _NOT_XML.sub(" ", text) for name, text in attributes.items()})
