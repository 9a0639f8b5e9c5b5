import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tcrowd_desktop import Question, infer
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.kinds.documents import DocumentAnswers
from tcrowd_desktop.kinds.text import LONGEST, TEXT
from tcrowd_desktop.kinds.text.vocabulary import Vocabulary
from tests.kinds.text_crowds import typed

QUESTION = Question("q", "text")


def merger(tasks, question=QUESTION, start=None, known=None):
    task, worker = np.array([(t, w) for t, texts in enumerate(tasks) for w in range(len(texts))]).T
    texts = np.array([TEXT.parse(question, text) for texts in tasks for text in texts], object)
    known = np.array(known or [None] * len(tasks), object)
    return TEXT.merger(DocumentAnswers(question, 9, task, worker, texts, known, [{}] * len(tasks)), start or {})


def merged(texts, accuracy=0.9, question=QUESTION):
    return merger([texts], question).merged(np.broadcast_to(accuracy, len(texts)), np.ones(len(texts)))


@pytest.mark.parametrize(
    ("value", "stored"),
    [(" a\r\nb \n", "a\nb"), ("e\u0301", "é"), (12.0, "12"), ("007", "007"), ("a\x00\ud800b", "ab"), ("None", "None")],
)
def test_a_text_is_stored_as_it_reads(value, stored):
    assert TEXT.parse(QUESTION, value) == stored


@pytest.mark.parametrize(
    ("value", "why"), [("a" * (LONGEST + 1), "limit is 30,000"), (["a"], "not a text"), ("\x00", "needs")]
)
def test_refusals_name_the_cause(value, why):
    with pytest.raises(InputError, match=why):
        TEXT.parse(QUESTION, value)


@pytest.mark.parametrize(
    ("first", "second", "agree"),
    [
        ("12 Main St", "12 main  st.", True),
        ("well-known", "Well known!", True),
        ("don’t", "don't", True),
        ("Ｎo １２", "no 12", True),
        ("東京 タワー。", "東京タワー", True),
        ("12.5", "125", False),
        ("1.25", "1 25", False),
        ("-5", "5", False),
        ("$5", "€5", False),
        ("C++", "C", False),
        ("👍", "👎", False),
        ("?", "-", False),
        ("काम", "कम", False),
    ],
)
def test_which_texts_agree(first, second, agree):
    assert (TEXT.distance(QUESTION, [first], [second])[0] == 0) == agree


def test_the_option_exact_counts_capitals_and_punctuation():
    exact = Question("q", "text", options={"exact": True})
    assert TEXT.distance(exact, ["a, b"] * 3, ["A, b", "a b", "a,  b"]).tolist() == pytest.approx([1 / 3, 1 / 3, 0])
    assert merged(["Yes, sir", "yes, Sir", "Yes Sir"], question=exact).text[0] == "Yes, Sir"


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["The quick fax, Sir.", "The quack fox, Sir.", "Tha quick fox, Sir."], "The quick fox, Sir."),
        (["hello world", "Hello, World!", "Hello, World!"], "Hello, World!"),
        (["Hello there.", "Helo there my friend.", "Hello their my friend."], "Hello there my friend."),
        (['He said "go hom"', 'He sad "go home"', 'Hi said "go home"'], 'He said "go home"'),
        (["Line one\nLime two", "Line won\nLine two", "Line one\nLine too"], "Line one\nLine two"),
        (["東京都港区柴公園", "東京都湊区芝公園", "東京部港区芝公園"], "東京都港区芝公園"),
        (["สวัสดีคับผม", "สวัดดีครับผม", "สวัสดีครับผง"], "สวัสดีครับผม"),
        (["34 willow close", "34 Willow Close"], "34 Willow Close"),
        (["yes", "yes please do", "yes"], "yes"),
        (["asdf", "John", "Jon"], "John"),
        (["?", "John Smith", "John Smith", "?", "Jon Smith"], "John Smith"),
    ],
)
def test_the_merge_is_word_by_word(texts, expected):
    assert merged(texts).text[0] == expected


@pytest.mark.parametrize(
    "texts",
    [
        ["John Smith", "Jane Doe"],
        ["Smith John", "John Smith"],
        ["Paris, 12 Rue Cler", "12 Rue Cler, Paris"],
        ["I can't hear it", "We went to the shop and bought some milk."],
        ["I will come when I will be in New York", "When I go to New York city, visit you."],
        ["ice cream van", "icecream van"],
    ],
)
def test_two_readings_are_not_mixed_into_nonsense(texts):
    result = merged(texts)
    assert result.text[0] in texts
    assert result.confidence[0] < 0.6


def test_words_that_no_answer_has_side_by_side_are_not_joined():
    texts = ["Nobody visits us here", "No one visits us here", "Nobody visits us here", "Not one visits us here"]
    assert merged(texts).text[0] == texts[0]


def test_the_better_of_two_wins_but_not_against_two():
    assert merged(["Jon Smith", "John Smith"], [0.8, 0.97]).text[0] == "John Smith"
    assert merged(["Jon Smith", "Jon Smith", "John Smith"], [0.88, 0.88, 0.97]).text[0] == "Jon Smith"


def test_agreement_is_confident_and_a_lone_answer_is_not():
    lone, pair, three = (merged(["12 Main St", "12 Main St.", "12 main st"][:n], 0.92).confidence[0] for n in (1, 2, 3))
    assert lone < 0.85 < 0.95 < pair <= three


def test_a_tolerance_raises_the_confidence_of_a_long_text():
    texts = [" ".join(f"w{k}" for k in range(100))] * 2
    assert merged(texts, 0.85).confidence[0] < 0.5
    assert merged(texts, 0.85, Question("q", "text", tolerance=0.1)).confidence[0] > 0.95


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.text("ab A.,-'_東1👍\u0301\n", min_size=1, max_size=12).filter(str.strip), min_size=1, max_size=5))
@example(["_", "👍1", "111", "1東11"])
@pytest.mark.slow
def test_any_texts_merge_into_a_text_of_their_words(texts):
    result, stored, encode = merged(texts), [TEXT.parse(QUESTION, text) for text in texts], Vocabulary(False).encode
    assert result.text[0] == TEXT.parse(QUESTION, result.text[0])
    assert set(encode(result.text[0])) <= {word for text in stored for word in encode(text)}
    assert len(result.part_confidence[0]) == len(encode(result.text[0]))
    assert 0 < result.confidence[0] < 1
    assert [merged(texts[:1] * n).text[0] for n in (1, 2)] == stored[:1] * 2


def test_a_known_value_judges_a_lone_answer_and_stays_out_of_the_merge():
    model = merger([["a b c x"], ["a b"]], known=["a b c d", None])
    agreement = model.e_step(np.full(2, 0.8), np.ones(2))
    assert (agreement.right.tolist(), agreement.compared.tolist()) == ([3, 0], [4, 0])
    assert model.merged(np.full(2, 0.8), np.ones(2)).text.tolist() == ["a b c x", "a b"]


def test_one_task_can_be_merged_alone_from_the_parameters():
    tasks = [list(texts) for _, texts in typed(200, (2,), vocabulary=50)[0].groupby("item").value]
    model, each = merger(tasks), (np.full(400, 0.9), np.ones(400))
    model.e_step(*each)
    whole = model.merged(*each)
    for k in range(0, 200, 10):
        alone = merger([tasks[k]], start=model.parameters()).merged(np.full(2, 0.9), np.ones(2))
        assert (alone.text[0], alone.confidence[0]) == (whole.text[k], pytest.approx(whole.confidence[k]))


@pytest.mark.parametrize("words", [(2, 5), (10, 25)])
def test_a_small_team_gets_honest_confidence(words):
    answers, truth = typed(1200, (1, 2, 3), words)
    result = infer(answers, kinds={"q": "text"})
    tasks = result.tasks.set_index("item").reindex(truth.index)
    right = tasks.value == truth
    assert right.mean() > (answers.groupby("item").value.first() == truth[sorted(truth.index)]).mean() + 0.08
    assert right[tasks.confidence >= 0.95].mean() >= 0.95
    assert (tasks.confidence >= 0.95).mean() > 0.1
    assert tasks.confidence.mean() == pytest.approx(right.mean(), abs=0.08)
    assert right.groupby(pd.qcut(tasks.confidence, 3), observed=True).mean().is_monotonic_increasing
    assert result.workers.set_index("worker").quality.idxmin() == "ed"


def test_mistakes_are_counted_by_sort():
    sorts = TEXT.mistakes(QUESTION, ["a c d", "a b x d e"], ["a b c d"] * 2)
    assert [sort.count.tolist() for sort in sorts] == [[1, 0], [0, 1], [0, 1]]
