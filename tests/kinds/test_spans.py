import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tcrowd_desktop import Question, infer
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.kinds.documents import DocumentAnswers
from tcrowd_desktop.kinds.spans import SPANS, marked_text
from tests.kinds.text_crowds import LABELS, marked, span_f1, span_set

QUESTION = Question("q", "spans", LABELS)
NAME, FIRST, CITY, NESTED = (0, 10, "person"), (0, 4, "person"), (20, 25, "place"), (5, 10, "place")


def merger(tasks, start=None, known=None, texts=None):
    task, worker = np.array([(t, w) for t, values in enumerate(tasks) for w in range(len(values))]).T
    stored = np.array([SPANS.parse(QUESTION, value) for values in tasks for value in values], object)
    known = np.array([value and SPANS.parse(QUESTION, value) for value in known or [None] * len(tasks)], object)
    content = [{"text": text} for text in texts or [""] * len(tasks)]
    return SPANS.merger(DocumentAnswers(QUESTION, 9, task, worker, stored, known, content), start or {})


def merged(values, text=""):
    return merger([values], texts=[text]).merged(np.full(len(values), 0.85), np.ones(len(values)))


@pytest.mark.parametrize(
    "value",
    [
        '[{"label": "Place ", "end": 25.0, "start": "20", "text": "Paris"}, {"start": 0, "end": 4, "label": "person"}]',
        "[{'start': 0, 'end': 4, 'label': 'person'}, {'start': 20, 'end': 25, 'label': 'place'}]",
        [CITY, FIRST, CITY],
    ],
)
def test_every_way_of_writing_spans_is_one_text(value):
    assert SPANS.entries(SPANS.parse(QUESTION, value)) == [FIRST, CITY]


@pytest.mark.parametrize(
    ("value", "why"),
    [
        ("[{", "not a list of spans in JSON"),
        ("[" * 100_000, "not a list of spans"),
        ('{"start": 0}', "not a list"),
        ([{"start": 0, "label": "date"}], "is not a span"),
        ([{"start": 0, "end": 1}], "needs one label"),
        ([(0, 1, "cat")], "'cat' is not a label"),
        ([(2, 2, "date")], "is empty"),
        ([(-1, 2, "date")], "not a span's offset"),
        ([(0, 1.5, "date")], "not a span's offset"),
        ([(0, None, "date")], "not a span's offset"),
        ([(0, 4, "date")], "outside its text, which has 3 characters"),
        ([(0, 1, "date")] * 2001, "at most 2,000 spans"),
    ],
)
def test_refusals_name_the_cause(value, why):
    with pytest.raises(InputError, match=why):
        SPANS.parse(QUESTION, value, {"text": "👍\r\n"})


def test_a_column_gathers_labels_unless_they_are_fixed():
    values = np.array(['[[0, 1, "org"]]', '[[0, 1, "ORG"], [2, 3, "ORG"]]', "[]", " ", "[{"], object)
    column = SPANS.parse_column(QUESTION, values, np.ones(5, int))
    assert column.question.labels == (*LABELS, "ORG")
    assert column.stored.tolist()[2:] == ["[]", None, None]
    assert list(column.refusals) == [4]
    fixed = Question("q", "spans", LABELS, fixed_labels=True)
    assert list(SPANS.parse_column(fixed, values, np.ones(5, int)).refusals) == [0, 1, 4]


def test_the_marked_text_is_the_named_one_or_the_first():
    content = {"photo": "a.png", "title": "T", "body": "B"}
    assert marked_text(QUESTION, content) == "T"
    assert marked_text(QUESTION, content | {"text": "X"}) == "X"
    assert marked_text(Question("q", "spans", options={"field": "body"}), content) == "B"


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([[NAME, NESTED], [NAME], [NAME, NESTED]], {NAME, NESTED}),
        ([[NAME], [FIRST], [NAME]], {NAME}),
        ([[NAME], [(0, 10, "place")], [NAME]], {NAME}),
        ([[NAME, CITY], [NAME]], {NAME, CITY}),  # people miss more than they invent
        ([[NAME, CITY], [NAME], [NAME]], {NAME}),
        ([[(0, 30, "date")], [NAME, CITY], [NAME, CITY]], {NAME, CITY}),
        ([[], []], set()),
    ],
)
def test_small_merges(values, expected):
    assert span_set(merged(values).text[0]) == expected


def test_a_span_that_takes_in_a_space_loses_to_one_that_does_not():
    assert span_set(merged([[(0, 5, "person")], [FIRST]], "John went").text[0]) == {FIRST}


def test_each_span_has_its_own_confidence():
    result = merged([[NAME, CITY], [NAME]])
    sure, doubtful = result.part_confidence[0]
    assert result.confidence[0] <= doubtful < 0.8 < 0.95 < sure


SPAN = st.tuples(st.integers(0, 12), st.integers(1, 6), st.sampled_from(LABELS)).map(
    lambda s: (s[0], s[0] + s[1], s[2])
)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.lists(SPAN, max_size=4), min_size=1, max_size=4))
@pytest.mark.slow
def test_the_merge_keeps_what_all_marked_and_adds_nothing(values):
    result = merged(values, "ab cd ef gh ij")
    assert set.intersection(*map(set, values)) <= span_set(result.text[0]) <= set().union(*values)
    assert result.text[0] == SPANS.parse(QUESTION, result.text[0])
    assert len(result.part_confidence[0]) == len(json.loads(result.text[0]))
    lone, pair = (merged(values[:1] * n) for n in (1, 2))
    assert span_set(lone.text[0]) == span_set(pair.text[0]) == set(values[0])
    assert 0 < lone.confidence[0] < pair.confidence[0] < 1


def test_a_known_value_judges_a_lone_answer_and_stays_out_of_the_merge():
    model = merger([[[NAME]], [[NAME]]], known=[[NAME, CITY], None])
    agreement = model.e_step(np.full(2, 0.8), np.ones(2))
    assert (agreement.right[0] / agreement.compared[0], agreement.compared[1]) == (0.5, 0)
    assert span_set(model.merged(np.full(2, 0.8), np.ones(2)).text[0]) == {NAME}


def test_one_task_can_be_merged_alone_from_the_parameters():
    answers, _, items = marked(100, (3,))
    tasks, texts = [list(values) for _, values in answers.groupby("item", sort=False).value], list(items.text)
    model, each = merger(tasks, texts=texts), (np.full(300, 0.8), np.ones(300))
    model.e_step(*each)
    whole = model.merged(*each)
    for k in range(0, 100, 10):
        alone = merger([tasks[k]], model.parameters(), texts=[texts[k]]).merged(np.full(3, 0.8), np.ones(3))
        assert (alone.text[0], alone.confidence[0]) == (whole.text[k], pytest.approx(whole.confidence[k]))


@pytest.mark.parametrize(("depths", "nested"), [((1, 2, 3), 0), ((2,), 0), ((3,), 0), ((2, 3), 0.5)])
def test_a_small_team_beats_the_vote_with_honest_confidence(depths, nested):
    answers, truth, items = marked(600, depths, nested=nested)
    tasks = infer(answers, kinds={"q": "spans"}, items=items).tasks.set_index("item").reindex(truth.index)

    def vote(values):
        votes = Counter(span for value in values for span in span_set(value))
        return SPANS.canonical(span for span, count in votes.items() if 2 * count >= len(values))

    assert span_f1(tasks.value, truth) > span_f1(answers.groupby("item").value.agg(vote)[truth.index], truth)
    right = tasks.value.map(span_set) == truth.map(span_set)
    assert right[tasks.confidence >= 0.9].mean() >= 0.9
    assert -0.15 < tasks.confidence.mean() - right.mean() < 0.03


def test_a_worker_who_misses_is_told_from_one_who_invents():
    answers, truth, _ = marked(300, (3,))
    sorts = SPANS.mistakes(QUESTION, answers.value, truth[answers["item"]])
    worst = {sort.title: answers.assign(n=sort.count).groupby("worker").n.mean().idxmax() for sort in sorts}
    assert worst == {"misses spans": "misser", "invents spans": "inventor", "mislabels spans": "ed"}
