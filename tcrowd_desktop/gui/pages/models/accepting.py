"""Spot-checking the confident predictions of unanswered items, and accepting them."""

import numpy as np
from PySide6.QtWidgets import QWidget

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.domain.questions import whole_questions
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.unconfirmed import Task, Unconfirmed
from tcrowd_desktop.gui.widgets.basics import Card, OrEmpty, Text, button, choice, column, panel, row, stretched
from tcrowd_desktop.gui.widgets.item_panel import ItemPanel
from tcrowd_desktop.gui.widgets.name_picker import NamePicker
from tcrowd_desktop.project.verbs.accepting import USUAL_CONFIDENCE, Offer

_CONFIDENCES = {share: f"At least {share:.0%} sure" for share in (0.7, 0.8, USUAL_CONFIDENCE, 0.95, 0.98)}
_DRAWN_AHEAD = 30
_ABOUT = (
    "Accepted items are not handed out, and are exported with the source “predicted”. A later answer overrides them. "
    "Each further spot check below narrows the interval."
)


class AcceptTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._executor, self._checked = session, session.executor(), Unconfirmed(session)
        self._drawn: list[Task] = []
        self.task: Task | None = None
        self.question, self.confidence = NamePicker("Question"), choice("Least confidence", _CONFIDENCES)
        self.confidence.setCurrentIndex(self.confidence.findData(USUAL_CONFIDENCE))
        self.verdict = Text("", "lead", wrap=True)
        self.accept, self.withdraw = button("Accept", self._accept, primary=True), button("", self._withdraw)
        self.panel = ItemPanel(session, "Save", quick=True)
        self.cannot_tell = button("&Cannot tell", self._pass, tooltip="It is left out of the measurement. Alt+C")
        footer = row(None, self.cannot_tell)
        self.checking = OrEmpty(panel(stretched(column(self.panel, footer), 0)))
        choices = row(Text("Predictions for"), self.question, self.confidence, None, self.withdraw, self.accept)
        card = Card(choices, self.verdict, Text(_ABOUT, "muted", wrap=True))
        self.setLayout(stretched(column(card, self.checking), 1))
        self.accept.setEnabled(False)
        self.withdraw.hide()
        for picker in (self.question, self.confidence):
            picker.activated.connect(self.refresh)
        self.panel.chosen.connect(self._save)

    def refresh(self) -> None:
        analysis = self._session.analysis
        self.question.offer(whole.name for whole, _ in whole_questions(analysis.table.questions if analysis else ()))
        question, confidence = self.question.currentText(), self.confidence.currentData()
        if analysis and question:
            self._executor.latest(
                lambda _: Offer.of(analysis, question, confidence), lambda offer: self._adopt(analysis, offer)
            )
        else:
            self.checking.explain("There are no predictions yet.")

    def _adopt(self, analysis: Analysis, offer: Offer) -> None:
        table, can_change = analysis.table, not self._session.project.read_only_reason
        first = analysis.snapshot.whole_question(offer.question)[1][0]
        accepted = int(np.count_nonzero(table.predicted[table.tasks.of_question(first)]))
        self.verdict.setText(
            offer.text if len(offer) or not accepted else f"{counted(accepted, 'prediction')} accepted."
        )
        self.accept.setText(f"Accept {counted(len(offer), 'prediction')}" if len(offer) else "Accept")
        self.accept.setEnabled(can_change and len(offer) > 0 and not offer.checks_needed)
        self.withdraw.setText(f"Take back {accepted:,} accepted")
        self.withdraw.setVisible(can_change and accepted > 0)
        self.cannot_tell.setEnabled(can_change)
        self._drawn = [(item, offer.question) for item in analysis.names.tasks(offer.tasks[:_DRAWN_AHEAD, 0])["item"]]
        self._checked.undone(self._drawn, analysis.snapshot.revision)
        self._show(self.task if self.task in self._drawn else self._next())

    def _next(self) -> Task | None:
        return next((task for task in self._drawn if task not in self._checked), None)

    def _show(self, task: Task | None) -> None:
        self.task = task
        if task:
            self.panel.show_item(*task, blind=True, heading=f"{task[0]}: what is the true {task[1]}?")
        else:
            self.panel.clear()
        self.checking.explain("" if task else "Drawing more tasks…" if self._drawn else "There is nothing to check.")

    def _pass(self) -> None:
        if self.task and self.panel.is_current:
            self._save(*self.task, None)
            self.panel.setFocus()

    def _save(self, item: str, question: str, value: object) -> None:
        task, project = (item, question), self._session.project
        self._checked.save(task, lambda _: project.spot_check(item, question, value), lambda: self._show(task))
        self._show(self._next())

    def _accept(self) -> None:
        chosen = self.question.currentText(), self.confidence.currentData()
        self._session.act(lambda _: self._session.project.accept_predictions(*chosen))

    def _withdraw(self) -> None:
        question = self.question.currentText()
        self._session.act(lambda _: self._session.project.withdraw_predictions(question))
