"""Switching the workers' page on and off."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox

from tcrowd_desktop.domain.errors import TCrowdError
from tcrowd_desktop.gui.jobs import Job
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.sharing import SHARING
from tcrowd_desktop.gui.widgets.basics import Card, Text, button, clear, column, row
from tcrowd_desktop.web import LOOPBACK, PORT

if TYPE_CHECKING:
    from tcrowd_desktop.project.facade import Project
    from tcrowd_desktop.web.server import Server


class Switch(Card):
    """Off, and for this computer only, each time the application starts."""

    switched = Signal()

    def __init__(self, session: Session) -> None:
        self.where, self.port = QComboBox(), QSpinBox(minimum=1024, maximum=65_535)
        self.toggle = button("Switch on", self._toggle, primary=True)
        self.state, self.problem = Text("", "muted", wrap=True), Text("", "error", wrap=True)
        self.refill = QCheckBox("Give a worker whose queue runs out the next best batch")
        self._others = column()
        controls = row(Text("Open to"), self.where, Text("Port"), self.port, self.toggle, None)
        super().__init__(
            controls, self.state, self.problem, self.refill, self._others, heading="Answering in a browser"
        )
        self._session, self._executor = session, session.executor()
        self.where.setAccessibleName("Open to")
        self.where.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.where.addItem("This computer only", LOOPBACK)
        self.port.setAccessibleName("Port")
        self.port.setValue(int(str(QSettings().value("port", PORT))))
        self.where.activated.connect(self._move)
        self.refill.clicked.connect(self._set_refill)
        self._executor.submit(Job(_network_addresses, self._offer))
        self._show()

    @property
    def server(self) -> Server | None:
        """While this project is shared."""
        return SHARING.server if self._session.project in SHARING.projects else None

    def _offer(self, addresses: list[str]) -> None:
        for address in addresses:
            self.where.addItem(f"The office network ({address})", address)
        if SHARING.server:
            self.where.setCurrentIndex(max(self.where.findData(SHARING.server.host), 0))

    def _set_refill(self, on: bool) -> None:
        self._session.act(lambda _: self._session.project.configure(auto_refill=on))

    def _toggle(self) -> None:
        self._run(self.server is None)

    def _move(self) -> None:
        if self.server and self.server.host != self.where.currentData():
            self._run(True)

    def _run(self, on: bool) -> None:
        host, port = self.where.currentData(), self.port.value()
        QSettings().setValue("port", port)

        project = self._session.project
        self._submit(lambda: SHARING.start(project, host, port) if on else SHARING.stop(project))

    def _submit(self, work: Callable[[], None]) -> None:
        self.setEnabled(False)
        self._executor.submit(Job(lambda _: work(), self._show, self._show))

    def _show_other(self, project: Project) -> None:
        stop = button("Switch off", partial(self._submit, partial(SHARING.stop, project)))
        stop.setAccessibleName(f"Switch off {project.path.stem}")
        self._others.addLayout(row(Text(f"The links of {project.path.stem} work too.", "muted"), stop, None))

    def _show(self, error: TCrowdError | None = None) -> None:
        self.setEnabled(True)
        self.port.setEnabled(SHARING.server is None)
        clear(self._others)
        for project in SHARING.projects:
            if project is not self._session.project:
                self._show_other(project)
        self.toggle.setText("Switch off" if self.server else "Switch on")
        self.problem.setText(str(error or ""))
        self.problem.setVisible(error is not None)
        if self.server is None:
            self.state.setText("Off. No link works until you switch it on.")
        elif self.server.host == LOOPBACK:
            self.state.setText("On, for this computer only. Choose the office network to let other devices in.")
        else:
            self.state.setText("On, for the network, until you switch it off or quit. Traffic is not encrypted.")
        self.switched.emit()


def _network_addresses(_: object) -> list[str]:
    from tcrowd_desktop.web.server import network_addresses  # Flask loads here, off the window's thread

    return network_addresses()
