"""What a kind of question supplies, and the kinds by name. Each kind is a folder in `kinds/`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from importlib import import_module
from typing import TYPE_CHECKING, Any

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.wording import quoted

if TYPE_CHECKING:
    from tcrowd_desktop.domain.arrays import Floats, Ints, Objects
    from tcrowd_desktop.domain.likelihood import Likelihood, QuestionData
    from tcrowd_desktop.domain.questions import Question

CATEGORICAL, ORDINAL, CONTINUOUS, TICKS = "categorical", "ordinal", "continuous", "ticks"

# Where each `Kind` lives. It is loaded on first use, so a project pays only for the kinds that it has.
KINDS = {
    CATEGORICAL: "tcrowd_desktop.kinds.labels:CATEGORICAL",
    ORDINAL: "tcrowd_desktop.kinds.labels:ORDINAL",
    CONTINUOUS: "tcrowd_desktop.kinds.numbers:NUMBERS",
    TICKS: "tcrowd_desktop.kinds.ticks:TICKS",
    "text": "tcrowd_desktop.kinds.text:TEXT",
    "spans": "tcrowd_desktop.kinds.spans:SPANS",
    "boxes": "tcrowd_desktop.kinds.boxes:BOXES",
}

Stored = float | str  # a label's index, a number, or a document's text
Content = Mapping[str, str]  # an item's fields


class Storage(Enum):
    """What the float that stands for a value in the answer arrays is."""

    LABEL = auto()  # an index into the question's labels
    NUMBER = auto()  # the number itself
    DOCUMENT = auto()  # an index into the table's `documents`, which holds each value as one canonical text


@dataclass(frozen=True)
class Option:
    """A setting in `Question.options`. The question editor shows one control for each."""

    name: str
    title: str
    default: bool | str
    choices: Mapping[str, str] | None = None  # titles by value, for a text option
    names_field: bool = False  # its value is the name of an item field


@dataclass(frozen=True, eq=False)
class ParsedColumn:
    """A question's distinct values, as parsed together."""

    question: Question  # with any new labels added
    stored: Floats | Objects  # NaN or None where blank or refused
    refusals: dict[int, str]  # by position: the cause, without a full stop
    spellings: Objects  # each label as it came in


@dataclass(frozen=True, eq=False)
class Mistakes:
    """One sort of mistake, counted per answer. It reads "{verb} 12 of 40 {things}", such as "missed" and "spans"."""

    title: str  # of the habit, such as "misses spans"
    verb: str
    things: str
    count: Ints
    out_of: Ints


class Kind:
    """The codec, distance, likelihood and form field of one kind. Subclasses fill in what is abstract here."""

    name: str
    title: str  # for the question editor
    storage: Storage
    least_labels: int | None = None  # how many labels a project's question must list; None if it can have none
    ordered: bool = False  # whether its values have an order
    several_labels: bool = False  # whether a value is any number of its labels
    marks_text: bool = False  # whether its values are places in one of the item's texts; see `marked_field`
    options: tuple[Option, ...] = ()
    fits_a_cell: bool = True  # whether a worker can give a value in a spreadsheet
    script: str  # its field on the answering page, in resources/web/kinds/

    def faults(self, question: Question) -> Iterable[str]:
        """What is wrong with a question of this kind, each as the end of a sentence about it."""
        return ()

    def recognises(self, sample: Sequence[object], distinct_share: float) -> bool:
        """Whether a column that is not of numbers, and whose kind nobody has stated, is plainly of this kind.
        `sample` has some of its distinct values, and `distinct_share` is their number over that of all values."""
        return False

    def parts(self, question: Question) -> Sequence[Question]:
        """The questions that are stored and inferred for it."""
        return (question,)

    def completed(self, question: Question, values: Iterable[object]) -> Question:
        """The question with whatever `parts` needs and only its values tell."""
        return question

    def split(self, question: Question, value: object) -> Sequence[object]:
        """A value for each of `parts`."""
        return (value,)

    def join(self, question: Question, values: Sequence[object]) -> object:
        """The reverse of `split`."""
        return values[0]

    def parse(self, question: Question, value: object, content: Content | None = None) -> Stored:
        """One value as typed, sent or exported; it never adds a label. Raises `InputError` with the cause.
        With the item's `content`, the value must also fit that item."""
        raise NotImplementedError

    def check_fit(self, question: Question, stored: Any, content: Content) -> None:
        """Raises `InputError` if a parsed value does not fit this item."""
        self.parse(question, stored, content)

    def parse_column(self, question: Question, distinct: Objects, uses: Ints) -> ParsedColumn:
        """Many values, each with how often it occurs. It adds labels where the question allows."""
        raise NotImplementedError

    def export(self, question: Question, stored: Any) -> object:
        """As results give it to Python."""
        raise NotImplementedError

    def show(self, question: Question, stored: Any) -> str:
        """As people read it, in one line."""
        raise NotImplementedError

    def describe(self, question: Question, stored: Any, content: Content) -> str:
        """The same in enough detail to tell two values of one item apart, given that item's fields."""
        return self.show(question, stored)

    def marked_field(self, question: Question, content: Content) -> str:
        """For a kind whose values are places in a text or picture: that field's name, or "" if this item has none."""
        return ""

    def relabel(self, stored: str, labels: Mapping[str, str | None]) -> str:
        """A document with these labels renamed, and without those that become None. For a kind whose documents hold
        labels."""
        raise NotImplementedError

    def distance(self, question: Question, first: Any, second: Any) -> Floats:
        """Between two arrays of stored values, pair by pair: 0 for equal ones. A value is right where its distance
        from the truth is within the question's tolerance."""
        raise NotImplementedError

    def mistakes(self, question: Question, given: Any, right: Any) -> Sequence[Mistakes]:
        """The sorts of mistake that are particular to the kind, between two arrays of stored values, pair by pair."""
        return ()

    def field(self, question: Question) -> dict[str, Any]:
        """What `script` needs to know, as JSON."""
        raise NotImplementedError

    def likelihood(self, data: QuestionData) -> Likelihood:
        """The default model's part for one question; it also gives the posterior."""
        raise NotImplementedError


def kind_name(text: object) -> str:
    name = str(text).strip().lower()
    if name not in KINDS:
        raise InputError(f"{quoted(text)} is not a kind of question; use {', '.join(KINDS)}.")
    return name


def kind_named(text: object) -> Kind:
    module, _, attribute = KINDS[kind_name(text)].partition(":")
    return getattr(import_module(module), attribute)
