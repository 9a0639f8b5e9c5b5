import threading

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLabel

from tests.leaks import LeakCheck


def test_a_thread_a_timer_and_a_widget_are_noticed(qapp, monkeypatch):
    check, stop = LeakCheck(monkeypatch), threading.Event()
    threading.Thread(target=stop.wait, name="waiting").start()
    label = QLabel()
    QTimer(label).start(1000)
    assert check.leaks(grace=0) == ["the thread waiting", "a timer of QLabel", "the widget QLabel"]
    stop.set()
    label.deleteLater()
    assert check.leaks() == []
