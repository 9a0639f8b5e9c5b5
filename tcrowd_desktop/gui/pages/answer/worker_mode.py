"""Worker mode: the whole screen for answering, on a computer that workers share."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QCloseEvent
from PySide6.QtWidgets import (
    QInputDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMainWindow,
    QMenuBar,
    QStackedWidget,
    QWidget,
)

from tcrowd_desktop.domain.team import Role
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.gui.pages.answer.view import AnswerView
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Card, Text, ask_first, button, column, panel, row


class WorkerMode(QWidget):
    """Hides the operator's window, with its estimates and everyone's answers, until it is left."""

    def __init__(self, session: Session, operators: QWidget) -> None:
        super().__init__()
        self._session, self._operators, self._password = session, operators, ""
        self._detached_menus: list[QAction] = []
        self.setWindowTitle("T-Crowd: worker mode")
        session.destroyed.connect(self.deleteLater)
        self.view = AnswerView(session, shared=True)
        self.names = QListWidget()
        self.names.setAccessibleName("Your name")
        self.names.setStyleSheet("QListWidget { font-size: 14pt; border: none; } QListWidget::item { padding: 8px; }")
        self.names.itemActivated.connect(self._sit)
        self.names.itemClicked.connect(self._sit)
        self.finish = button("Finish, and change worker", lambda: self.view.when_saved(self._finish))
        self.finish.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.problem = Text("", "error", wrap=True)
        card = Card(Text("Who is answering?", "title"), self.names, self.problem)
        card.setFixedWidth(460)
        who = column(row(None, card, None), row(None, button("Leave worker mode", self.close)))
        working = column(row(None, self.finish), self.view)
        self._stack = QStackedWidget()
        self._stack.addWidget(panel(who))
        self._stack.addWidget(panel(working))
        self.setLayout(layout := column(self._stack))
        layout.setContentsMargins(18, 14, 18, 14)
        layout.setMenuBar(QMenuBar())  # macOS keeps the previous menu bar for a window that has none

    def open(self) -> None:
        ask = "A password for coming back to the operator's window.\nLeave it empty if none is needed."
        self._password, sure = QInputDialog.getText(self._operators, "Worker mode", ask, QLineEdit.EchoMode.Password)
        if not sure:
            return
        self.setGeometry(self._operators.screen().geometry())
        self.showFullScreen()
        self.activateWindow()
        self._operators.hide()
        self._detach_operator_menus()
        self._ask_who()

    def _detach_operator_menus(self) -> None:
        """A global menu bar, as on macOS, keeps a hidden window's menus and their shortcuts active."""
        if isinstance(self._operators, QMainWindow):
            menu_bar = self._operators.menuBar()
            for action in menu_bar.actions():  # PySide's clear() would invalidate the actions
                menu_bar.removeAction(action)
                self._detached_menus.append(action)

    def _restore_operator_menus(self) -> None:
        if isinstance(self._operators, QMainWindow):
            self._operators.menuBar().addActions(self._detached_menus)
            self._detached_menus = []

    def _finish(self) -> None:
        if self.view.unsaved:
            question = f"Your answers on {counted(self.view.unsaved, 'item')} are not saved."
            ask_first(self, "Change worker", question, "Finish anyway", self._ask_who)
        else:
            self._ask_who()

    def _ask_who(self) -> None:
        self.view.seat("")
        people = [w.name for w in self._session.snapshot.workers if w.role is Role.PERSON and not w.paused]
        self.names.clear()
        self.names.addItems(sorted(people, key=str.casefold))
        self.names.setCurrentRow(0)
        self.problem.setText("" if people else "There are no workers yet; the operator adds them on the Workers page.")
        self._stack.setCurrentIndex(0)
        self.names.setFocus()

    def _sit(self, chosen: QListWidgetItem) -> None:
        self._stack.setCurrentIndex(1)
        self.view.seat(chosen.text())
        self.view.setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.isVisible():
            return
        if self._password:
            typed, sure = QInputDialog.getText(self, "Leave worker mode", "Password", QLineEdit.EchoMode.Password)
            if typed != self._password:
                self.problem.setText("That is not the password." if sure else "")
                event.ignore()
                return
        self._restore_operator_menus()
        self._operators.show()
        self._operators.activateWindow()
