"""Choosing what to import: files, a folder or the clipboard."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from tcrowd_desktop.domain.import_choices import Pasted
from tcrowd_desktop.gui.dialogs.import_wizard import ImportWizard
from tcrowd_desktop.gui.dialogs.packets import return_packets
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.project.verbs.packets import is_packet

_TABLES = "*.csv *.tsv *.txt *.xlsx *.xlsm *.xls *.ods *.json *.jsonl *.ndjson *.zip *.conll *.xml *.yaml"


def bring_in(parent: QWidget, session: Session, paths: Sequence[Path]) -> None:
    def route(packets: list[Path]) -> None:
        if packets:
            return_packets(parent, session, packets)
        if others := [path for path in paths if path not in packets]:
            ImportWizard(parent, session, others).open()

    session.act(lambda _: [path for path in paths if is_packet(path)], route)


def choose_tables(parent: QWidget, session: Session, title: str) -> list[Path]:
    home = str(session.project.path.parent)
    names, _ = QFileDialog.getOpenFileNames(parent, title, home, f"Tables ({_TABLES});;All files (*)")
    return [Path(name) for name in names]


def import_files(parent: QWidget, session: Session) -> None:
    bring_in(parent, session, choose_tables(parent, session, "Import"))


def import_folder(parent: QWidget, session: Session) -> None:
    if name := QFileDialog.getExistingDirectory(parent, "Import a folder", str(session.project.path.parent)):
        bring_in(parent, session, [Path(name)])


def import_clipboard(parent: QWidget, session: Session) -> None:
    data = QApplication.clipboard().mimeData()
    if files := [Path(url.toLocalFile()) for url in (data.urls() if data else []) if url.isLocalFile()]:
        bring_in(parent, session, files)
    elif data and data.text().strip():
        ImportWizard(parent, session, [Pasted(data.text())]).open()
    else:
        session.refused.emit("The clipboard holds no table; copy cells in a spreadsheet first.")
