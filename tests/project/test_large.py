"""What only large projects meet: packed answers, and the limits."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from tcrowd_desktop import Project, Question, TCrowdError, infer
from tcrowd_desktop.domain.limits import MOST
from tcrowd_desktop.store.schema import BLOCK_BITS


@pytest.fixture
def large(tmp_path, rng):
    row = np.arange(3 * 2**BLOCK_BITS + 50)
    value = np.where(row % 2, rng.normal(size=len(row)).astype(str), rng.choice(["a", "b", "c"], len(row)))
    columns = {"item": row // 8, "question": np.where(row % 2, "size", "kind"), "worker": row // 2 % 4, "value": value}
    pd.DataFrame(columns).to_csv(tmp_path / "answers.csv", index=False)
    with Project.create(tmp_path / "large.tcrowd") as project:
        project.import_answers(tmp_path / "answers.csv")
        yield project


def arrays(snapshot):
    table = snapshot.answers
    return np.stack([snapshot.answer_ids, table.task, table.worker, table.value, snapshot.time, snapshot.seconds])


def assert_as_the_rows_say(project):
    rows = project.path.with_name("rows.tcrowd")
    rows.write_bytes(project.path.read_bytes())
    with closing(sqlite3.connect(rows)) as file, file:
        file.execute("DELETE FROM answer_block")
    with Project.open(project.path) as packed, Project.open(rows) as plain:
        np.testing.assert_array_equal(arrays(packed.snapshot()), arrays(plain.snapshot()))
        np.testing.assert_array_equal(arrays(project.snapshot()), arrays(plain.snapshot()))


@pytest.mark.slow
def test_packed_answers_follow_every_change(large):
    assert large.file.db.value("SELECT count(*) FROM answer_block") == 2
    for change in (
        lambda: large.submit("1", "1500", {"size": 7}, seconds=2),
        lambda: large.merge_labels("kind", "a", "b"),
        large.undo,
        lambda: large.delete_label("kind", "c"),
        large.undo,
        large.redo,
        lambda: large.merge_workers("0", "1"),
        large.undo,
    ):
        change()
        assert_as_the_rows_say(large)


def test_an_edit_by_another_program_is_not_hidden_by_a_block(large):
    with closing(sqlite3.connect(large.path)) as file, file:
        file.execute("UPDATE answer SET seconds = 5 WHERE id = 10000")
    with Project.open(large.path) as reopened:
        assert reopened.snapshot().seconds[9999] == 5


@pytest.mark.parametrize("records", ["x'00'", "'text'", "zeroblob(44)"])
@pytest.mark.slow
def test_a_damaged_block_is_reported(large, records):
    with closing(sqlite3.connect(large.path)) as file, file:
        file.execute(f"UPDATE answer_block SET records = {records}")
    with Project.open(large.path) as reopened, pytest.raises(TCrowdError, match="damaged"):
        reopened.snapshot()


def test_later_answers_leave_earlier_snapshots_as_they_were(project):
    seen = []
    for n, age in ((0, 1), (1, 2), (2, 3), (1, 4), (3, 5)):
        project.submit("ann", f"pet{n}", {"age": age})
        seen.append(project.snapshot())
    assert [s.answers.value.tolist() for s in seen] == [[1], [1, 2], [1, 2, 3], [1, 3, 4], [1, 3, 4, 5]]


def test_a_change_past_a_limit_is_refused_whole(project, monkeypatch):
    monkeypatch.setitem(MOST, "answers", 2)
    monkeypatch.setitem(MOST, "workers", 3)
    monkeypatch.setitem(MOST, "items", 6)
    for age in (1, 2, 3):  # corrections use up ids, but no room
        project.submit("ann", "pet0", {"age": age})
    for what, change in {
        "answers": lambda: project.submit("bob", "pet0", {"age": 1, "kind": "cat"}),
        "workers": lambda: project.add_worker("di"),
        "items": lambda: project.add_texts(["One more"]),
    }.items():
        with pytest.raises(TCrowdError, match=f"{what}, and the limit"):
            change()
    table = project.snapshot().answers
    assert (len(table), table.n_workers, table.n_items) == (1, 3, 6)


def test_infer_and_questions_have_the_same_limits():
    with pytest.raises(TCrowdError, match="workers, and the limit"):
        infer(pd.DataFrame({"item": 0, "question": "q", "worker": range(MOST["workers"] + 1), "value": "a"}))
    with pytest.raises(TCrowdError, match="different labels"):
        Question("q", labels=tuple(range(MOST["labels"] + 1)))


def test_search_finds_what_a_plain_comparison_finds(project):
    texts = ["Straße 5%", "STRASSE", 'a "b"\nC_d', "Élan", "text", "x\\y"]
    project.add_items({f"pet{n}": {"text": text} for n, text in enumerate(texts)})
    for wanted in ("strasse", "ß", "%", "_", '"B"', "\nc", "éL", "text", "pet1  s", "\\", "nc", ""):
        expected = [wanted.casefold() in f"pet{n}  {text}".casefold() for n, text in enumerate(texts)]
        assert project.search_items(wanted).tolist() == expected, wanted
