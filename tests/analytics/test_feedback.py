"""Pilots, coaching sheets, label quality and comparisons, through `Project`."""

from itertools import product

import numpy as np
import pytest
from PIL import Image

from tcrowd_desktop import Project, Question
from tcrowd_desktop.analytics.win_rates import groupings
from tcrowd_desktop.cli import main
from tcrowd_desktop.domain.comparison import assign_letters, shown_places
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.questions import LabelGuide
from tcrowd_desktop.store import marks

TEAM = ("ann", "bob", "cyd", "dee")
KINDS = ("cat", "dog", "fox")
PETS = (
    Question("kind", labels=KINDS, label_guides={"dog": LabelGuide("It barks")}),
    Question("marks", "ticks", ("spots", "stripes", "collar")),
    Question("price", "continuous", optional=True, tolerance=0.005, only_if={"kind": ["cat", "dog"]}),
)


def pet(k):
    values = {"kind": KINDS[k % 3], "marks": ["spots"] * (k % 2) + ["collar"] * (k % 5 == 0)}
    return values if k % 3 == 2 else values | {"price": k + 0.25 if k % 4 else "not applicable"}


@pytest.fixture
def make(tmp_path):
    def make(questions, items, answer, origin="window"):
        with project.change("Set up", new_epoch=True):
            project.add_items(items)
            for question in questions:
                project.add_question(question)
            for worker in TEAM:
                project.add_worker(worker)
        with project.change("Answer"):
            for k, key in enumerate(items):
                for worker in TEAM:
                    project.submit(worker, key, answer(worker, k), origin=origin)
        return project

    with Project.create(tmp_path / "p.tcrowd") as project:
        yield make


@pytest.fixture
def pets(make, tmp_path):
    """Ann calls the first five dogs cats, and on pet 5 ticks two options too many and gives a fox a price."""

    def answer(worker, k):
        if worker == "ann" and k == 5:
            return pet(k) | {"marks": ["spots", "stripes"]}
        return pet(k) | {"kind": "cat"} if worker == "ann" and k % 3 == 1 and k < 15 else pet(k)

    Image.new("RGB", (9, 9)).save(tmp_path / "dog.png")
    items = {f"key{k}": {"text": f"<b>Pet {k}</b>", "photo": "dog.png", "owner": "Secret"} for k in range(45)}
    project = make(PETS, items, answer)
    project.edit_field("owner", visible=False)
    return project


def test_a_ticks_question_counts_once(pets):
    insight = pets.insight()
    questions = insight.questions.set_index("question")
    assert questions["n_answers"].to_dict() == {"kind": 180, "marks": 180, "price": 120}
    assert questions["disagreement"].tolist() == pytest.approx([5 / 45 / 2, 1 / 45 / 2, 0])
    assert insight.workers.loc[0, ["n_answers", "n_checked", "agreement"]].tolist() == [120, 120, 114 / 120]
    (row,) = np.flatnonzero(insight.references.wrong & (insight.references.question == 1))
    assert (insight.answer_text(row, {}), insight.answer_text(row, {}, reference=True)) == (
        "spots, stripes",
        "spots, collar",
    )
    assert len(insight.tasks_of(np.array([row]))) == 3


def test_answers_to_a_task_that_does_not_apply_are_not_compared(pets):
    pets.decide("key0", "kind", "fox")
    assert pets.workers()["n_checked"].tolist() == [119] * 4


def test_a_pilot_sorts_tasks_into_agreed_and_disputed(pets):
    pilot = pets.pilot_result([f"key{k}" for k in range(6)])
    assert pilot.disputed.index.tolist() == [("key1", "kind"), ("key4", "kind"), ("key5", "marks")]
    assert pilot.disputed.loc[("key1", "kind")].to_dict() == {"ann": "cat", "bob": "dog", "cyd": "dog", "dee": "dog"}
    assert [len(tasks) for tasks in pilot.disputed_tasks] == [1, 1, 3]
    assert pilot.questions["n_agreed"].tolist() == [4, 5, 4]
    labels = pilot.labels.set_index("label")
    assert labels.loc["dog", ["n_answers", "agreement", "confused_with"]].tolist() == [6, pytest.approx(2 / 3), "cat"]
    assert labels.loc[["fox", "spots", "stripes"], "agreement"].tolist() == [1, 1, 0]
    assert pilot.summary == "All answers agree on 13 of 16 tasks. Agreement is lowest on 'kind', at 83%."
    for line in pilot.agreed.itertuples():
        assert line.value == pet(int(line.item[3:]))[line.question]
        pets.set_gold(line.item, line.question, line.value)
    assert pets.pilot_result([]).summary.startswith("None of these")


def test_a_coaching_sheet_has_the_mistakes_on_closed_tasks(pets):
    pets.decide("key13", "kind", "dog", explanation="See its tail.")
    sheet = pets.coaching_sheet("ann")
    assert "answered 'cat' where 'dog' is right (5 times)" in sheet.habit
    assert [each.item for each in sheet.mistakes] == ["key13", "key10", "key7", "key5", "key4", "key1"]
    first, ticks = sheet.mistakes[0], sheet.mistakes[3]
    assert (first.answer, first.right, first.why) == ("cat", "dog", "See its tail. 'dog' means: It barks.")
    assert (ticks.question, ticks.answer, ticks.right) == ("marks", "spots, stripes", "spots, collar")
    assert pets.coaching_sheet("bob").mistakes == []


def test_a_coaching_sheet_gives_away_no_gold_open_task_or_colleague(pets, tmp_path):
    pets.set_gold("key1", "kind", "dog")
    pets.submit("ann", "key1", {"price": 99})  # its right value would show that the gold is no fox
    pets.set_stop_rule(min_answers=5, question="marks")
    assert {each.item for each in pets.coaching_sheet("ann").mistakes} == {"key4", "key7", "key10", "key13"}
    pets.close()
    assert main(["coach", str(pets.path), "ann", str(tmp_path / "ann.html")]) == 0
    page = (tmp_path / "ann.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;Pet 4&lt;/b&gt;" in page and "data:image/webp" in page
    text = page.replace(page.split("base64,")[1].split('"')[0], "")
    assert not [word for word in ("bob", "cyd", "dee", "Secret", "key4", "dog.png", "Pet 1&", "Pet 5&") if word in text]


@pytest.mark.slow
def test_the_report_leaves_out_names_and_says_that_accuracy_is_unchecked(pets, tmp_path):
    pets.report(tmp_path / "r.html", names=False)
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "4 workers gave 480 answers to 3 questions about 45 items." in page
    assert "is unchecked" in page and "Worker 4" in page and "marks: spots" not in page
    assert not [name for name in TEAM if f">{name}" in page or f" {name} " in page]


def test_gold_does_not_raise_the_stated_confidence(pets):
    for k in range(44):
        pets.set_gold(f"key{k}", "kind", pet(k)["kind"])
    insight = pets.insight()
    last = insight.analysis.estimate.confidence[insight.snapshot.task_index("key44", "kind")]
    assert insight.questions["confidence"][0] == last


def test_label_quality_lists_labels_and_options(pets):
    labels = pets.label_quality()
    assert labels["label"].tolist() == [*KINDS, "spots", "stripes", "collar"]
    assert labels["n_results"].tolist() == [15, 15, 15, 22, 0, 9]
    assert labels["expected_precision"].drop(4).between(0.9, 1).all()
    assert labels["precision"].isna().all()


@pytest.mark.parametrize(
    ("compared", "hidden", "expected"),
    [
        (
            ["reply_a", "reply_b"],
            ["model_b", "model_a", "topic"],
            {"model": ("model_a", "model_b"), "topic": ("topic",)},
        ),
        (["response1", "response2"], ["Model1", "Model2"], {"model": ("Model1", "Model2")}),
        (["left", "right"], ["leftSource", "rightSource"], {"source": ("leftSource", "rightSource")}),
        (["a", "b"], ["model_a"], {"model_a": ("model_a",)}),
    ],
)
def test_hidden_fields_are_paired_with_the_compared_ones(compared, hidden, expected):
    assert groupings(compared, hidden) == expected


@pytest.fixture
def duel(make):
    """The big model wins 48 of 80 items, and 16 are ties. Dee always takes the left reply."""
    sides = ("reply_a", "reply_b")
    items = {
        str(k): {"reply_a": "x", "reply_b": "y", "topic": ("law", "art")[k < 40]}
        | dict(zip(("model_a", "model_b"), ("big", "small")[:: 1 - 2 * (k % 2)], strict=True))
        for k in range(80)
    }

    def answer(worker, k):
        if worker == "dee":
            return {"better": sides[shown_places(k + 1, 4, sides)[0].argmin()]}
        return {"better": "tie" if k % 5 == 4 else sides[(k + (k % 5 == 3)) % 2]}

    project = make([Question("better", labels=(*sides, "tie"), options={"compare": True})], items, answer)
    with project.change("Record the order", new_epoch=True):  # as a reply from the page does
        for item_id, worker_id in product(range(1, 81), range(1, 5)):
            marks.store_field_order(project.file.db, item_id, 1, worker_id, assign_letters(item_id, worker_id, sides))
    for name in ("model_a", "model_b", "topic"):
        project.edit_field(name, visible=False)
    return project


@pytest.mark.slow
def test_win_rates_by_hidden_fields(duel, tmp_path):
    rates = duel.win_rates("better", by="model")
    assert rates[["name", "wins", "ties", "losses"]].to_numpy().tolist() == [["big", 48, 16, 16], ["small", 16, 16, 48]]
    assert rates.loc[0, ["win_rate", "low", "high"]].tolist() == pytest.approx([0.7, 0.592, 0.789], abs=0.001)
    assert duel.win_rates("better", by="topic")["group"].tolist() == ["art", "art", "law", "law"]
    assert duel.win_rates("better")["win_rate"].tolist() == [0.5, 0.5]
    with pytest.raises(InputError, match="no field 'vendor'"):
        duel.win_rates("better", by="vendor")
    duel.report(tmp_path / "r.html")
    assert "Win rates: better, by model_a and model_b" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_worker_who_takes_one_side_is_flagged(duel):
    assert duel.workers()["flags"].tolist() == ["", "", "", "favours one side"]
    assert "on the left" in duel.coaching_sheet("dee").habit
