"""The menu of actions on a selection: under a button, on a table's rows, and on a chart's marks."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QAbstractItemView, QDialog, QMenu, QPushButton, QWidget

from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.gui.dialogs.export import ExportDialog
from tcrowd_desktop.gui.selection.dialogs import AskAgainDialog, DecideDialog, EditDialog, HandOutDialog, MoveDialog
from tcrowd_desktop.gui.selection.selected import Selected
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import ask_first, literal, tip
from tcrowd_desktop.gui.widgets.chart import ChartPlot

Source = Callable[[], Selected | None]
_DIALOGS: dict[str, Callable[..., QDialog]] = {
    "&Hand out…": HandOutDialog,
    "&Ask again…": AskAgainDialog,
    "&Decide…": DecideDialog,
    "Make &gold…": partial(DecideDialog, as_gold=True),
    "Move to a &batch…": MoveDialog,
    "&Edit…": EditDialog,
}


def fill_menu(menu: QMenu, owner: QWidget, session: Session, selected: Selected | None) -> None:
    if selected is None or not len(selected.tasks):
        menu.addAction("Select one or more rows first").setEnabled(False)
        return
    project, table = session.project, selected.snapshot.table
    menu.addAction(literal(selected.text[0].upper() + selected.text[1:])).setEnabled(False)
    menu.addSeparator()
    actions = [
        menu.addAction(text, partial(_open, dialog, owner, session, selected)) for text, dialog in _DIALOGS.items()
    ]
    if np.isin(table.known.task, selected.tasks, kind="table").any():
        release = partial(session.act, lambda _: project.release_tasks(selected.for_verb()))
        actions.append(menu.addAction("&Take back gold and decisions", release))
    actions.append(menu.addAction("&Remove…", partial(_remove, owner, session, selected)))
    for action in actions:
        action.setEnabled(not project.read_only_reason)
    menu.addSeparator()
    if len(selected.items) == 1:
        menu.addAction("S&imilar items", partial(_show_similar, session, selected.keys[0]))
    menu.addAction("E&xport these items…", lambda: ExportDialog(owner, session, items=selected.keys).open())
    if selected.snapshot.epoch == session.snapshot.epoch:
        menu.addAction("&Show on the Tasks page", partial(session.show, "Tasks", tasks=selected.tasks))


def _show_similar(session: Session, key: str) -> None:
    def show(found: pd.DataFrame) -> None:
        snapshot = session.snapshot
        items = snapshot.items.index.get_indexer([key, *found["item"]])
        if len(found):
            session.show("Tasks", tasks=snapshot.table.tasks.of_items(items[items >= 0]))
        else:
            session.refused.emit("No item is like this one in its text, its numbers or imported feature vectors.")

    session.act(lambda progress: session.project.similar_items(key, progress=progress), show)


def _open(dialog: Callable[..., QDialog], owner: QWidget, session: Session, selected: Selected) -> None:
    dialog(owner, session, selected).open()


def _remove(owner: QWidget, session: Session, selected: Selected) -> None:
    keys = selected.keys
    text = f"Remove {counted(len(keys), 'item')} with all answers, gold and notes? Edit > Undo brings them back."
    ask_first(owner, "Remove", text, "Remove", lambda: session.act(lambda _: session.project.remove_items(keys)))


class ActionsButton(QPushButton):
    def __init__(self, session: Session, source: Source) -> None:
        super().__init__("Actions")
        self._session, self._source = session, source
        self.setProperty("role", "menu")
        self.setToolTip(tip("Hand out, ask again, decide, make gold, move, edit or remove what is selected."))
        self.setMenu(QMenu(self))
        self.menu().aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        self.menu().clear()
        fill_menu(self.menu(), self, self._session, self._source())


def offer_actions(view: QAbstractItemView, session: Session, source: Source) -> None:
    """On a right click, above the view's own actions."""
    _on_right_click(view, view.viewport(), session, lambda _: source())


def offer_chart_actions(plot: ChartPlot, session: Session, snapshot: Callable[[], Snapshot | None]) -> None:
    """On a right click on a mark. `snapshot` gives the one that the chart was made from."""

    def behind(place: QPoint) -> Selected | None:
        found, source = plot.selection_at(place), snapshot()
        if found is None or source is None:
            return None
        return Selected(source, found.tasks, source.worker_names[found.workers[0]] if len(found.workers) == 1 else None)

    _on_right_click(plot.view, plot.view.viewport(), session, behind)


def _on_right_click(
    view: QWidget, viewport: QWidget, session: Session, selected_at: Callable[[QPoint], Selected | None]
) -> None:
    def pop_up(place: QPoint) -> None:
        menu = QMenu(view)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if (selected := selected_at(place)) and len(selected.tasks):
            fill_menu(menu, view, session, selected)
        menu.addActions(view.actions())
        menu.popup(viewport.mapToGlobal(place))

    view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    view.customContextMenuRequested.connect(pop_up)
