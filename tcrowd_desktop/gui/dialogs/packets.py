"""Writing packets, and reading them back."""

import re
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import tell
from tcrowd_desktop.project.verbs.packets import Packed

_PROBLEMS_IN_VIEW = 5


def export_packet(parent: QWidget, session: Session, worker: str) -> None:
    """Ask where, and write the worker's open tasks there."""
    project = session.project
    name = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "-", f"{project.path.stem} for {worker}")[:120]
    suggested = project.path.with_name(f"{name}.xlsx")
    chosen, _ = QFileDialog.getSaveFileName(parent, "Export a packet", str(suggested), "Excel workbook (*.xlsx)")

    def done(packed: Packed) -> None:
        session.notice.emit(str(packed))
        if packed.incomplete or packed.left_out:
            tell(parent, str(packed))

    if chosen:
        session.act(lambda progress: project.export_packet(worker, chosen, progress), done)


def choose_packets(parent: QWidget, session: Session) -> None:
    folder = str(session.project.path.parent)
    paths, _ = QFileDialog.getOpenFileNames(parent, "Return packets", folder, "Workbooks (*.xlsx *.xlsm *.ods *.xls)")
    if paths:
        return_packets(parent, session, [Path(path) for path in paths])


def return_packets(parent: QWidget, session: Session, paths: Sequence[Path]) -> None:
    """Read filled packets, and say what came of each. One that is refused does not stop the others."""

    def work(progress: Progress) -> tuple[list[str], list[str]]:
        results, problems = [], []
        for number, path in enumerate(paths):
            progress.update(f"Reading {path.name}", number / len(paths))
            try:
                returned = session.project.return_packet(path)
            except InputError as error:
                problems.append(str(error))
            else:
                results.append(str(returned))
                problems += [f"{path.name}: {problem}" for problem in returned.problems]
        return results, problems

    def report(outcome: tuple[list[str], list[str]]) -> None:
        results, problems = outcome
        parts = ["\n".join(results), "\n".join(problems[:_PROBLEMS_IN_VIEW])]
        if results and problems:
            parts.append("The rest is stored. Correct the workbook and return it again to add what was left out.")
        details = "\n".join(problems) if len(problems) > _PROBLEMS_IN_VIEW else ""
        box = tell(parent, "\n\n".join(filter(None, parts)), details)
        box.setIcon(QMessageBox.Icon.Warning if problems else QMessageBox.Icon.Information)

    session.act(work, report)
