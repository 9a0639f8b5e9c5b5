"""Time to the start screen against a bare PySide6 window."""

import resource
import subprocess
import sys
import time

import numpy as np

from tests.benchmarks.speed.measuring import line

# Both leave at the first turn of the event loop, once painted.
_LEAVE = """
import os
from PySide6.QtWidgets import QApplication, QMainWindow
def leave(app):
    app.processEvents()
    [window.grab() for window in app.topLevelWidgets() if window.isVisible()]
    os._exit(0)
QApplication.exec = leave
"""
BARE = _LEAVE + "app = QApplication([]); window = QMainWindow(); window.resize(1280, 720); window.show(); app.exec()"
OURS = _LEAVE + "from tcrowd_desktop.cli import main; main([])"


def _seconds(script):
    """By the wall clock, and of CPU."""
    wall, cpu = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    return time.perf_counter() - wall, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu


def run(case):
    bare, ours = np.median([(_seconds(BARE), _seconds(OURS)) for _ in range(9)], axis=0)
    line("a bare window", *bare)
    line("the start screen", *ours, note="{:.2f} times by the wall clock, {:.2f} by CPU".format(*ours / bare))
