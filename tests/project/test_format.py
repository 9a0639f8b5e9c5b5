"""What format version 2 holds beyond labels and numbers."""

import numpy as np
import pytest

from tcrowd_desktop import FieldLayout, LabelGuide, Project, Question, TCrowdError
from tcrowd_desktop.domain.questions import NOT_APPLICABLE, whole_questions
from tcrowd_desktop.project.verbs.reviewing import file_values
from tcrowd_desktop.project.verbs.revising import label_counts
from tcrowd_desktop.store import answers
from tcrowd_desktop.store.snapshots import SnapshotReader


def span(start, end, label):
    return {"start": start, "end": end, "label": label}


def given(project, question):
    """Each answer as (item, worker, exported value); the running snapshot must agree with a fresh one."""
    found = []
    for snapshot in (project.snapshot(), SnapshotReader(project.file.db).read()):
        table, q = snapshot.answers, snapshot.question_index(question)
        asked, rows = table.questions[q], table.by_question[q]
        values = [asked.codec.export(asked, asked.stored(value, table.documents)) for value in table.value[rows]]
        names = snapshot.items.keys[table.item[rows]], snapshot.worker_names[table.worker[rows]]
        found.append(sorted(zip(*names, values, strict=True), key=lambda row: row[:2]))
    assert found[0] == found[1]
    return found[0]


def whole(project, name):
    return project.snapshot().whole_question(name)[0]


@pytest.fixture
def marked(project):
    project.add_question(Question("words", "spans", ("noun", "count")))
    project.submit("ann", "pet0", {"words": [span(0, 3, "noun"), span(11, 12, "count")]})
    project.submit("bob", "pet0", {"words": [span(0, 3, "count")]})
    return project


def test_a_question_keeps_all_its_fields(project):
    guides = {"big": LabelGuide("Above the knee", "A wolfhound", "b")}
    asked = Question("size", labels=("big", "small"), optional=True, only_if={"kind": ["dog"]}, label_guides=guides)
    ticks = Question("marks", "ticks", ("big", "scar"), True, only_if={"size": ["big"]}, label_guides=guides)
    for each in (asked, ticks):
        project.add_question(each)
    project.close()
    with Project.open(project.path) as reopened:
        assert [each for each, _ in whole_questions(reopened.snapshot().questions)][2:] == [asked, ticks]


def test_equal_documents_share_an_index_and_a_repeat_stores_nothing(project):
    project.add_question(Question("name", "text"))
    for worker, text in (("ann", "Rex"), ("bob", "Rex"), ("cy", "Max")):
        assert project.submit(worker, "pet0", {"name": text}) == 1
        project.snapshot()
    assert project.submit("ann", "pet0", {"name": "Rex"}) == 0
    project.submit("cy", "pet0", {"name": "Rex II"})
    project.decide("pet1", "name", "Max")
    table = project.snapshot().table
    assert (list(table.documents), list(table.value), list(table.known.value)) == (
        ["Rex", "Max", "Rex II"],
        [0, 0, 2],
        [1],
    )
    assert project.earlier_answers()[["value", "now"]].to_numpy().tolist() == [["Max", "Rex II"]]


def test_a_document_must_fit_its_item(marked):
    with pytest.raises(TCrowdError):
        marked.submit("cy", "pet0", {"words": [span(0, 99, "noun")]})
    with pytest.raises(TCrowdError):
        marked.set_gold("pet0", "words", [span(0, 99, "noun")])


def test_labels_inside_documents_follow_and_come_back(marked):
    before = given(marked, "words")
    assert label_counts(marked.snapshot(), "words")[0].tolist() == [1, 2]
    marked.revise_labels("words", [("count", ["noun"]), ("noun", ["count"])])
    assert given(marked, "words")[1][2] == [span(0, 3, "noun")]
    marked.undo()
    marked.merge_labels("words", "count", into="noun")
    assert [row[2] for row in given(marked, "words")] == [
        [span(0, 3, "noun"), span(11, 12, "noun")],
        [span(0, 3, "noun")],
    ]
    marked.undo()
    marked.delete_label("words", "count")
    assert [row[2] for row in given(marked, "words")] == [[span(0, 3, "noun")], []]
    marked.undo()
    assert given(marked, "words") == before


def test_a_document_sent_after_a_change_survives_its_undo(marked):
    marked.add_label("words", "verb")
    marked.rename_label("words", "noun", "thing")
    marked.submit("cy", "pet0", {"words": [span(0, 3, "thing"), span(4, 10, "verb")]})
    marked.undo()
    assert "kept 1 label" in marked.undo()
    assert given(marked, "words")[2][2] == [span(0, 3, "noun"), span(4, 10, "verb")]


def test_deleting_a_question_with_documents_is_undone(marked):
    before = given(marked, "words")
    marked.delete_question("words")
    assert not len(marked.snapshot().table.documents)
    marked.undo()
    assert given(marked, "words") == before


def test_ticks_are_one_question_to_every_verb(project):
    project.add_question(Question("marks", "ticks", ("spots", "scar", "tag")))
    assert project.submit("ann", "pet0", {"marks": ["scar"]}) == 3
    project.submit("bob", "pet0", {"marks": []})
    project.set_gold("pet1", "marks", ["spots", "tag"])
    assert [counts.tolist() for counts in label_counts(project.snapshot(), "marks")] == [[0, 1, 0], [1, 0, 1]]
    project.edit_question("marks", name="signs", max_answers=2)
    project.merge_labels("signs", "scar", into="spots")
    project.add_label("signs", "collar")
    project.reorder_labels("signs", ["collar", "tag", "spots"])
    assert (whole(project, "signs").labels, whole(project, "signs").max_answers) == (("collar", "tag", "spots"), 2)
    assert given(project, "signs: spots") == [("pet0", "ann", "yes"), ("pet0", "bob", "no")]
    project.release("pet1", "signs")
    assert not len(project.snapshot().table.known.task)
    for _ in range(5):
        project.undo()
    assert whole(project, "marks").labels == ("spots", "scar", "tag")
    assert given(project, "marks: spots") == [("pet0", "ann", "no"), ("pet0", "bob", "no")]
    with pytest.raises(TCrowdError, match="needs an answer"):
        project.submit("cy", "pet0", {"marks": None})
    project.delete_question("marks")
    assert list(project.snapshot().question_names) == ["kind", "age"]


def test_not_applicable_needs_an_optional_question_and_keeps_it_optional(project):
    with pytest.raises(TCrowdError):
        project.submit("ann", "pet0", {"age": "not applicable"})
    project.edit_question("age", optional=True)
    project.submit("ann", "pet0", {"age": "not applicable"})
    assert list(project.snapshot().table.value) == [NOT_APPLICABLE]
    with pytest.raises(TCrowdError, match="must stay optional"):
        project.edit_question("age", optional=False)
    project.undo()
    assert (whole(project, "age").optional, whole(project, "age").bounds) == (True, (0, 30))


@pytest.mark.parametrize(
    ("name", "only_if", "cause"),
    [
        ("age", {"size": ["big"]}, "earlier question"),
        ("size", {"age": ["3"]}, "earlier question"),
        ("size", {"nothing": ["x"]}, "earlier question"),
        ("size", {"kind": ["owl"]}, "not a label"),
    ],
)
def test_a_condition_names_labels_of_an_earlier_question(project, name, only_if, cause):
    project.add_question(Question("size", labels=("big", "small")))
    with pytest.raises(TCrowdError, match=cause):
        project.edit_question(name, only_if=only_if)


@pytest.mark.parametrize("kind", ["categorical", "ticks"])
def test_a_condition_follows_its_parent(project, kind):
    project.add_question(Question("coat", kind, ("a", "b", "c", "d")))
    project.add_question(Question("care", "text", only_if={"coat": ["a", "b"]}))
    steps = [
        (lambda: project.edit_question("coat", name="fur"), {"fur": ("a", "b")}),
        (lambda: project.rename_label("fur", "a", "long"), {"fur": ("long", "b")}),
        (lambda: project.merge_labels("fur", "b", into="c"), {"fur": ("long", "c")}),
        (lambda: project.delete_label("fur", "long"), {"fur": ("c",)}),
        (lambda: project.delete_question("fur"), {}),
    ]
    for step, expected in steps:
        step()
        assert whole(project, "care").only_if == expected
    for _ in steps:
        project.undo()
    assert whole(project, "care").only_if == {"coat": ("a", "b")}


def test_a_labels_guide_follows_it(project):
    project.describe_label("kind", "cat", definition="Purrs", key="c")
    project.rename_label("kind", "cat", "feline")
    assert whole(project, "kind").label_guides == {"feline": LabelGuide("Purrs", "", "c")}
    with pytest.raises(TCrowdError, match="different letter or digit"):
        project.describe_label("kind", "dog", key="C")


def test_models_read_only_the_visible_fields(project):
    project.add_items({"pet1": {"owner": "Zoe"}})
    project.edit_field("owner", visible=False)
    assert project.layout() == [FieldLayout("text"), FieldLayout("owner", visible=False)]
    assert project.snapshot().table.content(np.array([1, 0, 1])) == [{"text": f"Pet number {n}"} for n in (1, 0, 1)]
    project.undo()
    assert project.snapshot().table.content(np.array([1]))[0]["owner"] == "Zoe"


def test_spot_checks_are_apart_from_known_values(project):
    with project.file.write() as tx:
        (row,) = file_values(tx, "pet2", "kind", "fox")
        answers.put_spot_checks(tx.db, [row, (1, 2, None)])
        tx.record("Checked")
    snapshot = project.snapshot()
    checks = snapshot.table.spot_checks
    assert (list(checks.task), list(checks.value)) == ([snapshot.task_index("pet2", "kind")], [2])
    assert list(snapshot.unchecked_tasks) == [snapshot.task_index("pet0", "age")]
    assert not len(snapshot.table.known.task)
