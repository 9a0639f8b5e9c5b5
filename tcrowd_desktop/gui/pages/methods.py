"""Choosing the inference method, and comparing all of them on this project."""

import numpy as np
from PySide6.QtCore import QTimer

from tcrowd_desktop.domain.arrays import Floats, no_ints
from tcrowd_desktop.domain.columns import TableColumn
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.gui import first_steps
from tcrowd_desktop.gui.jobs import Job
from tcrowd_desktop.gui.page import Page
from tcrowd_desktop.gui.selection.menu import offer_actions
from tcrowd_desktop.gui.selection.selected import Selected
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Card, Text, button, column, panel, row, split
from tcrowd_desktop.gui.widgets.table import TableView
from tcrowd_desktop.inference.methods import DEFAULT_METHOD, METHODS
from tcrowd_desktop.project.comparing import Comparison, compare

_NAMES = list(METHODS)
_ERROR_TIP = "The share of gold labels that the method gets wrong without seeing them. Lower is better."
_MNAD_TIP = "The typical miss on gold numbers, as a share of how widely the answers vary. Lower is better."
_DIFFERS_TIP = "Tasks on which it gives another label than the method in use, or a number beyond the tolerance."


class MethodsPage(Page):
    title, icon = "Methods", "mdi6.scale-balance"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._executor = session.executor()
        self.comparison: Comparison | None = None
        self._tasks = no_ints()  # those in the list of disagreements
        self.compare = button("Compare methods", self._compare_or_stop, primary=True)
        self.header.addWidget(self.compare)
        self.note = Text("", "muted", wrap=True)
        self.methods, self.tasks = TableView("Methods"), TableView("Tasks on which the methods disagree")
        self.methods.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.summary, self.use = Text("", wrap=True), button("Use this method", self._use)
        self.about = Card(self.summary, row(None, self.use), heading="Method")
        self.heading = Text("Where they disagree", "heading", wrap=True)
        self.content = first_steps.Guided(session, first_steps.ALL, self.tasks)
        self.open = button("Show in Tasks", self._open, tooltip="The selected tasks, or all of these.")
        right = column(self.about, self.heading)
        right.addWidget(self.content, 1)
        right.addLayout(row(None, self.open))
        splitter = split(self.methods, panel(right), [540, 500])
        self.body.addWidget(self.note)
        self.body.addWidget(splitter, 1)

        self._clock = QTimer(self, interval=200)
        self._clock.timeout.connect(self._show_note)
        self._executor.busy_changed.connect(self._show_note)
        self.methods.picked.connect(self._show_picked)
        offer_actions(self.tasks, session, self._selected)
        self.tasks.activated.connect(self._open)

    @property
    def _in_use(self) -> str:
        return self.session.snapshot.settings.method or DEFAULT_METHOD

    @property
    def _picked(self) -> str:
        return _NAMES[current[0]] if (current := self.methods.current()) else self._in_use

    def refresh(self) -> None:
        if self.comparison and self.comparison.snapshot.epoch != self.session.snapshot.epoch:
            self.comparison = None  # its task numbers no longer hold
        self.methods.show_columns(self._method_columns())
        if self.methods.current() is None:
            self.methods.select_rows([_NAMES.index(self._in_use)])
        self._show_note()
        self._show_picked()

    def _method_columns(self) -> list[TableColumn]:
        titles = [METHODS[name].title + (" (in use)" if name == self._in_use else "") for name in _NAMES]
        kinds = ["Both" if m.labels and m.numbers else "Labels" if m.labels else "Numbers" for m in METHODS.values()]
        columns = [TableColumn("Method", np.array(titles, object)), TableColumn("For", np.array(kinds, object))]
        if self.comparison:
            scores = self.comparison.scores.reindex(_NAMES)
            for title, key, form, tip in (
                ("Error rate", "error_rate", "{:.1%}", _ERROR_TIP),
                ("Miss (MNAD)", "mnad", "{:.3f}", _MNAD_TIP),
            ):
                if scores[key].notna().any():
                    values = scores[key].to_numpy()
                    columns.append(TableColumn(title, values, form.format, tip, values / (np.nanmax(values) or 1)))
            differing = self.comparison.differing
            counts = [len(differing[name]) if name in differing else np.nan for name in _NAMES]
            columns.append(TableColumn("Differs", np.array(counts, float), "{:,.0f}".format, _DIFFERS_TIP))
        return columns

    def _show_note(self) -> None:
        job, snapshot = self._executor.current, self.session.snapshot
        self.compare.setText("Stop" if job else "Compare methods")
        self.compare.setEnabled(bool(job) or len(snapshot.answers) > 0)
        if job:
            self._clock.start()
            self.note.setText(f"{job.progress.message or 'Starting'}…")
            return
        self._clock.stop()
        if self.comparison is None:
            self.note.setText("The method turns answers into estimates. Changing it changes no answer.")
            return
        behind = self.comparison.snapshot.data_key != snapshot.data_key
        self.note.setText(_basis(self.comparison) + " The project has changed since; compare again." * behind)

    def _show_picked(self) -> None:
        name, comparison = self._picked, self.comparison
        method = METHODS[name]
        self.about.heading.setText(method.title + " (the default)" * (name == DEFAULT_METHOD))
        rest = "" if method.numbers else " Numbers go by the median."
        self.summary.setText(method.summary + rest + ("" if method.labels else " Labels go by majority vote."))
        self.use.setEnabled(name != self._in_use and not self.session.project.read_only_reason)
        self.use.setText("In use" if name == self._in_use else "Use this method")
        self.heading.setText("Where they disagree")
        self._tasks = no_ints()
        if comparison is None:
            self.content.explain("Press Compare methods to run them all on this project's answers.")
        elif name not in comparison.differing:
            self.content.explain(f"This project has no answers of the kind that {method.title} is for.")
        else:
            self._show_disagreements(comparison, name)
        self.open.setEnabled(len(self._tasks) > 0)

    def _show_disagreements(self, comparison: Comparison, name: str) -> None:
        snapshot, base, is_base = comparison.snapshot, METHODS[comparison.base].title, name == comparison.base
        self._tasks = tasks = comparison.disputed if is_base else comparison.differing[name]
        who = "Some method" if is_base else METHODS[name].title
        self.heading.setText(f"{who} differs from {base} on {counted(len(tasks), 'task')}")
        self.content.explain("" if len(tasks) else "They agree on every task.")
        whole, (item, part) = comparison.whole, snapshot.answers.tasks.split(tasks)
        question = whole.of[part]

        def estimates(title: str, per_task: Floats) -> TableColumn:
            def text(k: int) -> str:
                values = per_task[whole.tasks(item[[k]], question[k])]
                return whole.show(question[k], values, snapshot.answers.documents, {})

            return TableColumn(title, per_task[tasks], text=text)

        columns = [
            TableColumn("Item", item, text=lambda k: snapshot.items.keys[item[k]]),
            TableColumn("Question", question, text=lambda k: whole.names[question[k]]),
            estimates(base, comparison.values[comparison.base]),
            TableColumn("Others", comparison.dissent[tasks], tooltip="How many other methods differ from it.")
            if is_base
            else estimates(METHODS[name].title, comparison.values[name]),
        ]
        self.tasks.show_columns(columns + [estimates("Gold", comparison.gold)] * any(comparison.gold_counts))

    def _compare_or_stop(self) -> None:
        if self._executor.current:
            self._executor.cancel()
        else:
            snapshot = self.session.snapshot
            self._executor.submit(Job(lambda progress: compare(snapshot, progress), self._compared))

    def _compared(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.refresh()

    def _use(self) -> None:
        name = None if self._picked == DEFAULT_METHOD else self._picked
        self.session.act(lambda _: self.session.project.configure(method=name))

    def _selected(self) -> Selected | None:
        tasks, found = self._tasks[self.tasks.selected_rows()], self.comparison
        return Selected(found.snapshot, found.whole.with_all_parts(tasks)) if found else None

    def _open(self) -> None:
        selected = self.tasks.selected_rows()
        self.session.show("Tasks", tasks=self._tasks[selected] if len(selected) else self._tasks)


def _basis(comparison: Comparison) -> str:
    labels, numbers = comparison.gold_counts
    if not labels + numbers:
        return (
            "No answered task has gold that you gave, so the methods cannot be scored. Add gold to see which is best."
        )
    counts = [counted(n, noun) for n, noun in ((labels, "gold label"), (numbers, "gold number")) if n]
    scored = f"Scored on {' and '.join(counts)}, which the methods did not see."
    return scored + (f" One label more or less moves an error rate by {1 / labels:.1%}." if 0 < labels < 500 else "")


PAGE = MethodsPage
