"""The lead's verbs: selections, the pilot, batches, sending work back, notes, practice and the next project."""

from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

from tcrowd_desktop import Project, Question, TCrowdError

PETS = [f"pet{n}" for n in range(6)]


def answer(project, item, question="kind", **values):
    for worker, value in values.items():
        project.submit(worker, item, {question: value})


def queued(project, worker):
    return {each.key: [question.name for question in each.questions] for each in project.queue(worker)}


def fixed(project):
    snapshot = project.snapshot()
    table = snapshot.table
    item, question = table.tasks.split(table.known.task)
    return {
        (snapshot.items.keys[i], table.questions[q].name): (table.questions[q].show(value, table.documents), bool(gold))
        for i, q, value, gold in zip(item, question, table.known.value, table.known.is_gold, strict=True)
    }


def state(project):
    snapshot = project.snapshot()
    items = [(key, project.item(key).fields) for key in snapshot.items.keys]
    queues = [queued(project, worker) for worker in snapshot.worker_names]
    answers = sorted(project.answers()[["item", "question", "worker", "value"]].to_numpy().tolist())
    return items, snapshot.questions, snapshot.batches, list(snapshot.items.batch), answers, fixed(project), queues


@pytest.fixture
def worked(project):
    project.pilot(PETS[:4])
    answer(project, "pet0", ann="cat", bob="cat", cy="cat")
    answer(project, "pet1", ann="dog", bob="dog", cy="fox")
    answer(project, "pet2", ann="cat", bob="cat", cy="cat")
    answer(project, "pet0", "age", ann=3, bob=3, cy=3)
    return project


@pytest.mark.parametrize(
    "action",
    [
        lambda p: p.decide_tasks(PETS),
        lambda p: p.decide_tasks(PETS, "kind", "fox"),
        lambda p: p.make_gold(pd.DataFrame({"item": ["pet0", "pet1"], "question": ["age", "kind"]})),
        lambda p: p.hand_out_items(PETS[3:], ["ann", "bob"], "age"),
        lambda p: p.ask_again(PETS, "kind", "Look at the ears"),
        lambda p: p.split_label("kind", "cat", ["tabby", "siamese"]),
        lambda p: p.move_to_batch(PETS[:2], "week 2"),
        lambda p: p.edit_items(PETS[:2], {"text": None, "source": "shelter"}),
        lambda p: p.remove_items(PETS[:2]),
        lambda p: p.adopt_pilot(),
    ],
)
@pytest.mark.slow
def test_an_action_on_a_selection_is_one_step_of_undo(worked, action):
    before, steps = state(worked), worked.undo_steps()
    assert action(worked) > 0
    after = state(worked)
    assert after != before
    assert worked.undo_steps()[1:] == steps
    worked.undo()
    assert state(worked) == before
    worked.redo()
    assert state(worked) == after


def test_accepting_estimates_leaves_gold_and_unanswered_tasks(worked):
    worked.set_gold("pet2", "kind", "fox")
    assert worked.decide_tasks(PETS, "kind") == 2
    assert fixed(worked) == {
        ("pet0", "kind"): ("cat", False),
        ("pet1", "kind"): ("dog", False),
        ("pet2", "kind"): ("fox", True),
    }
    assert worked.release_tasks(["pet0", "pet2", "pet5"]) == 2


def test_one_value_goes_to_one_question(project):
    project.add_question(Question("marks", "ticks", ("spots", "scar")))
    project.make_gold(PETS[:2], "marks", ["scar"])
    assert fixed(project)["pet1", "marks: scar"] == ("yes", True)
    assert fixed(project)["pet1", "marks: spots"] == ("no", True)
    with pytest.raises(TCrowdError, match="one question only"):
        project.decide_tasks(PETS, value="cat")
    with pytest.raises(TCrowdError, match="no item 'pet9'"):
        project.remove_items(["pet0", "pet9"])


def test_a_pilot_goes_to_everybody_past_the_cap_but_not_past_the_budget(project):
    project.set_stop_rule("kind", max_answers=1)
    project.configure(budget_answers=11)
    with pytest.raises(TCrowdError, match="budget"):
        project.pilot(PETS[:2])
    assert queued(project, "ann") == {}
    project.configure(budget_answers=12)
    assert project.pilot(PETS[:2], ["ann", "bob", "cy"]) == 12
    assert queued(project, "cy") == {"pet0": ["kind", "age"], "pet1": ["kind", "age"]}
    assert project.pilot_items() == PETS[:2]


def test_a_pilots_agreed_items_become_gold_and_examples(worked):
    assert worked.adopt_pilot() == 2
    assert worked.snapshot().questions[0].label_guides["cat"].example == "Pet number 0"
    assert fixed(worked) == {
        ("pet0", "kind"): ("cat", False),  # the guidelines give it away
        ("pet0", "age"): ("3 years", True),
        ("pet2", "kind"): ("cat", True),
    }


def test_an_example_is_never_cut_short(worked):
    worked.edit_items(PETS, {"text": "It sleeps. " * 50 + "It purrs."})
    worked.adopt_pilot()
    assert worked.snapshot().questions[0].label_guides == {}


def test_hand_outs_keep_to_a_batch_or_a_selection_and_can_count_items(project):
    project.move_to_batch(PETS[4:], "Week 2")
    assert set(project.hand_out("ann", 20, batch="week 2")["item"]) == set(PETS[4:])
    assert set(project.hand_out("bob", 20, items=["pet1"])["item"]) == {"pet1"}
    project.hand_out("cy", 3, whole_items=True)
    assert list(queued(project, "cy").values()) == [["kind", "age"]] * 3
    assert set(project.plan(batch="week 2").tasks["item"]) <= set(PETS[4:])
    with pytest.raises(TCrowdError, match="no batch"):
        project.hand_out("ann", 1, batch="week 3")


@pytest.mark.parametrize("urgent", [{"priority": 1}, {"deadline": "2100-01-01"}])
def test_an_urgent_batch_goes_first_in_hand_outs_and_plans(project, urgent):
    project.add_items({f"more{n}": {} for n in range(40)})
    first = [f"more{n}" for n in range(15, 35)]
    project.move_to_batch(first, "urgent")
    project.edit_batch("urgent", **urgent)
    assert set(project.plan(capacity=4).tasks["item"]) <= set(first)
    assert set(project.hand_out("ann", 10)["item"]) <= set(first)


def test_batches_have_their_own_progress_and_finish_date(worked):
    worked.move_to_batch(PETS[:2], "first")
    worked.move_to_batch(PETS[2:4], "second")
    worked.edit_batch("second", name="2nd", deadline=date(2100, 1, 31))
    worked.decide_tasks(PETS[:3], "kind", "cat")
    worked.decide_tasks(PETS[:3], "age", 3)
    table = worked.batches().set_index("batch")
    assert table["finished_items"].to_dict() == {"first": 2, "2nd": 1, "": 0}
    assert table["deadline"]["2nd"] == datetime(2100, 1, 31, 23, 59)
    assert pd.isna(table["finish_date"]["first"])
    assert pd.Timestamp.today().normalize() <= table["finish_date"]["2nd"] <= table["finish_date"][""]
    worked.delete_batch("first")
    assert worked.batches()["items"].tolist() == [2, 4]
    for values, cause in (({"deadline": "31/1"}, "no deadline"), ({"priority": "high"}, "whole number")):
        with pytest.raises(TCrowdError, match=cause):
            worked.edit_batch("2nd", **values)


def test_an_import_without_times_gives_no_pace(project):
    project.import_answers(pd.DataFrame({"item": range(50), "question": "kind", "worker": "ann", "value": "cat"}))
    assert project.batches()["finish_date"].isna().all()


def test_a_field_hidden_in_the_last_project_stays_hidden(project, tmp_path):
    project.add_items({"pet0": {"owner": "Zoe"}})
    project.edit_field("owner", visible=False)
    with Project.create(tmp_path / "next.tcrowd", like=project) as second:
        second.edit_field("text", size="large")
        second.add_items({"a": {"text": "A", "owner": "Al"}})
        assert [field.name for field in second.item("a").shown_fields()] == ["text"]


def test_asking_again_goes_back_to_those_who_answered(worked):
    worked.decide("pet1", "kind", "dog")
    worked.pause_worker("cy")
    assert worked.ask_again(["pet1"], question="kind", note="Look at the tail") == 3
    snapshot = worked.snapshot()
    task = snapshot.task_index("pet1", "kind")
    assert np.isnan(worked.infer().estimate.value[task])
    assert sorted(snapshot.worker_names[snapshot.pending.worker[snapshot.pending.task == task]]) == ["ann", "bob"]
    assert worked.item_notes("ann", "pet1") == ["Look at the tail"]
    assert worked.submit("ann", "pet1", {"kind": "dog"}) == 1
    history = worked.earlier_answers().set_index("worker")
    assert history.loc["cy", ["value", "now", "why"]].fillna("").tolist() == ["fox", "", "asked again"]


def test_a_split_label_is_relabelled_and_stays_in_the_history(worked):
    worked.add_question(Question("breed", "text", only_if={"kind": ["dog"]}))
    worked.set_gold("pet5", "kind", "dog")
    assert worked.split_label("kind", "dog", ["hound", "terrier"]) == 2
    kind, _, breed = worked.snapshot().questions
    assert (kind.labels, breed.only_if) == (("cat", "hound", "terrier", "fox"), {"kind": ("hound", "terrier")})
    assert set(worked.answers()["item"]) == {"pet0", "pet2"}
    assert sorted(worked.earlier_answers()["value"]) == ["dog", "dog", "fox"]
    assert fixed(worked) == {}
    assert all("kind" in queued(worked, name)["pet1"] for name in ("ann", "bob", "cy"))


def test_a_split_option_is_asked_again_only_where_it_was_ticked(project):
    project.add_question(Question("marks", "ticks", ("spots", "scar")))
    project.submit("ann", "pet0", {"marks": ["spots"]})
    project.submit("ann", "pet1", {"marks": ["scar"]})
    assert project.split_label("marks", "spots", ["dots", "patches"]) == 1
    assert sorted(queued(project, "ann")["pet0"]) == ["marks: dots", "marks: patches", "marks: scar"]
    left = project.answers().set_index("question")["value"].to_dict()
    assert left == {"marks: dots": "no", "marks: patches": "no", "marks: scar": "yes"}


def test_a_split_label_of_spans_stays_readable(project):
    project.add_question(Question("words", "spans", ("noun", "count")))
    for item, label in (("pet0", "noun"), ("pet1", "count")):
        project.submit("ann", item, {"words": [{"start": 0, "end": 3, "label": label}]})
    assert project.split_label("words", "noun", ["animal", "thing"]) == 1
    assert queued(project, "ann") == {"pet0": ["words"]}
    assert "noun" in project.earlier_answers()["value"][0]


def test_comments_and_skips_reach_the_inbox_and_replies_reach_the_worker(worked):
    worked.submit("ann", "pet3", {"kind": "fox", "age": 2}, comment="Is a fox a pet?")
    worked.skip("bob", "pet3", "No label fits")
    assert worked.inbox()[["worker", "item", "kind", "text"]].to_numpy().tolist() == [
        ["bob", "pet3", "skip", "No label fits"],
        ["ann", "pet3", "comment", "Is a fox a pet?"],
    ]
    worked.send_note("ann", "pet3", "Here it is.")
    assert list(worked.inbox(unread_only=True)["worker"]) == ["bob"]
    assert list(worked.inbox()["reply"]) == ["", "Here it is."]
    (note,) = worked.unread_notes("ann")
    assert (note.item, note.text, note.about) == ("pet3", "Here it is.", "Is a fox a pet?")
    assert worked.unread_notes("bob") == worked.item_notes("bob", "pet3") == []
    worked.mark_notes_read("bob", [note.id])
    assert worked.unread_notes("ann") == [note]
    worked.mark_notes_read("ann", [note.id])
    assert worked.unread_notes("ann") == []
    assert (worked.mark_read(), worked.mark_read()) == (1, 0)


def test_a_changed_guideline_is_news_once_to_each_worker(project):
    assert project.guideline_news("ann").changed == ()
    project.configure(guidelines="Look closely.")
    project.describe_label("kind", "cat", definition="Purrs")
    news = project.guideline_news("ann")
    assert news.changed == ("", "kind")
    project.configure(guidelines="Look very closely.")
    project.mark_guidelines_seen("ann", news.version)
    project.edit_question("kind", name="species")
    assert project.guideline_news("ann").changed == ("",)
    assert project.guideline_news("bob").changed == ("", "species")


def test_a_newcomer_practises_first_and_is_paused_below_the_pass_mark(worked):
    worked.set_gold("pet4", "kind", "fox", explanation="See the brush.")
    worked.set_gold("pet5", "kind", "cat")
    worked.set_practice(PETS[4:], pass_mark=0.75)
    worked.add_worker("di")
    assert worked.practice("ann").left == []
    assert worked.practice("di").left == [("pet4", ["kind"]), ("pet5", ["kind"])]
    assert ("pet4", "kind") not in set(map(tuple, worked.hand_out("di", 50)[["item", "question"]].to_numpy()))
    (told,) = worked.practise("di", "pet4", {"kind": "dog"})
    assert (told.correct, told.given, told.right, told.explanation) == (False, "dog", "fox", "See the brush.")
    worked.practise("di", "pet4", {"kind": "fox"})
    worked.practise("di", "pet5", {"kind": "cat"})
    assert worked.practice_results().to_numpy().tolist() == [["di", 2, 1, 2, False]]
    assert worked.snapshot().workers[3].paused
    assert queued(worked, "di") == {}
    assert "di" not in set(worked.answers()["worker"])
    worked.restart_practice("di")
    for item, kind in (("pet4", "fox"), ("pet5", "cat")):
        worked.practise("di", item, {"kind": kind})
    assert worked.practice("di").passed
    assert not worked.snapshot().workers[3].paused


def test_practice_gives_away_no_other_gold(project):
    project.set_gold("pet0", "kind", "fox")
    project.set_gold("pet1", "kind", "fox")
    project.set_practice(["pet0"])
    with pytest.raises(TCrowdError, match="not in the practice round"):
        project.practise("ann", "pet1", {"kind": "cat"})
    with pytest.raises(TCrowdError, match="has no gold"):
        project.set_practice(["pet2"])


def test_the_next_project_starts_like_this_one_with_records_that_fade(worked, tmp_path):
    worked.add_question(Question("marks", "ticks", ("spots", "scar"), only_if={"kind": ["cat"]}))
    worked.edit_field("text", size="large")
    worked.configure(guidelines="Look closely.", budget_answers=500)
    before = worked.path.read_bytes()
    with Project.create(tmp_path / "second.tcrowd", like=worked.path) as second:
        old, new = worked.snapshot(), second.snapshot()
        assert (new.questions, new.fields, list(new.worker_names)) == (old.questions, old.fields, ["ann", "bob", "cy"])
        assert (new.settings.guidelines, new.settings.budget_answers, new.table.n_items) == ("Look closely.", None, 0)
        record = new.table.prior_record
        assert record[0, 0] > record[2, 0]
        assert list(record[:, 1]) == [2, 2, 2]
        with Project.create(tmp_path / "third.tcrowd", like=second) as third:
            assert third.snapshot().table.prior_record.tolist() == (record * [1, 0.5]).tolist()
    assert worked.path.read_bytes() == before
    with pytest.raises(TCrowdError, match="no project"):
        Project.create(tmp_path / "fourth.tcrowd", like=tmp_path / "nothing.tcrowd")
    assert not (tmp_path / "fourth.tcrowd").exists()


def test_answers_set_aside_by_a_split_stay_out_of_later_imports(project, write):
    old = write("old.csv", "item,question,worker,value\npet0,kind,ann,dog\n")
    project.import_answers(old)
    project.split_label("kind", "dog", ["hound", "terrier"])
    project.import_answers(old)
    assert project.answers().empty
    for label in ("hound", "terrier"):  # a new answer, then a correction of it
        project.import_answers(write("new.csv", f"item,question,worker,value\npet0,kind,ann,{label}\n"))
        assert project.answers()["value"].tolist() == [label]
