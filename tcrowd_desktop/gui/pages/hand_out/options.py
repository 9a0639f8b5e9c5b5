"""The choices of a hand-out that most teams never change."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout

from tcrowd_desktop.assignment.greedy import Objective
from tcrowd_desktop.assignment.policies import DEFAULT_POLICY, POLICIES
from tcrowd_desktop.gui.pages.hand_out.fields import OptionalNumber
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Card, Text, choice, tip

_AIMS = {
    Objective.INFORMATION.value: "Learn the most",
    Objective.MEAN_ERROR.value: "Leave the fewest errors",
    Objective.WORST_ERROR.value: "Worst task first",
}


class Options(Card):
    changed = Signal()  # the plan is to be made again

    def __init__(self, session: Session) -> None:
        super().__init__(grid := QGridLayout())
        self._session = session
        self.aim = choice("Aim", _AIMS)
        self.aim.setToolTip(tip("What the work is chosen for. Learning the most suits nearly all projects."))
        within = "For this hand-out. What is left of the project's budget applies as well."
        self.answers = OptionalNumber("Most answers", "No limit", 99_999_999, least=1, tooltip=within)
        self.answers.setSingleStep(100)
        self.money = OptionalNumber("Most money", "No limit", 9_999_999, decimals=2, tooltip=within)
        self.money.setSingleStep(10)
        self.policy = choice("Refills choose by", {name: policy.title for name, policy in POLICIES.items()})
        for place, policy in enumerate(POLICIES.values()):
            self.policy.setItemData(place, tip(policy.summary), Qt.ItemDataRole.ToolTipRole)
        self.policy.setToolTip(tip("For workers who get more by themselves when they run out, and for scripts."))
        self.bundle = QCheckBox("Refills keep an item's questions together")
        for place, field in enumerate((self.aim, self.answers, self.money, self.policy)):
            line, at = divmod(place, 3)
            grid.addWidget(Text(field.accessibleName()), line, 2 * at)
            grid.addWidget(field, line, 2 * at + 1)
        grid.addWidget(self.bundle, 1, 2, 1, 4)
        grid.setColumnStretch(6, 1)
        for signal in (self.aim.currentIndexChanged, self.answers.valueChanged, self.money.valueChanged):
            signal.connect(self.changed)
        self.policy.activated.connect(lambda _: self.configure(policy=self.policy.currentData()))
        self.bundle.clicked.connect(lambda: self.configure(bundle=self.bundle.isChecked()))
        for setting in (self.policy, self.bundle):
            setting.setEnabled(not session.project.read_only_reason)

    def show_settings(self) -> None:
        settings = self._session.snapshot.settings
        with QSignalBlocker(self.policy):
            self.policy.setCurrentIndex(self.policy.findData(settings.policy or DEFAULT_POLICY))
        self.bundle.setChecked(settings.bundle)

    def configure(self, **values: object) -> None:
        self._session.act(lambda _: self._session.project.configure(**values))
