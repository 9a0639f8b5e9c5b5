import pytest

from tcrowd_desktop import Project
from tcrowd_desktop.cli import main


@pytest.fixture
def run(project, capsys):
    def run(command, *words, status=0):
        assert main([command, str(project.path), *map(str, words)]) == status
        printed = capsys.readouterr()
        return printed.out.splitlines(), printed.err.strip()

    return run


def test_a_pilot_from_start_to_gold(project, run):
    assert "no pilot yet" in run("pilot", status=1)[1]
    assert run("pilot", "--items", "pet0", "pet1", "--workers", "Ann", "bob")[1] == "Handed out 8 tasks."
    for worker, kind in (("ann", "cat"), ("bob", "fox")):
        project.submit(worker, "pet0", {"kind": kind, "age": 3})
    assert run("pilot")[0] == ["item,question,ann,bob", "pet0,kind,cat,fox"]
    assert run("pilot", "--adopt")[1] == "Made gold of 1 task."
    assert (
        run("ask-again", "--items", "pet0", "--question", "kind", "--workers", "bob")[1] == "Asked again for 1 answer."
    )
    assert "1 item must" in run("split-label", "kind", "cat", "--into", "tabby", "manx")[1]
    assert run("practice", "--items", "pet0", "--pass-mark", 0.5)[0][1:] == ["cy,0,0,1,"]


def test_batches_and_selections(project, run, write):
    keys = write("keys.txt", "pet1\r\n\r\npet2 \r\n", "utf-8-sig")
    assert run("items", "--items-from", keys, "--move-to", "week 2")[1] == "Moved 2 items."
    given, _ = run("assign", "--worker", "ann", "--count", 1, "--whole-items", "--batch", "week 2")
    assert [line.split(",")[0] for line in given[1:]] in (["pet1"] * 2, ["pet2"] * 2)
    assert run("decide", "--batch", "week 2", "--question", "kind", "--value", "Cat")[1] == "Decided 2 tasks."
    run("decide", "--items", "pet1", "--question", "age", "--value", "4", "--gold")
    assert (
        run("batch", "week 2", "--priority", 2, "--deadline", "2100-01-31")[0][1]
        == "week 2,2,2100-01-31 23:59,2,1,0.5,"
    )
    run("items", "--batch", "week 2", "--set", "source", "shelter")
    assert project.item("pet2").fields["source"] == "shelter"
    assert "lists no items" in run("items", "--items-from", write("none.txt", "\n"), "--remove", status=1)[1]
    assert run("items", "--items", "pet9", "--remove", status=1)[1] == "This project has no item 'pet9'."


def test_the_inbox(project, run):
    project.submit("ann", "pet0", {"kind": "cat"}, comment="Blurred")
    assert run("inbox", "--mark-read")[0][1].endswith("ann,pet0,comment,Blurred,False,")
    assert len(run("inbox")[0]) == 1
    run("inbox", "--reply", "ann", "pet0", "Thanks")
    assert project.item_notes("ann", "pet0") == ["Thanks"]


def test_a_new_project_like_another(project, tmp_path):
    assert main(["new", str(tmp_path / "next.tcrowd"), "--like", str(project.path)]) == 0
    with Project.open(tmp_path / "next.tcrowd") as made:
        assert made.snapshot().questions == project.snapshot().questions
