"""What a new project still lacks, and the buttons that supply it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from tcrowd_desktop.domain.questions import whole_questions
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.gui.dialogs.add_items import AddItemsDialog
from tcrowd_desktop.gui.dialogs.add_workers import AddWorkersDialog
from tcrowd_desktop.gui.dialogs.choose_import import import_files, import_folder
from tcrowd_desktop.gui.dialogs.question_editor import open_question_editor
from tcrowd_desktop.gui.icons import icon
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Card, OrEmpty, Text, button, column, panel, row, set_primary

Way = Callable[[QWidget, Session], object]


@dataclass(frozen=True, eq=False)
class Step:
    title: str
    advice: str
    count: Callable[[Snapshot], int]  # it is done once this is above 0
    noun: str  # what is counted
    ways: Mapping[str, Way]  # by their buttons' texts, the usual one first

    def buttons(self, owner: QWidget, session: Session) -> list[QPushButton]:
        made = [button(text, partial(way, owner, session)) for text, way in self.ways.items()]
        for each in made:
            each.setEnabled(not session.project.read_only_reason)
        return made


def go_to(page: str) -> Way:
    return lambda _, session: session.show(page)


def _items_out(snapshot: Snapshot) -> int:
    """Once there is an answer, it only matters that this is above 0."""
    return len(snapshot.answers) or len(np.unique(snapshot.table.tasks.item(snapshot.pending.task)))


ITEMS = Step(
    "Bring in the items",
    "A spreadsheet or a folder of pictures will do, and so will answers that you already have.",
    lambda snapshot: snapshot.table.n_items,
    "item",
    {
        "Import files…": import_files,
        "Import a folder…": import_folder,
        "Type items…": lambda owner, session: AddItemsDialog(owner, session).open(),
    },
)
QUESTIONS = Step(
    "Add the questions",
    "Each is asked of every item. It can take a label, ticks, a number, text, spans or boxes.",
    lambda snapshot: len(whole_questions(snapshot.questions)),
    "question",
    {"Add a question…": open_question_editor},
)
WORKERS = Step(
    "Add the workers",
    "A name is all that each one needs.",
    lambda snapshot: len(snapshot.workers),
    "worker",
    {"Add workers…": lambda owner, session: AddWorkersDialog(owner, session).open()},
)
HAND_OUTS = Step(
    "Hand out the first items",
    "A pilot, in which everybody labels the same few items, shows early what is unclear.",
    _items_out,
    "item",
    {"Start with a pilot": go_to("Pilot"), "Hand out": go_to("Hand out")},
)
ANSWERS = Step(
    "Collect the answers",
    "Workers answer on this computer, in a browser or in a workbook.",
    lambda snapshot: len(snapshot.answers),
    "answer",
    {"Share links or packets": go_to("Share"), "Answer here": go_to("Answer")},
)
SET_UP = (ITEMS, QUESTIONS, WORKERS)
ALL = (*SET_UP, HAND_OUTS, ANSWERS)


def first_lacking(steps: tuple[Step, ...], snapshot: Snapshot) -> Step | None:
    return next((step for step in steps if not step.count(snapshot)), None)


class Guided(OrEmpty):
    """While one of the `steps` that its content rests on is lacking, it offers that step, whatever it is told."""

    def __init__(self, session: Session, steps: tuple[Step, ...], content: QWidget, *actions: QWidget) -> None:
        self._session, self._steps, self._own = session, steps, panel(row(*actions))
        super().__init__(content, self._own)
        self._offers: dict[Step, QWidget] = {}
        for step in steps:
            set_primary((buttons := step.buttons(self, session))[0], True)
            self._offers[step] = panel(row(*buttons))
            self.offers.addWidget(self._offers[step])
        self.explain("")

    def explain(self, why_empty: str) -> None:
        lacking = first_lacking(self._steps, self._session.snapshot)
        for step, offer in self._offers.items():
            offer.setVisible(step is lacking)
        self._own.setVisible(lacking is None)
        super().explain(f"{lacking.title} first. {lacking.advice}" if lacking else why_empty)


class Checklist(QWidget):
    """All the steps, up to the first answer."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._lines = {step: (QLabel(), Text("", "muted", wrap=True), step.buttons(self, session)) for step in ALL}
        self.setLayout(layout := column())
        layout.setContentsMargins(0, 0, 0, 0)
        for step, (mark, detail, buttons) in self._lines.items():
            line = row(mark, column(Text(step.title, "heading"), detail), *buttons)
            line.setStretch(1, 1)
            mark.setFixedWidth(40)
            layout.addWidget(Card(line))
        layout.addStretch()

    def refresh(self) -> None:
        snapshot = self._session.snapshot
        following, ready = first_lacking(ALL, snapshot), first_lacking(SET_UP, snapshot) is None
        for number, (step, (mark, detail, buttons)) in enumerate(self._lines.items(), 1):
            count = step.count(snapshot)
            sign = icon("mdi6.check-circle") if count else icon(f"mdi6.numeric-{number}-circle-outline", "muted")
            mark.setPixmap(sign.pixmap(28, 28))
            detail.setText(f"{counted(count, step.noun)} so far." if count else step.advice)
            set_primary(buttons[0], step is following)
            for each in buttons:
                each.setEnabled((ready or step in SET_UP) and not self._session.project.read_only_reason)
