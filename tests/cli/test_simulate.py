import io

import pandas as pd
import pytest
from PIL import Image

from tcrowd_desktop.cli import main
from tcrowd_desktop.project.demo import create_demo
from tcrowd_desktop.simulation import experiments
from tcrowd_desktop.simulation.crowds import Generated

QUICK = ["--repeats", "1", "--jobs", "1"]


def run(*words):
    return main([str(word) for word in words])


def test_a_generated_table_is_priced(tmp_path, capsys):
    shape = ["--items", 30, "--questions", 2, "--workers", 6, "--answers", 3, "--accuracy", 85]
    entrants = ["--policy", "inherent", "--method", "tcrowd", "--method", "crh"]
    assert run("simulate", *shape, *entrants, *QUICK, "-o", tmp_path / "curves.csv") == 0
    out, err = capsys.readouterr()
    costs = pd.read_csv(io.StringIO(out))
    assert len(costs) == 3
    assert f"85% accuracy costs about {costs['answers'].min():.0f} answers" in err
    assert set(pd.read_csv(tmp_path / "curves.csv")["measure"]) == {"Error rate", "MNAD", "Accuracy"}


@pytest.mark.parametrize(("words", "caveat"), [([], "as accurate as yours"), (["--replay"], "recorded answers")])
@pytest.mark.slow
def test_a_project_is_simulated_and_left_as_it_was(tmp_path, capsys, words, caveat):
    with create_demo(tmp_path / "demo") as project:
        revision = project.snapshot().revision
    assert run("simulate", project.path, *words, "--answers", 1, "--accuracy", 100, *QUICK) == 0
    err = capsys.readouterr().err
    assert caveat in err
    assert "100% accuracy is not reached" in err
    with project.open(project.path) as project:
        assert project.snapshot().revision == revision


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["simulate", "--replay"], "needs a project"),
        (["simulate", "p.tcrowd", "--noise", "0.1"], "--noise describes a generated table"),
        (["simulate", "--accuracy", "0.95"], "in percent"),
        (["simulate", "--method", "magic"], "not an inference method"),
        (["simulate", "--jobs", "0"], "at least 1"),
        (["reproduce", "out", "--only", "figure-3"], "not an experiment"),
    ],
)
def test_refusals_name_their_cause(words, cause, capsys):
    assert run(*words) == 1
    assert cause in capsys.readouterr().err


@pytest.mark.slow
def test_experiments_write_tables_and_pictures(qapp, tmp_path, write, monkeypatch):
    for name in ("CELEBRITY", "RESTAURANT"):
        monkeypatch.setattr(experiments, name, Generated(10, 2, n_workers=6))
    monkeypatch.setattr(experiments, "TABLES_PER_REPEAT", 1)
    write("answers.csv", "item,question,worker,value\n1,joy,a,0\n1,joy,b,20\n2,joy,a,0\n2,joy,b,20\n")
    write("truth.csv", "item,question,value\n1,joy,5\n2,joy,15\n")
    only = [word for name in ("table-7", "figure-5", "figure-10") for word in ("--only", name)]
    assert run("reproduce", tmp_path / "out", "--emotion", tmp_path, *only, *QUICK) == 0
    assert pd.read_csv(tmp_path / "out/table-7.csv", index_col=0).loc["Mean", "Emotion, MNAD"] == 0.5
    assert set(pd.read_csv(tmp_path / "out/figure-5.csv")["chart"]) == {"Restaurant shape", "Emotion, replayed"}
    with Image.open(tmp_path / "out/figure-10.png") as picture:
        assert len(picture.getcolors(1 << 24)) > 10
