"""Workers' comments and skips, and the operator's replies."""

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QCheckBox, QLineEdit

from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.domain.columns import TableColumn
from tcrowd_desktop.domain.wording import counted, moment_text, shortened
from tcrowd_desktop.gui.page import Page
from tcrowd_desktop.gui.selection.selected import Selected
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Card, OrEmpty, Text, button, column, panel, row, split, stretched
from tcrowd_desktop.gui.widgets.decision_card import DecisionCard
from tcrowd_desktop.gui.widgets.item_table import ItemTable

_IDENTITY = ["worker", "item", "kind", "text"]
_LONGEST_SHOWN = 600


class InboxPage(Page):
    title, icon = "Inbox", "mdi6.inbox-outline"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._executor = session.executor()
        self._messages = pd.DataFrame(columns=[*_IDENTITY, "read", "reply"])
        self._replying_to: tuple[str, str] | None = None  # a worker and an item
        self.unread_only, self.all_read = QCheckBox("Only unread"), button("Mark all as read", self._mark_all)
        self.header.addWidget(self.unread_only)
        self.header.addWidget(self.all_read)
        self.table, self.detail = ItemTable("Messages", session, self._behind), DecisionCard(session)
        self.message, self.earlier = Text("", wrap=True), Text("", "muted", wrap=True)
        self.reply = QLineEdit(placeholderText="Your reply appears on the worker's page")
        self.reply.setAccessibleName("Reply")
        self.send, self.read = button("Send", self._send, primary=True), button("Mark as read", self._mark)
        self.card = Card(self.message, self.earlier, row(self.reply, self.send))
        self.card.heading.show()
        self.card.heading.setWordWrap(True)
        self.count = Text("", "muted")
        left = column(self.table, row(self.count, None, self.read, self.table.actions_button()), self.card)
        self.content = OrEmpty(split(panel(stretched(left, 0)), self.detail, [58, 42]))
        self.body.addWidget(self.content, 1)
        self.unread_only.toggled.connect(self.refresh)
        self.table.picked.connect(self._show_message)
        self.table.activated.connect(lambda: self.reply.setFocus())
        self.reply.returnPressed.connect(self._send)

    def refresh(self) -> None:
        unread_only = self.unread_only.isChecked()
        self._executor.latest(lambda _: self.session.project.inbox(unread_only), self._show)

    def _show(self, messages: pd.DataFrame) -> None:
        # Rows shift as messages come in, so the selection follows its messages.
        current = self.table.current()
        chosen = self._messages.iloc[[*(current[:1] if current else ()), *self.table.selected_rows()]]
        self._messages = messages
        found = {name: messages[name].to_numpy() for name in (*_IDENTITY, "read", "reply")}
        seconds = (messages["time"] - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()
        self.table.blockSignals(True)
        self.table.show_columns(
            [
                TableColumn("From", found["worker"], text=lambda k: "● " * (not found["read"][k]) + found["worker"][k]),
                TableColumn("Message", found["text"], text=lambda k: _said(found["kind"][k], found["text"][k])),
                TableColumn("Item", found["item"]),
                TableColumn("When", seconds, moment_text),
            ]
        )
        rows = pd.MultiIndex.from_frame(messages[_IDENTITY]).get_indexer(pd.MultiIndex.from_frame(chosen[_IDENTITY]))
        self.table.select_rows(rows[rows >= 0] if (rows >= 0).any() else self.table.source.rows[:1])
        self.table.blockSignals(False)
        unread = int(np.count_nonzero(~found["read"]))
        self.count.setText(f"{counted(len(messages), 'message')}, {unread:,} unread")
        self.all_read.setEnabled(unread > 0 and not self.session.project.read_only_reason)
        empty = "Nothing is unread." if self.unread_only.isChecked() else "Workers' comments and skips arrive here."
        self.content.explain("" if len(messages) else empty)
        self._show_message()

    def _show_message(self) -> None:
        current = self.table.current()
        self.card.setEnabled(current is not None and not self.session.project.read_only_reason)
        self.read.setEnabled(self.card.isEnabled())
        if current is None:
            self.detail.clear()
            return
        message = self._messages.iloc[current[0]]
        if self._replying_to != (message["worker"], message["item"]):
            self._replying_to = message["worker"], message["item"]
            self.reply.clear()
        self.card.heading.setText(f"{message['worker']}, on {message['item']}")
        self.message.setText(_said(message["kind"], message["text"]))
        self.earlier.setText(f"You replied: {shortened(message['reply'], _LONGEST_SHOWN)}")
        self.earlier.setVisible(bool(message["reply"]))
        self.detail.show_item(message["item"])

    def _behind(self, rows: Ints) -> Selected:
        snapshot = self.session.snapshot
        items = snapshot.items.index.get_indexer(self._messages["item"].iloc[rows].unique())
        return Selected.of_items(snapshot, items[items >= 0])

    def _send(self) -> None:
        if (to := self._replying_to) and (text := self.reply.text().strip()):

            def keep_text(error: Exception) -> None:
                self.reply.setText(text)
                self.session.refused.emit(str(error))

            self.reply.clear()
            self.session.act(lambda _: self.session.project.send_note(*to, text), failed=keep_text)

    def _mark(self) -> None:
        project, chosen = self.session.project, self._messages.iloc[self.table.selected_rows()]
        pairs = chosen[~chosen["read"]][["item", "worker"]].drop_duplicates().to_numpy().tolist()

        def mark(_: object) -> None:
            with project.change(f"Read {counted(len(pairs), 'message')}"):
                for item, worker in pairs:
                    project.mark_read(item, worker)

        self.session.act(mark)

    def _mark_all(self) -> None:
        self.session.act(lambda _: self.session.project.mark_read())


def _said(kind: str, text: str) -> str:
    text = shortened(" ".join(text.split()), _LONGEST_SHOWN)
    return text if kind == "comment" else f"Skipped: {text}" if text else "Skipped"


PAGE = InboxPage
