import os
import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_recall_fscore_support

from tcrowd_desktop import Project
from tcrowd_desktop.analytics import tables
from tcrowd_desktop.analytics.charts import question_charts, team_charts, worker_charts
from tcrowd_desktop.analytics.flags.flag import Fault
from tcrowd_desktop.cli import main
from tcrowd_desktop.domain.errors import Cancelled, InputError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.inference.methods import METHODS
from tests.faults import Shape, plant
from tests.planted import project_of

MARKUP = "<script>alert('{{ 7 }}')</script>"


@pytest.fixture
def team(rng):
    return plant(rng, Shape((4, 0), n_workers=8, gold=0.15), [Fault.GUESSING, Fault.SHARED])


@pytest.fixture
def planted(tmp_path, team):
    with project_of(tmp_path / "team.tcrowd", team, MARKUP) as made:
        yield made


def every_chart(insight):
    yield from (team_charts.ranking(insight), team_charts.against_speed(insight))
    yield from (team_charts.errors(insight), team_charts.agreement(insight))
    yield from (team_charts.against_gold(insight, Progress()), question_charts.calibration(insight, Progress()))
    yield from (question_charts.difficulty(insight), question_charts.error_correlation(insight))
    for q in (None, *range(insight.table.n_questions)):
        rows = worker_charts.compared_answers(insight, 0, q)
        yield worker_charts.answers(insight, rows, q)
        yield from (worker_charts.over_time(insight, rows), worker_charts.by_group(insight, rows))
        yield from () if q is None else question_charts.of_one(insight, q)


def test_the_workers_export_has_flags_gold_time_and_cost(planted, team, tmp_path):
    planted.set_terms("w3", cost=0.25)
    planted.rename_worker("w2", "Zoe")
    planted.export(tmp_path / "workers.csv", "workers")
    lines, table = pd.read_csv(tmp_path / "workers.csv"), team.table
    assert lines["flags"].dropna().tolist() == ["guessing", "shares mistakes with Zoe", "shares mistakes with w1"]
    own = (table.worker == 3) & np.isin(table.task, table.known.task)
    assert lines["gold_accuracy"][3] == pytest.approx(
        np.mean(
            np.abs(table.value - team.truth[table.task])[own]
            <= planted.infer().estimate.tolerances[1].at(team.truth[table.task[own]]) * table.question[own]
        )
    )
    assert lines["seconds_per_item"][3] == pytest.approx(np.median(team.seconds[table.worker == 3]), rel=1e-5)
    assert (lines["cost"][3], lines["n_gold"][3]) == (50, own.sum())


def test_two_who_share_mistakes_do_not_vouch_for_each_other(planted):
    insight = planted.insight()
    flag = insight.diagnostics.flags[-1]
    assert flag.partner == 1 and len(flag.rows) > 10
    assert insight.references.wrong[flag.rows].all()


def test_a_worker_has_one_figure(planted):
    insight = planted.insight()
    assert (insight.workers["expected_accuracy"] == planted.infer().workers["quality"]).all()
    assert "Expect right" not in [column.title for column in tables.worker_columns(insight.snapshot, insight)]


@pytest.mark.slow
def test_precision_and_recall_are_expected_and_then_measured(tmp_path, rng):
    team = plant(rng, Shape((3,), n_workers=6, overlap=2, answers_per_worker=500, balance=0.4))
    with project_of(tmp_path / "p.tcrowd", team) as project:
        result, labels = project.infer().estimate.value, project.label_quality()
        precision, recall, *_ = precision_recall_fscore_support(team.truth, result, average=None)
        assert labels["expected_precision"].to_numpy() == pytest.approx(precision, abs=0.2)
        assert labels["expected_recall"].to_numpy() == pytest.approx(recall, abs=0.2)
        drawn = project.draw_spot_checks(400)["item"]
        with project.change("Check"):
            for key in drawn:
                project.spot_check(key, "question 1", str(int(team.truth[int(key[1:])])))
        labels = project.label_quality()
        assert labels["precision_checks"].sum() == labels["recall_checks"].sum() == 400
        estimate = project.infer().estimate
        precision, recall, *_ = precision_recall_fscore_support(
            estimate.table.spot_checks.value, estimate.before_checks, average=None
        )
        assert labels["precision"].to_numpy() == pytest.approx(precision)
        assert labels["recall"].to_numpy() == pytest.approx(recall)
        assert not project.insight().references.on_gold.any()
        project.report(tmp_path / "r.html")
        assert project.infer().estimate.accuracy[0].text in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_among_many_labels_the_confusion_matrix_shows_the_mistakes(tmp_path, rng):
    with project_of(tmp_path / "p.tcrowd", plant(rng, Shape((500,), n_workers=4))) as project:
        insight = project.insight()
    counts = worker_charts.answers(insight, worker_charts.compared_answers(insight, 0, 0), 0).texts
    assert counts.shape == (13, 13)
    assert counts.sum() - counts.trace() >= 5


def test_an_excluded_worker_keeps_the_flag_but_no_quality(planted):
    planted.exclude_worker(MARKUP)
    insight = planted.insight()
    assert insight.workers.loc[0, ["status", "flags", "n_answers"]].tolist() == ["Excluded", "guessing", 200]
    assert MARKUP not in team_charts.ranking(insight).rows
    assert insight.questions["n_answers"].sum() == 7 * 200


def test_nobody_looks_perfect_or_bad_on_thin_evidence(project):
    for item in range(6):
        project.submit("ann", f"pet{item}", {"kind": "cat", "age": item})
    project.submit("bob", "pet0", {"kind": "dog"})
    project.set_gold("pet0", "kind", "cat")
    insight = project.insight()
    shown = {column.title: column for column in tables.worker_columns(insight.snapshot, insight)}
    assert [shown["Quality"].text_of(k) for k in range(3)] == ["", "", ""]
    assert [shown["Likely range"].text_of(k) for k in range(3)] == ["too early", "too early", ""]
    assert [shown["Right on gold"].text_of(k) for k in range(3)] == ["1 of 1", "0 of 1", ""]
    assert insight.workers["expected_accuracy"].isna().all()


def test_confidence_is_checked_with_the_gold_hidden(tmp_path, team):
    known = team.table.known
    wrong_gold = replace(known, value=(known.value + 2) % 4)
    with project_of(tmp_path / "p.tcrowd", replace(team, table=replace(team.table, known=wrong_gold))) as project:
        cancelled = Progress()
        cancelled.cancel()
        with pytest.raises(Cancelled):
            project.insight().hidden_gold(cancelled)
        check = project.insight().hidden_gold(Progress())
    assert check.right.mean() < 0.1 < 0.7 < check.confidence.mean() < 1


def test_every_mark_has_a_note_and_rows_behind_it(planted):
    for chart in every_chart(planted.insight()):
        assert not chart.is_empty, chart.title
        for mark in np.flatnonzero(np.isfinite(chart.values)).tolist():
            behind = chart.behind(mark)
            assert "nan" not in chart.note(mark)
            assert len(behind.tasks) or 0 in (chart.values.flat[mark], chart.values.ndim - 2)


def test_a_confusion_cell_leads_to_exactly_its_tasks(planted, team):
    insight = planted.insight()
    chart = worker_charts.answers(insight, worker_charts.compared_answers(insight, 0, 0), 0)
    tasks = chart.behind(1).tasks
    rows = np.isin(team.table.task, tasks) & (team.table.worker == 0)
    assert len(tasks) == chart.texts[0, 1] > 0
    assert (set(team.table.value[rows]), set(insight.references.value[rows])) == ({1}, {0})


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.slow
def test_the_figures_hold_under_every_method(tmp_path, rng, method):
    team = plant(rng, Shape((3, 0), n_workers=5, answers_per_worker=60, gold=0.4))
    with project_of(tmp_path / "p.tcrowd", team) as project:
        project.configure(method=method)
        assert project.workers()["expected_accuracy"].between(0.3, 0.99).all()
        assert 0.3 < project.insight().hidden_gold(Progress()).right.mean() <= 1


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_odd_small_projects_give_charts_and_a_report(tmp_path, seed):
    rng = np.random.default_rng(seed)
    labels = tuple(rng.choice([0, 0, 2, 30], rng.integers(1, 4)).tolist())
    shape = Shape(labels, int(rng.integers(3, 5)), int(rng.integers(1, 4)), int(rng.choice([3, 60])), gold=seed % 3 / 2)
    team = plant(rng, shape)
    values = [
        team.table.value,
        0 * team.table.value,
        np.where(team.table.numeric[team.table.question], 1e90, 1) * team.table.value,
    ]
    team = replace(team, table=replace(team.table, value=values[seed // 4]))
    with project_of(tmp_path / "p.tcrowd", team) as project:
        for name in ("w0", "w1", "w2")[: seed % 4]:
            project.exclude_worker(name)
        assert all(chart.why_empty for chart in every_chart(project.insight()))
        project.report(tmp_path / "r.html")
    assert not re.search(r"\b(nan|inf)\b", (tmp_path / "r.html").read_text(encoding="utf-8"))


@pytest.mark.slow
def test_the_report_is_self_contained_and_needs_no_qt(planted, tmp_path):
    script = "import sys; from tcrowd_desktop.cli import main; sys.exit(main() or 'PySide6' in sys.modules)"
    command = [sys.executable, "-c", script, "report", planted.path, tmp_path / "out.html"]
    subprocess.run(command, check=True, env=os.environ | {"DISPLAY": ""})
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert not re.search(r"<script|<link|src=|href=\"[^#]|url\([^#]|https?://(?!www.w3.org)", page)
    plots = [ElementTree.fromstring(svg) for svg in re.findall(r"<svg.*?</svg>", page, re.DOTALL)]
    assert len(plots) == 14
    assert any(MARKUP in "".join(plot.itertext()) for plot in plots)
    assert "Shares mistakes with w2" in page


@pytest.mark.slow
def test_an_empty_project_has_a_report(tmp_path):
    Project.create(tmp_path / "p.tcrowd").close()
    assert main(["report", str(tmp_path / "p.tcrowd"), str(tmp_path / "r.html")]) == 0
    assert "Nobody is on the team yet." in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_report_never_replaces_the_project_and_names_a_bad_place(project, tmp_path):
    with pytest.raises(InputError, match=r"must end in \.html"):
        project.report(project.path)
    with pytest.raises(InputError, match="cannot be written"):
        project.report(tmp_path / "missing" / "r.html")
    assert len(project.snapshot().workers) == 3
