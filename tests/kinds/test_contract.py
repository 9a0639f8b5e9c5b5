"""What every registered kind must do. The toy kind `colour` is registered here too, by one line."""

import inspect
import json
from importlib import resources
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from tcrowd_desktop import Project, Question, infer
from tcrowd_desktop.domain.encoding import Documents, encode, parse
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import KINDS, Storage
from tcrowd_desktop.domain.questions import NOT_APPLICABLE_TEXT
from tcrowd_desktop.simulation import tickets
from tests.kinds.examples import CONTENT, EXAMPLES, NAMES, TOY, question_of

WORKERS = ("ann", "bob", "cy")
N_ITEMS = 18


@pytest.fixture(params=NAMES)
def kind(request, monkeypatch):
    monkeypatch.setitem(KINDS, "colour", TOY["colour"])
    return request.param


def truth(kind, item):
    return EXAMPLES[kind].values[item % 3]


def answers_of(kind):
    """Ann and Bob are right, and Cy is wrong on every other item."""
    rows = [
        (f"i{item}", "q", worker, truth(kind, item + (worker == "cy" and item % 2)))
        for item in range(N_ITEMS)
        for worker in WORKERS
    ]
    return pd.DataFrame(rows, columns=["item", "question", "worker", "value"])


def as_cell(value):
    return json.dumps(value) if isinstance(value, list) else value


def values_in(frame, question):
    """By item, from a frame with a row for each part of the question."""
    names = [part.name for part in question.codec.parts(question)]
    by_task = dict(zip(zip(frame["item"], frame.question, strict=True), frame.value, strict=True))
    return {
        item: by_task[item, "q"]
        if (item, "q") in by_task
        else question.codec.join(question, [by_task[item, n] for n in names])
        for item in frame["item"][frame.question.isin(["q", *names])]
    }


def same(value, expected):
    return value == (pytest.approx(expected, abs=1) if isinstance(expected, float) else expected)


def test_it_describes_itself(kind):
    question = question_of(kind)
    codec = question.codec
    assert codec.name == kind and codec.title and isinstance(codec.storage, Storage)
    assert isinstance(json.loads(json.dumps(codec.field(question))), dict)
    folders = (resources.files("tcrowd_desktop.resources") / "web" / "kinds", Path(inspect.getfile(type(codec))).parent)
    assert any((folder / codec.script).is_file() for folder in folders)
    assert question_of(kind, options={option.name: option.default for option in codec.options}).codec is codec


def test_values_survive_export_and_read_as_one_line(kind):
    question = question_of(kind)
    codec, shown = question.codec, set()
    for value in EXAMPLES[kind].values:
        stored = parse(question, value, CONTENT)
        assert isinstance(stored, str if codec.storage is Storage.DOCUMENT else float)
        assert codec.export(question, stored) == value
        assert parse(question, as_cell(value)) == stored
        assert codec.join(question, codec.split(question, value)) == value
        shown.add(codec.show(question, stored))
    assert len(shown) == 3 and all(len(text.splitlines()) == 1 for text in shown)


def test_a_column_parses_as_its_values_do(kind):
    question, example, documents = question_of(kind), EXAMPLES[kind], Documents()
    encoded = encode(question, np.fromiter([*example.values, "", example.bad], object), documents)
    stored = [question.stored(value, documents.texts()) for value in encoded.values[:3]]
    assert stored == [parse(question, value) for value in example.values]
    assert np.isnan(encoded.values[3:]).all() and list(encoded.refusals) == [4]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.sampled_from(["x", "start", "label"]), inner),
    max_leaves=6,
)


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(value=JSON)
@pytest.mark.slow
def test_any_value_is_parsed_or_refused_with_a_sentence(kind, value):
    question = question_of(kind)
    for each in (value, json.dumps(value)):
        try:
            stored = parse(question, each, CONTENT)
        except InputError as refusal:
            assert str(refusal).endswith(".") and len(str(refusal)) < 300
        else:
            assert parse(question, question.codec.export(question, stored)) == stored


def test_distance_is_symmetric_and_zero_only_between_equals(kind):
    question = question_of(kind)
    stored = [parse(question, value) for value in EXAMPLES[kind].values]
    stored = np.array(stored, object if question.codec.storage is Storage.DOCUMENT else float)
    distances = question.codec.distance(question, np.repeat(stored, 3), np.tile(stored, 3)).reshape(3, 3)
    assert (distances == distances.T).all() and ((distances == 0) == np.eye(3)).all()
    assert len(question.codec.distance(question, stored[:0], stored[:0])) == 0


def inferred(kind, answers, **more):
    items = pd.DataFrame({"item": answers["item"].unique(), **CONTENT})
    return infer(answers, kinds={"q": question_of(kind, **more)}, items=items)


def test_two_careful_workers_outvote_a_careless_one(kind):
    result = inferred(kind, answers_of(kind))
    values = values_in(result.tasks, question_of(kind))
    assert all(same(values[f"i{item}"], truth(kind, item)) for item in range(N_ITEMS))
    assert result.tasks.confidence.astype(float).between(0.5, 1).all()
    quality = result.workers.set_index("worker").quality
    assert quality["cy"] < min(quality["ann"], quality["bob"])


def test_a_lone_answer_is_the_result_and_is_asked_about_first(kind):
    answers = answers_of(kind)
    result = inferred(kind, answers[(answers["item"] != "i0") | (answers.worker == "ann")])
    assert same(values_in(result.tasks, question_of(kind))["i0"], truth(kind, 0))
    confidence = result.tasks.groupby("item").confidence.min()
    assert confidence["i0"] < confidence["i6"]
    assert result.rank("bob")["item"].iloc[0] == "i0"


def test_the_order_of_the_answers_does_not_matter(kind):
    answers = answers_of(kind)
    first, second = (
        inferred(kind, each).tasks.set_index(["item", "question"]).sort_index().confidence.astype(float)
        for each in (answers, answers.sample(frac=1, random_state=0))
    )
    assert first.to_numpy() == pytest.approx(second.to_numpy(), abs=0.01)


def test_a_method_that_does_not_model_it_still_gives_a_value(kind):
    tasks = infer(answers_of(kind), kinds={"q": question_of(kind)}, method="majority").tasks
    assert same(values_in(tasks, question_of(kind))["i0"], truth(kind, 0))


def test_not_applicable_is_an_answer(kind):
    answers = answers_of(kind)
    answers = answers.astype({"value": object})
    answers.loc[answers["item"] == "i0", "value"] = NOT_APPLICABLE_TEXT
    values = values_in(inferred(kind, answers, optional=True).tasks, question_of(kind))
    assert values["i0"] == NOT_APPLICABLE_TEXT and same(values["i1"], truth(kind, 1))


@pytest.fixture
def project(kind, tmp_path):
    """All items but the first have their answers imported."""
    Image.new("RGB", (100, 60)).save(tmp_path / CONTENT["image"])
    answers = answers_of(kind)
    answers[answers["item"] != "i0"].assign(value=answers.value.map(as_cell)).to_csv(
        tmp_path / "answers.csv", index=False
    )
    with Project.create(tmp_path / "kinds.tcrowd") as made:
        made.add_items({f"i{item}": CONTENT for item in range(N_ITEMS)})
        made.add_question(question_of(kind))
        made.import_answers(tmp_path / "answers.csv")
        yield made


def results_of(project):
    return values_in(project.results(), project.snapshot().whole_question("q")[0])


@pytest.mark.slow
def test_it_goes_from_import_to_export(kind, project, tmp_path):
    project.hand_out("ann", 5)
    assert project.queue("ann")[0].key == "i0"
    with pytest.raises(InputError):
        project.submit("ann", "i0", {"q": EXAMPLES[kind].bad})
    project.submit("ann", "i0", {"q": truth(kind, 0)})
    assert not project.queue("ann")
    assert all(same(results_of(project)[f"i{item}"], truth(kind, item)) for item in range(N_ITEMS))
    assert "i0" in set(project.review_queue()["item"])

    project.decide("i0", "q", truth(kind, 1))
    project.set_gold("i1", "q", truth(kind, 2))
    assert [results_of(project)[item] for item in ("i0", "i1")] == [truth(kind, 1), truth(kind, 2)]
    project.undo()
    assert same(results_of(project)["i1"], truth(kind, 1))

    project.export(tmp_path / "results.jsonl")
    exported = pd.DataFrame(map(json.loads, (tmp_path / "results.jsonl").read_text("utf-8").splitlines()))
    assert values_in(exported, question_of(kind)) == results_of(project)
    project.report(tmp_path / "report.html")
    assert "cy" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.slow
def test_spot_checks_state_its_accuracy(kind, project):
    drawn = project.draw_spot_checks(8)
    for item in drawn["item"].unique():
        project.spot_check(item, "q", truth(kind, int(item[1:])))
    accuracy = project.accuracy()
    assert (accuracy.n_checks > 0).all() and (accuracy.value > 0.8).all()


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl"])
@pytest.mark.slow
def test_its_exported_answers_make_the_same_project(kind, project, tmp_path, suffix):
    project.export(tmp_path / f"out{suffix}", "answers")
    with Project.create(tmp_path / "copy.tcrowd") as copy:
        copy.import_answers(tmp_path / f"out{suffix}")
        assert copy.snapshot().whole_question("q")[0].kind == kind
        first, second = results_of(project), results_of(copy)
        assert all(same(second[f"i{item}"], first[f"i{item}"]) for item in range(1, N_ITEMS))


@pytest.mark.slow
def test_answers_follow_a_renamed_label(kind, project):
    if not (labels := EXAMPLES[kind].labels):
        with pytest.raises(InputError, match="cannot have labels"):
            Question("q", kind, ("a", "b"))
        return
    project.rename_label("q", labels[0], "renamed")
    assert results_of(project)["i3"] == json.loads(json.dumps(truth(kind, 0)).replace(labels[0], "renamed"))


@pytest.mark.parametrize("name", ["categorical", "continuous", "spans", "boxes"])
@pytest.mark.parametrize("written", [as_cell, str, lambda value: value], ids=["JSON", "printed", "objects"])
def test_a_kind_that_shows_in_its_values_need_not_be_stated(name, written):
    answers = answers_of(name)
    assert infer(answers.assign(value=answers.value.map(written))).table.questions[0].kind == name


def test_typed_texts_are_told_from_labels_of_several_words():
    answers = tickets.frames(60)[1]
    answers = answers[answers.question.isin(["address", "intent"])]
    answers = answers.assign(value=answers.value + " and so on")
    assert {q.name: q.kind for q in infer(answers).table.questions} == {"address": "text", "intent": "categorical"}
