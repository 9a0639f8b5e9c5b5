"""Three small, live plots: the doubt that is left, and inference as it runs."""

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Card, Text, row
from tcrowd_desktop.gui.widgets.plot import Plot
from tcrowd_desktop.project import learning_curve

_REVEAL_MS = 60
_PLOTS = (
    ("Doubt left", "Wrong estimates grow rarer as answers come in.", "Answers per task", "Wrong (%)"),
    ("Fit to the answers", "It levels off once the estimates are worked out.", "Iteration", "Fit"),
    ("Size of each step", "It falls as the estimates come to rest.", "Iteration", "Change"),
)


class LivePlots(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._executor = session, session.executor()
        self._curve: dict[float, float] = {}
        self._curve_key: object = None
        self.plots: list[Plot] = []
        self._cards = [Card(Text(about, "muted", wrap=True), heading=heading) for heading, about, _, _ in _PLOTS]
        self.setLayout(layout := row())
        layout.setContentsMargins(0, 0, 0, 0)
        for card in self._cards:
            card.body.setSpacing(2)
            layout.addWidget(card, 1)
        self.setMaximumHeight(self.fontMetrics().height() * 17)
        self._builder = QTimer(self, interval=_REVEAL_MS)
        self._builder.timeout.connect(self._add_plot)
        session.stepped.connect(self._draw_steps)

    def show_analysis(self, analysis: Analysis) -> None:
        if len(self.plots) < len(_PLOTS):
            self._builder.start()
        key = analysis.snapshot.model_key, len(analysis.table).bit_length()  # afresh whenever the answers double
        is_new = self._curve_key != key
        if is_new:
            self._curve_key, self._curve = key, {}
        curve = self._curve

        def points(_: object) -> list[tuple[float, float]]:
            earlier = [] if curve else learning_curve.earlier_points(analysis)
            return [*earlier, learning_curve.point(analysis.table, analysis.estimate)]

        def add(found: list[tuple[float, float]]) -> None:
            curve.update(found)
            self._draw_curve()

        self._executor.latest(points, add)
        self._draw_steps()

    def _add_plot(self) -> None:
        """One at a time: making and painting all three at once would stall the window."""
        place = len(self.plots)
        self.plots.append(plot := Plot(*_PLOTS[place][2:]))
        self._cards[place].body.addWidget(plot, 1)
        plot.axes.getAxis("left").setStyle(showValues=not place)  # only the shape of the other two tells anything
        if place:
            plot.count_along("bottom")
        self._draw_steps() if place else self._draw_curve()
        if len(self.plots) == len(_PLOTS):
            self._builder.stop()

    def _draw_curve(self) -> None:
        for plot in self.plots[:1]:
            x = sorted(self._curve)
            plot.clear()
            plot.line(x, [100 * self._curve[at] for at in x])
            plot.axes.setYRange(0, max(100 * max(self._curve.values(), default=0), 1))

    def _draw_steps(self) -> None:
        if not self.isVisible():
            return
        steps = self._session.steps
        lines = np.array([step.objective for step in steps]), np.log10([max(step.change, 1e-9) for step in steps])
        for plot, line, series in zip(self.plots[1:], lines, (2, 1), strict=False):
            plot.clear()
            plot.line(np.arange(1, len(steps) + 1), line, series)
