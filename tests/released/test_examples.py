"""A program that follows the released documentation keeps working."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from tcrowd_desktop import Project, Question, cli
from tcrowd_desktop.project.demo import create_demo

TEXT = Path(__file__).with_name("examples.md").read_text("utf-8")
EXAMPLES = dict(re.findall(r"^## (.+?)\n\n```\w*\n(.*?)^```", TEXT, re.MULTILINE | re.DOTALL))
ROOT = Path(__file__).parents[2]
COMMANDS = [name for name, text in EXAMPLES.items() if text.startswith("tcrowd ")]
SCRIPTS = ["docs/walkthrough.md 1"]
WITHDRAWN = "README.md 1"  # the set-up script; the changelog gives the commands that replace it
QUESTION_TABLE = "docs/import.md 2"
PYTHON = [name for name in EXAMPLES if name not in (*COMMANDS, *SCRIPTS, WITHDRAWN, QUESTION_TABLE)]
ONLY_PARSED = ("serve", "reproduce")  # one never ends, and the other takes minutes; each has tests of its own
VERBS = """
    add_items add_label add_question add_texts add_worker answers back_up backups change configure decide delete_label
    delete_question earlier_answers edit_question exclude_worker expire export export_packet extend hand_out
    hand_out_plan handouts history import_answers import_gold import_items import_predictions infer item make_links
    merge_labels merge_workers missing_media pause_worker plan probabilities propose put_reputation queue
    read_only_reason reassign recall redo refill release relink_media rename_label rename_worker reorder_labels report
    reserve restore results return_packet review_queue revise_labels revise_tick_set revoke_link set_gold set_stop_rule
    set_terms skip status submit undo why_no_tasks workers"""


@pytest.fixture
def answers(tmp_path, monkeypatch):
    """The files that the examples name, in the current folder."""
    monkeypatch.chdir(tmp_path)
    rows = [
        (f"pet{n}", question, worker, value)
        for n in range(8)
        for k, worker in enumerate(("ann", "bob"))
        for question, value in (("breed", ("collie", "pug")[(n + (n == k)) % 2]), ("age", n + k / 2))
    ]
    frame = pd.DataFrame(rows, columns=["item", "question", "worker", "value"])
    frame.to_csv("answers.csv", index=False)
    frame.to_excel("answers.xlsx", index=False)
    Path("items.csv").write_text("item,text\npet8,Barks at the post\npet9,Sleeps all day\n")
    Path("truth.csv").write_text("item,question,value\npet0,breed,collie\n")
    Path("resnet.csv").write_text("item,question,value\npet0,breed,collie\npet1,breed,pug\n")
    Path("photos").mkdir()
    Image.new("RGB", (8, 8)).save("photos/rex.png")
    return frame


def project_at(path, answers):
    project = Project.create(path)
    project.import_answers(answers, {"age": "continuous"})
    project.add_items({"pet10": {"text": "Shy", "group": "gulls"}})
    return project


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.slow
def test_commands(name, answers):
    if name == "docs/projects.md 2":
        with project_at("Pets.tcrowd", answers) as project:
            project.back_up().path.rename("Pets backups/2027-01-02 09.30.00 UTC.tcrowd")
    else:
        for path in ("PROJECT", "pets.tcrowd", *["team.tcrowd"] * (name == "docs/export.md 1")):
            project_at(path, answers).close()
    for line in EXAMPLES[name].splitlines():
        words = shlex.split(line, comments=True)[1:]
        if words[0] in ONLY_PARSED:
            assert cli.make_parser()[0].parse_args(words).run
        else:
            quick = ["--repeats", "1", "--jobs", "1", "--answers", "2"] * (words[0] == "simulate")
            assert cli.main([*words, *quick]) == 0, line


def context_of(name, answers):
    """The names that the text around an example has set up."""
    if name == "docs/projects.md 1":
        return {"project": create_demo(Path("demo"))}
    if name == "docs/hand-outs.md 1":
        return {"project": project_at("pets.tcrowd", answers)}
    if name == "docs/planning.md 1":
        project_at("birds.tcrowd", answers.replace({"ann": "Ann", "bob": "Bob"})).close()
    if name == "docs/answering.md 3":
        project = Project.create("survey.tcrowd")
        project.add_texts(["One", "Two"])
        project.add_question(Question("fine", labels=("no", "yes")))
        project.add_worker("Ann")
        project.hand_out("Ann", 2)
        return {"project": project}
    return {}


@pytest.mark.parametrize("name", PYTHON)
@pytest.mark.slow
def test_python(name, answers):
    names = context_of(name, answers)
    page = name.rpartition(" ")[0]
    for earlier in PYTHON[: PYTHON.index(name) + 1]:  # an example builds on those before it on its page
        if earlier.startswith(page):
            exec(EXAMPLES[earlier], names)
    if "project" in names:
        names["project"].close()


def test_the_table_of_questions(answers):
    Path("questions.csv").write_text(EXAMPLES[QUESTION_TABLE])
    with Project.create("pets.tcrowd") as project:
        project.import_answers("answers.csv", "questions.csv")
        assert project.snapshot().whole_question("marks")[0].labels == ("spots", "stripes")


@pytest.mark.parametrize("name", SCRIPTS)
def test_the_scripts_are_still_there(name):
    assert all((ROOT / line.split()[1]).is_file() for line in EXAMPLES[name].splitlines())


def test_every_verb_is_still_there():
    assert [verb for verb in VERBS.split() if not hasattr(Project, verb)] == []
