"""Every flag, and the answers that show it."""

from PySide6.QtCore import Signal

from tcrowd_desktop.analytics import tables
from tcrowd_desktop.analytics.charts.chart import Selection
from tcrowd_desktop.analytics.flags.flag import Flag
from tcrowd_desktop.domain.columns import TableColumn
from tcrowd_desktop.gui.pages.workers.answers import AnswerList, Listed
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import OrEmpty, split
from tcrowd_desktop.gui.widgets.insight_page import InsightTab
from tcrowd_desktop.gui.widgets.table import TableView

_NONE = (
    "Nobody is flagged. A flag needs clear evidence, from gold or from other workers' answers to the same tasks, "
    "of a fault such as guessing, favouring one answer, a rating bias, haste, a wrong unit or copying."
)


class FlagsTab(InsightTab):
    worker_picked = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table, self.answers, self._evidence_executor = TableView("Flags"), AnswerList(session), session.executor()
        self.content = OrEmpty(split(self.table, self.answers, [220, 360], stacked=True))
        self.content.explain("Working it out…")
        self._flags: list[Flag] = []
        self._wanted: int | None = None
        self.lay_out(self.content)
        self.table.picked.connect(self._show_evidence)
        self.table.activated.connect(self._open)
        self.answers.chosen.connect(self.choose)

    def pick(self, worker: int) -> None:
        """Select this worker's first flag at the next refresh."""
        self._wanted = worker

    def refresh(self) -> None:
        self.compute(lambda insight, _: (insight.diagnostics.flags, tables.flag_columns(insight)), self._show)

    def _selected(self) -> Flag | None:
        current = self.table.current()
        return self._flags[current[0]] if current and self.current else None

    def _show(self, found: tuple[list[Flag], list[TableColumn]]) -> None:
        earlier, wanted = self._selected(), self._wanted
        (self._flags, columns), self._wanted = found, None
        self.content.explain("" if self._flags else _NONE)
        self.table.blockSignals(True)
        self.table.show_columns(columns)
        same = [k for k, flag in enumerate(self._flags) if flag.worker == wanted]
        same += [k for k, flag in enumerate(self._flags) if _same(flag, earlier)]
        self.table.select_rows(same[:1] or self.table.source.rows[:1])
        self.table.blockSignals(False)
        self._show_evidence()

    def _show_evidence(self) -> None:
        flag, insight = self._selected(), self.current
        if flag and insight:
            heading = f"{insight.snapshot.worker_names[flag.worker]}: {insight.flag_title(flag)}. {flag.reason}"
            self._evidence_executor.latest(
                lambda _: Listed(insight, flag.rows),
                lambda listed: self.answers.show_answers(listed, heading, heading),
            )
            if self.isVisible():
                self.worker_picked.emit(flag.worker)

    def _open(self) -> None:
        if (flag := self._selected()) and flag.question is not None and (insight := self.current):
            self.choose(Selection(insight.tasks_of(flag.rows), [flag.worker], int(insight.whole.of[flag.question])))


def _same(one: Flag, other: Flag | None) -> bool:
    return other is not None and all(
        getattr(one, name) == getattr(other, name) for name in ("worker", "name", "question", "partner")
    )
