"""Writing a packet."""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unicodedata import east_asian_width

import xlsxwriter
from PIL import Image
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_rowcol_to_cell

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Storage
from tcrowd_desktop.domain.pictures import load_thumbnail
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.questions import NOT_APPLICABLE_TEXT, Question
from tcrowd_desktop.domain.values import LARGEST_NUMBER, fold
from tcrowd_desktop.exchange.packet import COMMENT, GUIDELINES, INDEX, NOT_ASKED, NUMBER, SKIP, TASKS
from tcrowd_desktop.exchange.packet.blinding import make_alias
from tcrowd_desktop.exchange.writing import replacing

_PICTURE = (320, 240)  # pixels in the sheet
_STORED = (640, 640)  # larger, for zooming in
_TEXT_WIDTH, _LONG_TEXT_WIDTH = 60, 110  # characters
_LINE, _TALLEST_ROW = 20, 545  # pixels; the second is Excel's limit
_LONGEST_MESSAGE = 255
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MOST_CELL_CHARACTERS, _MOST_COLUMNS = 32_767, 16_384
_HOW = (
    "Fill in the yellow cells of the sheet Tasks, save the file and send it back.",
    "You may sort the rows, and send the file back half filled. Keep the column No. and the headers as they are.",
    "Where you tick all that apply, type x under each option that does. The others then count as no; if none applies, "
    "choose no under one of them.",
    "A cell turns grey where your earlier answer means that its question is not asked.",
    f'To pass over an item, give a reason under "{SKIP}".',
)


@dataclass(frozen=True)
class SheetColumn:
    id: int
    question: Question
    label_ids: Sequence[int]
    hint: str
    choices: Sequence[str]  # the labels as the worker sees them
    compared_labels: Sequence[str]  # those that are answered with a letter


@dataclass(frozen=True)
class Row:
    id: int
    fields: Mapping[str, str | Path]  # text, or a picture's file
    asked: frozenset[int]
    letters: Mapping[str, str] = field(default_factory=dict)  # by compared field


@dataclass(frozen=True)
class Packet:
    project_id: str
    worker_id: int
    worker: str
    handout: int
    heading: str
    guidelines: str
    skip_reasons: Sequence[str]
    columns: Sequence[SheetColumn]
    rows: Sequence[Row]


def write_packet(packet: Packet, path: Path, progress: Progress) -> int:
    """Returns how many fields could not be shown whole."""
    with replacing(path) as scratch:
        book = xlsxwriter.Workbook(scratch, {"in_memory": True})
        incomplete = _Writer(book, packet).write(progress)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
    return incomplete


class _Writer:
    def __init__(self, book: Any, packet: Packet) -> None:
        self.packet = packet
        self.sheet, self.guide, self.index = map(book.add_worksheet, (TASKS, GUIDELINES, INDEX))
        self.index.hide()
        self._indexed = self._incomplete = 0
        cell = {"align": "left", "valign": "top", "text_wrap": True, "border": 1, "border_color": "#d5dbe4"}
        self.plain, self.bold = book.add_format(cell), book.add_format(cell | {"bold": True, "bg_color": "#e9edf3"})
        self.unasked = book.add_format(cell | {"bg_color": "#eeeeee", "font_color": "#666666"})
        self.number = book.add_format(cell | {"bg_color": "#fff8d6"})
        self.text = book.add_format(cell | {"bg_color": "#fff8d6", "num_format": "@"})  # keeps 1-2 and 007 as typed
        self.ruled_out = book.add_format({"bg_color": "#eeeeee"})
        self.note = book.add_format(cell | {"num_format": "@"})

    def write(self, progress: Progress) -> int:
        packet, sheet = self.packet, self.sheet
        fields = list(dict.fromkeys(name for row in packet.rows for name in row.fields))
        first = 1 + len(fields)
        comment = first + len(packet.columns)
        if comment + 2 > _MOST_COLUMNS:
            raise InputError("These items have more fields than a workbook has columns.")
        self._list("project", packet.project_id)
        self._list("worker", packet.worker, packet.worker_id, packet.handout)
        titles = _distinct([NUMBER, COMMENT, SKIP, *(column.question.name for column in packet.columns), *fields])
        headers = titles[3 : 3 + len(packet.columns)]
        for place, title in enumerate([NUMBER, *titles[3 + len(headers) :], *headers, COMMENT, SKIP]):
            sheet.write_string(0, place, title, self.bold)
        sheet.set_column(0, 0, 7)
        widths = dict.fromkeys(range(1, first), _TEXT_WIDTH)
        for place, name in enumerate(fields, 1):
            values = [row.fields.get(name, "") for row in packet.rows]
            if any(isinstance(value, Path) for value in values):
                sheet.set_column_pixels(place, place, _PICTURE[0] + 12)
            else:
                longest = max(_breadth(str(value)) for value in values)
                widths[place] = (
                    _LONG_TEXT_WIDTH if longest > 10 * _TEXT_WIDTH else min(max(12, longest + 4), _TEXT_WIDTH)
                )
                sheet.set_column(place, place, widths[place])
        for place, (column, header) in enumerate(zip(packet.columns, headers, strict=True), first):
            self._list("question", header, column.id)
            is_text = column.question.codec.storage is Storage.DOCUMENT
            breadth = max(len(text) + 4 for text in ("·" * 9, header, *column.choices))
            sheet.set_column(place, place, _TEXT_WIDTH if is_text else min(breadth, 28))
            sheet.data_validation(1, place, len(packet.rows), place, self._rule(column, place))
            self._grey_when_ruled_out(column.question, place, first)
        sheet.set_column(comment, comment + 1, 24)
        reasons = {"validate": "list", "source": list(packet.skip_reasons), "show_error": False}
        sheet.data_validation(1, comment + 1, len(packet.rows), comment + 1, reasons)
        height = _LINE
        for number, row in enumerate(packet.rows, 1):
            progress.update("Writing the packet", number / len(packet.rows))
            self._list("item", str(number), row.id)
            if row.letters:
                pairs = (f"{letter}={make_alias(name)}" for name, letter in row.letters.items())
                self._list("letters", " ".join(pairs), row.id)
            sheet.write_number(number, 0, number, self.plain)
            for place, name in enumerate(fields, 1):
                height = max(height, self._show(number, place, row.fields.get(name, ""), widths[place]))
            for place, column in enumerate(packet.columns, first):
                if column.id in row.asked:
                    sheet.write_blank(
                        number, place, None, self.number if _takes_numbers(column.question) else self.text
                    )
                else:
                    sheet.write_string(number, place, NOT_ASKED, self.unasked)
            sheet.write_row(number, comment, [None, None], self.note)
        for number in range(1, len(packet.rows) + 1):  # all alike, since heights do not move with a sort
            sheet.set_row_pixels(number, min(height + 8, _TALLEST_ROW))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(packet.rows), comment + 1)
        sheet.set_selection(1, first, 1, first)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        self._write_guidelines()
        return self._incomplete

    def _list(self, kind: str, text: str, id_: int = 0, parent: int = 0) -> None:
        for place, cell in enumerate((kind, text, str(id_), str(parent))):
            self.index.write_string(self._indexed, place, cell)
        self._indexed += 1

    def _rule(self, column: SheetColumn, place: int) -> dict[str, object]:
        question, cell = column.question, xl_rowcol_to_cell(1, place)
        hint = "\n".join(filter(None, (column.hint, question.guidelines)))
        rule = {"input_message": _cut(hint, _LONGEST_MESSAGE), "error_message": _cut(column.hint, _LONGEST_MESSAGE)}
        if question.codec.storage is Storage.DOCUMENT:
            return rule | {"validate": "any"}
        if question.codec.storage is Storage.LABEL:
            label_ids = dict(zip(question.labels, column.label_ids, strict=True))
            for label in column.compared_labels:
                self._list("compared", make_alias(label), label_ids.pop(label), column.id)
            top = self._indexed + 1
            for text in column.choices:
                if text in label_ids:
                    self._list("label", text, label_ids[text], column.id)
                else:
                    self._list("choice", text)
            for text in ["x"] * bool(question.tick_set) + [NOT_APPLICABLE_TEXT] * question.optional:
                self._list("choice", text)
            return rule | {"validate": "list", "source": f"='{INDEX}'!$B${top}:$B${self._indexed}"}
        low, high = max(question.bounds[0], -LARGEST_NUMBER), min(question.bounds[1], LARGEST_NUMBER)
        if _takes_numbers(question) and not question.optional:
            return rule | {"validate": "decimal", "criteria": "between", "minimum": low, "maximum": high}
        typed = f'VALUE(SUBSTITUTE({cell},"%",""))'
        test = f"AND({typed}>={low:.15G},{typed}<={high:.15G})"
        test = f'IF(OR({cell}="n/a",{cell}="{NOT_APPLICABLE_TEXT}"),TRUE,{test})' if question.optional else test
        return rule | {"validate": "custom", "value": f"={test}"}

    def _grey_when_ruled_out(self, question: Question, place: int, first: int) -> None:
        for at, parent in enumerate(self.packet.columns, first):
            labels, cell = question.only_if.get(parent.question.name, ()), xl_rowcol_to_cell(1, at, col_abs=True)
            if labels and len(labels) < 30 and all(label == _cut(label, 100) for label in labels):
                others = ",".join(
                    f'{cell}<>"{text.replace(chr(34), chr(34) * 2)}"' for text in ("", NOT_ASKED, *labels)
                )
                rule = {"type": "formula", "criteria": f"=AND({others})", "format": self.ruled_out}
                self.sheet.conditional_format(1, place, len(self.packet.rows), place, rule)

    def _show(self, row: int, place: int, value: str | Path, width: int) -> int:
        """Returns the height that it needs, in pixels."""
        if isinstance(value, Path):
            try:
                picture, (across, height) = _thumbnail(value)
            except ValueError:
                self._incomplete += 1
                return self._show(row, place, "(This picture cannot be read.)", width)
            scale = min(_PICTURE[0] / across, _PICTURE[1] / height, 2)
            # Lying wholly inside its cell, and sized with it, a picture moves with its row in a sort.
            options = {"x_scale": scale, "y_scale": scale, "x_offset": 4, "y_offset": 4, "object_position": 1}
            self.sheet.insert_image(row, place, "picture.jpg", options | {"image_data": picture})
            self.sheet.write_blank(row, place, None, self.plain)
            return round(height * scale)
        kept, height = _cut(value, _MOST_CELL_CHARACTERS - 100), _height(value, width)
        if height + 8 > _TALLEST_ROW:
            self._incomplete += 1
            rest = "… (The rest does not fit in a cell.)" * (len(kept) < len(value))
            kept = f"(Too long for its row; open the cell to read on.) {kept}{rest}"
        self.sheet.write_string(row, place, kept, self.plain)
        return height

    def _write_guidelines(self) -> None:
        packet, width = self.packet, 110
        sections = [(packet.heading, "\n".join(_HOW)), ("Guidelines", packet.guidelines)]
        sections += [(c.question.name, f"{c.hint}\n{c.question.guidelines}") for c in packet.columns]
        self.guide.set_column(0, 0, width)
        row = 0
        for heading, text in sections:
            if text.strip():
                for line, style in [(heading, self.bold), *((line, self.plain) for line in text.splitlines())]:
                    if line.strip():
                        self.guide.write_string(row, 0, _cut(line, _MOST_CELL_CHARACTERS), style)
                        self.guide.set_row_pixels(row, min(_height(line, width) + 4, _TALLEST_ROW))
                        row += 1
                row += 1


def _takes_numbers(question: Question) -> bool:
    """A percentage is typed into a text cell: in a number cell, 45% would become 0.45."""
    return question.codec.storage is Storage.NUMBER and "%" not in question.unit


def _cut(text: str, most: int) -> str:
    """Excel counts UTF-16 units, and XML has no place for most control characters."""
    return _NOT_XML.sub(" ", text[:most]).encode("utf-16-le", "replace")[: 2 * most].decode("utf-16-le", "ignore")


def _breadth(text: str) -> int:
    """In narrow characters."""
    return len(text) if text.isascii() else sum(1 + (east_asian_width(each) in "WF") for each in text)


def _height(text: str, width: int) -> int:
    return _LINE * sum(1 + int(_breadth(line) * 1.1) // width for line in text.split("\n"))


def _distinct(titles: Sequence[str]) -> list[str]:
    taken: dict[str, str] = {}
    for title in titles:
        while (key := fold(title)) in taken:
            title += " *"
        taken[key] = title
    return list(taken.values())


def _thumbnail(path: Path) -> tuple[io.BytesIO, tuple[int, int]]:
    """Drawn afresh, so it carries neither the file's name nor its camera data."""
    if (picture := load_thumbnail(path, _STORED)) is None:
        raise ValueError(f"{path} is not a readable picture.")
    flat = Image.new("RGB", picture.size, "white")
    flat.paste(picture, mask=picture)
    flat.save(data := io.BytesIO(), "JPEG", quality=88, dpi=(96, 96))
    return data, flat.size
