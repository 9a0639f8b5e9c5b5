"""When tasks stop, and what the project may spend."""

import math
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFormLayout,
    QHeaderView,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from tcrowd_desktop.assignment.budget import spent
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Storage
from tcrowd_desktop.domain.questions import whole_questions
from tcrowd_desktop.domain.values import to_number
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.gui.dialogs.action import ActionDialog
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Card, Text, button, row, tip

_RULE = {
    "target": ("Target (%)", "A task is settled once its estimate is this likely to be right."),
    "tolerance": ("Tolerance", "How far off a number may be and still be right. Empty: it follows the answers."),
    "min_answers": ("Least answers", "No task is settled with fewer."),
    "max_answers": ("Most answers", "A task that has this many and is not settled goes to review."),
}
_SETTINGS = {
    "budget_answers": ("Budget in answers", "For the whole project. Open hand-outs count as spent."),
    "budget_money": ("Budget in money", "For the whole project, at each worker's cost per answer."),
    "gold_rate": ("Gold in hand-outs (%)", "Tasks with a known value, which check the worker. A newcomer gets more."),
    "deadline_hours": ("Deadline (hours)", "After this time, a hand-out's unanswered tasks can go to others."),
    "fixed_overlap": ("Compare with (answers per task)", "The Overview counts the answers saved against this."),
}
_PERCENT = ("target", "gold_rate")
_OPTIONAL = ("tolerance", "budget_answers", "budget_money")


def _shown(name: str, value: float | None) -> str:
    return "" if value is None else f"{value * (100 if name in _PERCENT else 1):.12g}"


def _read(name: str, text: str, place: str) -> float | None:
    if name in _OPTIONAL and not text.strip():
        return None
    number = to_number(text.strip().removesuffix("%"))
    if math.isnan(number):
        raise InputError(f"{place} needs a plain number, such as 1500 or 2.5, and has {quoted(text)}.")
    if name == "target" and not 1 < number <= 100:
        raise InputError(f"{place} is in percent, above 1 and up to 100; write 95 for 95%.")
    if name == "gold_rate" and not 0 <= number <= 100:
        raise InputError(f"{place} must be from 0 to 100.")
    return number / 100 if name in _PERCENT else int(number) if number.is_integer() and abs(number) < 1e15 else number


class StoppingDialog(ActionDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Stopping and budget", "Save")
        self._snapshot = session.snapshot
        self._questions = [question for question, _ in whole_questions(session.snapshot.questions)]
        self.resize(720, 600)
        self.rules = self._rule_table()
        self.copy = button("Use for all questions", self._copy, tooltip="Copies this row's target, least and most.")
        self.copy.setAutoDefault(False)
        self.fields: dict[str, QLineEdit] = {}
        form = QFormLayout()
        for name, (title, meaning) in _SETTINGS.items():
            self.fields[name] = field = QLineEdit(_shown(name, getattr(self._snapshot.settings, name)))
            field.setPlaceholderText("No limit" if name in _OPTIONAL else "")
            field.setAccessibleName(title)
            field.setToolTip(tip(meaning))
            field.setFixedWidth(12 * self.fontMetrics().averageCharWidth() + 30)
            form.addRow(title, row(field, Text(self._note(name), "muted"), None))
        advice = Text("Select a cell and type. An empty tolerance follows the answers.", "muted")
        rules = Card(self.rules, row(advice, None, self.copy), heading="When a task is settled")
        self.lay_out(rules, Card(form, heading="Budget and hand-outs"))

    def _note(self, name: str) -> str:
        answers, money = spent(self._snapshot)
        priced = any(worker.cost for worker in self._snapshot.workers)
        return {
            "budget_answers": f"{counted(answers, 'answer')} given or handed out",
            "budget_money": f"{money:,.2f} spent or handed out" if priced else "no worker has a cost yet; see Hand out",
            "gold_rate": counted(int(self._snapshot.table.known.is_gold.sum()), "gold task"),
        }.get(name, "")

    def _rule_table(self) -> QTableWidget:
        questions, analysis = self._questions, self.session.analysis
        table = QTableWidget(len(questions), len(_RULE) + 1)
        table.setAccessibleName("Stop rules")
        table.setEditTriggers(QAbstractItemView.EditTrigger.AllEditTriggers)
        table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        table.setTabKeyNavigation(False)
        table.verticalHeader().hide()
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for place, (title, meaning) in enumerate([("Question", ""), *_RULE.values()]):
            table.setHorizontalHeaderItem(place, heading := QTableWidgetItem(title))
            heading.setToolTip(tip(meaning))
        for q, question in enumerate(questions):
            title = f"{question.name} ({question.unit})" if question.unit else question.name
            cells = [QTableWidgetItem(text) for text in [title, *(_shown(n, getattr(question, n)) for n in _RULE)]]
            cells[0].setFlags(Qt.ItemFlag.ItemIsEnabled)
            cells[0].setToolTip(tip(title))
            if question.codec.storage is not Storage.NUMBER:
                cells[2].setFlags(Qt.ItemFlag.NoItemFlags)
                cells[2].setText("–")
            elif analysis and question in analysis.table.questions:
                in_use = analysis.estimate.tolerances[analysis.table.questions.index(question)].text(question)
                cells[0].setText(f"{question.name} ({in_use})")
            for place, cell in enumerate(cells):
                if place:
                    cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                table.setItem(q, place, cell)
        return table

    def cell(self, question: int, name: str) -> Any:
        return self.rules.item(question, 1 + [*_RULE].index(name))

    def _copy(self) -> None:
        source = max(self.rules.currentRow(), 0)
        for q in range(self.rules.rowCount()):
            for name in _RULE.keys() - {"tolerance"}:
                self.cell(q, name).setText(self.cell(source, name).text())

    def _changes(self) -> tuple[dict[str, dict[str, Any]], dict[str, Any]]:
        """Only what was edited, so that changes made elsewhere meanwhile stay."""
        rules = {
            question.name: {
                name: _read(name, self.cell(q, name).text(), f"{title} of {quoted(question.name)}")
                for name, (title, _) in _RULE.items()
                if self.cell(q, name).flags() and self.cell(q, name).text() != _shown(name, getattr(question, name))
            }
            for q, question in enumerate(self._questions)
        }
        settings = {
            name: _read(name, field.text(), _SETTINGS[name][0])
            for name, field in self.fields.items()
            if field.text() != _shown(name, getattr(self._snapshot.settings, name))
        }
        return {name: rule for name, rule in rules.items() if rule}, settings

    def save(self) -> None:
        self.rules.setCurrentCell(-1, -1)  # ends an edit in progress
        try:
            rules, settings = self._changes()
        except InputError as error:
            self.refuse(error)
        else:
            self.act(lambda _: self.session.project.set_stopping(rules, **settings))
