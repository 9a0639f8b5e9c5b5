"""The role of each column that is no key, once the keys are chosen. The strongest evidence decides."""

from collections.abc import Iterator
from functools import cached_property

from tcrowd_desktop.domain.import_choices import Use
from tcrowd_desktop.domain.values import MARKS, UNMARKED, fold
from tcrowd_desktop.exchange.guessing.leaks import names_a_solution
from tcrowd_desktop.exchange.guessing.matrices import alike
from tcrowd_desktop.exchange.guessing.model import Finding, Reading, Shape, TableProfile
from tcrowd_desktop.exchange.guessing.samples import Sample, count
from tcrowd_desktop.exchange.guessing.vocabulary import (
    HIDDEN_PREFIX,
    is_bookkeeping,
    may_number_rows,
    meaning,
    names_gold,
)
from tcrowd_desktop.exchange.times import looks_like_time

Findings = Iterator[Finding]
_NEVER_EXPORTED = (Use.ANSWER, Use.TICKS, Use.CONTENT, Use.HIDDEN, Use.SKIP, Use.IGNORE)
OWN_COLUMNS: dict[str, Use] = {"value": Use.ANSWER, **{use.value: use for use in Use if use not in _NEVER_EXPORTED}}
OWN_COLUMNS["worker_skipped"] = Use.SKIP
_BY_HEADER = {Use.SECONDS: 8, Use.IGNORE: 7, Use.ANSWER: 6, Use.GROUP: 5, Use.CONTENT: 5}
# How many repeated answers must all be equal before that is no mere agreement: more where labels are few.
_UNANIMOUS, _UNANIMOUS_ON_A_SCALE = 8, 20
SAME_FOR_EVERY_WORKER = "it is the same for every worker of an item"
LIKE_TRANSCRIPTS = 0.3  # the share of words in common, above which free texts say the same thing


class Context:
    """What the rules need to know about one reading."""

    def __init__(self, profile: TableProfile, reading: Reading) -> None:
        self.profile, self.reading, self.item = profile, reading, profile.item(reading)
        self.others = [sample for sample in profile.samples if sample not in reading.keys]
        self.has_named_answer = any(self.is_named_answer(sample) for sample in self.others)

    def agreement(self, sample: Sample) -> float:
        return sample.agreement(self.item, self.item * 0)

    def is_named_answer(self, sample: Sample) -> bool:
        named = meaning(sample.name)[0] is Use.ANSWER or fold(sample.name) in self.profile.questions
        return named or self.profile.given.get(sample) in (Use.ANSWER, Use.TICKS)

    @cached_property
    def varying(self) -> list[Sample]:
        """The columns that may be answers, and differ within an item."""
        return [
            sample
            for sample in self.others
            if self.profile.given.get(sample, meaning(sample.name)[0]) in (None, Use.ANSWER, Use.TICKS)
            and not (sample.is_time or sample.name.startswith("_") or (sample.is_unique and sample.looks_like_ids))
            and not sample.follows(self.item)
            and not any(constant_for_each_worker(sample, self))
        ]

    @cached_property
    def estimates(self) -> set[str]:
        """The columns of values, if the table is an export of results."""
        names = self.profile.names
        if {"value", "n_answers", "tied"} <= names:
            return {"value"}
        return {name for name in names if {f"{name} confidence", f"{name} source"} <= names}


def given(sample: Sample, context: Context) -> Findings:
    if sample in context.profile.given:
        yield Finding(context.profile.given[sample], 100, "")


def own_export(sample: Sample, context: Context) -> Findings:
    """An export of results may come back as gold or predictions."""
    if sample.name.startswith(HIDDEN_PREFIX):
        yield Finding(Use.HIDDEN, 50, "it was hidden in the project that it came from")
    elif context.estimates and fold(sample.name) not in context.estimates:
        yield Finding(Use.IGNORE, 50, "only the values of exported results are read")


def named_after_a_question(sample: Sample, context: Context) -> Findings:
    if fold(sample.name) in context.profile.questions:
        yield Finding(Use.ANSWER, 9, "it is named after a question")


def header_names_a_role(sample: Sample, context: Context) -> Findings:
    use = meaning(sample.name)[0]
    if sample.name.startswith("_") and use in (None, Use.GOLD, Use.ITEM):
        yield Finding(Use.IGNORE, 8, "it is a platform's own record")
    elif names_gold(sample.name):
        yield Finding(Use.GOLD, 8, "its header says so")
    elif use in _BY_HEADER:
        yield Finding(
            use, _BY_HEADER[use], "it is no answer, by its header" if use is Use.IGNORE else "its header says so"
        )
    elif use is Use.TIME and all(map(looks_like_time, sample.texts[:3])):
        yield Finding(use, 8, "its header says so")
    elif use is Use.COMMENT and not sample.is_numeric:  # a note is a grade in German and French
        yield Finding(use, 7, "its header says so")
    elif use is Use.WORKER and context.reading.worker:
        yield Finding(Use.IGNORE, 7, "it names the worker again")
    elif use in (Use.ITEM, Use.QUESTION):
        yield Finding(Use.CONTENT, 3, "it describes the item")


def recorded_by_the_form(sample: Sample, context: Context) -> Findings:
    if is_bookkeeping(sample.name):
        is_noise = len(context.varying) > 1 and context.agreement(sample) < 0.2
        if context.has_named_answer or is_noise:
            yield Finding(Use.IGNORE, 5.7, "the form recorded it")


def works_out_the_answer(sample: Sample, context: Context) -> Findings:
    """Such as `majority` beside workers' columns, or a model's guess beside their answers."""
    if context.reading.content == "answers" and names_a_solution(sample.name) and sample.follows(context.item):
        rest = [other for other in context.others if not names_a_solution(other.name) and not other.is_content]
        if context.varying or (rest and context.reading.shape is not Shape.NO_WORKER):
            yield Finding(Use.HIDDEN, 7, "it may give the answer away")


def holds_ids(sample: Sample, context: Context) -> Findings:
    is_named = meaning(sample.name)[0] is Use.ITEM and may_number_rows(sample.name)
    is_unique = sample.is_unique and sample.looks_like_ids and sample.n_filled > 5
    if sample.follows(context.item):
        if is_unique and context.reading.items and len(context.others) > 1:
            yield Finding(Use.CONTENT, 3, "it is another name for the item")
    elif (is_named and (sample.is_unique or context.has_named_answer)) or (
        is_unique and (sample.numbers == sorted(sample.numbers) or context.agreement(sample) < 0.5)
    ):
        yield Finding(Use.IGNORE, 5.8, "it numbers the rows")


def constant_for_each_item(sample: Sample, context: Context) -> Findings:
    if not sample.follows(context.item):
        return
    repeats, n_items = sample.repeats(context.item), count(context.item)
    has_other = bool(context.varying) or (context.has_named_answer and not context.is_named_answer(sample))
    if sample.is_content or (repeats and sample.words >= 3 and sample.n_distinct == n_items > 1 and has_other):
        yield Finding(Use.CONTENT, 6.5, "it is a text or a picture, the same for every worker")
    elif sample.is_time:
        yield Finding(Use.CONTENT, 5.6, "it is a date of the item")
    elif repeats and 8 < sample.n_distinct == n_items and not sample.is_numeric and len(context.others) > 1:
        yield Finding(Use.CONTENT, 4, "it is another name for the item")
    elif has_other:
        on_a_scale = sample.labels <= MARKS | UNMARKED or any(alike([sample, other]) for other in context.varying[:9])
        few = on_a_scale and sample.n_distinct < 0.6 * n_items
        if repeats >= (_UNANIMOUS_ON_A_SCALE if few else _UNANIMOUS) and not (few and sample.n_distinct == 1):
            yield Finding(Use.CONTENT, 4, SAME_FOR_EVERY_WORKER)


def constant_for_each_worker(sample: Sample, context: Context) -> Findings:
    profile, worker = context.profile, context.reading.worker
    group = worker.codes if worker else profile.file
    many_each = profile.n_rows >= 3 * count(group) + 3 and len(context.others) > 1
    if many_each and sample.share_filled == 1 and sample.n_distinct > 1 and sample.follows(group):
        yield Finding(Use.IGNORE, 5.7, "it is about the worker")


def differs_within_an_item(sample: Sample, context: Context) -> Findings:
    if sample.follows(context.item):
        return
    if sample.is_time and context.agreement(sample) < 0.3:  # else workers copied a date
        yield Finding(Use.IGNORE, 5.6, "it holds times")
    elif not sample.is_content:
        yield Finding(Use.ANSWER, 5.5, "workers differ on it")
    elif sample.is_media:
        yield Finding(Use.IGNORE, 4, "it holds a file or a link for each answer")
    elif context.varying == [sample] or sample.word_overlap(context.item) > LIKE_TRANSCRIPTS:
        yield Finding(Use.ANSWER, 4, "workers wrote much the same")
    else:
        yield Finding(Use.COMMENT, 4, "it is free text")


def anything_else(sample: Sample, context: Context) -> Findings:
    if not sample.named and context.profile.has_header:
        yield Finding(Use.IGNORE, 20, "it has no header")
    yield Finding(Use.ANSWER, 1, "") if sample.texts else Finding(Use.IGNORE, 5.9, "it is empty")


RULES = (
    given,
    own_export,
    named_after_a_question,
    header_names_a_role,
    recorded_by_the_form,
    works_out_the_answer,
    holds_ids,
    constant_for_each_item,
    constant_for_each_worker,
    differs_within_an_item,
    anything_else,
)


def column_roles(profile: TableProfile, reading: Reading) -> dict[Sample, Finding]:
    context = Context(profile, reading)
    return {
        sample: max((found for rule in RULES for found in rule(sample, context)), key=lambda found: found.strength)
        for sample in context.others
    }
