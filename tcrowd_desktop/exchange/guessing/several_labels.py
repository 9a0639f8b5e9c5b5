"""Several labels in a cell, or a column per label, are one question."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from tcrowd_desktop.domain.arrays import Objects
from tcrowd_desktop.domain.batch import factorize, objects
from tcrowd_desktop.domain.import_choices import QUESTION_COLUMNS, Use
from tcrowd_desktop.domain.values import MARKS, UNMARKED, fold, to_number
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange.tables import Cell, Column, Table, ticked

NONE = ("none", "none of these", "none of the above")
_OPTION = re.compile(r"(.+?)(:::|: |\.|/| \[|_)(.+?)\]?")
_LIST = re.compile(r"""\[\s*(?:(?:"[^"]*"|'[^']*'|\d+)\s*,?\s*)*\]""")
_MOST_LISTS = 5_000


def listed_labels(texts: Sequence[str] | Objects) -> list[Cell] | None:
    """Each of a question's distinct answers as a tuple, if they are lists of labels."""
    if len(texts) > _MOST_LISTS or any(len(text) > 1000 for text in texts):
        return None
    if any(text != "[]" for text in texts) and all(_LIST.fullmatch(text) for text in texts):
        try:
            lists = [ast.literal_eval(re.sub(r"""(["'])\s+\1""", r"\1,\1", text)) for text in texts]
        except ValueError, SyntaxError:
            return None
        return [ticked(each, multiple=any(len(other) != 1 for other in lists[:100])) for each in lists]
    for separator in "\n|;,":
        cells = [[part.strip() for part in text.split(separator) if part.strip()] for text in texts]
        several = [[*map(fold, cell)] for cell, text in zip(cells, texts, strict=True) if len(cell) > 1]
        if not several or not all(np.isnan(to_number(text, ".")) for text in texts if separator in text):
            continue
        parts = {part for cell in several for part in cell}
        if separator == ",":  # also within labels such as "Yes, partly", so each part must stand first somewhere
            is_list = len(parts & {fold(cell[0]) for cell in cells if cell}) >= 0.6 * len(parts)
        else:
            uses = Counter(fold(part) for cell in cells for part in cell)
            is_list = 2 * sum(uses[part] > 1 for part in parts) >= len(parts) + (separator == "\n")
        if is_list and len(parts) <= 200:
            return [ticked([] if fold(t) in NONE else c, multiple=True) for c, t in zip(cells, texts, strict=True)]
    return None


def join_label_columns(table: Table, questions: Collection[str]) -> None:
    """Columns such as `mood: calm` and `mood: tense` become one. `questions` are folded names that stay as they are."""
    if table.layout != QUESTION_COLUMNS:
        return
    groups: dict[str, dict[str, Column]] = defaultdict(dict)
    for column in table.having(Use.ANSWER):
        found, cells = _OPTION.fullmatch(column.name), column.coded[1]
        own = {"", *MARKS, *UNMARKED, fold(found[3] if found else column.name)}
        if len(cells) <= 6 and fold(column.name) not in questions and all(fold(cell) in own for cell in cells):
            groups[found[1] if found else ""][found[3] if found else column.name] = column
    for question, options in groups.items():
        marks = np.stack([_marked(column) for column in options.values()], axis=1)
        answered = np.any([column.filled for column in options.values()], axis=0)
        one_each = len(marks) >= 8 and bool((marks.sum(axis=1) == answered).all())
        blank_is_no = all((marks[:, k] == column.filled).all() for k, column in enumerate(options.values()))
        complete = all((column.filled == answered).all() for column in options.values())
        plainly_named = all(name[len(question)] != "_" for name in (column.name for column in options.values()))
        if len(options) > 1 and (one_each or blank_is_no or (complete and question and plainly_named)):
            _join(table, question or "label", options, marks, answered)


def _marked(column: Column) -> np.ndarray:
    codes, cells = column.coded
    return np.array([fold(cell) not in ("", *UNMARKED) for cell in cells])[codes]


def _join(table: Table, name: str, options: dict[str, Column], marks: np.ndarray, answered: np.ndarray) -> None:
    multiple = bool((marks.sum(axis=1) != answered).any())
    codes, patterns = factorize(objects(map(bytes, marks)))
    cells = objects(ticked((o for o, on in zip(options, each, strict=True) if on), multiple) for each in patterns)
    # An export of results also has the labels as one list, under the question's name.
    columns = [*options.values(), *(column for column in table.having(Use.IGNORE) if column.name == name)]
    table.columns[table.columns.index(columns[0])] = Column(name, np.where(answered, cells[codes], ""), Use.ANSWER)
    table.columns = [column for column in table.columns if column not in columns]
    table.notes.append(f"{len(options)} columns such as {quoted(columns[0].name)} are the labels of {quoted(name)}.")
