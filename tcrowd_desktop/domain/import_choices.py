"""What the user may choose about an import. Whatever is left open is guessed, and the guess is reported."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

CONTENTS = ("answers", "items", "gold", "predictions")
LONG, QUESTION_COLUMNS, WORKER_COLUMNS = "long", "question-columns", "worker-columns"
SURVEY = "survey"
PLAIN_LAYOUTS = (LONG, QUESTION_COLUMNS, WORKER_COLUMNS, SURVEY)
LAYOUTS = {
    LONG: "One answer per row",
    QUESTION_COLUMNS: "A column per question",
    WORKER_COLUMNS: "A column per worker",
    SURVEY: "A row per worker (survey, Google Forms)",
    "label-studio": "Label Studio",
    "mturk": "MTurk",
    "mturk-hits": "MTurk, one item per HIT",
    "toloka": "Toloka",
    "prodigy": "Prodigy",
    "doccano": "doccano",
    "argilla": "Argilla",
    "appen": "Appen (CrowdFlower)",
    "zooniverse": "Zooniverse",
    "qualtrics": "Qualtrics",
    "sagemaker": "SageMaker Ground Truth",
    "potato": "Potato",
    "conll": "CoNLL",
    "spans": "Spans as JSON Lines",
    "coco": "COCO",
    "yolo": "YOLO",
    "cvat": "CVAT XML",
}


class Use(StrEnum):
    """A column's role."""

    ITEM = "item"
    QUESTION = "question"
    WORKER = "worker"
    ANSWER = "answer"
    TICKS = "ticks"  # several labels in one cell
    GOLD = "gold"
    CONTENT = "content"
    HIDDEN = "hidden"  # content that workers do not see
    GROUP = "group"
    TIME = "time"
    SECONDS = "seconds"
    COMMENT = "comment"
    SKIP = "skip"
    ORIGIN = "origin"
    WORKER_ROLE = "worker_role"
    DEFINITION = "definition"
    IGNORE = "ignore"


@dataclass(frozen=True)
class ImportChoices:
    content: str | None = None  # one of CONTENTS
    layout: str | None = None  # a key of LAYOUTS
    header_row: int | None = None  # from 1; 0 for no header
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None  # "." or ","
    sheets: tuple[str, ...] = ()
    roles: Mapping[str, Use] = field(default_factory=dict)  # by column name
    worker_from: str | None = None  # "column", "file" or "sheet"
    worker: str = ""  # one name for everything in the import
    model_version: str = ""  # of the model whose predictions these are
    question: str = ""  # for a table that holds one question
    missing: tuple[str, ...] = ()  # texts that mean no answer
    repeats: str | None = None  # "first" or "last": which of a worker's different answers to one task counts
    replace_newer: bool = False
    skip_refused: bool = False
    batch: str = ""  # the name of the batch that new items join


@dataclass(frozen=True)
class Alternative:
    """One of two readings that explain a table about equally well."""

    summary: str
    layout: str
    roles: Mapping[str, Use]
    options: str  # on the command line


@dataclass(frozen=True)
class Pasted:
    """A table from the clipboard."""

    text: str
