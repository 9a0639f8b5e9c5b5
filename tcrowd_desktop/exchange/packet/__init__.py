"""The layout of a packet: a workbook that a worker fills in without a network."""

import zipfile
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

TASKS, GUIDELINES = "Tasks", "Guidelines"
# A hidden sheet of rows (kind, text as shown, id, parent's id). It ties row numbers, headers and labels to the
# project's ids, so a packet survives being sorted, and questions or labels being renamed while it is away.
# Compared labels are listed by alias, and each item's row of kind "letters" maps its letters to those aliases.
INDEX = "T-Crowd packet"
NUMBER, COMMENT, SKIP = "No.", "Your comment", "Skip: reason"
NOT_ASKED = "(not asked)"
MOST_ITEMS = 5_000
_MOST_PEEKED_BYTES = 5_000_000


def is_packet(path: Path) -> bool:
    """Cheap, and false for anything unreadable."""
    try:
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            with zipfile.ZipFile(path) as archive, archive.open("xl/workbook.xml") as sheets:
                return f'name="{INDEX}"'.encode() in sheets.read(_MOST_PEEKED_BYTES)
        if path.suffix.lower() in (".ods", ".xls") and path.stat().st_size < _MOST_PEEKED_BYTES:
            with CalamineWorkbook.from_path(path) as book:
                return INDEX in book.sheet_names
    except OSError, KeyError, zipfile.BadZipFile, CalamineError:
        pass
    return False
