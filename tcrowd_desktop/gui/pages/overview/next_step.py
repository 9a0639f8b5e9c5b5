"""One line on what the operator can do now, with its buttons."""

from collections.abc import Mapping
from functools import partial

from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.gui.dialogs.export import ExportDialog, save_report
from tcrowd_desktop.gui.first_steps import ANSWERS, Way, go_to
from tcrowd_desktop.gui.pages.overview.progress import ProjectProgress
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Card, Text, button, clear, row, stretched

_REVIEW: Mapping[str, Way] = {"Review": lambda _, session: session.show("Review", to_decide=True)}
_EXPORT: Mapping[str, Way] = {"Export…": lambda owner, session: ExportDialog(owner, session).open()}
_DELIVER: Mapping[str, Way] = {
    **_EXPORT,
    "Save report…": save_report,
    "Start the next project…": lambda _, session: session.next_project_wanted.emit(),
}


def _advice(progress: ProjectProgress) -> tuple[str, Mapping[str, Way]]:
    if progress.held:
        return f"The team has {counted(progress.held, 'item')} to answer.", {
            **ANSWERS.ways,
            "In progress": go_to("In progress"),
        }
    if progress.open_items and not progress.is_out_of_budget:
        needs = "needs" if progress.open_items == 1 else "need"
        text = f"{counted(progress.open_items, 'item')} {needs} more answers, and nobody has any to do."
        return text, {"Hand out": go_to("Hand out")}
    state = "The budget is spent." if progress.open_items else "The team has done all it can."
    if progress.to_decide:
        return f"{state} That leaves {counted(progress.to_decide, 'task')} for you to decide.", _REVIEW
    state = "The budget is spent." if progress.open_items else "Every item is settled."
    if progress.checks:
        text = f"{state} Before you deliver, measure the accuracy with about {counted(progress.checks, 'spot check')}."
        return text, {"Do spot checks": go_to("Spot checks"), **_EXPORT}
    return f"{state} No more spot checks are needed, so the results are ready to deliver.", _DELIVER


class NextStep(Card):
    def __init__(self, session: Session) -> None:
        self.message, self._buttons = Text("Working out the estimates…", "heading", wrap=True), row()
        super().__init__(stretched(row(self.message, self._buttons), 0))
        self.body.setContentsMargins(12, 6, 6, 6)
        self._session = session
        self._ways: Mapping[str, Way] = {}

    def show_progress(self, progress: ProjectProgress) -> None:
        message, ways = _advice(progress)
        self.message.setText(message)
        if ways.keys() != self._ways.keys():
            self._ways = ways
            clear(self._buttons)
            for place, (text, way) in enumerate(ways.items()):
                self._buttons.addWidget(button(text, partial(way, self, self._session), primary=not place))
