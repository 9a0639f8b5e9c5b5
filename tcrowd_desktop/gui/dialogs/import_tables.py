"""The import wizard's two editable tables: the columns' roles, and the new questions' kinds."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QTableWidget, QTableWidgetItem

from tcrowd_desktop.domain.import_choices import WORKER_COLUMNS, Use
from tcrowd_desktop.domain.kinds import KINDS, kind_named
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.gui import theme
from tcrowd_desktop.gui.widgets.basics import tip
from tcrowd_desktop.project.importing import Table, split_labels
from tcrowd_desktop.project.importing.values import as_kind

MOST_COLUMNS, MOST_QUESTIONS, _ROWS = 60, 100, 30
_ROLES = {
    Use.ITEM: "Item",
    Use.QUESTION: "Question",
    Use.WORKER: "Worker",
    Use.ANSWER: "Answer",
    Use.TICKS: "Several labels",
    Use.GOLD: "Gold",
    Use.CONTENT: "Item content",
    Use.HIDDEN: "Hidden from workers",
    Use.GROUP: "Item group",
    Use.TIME: "Time",
    Use.SECONDS: "Seconds spent",
    Use.COMMENT: "Comment",
    Use.SKIP: "Skipped",
    Use.IGNORE: "Ignore",
}


class _Choice(QComboBox):
    def __init__(self, name: str, options: dict[str, str], current: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for value, text in options.items():
            self.addItem(text, value)
        self.setCurrentIndex(self.findData(current))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the table must not change a choice


class _Grid(QTableWidget):
    changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)

    def tab_through_cells(self) -> None:
        """Widgets made after the dialog's buttons would else come after them."""
        cells = (self.cellWidget(row, k) for row in range(self.rowCount()) for k in range(self.columnCount()))
        for first, second in pairwise([self, *filter(None, cells)]):
            self.setTabOrder(first, second)

    def put(self, row: int, column: int, text: str, muted: bool = False) -> None:
        item = QTableWidgetItem(" ".join(text[:200].split()))
        item.setToolTip(tip(text[:1000]) if len(text) > 16 else "")
        if muted:
            item.setForeground(QColor(theme.colours().muted))
        self.setItem(row, column, item)


class ColumnsTable(_Grid):
    def __init__(self) -> None:
        super().__init__("Preview, with each column's role")
        self.roles: dict[str, Use] = {}  # the user's own
        self.boxes: dict[str, QComboBox] = {}

    def show_table(self, table: Table) -> None:
        columns, lines = table.columns[:MOST_COLUMNS], table.lines[:_ROWS]
        scroll = self.horizontalScrollBar().value()
        self._reset([column.name for column in columns], ["Role", *map(str, lines)])
        for k, column in enumerate(columns):
            options = {use.value: text for use, text in _ROLES.items()}
            options.setdefault(column.use.value, column.use.replace("_", " ").capitalize())
            if table.layout == WORKER_COLUMNS:
                options[Use.ANSWER.value] = "Their answers"
            self.boxes[column.name] = box = _Choice(f"Role of {column.name}", options, column.use.value)
            box.setToolTip(tip(f"{column.reason.capitalize()}.") if column.reason else "")
            box.currentIndexChanged.connect(partial(self._chosen, column.name))
            self.setCellWidget(0, k, box)
            texts = [cell if isinstance(cell, str) else " | ".join(cell) for cell in column.values[:_ROWS]]
            for row, text in enumerate(texts, 1):
                self.put(row, k, text, muted=column.use is Use.IGNORE)
            widest = max(self.fontMetrics().horizontalAdvance(text[:32]) for text in [column.name, *texts[:10]])
            self.setColumnWidth(k, max(widest + 24, box.sizeHint().width() + 14))
        self.updateGeometries()
        self.tab_through_cells()
        self.horizontalScrollBar().setValue(scroll)

    def show_files(self, keys: Sequence[str]) -> None:
        self._reset(["Item"] * bool(keys), [str(n) for n in range(1, len(keys) + 1)])
        self.setColumnWidth(0, 480)
        for row, key in enumerate(keys):
            self.put(row, 0, key)

    def _reset(self, columns: list[str], rows: list[str]) -> None:
        self.boxes = {}
        self.setRowCount(0)
        self.setColumnCount(len(columns))
        self.setRowCount(len(rows))
        self.setHorizontalHeaderLabels([name[:100] for name in columns])
        self.setVerticalHeaderLabels(rows)

    def _chosen(self, name: str, _: int) -> None:
        self.roles[name] = Use(self.boxes[name].currentData())
        self.changed.emit()


class QuestionsTable(_Grid):
    def __init__(self) -> None:
        super().__init__("New questions")
        self.declared: dict[str, Question] = {}  # those whose kind the user chose
        self.kinds: dict[str, QComboBox] = {}
        self.orders: dict[str, QLineEdit] = {}
        self.setColumnCount(3)
        self.setHorizontalHeaderLabels(["New question", "Kind", "Labels (if ordered, lowest first)"])
        self.verticalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.setColumnWidth(0, 150)
        self.setColumnWidth(1, 330)

    def show_questions(self, questions: Sequence[Question]) -> None:
        scroll, self.kinds, self.orders = self.verticalScrollBar().value(), {}, {}
        self.setRowCount(0)
        self.setRowCount(min(len(questions), MOST_QUESTIONS))
        kinds = {name: kind_named(name).title for name in KINDS}
        for row, question in enumerate(questions[:MOST_QUESTIONS]):
            self.put(row, 0, question.name)
            self.kinds[question.name] = box = _Choice(f"Kind of {question.name}", kinds, question.kind)
            box.currentIndexChanged.connect(partial(self._chosen, question))
            self.setCellWidget(row, 1, box)
            if question.codec.ordered and 0 < len(question.labels) <= 200:
                self.orders[question.name] = order = QLineEdit(" | ".join(question.labels))
                order.setAccessibleName(f"Labels of {question.name}, lowest first")
                order.setCursorPosition(0)
                order.editingFinished.connect(partial(self._chosen, question))
                self.setCellWidget(row, 2, order)
            else:
                self.put(row, 2, " | ".join(question.labels[:50]), muted=True)
        self.updateGeometries()
        self.tab_through_cells()
        self.verticalScrollBar().setValue(scroll)

    def _chosen(self, question: Question, _: int = 0) -> None:
        if question.name in self.kinds:
            order = self.orders.get(question.name)
            labels = split_labels(f"{order.text()}|") if order and order.isModified() else question.labels
            chosen = as_kind(question, str(self.kinds[question.name].currentData()), labels)
            if (chosen.kind, labels) != (question.kind, question.labels):
                self.declared[question.name] = chosen
                self.changed.emit()
