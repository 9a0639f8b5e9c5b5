"""What the Workers and Questions pages share: tabs that work out their figures only while in view."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from tcrowd_desktop.analytics.charts.chart import Chart, Selection
from tcrowd_desktop.analytics.figures import Insight
from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.gui.jobs import SerialExecutor
from tcrowd_desktop.gui.page import Page
from tcrowd_desktop.gui.selection.menu import offer_actions, offer_chart_actions
from tcrowd_desktop.gui.selection.selected import Selected
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Card, OrEmpty, Part, column
from tcrowd_desktop.gui.widgets.chart import ChartCard, ChartPlot
from tcrowd_desktop.gui.widgets.item_panel import ItemPanel
from tcrowd_desktop.gui.widgets.table import TableView


class ItemCard(Card):
    def __init__(self, session: Session) -> None:
        self.view = ItemPanel(session)
        super().__init__(self.view, heading="Select a row to see its item")
        self.heading.setWordWrap(True)
        self.body.setStretchFactor(self.view, 1)

    def show_key(self, key: str | None) -> None:
        self.heading.setVisible(key is None)
        self.view.clear() if key is None else self.view.show_item(key, heading=f"Item {key}")


class InsightTab(QWidget):
    chosen = Signal(object)  # a `Selection`, in the indices of the session's snapshot

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.executor = session, session.executor()
        self.shown: Insight | None = None
        self._unprepared: list[ChartCard] = []
        self._preparing = QTimer(self, interval=10)
        self._preparing.timeout.connect(self._prepare_a_plot)

    def showEvent(self, event: QShowEvent) -> None:
        self._preparing.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._preparing.stop()

    def _prepare_a_plot(self) -> None:
        """One at a time, while the figures are being worked out."""
        if self._unprepared:
            self._unprepared.pop(0).plot.ensurePolished()
        else:
            self._preparing.stop()

    def lay_out(self, *parts: Part) -> None:
        """The last part takes the spare room."""
        self.setLayout(layout := column(*parts))
        layout.setStretch(len(parts) - 1, 1)
        layout.setContentsMargins(0, 0, 0, 0)

    def cards(self, count: int, captioned: bool = True) -> list[ChartCard]:
        made = [ChartCard(captioned) for _ in range(count)]
        for card in made:
            card.chosen.connect(self.choose)
            card.plot_made.connect(self._offer_chart_actions)
        self._unprepared += made
        return made

    def _offer_chart_actions(self, plot: ChartPlot) -> None:
        offer_chart_actions(plot, self.session, lambda: self.current.snapshot if self.current else None)

    def offer_actions(self, table: TableView, tasks_of: Callable[[Insight, Ints], Ints]) -> None:
        """On a right click. `tasks_of` gives the stored tasks behind some rows."""

        def selected() -> Selected | None:
            insight, rows = self.current, table.selected_rows()
            return Selected(insight.snapshot, tasks_of(insight, rows)) if insight and len(rows) else None

        offer_actions(table, self.session, selected)

    def refresh(self) -> None:
        raise NotImplementedError

    @property
    def current(self) -> Insight | None:
        """What is shown, unless its indices have lost their meaning."""
        return self.shown if self.shown and self.shown.snapshot.epoch == self.session.snapshot.epoch else None

    def choose(self, behind: Selection) -> None:
        if self.current:
            self.chosen.emit(behind)

    def compute(
        self,
        work: Callable[[Insight, Progress], Any],
        then: Callable[[Any], object],
        executor: SerialExecutor | None = None,
    ) -> None:
        """Does nothing until there is an analysis; the page is refreshed when it comes."""
        analysis = self.session.analysis
        if analysis is None or analysis.snapshot.epoch != self.session.snapshot.epoch:
            return
        insight = self.session.project.insight(analysis)

        def done(result: object) -> None:
            if insight.snapshot.epoch == self.session.snapshot.epoch:
                self.shown = insight if executor is None else self.shown
                then(result)

        (executor or self.executor).latest(partial(work, insight), done)


def show_charts(cards: Sequence[ChartCard], charts: Sequence[Chart]) -> None:
    for card, chart in zip(cards, charts, strict=True):
        card.show_chart(chart)


class InsightPage(Page):
    def set_tabs(self, tabs: dict[str, InsightTab], *first_steps: QWidget) -> None:
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName(f"Views of the {self.title.lower()}")
        for title, tab in tabs.items():
            self.tabs.addTab(tab, title)
            tab.chosen.connect(self.follow)
        self.tabs.currentChanged.connect(lambda: self.refresh())
        self.content = OrEmpty(self.tabs, *first_steps)
        self.body.addWidget(self.content, 1)

    def refresh(self) -> None:
        if isinstance(tab := self.tabs.currentWidget(), InsightTab):
            tab.refresh()

    def follow(self, behind: Selection) -> None:
        """Show the rows behind a mark."""
        if len(behind.tasks):
            self.session.show("Tasks", tasks=behind.tasks)
