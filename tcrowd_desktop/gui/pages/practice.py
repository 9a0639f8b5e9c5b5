"""The practice round: which gold items newcomers try first, and how they did."""

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.whole import WholeQuestions
from tcrowd_desktop.domain.arrays import Ints, no_ints
from tcrowd_desktop.domain.columns import TableColumn, percent
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.gui import first_steps
from tcrowd_desktop.gui.page import Page
from tcrowd_desktop.gui.pages.hand_out.fields import OptionalNumber
from tcrowd_desktop.gui.selection.selected import Selected
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Card, OrEmpty, Text, button, column, panel, row, split, stretched
from tcrowd_desktop.gui.widgets.item_table import ItemTable
from tcrowd_desktop.gui.widgets.name_picker import NamePicker
from tcrowd_desktop.gui.widgets.table import TableView

_SUGGESTED = 5
_ABOUT = (
    "A newcomer answers the ticked gold items first, and is told at once what is right and why. "
    "They are no longer handed out as checks. Somebody who misses the pass mark is paused."
)
_NO_GOLD = "A practice round is made of gold items, and there are none yet. A pilot's agreed answers make good gold."


class PracticePage(Page):
    title, icon = "Practice", "mdi6.school-outline"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._executor, self._snapshot = session.executor(), session.snapshot
        self._items, self._ticks = no_ints(), np.zeros(0, bool)
        self._saved: object = None
        self.state = Text("", "heading", wrap=True)
        self.pass_mark = OptionalNumber("Pass mark", "None", 100, least=1, tooltip="The percentage to get right.")
        self.pass_mark.setSingleStep(10)
        self.save = button("Save the round", self._save, primary=True)
        self.gold, self.results = ItemTable("Gold items", session, self._behind), TableView("Results")
        self.worker, self.restart = NamePicker("Worker"), button("Give them the round", self._restart)
        self.restart.setToolTip("Anew, and even if they are no newcomer.")
        self._results = OrEmpty(self.results)
        right = panel(column(self._results, row(self.worker, self.restart)))
        top = Card(stretched(row(self.state, Text("Pass mark (%)"), self.pass_mark, self.save), 0))
        parts = column(Text(_ABOUT, "muted", wrap=True), top, split(self.gold, right, [62, 38]))
        onward = button("Go to the pilot", lambda: session.show("Pilot"), primary=True)
        self.content = first_steps.Guided(session, first_steps.SET_UP, panel(stretched(parts, 2)), onward)
        self.body.addWidget(self.content, 1)
        self.save.setEnabled(not session.project.read_only_reason)
        self.gold.source.ticked.connect(self._describe)

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        table, index = snapshot.answers, snapshot.answers.tasks
        item, question = index.split(table.known.task[table.known.is_gold])
        questions = np.bincount(item[np.isin(question, WholeQuestions(table).first)], minlength=table.n_items)
        items = np.flatnonzero(questions)
        saved = (snapshot.epoch, items.tobytes(), snapshot.practice_tasks.tobytes(), snapshot.settings.pass_mark)
        self.content.explain("" if len(items) else _NO_GOLD)
        self.worker.offer(snapshot.worker_names)
        self.restart.setEnabled(len(snapshot.practice_tasks) > 0 and not self.session.project.read_only_reason)
        if saved != self._saved:  # workers' answers must not undo the operator's ticks
            self._saved, self._snapshot, self._items = saved, snapshot, items
            self._ticks = np.isin(items, index.item(snapshot.practice_tasks))
            if not self._ticks.any():
                self._ticks[np.argsort(-questions[items], kind="stable")[:_SUGGESTED]] = True
            mark = snapshot.settings.pass_mark
            self.pass_mark.set_number(None if mark is None else round(100 * mark))
            keys = snapshot.items.keys
            self.gold.show_columns(
                [
                    TableColumn("Use", self._ticks, ticks=True),
                    TableColumn("Item", keys[items]),
                    self.gold.text_column(keys, items),
                    TableColumn("Gold questions", questions[items]),
                ]
            )
            self._describe()
        self._executor.latest(lambda _: self.session.project.practice_results(), self._show_results)

    def _describe(self) -> None:
        saved = np.unique(self._snapshot.table.tasks.item(self._snapshot.practice_tasks))
        text = f"The round has {counted(len(saved), 'item')}." if len(saved) else "There is no round yet."
        if not np.array_equal(saved, self._items[self._ticks]):
            ticked = int(self._ticks.sum())
            text += f" Save to make it the {counted(ticked, 'ticked item')}." if ticked else " Save to end it."
        self.state.setText(text)

    def _show_results(self, results: pd.DataFrame) -> None:
        answered, correct, total = (results[name].to_numpy(float) for name in ("answered", "correct", "total"))
        share = correct / np.where(answered, answered, np.nan)
        states = [
            {True: "Passed", False: "Failed, and paused"}.get(passed, f"{done:.0f} of {size:.0f} done")
            for passed, done, size in zip(results["passed"], answered, total, strict=True)
        ]
        self.results.show_columns(
            [
                TableColumn("Worker", results["worker"].to_numpy(object)),
                TableColumn("Right", share, percent, bar=share),
                TableColumn("State", np.array(states, object)),
            ]
        )
        self._results.explain("" if len(results) else "Newcomers' results appear here.")

    def _behind(self, rows: Ints) -> Selected:
        return Selected.of_items(self._snapshot, self._items[rows])

    def _save(self) -> None:
        keys, mark = self._snapshot.items.keys[self._items[self._ticks]], self.pass_mark.number()
        self.session.act(lambda _: self.session.project.set_practice(keys, mark and mark / 100))

    def _restart(self) -> None:
        name = self.worker.currentText()
        self.session.act(lambda _: self.session.project.restart_practice(name))


PAGE = PracticePage
