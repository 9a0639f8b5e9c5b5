"""How far the project has come, how right it is, and what to do next."""

from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStackedWidget

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.domain.errors import TCrowdError
from tcrowd_desktop.gui import first_steps
from tcrowd_desktop.gui.dialogs.stopping import StoppingDialog
from tcrowd_desktop.gui.jobs import Job
from tcrowd_desktop.gui.page import Page
from tcrowd_desktop.gui.pages.overview.next_step import NextStep
from tcrowd_desktop.gui.pages.overview.plots import LivePlots
from tcrowd_desktop.gui.pages.overview.progress import ProjectProgress
from tcrowd_desktop.gui.selection.menu import offer_actions
from tcrowd_desktop.gui.selection.selected import Selected
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Figure, Text, button, column, panel, row
from tcrowd_desktop.gui.widgets.table import TableView
from tcrowd_desktop.project.demo import play_round

_PAUSE_MS = 400  # between the simulated team's rounds, so that the figures can be followed
_MOST_QUESTIONS = 12  # in view at once
_FIGURES = {
    "finished": ("Finished", "An item is finished once every question about it is settled."),
    "accuracy": (
        "Measured accuracy",
        "The share of right results, by your spot checks. Of several questions, this is the lowest.",
    ),
    "pace": ("Pace", "Over the last seven days. An item counts once for each worker who answers it."),
    "finish": ("Finish date", "When the team will have given the answers that are still needed."),
}


class OverviewPage(Page):
    title, icon = "Overview", "mdi6.view-dashboard-outline"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._executor, self._team_executor = session.executor(), session.executor()
        self._shown: Analysis | None = None
        self._progress: ProjectProgress | None = None
        about = "The demo's simulated workers take hand-outs and answer them, until nothing is left."
        self.play = button("Run simulated team", self._play, tooltip=about)
        self.play.setEnabled(not session.project.read_only_reason)
        self.play.setCheckable(True)
        self.header.addWidget(button("Stopping and budget…", lambda: StoppingDialog(self, session).open()))
        self.header.addWidget(self.play)

        self.figures = {name: Figure(*texts) for name, texts in _FIGURES.items()}
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Finished items")
        self.figures["finished"].body.insertWidget(4, self.bar)
        figures = row()
        for figure in self.figures.values():
            figures.addWidget(figure, 1)
        self.next_step, self.plots = NextStep(session), LivePlots(session)
        self.questions, self.summary = TableView("Progress by question"), Text("", "muted", wrap=True)
        self.questions.activated.connect(self._open_question)
        offer_actions(self.questions, session, self._selected)
        self.checklist, self.content = first_steps.Checklist(session), QStackedWidget()
        self.content.addWidget(self.checklist)
        parts = column(figures, self.next_step, self.questions, self.summary, self.plots, None)
        for part, stretch in ((self.questions, 100), (self.plots, 10)):
            parts.setStretchFactor(part, stretch)
        self.content.addWidget(panel(parts))
        self.body.addWidget(self.content, 1)

    def refresh(self) -> None:
        snapshot, analysis = self.session.snapshot, self.session.analysis
        self.play.setVisible(snapshot.settings.demo_seed is not None)
        self.content.setCurrentIndex(int(len(snapshot.answers) > 0))
        if not len(snapshot.answers):
            self.checklist.refresh()
        elif analysis and analysis.table.n_tasks and analysis is not self._shown:
            self._shown = analysis
            self._executor.latest(lambda _: ProjectProgress(analysis), self._show)

    def _show(self, progress: ProjectProgress) -> None:
        self._progress = progress
        for name, texts in progress.figures().items():
            self.figures[name].show_value(*texts)
        self.bar.setMaximum(progress.items)
        self.bar.setValue(progress.finished)
        self.next_step.show_progress(progress)
        self.questions.show_columns(progress.columns)
        self.questions.fit_height(_MOST_QUESTIONS)
        self.summary.setText(progress.summary)
        self.plots.show_analysis(progress.tasks.analysis)

    def _selected(self) -> Selected | None:
        if self._progress is None:
            return None
        tasks = self._progress.tasks
        return Selected.of_whole(tasks, tasks.index.of_questions(np.sort(self.questions.selected_rows())))

    def _open_question(self) -> None:
        if current := self.questions.current():
            self.session.show("Tasks", question=self.questions.source.columns[0].text_of(current[0]))

    def _play(self) -> None:
        self.play.setText("Stop simulated team" if self.play.isChecked() else "Run simulated team")
        if self.play.isChecked() and not self._team_executor.current:
            work = partial(play_round, self.session.project)
            self._team_executor.submit(Job(work, self._played, self._not_played))

    def _played(self, answers: int) -> None:
        if not answers:
            self.play.setChecked(False)
            self.session.notice.emit("The simulated team has nothing left to do")
        QTimer.singleShot(_PAUSE_MS if answers else 0, self, self._play)

    def _not_played(self, error: TCrowdError) -> None:
        self.play.setChecked(False)
        self._play()
        self.session.refused.emit(str(error))


PAGE = OverviewPage
