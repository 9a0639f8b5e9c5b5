"""Figures about the team and the questions, and the report."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics import label_quality as labels
from tcrowd_desktop.analytics.diagnostics import Diagnostics
from tcrowd_desktop.analytics.figures import Insight
from tcrowd_desktop.analytics.flags.screen import Shown
from tcrowd_desktop.analytics.report.sections import report_html
from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.team import Role
from tcrowd_desktop.exchange.writing import replacing
from tcrowd_desktop.project import learning_curve
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.project.verbs import field_comparisons
from tcrowd_desktop.project.verbs.status import status_of
from tcrowd_desktop.store import marks

_MOST_GROUPINGS = 6  # of win rates in the report


def current_insight(services: Services, analysis: Analysis | None = None) -> Insight:
    """What has been worked out for the same estimate is kept."""
    analysis, last = analysis or services.fits.infer(), services.fits.insight
    if last and last.analysis.snapshot is analysis.snapshot and last.analysis.estimate is analysis.estimate:
        return last
    snapshot = analysis.snapshot
    is_model = np.array([worker.role is Role.MODEL for worker in snapshot.workers], bool)
    if last and last.diagnostics.estimate is analysis.estimate and np.array_equal(last.diagnostics.is_model, is_model):
        diagnostics = last.diagnostics
    else:
        answers = (snapshot.counted, snapshot.time, snapshot.seconds)
        diagnostics = Diagnostics(snapshot.answers, analysis.estimate, *answers, is_model, snapshot.settings.method)
        diagnostics.shown, diagnostics.made_known = partial(_shown, services, snapshot), snapshot.made_known
        if last and last.snapshot.model_key == snapshot.model_key and _same_known(last.snapshot, snapshot):
            diagnostics.held_out_start = last.diagnostics.held_out_start
    services.fits.insight = insight = Insight(analysis, diagnostics)
    return insight


def _shown(services: Services, snapshot: Snapshot) -> Shown:
    with services.file.read() as tx:
        suggested, accepted = (
            np.flatnonzero(np.isin(snapshot.answer_ids, ids)) for ids in marks.suggested_answers(tx.db)
        )
    return Shown(field_comparisons.shown_choices(services, snapshot), suggested, accepted)


def list_workers(services: Services) -> pd.DataFrame:
    """One line per worker; docs/quality.md explains the columns."""
    return current_insight(services).workers.copy()


def label_quality(services: Services) -> pd.DataFrame:
    """Precision and recall, one line per label; docs/quality.md explains the columns."""
    return labels.label_quality(current_insight(services))


def report(services: Services, path: str | Path, progress: Progress | None = None, *, names: bool = True) -> None:
    """One self-contained HTML file. Without `names`, the workers are numbered."""
    path, progress = html_path(path), progress or Progress()
    analysis = services.fits.infer(progress)
    insight = current_insight(services, analysis)
    now = [learning_curve.point(analysis.table, analysis.estimate)] if len(analysis.table) else []
    curve, title = [*learning_curve.earlier_points(analysis), *now], services.file.path.stem
    wins = [
        field_comparisons.find_win_rates(services, analysis, question, by)
        for question, ways in field_comparisons.comparisons(services).items()
        for by in [(), *list(ways.values())[:_MOST_GROUPINGS]]
    ]
    insight = insight if names else insight.without_names()
    write_page(path, report_html(title, insight, status_of(analysis), curve, wins, progress))


def html_path(given: str | Path) -> Path:
    if Path(given).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{Path(given).name} must end in .html.")
    return Path(given)


def write_page(path: Path, page: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="replace")


def _same_known(one: Snapshot, other: Snapshot) -> bool:
    """A decision that has become gold since must not linger in a fit that is meant to be blind to it."""
    return all(np.array_equal(*(getattr(s.answers.known, name) for s in (one, other))) for name in ("task", "is_gold"))
