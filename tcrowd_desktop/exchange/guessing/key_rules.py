"""Evidence for and against a choice of the item, worker and question columns. A reading's score is the sum."""

import math
from collections.abc import Iterator

import numpy as np

from tcrowd_desktop.domain.import_choices import Use
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.exchange.guessing.matrices import alike, matrix_agreement
from tcrowd_desktop.exchange.guessing.model import Finding, Reading, Shape, TableProfile
from tcrowd_desktop.exchange.guessing.samples import Sample, count, joint
from tcrowd_desktop.exchange.guessing.surveys import tasks_in_headers
from tcrowd_desktop.exchange.guessing.vocabulary import may_number_rows, meaning, names_a_worker, names_gold

Findings = Iterator[Finding]
NEARLY_ALL = 0.95


def header_strength(sample: Sample, use: Use) -> float:
    named, rank = meaning(sample.name) if sample.named else (None, 0)
    if named is use and use is Use.ITEM:
        return (3 if may_number_rows(sample.name) else 6) - rank / 1000
    if named is use:
        return (0 if sample.is_content and use is Use.WORKER else 6) - rank / 1000
    if use is Use.ITEM and named in (Use.CONTENT, Use.QUESTION):
        return 2
    if use is Use.QUESTION and fold(sample.name) == "task":
        return 2
    if use is Use.WORKER and named is Use.ITEM and may_number_rows(sample.name):
        return -1
    return -8 if named or names_gold(sample.name) or names_a_worker(sample.name) else 0


def headers_name_the_keys(profile: TableProfile, reading: Reading) -> Findings:
    for sample, use in reading.keys.items():
        if sample not in profile.given:
            yield Finding(use, header_strength(sample, use), "its header says so")


def the_project_knows_the_names(profile: TableProfile, reading: Reading) -> Findings:
    for sample, use in reading.keys.items():
        known = {Use.WORKER: profile.workers, Use.QUESTION: profile.questions}.get(use)
        found = [text in profile.familiar.items if known is None else fold(text) in known for text in sample.texts[:30]]
        if found and np.mean(found) > 0.8:
            yield Finding(use, 1 if sample.is_numeric else 4, "the project has these names")
        if fold(sample.name) in profile.questions and sample not in profile.given:
            yield Finding(use, -5, "it is named after a question")


def keys_identify_each_row(profile: TableProfile, reading: Reading) -> Findings:
    if reading.items or reading.worker:
        share = profile.identified(*reading.keys)
        against = min(20 * (1 - share), 10) * min(profile.n_rows / 20, 1)
        yield Finding(Use.ITEM, 2 if share >= NEARLY_ALL else -against, "the keys tell the rows apart")


def item_and_worker_both_repeat(profile: TableProfile, reading: Reading) -> Findings:
    if reading.shape is Shape.WORKER_IN_A_COLUMN and reading.worker and profile.n_rows > 3:
        if len(reading.items) == 1 and reading.items[0].is_unique:
            yield Finding(Use.ITEM, -2, "it never repeats")
        elif profile.identified(*reading.keys) >= NEARLY_ALL:
            yield Finding(Use.ITEM, 2 * min(profile.n_rows / 12, 1), "it repeats with different workers")
        if reading.worker.is_unique:
            yield Finding(Use.WORKER, -4, "it never repeats")


def items_outnumber_workers_and_questions(profile: TableProfile, reading: Reading) -> Findings:
    for other in (reading.worker, reading.question) if len(reading.items) == 1 else ():
        if other and not reading.items[0].is_unique and not header_strength(other, reading.keys[other]) > 0:
            ratio = reading.items[0].n_distinct / max(other.n_distinct, 1)
            yield Finding(Use.ITEM, float(np.clip(1.2 * math.log(ratio or 1), -1.25, 1.25)), "it has more values")


def questions_have_names(profile: TableProfile, reading: Reading) -> Findings:
    question = reading.question
    if question and question not in profile.given and header_strength(question, Use.QUESTION) <= 0:
        yield Finding(Use.QUESTION, -4 if question.is_numeric else -1.5, "nothing but the rows' count speaks for it")


def questions_are_asked_of_many_items(profile: TableProfile, reading: Reading) -> Findings:
    question, item = reading.question, profile.item(reading)
    if question and question.n_distinct > max(count(item) / 2, 2) and question.follows(item):
        yield Finding(Use.QUESTION, -12, "each item has its own, so it is content")


def keys_look_like_keys(profile: TableProfile, reading: Reading) -> Findings:
    alone = reading.shape in (Shape.NO_WORKER, Shape.COLUMN_PER_WORKER) and not reading.question
    for sample, use in reading.keys.items():
        if sample in profile.given:
            continue
        is_first = sample is profile.samples[0]
        yield Finding(
            use,
            0.2 * sample.looks_like_ids * (use is Use.ITEM or not reading.items) + 0.1 * is_first,
            "it looks like a key",
        )
        if not sample.could_be_key:
            yield Finding(use, -2 if sample.share_filled > 0.4 else -5, "it has gaps or measurements")
        if sample.is_time or (sample.is_content and use is not Use.ITEM and header_strength(sample, use) <= 0):
            yield Finding(use, -8, "it holds times or content")
        elif sample.is_content and not sample.is_media and use is Use.ITEM:
            yield Finding(use, -4 if header_strength(sample, use) > 2 else -1.5, "it holds sentences")
        if alone and header_strength(sample, use) <= 0 and not sample.looks_like_ids:
            named_first = is_first and not sample.is_numeric and (profile.has_header or profile.n_rows > 5)
            yield Finding(use, 0 if named_first else -4, "it may differ on every row by chance")


def content_follows_the_item(profile: TableProfile, reading: Reading) -> Findings:
    if reading.shape is Shape.WORKER_IN_A_COLUMN:
        item = profile.item(reading)
        shown = [s for s in profile.samples if s.is_content or s.words >= 5]
        if any(sample in reading.items or (sample.repeats(item) and sample.follows(item)) for sample in shown):
            yield Finding(Use.ITEM, 2, "each has one text or picture")


def keys_are_not_answers(profile: TableProfile, reading: Reading) -> Findings:
    answers = reading.having(Use.ANSWER)
    for sample, use in reading.keys.items():
        guessed = sample not in profile.given and header_strength(sample, use) <= 0 and not sample.looks_like_ids
        if guessed and not sample.is_numeric and any(alike([sample, other]) for other in answers[:10]):
            yield Finding(use, -6, "it holds the same labels as the answers")
    if reading.worker and reading.items and header_strength(reading.worker, Use.WORKER) <= 0:
        pair = [reading.worker, reading.items[0]]
        if alike(pair) and not reading.items[0].looks_like_ids:
            yield Finding(Use.WORKER, -6, "it holds the same values as the item")


def answers_to_one_task_agree(profile: TableProfile, reading: Reading) -> Findings:
    answers = reading.having(Use.ANSWER, Use.TICKS)
    if not answers or reading.crossed or (reading.shape is Shape.NO_WORKER and len(profile.tables) == 1):
        return
    if reading.shape in (Shape.WORKER_IN_A_COLUMN, Shape.NO_WORKER):
        question = profile.group(reading.question)
        task = joint(profile.item(reading), question)
        found = float(np.mean([sample.agreement(task, question) for sample in answers[:5]]))
    else:
        found = matrix_agreement(answers, by_row=reading.shape is Shape.COLUMN_PER_WORKER)
    has_headers = all(header_strength(sample, use) > 0 for sample, use in reading.keys.items())
    strength = float(np.clip(12 * found, 0 if has_headers else -2, 2 if has_headers else 6))
    yield Finding(Use.ANSWER, strength, "answers to one task agree")


def answers_are_not_keys(profile: TableProfile, reading: Reading) -> Findings:
    if reading.shape is Shape.WORKER_IN_A_COLUMN and profile.identified(*reading.items, reading.question) < 0.8:
        for sample in reading.having(Use.ANSWER)[:5]:
            is_name = sample.could_be_key and sample.n_distinct < sample.n_filled / 3 and sample.n_filled >= 12
            if is_name and profile.identified(*reading.items, reading.question, sample) == 1:
                yield Finding(Use.ANSWER, -2, "no two answers to a task are equal, as if it named the workers")


def answers_are_not_ids(profile: TableProfile, reading: Reading) -> Findings:
    answers = reading.having(Use.ANSWER)
    if reading.shape is Shape.WORKER_IN_A_COLUMN and len(answers) == 1 and not meaning(answers[0].name)[0]:
        item = profile.item(reading)
        is_id = answers[0].n_distinct > 20 and answers[0].looks_like_ids and answers[0].repeats(item)
        if is_id and answers[0].agreement(item, item * 0) > 0.8 and any(key.is_content for key in reading.items):
            yield Finding(Use.ANSWER, -8, "it names the texts, which are the answers")


def columns_hold_like_answers(profile: TableProfile, reading: Reading) -> Findings:
    if reading.shape is Shape.COLUMN_PER_WORKER:
        answers = reading.having(Use.ANSWER)
        named = reading.crossed or all(names_a_worker(s.name) or fold(s.name) in profile.workers for s in answers)
        yield Finding(Use.WORKER, 8.5 if named else 2.5, "several columns hold the same sort of answer")
    elif reading.shape is Shape.ROW_PER_WORKER:
        tasks = tasks_in_headers([sample.name for sample in reading.having(Use.ANSWER)])
        yield Finding(Use.ITEM, 6 if tasks or profile.is_form else 2, "several columns hold the same sort of answer")


def items_outnumber_workers_in_a_matrix(profile: TableProfile, reading: Reading) -> Findings:
    if reading.shape in (Shape.COLUMN_PER_WORKER, Shape.ROW_PER_WORKER) and profile.has_header:
        columns, rows = len(reading.having(Use.ANSWER)), profile.n_rows
        leaning = (columns > 3 * rows > 3) - (rows > 3 * columns)
        is_survey = reading.shape is Shape.ROW_PER_WORKER
        yield Finding(Use.ITEM, 1.25 * (leaning if is_survey else -max(leaning, 0)), "the longer side lists the items")


def something_is_answered(profile: TableProfile, reading: Reading) -> Findings:
    needs_values = reading.shape is Shape.WORKER_IN_A_COLUMN or reading.question
    if needs_values and not reading.having(Use.ANSWER, Use.TICKS, Use.GOLD):
        named = all(header_strength(sample, use) > 0 for sample, use in reading.keys.items())
        yield Finding(Use.ANSWER, -4 if named else -12, "no column is left for the answers")


# The second set needs the other columns' roles, so it is tried on the best few choices only.
BY_KEYS = (
    headers_name_the_keys,
    the_project_knows_the_names,
    keys_identify_each_row,
    item_and_worker_both_repeat,
    items_outnumber_workers_and_questions,
    questions_have_names,
    questions_are_asked_of_many_items,
    keys_look_like_keys,
    content_follows_the_item,
)
BY_ANSWERS = (
    keys_are_not_answers,
    answers_to_one_task_agree,
    answers_are_not_keys,
    answers_are_not_ids,
    columns_hold_like_answers,
    items_outnumber_workers_in_a_matrix,
    something_is_answered,
)
