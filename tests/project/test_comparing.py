import numpy as np
import pytest

from tcrowd_desktop import TCrowdError
from tcrowd_desktop.domain.errors import Cancelled
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.project import simulating
from tcrowd_desktop.project.comparing import compare
from tcrowd_desktop.project.demo import create_demo

HEADER = "item,question,worker,value\n"
KINDS = "".join(f"pet{n},kind,{worker},cat\n" for n in range(4) for worker in ("ann", "bob"))
AGES = "pet0,age,ann,1\npet0,age,bob,2\npet0,age,cy,27\npet1,age,ann,4\npet1,age,bob,4\n"


def test_gold_is_held_out_while_scoring(project, write):
    project.import_answers(write("a.csv", HEADER + KINDS + AGES))
    project.import_gold(
        write("g.csv", "item,question,value\npet0,kind,dog\npet1,kind,cat\npet5,kind,fox\npet0,age,2\n")
    )
    project.configure(method="median")
    comparison = compare(project.snapshot())
    assert comparison.gold_counts == (2, 1)
    assert set(comparison.scores["error_rate"].dropna()) == {0.5}
    assert comparison.scores.loc["mean", "mnad"] == pytest.approx(8 / np.std([1, 2, 27, 4, 4]))
    assert np.isnan([comparison.scores.loc["mean", "error_rate"], comparison.scores.loc["glad", "mnad"]]).all()
    assert comparison.differing["mean"].tolist() == [project.snapshot().task_index("pet0", "age")]


def test_methods_for_another_kind_are_left_out_unless_in_use(project, write):
    project.import_answers(write("a.csv", HEADER + KINDS))
    project.configure(method="mean")
    assert {"mean", "gtm", "glad"} & set(compare(project.snapshot()).values) == {"mean", "glad"}
    (progress := Progress()).cancel()
    with pytest.raises(Cancelled):
        compare(project.snapshot(), progress)


def test_nothing_to_go_on_is_refused(project):
    with pytest.raises(TCrowdError, match="no answers"):
        compare(project.snapshot())
    for make in (simulating.replay, simulating.team_model):
        with pytest.raises(TCrowdError, match="No task has two answers"):
            make(project.infer(), 0)


def test_a_replay_says_what_it_is_scored_against(project, write, monkeypatch):
    project.import_answers(write("a.csv", HEADER + KINDS))
    project.import_gold(write("g.csv", "item,question,value\npet0,kind,dog\n"))
    assert "today's estimates" in simulating.replay(project.infer(), 0).caveat
    monkeypatch.setattr(simulating, "LEAST_GOLD", 1)
    subject = simulating.replay(project.infer(), 0)
    assert "1 gold value " in subject.caveat
    assert not len(subject.source.crowd.pool.known.task)


@pytest.mark.slow
def test_a_team_model_is_about_as_accurate_as_the_team(tmp_path):
    with create_demo(tmp_path / "demo") as project:
        analysis = project.infer()
    table, team = analysis.table, simulating.team_model(analysis, 0).source
    agreeing = (table.value == analysis.estimate.value[table.task])[table.labelled[table.question]].mean()
    accuracy = (team.answers == team.truth)[..., team.blank.per_task(table.labelled)].mean(axis=(0, 2))
    assert np.average(accuracy, weights=team.presence) == pytest.approx(agreeing, abs=0.07)
