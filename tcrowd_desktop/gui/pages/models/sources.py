"""What predictions are learned from, and whether workers see them."""

from functools import partial
from pathlib import Path

import pandas as pd
from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QWidget

from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.gui.dialogs.action import ActionDialog
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Card, Text, button, clear, column, panel, row, scrolling, stretched

_PROPOSED_MODEL = "Xenova/all-MiniLM-L6-v2"
_CONTENT = (
    "Only the fields that workers see are read, on this computer. Where they tell nothing, results do not change."
)
_EMBEDDING = (
    "An embedding model knows that different words can mean the same, so it learns from fewer answers. "
    "It runs on this computer."
)
_FEATURES = (
    "Vectors that were computed elsewhere let predictions learn from pictures and sound. Give a table with the column "
    "“item” and a column per number, or a NumPy .npz file with the arrays “item” and “vector”."
)
_SUGGESTIONS = (
    "It saves most time on spans, boxes and text, but people tend to accept what they are shown. So only a task's "
    "first worker gets a suggestion, one item in five gets none, and a worker who accepts them all is flagged."
)


class EmbeddingDialog(ActionDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Embedding model", "Use this model")
        self.source = QLineEdit(session.snapshot.settings.embedding_model or _PROPOSED_MODEL)
        self.source.setAccessibleName("Model")
        about = (
            "Choose a folder with model.onnx and tokenizer.json, or type the name of such a model on Hugging Face, "
            f"which is then downloaded once. {_PROPOSED_MODEL} is for English, and takes 90 MB. "
            "Your items are not sent anywhere."
        )
        self.setMinimumWidth(520)
        self.lay_out(Text(about, wrap=True), row(self.source, button("Folder…", self._browse)))

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Embedding model"):
            self.source.setText(folder)

    def save(self) -> None:
        source = self.source.text().strip() or None
        self.act(lambda _: self.session.project.use_embedding_model(source))


class SettingsTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._executor = session, session.executor()
        self.switches = {
            "learn_from_content": QCheckBox("Learn from the items' text and numbers"),
            "suggestions": QCheckBox("Start workers' fields filled in with the prediction"),
        }
        for name, switch in self.switches.items():
            switch.clicked.connect(partial(self._switch, name))
        self.model, self.problem = Text("", wrap=True), Text("", "error", wrap=True)
        self.choose = button("Choose a model…", lambda: EmbeddingDialog(self, session).open())
        self.stop = button("Stop using it", lambda: session.act(lambda _: session.project.use_embedding_model(None)))
        self.add, self._features = button("Import vectors…", self._import), column()
        about = partial(Text, role="muted", wrap=True)
        embedding = stretched(row(self.model, self.stop, self.choose), 0)
        cards = (
            Card(self.switches["learn_from_content"], about(_CONTENT), heading="Content"),
            Card(about(_EMBEDDING), embedding, self.problem, heading="Embedding model"),
            Card(about(_FEATURES), self._features, row(None, self.add), heading="Feature vectors"),
            Card(self.switches["suggestions"], about(_SUGGESTIONS), heading="Suggestions to workers"),
        )
        self._cards = panel(column(*cards, None))
        self.setLayout(column(scrolling(self._cards)))
        session.learning.busy_changed.connect(lambda busy: self.refresh() if self.isVisible() and not busy else None)

    def refresh(self) -> None:
        settings, project = self._session.snapshot.settings, self._session.project
        self._cards.setEnabled(not project.read_only_reason)
        for name, switch in self.switches.items():
            switch.setChecked(getattr(settings, name))
        self.model.setText(f"In use: {settings.embedding_model}" if settings.embedding_model else "None is in use.")
        self.stop.setVisible(bool(settings.embedding_model))
        self.problem.setVisible(bool(self.problem.text()))
        self._executor.latest(
            lambda _: (project.features(), project.embedding_problem()), lambda found: self._adopt(*found)
        )

    def _adopt(self, features: pd.DataFrame, problem: str | None) -> None:
        self.problem.setText(problem or "")
        self.problem.setVisible(bool(problem))
        clear(self._features)
        for name, count, length in features.itertuples(index=False):
            text = Text(f"{name}: {counted(count, 'item')}, {counted(length, 'number')} each", wrap=True)
            self._features.addLayout(stretched(row(text, button("Delete", partial(self._delete, name))), 0))

    def _switch(self, name: str, *_: object) -> None:
        chosen = {name: self.switches[name].isChecked()}
        self._session.act(lambda _: self._session.project.configure(**chosen))

    def _delete(self, name: str) -> None:
        self._session.act(lambda _: self._session.project.delete_features(name))

    def _import(self) -> None:
        home, kinds = str(self._session.project.path.parent), "Vectors (*.npz *.csv *.tsv *.parquet *.jsonl *.json)"
        if name := QFileDialog.getOpenFileName(self, "Import vectors", home, kinds)[0]:
            self._session.act(lambda _: self._session.project.import_features(Path(name)))
