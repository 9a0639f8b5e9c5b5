"""Racing hand-out policies, to see what an accuracy will cost."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QProgressBar

from tcrowd_desktop.domain.columns import TableColumn
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.gui.jobs import Job
from tcrowd_desktop.gui.page import Page
from tcrowd_desktop.gui.pages.simulation.setup import Request, Setup
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import OrEmpty, Text, button, column, panel, row, scrolling, tip
from tcrowd_desktop.gui.widgets.charts import Charts
from tcrowd_desktop.gui.widgets.table import TableView
from tcrowd_desktop.project.simulating import Subject, costs, verdict
from tcrowd_desktop.simulation.cores import cores
from tcrowd_desktop.simulation.race import Standings, race

_INVITATION = "How many answers will your target accuracy cost? Choose what to simulate on the left, and press Run."


class SimulationPage(Page):
    title, icon = "Simulation", "mdi6.chart-bell-curve-cumulative"
    _round_done = Signal(object, object, float)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._executor = session.executor()
        self.shown: tuple[Subject, Standings] | None = None
        self.setup = Setup(session)
        self.target = QDoubleSpinBox(minimum=10, maximum=100, value=95, decimals=1, suffix="%")
        self.target.setAccessibleName("Target accuracy")
        self.target.setToolTip(tip("The share of tasks with the right label, or a number within its tolerance."))
        self.run = button("Run", self._run_or_stop, primary=True)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setMaximumWidth(160)
        self.bar.hide()
        self.bar.setAccessibleName("Progress of the simulation")
        self.header.addLayout(row(self.bar, Text("Target accuracy"), self.target, self.run))

        self.verdict, self.caveat = Text("", "content", wrap=True), Text("", "muted", wrap=True)
        self.charts, self.costs = Charts(), TableView("Cost of the target accuracy")
        self.charts.setToolTip(tip("Lines are means. A band holds the middle 80% of the repeats."))
        results = column(self.verdict, self.caveat)
        results.addWidget(self.charts, 1)
        results.addWidget(self.costs)
        self.content = OrEmpty(panel(results))
        self.content.explain(_INVITATION)
        side = scrolling(self.setup)
        side.setFixedWidth(self.setup.sizeHint().width() + side.verticalScrollBar().sizeHint().width())
        self.body.addLayout(row(side, self.content), 1)

        self._redraw = QTimer(self, singleShot=True)  # rounds that arrive together are drawn once
        self._redraw.timeout.connect(self._draw)
        self._round_done.connect(self._adopt, Qt.ConnectionType.QueuedConnection)
        self._executor.busy_changed.connect(self._show_state)
        self.target.valueChanged.connect(self._show_costs)

    def refresh(self) -> None:
        self.setup.refresh()

    def _run_or_stop(self) -> None:
        if self._executor.current:
            self._executor.cancel()
            return
        self.shown = None
        self.bar.setValue(0)
        self.content.explain("Starting the simulation…")
        self._executor.submit(Job(partial(self._simulate, self.setup.request())))

    def _simulate(self, request: Request, progress: Progress) -> None:
        subject, rules = request()
        with cores() as spread:
            for standings in race(subject.source, rules, spread, progress):
                self._round_done.emit(subject, standings, progress.fraction)

    def _adopt(self, subject: Subject, standings: Standings, fraction: float) -> None:
        self.shown = subject, standings
        self.bar.setValue(round(100 * fraction))
        self._redraw.start()

    def _draw(self) -> None:
        if self.shown:
            subject, standings = self.shown
            self.content.explain("")
            self.caveat.setText(subject.caveat)
            self.charts.show_charts([standings.chart(measure) for measure in ("error_rate", "mnad")])
            self._show_costs()

    def _show_state(self, running: bool) -> None:
        self.run.setText("Stop" if running else "Run")
        self.bar.setVisible(running)
        self.setup.setEnabled(not running)
        if not running and self.shown is None:
            self.content.explain(_INVITATION)

    def _show_costs(self) -> None:
        if self.shown is None:
            return
        accuracy = self.target.value() / 100
        table = {name: values.to_numpy() for name, values in costs(*self.shown, accuracy).items()}
        self.verdict.setText(verdict(*self.shown, accuracy))

        def span(k: int) -> str:
            low, high = table["low"][k], table["high"][k]
            return (
                "not reached"
                if np.isnan(low)
                else f"{low:,.0f} " + ("or more" if np.isnan(high) else f"to {high:,.0f}")
            )

        self.costs.show_columns(
            [
                TableColumn("Policy + method", table["entrant"]),
                TableColumn("Answers", table["answers"], "{:,.0f}".format, "What the target costs, on all tasks."),
                TableColumn("Per task", table["answers_per_task"], "{:.1f}".format),
                TableColumn("Range", table["low"], tooltip="In the middle 80% of the repeats.", text=span),
                TableColumn(
                    "At the end", table["final_accuracy"], "{:.1%}".format, "The accuracy after the last round."
                ),
            ]
        )
        lines = min(len(table["entrant"]), 5) * self.costs.verticalHeader().defaultSectionSize()
        self.costs.setFixedHeight(self.costs.horizontalHeader().height() + lines + 4)


PAGE = SimulationPage
