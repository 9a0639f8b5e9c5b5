"""The form that says what to simulate."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QSpinBox, QWidget

from tcrowd_desktop.assignment.policies import DEFAULT_POLICY, POLICIES
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Card, Text, column, literal, panel, tip
from tcrowd_desktop.inference.methods import DEFAULT_METHOD, METHODS
from tcrowd_desktop.project import simulating
from tcrowd_desktop.project.simulating import Subject
from tcrowd_desktop.simulation.crowds import MOST_GENERATED_TASKS, MOST_QUESTIONS, MOST_WORKERS, Generated
from tcrowd_desktop.simulation.race import FIXED_OVERLAP, MOST_ANSWERS, MOST_REPEATS, Entrant, Rules

TEAM, REPLAY, GENERATED = "A model of this team", "A replay of its answers", "A generated table"
Request = Callable[[], tuple[Subject, Rules]]


def _form(*fields: tuple[str, QWidget, str]) -> QWidget:
    layout = QFormLayout(verticalSpacing=4)
    for name, field, tooltip in fields:
        field.setAccessibleName(name)
        field.setToolTip(tip(tooltip))
        layout.addRow(Text(name), field)
    return panel(layout)


def _percent(share: float) -> QSpinBox:
    return QSpinBox(maximum=100, value=round(100 * share), singleStep=10, suffix="%")


class Setup(Card):
    def __init__(self, session: Session) -> None:
        self._session, self._touched, usual = session, False, Generated()
        self.source, self.method = QComboBox(), QComboBox()
        self.source.addItems([TEAM, REPLAY, GENERATED])
        self.source.setAccessibleName("What to simulate")
        self.items = QSpinBox(minimum=2, maximum=MOST_GENERATED_TASKS, value=usual.n_items)
        self.questions = QSpinBox(minimum=1, maximum=MOST_QUESTIONS, value=usual.n_questions)
        self.workers = QSpinBox(minimum=2, maximum=MOST_WORKERS, value=usual.n_workers)
        self.categorical, self.noise = _percent(usual.share_categorical), _percent(usual.noise)
        self.difficulty = QDoubleSpinBox(minimum=0.1, maximum=10, value=usual.difficulty, decimals=1, singleStep=0.5)
        self._table = _form(
            ("Items", self.items, ""),
            ("Questions", self.questions, ""),
            ("With labels", self.categorical, "The share of the questions that take labels; the others take numbers."),
            ("Workers", self.workers, ""),
            ("Difficulty", self.difficulty, "At 2, answers vary twice as much as at 1."),
            ("Added noise", self.noise, "The share of answers that get a random label or a large error."),
        )

        self.policies = {name: QCheckBox(literal(policy.title)) for name, policy in POLICIES.items()}
        for name, box in self.policies.items():
            box.setToolTip(tip(POLICIES[name].summary))
        self.policies[session.snapshot.settings.policy or DEFAULT_POLICY].setChecked(True)
        for name, method in METHODS.items():
            self.method.addItem(method.title, name)
        self._in_use = ""
        self.method.setAccessibleName("Method")
        self.method.setToolTip(tip("The inference method that the ticked policies run with."))
        self.baseline = QCheckBox("Fixed overlap")
        self.baseline.setChecked(True)
        self.baseline.setToolTip(tip("The usual way: equal answers on all tasks, majority vote and the median."))
        self.answers = QSpinBox(minimum=2, maximum=MOST_ANSWERS, value=Rules.most_answers, suffix=" per task")
        self.repeats = QSpinBox(minimum=1, maximum=MOST_REPEATS, value=Rules.repeats)
        self.seed = QSpinBox(maximum=999_999)
        rules = _form(
            ("Answers up to", self.answers, "The average at which the simulation stops."),
            ("Repeats", self.repeats, "More repeats give a steadier result, and take longer."),
            ("Seed", self.seed, "The same seed gives the same result."),
        )
        ticks = column(*self.policies.values(), self.baseline)
        ticks.setSpacing(2)
        parts = (
            self.source,
            self._table,
            Text("Policies", "heading"),
            ticks,
            Text("Method", "heading"),
            self.method,
            rules,
        )
        super().__init__(*parts, None, heading="Simulate")
        self.body.setSpacing(4)
        self.source.currentTextChanged.connect(self._show_table)
        self.source.activated.connect(self._chosen)
        self._show_table()

    def refresh(self) -> None:
        """Follow the project's method. Until the operator chooses, offer its team once that has shown something."""
        if (in_use := self._session.snapshot.settings.method or DEFAULT_METHOD) != self._in_use:
            self._in_use = in_use
            self.method.setCurrentIndex(self.method.findData(in_use))
        if not self._touched and self.isEnabled() and (analysis := self._session.analysis):
            self.source.setCurrentText(TEAM if simulating.has_overlap(analysis) else GENERATED)

    def request(self) -> Request:
        """The form as it stands. Call the result in the background: it may be slow, or refuse."""
        self._chosen()
        project, source, seed = self._session.project, self.source.currentText(), self.seed.value()
        generated = partial(
            Generated,
            n_items=self.items.value(),
            n_questions=self.questions.value(),
            share_categorical=self.categorical.value() / 100,
            difficulty=self.difficulty.value(),
            n_workers=self.workers.value(),
            noise=self.noise.value() / 100,
        )
        method = self.method.currentData()
        entrants = [Entrant(name, method) for name, box in self.policies.items() if box.isChecked()]
        entrants += [FIXED_OVERLAP] * self.baseline.isChecked()
        limits = (self.answers.value(), self.repeats.value(), seed)

        def prepare() -> tuple[Subject, Rules]:
            rules = Rules(entrants, *limits)
            if source == GENERATED:
                return simulating.generated(generated()), rules
            make = simulating.replay if source == REPLAY else simulating.team_model
            return make(project.latest(), seed), rules

        return prepare

    def _chosen(self) -> None:
        self._touched = True

    def _show_table(self) -> None:
        self._table.setVisible(self.source.currentText() == GENERATED)
