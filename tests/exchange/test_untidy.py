"""Columns that would pass for answers or give them away, and imports that meet what a project already has."""

import json

import pandas as pd
import pytest

from tcrowd_desktop import Question, TCrowdError
from tests.ticks import tick_questions

KINDS = ["cat", "dog", "fox"]


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def shown(project, key):
    hidden = {field.name for field in project.layout() if not field.visible}
    return {name: text for name, text in project.item(key).fields.items() if name not in hidden}


def asked(project):
    return set(project.snapshot().question_names)


def test_facts_about_the_worker_or_the_sitting_are_no_questions(empty, write):
    rows = [(i, f"w{w}", KINDS[i * w % 3], 1.5 * i + w, 30 + 9 * w, i * w % 2) for i in range(12) for w in range(3)]
    empty.import_answers(write("a.csv", table("item,worker,label,duration,age of worker,blurred", rows)))
    assert asked(empty) == {"label", "blurred"}


def test_a_majority_column_is_neither_a_worker_nor_shown(empty, write):
    rows = [(i, *(KINDS[i * w % 3] for w in range(1, 5))) for i in range(9)]
    empty.import_answers(write("a.csv", table("item,ann,bob,cy,Majority vote", rows)))
    assert list(empty.snapshot().worker_names) == ["ann", "bob", "cy"] and shown(empty, 0) == {}


@pytest.mark.parametrize("who", ["rater", "Email Address"])
def test_a_survey_has_a_row_per_worker_and_a_column_per_item(empty, write, rows, who):
    lines = [(f"w{w}", *(KINDS[(i + w * i // 2) % 3] for i in range(5))) for w in range(4)]
    empty.import_answers(write("a.csv", table(f"{who},a,b,c,d,e", lines)), question="kind")
    assert rows(empty) == {(item, "kind", line[0], line[1 + k]) for line in lines for k, item in enumerate("abcde")}


def test_a_platforms_own_flag_is_no_gold(empty, write):
    rows = [(i, i == 0, w, "cat", "dog" * (i == 0)) for i in range(3) for w in (7, 8)]
    done = empty.import_answers(write("a.csv", table("_unit_id,_golden,_worker_id,kind,kind_gold", rows)))
    assert (done.answers, done.gold) == (6, 1)


def test_a_skip_column_may_say_false(empty, write):
    path = write("a.csv", "item,worker,label,passed\n1,ann,cat,False\n2,ann,,False\n3,ann,,True\n")
    assert empty.import_answers(path, roles={"passed": "skip"}).skips == 1


def test_workers_are_not_shown_what_gives_the_answer_away(project, write, tmp_path):
    project.import_items(write("i.csv", "item,text,kind,label,breeder\npet0,Purrs,cat,cat,Lee\n"))
    project.import_predictions(write("m.csv", "item,kind,p_cat\npet0,cat,0.9\n"))
    project.import_answers(write("h.csv", "HITId,WorkerId,Input.text,Input.gold,Answer.kind\nH,W,Barks,dog,dog\n"))
    for wide in (False, True):
        project.export(tmp_path / "results.csv", wide=wide)
        project.import_gold(tmp_path / "results.csv")
    assert [shown(project, key) for key in ("pet0", "H")] == [
        {"text": "Purrs", "breeder": "Lee"},
        {"text": "Barks"},
    ]
    assert asked(project) == {"kind", "age"}


def test_mturk_leaves_out_what_its_form_records_and_keeps_an_answer_with_no_tick(empty, write, rows):
    header = "HITId,WorkerId,Input.text,Answer.marks.spots,Answer.marks.scar,Answer.startTime,Answer.submit"
    empty.import_answers(write("a.csv", f"{header}\nH,A,Hi,true,true,17,Submit\nH,B,Hi,false,false,18,Submit\n"))
    assert rows(empty) == {
        ("H", f"marks: {m}", w, v) for m in ("spots", "scar") for w, v in (("A", "yes"), ("B", "no"))
    }


def test_label_studio_annotations_kept_apart_with_short_and_long_remarks(empty, write):
    def annotation(who, remark):
        values = {"kind": ("choices", {"choices": ["cat"]}), "why": ("textarea", {"text": [remark]})}
        result = [{"from_name": name, "type": kind, "value": value} for name, (kind, value) in values.items()]
        return {"id": who, "completed_by": who, "result": result, "task": {"id": 5, "data": {"text": "Purrs"}}}

    remarks = ["ok", "the ears are hard to see"]
    empty.import_answers(write("a.json", json.dumps([annotation(k, text) for k, text in enumerate(remarks, 1)])))
    found = empty.answers()[["item", "question", "worker", "comment"]].to_numpy().tolist()
    assert found == [["5", "kind", "1", remarks[0]], ["5", "kind", "2", remarks[1]]]


def test_argilla_lists_are_ticks_unless_they_are_rankings(empty, write, rows):
    given = {"marks": (["scar"], []), "best": (["a", "b"], ["b", "a"])}
    responses = {q: [{"value": v, "user_id": u} for v, u in zip(vs, "uv", strict=True)] for q, vs in given.items()}
    done = empty.import_answers(write("a.json", json.dumps([{"id": "r", "fields": {}, "responses": responses}])))
    assert rows(empty) == {("r", "marks: scar", "u", "yes"), ("r", "marks: scar", "v", "no")}
    assert "2 rankings" in done.notes[-1]


def test_a_wrong_layout_is_named(empty, write):
    with pytest.raises(TCrowdError, match="not what Prodigy writes"):
        empty.import_answers(write("a.csv", "item,worker,label\n1,ann,cat\n"), layout="prodigy")


def test_declared_ticks_are_split_and_others_refused(empty, write, rows):
    path = write("a.csv", "item,worker,marks\n1,ann,Spots|scar\n2,ann,none\n3,ann,scar;wings\n")
    done = empty.import_answers(path, tick_questions("marks", ["spots", "scar"]), skip_refused=True)
    assert rows(empty) == {
        (i, f"marks: {m}", "ann", v) for m in ("spots", "scar") for i, v in (("1", "yes"), ("2", "no"))
    }
    assert "line 4: 'wings' is not a label" in done.notes[-1]


def test_a_declaration_that_the_project_overrules_is_reported(project, write):
    done = project.import_answers(write("a.csv", "item,worker,kind\npet0,ann,cat\n"), [Question("kind", "ordinal")])
    assert "keeps the project's kind" in done.notes[-1]


def test_answers_find_pictures_by_the_end_of_their_path(empty, write):
    keys = ["cats/1.png", "dogs/1.png", "dogs/2.png", "dogs/3.png"]
    empty.add_items({key: {"image": f"photos/{key}"} for key in keys})
    empty.import_answers(write("a.csv", "image,worker,label\n1.png,ann,a\n2.png,ann,b\nC:\\x\\dogs\\3.png,ann,b\n"))
    assert set(empty.answers()["item"]) == {"1.png", "dogs/2.png", "dogs/3.png"}
    assert [empty.item(key).fields["image"] for key in keys] == [f"photos/{key}" for key in keys]


def test_a_script_may_pass_a_frame_kinds_and_single_texts(empty, rows):
    frame = pd.DataFrame({"task": ["007", "008", "009"], "worker": "ann", "label": ["A", "NA", "1"]})
    empty.import_answers(frame, {"label": "categorical"}, missing="NA")
    assert rows(empty) == {("007", "label", "ann", "A"), ("009", "label", "ann", "1")}
