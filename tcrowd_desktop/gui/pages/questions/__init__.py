"""Which questions and items are hard, and whether the stated confidence can be believed."""

from tcrowd_desktop.analytics.charts.chart import Selection
from tcrowd_desktop.domain.comparison import COMPARE
from tcrowd_desktop.gui import first_steps
from tcrowd_desktop.gui.dialogs.choose_import import import_files
from tcrowd_desktop.gui.dialogs.question_editor import open_question_editor
from tcrowd_desktop.gui.pages.questions.tabs import AcrossTab, ConfidenceTab, ItemsTab, LabelsTab, QuestionsTab
from tcrowd_desktop.gui.pages.questions.win_rates import WinRatesTab
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import button
from tcrowd_desktop.gui.widgets.insight_page import InsightPage, InsightTab


class QuestionsPage(InsightPage):
    title, icon = "Questions", "mdi6.help-circle-outline"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.questions, self.across = QuestionsTab(session), AcrossTab(session)
        self.items, self.confidence = ItemsTab(session), ConfidenceTab(session)
        self.labels, self.wins = LabelsTab(session), WinRatesTab(session)
        self.table, self.edit = self.questions.table, button("Edit…", self._edit)
        self.add = button("Add a question…", lambda: open_question_editor(self, session), primary=True)
        self.header.addWidget(self.edit)
        self.header.addWidget(self.add)
        tabs: dict[str, InsightTab] = {
            "Questions": self.questions,
            "Labels": self.labels,
            "Compare": self.across,
            "Items": self.items,
        }
        tabs |= {"Confidence": self.confidence, "Win rates": self.wins}
        imported = button("Import answers…", lambda: import_files(self, session))
        self.set_tabs(tabs, *first_steps.QUESTIONS.buttons(self, session), imported)
        self.add.setEnabled(not session.project.read_only_reason)
        self.table.activated.connect(self._edit)

    def refresh(self) -> None:
        asked = bool(self.session.snapshot.questions)
        self.content.explain(
            "" if asked else "There are no questions yet. Add one, or import answers that you already have."
        )
        self.edit.setEnabled(asked and self.tabs.currentWidget() is self.questions)
        compares = any(question.options.get(COMPARE) for question in self.session.snapshot.questions)
        self.tabs.setTabVisible(self.tabs.indexOf(self.wins), compares)
        self.questions.fill()
        super().refresh()

    def follow(self, behind: Selection) -> None:
        if behind.question is None:
            super().follow(behind)
        else:
            self.table.select_rows([behind.question])
            self.tabs.setCurrentWidget(self.questions)

    def _edit(self) -> None:
        if current := self.table.current():
            open_question_editor(self, self.session, self.table.source.columns[0].text_of(current[0]))


PAGE = QuestionsPage
