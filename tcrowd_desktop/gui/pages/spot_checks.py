"""Spot checks: the operator labels tasks drawn at random, blind, and so measures each question's accuracy."""

import math
from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.domain.accuracy import Accuracy
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.gui import first_steps, theme
from tcrowd_desktop.gui.accuracy import ROUGH_MARGIN, accuracy_text, checks_wanted
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.task_page import TaskPage
from tcrowd_desktop.gui.unconfirmed import Task, Unconfirmed
from tcrowd_desktop.gui.widgets.basics import (
    Card,
    OrEmpty,
    Text,
    button,
    choice,
    clear,
    column,
    panel,
    row,
    scrolling,
    split,
    stretched,
)
from tcrowd_desktop.gui.widgets.item_panel import ItemPanel
from tcrowd_desktop.gui.widgets.name_picker import OptionalPicker
from tcrowd_desktop.project.verbs.spot_checks import next_checks

_MARGINS = {margin: f"Within {round(100 * margin)} points" for margin in (ROUGH_MARGIN, 0.05, 0.03, 0.02)}
_DRAWN_AHEAD = 30  # per question
_MOST_CARDS = 30
_ABOUT = (
    "A mistake that all workers share cannot be seen in their answers. So give the true value of tasks that are drawn "
    "at random, without seeing anybody's answer."
)


class _Interval(QWidget):
    """The accuracy as a dot, and its interval as a band, on a line from 0 to 100%."""

    def __init__(self) -> None:
        super().__init__()
        self.accuracy = Accuracy()
        self.setFixedHeight(12)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, width, found = theme.colours(), self.width() - 10, self.accuracy
        shapes = [(QColor(colours.line), QRectF(5, 4, width, 4))]
        if found.n_checks and not math.isnan(found.value):
            band = QRectF(5 + width * found.low, 2, width * (found.high - found.low), 8)
            shapes += [
                (theme.tint(colours.accent, 0.4), band),
                (QColor(colours.accent), QRectF(width * found.value, 1, 10, 10)),
            ]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for colour, shape in shapes:
                painter.setBrush(colour)
                painter.drawRoundedRect(shape, shape.height() / 2, shape.height() / 2)


class _AccuracyCard(Card):
    def __init__(self, question: str) -> None:
        self.verdict, self.interval, self.more = Text("", "lead", wrap=True), _Interval(), Text("", "muted", wrap=True)
        super().__init__(self.verdict, self.interval, self.more, heading=question)
        self.heading.setWordWrap(True)
        self.body.setSpacing(2)

    def show_accuracy(self, accuracy: Accuracy, more: int) -> None:
        self.verdict.setText(accuracy_text(accuracy))
        self.interval.accuracy = accuracy
        self.interval.update()
        rest = f"about {more:,} more to go" if more else "no more are needed" if accuracy.n_tasks else "no answers yet"
        self.more.setText(f"{counted(accuracy.n_checks, 'check')}; {rest}")


def _draw(analysis: Analysis, question: str | None, margin: float) -> tuple[Analysis, dict[str, int], list[Task]]:
    """The checks that each question still needs, and the next tasks of those that need any."""
    wanted, drawn = checks_wanted(analysis, margin), next_checks(analysis, _DRAWN_AHEAD, question)
    return analysis, wanted, [(item, name) for item, name in drawn.itertuples(index=False) if wanted[name]]


class SpotChecksPage(TaskPage):
    title, icon = "Spot checks", "mdi6.check-decagram-outline"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._executor, self._checked = session.executor(), Unconfirmed(session)
        self._drawn: list[Task] = []
        self._done: list[Task] = []  # since the page was opened, for Back
        self._revisiting: int | None = None  # a place in `_done`
        self.cards: dict[str, _AccuracyCard] = {}
        self.question, self.margin = OptionalPicker("All questions"), choice("Wanted margin", _MARGINS)
        for part in (Text("Measure"), self.question, self.margin):
            self.header.addWidget(part)

        self.panel = ItemPanel(session, "Save", quick=True)
        self.back = button("Back", self._back, tooltip="Give the last task's value again. Alt+Left")
        self.cannot_tell = button("&Cannot tell", self._pass, tooltip="It is left out of the measurement. Alt+C")
        self.back.setShortcut("Alt+Left")
        footer = row(None, self.back, self.cannot_tell)
        self.narrower = button("Measure more closely", self._narrow)
        onward = button("See what is left", lambda: session.show("Overview"), True)
        self.checking = OrEmpty(panel(stretched(column(self.panel, footer), 0)), self.narrower, onward)
        self._cards = column()
        splitter = split(self.checking, scrolling(panel(column(self._cards, None))), [76, 24])
        whole = stretched(column(Text(_ABOUT, "muted", wrap=True), splitter), 1)
        self.content = first_steps.Guided(session, first_steps.ALL, panel(whole))
        self.body.addWidget(self.content, 1)

        self.question.activated.connect(self._start_over)
        self.margin.activated.connect(self._start_over)
        self.panel.chosen.connect(self._save)
        self.send_keys_to(self.panel)

    def refresh(self) -> None:
        if (analysis := self.session.analysis) is None:
            self.content.explain("Working out the estimates…")
            return
        self.question.offer(map(str, analysis.accuracies))
        wanted = (analysis, self.question.name(), self.margin.currentData())
        self._executor.latest(lambda _: _draw(*wanted), lambda found: self._adopt(*found))

    def select(self, question: str = "", **_: Any) -> None:
        self.question.choose(question)
        self._start_over()

    def _start_over(self) -> None:
        self._revisiting = None
        self.refresh()

    def _narrow(self) -> None:
        self.margin.setCurrentIndex(self.margin.currentIndex() + 1)
        self._start_over()

    def _adopt(self, analysis: Analysis, wanted: dict[str, int], drawn: list[Task]) -> None:
        self.content.explain("")
        self._show_accuracies(analysis, wanted)
        self._drawn = drawn
        undone = self._checked.undone(drawn, analysis.snapshot.revision)
        known = analysis.accuracies.keys()
        if undone or any(q not in known or item not in analysis.snapshot.items.index for item, q in self._done):
            self._done = [
                t for t in self._done if t not in undone and t[1] in known and t[0] in analysis.snapshot.items.index
            ]
            self._revisiting, self.task = None, None
        if self._revisiting is None:
            self._show(self.task if self.task in drawn else self._next())

    def _show_accuracies(self, analysis: Analysis, wanted: dict[str, int]) -> None:
        names = [str(name) for name in analysis.accuracies if self.question.name() in (None, name)][:_MOST_CARDS]
        if names != list(self.cards):
            clear(self._cards)
            self.cards = {name: _AccuracyCard(name) for name in names}
            for card in self.cards.values():
                self._cards.addWidget(card)
        for name, card in self.cards.items():
            card.show_accuracy(analysis.accuracies[name], wanted[name])

    def _next(self) -> Task | None:
        return next((task for task in self._drawn if task not in self._checked), None)

    def _show(self, task: Task | None) -> None:
        self.task = task
        can_change = not self.session.project.read_only_reason
        self.back.setEnabled(can_change and bool(self._done) and self._revisiting != 0)
        self.cannot_tell.setEnabled(can_change)
        self.narrower.setVisible(not self._drawn and self.margin.currentIndex() < self.margin.count() - 1)
        if task:
            again = " again" * (self._revisiting is not None)
            self.panel.show_item(*task, blind=True, heading=f"{task[0]}: answer {quoted(task[1])} yourself{again}")
            self.checking.explain("")
        else:
            self.panel.clear()
            finished = "No more spot checks are needed for this margin, or none can be drawn."
            self.checking.explain("Drawing more tasks…" if self._drawn else finished)

    def _pass(self) -> None:
        if self.task and self.panel.is_current:
            self._save(*self.task, None)
            self.take_focus()

    def _back(self) -> None:
        self._revisiting = (len(self._done) if self._revisiting is None else self._revisiting) - 1
        self._show(self._done[self._revisiting])
        self.take_focus()

    def _save(self, item: str, question: str, value: object) -> None:
        task, project = (item, question), self.session.project
        self._checked.save(task, lambda _: project.spot_check(item, question, value), lambda: self._show(task))
        if task not in self._done:
            self._done.append(task)
        following = self._done.index(task) + 1
        self._revisiting = following if following < len(self._done) else None
        self._show(self._next() if self._revisiting is None else self._done[following])


PAGE = SpotChecksPage
