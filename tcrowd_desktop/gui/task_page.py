"""The base of the pages on which the operator works through tasks by keyboard."""

from PySide6.QtGui import QShowEvent

from tcrowd_desktop.gui.page import Page
from tcrowd_desktop.gui.sidebar import is_browsing
from tcrowd_desktop.gui.unconfirmed import Task
from tcrowd_desktop.gui.widgets.item_panel import ItemPanel


class TaskPage(Page):
    task: Task | None = None  # the one on the screen

    def send_keys_to(self, panel: ItemPanel) -> None:
        """It gets the focus when the page opens, and when a task appears after there was none."""
        self._panel, self._had_task = panel, False
        panel.drawn.connect(self._focus_first_task)

    def take_focus(self) -> None:
        if self.task:
            self._panel.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not is_browsing():
            self.take_focus()

    def _focus_first_task(self) -> None:
        if not self._had_task and self.isVisible() and not is_browsing():
            self.take_focus()
        self._had_task = self.task is not None
