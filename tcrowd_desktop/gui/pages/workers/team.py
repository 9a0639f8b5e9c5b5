"""The tabs on the whole team."""

from functools import partial

from tcrowd_desktop.analytics import tables
from tcrowd_desktop.analytics.charts import team_charts
from tcrowd_desktop.analytics.charts.chart import Chart
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Text, column, panel, row, split
from tcrowd_desktop.gui.widgets.insight_page import InsightTab, show_charts
from tcrowd_desktop.gui.widgets.table import TableView


class TeamTab(InsightTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table, self._gold_executor = TableView("Workers"), session.executor()
        self.table.sort_by(1, descending=True)
        self.table.setToolTip("Double-click a worker for the details, or a flag for its evidence.")
        self.ranking, self.gold, self.speed = self.cards(3, captioned=False)
        self._filled_from = session.snapshot
        key = Text("Orange diamonds are flagged workers. Click a mark to select its worker.", "muted")
        plots = column(row(self.ranking, self.gold, self.speed), key)
        self.lay_out(split(self.table, panel(plots), [295, 295], stacked=True))

    @property
    def chosen_name(self) -> str | None:
        current = self.table.current()
        return self._filled_from.worker_names[current[0]] if current else None

    def fill(self) -> None:
        """At once, with the figures that are at hand. The selection follows its worker when indices shift."""
        snapshot, name = self.session.snapshot, self.chosen_name
        shifted = snapshot.epoch != self._filled_from.epoch
        if shifted:
            self.table.selectionModel().clear()
        self._filled_from = snapshot
        self.table.show_columns(tables.worker_columns(snapshot, self.current))
        if shifted and name is not None and name in snapshot.worker_names:
            self.table.select_rows([snapshot.worker_index(name)])

    def refresh(self) -> None:
        self.compute(lambda insight, _: (team_charts.ranking(insight), team_charts.against_speed(insight)), self._show)

    def _show(self, charts: tuple[Chart, Chart]) -> None:
        self.fill()
        self.table.fit_widths()
        show_charts([self.ranking, self.speed], charts)
        self.compute(team_charts.against_gold, self.gold.show_chart, self._gold_executor)


class CompareTab(InsightTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.errors, self.agreement = self.cards(2)
        self.lay_out(split(self.errors, self.agreement, [450, 550]))

    def refresh(self) -> None:
        self.compute(
            lambda insight, _: (team_charts.errors(insight), team_charts.agreement(insight)),
            partial(show_charts, [self.errors, self.agreement]),
        )
