"""An item with all its questions and answers, where the operator decides tasks or makes gold."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import OrEmpty, column, panel, row, stretched, tip
from tcrowd_desktop.gui.widgets.item_panel import ItemPanel


class DecisionCard(OrEmpty):
    """It stores what is chosen, unless it is `quick`: a page that moves on at each key does that itself."""

    chosen = Signal(str, str, object)

    def __init__(self, session: Session, *buttons: QWidget, quick: bool = False) -> None:
        self.panel = ItemPanel(session, "Decide", quick)
        self.as_gold, self.why = QCheckBox("As g&old"), QLineEdit(placeholderText="Why? Optional, for coaching")
        self.as_gold.setToolTip(tip("Gold is known to be true: workers are scored against it."))
        self.why.setAccessibleName("Why this is the right value")
        footer = row(self.why, self.as_gold, *buttons)
        super().__init__(panel(stretched(column(self.panel, footer), 0)))
        self._session = session
        self._explained_item: str | None = None  # the item that the text in `why` is about
        self.setMinimumWidth(340)
        for each in (self.as_gold, self.why):
            each.setEnabled(not session.project.read_only_reason)
        self.as_gold.clicked.connect(lambda: self.panel.setFocus())
        self.why.returnPressed.connect(self.panel.setFocus)
        self.panel.chosen.connect(self.chosen if quick else lambda *choice: session.act(self.verb(*choice)))
        self.panel.drawn.connect(self._clear_stale_explanation)
        self.clear()

    def show_item(self, key: str, question: str = "", heading: str = "") -> None:
        self.explain("")
        self.panel.show_item(key, question, heading=heading or key)

    def clear(self) -> None:
        self.panel.clear()
        self.explain("Select a row to see its item and all its answers.")

    def verb(self, item: str, question: str, value: object) -> Callable[[object], object]:
        """What stores this choice. The explanation goes with it, and is then cleared."""
        project, why = self._session.project, self.why.text().strip()
        fix = project.set_gold if self.as_gold.isChecked() else project.decide
        self.why.clear()
        return lambda _: fix(item, question, value, why)

    def _clear_stale_explanation(self) -> None:
        if self.panel.item != self._explained_item:
            self._explained_item = self.panel.item
            self.why.clear()
