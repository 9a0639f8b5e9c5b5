"""What each action on a selection asks before it goes ahead."""

from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.layout import FieldLayout
from tcrowd_desktop.gui.dialogs.action import ActionDialog
from tcrowd_desktop.gui.selection.selected import Selected
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Text, choice
from tcrowd_desktop.gui.widgets.item_panel import ItemPanel
from tcrowd_desktop.gui.widgets.name_picker import NamePicker, TickList

_NOTHING_DONE = "Nothing was changed: "


class SelectionDialog(ActionDialog):
    def __init__(self, parent: QWidget, session: Session, selected: Selected, verb: str, about: str) -> None:
        super().__init__(parent, session, verb, verb)
        self.selected, self.form = selected, QFormLayout()
        self.setMinimumWidth(480)
        self.heading = Text(f"{verb}: {selected.text}", "lead", wrap=True)
        self.lay_out(self.heading, Text(about, "muted", wrap=True), self.form)
        names = {question.name: question.name for question in selected.questions}
        self.question = choice("Question", ({None: "All selected questions"} if len(names) > 1 else {}) | names)
        self.question.setParent(self)
        self.question.hide()  # until it is offered

    def offer_questions(self) -> None:
        self.form.addRow("&Question", self.question)
        self.form.setRowVisible(self.question, self.question.count() > 1)

    def add_line(self, title: str, placeholder: str) -> QLineEdit:
        line = QLineEdit(placeholderText=placeholder)
        line.setAccessibleName(title.replace("&", ""))
        self.form.addRow(title, line)
        return line

    def done_unless_none(self, count: int, cause: str) -> None:
        self.accept() if count else self.refuse(InputError(_NOTHING_DONE + cause))


class HandOutDialog(SelectionDialog):
    def __init__(self, parent: QWidget, session: Session, selected: Selected) -> None:
        about = "Each worker that you tick gets all of it, except what they have already answered or skipped."
        super().__init__(parent, session, selected, "Hand out", about)
        self.offer_questions()
        self.workers = TickList("Workers", session.snapshot.worker_names[session.snapshot.active])
        self.form.addRow("&To", self.workers)
        self.note = self.add_line("&Note", "Optional. They see it with each item.")

    def save(self) -> None:
        project, selected, workers = self.session.project, self.selected, self.workers.ticked()
        question, note = self.question.currentData(), self.note.text().strip()
        if not workers:
            self.refuse(InputError("Tick at least one worker."))
            return
        self.act(
            lambda _: project.hand_out_items(selected.for_verb(), workers, question, note),
            lambda count: self.done_unless_none(
                count, "these workers have answered, skipped or hold all of it, or its condition is not met."
            ),
        )


class AskAgainDialog(SelectionDialog):
    def __init__(self, parent: QWidget, session: Session, selected: Selected) -> None:
        about = "It goes back to those who answered. Their earlier answers stay in the history, and stop counting."
        super().__init__(parent, session, selected, "Ask again", about)
        self.offer_questions()
        answers = selected.snapshot.answers
        answered = np.bincount(answers.worker[np.isin(answers.task, selected.tasks, kind="table")]).nonzero()[0]
        self.workers = TickList("Workers", selected.snapshot.worker_names[answered], ticked=True)
        if selected.worker:
            self.workers.tick([selected.worker])
        self.form.addRow("&Whom", self.workers)
        self.note = self.add_line("&Note", "What should they look at this time?")
        self.note.setFocus()

    def save(self) -> None:
        project, selected, workers = self.session.project, self.selected, self.workers.ticked()
        question, note = self.question.currentData(), self.note.text().strip()
        self.act(lambda _: project.ask_again(selected.for_verb(), question, note, workers))


class DecideDialog(SelectionDialog):
    """The estimates as they stand, or one value for all, which is given in the field that workers use."""

    def __init__(self, parent: QWidget, session: Session, selected: Selected, as_gold: bool = False) -> None:
        about = "Gold is known to be true: it settles a task, and workers are scored against it."
        about = about if as_gold else "A decision settles a task, whatever is answered later. Gold stays as it is."
        super().__init__(parent, session, selected, "Make gold" if as_gold else "Decide", about)
        self._as_gold = as_gold
        self.offer_questions()
        self.source = choice("Value", {False: "Keep the estimates", True: "Give a value of my own"})
        self.form.addRow("&Value", self.source)
        self.panel = ItemPanel(session, "Use")
        self.panel.setMinimumSize(820, 380)
        self.form.addRow(self.panel)
        self.why = self.add_line("&Why", "Optional. Workers read it in practice and coaching.")
        self.form.setRowVisible(self.why, as_gold)
        self.panel.chosen.connect(self._store_own_value)
        self.source.currentIndexChanged.connect(self._show_source)
        self.question.currentIndexChanged.connect(self._show_source)
        self._show_source()

    def _show_source(self) -> None:
        own = bool(self.source.currentData())
        if own and self.question.currentData() is None:  # a value belongs to one question
            self.question.setCurrentIndex(1)
        self.form.setRowVisible(self.panel, own)
        if own:
            self.panel.show_item(self.selected.keys[0], self.question.currentData(), blind=True)
        self.adjustSize()

    def save(self) -> None:
        self.panel.choose() if self.source.currentData() else self._store(None)

    def _store_own_value(self, _item: str, question: str, value: object) -> None:
        if question == self.question.currentData():  # else the panel still showed the previously selected question
            self._store(value)

    def _store(self, value: object) -> None:
        project, selected, as_gold = self.session.project, self.selected, self._as_gold
        question, why = self.question.currentData(), self.why.text().strip()

        def store(_: object) -> int:
            if as_gold:
                return project.make_gold(selected.for_verb(), question, value, why)
            return project.decide_tasks(selected.for_verb(), question, value)

        cause = "these tasks have no answers yet, or" if value is None else "these tasks"
        self.act(store, lambda count: self.done_unless_none(count, f"{cause} are already fixed in this way."))


class MoveDialog(SelectionDialog):
    def __init__(self, parent: QWidget, session: Session, selected: Selected) -> None:
        about = "Choose a batch, or type a name to start one. With no name, the items are in no batch."
        super().__init__(parent, session, Selected.of_items(selected.snapshot, selected.items), "Move", about)
        self.batch = NamePicker("Batch")
        self.batch.setEditable(True)
        self.batch.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.batch.offer(batch.name for batch in session.snapshot.batches)
        self.form.addRow("To the &batch", self.batch)

    def save(self) -> None:
        project, keys, name = self.session.project, self.selected.keys, self.batch.currentText().strip()
        self.act(lambda _: project.move_to_batch(keys, name or None))


class EditDialog(SelectionDialog):
    """One item's fields can all be edited in turn. Several items are given the same text."""

    def __init__(self, parent: QWidget, session: Session, selected: Selected) -> None:
        about = "Choose a field or type a new name. An empty text removes the field. Answers stay as they are."
        super().__init__(parent, session, Selected.of_items(selected.snapshot, selected.items), "Edit", about)
        self.ok.setText("Save")
        self._saved: Mapping[str, str] = {}
        self._edits: dict[str, str] = {}
        self.field, self.text = NamePicker("Field"), QPlainTextEdit(tabChangesFocus=True)
        self.field.setEditable(True)
        self.text.setAccessibleName("Text")
        self.form.addRow("&Field", self.field)
        self.form.addRow("&Text", self.text)
        self.resize(600, 400)
        project, keys = session.project, self.selected.keys
        session.fetch(
            self,
            lambda: (project.layout(), project.item(keys[0]).fields if len(keys) == 1 else {}),
            lambda found: self._offer(*found),
        )

    def _offer(self, layout: Sequence[FieldLayout], fields: Mapping[str, str]) -> None:
        items = self.selected.snapshot.items
        self._saved = {**fields, "group": items.group_names[items.group[self.selected.items[0]]] if fields else ""}
        self.field.offer(dict.fromkeys([*(each.name for each in layout), *self._saved]))
        self.field.setCurrentIndex(0 if fields else self.field.findText("group"))
        self.field.currentTextChanged.connect(self._show_field)
        self.text.textChanged.connect(self._keep)
        self._show_field()

    def _show_field(self) -> None:
        name = self.field.currentText()
        self.text.blockSignals(True)
        self.text.setPlainText(self._edits.get(name, self._saved.get(name, "")))
        self.text.blockSignals(False)

    def _keep(self) -> None:
        self._edits[self.field.currentText()] = self.text.document().toRawText().replace("\u2029", "\n")

    def save(self) -> None:
        project, keys = self.session.project, self.selected.keys
        fields = {name.strip(): text or None for name, text in self._edits.items()}
        self.act(lambda _: project.edit_items(keys, fields)) if fields else self.accept()
