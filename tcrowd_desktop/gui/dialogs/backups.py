"""Making and restoring backups, and recovering a project that no longer opens."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from tcrowd_desktop.domain.columns import TableColumn
from tcrowd_desktop.gui.dialogs.action import ActionDialog
from tcrowd_desktop.gui.jobs import Job, SerialExecutor
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import OrEmpty, Text, ask_first, button, tell
from tcrowd_desktop.gui.widgets.table import TableView
from tcrowd_desktop.project.backups import BACKUP_SECONDS
from tcrowd_desktop.project.verbs.restoring import Backup, Damaged, backups_of, restore_file


def _when(backup: Backup) -> str:
    return f"{backup.time.astimezone():%a %d %b %Y, %H:%M:%S}"


class BackupsDialog(ActionDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Backups", "Restore")
        self._backups: list[Backup] = []
        self.cancel.setText("Close")
        self.list = TableView("Backups")
        self.list.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.list.picked.connect(lambda: self.ok.setEnabled(len(self.list.selected_rows()) == 1))
        self.content, self.now = OrEmpty(self.list), button("Back up now", self._back_up)
        self.now.setAutoDefault(False)
        self.buttons.addButton(self.now, QDialogButtonBox.ButtonRole.ResetRole)
        advice = (
            f"A backup is made every {BACKUP_SECONDS // 60} minutes while the project changes, in a folder beside it. "
            "Restoring one takes out everything done since, workers' answers included. "
            "The project as it stands is backed up first, so you can return to it here."
        )
        self.lay_out(Text(advice, wrap=True), self.content)
        self.resize(560, 440)
        self.ok.setEnabled(False)
        self.act(lambda _: session.project.backups(), self._show)

    def _show(self, backups: list[Backup]) -> None:
        self._backups = backups
        sizes = np.array([backup.size for backup in backups], int)
        made = TableColumn("Made", -np.arange(len(backups)), text=lambda k: _when(backups[k]))
        size = TableColumn("Size", sizes, lambda size: QLocale().formattedDataSize(int(size), 1))
        occasion = TableColumn("Kept for good", np.array([backup.occasion for backup in backups], object))
        self.list.show_columns([made, size, occasion])
        self.list.select_rows([])
        self.ok.setEnabled(False)
        self.content.explain("" if backups else "There is no backup yet.")

    def _back_up(self) -> None:
        def work(_: object) -> list[Backup]:
            self.session.project.back_up()
            return self.session.project.backups()

        self.act(work, self._show)

    def save(self) -> None:
        backup = self._backups[self.list.selected_rows()[0]]
        self.act(lambda _: self.session.project.restore(backup.path))


def offer_recovery(
    parent: QWidget, executor: SerialExecutor, error: Exception, reopen: Callable[[Path], object]
) -> None:
    """Show why a project did not open and, if it is damaged and has a backup, offer the newest."""
    if not isinstance(error, Damaged):
        tell(parent, str(error))
        return
    path = error.path

    def ask(backups: list[Backup]) -> None:
        if not backups:
            tell(parent, str(error))
            return
        text = f"{path.name} cannot be opened. Restore its backup of {_when(backups[0])}? The damaged file is kept."
        job = Job(lambda _: restore_file(path, backups[0].path), lambda _: reopen(path))
        ask_first(parent, "T-Crowd", text, "Restore", lambda: executor.submit(job))

    executor.submit(Job(lambda _: backups_of(path), ask))
