"""Draw the pictures of the walk-through and the README again: python docs/pictures/regenerate.py"""

import os
import re
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import QSettings
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication

from tcrowd_desktop.gui import theme
from tcrowd_desktop.gui.application import prepare
from tcrowd_desktop.gui.window import MainWindow

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1]))  # the week is a test's

from tests.gui.driving import Operator  # noqa: E402
from tests.gui.week import Week  # noqa: E402


def save(operator: Operator, path: Path) -> None:
    operator.settle()
    operator.pause(700)  # the item panel is painted by another process
    operator.window.statusBar().clearMessage()
    picture = operator.window.grab()
    if dialog := operator.dialog:
        with QPainter(picture) as painter:
            painter.fillRect(picture.rect(), theme.tint("black", 0.25))
            painter.drawPixmap(picture.rect().center() - dialog.rect().center(), dialog.grab())
    small = ImageQt.fromqpixmap(picture).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1)
    small.save(path, optimize=True)


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    shown = re.findall(r"\(pictures/(.+)\)", (HERE.parent / "walkthrough.md").read_text("utf-8"))
    wanted = {Path(name).stem.removeprefix("walkthrough-"): HERE / name for name in shown}
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)  # the user's own settings stay out of it
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        prepare(app := QApplication([]))
        theme.apply(app, dark=False)
        (window := MainWindow()).show()
        try:
            for screen in Week(operator := Operator(window), Path(folder)).run():
                if screen in wanted:
                    save(operator, wanted.pop(screen))
        finally:
            window.close()
    if wanted:
        sys.exit(f"The week has no screen for {', '.join(wanted)}.")


if __name__ == "__main__":
    main()
