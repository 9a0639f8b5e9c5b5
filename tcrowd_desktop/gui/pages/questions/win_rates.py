"""Win rates of the questions that compare fields."""

from PySide6.QtWidgets import QComboBox

from tcrowd_desktop.analytics.charts.chart import Chart, Selection
from tcrowd_desktop.analytics.figures import Insight
from tcrowd_desktop.analytics.win_rates import WinRates
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import OrEmpty, Text, row, split
from tcrowd_desktop.gui.widgets.insight_page import InsightTab
from tcrowd_desktop.gui.widgets.table import TableView

_ITSELF = "The compared fields"
_NONE = "No question compares two fields that the items have."


class WinRatesTab(InsightTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.question, self.by, self.table, (self.chart,) = (
            QComboBox(),
            QComboBox(),
            TableView("Win rates"),
            self.cards(1),
        )
        for box, name in ((self.question, "Question"), (self.by, "Win rates by")):
            box.setAccessibleName(name)
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.activated.connect(lambda: self.refresh())
        self.by.setToolTip("The fields that are hidden from workers.")
        self.content = OrEmpty(split(self.table, self.chart, [500, 500]))
        self._rates: WinRates | None = None
        self.lay_out(row(self.question, Text("by"), self.by, None), self.content)
        self.table.activated.connect(self._open)

    def refresh(self) -> None:
        project, question, by = self.session.project, self.question.currentText(), self.by.currentText()

        def work(insight: Insight, _: Progress) -> tuple[list[list[str]], list[str], WinRates, Chart] | None:
            if not (found := project.comparisons()):
                return None
            asked = question if question in found else next(iter(found))
            ways = found[asked] | {_ITSELF: ()}
            way = by if by in ways else next(name for name, fields in ways.items() if len(fields) != 1)
            rates = project.find_win_rates(insight.analysis, asked, ways[way])
            return [list(found), list(ways)], [asked, way], rates, rates.chart()

        self.compute(work, self._show)

    def _show(self, found: tuple[list[list[str]], list[str], WinRates, Chart] | None) -> None:
        self.content.explain("" if found else _NONE)
        if found:
            offered, chosen, self._rates, chart = found
            for box, names, name in zip((self.question, self.by), offered, chosen, strict=True):
                box.clear()
                box.addItems(names)
                box.setCurrentText(name)
            self.table.show_columns(self._rates.columns())
            self.table.fit_widths()
            self.chart.show_chart(chart)

    def _open(self) -> None:
        if self._rates and (current := self.table.current()):
            self.choose(Selection(self._rates.tasks(current[0])))
