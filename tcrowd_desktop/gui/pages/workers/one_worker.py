"""One worker, ready for a coaching talk."""

import re

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog

from tcrowd_desktop.analytics.charts import worker_charts
from tcrowd_desktop.analytics.charts.chart import Chart
from tcrowd_desktop.analytics.figures import Insight
from tcrowd_desktop.analytics.whole import WholeQuestions
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.gui.pages.workers.answers import AnswerList, Listed
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Text, button, panel, row, split
from tcrowd_desktop.gui.widgets.insight_page import InsightTab, show_charts
from tcrowd_desktop.gui.widgets.name_picker import NamePicker, OptionalPicker


class OneWorkerTab(InsightTab):
    worker_picked = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.name = ""  # who is shown at the next refresh
        self.worker, self.question = NamePicker("Worker"), OptionalPicker("All questions")
        self.summary, self.answers = Text("", wrap=True), AnswerList(session)
        self.charts = self.cards(3, captioned=False)
        top, plots = row(self.worker, self.question), row(*self.charts)
        top.addWidget(self.summary, 1)
        about = "A file for this worker: their habit and their mistakes on closed tasks, with no gold or colleagues."
        self.coach = button("Save coaching sheet…", self._save_sheet, tooltip=about)
        top.addWidget(self.coach)
        for place, stretch in enumerate((4, 3, 3)):
            plots.setStretch(place, stretch)
        self.lay_out(top, split(panel(plots), self.answers, [290, 260], stacked=True))
        self.worker.textActivated.connect(self._switch)
        self.question.activated.connect(lambda: self.refresh())
        self.answers.chosen.connect(self.choose)

    def ask(self, question: int | None) -> None:
        self._offer()
        self.question.setCurrentIndex(0 if question is None else question + 1)

    def _offer(self) -> None:
        self.worker.offer(sorted(self.session.snapshot.worker_names, key=str.casefold))
        self.question.offer(WholeQuestions(self.session.snapshot.answers).names)

    def _save_sheet(self) -> None:
        name, project = self.worker.currentText(), self.session.project
        safe = re.sub(r"[^\w .-]", "_", name)
        suggested = project.path.with_name(f"{project.path.stem} coaching {safe}.html")
        path, _ = QFileDialog.getSaveFileName(self, "Save coaching sheet", str(suggested), "Web page (*.html)")
        if path:
            self.session.act(
                lambda _: project.save_coaching_sheet(name, path),
                lambda _: self.session.notice.emit(f"Saved the coaching sheet as {path}"),
            )

    def _switch(self, name: str) -> None:
        self.name = name
        self.refresh()

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        if not snapshot.workers:
            return
        self._offer()
        self.worker.setCurrentText(self.name)
        worker = snapshot.worker_index(self.worker.currentText())
        self.worker_picked.emit(worker)
        self.question.setVisible(self.question.count() > 2)
        asked = 0 if self.question.count() == 2 else self.question.currentIndex() - 1
        question = asked if asked >= 0 else None

        def work(insight: Insight, _: Progress) -> tuple[str, list[Chart], Listed]:
            rows = worker_charts.compared_answers(insight, worker, question)
            flags = {insight.flag_title(flag): None for flag in insight.diagnostics.flags if flag.worker == worker}
            summary = worker_charts.summary(insight, worker, rows) + (f" Flags: {'; '.join(flags)}." if flags else "")
            charts = [worker_charts.answers(insight, rows, question), worker_charts.over_time(insight, rows)]
            wrong = Listed(insight, rows[insight.references.wrong[rows]])
            return summary, [*charts, worker_charts.by_group(insight, rows)], wrong

        self.compute(work, self._show)

    def _show(self, found: tuple[str, list[Chart], Listed]) -> None:
        summary, charts, wrong = found
        self.summary.setText(summary)
        show_charts(self.charts, charts)
        self.charts[2].setVisible(len(self.session.snapshot.items.group_names) > 1)
        none = "None of these answers goes against gold or the other workers."
        self.answers.show_answers(wrong, f"Most likely wrong ({len(wrong.tasks):,})", none)
