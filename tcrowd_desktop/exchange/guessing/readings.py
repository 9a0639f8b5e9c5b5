"""The ways in which a plain table can be read, best first."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, product

from tcrowd_desktop.domain.import_choices import LONG, QUESTION_COLUMNS, SURVEY, WORKER_COLUMNS, Use
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.exchange.guessing import key_rules
from tcrowd_desktop.exchange.guessing.column_rules import column_roles
from tcrowd_desktop.exchange.guessing.key_rules import NEARLY_ALL, header_strength
from tcrowd_desktop.exchange.guessing.leaks import names_a_prediction
from tcrowd_desktop.exchange.guessing.matrices import crossed, largest_alike
from tcrowd_desktop.exchange.guessing.model import Finding, Reading, Shape, TableProfile
from tcrowd_desktop.exchange.guessing.samples import Sample
from tcrowd_desktop.exchange.guessing.surveys import survey_columns
from tcrowd_desktop.exchange.guessing.vocabulary import meaning, names_a_worker

_MOST_CANDIDATES = 8  # columns that are tried for each key
_MOST_COMPLETED = 10  # readings of each shape
_OUT_OF_REACH = 12  # a lead that the answers cannot make up
_NAMED_FILES = {"gold": r"gold|truth", "predictions": r"predictions?|preds|model"}
_SINGLE = (Use.TIME, Use.SECONDS, Use.COMMENT, Use.GROUP)


def ranked(profile: TableProfile) -> list[Reading]:
    found = list(_choices_of_keys(profile))
    for reading in found:
        reading.score = sum(each.strength for rule in key_rules.BY_KEYS for each in rule(profile, reading))
    found.sort(key=lambda reading: -reading.score)
    completed: list[Reading] = []
    tried: Counter[Shape] = Counter()
    for reading in found:
        if completed and reading.score < completed[0].score - _OUT_OF_REACH:
            break
        tried[reading.shape] += 1
        if tried[reading.shape] <= _MOST_COMPLETED and _complete(profile, reading):
            reading.score += sum(each.strength for rule in key_rules.BY_ANSWERS for each in rule(profile, reading))
            completed = sorted([*completed, reading], key=lambda reading: -reading.score)
    return completed


def _candidates(profile: TableProfile, use: Use) -> list[Sample]:
    def is_possible(sample: Sample) -> bool:
        strength = header_strength(sample, use)
        is_index = use is Use.ITEM and sample is profile.samples[0]
        is_blank = not sample.named and profile.has_header and not is_index
        return (
            sample not in profile.given and not is_blank and (strength > 0 or (strength > -2 and sample.could_be_key))
        )

    if given := [sample for sample, role in profile.given.items() if role is use]:
        return given
    possible = filter(is_possible, profile.samples)
    return sorted(possible, key=lambda s: (-round(header_strength(s, use)), -s.looks_like_ids - s.is_unique))[
        :_MOST_CANDIDATES
    ]


def _is_named(profile: TableProfile, sample: Sample, use: Use) -> bool:
    return sample in profile.given or header_strength(sample, use) > 2


def _is_needed(profile: TableProfile, sample: Sample | None, use: Use, *others: Sample | None) -> bool:
    """A worker or question column that nothing names must be what tells the rows apart."""
    if sample is None or sample in others:
        return sample is None
    is_familiar = not sample.is_numeric and sample.labels <= profile.workers | profile.questions
    tells_apart = profile.identified(*others) < NEARLY_ALL <= profile.identified(*others, sample)
    return _is_named(profile, sample, use) or is_familiar or (tells_apart and not sample.is_unique)


def _item_keys(profile: TableProfile, workers: list[Sample], questions: list[Sample]) -> list[tuple[Sample, ...]]:
    """One column, two such as a document's id and a sentence's, or none."""
    items = _candidates(profile, Use.ITEM)
    if Use.ITEM in profile.given.values():
        return [tuple(items)]
    ids = [item for item in items if _is_named(profile, item, Use.ITEM)][:4]
    rest = [
        sample for sample in (*workers[:1], *questions[:1]) if meaning(sample.name)[0] in (Use.WORKER, Use.QUESTION)
    ]
    pairs = [
        pair
        for pair in combinations(ids, 2)
        if max(profile.identified(each, *rest) for each in pair) < 0.8
        and profile.identified(*pair, *rest) >= NEARLY_ALL
    ]
    return [*((item,) for item in items), *pairs, ()]


def _choices_of_keys(profile: TableProfile) -> Iterator[Reading]:
    choices, layout, given = profile.choices, profile.layout, set(profile.given.values())
    workers, questions = (
        [] if choices.content == "items" else _candidates(profile, use) for use in (Use.WORKER, Use.QUESTION)
    )
    asked: list[Sample | None] = [*questions] if Use.QUESTION in given and questions else [None, *questions]
    one_worker = choices.worker or choices.worker_from in ("file", "sheet")
    has_team = choices.content in (None, "answers") and not one_worker
    named = [worker for worker in workers if _is_named(profile, worker, Use.WORKER)]
    for items, question in product(_item_keys(profile, workers, questions), asked) if layout != SURVEY else ():
        for worker in (workers if has_team else named) if items and layout != WORKER_COLUMNS else ():
            if _fit_a_worker_column(profile, items, worker, question):
                yield Reading(Shape.WORKER_IN_A_COLUMN, items, worker, question)
        if not _fit_alone(profile, items, question):
            continue
        if layout == WORKER_COLUMNS or (not layout and has_team and Use.WORKER not in given):
            yield Reading(Shape.COLUMN_PER_WORKER, items, None, question)
        only = next((worker for worker in named if worker not in (*items, question)), None)
        may_ask = not question or _is_named(profile, question, Use.QUESTION) or not has_team or len(profile.tables) > 1
        if may_ask and not (only and items and layout != WORKER_COLUMNS):
            yield Reading(Shape.NO_WORKER, items, only, question)
    if layout == SURVEY or (not layout and has_team and Use.ITEM not in given):
        for worker in workers:
            if layout or worker in profile.given or (profile.n_rows > 1 and profile.identified(worker) >= 0.8):
                yield Reading(Shape.ROW_PER_WORKER, (), worker)
        if Use.WORKER not in given and (layout or profile.is_form):
            yield Reading(Shape.ROW_PER_WORKER)


def _fit_a_worker_column(
    profile: TableProfile, items: tuple[Sample, ...], worker: Sample, question: Sample | None
) -> bool:
    item = items[0]
    has_item = (
        item in profile.given
        or header_strength(item, Use.ITEM) > 0
        or profile.identified(worker, question) < NEARLY_ALL
        or (not question and _is_named(profile, worker, Use.WORKER))
    )
    has_worker = _is_needed(profile, worker, Use.WORKER, *items, question)
    return has_item and has_worker and _is_needed(profile, question, Use.QUESTION, *items, worker)


def _fit_alone(profile: TableProfile, items: tuple[Sample, ...], question: Sample | None) -> bool:
    """With no worker column. Sentences are then left as content, by which the items are matched if need be."""
    unnamed = [item for item in items if not _is_named(profile, item, Use.ITEM)]
    if question and not items and question not in profile.given and _is_named(profile, question, Use.QUESTION):
        return False  # as in a quiz, it is the item
    if not question and any(item.is_content and not item.is_media for item in unnamed):
        return False
    if any(header_strength(item, Use.ITEM) <= 0 for item in unnamed) and profile.identified(*items, question) < 0.8:
        return False
    return _is_needed(profile, question, Use.QUESTION, *items)


def _complete(profile: TableProfile, reading: Reading) -> bool:
    """Give the other columns their roles. False if they do not fit the reading's shape."""
    reading.content = profile.choices.content or _content_by_name(profile, reading) or "answers"
    reading.roles = column_roles(profile, reading)
    answers = reading.having(Use.ANSWER)
    if reading.shape is Shape.COLUMN_PER_WORKER:
        answers = _worker_columns(profile, reading, answers)
    elif reading.shape is Shape.ROW_PER_WORKER:
        about = reading.having(Use.CONTENT, Use.GOLD)
        answers = survey_columns(answers, certain=bool(profile.layout or profile.tables[0].tool))
        if any(meaning(s.name)[0] for s in about) and not (profile.layout or profile.tables[0].tool):
            return False
    else:
        if not profile.choices.content and not reading.worker and reading.content == "answers":
            reading.content = _content_by_columns(profile, reading)
        answers = _answer_columns(profile, reading, answers)
    if not answers and reading.shape in (Shape.COLUMN_PER_WORKER, Shape.ROW_PER_WORKER):
        return False
    _settle(profile, reading, answers)
    return True


def _content_by_name(profile: TableProfile, reading: Reading) -> str:
    table = profile.tables[0]
    words = re.split(r"[\W_\d]+", f"{table.source.owner} {table.sheet}".lower()) if not reading.worker else []
    return next((name for name, like in _NAMED_FILES.items() if any(re.fullmatch(like, w) for w in words)), "")


def _content_by_columns(profile: TableProfile, reading: Reading) -> str:
    answers = reading.having(Use.ANSWER)
    if any(names_a_prediction(s.name) for s in answers) and not any(s.is_content for s in profile.samples):
        return "predictions"
    if any(reading.roles[sample].strength >= 6 for sample in answers):
        return "answers"
    if reading.having(Use.GOLD):
        return "gold"
    return "answers" if answers and len(profile.tables) > 1 else "items"


def _worker_columns(profile: TableProfile, reading: Reading, samples: list[Sample]) -> list[Sample]:
    names = {fold(sample.name) for sample in samples}
    named = [sample for sample in reading.roles if names_a_worker(sample.name) and sample not in profile.given]
    reading.crossed = crossed(samples)
    if reading.crossed or len(named) > 1:
        return list(reading.crossed) or named
    if profile.layout:
        return largest_alike(samples) or samples
    has_value = reading.question and any(meaning(name)[0] is Use.ANSWER for name in names)
    if len(samples) < 2 or names & profile.questions or has_value or reading.content != "answers":
        return []
    if names <= profile.workers or (reading.question and header_strength(reading.question, Use.QUESTION) > 0):
        return samples
    return largest_alike(samples) if len(profile.tables) == 1 or not profile.has_header else []


def _answer_columns(profile: TableProfile, reading: Reading, answers: list[Sample]) -> list[Sample]:
    free = [sample for sample in reading.roles if sample not in profile.given]
    chosen = [sample for sample in answers if sample in profile.given]
    values = sorted((s for s in free if meaning(s.name)[0] is Use.ANSWER), key=lambda s: meaning(s.name)[1])
    if reading.content == "items":
        return chosen
    if not answers and not reading.having(Use.GOLD, Use.TICKS):
        prose = [s for s in free if s.is_content and not meaning(s.name)[0] and not s.is_media]
        return values[:1] or (prose[-1:] if reading.worker else [])
    if profile.layout == LONG or (reading.question and profile.layout != QUESTION_COLUMNS):
        return chosen or [s for s in values if s in answers][:1] or answers[:1]
    if reading.content != "answers" and not reading.worker:
        known = profile.familiar.question_of
        asked = [s for s in answers if s in chosen or fold(s.name) in profile.questions]
        asked = asked or [s for s in answers if known(s.name, s.labels, by_labels_alone=True)]
        return asked or ([] if reading.having(Use.GOLD) else [s for s in values if s in answers] or answers)
    return answers


def _settle(profile: TableProfile, reading: Reading, answers: list[Sample]) -> None:
    """What was not taken as an answer describes the item, and some roles go to one column only."""
    item, taken = profile.item(reading), {profile.given[s] for s in reading.roles if s in profile.given}
    for sample in sorted(reading.roles, key=lambda sample: (not meaning(sample.name)[0], meaning(sample.name)[1])):
        use = reading.roles[sample].use
        if sample in profile.given:
            continue
        if sample in answers:
            found = reading.roles[sample] if use is Use.ANSWER else Finding(Use.ANSWER, 0, "")
        elif reading.content == "items" and use not in (Use.GROUP, Use.GOLD, Use.HIDDEN):
            is_blank = not sample.named and profile.has_header
            found = reading.roles[sample] if is_blank else Finding(Use.CONTENT, 0, "")
        elif use in _SINGLE and use in taken:
            found = Finding(Use.IGNORE, 0, f"another column has the role {use}")
        elif use not in (Use.ANSWER, Use.CONTENT):
            found = reading.roles[sample]
        elif reading.shape is Shape.ROW_PER_WORKER or (use is Use.ANSWER and not sample.follows(item)):
            found = Finding(Use.IGNORE, 0, "it is neither an answer nor about the item")
        elif reading.content != "answers" and reading.items and not sample.is_content and not meaning(sample.name)[0]:
            found = Finding(Use.IGNORE, 0, "it may be a model's score")
        else:
            found = reading.roles[sample] if use is Use.CONTENT else Finding(Use.CONTENT, 0, "")
        reading.roles[sample] = found
        taken.add(found.use)
