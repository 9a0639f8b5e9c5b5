"""A row per worker and a column per item, as Google Forms, Qualtrics and other survey tools save them."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from tcrowd_desktop.domain.batch import objects
from tcrowd_desktop.domain.import_choices import LONG, Use
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange.guessing.matrices import largest_alike
from tcrowd_desktop.exchange.guessing.samples import Sample
from tcrowd_desktop.exchange.tables import Column, Table

_HEADERS = (
    re.compile(r"(?P<item>\d+)_(?P<question>\D.*)"),  # a Qualtrics loop
    re.compile(r"(?P<question>.+?) ?\[(?P<item>.+)\]"),  # a Google Forms grid
    re.compile(r"(?P<question>Q\d+)_(?P<item>\d+)"),  # a Qualtrics matrix
)
_QUIZ_MARKS = re.compile(r"(?i).* \[(score|feedback)\]|(total )?score")
_FEWEST_ITEMS = 3


def tasks_in_headers(names: Sequence[str]) -> dict[str, tuple[str, str]]:
    """The item and question in each header, where most headers name both."""
    for pattern in _HEADERS:
        found = {name: (match["item"], match["question"]) for name in names if (match := pattern.fullmatch(name))}
        if len(found) > len(names) / 2 and max(Counter(question for _, question in found.values()).values()) > 1:
            return found
    return {}


def survey_columns(samples: list[Sample], certain: bool) -> list[Sample]:
    """Those that hold answers about an item. Unless it is `certain` to be a survey, there must be several alike."""
    samples = [sample for sample in samples if not _QUIZ_MARKS.fullmatch(sample.name)]
    tasks = tasks_in_headers([sample.name for sample in samples])
    found = [sample for sample in samples if sample.name in tasks] or largest_alike(samples)
    return (found or samples) if certain else found if tasks or len(found) >= _FEWEST_ITEMS else []


def unfold_survey(table: Table) -> None:
    """Make it one answer per row."""
    asked = table.having(Use.ANSWER, Use.TICKS)
    if not asked:
        return
    named = tasks_in_headers([column.name for column in asked])
    items, questions = zip(*(named.get(column.name, (column.name, "label")) for column in asked), strict=True)
    rows = np.arange(len(table.lines)).repeat(len(asked))
    columns = [Column("item", np.tile(objects(items), len(table.lines)), Use.ITEM)]
    if named:
        columns.append(Column("question", np.tile(objects(questions), len(table.lines)), Use.QUESTION))
    if not table.having(Use.WORKER):
        columns.append(Column("worker", objects(f"respondent {k}" for k in table.positions)[rows], Use.WORKER))
        table.notes.append(f"{table.origin.name} names nobody, so each response is taken as another worker's.")
    columns += [Column(c.name, c.values[rows], c.use) for c in table.having(Use.WORKER, Use.TIME, Use.COMMENT)]
    if unread := [quoted(c.name) for c in table.having(Use.IGNORE) if c.filled.any() and c.name not in table.stated]:
        table.notes.append(f"Left out, as they are not about an item: {', '.join(unread[:20])} (--role).")
    values = np.stack([column.values for column in asked], axis=1).ravel()
    table.columns, table.layout = [*columns, Column("label", values, asked[0].use, named=False)], LONG
    table.lines, table.positions = table.lines[rows], table.positions[rows]
