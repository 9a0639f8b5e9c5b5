"""Getting tasks to workers at other desks: personal links, and packets."""

from pathlib import Path
from typing import Any

import numpy as np

from tcrowd_desktop.assignment.bundles import sets_per_worker
from tcrowd_desktop.domain.columns import TableColumn
from tcrowd_desktop.domain.team import Role
from tcrowd_desktop.gui import first_steps
from tcrowd_desktop.gui.dialogs.packets import choose_packets, export_packet
from tcrowd_desktop.gui.page import Page
from tcrowd_desktop.gui.pages.share.link_card import LinkCard
from tcrowd_desktop.gui.pages.share.switch import Switch
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Card, Text, button, column, panel, row, tip
from tcrowd_desktop.gui.widgets.table import TableView

_FOLDERS_AT_ONCE = 3  # the operator allows only folders that are named on the screen


class SharePage(Page):
    title, icon = "Share", "mdi6.qrcode"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._executor, self._scanning = session.executor(), session.executor()
        self._tokens: dict[str, str] = {}
        self._names, self._open = np.zeros(0, object), np.zeros(0, int)
        self._withheld: list[Path] = []
        self._scanned_epoch, self._wanted = -1, ""
        self.switch, self.link, self.table = Switch(session), LinkCard(session), TableView("Workers")
        self.withheld = Text("", "error", wrap=True)
        self.allow = button("Let workers see them", self._allow)
        notice = row()
        notice.addWidget(self.withheld, 1)
        notice.addWidget(self.allow)
        self._notice = Card(notice)
        self._notice.hide()
        self.link_all = button("Make links for all", self._link_all)
        hand_out = button("Hand out…", lambda: session.show("Hand out", worker=self._chosen()))
        why = "The worker's open tasks as an Excel workbook, to fill in without a network."
        self.pack = button("Export a packet…", lambda: export_packet(self, session, self._chosen()), tooltip=why)
        self.take_back = button(
            "Return packets…", lambda: choose_packets(self, session), tooltip="Read filled workbooks."
        )
        team = column(self.table, row(self.link_all, hand_out, None, self.pack, self.take_back))
        self.content = first_steps.Guided(session, (first_steps.WORKERS,), panel(row(team, self.link)))
        self.body.addWidget(self.switch)
        self.body.addWidget(self._notice)
        self.body.addWidget(self.content, 1)
        self.setEnabled(not session.project.read_only_reason)  # nobody's answers could be saved
        self.table.picked.connect(self._show_link)
        self.switch.switched.connect(self._show_link)

    def select(self, worker: str = "", **_: Any) -> None:
        self._wanted = worker
        self.refresh()

    def refresh(self) -> None:
        project, snapshot = self.session.project, self.session.snapshot
        self.switch.refill.setChecked(snapshot.settings.auto_refill)
        self._executor.latest(lambda _: project.links(), self._show_team)
        if self._scanned_epoch != snapshot.epoch:
            self._scanned_epoch = snapshot.epoch
            self._scan()

    def _show_team(self, tokens: dict[str, str]) -> None:
        snapshot = self.session.snapshot
        people = np.array([worker.role is Role.PERSON for worker in snapshot.workers], bool)
        self._tokens, self._names = tokens, snapshot.worker_names[people]
        self._open = sets_per_worker(snapshot.table, snapshot.pending)[people]
        linked = np.array(["yes" if name in tokens else "no" for name in self._names], object)
        self.table.show_columns(
            [
                TableColumn("Worker", self._names),
                TableColumn("Open tasks", self._open, tooltip="Handed out, and not yet answered, skipped or overdue."),
                TableColumn("Link", linked),
            ]
        )
        wanted, self._wanted = np.flatnonzero(self._names == self._wanted), ""
        if len(wanted) or (len(self._names) and self.table.current() is None):
            self.table.select_rows(wanted if len(wanted) else [0])
        self.link_all.setEnabled("no" in linked)
        self.content.explain(
            "" if len(self._names) else "Only people get links and packets; add one on the Workers page."
        )
        self._show_link()

    def _chosen(self) -> str:
        current = self.table.current()
        return self._names[current[0]] if current else ""

    def _show_link(self) -> None:
        if current := self.table.current():
            token, server = self._tokens.get(self._chosen()), self.switch.server
            self.link.show_link(self._chosen(), token is not None, server.url(token) if server and token else "")
            self.pack.setEnabled(bool(self._open[current[0]]))

    def _link_all(self) -> None:
        names = self._names.tolist()
        self.session.act(lambda _: self.session.project.make_links(names))

    def _scan(self, _: object = None) -> None:
        self._scanning.latest(lambda _: self.session.project.withheld_folders(), self._show_withheld)

    def _show_withheld(self, folders: list[Path]) -> None:
        self._withheld = folders[:_FOLDERS_AT_ONCE]
        where = "; ".join(map(str, self._withheld))
        self.withheld.setText(
            f"Links and packets leave out the media that lie outside the project's folder, in {where}."
        )
        self.withheld.setToolTip(tip("An imported file can name any picture on this computer, so you decide."))
        self._notice.setVisible(bool(folders))

    def _allow(self) -> None:
        folders = self._withheld
        self.session.act(lambda _: self.session.project.allow_media_folders(folders), self._scan)


PAGE = SharePage
