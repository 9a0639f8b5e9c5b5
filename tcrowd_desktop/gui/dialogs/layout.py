"""The operator's layout of an item, beside a preview of what workers will see."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QSpinBox, QWidget

from tcrowd_desktop.domain.items import Item
from tcrowd_desktop.domain.layout import FIELD_TYPES, SIZES, FieldLayout
from tcrowd_desktop.gui.dialogs.action import ActionDialog
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.basics import Text, button, clear, column, literal, panel, row, scrolling, split, tip
from tcrowd_desktop.gui.widgets.item_panel import ItemPanel

_NAME_WIDTH = 150
_ABOUT = (
    "Workers see the ticked fields, in this order. Any other field stays in the project file and in your own exports."
)


class LayoutDialog(ActionDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Item layout", "Save")
        self.fields: list[FieldLayout] = []
        self._item: Item | None = None
        self._loading, self._grid = session.executor(), QGridLayout()
        self.preview = ItemPanel(session)
        self.number = QSpinBox(minimum=1, maximum=max(len(session.snapshot.items.ids), 1))
        self.number.setAccessibleName("Item to preview")
        self.number.valueChanged.connect(self._load_item)
        editor = column(Text(_ABOUT, "muted", wrap=True), scrolling(panel(column(self._grid, None))))
        shown = column(row(Text("Preview of item", "heading"), self.number, None), self.preview)
        self.lay_out(sides := split(panel(editor), panel(shown), [500, 740]))
        sides.setSizePolicy(self.preview.sizePolicy())
        self.resize(1260, 660)
        self.ok.setEnabled(False)
        self.finished.connect(lambda: self._loading.close())
        self._loading.latest(lambda _: session.project.layout(), self._start)

    def change(self, place: int, **changes: object) -> None:
        self.fields[place] = replace(self.fields[place], **changes)  # type: ignore[arg-type]
        self._show_preview()

    def shift(self, place: int, step: int) -> None:
        self.fields.insert(place + step, self.fields.pop(place))
        self._show_fields()
        self._show_preview()
        if moved := self._grid.itemAtPosition(place + step + 1, 4 if step < 0 else 5):
            (moved.widget() or self).setFocus()

    def save(self) -> None:
        fields = list(self.fields)
        self.act(lambda _: self.session.project.set_layout(fields))

    def _start(self, fields: list[FieldLayout]) -> None:
        self.fields = fields
        self.ok.setEnabled(bool(fields))
        self._show_fields()
        self._load_item()

    def _show_fields(self) -> None:
        clear(self._grid)
        if not self.fields:
            self._grid.addWidget(Text("The items have no fields yet; import some with their content.", wrap=True))
            return
        for place, title in enumerate(("Field", "Shown as", "Size", "Beside")):
            self._grid.addWidget(Text(title, "muted"), 0, place)
        for place, field in enumerate(self.fields):
            name = self.fontMetrics().elidedText(field.name, Qt.TextElideMode.ElideMiddle, _NAME_WIDTH)
            controls: list[QWidget] = [
                self._tick(place, "visible", literal(name), f"Workers see {field.name}"),
                self._choice(place, "type", FIELD_TYPES),
                self._choice(place, "size", SIZES),
                self._tick(place, "beside", "", f"Put {field.name} beside the field before it"),
            ]
            for sign, word, step in (("↑", "up", -1), ("↓", "down", 1)):
                move = button(sign, partial(self.shift, place, step))
                move.setAccessibleName(f"Move {field.name} {word}")
                move.setAutoDefault(False)
                move.setEnabled(0 <= place + step < len(self.fields))
                controls.append(move)
            for across, control in enumerate(controls):
                self._grid.addWidget(control, place + 1, across)
        self._grid.setColumnStretch(0, 1)

    def _tick(self, place: int, attribute: str, text: str, meaning: str) -> QCheckBox:
        box = QCheckBox(text)
        box.setChecked(getattr(self.fields[place], attribute))
        box.setAccessibleName(meaning)
        box.setToolTip(tip(meaning))
        box.toggled.connect(lambda on: self.change(place, **{attribute: on}))
        return box

    def _choice(self, place: int, attribute: str, titles: Mapping[str, str]) -> QComboBox:
        box = QComboBox()
        box.addItems(list(titles.values()))
        box.setCurrentText(titles[getattr(self.fields[place], attribute)])
        box.setAccessibleName(f"The {attribute} of {self.fields[place].name}")
        box.currentIndexChanged.connect(lambda index: self.change(place, **{attribute: list(titles)[index]}))
        return box

    def _load_item(self) -> None:
        for key in self.session.snapshot.items.index[self.number.value() - 1 :][:1]:
            self._loading.latest(lambda _, key=key: self.session.project.item(key), self._adopt)  # type: ignore[misc]

    def _adopt(self, item: Item) -> None:
        self._item = item
        self._show_preview()

    def _show_preview(self) -> None:
        if self._item:
            snapshot = self.session.snapshot
            self.preview.preview(
                replace(self._item, layout=tuple(self.fields)), snapshot.questions, snapshot.settings.guidelines
            )
