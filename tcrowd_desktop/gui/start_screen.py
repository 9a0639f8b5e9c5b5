"""What the window shows before a project is open."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QApplication, QLabel, QListWidget, QListWidgetItem, QMenu, QProgressBar, QWidget

from tcrowd_desktop.gui.preferences import forget, recent_projects
from tcrowd_desktop.gui.widgets.basics import Card, Text, button, column, panel, row, tip

_PATH = Qt.ItemDataRole.UserRole
_ROWS_IN_VIEW = 5


class StartScreen(QWidget):
    chosen = Signal(object)  # a recent project's path

    def __init__(self, new: Callable[[], object], open_: Callable[[], object], demo: Callable[[str], object]) -> None:
        super().__init__()
        self.recent = QListWidget()
        self.recent.setObjectName("recent")
        self.recent.setAccessibleName("Recent projects")
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.recent.customContextMenuRequested.connect(self._offer_removal)
        self.recent.itemClicked.connect(self._choose)
        self.recent.itemActivated.connect(self._choose)
        self._recent_card = Card(self.recent, heading="Recent projects")
        self._waiting = QProgressBar(maximum=0, textVisible=False)
        self._waiting.hide()
        self._waiting.setAccessibleName("Opening")
        policy = self._waiting.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._waiting.setSizePolicy(policy)

        logo = QLabel()
        logo.setPixmap(QApplication.windowIcon().pixmap(64, 64))
        slogan = "See which workers are good and which answers are doubtful, and ask only where it helps."
        heading = row(logo, column(None, Text("T-Crowd Desktop", "title"), Text(slogan, "muted", wrap=True), None))
        heading.setStretch(1, 1)
        heading.setSpacing(14)
        demos = row(button("Try the demo", lambda: demo("cards")), button("Tickets demo", lambda: demo("tickets")))
        ways = row()
        for name, about, action in (
            (
                "Start",
                "Bring a spreadsheet of items, or answers that you already have.",
                button("New project…", new, True),
            ),
            ("Continue", "A project is one .tcrowd file, on this computer or on a share.", button("Open…", open_)),
            ("Look around", "Small projects with a simulated team, ready to explore.", demos),
        ):
            ways.addWidget(Card(Text(about, "muted", wrap=True), None, action, heading=name), 1)
        hint = Text("You can also drop a project, or a file of items or answers, on this window.", "muted", wrap=True)
        middle = column(heading, ways, self._recent_card, hint, self._waiting)
        middle.setSpacing(14)
        self._middle = panel(middle)
        self._middle.setFixedWidth(self.fontMetrics().averageCharWidth() * 104)
        self.setLayout(column(None, row(None, self._middle, None), None))
        self.refresh()

    def refresh(self) -> None:
        self.recent.clear()
        for path in recent_projects():
            item = QListWidgetItem(f"{path.stem}\n{path.parent}", self.recent)
            item.setData(_PATH, path)
            item.setToolTip(tip(str(path)))
        if count := self.recent.count():
            self.recent.ensurePolished()
            self.recent.setFixedHeight(self.recent.sizeHintForRow(0) * min(count, _ROWS_IN_VIEW) + 2)
        self._recent_card.setVisible(count > 0)

    def show_busy(self, busy: bool) -> None:
        self._waiting.setVisible(busy)
        self.setEnabled(not busy)

    def _choose(self, item: QListWidgetItem) -> None:
        if self.isEnabled():  # some desktops send both a click and an activation
            self.chosen.emit(item.data(_PATH))

    def _offer_removal(self, place: QPoint) -> None:
        if item := self.recent.itemAt(place):
            path, menu = item.data(_PATH), QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction("Remove from this list", lambda: forget(path)).triggered.connect(self.refresh)
            menu.popup(self.recent.mapToGlobal(place))
