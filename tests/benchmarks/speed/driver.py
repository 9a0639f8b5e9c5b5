"""The window, driven from a script while its event loop runs."""

import sys
import time

from PySide6.QtCore import QEventLoop, Qt, QTimer, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from tcrowd_desktop.gui.application import prepare
from tcrowd_desktop.gui.window import MainWindow
from tests.benchmarks.speed.measuring import line


def _report(kind, context, message):
    if not message.startswith("This plugin does not support"):  # the offscreen platform, at every layout
        print(message, file=sys.stderr)


class Driver:
    def __init__(self):
        qInstallMessageHandler(_report)
        self.app = QApplication([])
        prepare(self.app)
        self.window = MainWindow()
        self.window.show()
        self.wait()

    @property
    def session(self):
        return self.window.workspace.session

    def idle(self):
        return not (self.window.opening.current or (self.window.workspace and self.session.busy))

    def wait(self, until=None):
        """Runs the event loop until `until`, or all work is done. Returns the longest gap between two of its turns,
        and the longest by the processor time that the program got in it, which other programs cannot stretch."""
        loop, clock = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        last, longest, done = _clocks(), (0.0, 0.0), False

        def tick():
            nonlocal last, longest, done
            wall, cpu = (now - before for now, before in zip(_clocks(), last, strict=True))
            longest, last = (max(longest[0], wall), max(longest[1], min(wall, cpu))), _clocks()
            was_done, done = done, (until or self.idle)()
            if was_done and done:  # the turn in between has painted
                loop.quit()

        clock.timeout.connect(tick)
        clock.start()
        loop.exec()
        clock.stop()
        return longest

    def timed(self, name, action, until=None):
        wall, cpu = _clocks()
        QTimer.singleShot(0, action)
        freeze, own = self.wait(until)
        note = f"freeze {1000 * freeze:.0f} ms, {1000 * own:.0f} on the processor"
        line(name, time.perf_counter() - wall, time.process_time() - cpu, note=note)


def _clocks():
    return time.perf_counter(), time.process_time()
