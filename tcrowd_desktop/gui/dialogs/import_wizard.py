"""The one way in for files, folders and the clipboard: check how they are read, then what they would change."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QComboBox, QDialog, QPlainTextEdit, QProgressBar, QStackedWidget, QVBoxLayout, QWidget

from tcrowd_desktop.domain.batch import objects
from tcrowd_desktop.domain.columns import TableColumn
from tcrowd_desktop.domain.errors import TCrowdError
from tcrowd_desktop.domain.import_choices import Alternative, Pasted
from tcrowd_desktop.domain.questions import whole_questions
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.gui.dialogs.import_choices import ChoicesForm, without_options
from tcrowd_desktop.gui.dialogs.import_tables import MOST_COLUMNS, MOST_QUESTIONS, ColumnsTable, QuestionsTable
from tcrowd_desktop.gui.jobs import Job
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import (
    Card,
    Figure,
    OrEmpty,
    Text,
    button,
    clear,
    column,
    literal,
    panel,
    row,
    scrolling,
)
from tcrowd_desktop.gui.widgets.item_panel import ItemPanel
from tcrowd_desktop.gui.widgets.table import TableView
from tcrowd_desktop.project.importing import ImportPreview
from tcrowd_desktop.project.importing.plan import ImportPlan

_TYPING_PAUSE_MS = 250
_MOST_LISTED_REFUSALS = 5_000


class ImportWizard(QDialog):
    def __init__(
        self, parent: QWidget, session: Session, given: Sequence[Path | Pasted], content: str | None = None
    ) -> None:
        super().__init__(parent)
        self._session, self._given, self._executor = session, list(given), session.executor()
        self._request = 0  # a preview for an earlier request is dropped
        self.preview: ImportPreview | None = None
        self.setWindowTitle("Import")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1120, 660)
        self.heading, self.status, self.problem = Text("", "title"), Text("", "muted", True), Text("", "error", True)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedSize(120, 8)
        self.pages = QStackedWidget()
        self.pages.addWidget(self._reading_page())
        self.pages.addWidget(self._summary_page())
        self.back, self.forward = button("Back", lambda: self._turn(0)), button("Next", self._go_on, primary=True)
        cancel = button("Cancel", self.reject)
        for each in (self.back, self.forward, cancel):
            each.setAutoDefault(each is self.forward)
        footer = row(self.bar, self.status, cancel, self.back, self.forward)
        footer.setStretch(1, 1)
        self.setLayout(layout := column(self.heading, self.pages, self.problem, footer))
        layout.setStretch(1, 1)
        self._pause = QTimer(self, interval=_TYPING_PAUSE_MS, singleShot=True)
        self._pause.timeout.connect(self._read)
        self._clock = QTimer(self, interval=100)
        self._clock.timeout.connect(self._show_progress)
        self.form.lists["content"].setCurrentIndex(max(self.form.lists["content"].findData(content), 0))
        for part in (self.form, self.columns, self.questions):
            part.changed.connect(self._choice_changed)
        for name in ("content", "layout", "encoding", "delimiter"):
            self.form.lists[name].currentIndexChanged.connect(self.columns.roles.clear)
        self.form.header_row.valueChanged.connect(self.columns.roles.clear)
        self.finished.connect(self._stop)
        self._turn(0)
        self._read()

    def _reading_page(self) -> QWidget:
        self.form, self.columns, self.questions = ChoicesForm(), ColumnsTable(), QuestionsTable()
        self.source, self.extent = QComboBox(), Text("", "muted")
        self.source.setAccessibleName("File to preview")
        self.source.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.source.setMinimumContentsLength(36)
        self.source.activated.connect(self._show_table)
        self._columns_or_why = OrEmpty(self.columns)
        self._columns_or_why.explain("Reading…")
        self.questions.hide()
        self.alternatives = QVBoxLayout()
        right = column(row(self.source, self.extent, None), self._columns_or_why, self.questions, self.alternatives)
        right.setStretch(1, 5)
        right.setStretch(2, 3)
        left = scrolling(panel(column(Card(self.form), None)))
        left.setFixedWidth(self.form.sizeHint().width() + 44)
        return panel(row(left, right))

    def _summary_page(self) -> QWidget:
        self.figures = {
            "added": Figure("To add", "What the project does not have yet."),
            "present": Figure("Already present", "Nothing is added twice."),
            "changed": Figure("Changed", "A replaced answer stays in the history."),
            "refused": Figure("Refused", "Lines with a value that cannot be used. Their other values are imported."),
        }
        self.notes, self.refusals = QPlainTextEdit(readOnly=True), TableView("Refused lines")
        self.notes.setAccessibleName("What was assumed")
        self.notes.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self._refused_card = Card(self.refusals, heading="Refused lines")
        self.example = ItemPanel(self._session)
        self._example_card = Card(self.example, heading="What a worker will see")
        details = row(column(Card(self.notes, heading="What was assumed"), self._refused_card), self._example_card)
        details.setStretch(0, 1)
        details.setStretch(1, 1)
        page = column(row(*self.figures.values()), details)
        page.setStretch(1, 1)
        return panel(page)

    def _choice_changed(self) -> None:
        self._stop()
        self._enable()
        self._pause.start()

    def _stop(self) -> None:
        self._request += 1
        self._executor.cancel()
        self._pause.stop()
        self.preview = None

    def _read(self) -> None:
        self._stop()
        request, project, given = self._request, self._session.project, self._given
        choices = replace(self.form.choices(), roles=dict(self.columns.roles), skip_refused=True)
        declared = list(self.questions.declared.values())

        def show(found: ImportPreview | TCrowdError) -> None:
            if request == self._request:
                self._show(
                    found if isinstance(found, ImportPreview) else ImportPreview(choices, [], [], problem=str(found))
                )

        self._executor.submit(
            Job(lambda progress: project.preview_import(given, declared, choices, progress), show, show)
        )
        self._enable()
        self._clock.start()
        self._show_progress()

    def _show_progress(self) -> None:
        if job := self._executor.current:
            self.bar.show()
            self.bar.setMaximum(0 if job.progress.fraction is None else 100)
            self.bar.setValue(int(100 * (job.progress.fraction or 0)))
            self.status.setText(job.progress.message)

    def _show(self, preview: ImportPreview) -> None:
        self.preview, chosen = preview, self.source.currentIndex()
        self._clock.stop()
        self.bar.hide()
        self.source.clear()
        self.source.addItems([table.origin.name for table in preview.tables] + ["Files"] * bool(preview.files))
        self.source.setCurrentIndex(chosen if 0 <= chosen < self.source.count() else 0)
        self._show_table()
        self.problem.setText(without_options(preview.problem))
        self.status.clear()
        clear(self.alternatives)
        if close := next((table for table in preview.tables if table.alternatives), None):
            self.problem.setText(f"{close.origin.name} can be read in two ways; choose one above.")
            for each in close.alternatives:
                self.alternatives.addWidget(button(literal(each.summary), partial(self._settle, each)))
        if preview.plan:
            self._show_plan(preview.plan)
        self._enable()

    def _settle(self, chosen: Alternative) -> None:
        layouts = self.form.lists["layout"]
        layouts.setCurrentIndex(layouts.findData(chosen.layout))
        self.columns.roles.update(chosen.roles)
        self._read()

    def _show_table(self) -> None:
        if preview := self.preview:
            index = self.source.currentIndex()
            table = preview.tables[index] if 0 <= index < len(preview.tables) else None
            self.form.show_guesses(table, preview.choices)
            only_items = all(each.content == "items" for each in preview.tables) and not preview.problem
            self.form.offer_answer_choices(not only_items)
            if table:
                self.columns.show_table(table)
            else:
                self.columns.show_files(preview.files)
            wide = table and len(table.columns) > MOST_COLUMNS
            self.extent.setText(f"The first {MOST_COLUMNS} columns are shown; all are read." if wide else "")
            self.source.setVisible(self.source.count() > 0)
            self._columns_or_why.explain("" if self.source.count() else "Nothing could be read; the cause is below.")

    def _show_plan(self, plan: ImportPlan) -> None:
        counts, found = plan.counts, plan.resolved
        new = [
            q for q, parts in whole_questions(found.questions) if parts[0] >= len(found.questions) - counts.questions
        ]
        example = plan.items.example
        self._example_card.setVisible(bool(example and example.fields))
        if example:
            self.example.preview(example, found.questions[:MOST_QUESTIONS])
        self.questions.show_questions(new)
        self.questions.setVisible(bool(new))
        refused = f"; {counted(counts.refused, 'line')} refused" if counts.refused else ""
        self.status.setText(f"To add: {counts.added or 'nothing'}{refused}")
        added = counts.answers or counts.gold or counts.items or counts.skips or counts.questions
        self.figures["added"].show_value(f"{added:,}", counts.added)
        older = f"and {counts.older:,} older than the project's, which stay out" if counts.older else ""
        self.figures["present"].show_value(f"{counts.present:,}", older)
        described = f"of which {counted(counts.described, 'item')} with new content" if counts.described else ""
        self.figures["changed"].show_value(f"{counts.changed + counts.described:,}", described)
        cut = len(found.refusals) > _MOST_LISTED_REFUSALS
        self.figures["refused"].show_value(f"{counts.refused:,}", "The first are listed below." if cut else "")
        self.notes.setPlainText("\n\n".join(map(without_options, counts.notes[:200])) or "Nothing.")
        rows = found.refusals[:_MOST_LISTED_REFUSALS]
        self.refusals.show_columns(
            [
                TableColumn("File", objects(file.name for file in rows["file"])),
                TableColumn("Line", rows["line"].to_numpy()),
                TableColumn("Why", objects(map(without_options, rows["reason"]))),
            ]
        )
        self._refused_card.setVisible(bool(counts.refused))

    def _turn(self, page: int) -> None:
        self.pages.setCurrentIndex(page)
        self.heading.setText(["Check how it is read", "Check what will change"][page])
        self._enable()

    def _enable(self) -> None:
        plan, last = self.preview and self.preview.plan, self.pages.currentIndex() == 1
        self.back.setVisible(last)
        self.problem.setVisible(bool(self.problem.text()))
        without = " all but the refused values" if plan and plan.counts.refused else ""
        self.forward.setText(f"Import{without}" if last else "Next")
        self.forward.setEnabled(bool(plan and (plan.counts.changes_something or not last)))

    def _go_on(self) -> None:
        if self.pages.currentIndex():
            self.run()
        else:
            self._turn(1)

    def run(self) -> None:
        if not (self.preview and self.preview.plan):
            return
        batch, project, request = self.preview.plan.resolved.batch, self._session.project, self._request

        def ended(outcome: object) -> None:
            if request == self._request:
                self.setEnabled(True)
                if isinstance(outcome, TCrowdError):
                    self.problem.setText(without_options(str(outcome)))
                    self._enable()
                else:
                    self.accept()

        self.setEnabled(False)
        self._session.act(lambda progress: project.import_batch(batch, progress), ended, ended)
