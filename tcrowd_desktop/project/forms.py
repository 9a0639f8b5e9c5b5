"""How an item's questions are put to a worker, the same in the window, the browser and a packet."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from tcrowd_desktop.domain.items import Item
from tcrowd_desktop.domain.questions import Question

MOST_NOTE_CHARACTERS = 2_000
SKIP_REASONS = ("I cannot tell", "The item is missing or unreadable", "No label fits", "Outside what I know")


@dataclass(frozen=True)
class FormQuestion:
    """A whole question, with the ids of the stored questions that make it up, and of its labels."""

    question: Question
    part_ids: Sequence[int]
    label_ids: Sequence[int]  # where its labels are its parts, as in "tick all that apply", the parts' ids
    merged_ids: Mapping[int, int] = field(default_factory=dict)  # each removed label's id, to one of `label_ids`
    narrowed_ids: Mapping[int, int] = field(default_factory=dict)  # see `successors.load_narrowed`

    def find_parts(self, ids: Iterable[int]) -> set[int]:
        """Those of `part_ids` that are among `ids`, or that one of `ids` was merged into."""
        merged_ids = self.merged_ids if self.question.codec.several_labels else {}
        return {merged_ids.get(id_, id_) for id_ in ids}.intersection(self.part_ids)


@dataclass(frozen=True)
class Form:
    """What one worker is asked about an item. It holds no estimate, gold value or answer."""

    item: int
    tasks: Sequence[int]  # the ids of stored questions
    version: int = 0  # for `Reply`
    practice: bool = False
    suggestions: Mapping[str, object] = field(default_factory=dict)  # by whole question: what its field starts with


@dataclass(frozen=True)
class OpenForms:
    project_id: str
    worker_id: int
    guidelines: str
    questions: Sequence[FormQuestion]
    forms: Sequence[Form]  # the start of the queue
    total: int  # items in the queue
    items: Mapping[int, Item | None]  # None for one that the worker may not see
    notes: Mapping[int, Sequence[str]]  # what the operator has told them about those items


@dataclass(frozen=True)
class Given:
    """An answer to a whole question, as the worker saw it."""

    parts: Sequence[int]
    value: object
    labels: Mapping[str, int] = field(default_factory=dict)  # ids by the names that `value` uses
    not_applicable: bool = False
    fingerprint: str = ""  # of the text that the value marks, as the worker saw it; see `compute_fingerprint`
    field_order: Sequence[str] = ()  # the names of the item's compared fields, from left to right


@dataclass(frozen=True)
class Reply:
    """What a worker filled in on a form."""

    item: int
    tasks: Sequence[int]
    answers: Sequence[Given] = ()
    comment: str = ""
    skip: str | None = None  # the reason, if it is a skip
    seconds: float | None = None
    version: int = 0  # the form's, or the one that the last reply on it got
    suggested: Sequence[int] = ()  # the stored questions whose field started filled in
