"""CVAT's XML for images, version 1.1."""

import math
import re
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.values import to_number
from tcrowd_desktop.exchange import limits
from tcrowd_desktop.exchange.annotations.model import BOXES, Annotation, Annotations, box, corners

_CORNERS = ("xtl", "ytl", "xbr", "ybr")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read(name: str, text: str, progress: Progress) -> Annotations:
    reader = _CvatReader(name, progress)
    try:
        reader.parser.Parse(re.sub(r"^\s*<\?xml.*?\?>", lambda found: "\n" * found[0].count("\n"), text), True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise InputError(f"{name}, line {error.lineno}: this is not valid XML ({cause}).") from error
    for item in reader.found.items:
        item.worker = reader.assignee
    return reader.found


class _CvatReader:
    """Works on the parser's events, as only they have line numbers."""

    def __init__(self, name: str, progress: Progress) -> None:
        self.name, self.progress, self.found, self.assignee = name, progress, Annotations(BOXES), ""
        self.path: list[str] = []
        self.text: list[str] = []
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler, self.parser.EndElementHandler = self.start, self.end
        self.parser.CharacterDataHandler = self.text.append
        self.parser.EntityDeclHandler = lambda *_: self.refuse("CVAT's XML declares no entities")

    def refuse(self, cause: str) -> None:
        raise InputError(f"{self.name}, line {self.parser.CurrentLineNumber}: {cause}.")

    def start(self, tag: str, given: dict[str, str]) -> None:
        self.path.append(tag)
        self.text.clear()
        limits.check(self.name, len(self.path), limits.MAX_NESTING, "levels of nesting")
        match self.path[1:]:
            case ["track"]:
                self.refuse("these are a video's tracks; export them as CVAT for images")
            case ["image"]:
                self.progress.update(f"Reading {self.name}")
                file = given.get("name", "").replace("\\", "/")
                width, height = to_number(given.get("width")), to_number(given.get("height"))
                size = (round(width), round(height)) if width > 0 and height > 0 else None
                self.found.items.append(
                    Annotation(given.get("item", file), file, [], self.parser.CurrentLineNumber, size)
                )
            case ["image", "box"]:
                self.add_box(self.found.items[-1], given)
            case ["image", shape]:
                self.found.left_out[shape] += 1

    def end(self, tag: str) -> None:
        text = "".join(self.text).strip()
        self.text.clear()
        match self.path[1:]:
            case ["meta", _, "labels", "label", "name"]:
                self.found.labels += (text,)
            case ["meta", "job", "assignee"] | ["meta", "job", "assignee", "username"]:
                self.assignee = text or self.assignee
            case ["meta", "question"]:
                self.found.question = text
            case ["meta", "field"]:
                self.found.subject_field = text
            case ["meta", "folder"]:
                self.found.stated_folder = text
        self.path.pop()

    def add_box(self, item: Annotation, given: dict[str, str]) -> None:
        left, top, right, bottom, degrees = (
            to_number(given.get(name, "0" * (name == "rotation"))) for name in (*_CORNERS, "rotation")
        )
        width, height = right - left, bottom - top
        if not (width > 0 and height > 0) or math.isnan(degrees):
            item.line = self.parser.CurrentLineNumber
            item.fault = "the box is empty, or lacks a number for xtl, ytl, xbr or ybr"
            return
        if degrees % 180:
            sin, cos = abs(math.sin(math.radians(degrees))), abs(math.cos(math.radians(degrees)))
            width, height = width * cos + height * sin, width * sin + height * cos
            self.found.notes[:] = ["A rotated box becomes the upright box around it."]
        item.value.append(
            box((left + right - width) / 2, (top + bottom - height) / 2, width, height, given.get("label", ""))
        )


def write(annotations: Annotations, path: Path, progress: Progress) -> None:
    def add(parent: ElementTree.Element, tag: str, text: str = "", /, **given: object) -> ElementTree.Element:
        child = ElementTree.SubElement(parent, tag, {k: _NOT_IN_XML.sub("\ufffd", str(v)) for k, v in given.items()})
        child.text = _NOT_IN_XML.sub("\ufffd", text)
        return child

    root = ElementTree.Element("annotations")
    add(root, "version", "1.1")
    meta = add(root, "meta")
    add(meta, "question", annotations.question)
    add(meta, "field", annotations.subject_field)
    folder, files = annotations.file_names(path)
    add(meta, "folder", folder)
    task = add(meta, "task")
    add(task, "size", str(len(annotations.items)))
    add(task, "mode", "annotation")
    labels = add(task, "labels")
    for label in annotations.labels:
        add(add(labels, "label"), "name", label)
    for number, item in enumerate(annotations.items):
        progress.update("Writing", number / len(annotations.items))
        width, height = annotations.size(item)
        image = add(root, "image", id=number, name=files[number], width=width, height=height, item=item.key)
        for each in item.value:
            add(
                image,
                "box",
                label=each["label"],
                occluded=0,
                z_order=0,
                **dict(zip(_CORNERS, corners(each), strict=True)),
            )
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
