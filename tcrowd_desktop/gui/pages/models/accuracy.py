"""Each model's accuracy, its calibration, and the settled tasks that it contradicts."""

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QWidget

from tcrowd_desktop.analytics.charts.chart import Chart
from tcrowd_desktop.analytics.models import COMBINED, FIGURES, Record, model_records
from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.analytics.stats import wilson_interval
from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.domain.columns import TableColumn, percent
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.gui.selection.selected import Selected
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import OrEmpty, Text, ask_first, button, column, panel, row, split, stretched
from tcrowd_desktop.gui.widgets.chart import ChartCard
from tcrowd_desktop.gui.widgets.item_table import ItemTable
from tcrowd_desktop.gui.widgets.table import TableView

_ABOUT = f"The {COMBINED.lower()} is learned from the items' content and from any models that you import."
_EMPTY = (
    "There are no predictions yet. They are learned from the items' text or numbers once some items are answered. "
    "You can also import those of your own models."
)
_USED = "Predictions change results only once the answers have clearly borne them out."
_OFF_BY = "How far its own scores are, on average, from the share that is really right."


class AccuracyTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._executor = session, session.executor()
        self._analysis: Analysis | None = None
        self.records: list[Record] = []
        self.models, self.chart = TableView("Models"), ChartCard()
        self.models.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.tasks, self.heading = (
            ItemTable("Contradicted tasks", session, self._behind),
            Text("", "heading", wrap=True),
        )
        self.exclude = button("Exclude", self._exclude, tooltip="Keep its predictions, but do not use them.")
        self.delete = button("Delete…", self._delete)
        self.open = button("Show in Tasks", self._open, tooltip="The selected tasks, or all of these.")
        top = stretched(
            column(stretched(row(Text(_ABOUT, "muted", wrap=True), self.exclude, self.delete), 0), self.models), 1
        )
        listing = column(stretched(row(self.heading, self.tasks.actions_button(), self.open), 0), self.tasks)
        bottom = split(self.chart, panel(stretched(listing, 1)), [35, 65])
        self.content = OrEmpty(split(panel(top), bottom, [42, 58], stacked=True))
        self.setLayout(column(self.content))
        self.models.picked.connect(self._show_picked)
        self.tasks.activated.connect(self._open)
        self.content.explain("Working out the estimates…")

    @property
    def picked(self) -> Record | None:
        current = self.models.current()
        return self.records[current[0]] if current and current[0] < len(self.records) else None

    def refresh(self) -> None:
        if analysis := self._session.analysis:

            def work(_: object) -> tuple[Analysis, list[Record], pd.DataFrame]:
                records = model_records(analysis)
                return analysis, records, pd.DataFrame([each.figures for each in records], columns=FIGURES)

            self._executor.latest(work, lambda found: self._adopt(*found))

    def _adopt(self, analysis: Analysis, records: list[Record], figures: pd.DataFrame) -> None:
        self._analysis, self.records = analysis, records
        self.content.explain("" if records else _EMPTY)
        accuracy, low, high = (figures[name].to_numpy(float) for name in ("accuracy", "low", "high"))
        used = ["Excluded" if self._is_excluded(each) else "Yes" if each.counted else "Not yet" for each in records]
        self.models.show_columns(
            [
                TableColumn(
                    "Model",
                    (figures.model + " " + figures.version).str.strip().to_numpy(object) if records else accuracy,
                ),
                TableColumn("Question", figures.question.to_numpy(object)),
                TableColumn("In use", np.array(used, object), tooltip=_USED),
                TableColumn("Predictions", figures.n_predictions.to_numpy(int)),
                TableColumn("Judged on", figures.n_compared.to_numpy(int), tooltip="Items that people have answered."),
                TableColumn(
                    "Right", accuracy, percent, "How often it agrees with the result.", bar=np.nan_to_num(accuracy)
                ),
                TableColumn(
                    "Between", low, text=lambda k: "" if np.isnan(low[k]) else f"{low[k]:.0%} and {high[k]:.0%}"
                ),
                TableColumn("Scores off by", figures.calibration_error.to_numpy(float), "{:.1%}".format, _OFF_BY),
                TableColumn("Contradicts", figures.n_contradictions.to_numpy(int)),
            ]
        )
        if records and self.picked is None:
            self.models.select_rows([0])
        self._show_picked()

    def _is_excluded(self, record: Record) -> bool:
        models = self._analysis.snapshot.models if self._analysis else ()
        return any(each.excluded and (each.name, each.version) == (record.name, record.version) for each in models)

    def _show_picked(self) -> None:
        record, analysis = self.picked, self._analysis
        if record is None or analysis is None:
            return
        for each in (self.exclude, self.delete):
            each.setEnabled(record.name != COMBINED and not self._session.project.read_only_reason)
        self.exclude.setText("Include" if self._is_excluded(record) else "Exclude")
        self.chart.show_chart(_calibration(record))
        tasks, estimate, keys = record.contradicted, analysis.estimate, analysis.snapshot.items.keys
        item, question = analysis.table.tasks.split(tasks)

        def values(title: str, own: Floats) -> TableColumn:
            return TableColumn(
                title, own, text=lambda k: analysis.table.questions[question[k]].show(own[k], estimate.documents)
            )

        self.heading.setText(f"It contradicts {counted(len(tasks), 'settled task')}")
        self.open.setEnabled(len(tasks) > 0)
        self.tasks.show_columns(
            [
                TableColumn("Item", item, text=lambda k: keys[item[k]]),
                TableColumn("Question", question, text=lambda k: analysis.table.questions[question[k]].name),
                values("Settled as", estimate.value[tasks]),
                values("Predicted", record.predicted),
                TableColumn("Score", record.confidence, percent, "The model's own confidence."),
                self.tasks.text_column(keys, item),
            ]
        )

    def _behind(self, rows: Ints) -> Selected | None:
        record = self.picked
        return Selected(self._analysis.snapshot, record.contradicted[rows]) if record and self._analysis else None

    def _open(self) -> None:
        if (record := self.picked) and self._analysis and self._analysis.snapshot.epoch == self._session.snapshot.epoch:
            rows = self.tasks.selected_rows()
            self._session.show("Tasks", tasks=record.contradicted[rows] if len(rows) else record.contradicted)

    def _exclude(self) -> None:
        if record := self.picked:
            excluded = not self._is_excluded(record)
            self._session.act(lambda _: self._session.project.exclude_model(record.name, excluded, record.version))

    def _delete(self) -> None:
        if record := self.picked:
            session, name = self._session, quoted(f"{record.name} {record.version}".strip())
            text = f"Delete the model {name} with all its predictions? Edit > Undo brings it back."
            ask_first(
                self,
                "Delete",
                text,
                "Delete",
                lambda: session.act(lambda _: session.project.delete_model(record.name, record.version)),
            )


def _calibration(record: Record) -> Chart:
    score, right, count = (record.calibration[name].to_numpy(float) for name in ("score", "right", "count"))
    low, high = wilson_interval(right, count)
    return Chart(
        "Can its scores be trusted?",
        "Its score (%)",
        "Really right (%)",
        values=100 * right,
        x=100 * score,
        low=100 * low,
        high=100 * high,
        diagonal=True,
        caption="Below the line, it is surer than it should be.",
        why_empty="It gives no scores." if len(record.right) else "No task that it predicts is answered yet.",
        note=lambda k: f"{right[k]:.0%} of {count[k]:,.0f} with a score near {score[k]:.0%} are right.",
    )
