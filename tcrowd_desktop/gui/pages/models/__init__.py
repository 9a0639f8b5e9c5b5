"""What the items' content and the team's own models predict, and what is done with that."""

from PySide6.QtWidgets import QTabWidget

from tcrowd_desktop.gui.dialogs.choose_import import choose_tables
from tcrowd_desktop.gui.dialogs.import_wizard import ImportWizard
from tcrowd_desktop.gui.page import Page
from tcrowd_desktop.gui.pages.models.accepting import AcceptTab
from tcrowd_desktop.gui.pages.models.accuracy import AccuracyTab
from tcrowd_desktop.gui.pages.models.sources import SettingsTab
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Text, button


class ModelsPage(Page):
    title, icon = "Models", "mdi6.robot-outline"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.activity = Text("", "muted")
        self.add = button("Import predictions…", self._import, tooltip="From one of your own models, or an LLM.")
        self.header.addWidget(self.activity)
        self.header.addWidget(self.add)
        self.accuracy, self.accepting, self.settings = AccuracyTab(session), AcceptTab(session), SettingsTab(session)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.accuracy, "Accuracy")
        self.tabs.addTab(self.accepting, "Accept predictions")
        self.tabs.addTab(self.settings, "Settings")
        self.body.addWidget(self.tabs, 1)
        self.tabs.currentChanged.connect(self.refresh)
        session.learning.busy_changed.connect(self._show_activity)
        self.startTimer(500)

    def refresh(self) -> None:
        self.add.setEnabled(not self.session.project.read_only_reason)
        (self.accuracy, self.accepting, self.settings)[self.tabs.currentIndex()].refresh()

    def timerEvent(self, event: object) -> None:
        self._show_activity()

    def _show_activity(self) -> None:
        job = self.session.learning.current
        share = "" if not job or job.progress.fraction is None else f": {job.progress.fraction:.0%}"
        self.activity.setText(f"{job.progress.message}{share}…" if job and job.progress.message else "")

    def _import(self) -> None:
        if paths := choose_tables(self, self.session, "Import predictions"):
            ImportWizard(self, self.session, paths, content="predictions").open()


PAGE = ModelsPage
