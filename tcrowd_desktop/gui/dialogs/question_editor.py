"""Adding and changing a question, its labels included."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialogButtonBox,
    QFormLayout,
    QInputDialog,
    QLineEdit,
    QListView,
    QTabWidget,
    QWidget,
)

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import KINDS, Kind, Storage, kind_named
from tcrowd_desktop.domain.layout import FieldLayout
from tcrowd_desktop.domain.questions import LabelGuide, Question, whole_questions
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.values import needs_decimal_mark, to_number
from tcrowd_desktop.domain.wording import counted, exact_text, quoted
from tcrowd_desktop.gui.dialogs.action import ActionDialog
from tcrowd_desktop.gui.dialogs.guidelines import guidelines_edit
from tcrowd_desktop.gui.dialogs.question_fields import Conditions, OptionFields
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Text, ask_first, button, choice, column, panel, row, tip
from tcrowd_desktop.gui.widgets.label_editor import LabelEditor, Uses
from tcrowd_desktop.project.verbs.revising import Revision, label_counts

_CONDITIONS = "Tick labels of earlier questions to ask this one only after them. With no tick, it is always asked."


def open_question_editor(parent: QWidget, session: Session, question: str | None = None) -> QuestionEditor:
    """Edit the question of this name, or add one. An option of "tick all that apply" opens its whole set."""
    editor = QuestionEditor(parent, session, question)
    editor.open()
    return editor


def choose_question_to_edit(parent: QWidget, session: Session) -> None:
    names = [question.name for question, _ in whole_questions(session.snapshot.questions)]
    if len(names) <= 1:
        open_question_editor(parent, session, next(iter(names), None))
        return
    dialog = QInputDialog(parent)
    dialog.setWindowTitle("Edit a question")
    dialog.setLabelText("Which question?")
    dialog.setOption(QInputDialog.InputDialogOption.UseListViewForComboBoxItems)
    dialog.setComboBoxItems(names)
    dialog.setTextValue(names[0])
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.textValueSelected.connect(lambda name: open_question_editor(parent, session, name))
    dialog.open()
    for view in dialog.findChildren(QListView):
        view.setAccessibleName("Questions")


class QuestionEditor(ActionDialog):
    """Its controls follow what the chosen kind says of itself. Nothing changes before Save, which is one step of
    undo."""

    def __init__(self, parent: QWidget, session: Session, name: str | None) -> None:
        super().__init__(parent, session, "Add a question" if name is None else "Edit the question", "Save")
        snapshot = session.snapshot
        self._old = old = None if name is None else _whole_question(snapshot, name)
        shown = old or Question("new", fixed_labels=True)
        self.name = QLineEdit(old.name if old else "", placeholderText="Such as intent. Workers and exports show it.")
        self.name.setAccessibleName("Name")
        self.kind = choice("Kind", {kind.name: kind.title for kind in _kinds_for(old)})
        self.kind.setCurrentIndex(self.kind.findData(shown.kind))
        self.kind.setEnabled(self.kind.count() > 1)
        self.kind.setToolTip(tip("Once a question exists, it can only switch between a list and a scale."))
        self.guidelines, self.conditions = guidelines_edit(shown.guidelines), Conditions(snapshot, old)
        self.optional = QCheckBox("&Optional: workers may answer “not applicable”")
        self.optional.setChecked(shown.optional)
        about = (
            _CONDITIONS if self.conditions.labels else "No earlier question has labels, so this one is always asked."
        )
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Parts of the question")
        self.tabs.addTab(panel(self._answer_form(shown)), "Answers")
        self.tabs.addTab(self.guidelines, "Guidelines")
        self.tabs.addTab(panel(column(self.optional, Text(about, "muted", True), self.conditions)), "When to ask")
        top = QFormLayout()
        top.addRow("&Name", self.name)
        top.addRow("&Kind", self.kind)
        if old:
            self.delete = button("Delete the question…", self._ask_to_delete)
            self.delete.setAutoDefault(False)
            self.buttons.addButton(self.delete, QDialogButtonBox.ButtonRole.ResetRole)
        self.lay_out(top, self.tabs)
        self.resize(860, 640)
        self.kind.currentIndexChanged.connect(self._show_kind)
        self._show_kind()
        session.fetch(self, session.project.layout, self._offer_fields)

    def _offer_fields(self, layout: Sequence[FieldLayout]) -> None:
        for options in self.options.values():
            options.offer_fields(layout)

    def _answer_form(self, shown: Question) -> QFormLayout:
        self.labels = LabelEditor(_uses(self.session.snapshot, self._old) if self._old else {}, shown.label_guides)
        self.labels.setFocusProxy(self.labels.new)
        self.open_list = QCheckBox("Imports may add labels")
        self.open_list.setChecked(not shown.fixed_labels)
        self.low, self.high = _number_edit("Lowest value", shown.low), _number_edit("Highest value", shown.high)
        self.unit = QLineEdit(shown.unit, placeholderText="Optional")
        self.unit.setAccessibleName("Unit")
        self.tolerance = _number_edit("Tolerance", shown.tolerance)
        self.tolerance.setPlaceholderText("Work it out from the answers")
        self.in_use = Text(self._tolerance_in_use(), "muted", wrap=True)
        self._range = panel(row(self.low, Text("to"), self.high))
        self._range.setFocusProxy(self.low)
        self._form = form = QFormLayout()
        form.addRow(self.labels)
        for title, field in (("", self.open_list), ("&Range", self._range), ("&Unit", self.unit)):
            form.addRow(title, field)
        self.options = {
            kind.name: OptionFields(form, kind, shown.options if kind is shown.codec else {})
            for kind in _kinds_for(self._old)
        }
        form.addRow("&Tolerance", self.tolerance)
        form.addRow("", self.in_use)
        return form

    def _tolerance_in_use(self) -> str:
        about, analysis = "How far off a value may be and still count as right.", self.session.analysis
        if self._old is None or analysis is None or self._old not in analysis.table.questions:
            return about
        found = analysis.estimate.tolerances[analysis.table.questions.index(self._old)]
        return f"{about} In use now: {found.text(self._old)}."

    def _show_kind(self) -> None:
        kind = kind_named(self.kind.currentData())
        for field, shown in (
            (self.labels, kind.least_labels is not None),
            (self.open_list, kind.least_labels is not None),
            *((each, kind.storage is Storage.NUMBER) for each in (self._range, self.unit, self.tolerance, self.in_use)),
        ):
            self._form.setRowVisible(field, shown)
        for name, options in self.options.items():
            options.set_visible(name == kind.name)

    def _values(self, kind: Kind) -> dict[str, Any]:
        """The fields of `Question` that this kind uses, but for its labels."""
        values = {
            "name": self.name.text().strip(),
            "kind": kind.name,
            "guidelines": self.guidelines.toPlainText(),
            "optional": self.optional.isChecked(),
            "only_if": self.conditions.only_if(),
            "options": self.options[kind.name].values(),
        }
        if kind.least_labels is not None:
            guides = {label: guide for label, guide in self.labels.guides().items() if guide != LabelGuide()}
            values |= {"fixed_labels": not self.open_list.isChecked(), "label_guides": guides}
        if kind.storage is Storage.NUMBER:
            values |= {name: _number(getattr(self, name)) for name in ("low", "high", "tolerance")}
            values["unit"] = self.unit.text().strip()
        return values

    def save(self) -> None:
        self.ok.setFocus()  # ends an edit of a label
        self.labels.add_typed()
        kind = kind_named(self.kind.currentData())
        try:
            values = self._values(kind)
        except InputError as error:
            self.refuse(error)
            return
        labels = None if kind.least_labels is None else self.labels.revision()
        self.act(lambda _: self._store(values, labels))

    def _store(self, values: dict[str, Any], labels: Revision | None) -> None:
        project = self.session.project
        if self._old is None:
            project.add_question(Question(**values, labels=tuple(name.strip() for name, _ in labels or ())))
            return
        with project.change(f"Edited the question {values['name']}"):
            if labels is not None:
                project.revise_labels(self._old.name, labels)
            project.edit_question(self._old.name, **values)

    def _ask_to_delete(self) -> None:
        if (old := self._old) is None:
            return
        project, snapshot = self.session.project, self.session.snapshot
        answers = np.count_nonzero(snapshot.answers.question == snapshot.whole_question(old.name)[1][0])
        text = f"Delete the question {quoted(old.name)} and its {counted(int(answers), 'answer')}? "
        text += "Edit > Undo brings them back."
        ask_first(
            self, "Delete the question", text, "Delete", lambda: self.act(lambda _: project.delete_question(old.name))
        )


def _whole_question(snapshot: Snapshot, name: str) -> Question:
    """The question of this name, or the one that it is a part of."""
    place = snapshot.whole_question(name)[1][0]
    return next(question for question, places in whole_questions(snapshot.questions) if place in places)


def _kinds_for(question: Question | None) -> list[Kind]:
    """Answers survive a change of kind only where both kinds store labels."""
    if question and question.codec.storage is not Storage.LABEL:
        return [question.codec]
    return [kind for kind in map(kind_named, KINDS) if question is None or kind.storage is Storage.LABEL]


def _uses(snapshot: Snapshot, question: Question) -> Uses:
    if not question.labels:
        return {}
    counts = zip(*(each.tolist() for each in label_counts(snapshot, question.name)), strict=True)
    return dict(zip(question.labels, counts, strict=True))


def _number_edit(name: str, value: float | None) -> QLineEdit:
    edit = QLineEdit("" if value is None else exact_text(value), placeholderText="No limit")
    edit.setAccessibleName(name)
    return edit


def _number(edit: QLineEdit) -> float | None:
    if not edit.text().strip():
        return None
    is_ambiguous = edit.isModified() and needs_decimal_mark(edit.text().strip())
    if is_ambiguous or math.isnan(number := to_number(edit.text())):
        raise InputError(f"The {edit.accessibleName().lower()}, {quoted(edit.text())}, is not plainly a number.")
    return number
