"""The content model and the team's own models, in a project."""

import json
import sqlite3
import threading
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from tcrowd_desktop import Project, Question, infer
from tcrowd_desktop.cli import main
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.project import content_model
from tcrowd_desktop.project.forms import Given, Reply
from tcrowd_desktop.simulation import tickets
from tcrowd_desktop.store import marks, schema
from tests.texts import spoiled, team, texts

LABELS = np.array(["cat", "dog", "owl"])
SIZE, ANSWERED = 600, 400


@pytest.fixture
def world():
    rng, truth, given = team(0, 0.12, [1, 2, 2], size=SIZE)
    given = given[given["item"] < ANSWERED].assign(
        value=lambda f: LABELS[f.value], worker=lambda f: "w" + f.worker.astype(str)
    )
    return rng, truth, given


@pytest.fixture
def bare(tmp_path, world):
    """Its items have no content."""
    with Project.create(tmp_path / "p.tcrowd") as project:
        project.add_items({str(k): {} for k in range(SIZE)})
        project.import_answers(world[2])
        yield project


@pytest.fixture
def project(bare, world):
    bare.import_items(texts(world[0], world[1]))
    return bare


def errors(analysis, truth):
    return int((analysis.tasks.value[:ANSWERED] != LABELS[truth[:ANSWERED]]).sum())


def predicted(labels, **more):
    return pd.DataFrame({"item": range(len(labels)), "q": LABELS[labels], **more})


def test_a_script_gets_the_finished_result(project, world):
    alone = project.fit()
    assert alone.predictions.empty
    assert errors(project.infer(), world[1]) < errors(alone, world[1]) / 2
    assert project.infer().estimate is project.latest().estimate
    project.configure(learn_from_content=False)
    pd.testing.assert_frame_equal(project.infer().tasks, alone.tasks)


def test_hidden_fields_teach_nothing(project):
    assert len(project.infer().predictions) == SIZE
    project.edit_field("text", visible=False)
    assert project.infer().predictions.empty
    assert project.similar_items("1").empty


@pytest.mark.parametrize("count", [1, 60])
@pytest.mark.slow
def test_the_prior_survives_new_answers_and_new_items(project, world, count):
    project.infer()
    for item in range(ANSWERED, ANSWERED + count):
        project.submit("w0", item, {"q": LABELS[world[1][item]]})
    assert project.latest().tasks.confidence[ANSWERED] > 0.97
    project.add_items({"new": {}})
    assert project.latest().tasks.confidence[ANSWERED] > 0.97
    assert len(project.latest().predictions) == SIZE


def test_hand_outs_do_not_wait_for_the_content_model(project, monkeypatch):
    started, go_on, extract = threading.Event(), threading.Event(), content_model.extract
    monkeypatch.setattr(content_model, "extract", lambda *given: (started.set(), go_on.wait(30), extract(*given))[2])
    project.fit()
    thread = threading.Thread(target=project.learn, args=[Progress()])
    thread.start()
    started.wait(30)
    assert len(project.hand_out("w0", 5)) == 5
    assert thread.is_alive()
    go_on.set()
    thread.join()
    assert len(project.fit().predictions) == SIZE
    assert not project.learn(Progress())


def test_unsure_and_novel_items_go_first(project):
    project.edit_items(["555"], {"text": "t0w1 t1w1 t2w1 t0w2 t1w2 t2w2"})
    project.edit_items(["566", "577"], {"text": "quite unlike any other"})
    project.infer()
    assert {"555", "566", "577"} <= set(project.hand_out("w0", 6)["item"])


def test_a_rare_label_is_sought_out():
    rng = np.random.default_rng(0)
    truth = (rng.random(1500) < 0.04).astype(int)
    given = pd.DataFrame(
        {"item": np.tile(range(600), 2), "worker": np.repeat([0, 1], 600), "value": np.tile(truth[:600], 2)}
    )
    first = infer(given, items=texts(rng, truth)).rank(0)["item"][:30]
    assert truth[first].mean() > 0.8


def test_conflicting_near_duplicates_go_to_review(project):
    text = " ".join(f"word{k}" for k in range(60))
    for item, ending, label in (("500", "a", "cat"), ("501", "b", "cat"), ("502", "c", "dog")):
        project.edit_items([item], {"text": f"{text} {ending}"})
        for worker in range(5):
            project.submit(f"w{worker}", item, {"q": label})
    assert list(project.similar_items("500", 2)["item"].sort_values()) == ["501", "502"]
    queue = project.review_queue()
    assert set(queue["item"][queue.capped]) & {"500", "501", "502"} == {"502"}
    project.decide("502", "q", "cat")
    assert not project.infer().context.conflicts.any()


def test_a_model_is_evidence_and_no_worker(bare, world):
    rng, truth, _ = world
    before, said = errors(bare.infer(), truth), spoiled(rng, truth, 0.05, 3)
    done = bare.import_predictions(predicted(said), worker="llm")
    assert (done.answers, done.added) == (SIZE, "600 predictions, 1 model")
    assert "llm" not in bare.snapshot().worker_names
    assert errors(bare.infer(), truth) < 0.7 * before
    assert bare.infer().tasks.value[ANSWERED:].isna().all()
    row = bare.models().set_index("model").loc["llm"]
    assert row.low < row.accuracy == pytest.approx(0.95, abs=0.05)
    assert len(bare.model_contradictions("llm")) == row.n_contradictions
    assert bare.import_predictions(predicted(said), worker="LLM").present == SIZE
    bare.exclude_model("llm")
    assert errors(bare.infer(), truth) == before
    bare.undo()
    bare.undo()
    assert bare.models().empty
    bare.redo()
    bare.delete_model("llm")
    assert bare.model_predictions().empty


def test_the_models_command(bare, world, capsys):
    bare.import_predictions(predicted(spoiled(world[0], world[1], 0.2, 3)), worker="llm")
    main(["models", str(bare.path)])
    assert "llm,,q,True,600," in capsys.readouterr().out
    main(["models", str(bare.path), "--contradictions", "llm"])
    assert len(capsys.readouterr().out.splitlines()) == 1 + len(bare.model_contradictions("llm"))


def test_models_that_agree_do_not_count_twice(bare, world):
    said = predicted(spoiled(world[0], world[1], 0.2, 3))
    bare.import_predictions(said, worker="bert", model_version="1")
    once = bare.infer().tasks.confidence
    for version in "234":
        bare.import_predictions(said, worker="bert", model_version=version)
    assert len(bare.snapshot().models) == 4
    assert (bare.infer().tasks.confidence - once).abs().max() < 0.03


def test_a_useless_model_changes_nothing(bare, world):
    before = bare.infer().tasks
    bare.import_predictions(predicted(world[0].integers(3, size=SIZE), score=0.99), worker="dice")
    pd.testing.assert_frame_equal(bare.infer().tasks, before, atol=0.01)
    assert not bare.models().counted.any()


FORMS = {
    "score": "item,q,score\n0,dog,0.7\n1,cat,0.6\n",
    "percent": "item,label,Confidence\n0,dog,70%\n1,cat,60%\n",
    "comma": "item;prediction;probability\n0;dog;0,7\n1;cat;0,6\n",
    "logarithm": "item,q,logprob\n0,dog,-0.35667\n1,cat,-0.51083\n",
    "long": "item,question,value,score\n0,q,dog,0.7\n1,q,cat,0.6\n",
    "columns": "item,cat,dog,owl\n0,0.2,0.7,0.1\n1,0.6,0.3,0.1\n",
    "gaps": "item,label,p_cat,p_dog,p_owl\n0,,,0.7,0.1\n1,,0.6,0.3,n/a\n",
    "prefixed": "id,pred,p_cat,p_dog,p_owl\n0,dog,0.2,0.7,0.1\n1,cat,0.6,0.3,0.1\n",
    "logits": "item,logit_cat,logit_dog,logit_owl\n0,-0.30685,0.94591,-1\n1,0.79176,0.09861,-1\n",
    "rows": "item,question,label,probability\n0,q,cat,0.2\n0,q,dog,0.7\n0,q,owl,0.1\n1,q,cat,0.6\n1,q,dog,0.4\n",
    "json": '{"item": 0, "probabilities": {"cat": 0.3, "dog": 0.7}}\n'
    '{"item": 1, "probabilities": {"cat": 0.6, "owl": 0.4}}\n',
    "studio": json.dumps(
        [
            {"id": k, "data": {}, "predictions": [{"model_version": "net", "score": score, "result": [result]}]}
            for k, (label, score) in enumerate([("dog", 0.7), ("cat", 0.6)])
            for result in [{"from_name": "q", "to_name": "t", "type": "choices", "value": {"choices": [label]}}]
        ]
    ),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.slow
def test_scores_as_people_save_them(bare, tmp_path, form):
    (path := tmp_path / ("net.json" if form in ("json", "studio") else "net.csv")).write_text(FORMS[form])
    bare.import_predictions(path)
    found = bare.model_predictions()
    assert found[["model", "item", "question", "value"]].to_numpy().tolist() == [
        ["net", "0", "q", "dog"],
        ["net", "1", "q", "cat"],
    ]
    assert list(found.score) == pytest.approx([0.7, 0.6], abs=1e-4)
    assert bare.item("0").fields == {}


def test_probabilities_follow_the_labels(bare, tmp_path):
    (path := tmp_path / "net.csv").write_text(FORMS["columns"])
    bare.import_predictions(path)
    bare.reorder_labels("q", ["owl", "dog", "cat"])
    bare.merge_labels("q", "owl", "dog")
    given = bare.snapshot().predictions()
    assert dict(zip(given.label[given.row == 0], given.probability.round(2), strict=False)) == {1: 0.2, 0: 0.8}
    assert len(bare.infer().predictions) == SIZE


def test_models_of_every_kind(tmp_path):
    items, given, truth = tickets.frames(250, answers_per_item=2)
    as_text = lambda frame: frame.assign(value=[json.dumps(v) if isinstance(v, list) else v for v in frame.value])  # noqa: E731
    with Project.create(tmp_path / "t.tcrowd") as project:
        for question in tickets.QUESTIONS:
            project.add_question(question)
        project.import_items(items)
        project.configure(learn_from_content=False)
        project.import_answers(as_text(given[given["item"].isin(items["item"][:200])]))
        before = project.infer()
        project.import_predictions(as_text(truth), worker="oracle")
        after, own = project.infer(), project.models().query("model == 'oracle'")
        assert list(own.question) == [each.name for each in tickets.QUESTIONS]
        assert (own.accuracy > 0.85).all()
        for name in ("address", "details"):
            rows = before.tasks.question == name
            assert after.tasks.value[rows].equals(before.tasks.value[rows])
            true = truth[truth.question == name].value.to_numpy()
            right = np.array([one == other for one, other in zip(before.tasks.value[rows], true, strict=True)])
            brier = [((each.tasks.confidence[rows] - right)[:200] ** 2).mean() for each in (before, after)]
            assert brier[1] < 0.8 * brier[0]
        last = items["item"].iloc[-1]
        said = after.predictions.set_index(["item", "question"]).value
        assert said[last, "address"] == truth.set_index(["item", "question"]).value[last, "address"]
        project.configure(suggestions=True)
        handed = project.hand_out(given.worker[0], 20, whole_items=True)
        shown = project.suggestions(given.worker[0], handed["item"].unique())
        true = truth.set_index(["item", "question"]).value
        assert {name for values in shown.values() for name in values} >= {"intent", "flags", "details", "address"}
        assert all(values["details"] == true[key, "details"] for key, values in shown.items())


def test_a_version_1_model_worker_carries_over(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "old.tcrowd")) as db, db:
        for statement in schema.MIGRATIONS[0]:
            db.execute(statement)
        db.executescript(f"""PRAGMA application_id = {schema.APPLICATION_ID}; PRAGMA user_version = 1;
            INSERT INTO item (key) VALUES ('a'), ('b');
            INSERT INTO question VALUES (1, 'q', 'categorical', 0, NULL, NULL, '', NULL, 0.95, 1, 10, '', '');
            INSERT INTO label VALUES (1, 1, 'cat', 0), (2, 1, 'dog', 1);
            INSERT INTO worker (name, role) VALUES ('net', 'model'), ('ann', 'person');
            INSERT INTO answer (item, question, worker, value, time, origin)
            VALUES (1, 1, 1, 1, 0, 'import'), (2, 1, 1, 2, 0, 'import'), (1, 1, 2, 1, 0, 'import');""")
    with Project.open(path) as project:
        assert list(project.snapshot().worker_names) == ["ann"]
        assert project.model_predictions()[["model", "item", "value"]].to_numpy().tolist() == [
            ["net", "a", "cat"],
            ["net", "b", "dog"],
        ]
        assert list(project.infer().predictions.value) == ["cat", "dog"]


@pytest.mark.parametrize("form", ["frame", "lists", "csv", "jsonl", "npz"])
@pytest.mark.slow
def test_imported_features_teach(bare, world, tmp_path, form):
    rng, truth, _ = world
    vectors = (4 * np.eye(3)[truth] @ rng.normal(size=(3, 12)) + rng.normal(size=(SIZE, 12))).round(3)
    source, lists = (
        pd.DataFrame(vectors).assign(item=range(SIZE)),
        pd.DataFrame({"item": range(SIZE), "v": vectors.tolist()}),
    )
    source.to_csv(tmp_path / "v.csv", index=False)
    lists.to_json(tmp_path / "v.jsonl", orient="records", lines=True)
    np.savez(tmp_path / "v.npz", item=np.arange(SIZE), vector=vectors)
    assert bare.import_features({"frame": source, "lists": lists}.get(form, tmp_path / f"v.{form}")) == SIZE
    assert (bare.infer().predictions.value == LABELS[truth]).mean() > 0.97
    assert (truth[bare.similar_items("7")["item"].astype(int)] == truth[7]).all()
    bare.undo()
    assert bare.infer().predictions.empty


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"item": ["nobody"], "x": [1]}, "lacks 1 item"),
        ({"item": [1, 1], "x": [1, 2]}, "one feature vector"),
        ({"item": [1, 2], "x": [[1], [1, 2]]}, "one length"),
        ({"item": [1, 2], "x": [1, None], "y": 1}, "Vector 2 has a blank"),
        ({"x": [1], "y": [2]}, "a column `item`"),
    ],
)
def test_bad_features_are_refused(bare, columns, message):
    with pytest.raises(InputError, match=message):
        bare.import_features(pd.DataFrame(columns))
    assert bare.features().empty


def test_each_text_is_embedded_once(project, monkeypatch):
    embedded = []

    def embed(texts):
        embedded.extend(texts)
        return np.array([[text.count(f"t{k}w") for k in range(3)] for text in texts], float)

    monkeypatch.setattr(content_model, "Embedder", lambda model: embed)
    project.configure(embedding_model="counts")
    project.infer()
    project.edit_items(["3"], {"text": "t1w1 again"})
    project.infer()
    assert (len(embedded), embedded[-1]) == (SIZE + 1, "t1w1 again")


def test_a_folder_that_is_no_model_is_refused_and_a_missing_one_is_no_obstacle(project, tmp_path):
    with pytest.raises(InputError, match="mbedding model"):
        project.use_embedding_model(tmp_path)
    project.configure(embedding_model=str(tmp_path))
    assert len(project.infer().predictions) == SIZE
    assert "mbedding model" in project.embedding_problem()


def test_accepting_predictions(project, world):
    truth = LABELS[world[1]]
    with pytest.raises(InputError, match="30 more spot checks"):
        project.accept_predictions()
    for item in project.draw_prediction_checks()["item"]:
        project.spot_check(item, "q", truth[int(item)])
    offer, before = project.confident_predictions(), project.infer()
    assert f"{len(offer)} items need no worker; " in offer.text
    assert project.accuracy().n_checks[0] == 0
    assert project.accept_predictions() == len(offer) > 100
    results = project.results()
    taken = results[results.source == "predicted"]
    assert len(taken) == len(offer)
    assert taken.settled.all()
    assert offer.accuracy.low <= (taken.value == truth[taken["item"].astype(int)]).mean()
    assert not set(project.hand_out("w0", 200)["item"]) & set(taken["item"])
    project.undo()
    assert np.allclose(project.infer().predictions.confidence, before.predictions.confidence, atol=0.005)
    assert not len(project.snapshot().table.known.task)

    item, value = taken.iloc[0][["item", "value"]]
    project.submit("w1", item, {"q": next(each for each in LABELS if each != value)})
    assert project.results().set_index("item").source[item] == "inferred"
    project.undo()
    assert "predicted" not in set(project.results().source)
    project.redo()
    assert project.withdraw_predictions() == len(offer)


def test_checks_that_were_picked_by_hand_do_not_allow_accepting(project, world):
    for item in range(ANSWERED, ANSWERED + 40):
        project.spot_check(item, "q", LABELS[world[1][item]])
    assert project.confident_predictions().checks_needed > 25


def test_suggestions(project, world):
    project.infer()
    keys = [str(k) for k in range(ANSWERED, ANSWERED + 60)]
    project.hand_out_items(keys, ["w0", "w1"])
    assert project.suggestions("w0", keys) == {}
    project.configure(suggestions=True)
    shown = project.suggestions("w0", keys)
    assert 38 < len(shown) < 56
    assert project.suggestions("w1", keys) == {}
    assert all(values == {"q": LABELS[world[1][int(key)]]} for key, values in shown.items())

    snapshot, blind = project.snapshot(), next(key for key in keys if key not in shown)
    key, parts = next(iter(shown)), snapshot.question_ids.tolist()
    reply = Reply(int(snapshot.items.ids[int(key)]), parts, [Given(parts, shown[key]["q"])], suggested=parts)
    assert project.replies([("w0", reply)], "web")[0] > 0
    project.submit("w0", blind, {"q": LABELS[world[1][int(blind)]]})
    for analysis in (project.latest(), project.infer()):
        assert analysis.tasks.confidence[int(key)] < 0.95 < analysis.tasks.confidence[int(blind)]
    with project.file.read() as tx:
        assert [len(ids) for ids in marks.suggested_answers(tx.db)] == [1, 1]
    project.delete_question("q")
    project.add_question(Question("other", labels=("a", "b")))
    assert project.suggestions("w0", keys) == {}


@pytest.mark.slow
def test_what_was_learned_is_kept_until_the_project_changes(project, tmp_path, monkeypatch):
    first, runs, learn = project.infer(), [], content_model.learn
    project.close()
    monkeypatch.setattr(content_model, "learn", lambda *given: runs.append(1) or learn(*given))
    with Project.open(tmp_path / "p.tcrowd") as again:
        pd.testing.assert_frame_equal(again.infer().tasks, first.tasks, atol=1e-5)
        pd.testing.assert_frame_equal(again.infer().predictions, first.predictions)
    assert not runs
    changes = (
        lambda each: each.submit("w0", "599", {first.table.questions[0].name: "cat"}),
        lambda each: each.edit_items(["0"], {"text": "Other words"}),
        lambda each: each.undo(),
    )
    for count, change in enumerate(changes, 1):
        with Project.open(tmp_path / "p.tcrowd") as again:
            change(again)
            again.infer()
        assert len(runs) == count
