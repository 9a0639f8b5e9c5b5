import io
import json
import os
import subprocess
import sys

import pandas as pd
import pytest

from tcrowd_desktop.cli import main
from tests.exchange.real_exports import REAL_EXPORTS

ANSWERS = "item,question,worker,value\n007,kind,ann,cat\n007,kind,bob,cat\n007,age,ann,2.5\n008,kind,ann,dog\n"


def run(*words):
    return main([str(word) for word in words])


def test_the_whole_job(write, tmp_path, capsys):
    project, out = tmp_path / "p.tcrowd", tmp_path / "out.csv"
    assert run("import", project, write("a.csv", ANSWERS)) == 0
    assert run("import", project, write("i.csv", "item,text\n007,Purrs\n009,Barks\n"), "--as", "items") == 0
    assert run("status", project, "--json") == 0
    status = json.loads(capsys.readouterr().out)
    assert [status[key] for key in ("items", "questions", "workers", "answers")] == [3, 2, 2, 4]
    assert run("assign", project, "--worker", "bob", "--count", 3) == 0
    given = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert (list(given), len(given)) == (["item", "question", "gain"], 3)
    assert run("export", project, out, "--wide") == 0
    assert list(pd.read_csv(out, dtype=str).iloc[0][["item", "kind"]]) == ["007", "cat"]


def test_aggregate_needs_no_project(write, tmp_path):
    assert run("aggregate", write("a.csv", ANSWERS), "-o", tmp_path / "out.csv") == 0
    values = pd.read_csv(tmp_path / "out.csv", dtype=str).set_index(["item", "question"])["value"]
    assert (values["008", "kind"], float(values["007", "age"])) == ("dog", 2.5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "empty"), ("item,question,value\n1,age,2\n", "worker"), (ANSWERS + "9,age,ann,old\n", "line 6")],
)
def test_bad_input_gets_one_sentence_and_changes_nothing(write, tmp_path, capsys, text, cause):
    questions = write("q.csv", "question,kind\nage,continuous\n")
    assert run("import", tmp_path / "p.tcrowd", write("a.csv", text), "--questions", questions) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert not list(tmp_path.glob("p.tcrowd*"))


def test_help_loads_neither_qt_nor_pandas():
    found = subprocess.run([sys.executable, "-X", "importtime", "-m", "tcrowd_desktop", "--help"], capture_output=True)
    assert b"aggregate" in found.stdout
    assert b"pandas" not in found.stderr and b"PySide6" not in found.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_other_commands_are_named():
    env = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    found = subprocess.run([sys.executable, "-m", "tcrowd_desktop"], capture_output=True, text=True, env=env)
    assert found.returncode == 1
    assert "need no window" in found.stderr


def test_assumed_kinds_are_said_and_can_be_declared(write, tmp_path, capsys):
    answers = write("a.csv", "task,worker,label\na,ann,1\na,bob,5\n")
    assert run("aggregate", answers, "-o", tmp_path / "out.csv") == 0
    assert "'label' is categorical (the codes 1 to 5 as labels" in capsys.readouterr().err
    questions = write("q.csv", "question;kind;high\nLabel;Continuous;5,5\n")
    assert run("aggregate", answers, "-o", tmp_path / "out.csv", "--questions", questions) == 0
    assert "Assumed" not in capsys.readouterr().err
    assert 1 < pd.read_csv(tmp_path / "out.csv")["value"][0] < 5


def test_aggregate_never_overwrites_its_input(write):
    path = write("a.csv", ANSWERS)
    assert run("aggregate", path, "-o", path) == 1
    assert path.read_text() == ANSWERS


def test_the_wizards_choices_are_options(write, tmp_path, capsys):
    path = write("a.txt", "Notes\nкто|что|size\nаня|007|1,234\nаня|008|big\nаня|009|2,500\n", "cp1251")
    options = ["--encoding", "cp1251", "--delimiter", "|", "--header-row", 2, "--decimal", ","]
    options += ["--role", "кто=worker", "--role", "что=item"]
    assert run("import", tmp_path / "p.tcrowd", path, *options) == 1
    assert "line 4" in capsys.readouterr().err
    assert run("import", tmp_path / "p.tcrowd", path, *options, "--dry-run") == 0
    assert not list(tmp_path.glob("p.tcrowd*"))
    assert run("import", tmp_path / "p.tcrowd", path, *options, "--skip-refused") == 0
    assert run("export", tmp_path / "p.tcrowd", tmp_path / "out.jsonl", "--what", "answers") == 0
    first = json.loads((tmp_path / "out.jsonl").read_text("utf-8").splitlines()[0])
    assert [first[key] for key in ("item", "worker", "value")] == ["007", "аня", 1.234]


@pytest.mark.parametrize("name", REAL_EXPORTS)
@pytest.mark.slow
def test_real_exports(reference, tmp_path, capsys, name):
    options = ["--worker-from", "file"] if name == "label_studio_per_person" else []
    for _ in range(2):
        assert run("import", tmp_path / "p.tcrowd", reference / "exports" / name, *options) == 0
    assert run("status", tmp_path / "p.tcrowd", "--json") == 0
    status = json.loads(capsys.readouterr().out)
    assert (status["items"], status["workers"], status["answers"]) == REAL_EXPORTS[name]


def test_aggregate_prints_and_never_writes_into_a_folder_that_it_reads(write, tmp_path, capsys):
    path = write("a.csv", ANSWERS)
    assert run("aggregate", tmp_path, "-o", path) == 1 and path.read_text() == ANSWERS
    assert run("aggregate", tmp_path, "-o", "-") == 0
    assert capsys.readouterr().out.startswith("item,question,value,confidence")


def test_a_name_may_be_typed_in_another_case(write, tmp_path, capsys):
    run("import", project := tmp_path / "p.tcrowd", write("a.csv", ANSWERS))
    assert run("assign", project, "--worker", " BOB", "--count", 1) == 0
    assert run("packet", project, tmp_path / "bob.xlsx", "--worker", "Bob") == 0
    assert "Added the worker" not in capsys.readouterr().err


def test_what_the_system_refuses_is_one_sentence(write, capsys):
    assert run("demo", "--no-window", "--folder", write("file", "")) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        run("--version")
    assert capsys.readouterr().out.startswith("T-Crowd Desktop 0.")


@pytest.mark.parametrize(("overlap", "given"), [(7, 0), (10, 3)])
def test_a_densely_answered_import_can_still_be_handed_out(write, tmp_path, capsys, overlap, given):
    lines = [f"{item},w{worker},{'abc'[(item + worker) % 3]}" for item in range(3) for worker in range(overlap)]
    run("import", project := tmp_path / "p.tcrowd", write("a.csv", "\n".join(["item,worker,label", *lines])))
    run("assign", project, "--worker", "new", "--count", 3)
    said = capsys.readouterr()
    assert (said.out.count("\n") - 1, "--max-answers" in said.err) == (given, not given)
    run("assign", project, "--worker", "next", "--count", 3, "--max-answers", 20)
    assert capsys.readouterr().out.count("\n") == 4
