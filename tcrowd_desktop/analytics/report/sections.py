"""What goes into the report."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics import tables
from tcrowd_desktop.analytics.charts import question_charts, team_charts
from tcrowd_desktop.analytics.charts.chart import Chart, Selection
from tcrowd_desktop.analytics.figures import Insight
from tcrowd_desktop.analytics.label_quality import ABOUT_LABELS, label_columns, label_quality
from tcrowd_desktop.analytics.report.page import Headline, ReportTable, Section, render
from tcrowd_desktop.analytics.report.summary import finished_tasks, summary
from tcrowd_desktop.analytics.stats import ENOUGH, largest, ratio
from tcrowd_desktop.analytics.win_rates import ABOUT, MOST_SHOWN, WinRates
from tcrowd_desktop.domain.columns import percent
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.inference.methods import method_named

_DETAILED_QUESTIONS = 6
_HARDEST_ITEMS = 10
_MOST_LABELS = 200

LearningCurve = Sequence[tuple[float, float]]  # answers per task, and the mean chance of a wrong result


def report_html(
    title: str,
    insight: Insight,
    status: Mapping[str, float],
    curve: LearningCurve,
    wins: Sequence[WinRates],
    progress: Progress,
) -> str:
    from tcrowd_desktop.analytics.charts.drawing import svg

    def draw(chart: Chart) -> str:
        progress.update("Drawing the report's charts")
        return svg(chart)

    progress.update("Writing the report")
    labels = label_quality(insight)
    sections = [_progress(insight, status, curve), _quality(insight, labels, progress), _workers(insight, progress)]
    return render(
        "report.html",
        title=title,
        method=method_named(insight.snapshot.settings.method).title,
        summary=summary(insight, status, labels),
        sections=[*sections[:2], *_wins(wins), sections[2], _questions(insight)],
        draw=draw,
    )


def _progress(insight: Insight, found: Mapping[str, float], curve: LearningCurve) -> Section:
    status, answers = {name: int(value) for name, value in found.items()}, insight.workers["n_answers"]
    n_items, finished = insight.table.n_items, int(finished_tasks(insight).all(axis=1).sum())
    needed = f"likely {status['answers_needed_low']:,} to {status['answers_needed_high']:,}"
    headlines = [
        Headline("Finished items", f"{finished:,}", f"of {n_items:,}, with {counted(len(insight.whole), 'question')}"),
        Headline("Answers", f"{answers.sum():,}", f"from {counted(int(np.count_nonzero(answers)), 'worker')}"),
        Headline("Answers still needed", f"{status['answers_needed']:,}", needed),
    ]
    if status["open_tasks"]:
        headlines.append(Headline("Handed out", f"{status['open_tasks']:,}", "tasks that wait for an answer"))
    if status["review_tasks"]:
        headlines.append(
            Headline("To review", f"{status['review_tasks']:,}", "tasks that more answers will not settle")
        )
    if spent := found.get("money_spent"):
        headlines.append(Headline("Cost so far", f"{spent:,.2f}", "open hand-outs included"))
    return Section("Progress", headlines, [_uncertainty(curve), _settled(insight)])


def _uncertainty(curve: LearningCurve) -> Chart:
    x, doubt = np.array(curve).reshape(-1, 2).T
    return Chart(
        title="Remaining uncertainty",
        caption="The mean chance that a result is wrong, as the answers came in.",
        x_title="Answers per task",
        y_title="Chance of a wrong result (%)",
        why_empty="There are no answers yet.",
        x=x,
        values=100 * doubt,
        joined=True,
    )


def _settled(insight: Insight) -> Chart:
    shown = team_charts.busiest_questions(insight)
    applies = insight.whole.per_item(insight.analysis.estimate.applies, np.logical_or)[:, shown]
    settled = finished_tasks(insight)[:, shown] & applies
    return Chart(
        title="Settled, by question",
        caption="Of the tasks that apply, those that are sure enough to need no more answers.",
        x_title="Settled (%)",
        y_title="Question",
        why_empty="There are no answers yet.",
        behind=lambda k: Selection(insight.whole.tasks(np.flatnonzero(settled[:, k]), shown[k])),
        rows=insight.whole.names[shown].tolist(),
        values=100 * np.nan_to_num(ratio(settled.sum(axis=0), applies.sum(axis=0))),
    )


def _quality(insight: Insight, labels: pd.DataFrame, progress: Progress) -> Section:
    confidence, gold = insight.confidence[~np.isnan(insight.confidence)], insight.hidden_gold(progress)
    headlines = []
    if len(confidence):
        wrong = f"the model expects {(1 - confidence).sum():,.0f} wrong of {counted(len(confidence), 'result')}"
        headlines.append(Headline("Stated confidence", percent(float(confidence.mean())), f"{wrong} from answers"))
    if len(gold.tasks) >= ENOUGH:
        detail = f"of {len(gold.tasks):,} gold tasks, which are no random sample"
        headlines.append(Headline("Results that match hidden gold", percent(float(gold.right.mean())), detail))
    questions = tables.question_columns(insight.snapshot, insight)
    shown = np.sort(largest(labels["n_results"].to_numpy() + 1, _MOST_LABELS))
    remark = f" These are the {len(shown)} commonest labels." * (len(shown) < len(labels))
    listings = [ReportTable("Questions", questions, np.arange(len(insight.whole)), "There are no questions yet.")]
    if len(labels):
        listings.append(ReportTable("Labels", label_columns(labels), shown, "", ABOUT_LABELS + remark))
    return Section("Quality", headlines, [question_charts.calibration(insight, progress)], listings)


def _wins(wins: Sequence[WinRates]) -> list[Section]:
    """A hidden field with many values, such as an id or a note, makes no useful groups."""
    wins = [rates for rates in wins if len(rates.frame) <= MOST_SHOWN]
    listings = [
        ReportTable(r.title, r.columns(), np.arange(len(r.frame)), "There are no results yet.", ABOUT) for r in wins
    ]
    return [Section("Comparisons", [], [rates.chart() for rates in wins], listings)] * bool(wins)


def _workers(insight: Insight, progress: Progress) -> Section:
    columns = tables.worker_columns(insight.snapshot, insight)
    charts = [team_charts.ranking, team_charts.against_speed, team_charts.errors, team_charts.agreement]
    flags = np.arange(len(insight.diagnostics.flags))
    about = "A reference is the gold, decision or spot check of a task, or else what the other answers point to."
    listings = [
        ReportTable("The team", columns, np.argsort(-columns[1].values, kind="stable"), "Nobody is on the team yet."),
        ReportTable("Flags", tables.flag_columns(insight), flags, "Nobody is flagged.", about),
    ]
    drawn = [*(chart(insight) for chart in charts), team_charts.against_gold(insight, progress)]
    return Section("Workers", [], drawn, listings)


def _questions(insight: Insight) -> Section:
    charts = [question_charts.difficulty(insight), question_charts.error_correlation(insight)]
    for w in largest(np.nan_to_num(insight.questions["disagreement"].to_numpy() + 1), _DETAILED_QUESTIONS).tolist():
        charts += question_charts.of_one(insight, w)
    hardest = largest(np.nan_to_num(insight.items["difficulty"].to_numpy()), _HARDEST_ITEMS)
    listing = ReportTable("Hardest items", tables.item_columns(insight), hardest, "No answers differ yet.")
    return Section("Questions and items", [], charts, [listing])
