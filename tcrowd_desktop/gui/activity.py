"""What the background is doing: inference in the status bar, and a dialog for a slow action."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QProgressBar, QToolButton, QWidget

from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.gui.jobs import Job, SerialExecutor
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Text, button, column, row
from tcrowd_desktop.inference.em import Stop

_PATIENCE_MS = 500  # quicker work shows no progress


class InferenceStatus(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.text, self.bar, self.action = Text("", "muted"), QProgressBar(maximum=0, textVisible=False), QToolButton()
        self.bar.setFixedSize(80, 8)
        self.action.clicked.connect(self._act)
        self.setLayout(layout := row(self.text, self.bar, self.action))
        layout.setContentsMargins(0, 0, 6, 0)
        for signal in (session.fitting.busy_changed, session.stepped, session.changed):
            signal.connect(self._show)
        self._show()

    def _show(self) -> None:
        session = self._session
        running, trace = bool(session.fitting.current), session.analysis and session.analysis.estimate.trace
        if running:
            behind = f", {counted(session.answers_behind, 'answer')} behind" if session.answers_behind else ""
            self.text.setText(f"Estimating: iteration {len(session.steps)}{behind}")
        elif not len(session.snapshot.answers):
            self.text.clear()
        elif trace:
            self.text.setText(
                "Estimating was cancelled" if trace.stop is Stop.CANCELLED else "Estimates are up to date"
            )
            self.text.setToolTip(f"Inference {trace.stop} after {counted(len(trace.steps), 'iteration')}")
        self.bar.setVisible(running)
        self.action.setText("Cancel" if running else "Run again")
        self.action.setVisible(running or bool(trace and trace.stop is Stop.CANCELLED))

    def _act(self) -> None:
        if self._session.fitting.current:
            self._session.fitting.cancel()
        else:
            self._session.infer()


class ProgressDialog(QDialog):
    """Appears when one of an executor's jobs has taken half a second."""

    def __init__(self, parent: QWidget, executor: SerialExecutor) -> None:
        super().__init__(parent)
        self._executor = executor
        self._watched: Job | None = None
        self._waited = 0
        self.setWindowTitle("Working")
        self.setWindowModality(Qt.WindowModality.ApplicationModal)
        self.setMinimumWidth(380)
        self.message, self.bar = Text(wrap=True), QProgressBar(textVisible=False)
        self.setLayout(column(self.message, self.bar, row(None, button("Cancel", self.reject))))
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._poll)
        executor.busy_changed.connect(self._watch)

    def _watch(self) -> None:
        if self._executor.current is not self._watched:
            self._watched, self._waited = self._executor.current, 0
            self.hide()
            self._timer.stop()
            if self._watched:
                self._timer.start()

    def _poll(self) -> None:
        self._waited += self._timer.interval()
        if self._watched and self._waited >= _PATIENCE_MS:
            progress = self._watched.progress
            self.message.setText("Stopping…" if progress.cancelled else progress.message or "Working…")
            self.bar.setMaximum(0 if progress.fraction is None else 1000)
            self.bar.setValue(int(1000 * (progress.fraction or 0)))
            self.show()

    def reject(self) -> None:
        if self._watched:
            self._watched.progress.cancel()
