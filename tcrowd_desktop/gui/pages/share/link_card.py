"""One worker's personal link, as text and as a QR code."""

import io

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QPixmap
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Card, Text, button, column, panel, row


class LinkCard(Card):
    def __init__(self, session: Session) -> None:
        self.code, self.address = QLabel(alignment=Qt.AlignmentFlag.AlignCenter), QLineEdit(readOnly=True)
        self.note = Text("", "muted", wrap=True)
        self.make = button("Make a link", self._make, primary=True)
        self.revoke = button("Revoke", self._revoke, tooltip="The link stops working at once. Answers stay.")
        self.copy = button("Copy", self._copy)
        open_ = button("Open", lambda: QDesktopServices.openUrl(QUrl(self.address.text())))
        self._live = panel(column(self.code, self.address, row(self.copy, open_)))
        super().__init__(self._live, self.note, self.make, self.revoke, None, heading="Link")
        self._session, self._worker = session, ""
        self.heading.setWordWrap(True)
        self.code.setAccessibleName("QR code of the link")
        self.address.setAccessibleName("Link")
        self.setFixedWidth(300)

    def show_link(self, worker: str, has_link: bool, url: str) -> None:
        """`url` is empty while the page is off."""
        self._worker = worker
        self.heading.setText(f"Link for {worker}")
        self._live.setVisible(bool(url))
        self.make.setVisible(not has_link)
        self.revoke.setVisible(has_link)
        off = "Switch on above to see the link." if has_link else "No link yet."
        self.note.setText("Whoever has it answers as this worker." if url else off)
        if url and url != self.address.text():
            self.code.setPixmap(_qr_code(url))
        self.address.setText(url)
        self.address.setCursorPosition(0)

    def _make(self) -> None:
        worker = self._worker
        self._session.act(lambda _: self._session.project.make_links([worker]))

    def _revoke(self) -> None:
        worker = self._worker
        self._session.act(lambda _: self._session.project.revoke_link(worker))

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.address.text())
        self._session.notice.emit(f"Copied the link of {self._worker}")


def _qr_code(url: str) -> QPixmap:
    import segno

    segno.make_qr(url).save(png := io.BytesIO(), kind="png", scale=4)
    pixmap = QPixmap()
    pixmap.loadFromData(png.getvalue())
    return pixmap
