"""The tabs of the Questions page."""

from functools import partial

import numpy as np

from tcrowd_desktop.analytics import tables
from tcrowd_desktop.analytics.charts import question_charts
from tcrowd_desktop.analytics.charts.chart import Chart, Selection
from tcrowd_desktop.analytics.figures import HiddenGold, Insight
from tcrowd_desktop.analytics.label_quality import ABOUT_LABELS, label_columns, label_quality, tasks_of_label
from tcrowd_desktop.domain.columns import TableColumn
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.gui import first_steps
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import OrEmpty, Text, panel, row, split
from tcrowd_desktop.gui.widgets.insight_page import InsightTab, ItemCard, show_charts
from tcrowd_desktop.gui.widgets.table import TableView


class QuestionsTab(InsightTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table, self.charts = TableView("Questions"), self.cards(2, captioned=False)
        self.lay_out(split(self.table, panel(row(*self.charts)), [260, 320], stacked=True))
        self.table.picked.connect(self.refresh)

    def fill(self) -> None:
        """At once, with the figures that are at hand."""
        self.table.blockSignals(True)
        self.table.show_columns(tables.question_columns(self.session.snapshot, self.current))
        if not self.table.current():
            self.table.select_rows(self.table.source.rows[:1])
        self.table.blockSignals(False)

    def refresh(self) -> None:
        if not (current := self.table.current()):
            return

        def work(insight: Insight, _: Progress) -> list[Chart]:
            return question_charts.of_one(insight, current[0]) if current[0] < len(insight.questions) else []

        self.compute(work, self._show)

    def _show(self, charts: list[Chart]) -> None:
        self.fill()
        self.table.fit_widths()
        if charts:
            show_charts(self.charts, charts)


class LabelsTab(InsightTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = TableView("Precision and recall of each label")
        self.table.setToolTip("Double-click a label to see its tasks.")
        self.content = OrEmpty(self.table)
        self.content.explain("Working it out…")
        self.lay_out(Text(ABOUT_LABELS, "muted", wrap=True), self.content)
        self.table.activated.connect(self._open)
        self.offer_actions(self.table, lambda insight, rows: np.concatenate([tasks_of_label(insight, k) for k in rows]))

    def refresh(self) -> None:
        self.compute(lambda insight, _: label_columns(label_quality(insight)), self._show)

    def _show(self, columns: list[TableColumn]) -> None:
        self.content.explain("" if len(columns[0].values) else "No question has a list of labels.")
        self.table.show_columns(columns)
        self.table.fit_widths()

    def _open(self) -> None:
        if (current := self.table.current()) and (insight := self.current):
            self.choose(Selection(tasks_of_label(insight, current[0])))


class AcrossTab(InsightTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.charts = self.cards(2)
        self.lay_out(split(self.charts[0], self.charts[1], [430, 570]))

    def refresh(self) -> None:
        self.compute(
            lambda insight, _: (question_charts.difficulty(insight), question_charts.error_correlation(insight)),
            partial(show_charts, self.charts),
        )


class ItemsTab(InsightTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table, self.item = TableView("Items, hardest first"), ItemCard(session)
        self.table.setToolTip("Double-click an item to see its tasks.")
        self.table.sort_by(1, descending=True)
        self.content = first_steps.Guided(session, (first_steps.ITEMS,), split(self.table, self.item, [600, 400]))
        self.content.explain("Working it out…")
        self.lay_out(self.content)
        self.table.picked.connect(self._show_item)
        self.offer_actions(self.table, lambda insight, rows: insight.table.tasks.of_items(rows))
        self.table.activated.connect(self._open)

    def refresh(self) -> None:
        self.compute(lambda insight, _: tables.item_columns(insight), self._show)

    def _show(self, columns: list[TableColumn]) -> None:
        self.content.explain("")
        self.table.show_columns(columns)
        self._show_item()

    def _show_item(self) -> None:
        current, insight = self.table.current(), self.current
        self.item.show_key(insight.snapshot.items.keys[current[0]] if current and insight else None)

    def _open(self) -> None:
        if current := self.table.current():
            self.choose(Selection(self.session.snapshot.answers.tasks.of_items(np.array(current[:1]))))


class ConfidenceTab(InsightTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.summary, (self.chart,) = Text("", wrap=True), self.cards(1)
        self.lay_out(self.summary, self.chart)

    def refresh(self) -> None:
        self.compute(
            lambda insight, progress: (insight.hidden_gold(progress), question_charts.calibration(insight, progress)),
            self._show,
        )

    def _show(self, found: tuple[HiddenGold, Chart]) -> None:
        self.summary.setText(found[0].summary)
        self.summary.setVisible(bool(found[0].summary))
        self.chart.show_chart(found[1])
