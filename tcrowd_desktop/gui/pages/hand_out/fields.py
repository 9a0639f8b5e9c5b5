"""A number that may be left out."""

from PySide6.QtGui import QKeyEvent, QValidator
from PySide6.QtWidgets import QDoubleSpinBox

from tcrowd_desktop.gui.widgets.basics import tip


class OptionalNumber(QDoubleSpinBox):
    """An empty box, or one step below `least`, stands for no number."""

    def __init__(
        self, name: str, blank: str, most: float, decimals: int = 0, least: float = 0, tooltip: str = ""
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tip(tooltip))
        self.setDecimals(decimals)
        self.setRange(least - 10**-decimals, most)
        self.setSpecialValueText(blank)
        self.setKeyboardTracking(False)
        self.set_number(None)

    def number(self) -> float | None:
        self.interpretText()
        return None if self.value() == self.minimum() else self.value()

    def whole_number(self) -> int | None:
        return None if (number := self.number()) is None else round(number)

    def set_number(self, number: float | None) -> None:
        self.setValue(self.minimum() if number is None else number)

    def validate(self, text: str, place: int) -> tuple[QValidator.State, str, int]:
        return super().validate(text, place) if text.strip() else (QValidator.State.Acceptable, text, place)

    def valueFromText(self, text: str) -> float:
        return super().valueFromText(text) if text.strip() else self.minimum()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.text() == self.specialValueText():
            self.lineEdit().selectAll()  # typing replaces the words, wherever the cursor is
        super().keyPressEvent(event)

    def stepBy(self, steps: int) -> None:
        if self.value() == self.minimum() and steps > 0:
            self.setValue(self.singleStep())
        else:
            super().stepBy(steps)
