"""Figures, flags and the report on generated tickets, which have text, spans, ticks and a conditional amount."""

import re

import numpy as np
import pytest

from tcrowd_desktop.analytics.charts import question_charts, worker_charts
from tests.planted import ticket_project


@pytest.fixture(scope="module")
def tickets(tmp_path_factory):
    with ticket_project(tmp_path_factory.mktemp("tickets") / "t.tcrowd", 200) as project:
        yield project


@pytest.mark.slow
def test_every_kind_has_agreement_and_charts(tickets):
    insight = tickets.insight()
    assert insight.questions["question"].tolist() == ["intent", "amount", "flags", "details", "address"]
    assert insight.questions["alpha"].between(0.4, 0.99).all()
    careless = insight.snapshot.worker_index("Simulated careless")
    for w in range(5):
        rows = worker_charts.compared_answers(insight, careless, w)
        for chart in (*question_charts.of_one(insight, w), worker_charts.answers(insight, rows, w)):
            mark = int(np.nanargmax(chart.values))
            assert len(chart.behind(mark).tasks) and "nan" not in chart.note(mark), chart.title


@pytest.mark.slow
def test_a_worker_who_misses_spans_is_told_so(tickets):
    flags = tickets.workers().set_index("worker")["flags"]
    assert "misses spans" in flags["Simulated careless"]
    assert not flags[["Simulated expert", "Simulated careful", "Simulated steady"]].any()
    sheet = tickets.coaching_sheet("Simulated careless")
    assert "On 'details' you missed" in sheet.habit
    mistake = next(each for each in sheet.mistakes if each.question == "details" and "'" in each.right)
    assert mistake.right.split("'")[1] in tickets.item(mistake.item).fields["text"]


@pytest.mark.slow
def test_agreed_documents_can_become_gold_and_the_report_shows_every_question(tickets, tmp_path):
    agreed = tickets.pilot_result(tickets.snapshot().items.keys[:20]).agreed
    assert agreed["question"].nunique() == 5
    for line in agreed.itertuples():
        tickets.set_gold(line.item, line.question, line.value)
    assert tickets.workers()["gold_accuracy"].min() == 1
    tickets.report(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "Answers furthest apart: details" in page and not re.search(r"\b(nan|inf)\b|e\+101", page)
