"""Starting a pilot."""

import numpy as np
from PySide6.QtWidgets import QFormLayout, QSpinBox, QWidget

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.gui.dialogs.action import ActionDialog
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Text
from tcrowd_desktop.gui.widgets.name_picker import TickList

_USUAL_ITEMS, _MOST_ITEMS = 20, 1_000
_ABOUT = (
    "The items are drawn at random, from those that nobody has yet where there are enough. "
    "To choose them yourself, select them on the Tasks page and use Actions > Hand out."
)


class StartPilotDialog(ActionDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Start a pilot", "Start the pilot")
        snapshot = session.snapshot
        self.count = QSpinBox(minimum=1, maximum=min(snapshot.table.n_items, _MOST_ITEMS), value=_USUAL_ITEMS)
        self.workers = TickList("Workers", snapshot.worker_names[snapshot.active], ticked=True)
        form = QFormLayout()
        form.addRow("&Items", self.count)
        form.addRow("&Workers", self.workers)
        self.lay_out(Text("Everybody labels the same items", "lead"), Text(_ABOUT, "muted", wrap=True), form)
        self.resize(460, 380)

    def save(self) -> None:
        project, count, workers = self.session.project, self.count.value(), self.workers.ticked()

        def start(_: object) -> None:
            if len(workers) < 2:
                raise InputError("A pilot compares answers, so it needs two or more workers.")
            snapshot = project.snapshot()
            table = snapshot.answers
            begun = np.zeros(table.n_items, bool)
            begun[table.tasks.item(np.concatenate([table.task, table.known.task, snapshot.pending.task]))] = True
            # From the end of the order that spot checks follow, so that those are not the pilot's items again.
            order = snapshot.items.random_order[::-1]
            project.pilot(snapshot.items.keys[order[np.argsort(begun[order], kind="stable")][:count]], workers)

        self.act(start)
