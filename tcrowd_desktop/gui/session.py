"""An open project, as pages see it."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot
from shiboken6 import isValid

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.assignment.conditions import has_conditions
from tcrowd_desktop.domain.errors import TCrowdError
from tcrowd_desktop.domain.likelihood import Iteration
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.gui.jobs import Job, SerialExecutor
from tcrowd_desktop.inference.em import Stop
from tcrowd_desktop.project.facade import Project
from tcrowd_desktop.project.file import Change
from tcrowd_desktop.project.verbs.withdrawing import withdraw_unsupported

_LOOK_AGAIN_MS = 30_000  # hand-outs pass their deadline without any change to the file
_STEP_MS = 100  # iterations can come far faster than their plots are drawn


class Session(QObject):
    """Pages read `snapshot` and `analysis`, and change the project through `act`.
    Every change, from any thread, brings a new snapshot and then a new analysis."""

    changed = Signal()  # `snapshot` is new
    analysed = Signal()  # `analysis` is new
    stepped = Signal()  # `steps` is new
    notice = Signal(str)
    refused = Signal(str)
    navigate = Signal(str, object)  # a page's title, and the arguments of its `select`
    next_project_wanted = Signal()
    _committed = Signal(object)
    _step = Signal(object)

    def __init__(self, project: Project, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = project
        self.snapshot: Snapshot = project.snapshot()
        self.analysis: Analysis | None = None  # may be some answers behind `snapshot`, and has its own
        self.steps: list[Iteration] = []
        self._executors: list[SerialExecutor] = []
        self.verbs, self.fitting, self._reading, self._fetching = (self.executor() for _ in range(4))
        self.learning, self._withdrawing = self.executor(), self.executor()
        self._committed.connect(self._on_commit, Qt.ConnectionType.QueuedConnection)
        self._step.connect(self._on_step, Qt.ConnectionType.QueuedConnection)
        self._listener = self._committed.emit
        project.listeners.append(self._listener)
        self._clock = QTimer(self, interval=_LOOK_AGAIN_MS)
        self._clock.timeout.connect(self._read)
        self._clock.start()
        self._step_timer = QTimer(self, interval=_STEP_MS, singleShot=True)
        self._step_timer.timeout.connect(self.stepped)
        self.infer()

    def executor(self) -> SerialExecutor:
        executor = SerialExecutor(self)
        executor.refused.connect(self.refused)
        self._executors.append(executor)
        return executor

    def act(
        self,
        verb: Callable[[Progress], Any],
        then: Callable[[Any], object] | None = None,
        failed: Callable[[TCrowdError], object] | None = None,
    ) -> None:
        """Run one of the operator's actions in the background. A slow one shows its progress, with Cancel."""
        self.verbs.submit(Job(verb, then, failed))

    def fetch(self, owner: QObject, work: Callable[[], Any], then: Callable[[Any], object]) -> None:
        """Read something in the background for a short-lived `owner`, such as a dialog, which may be gone by then."""
        self._fetching.submit(Job(lambda _: work(), lambda result: isValid(owner) and then(result)))

    def show(self, page: str, **selection: object) -> None:
        self.navigate.emit(page, selection)

    @property
    def busy(self) -> bool:
        return any(executor.current for executor in self._executors)

    @property
    def answers_behind(self) -> int:
        seen = self.analysis.snapshot.answer_ids[-1:].sum() if self.analysis else 0
        return len(self.snapshot.answer_ids) - int(self.snapshot.answer_ids.searchsorted(seen, "right"))

    def infer(self) -> None:
        """A run in progress finishes, and one warm-started run follows."""

        def work(progress: Progress) -> Analysis:
            steps: list[Iteration] = []

            def on_step(step: Iteration) -> None:
                steps.append(step)
                self._step.emit(steps.copy())

            return self.project.fit(progress, on_step)

        self.fitting.latest(work, self._on_analysis)

    def close(self) -> None:
        """The project stays open."""
        self._clock.stop()
        self._step_timer.stop()
        self.project.listeners[:] = [each for each in self.project.listeners if each is not self._listener]
        for executor in self._executors:
            if executor is not self.verbs:
                executor.cancel()
        for executor in self._executors:
            executor.close(finish=executor is self.verbs)

    @Slot(object)
    def _on_commit(self, change: Change) -> None:
        if change.worker is None:
            self.notice.emit(change.action)
        self._read()

    def _read(self) -> None:
        self._reading.latest(lambda _: self.project.snapshot(), self._adopt)

    def _adopt(self, snapshot: Snapshot) -> None:
        if snapshot is self.snapshot or snapshot.revision < self.snapshot.revision:
            return
        if snapshot.model_key != self.snapshot.model_key:
            self.fitting.cancel()
        self.snapshot = snapshot
        self.infer()
        self.changed.emit()

    @Slot(object)
    def _on_step(self, steps: list[Iteration]) -> None:
        self.steps = steps
        if not self._step_timer.isActive():
            self._step_timer.start()

    def _on_analysis(self, analysis: Analysis) -> None:
        if analysis.snapshot.revision > self.snapshot.revision:
            self._adopt(analysis.snapshot)
        if analysis.snapshot.model_key == self.snapshot.model_key:
            self.analysis, self.steps = analysis, list(analysis.estimate.trace.steps)
            self._step_timer.stop()
            self.stepped.emit()
            self.analysed.emit()
            if analysis.estimate.trace.stop is not Stop.CANCELLED:
                self.learning.latest(self.project.learn, lambda is_new: self.infer() if is_new else None)
                if has_conditions(analysis.table):
                    self._withdrawing.latest(lambda _: withdraw_unsupported(self.project.services), lambda _: None)
