"""Finding the media files that are not where the project says."""

from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QFileDialog, QWidget

from tcrowd_desktop.domain.columns import TableColumn
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.gui.dialogs.action import ActionDialog
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import OrEmpty, Text
from tcrowd_desktop.gui.widgets.table import TableView


class RelinkDialog(ActionDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Missing media", "Search a folder…")
        self.summary, self.list = Text(wrap=True), TableView("Missing files")
        self.content = OrEmpty(self.list)
        self.content.explain("Looking…")
        self.cancel.setText("Close")
        self.lay_out(self.summary, self.content)
        self.resize(620, 440)
        self.relink(None)

    def save(self) -> None:
        start = str(self.session.project.path.parent)
        if folder := QFileDialog.getExistingDirectory(self, "The folder that holds the media", start):
            self.relink(Path(folder))

    def relink(self, folder: Path | None) -> None:
        project = self.session.project

        def work(progress: Progress) -> tuple[str, np.ndarray]:
            outcome = f"{project.relink_media(folder, progress)} " if folder else ""
            return outcome, np.array(project.missing_media(progress), object).reshape(-1, 3)

        self.act(work, lambda found: self._show(*found))

    def _show(self, outcome: str, missing: np.ndarray) -> None:
        advice = f"Missing: {counted(len(missing), 'file')}. Choose a folder that holds them; subfolders are searched."
        self.summary.setText(outcome + (advice if len(missing) else ""))
        self.list.show_columns([TableColumn("Item", missing[:, 0]), TableColumn("File", missing[:, 2])])
        self.content.explain("" if len(missing) else "Every media file is in place.")
        self.ok.setEnabled(bool(len(missing)))
