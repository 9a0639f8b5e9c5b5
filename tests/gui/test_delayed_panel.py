"""While the item panel lags behind its page, its heading matches its content, and no value goes to another task."""

import threading
from contextlib import contextmanager

import pytest
from PySide6.QtCore import QTimer

from tcrowd_desktop import Question
from tcrowd_desktop.gui.widgets import item_panel
from tests.gui.test_models_page import truth  # noqa: F401 (a fixture)

pytestmark = pytest.mark.slow
TIMEOUT = 60  # seconds; reached only if a test fails


@pytest.fixture
def delay_panel(monkeypatch):
    """Return a context in which no item panel finishes describing an item."""
    is_released, describe_item = threading.Event(), item_panel.describe_item
    is_released.set()

    def describe_after_release(*args, **kwargs):
        assert is_released.wait(TIMEOUT)
        return describe_item(*args, **kwargs)

    @contextmanager
    def delay():
        is_released.clear()
        try:
            yield
        finally:
            is_released.set()

    monkeypatch.setattr(item_panel, "describe_item", describe_after_release)
    return delay


@pytest.fixture
def answered(project, show):
    project.pilot([f"pet{index}" for index in range(3)])
    for index in range(3):
        for worker, kind in (("ann", "cat"), ("bob", "dog"), ("cy", "fox")):
            project.submit(worker, f"pet{index}", {"kind": kind, "age": 3}, comment="unclear" * (worker == "ann"))
    show(project)
    return project


def assert_screen_shows(operator, panel, item):
    assert operator.js(panel, "document.querySelector('#heading').innerText").startswith(item)
    assert f"Pet number {item.removeprefix('pet')}" in operator.js(panel, "document.querySelector('#item').innerText")


def enter_value(operator, panel, keys):
    """Type `keys`, and wait until the panel has handled the page's message."""
    messages = []
    panel.told.connect(lambda message: messages.append(message))
    operator.type(panel, keys)
    operator.wait(lambda: any("chosen" in message for message in messages))
    operator.js(panel, "true")


def get_known_items(project):
    snapshot = project.snapshot()
    tasks = [*snapshot.table.known.task, *snapshot.table.spot_checks.task, *snapshot.unchecked_tasks]
    return [snapshot.items.keys[snapshot.table.tasks.item(task)] for task in tasks]


def test_review_drops_a_key_until_the_next_task_is_on_the_screen(answered, operator, delay_panel):
    page = operator.visit("Review")
    panel, first = page.detail.panel, page.task[0]
    operator.read(panel, first)
    with delay_panel():
        page.skip.click()
        second = page.task[0]
        enter_value(operator, panel, "2")
        assert_screen_shows(operator, panel, first)
        assert operator.js(panel, "document.body.classList.contains('pending')")
    operator.read(panel, second)
    assert_screen_shows(operator, panel, second)
    assert not operator.js(panel, "document.body.classList.contains('pending')")
    assert get_known_items(answered) == []
    enter_value(operator, panel, "2")
    operator.settle()
    assert get_known_items(answered) == [second]


def test_spot_checks_accept_a_value_after_returning_to_a_task_that_never_left_the_screen(
    answered, operator, delay_panel
):
    page = operator.visit("Spot checks")
    page.select("kind")
    operator.settle()
    operator.read(page.panel, first := page.task[0])
    with delay_panel():
        enter_value(operator, page.panel, "1")
        page.cannot_tell.click()  # the next task is not on the screen, so this does nothing
        assert_screen_shows(operator, page.panel, first)
        page.back.click()
    operator.read(page.panel, first)
    enter_value(operator, page.panel, "2")
    operator.settle()
    assert get_known_items(answered) == [first]
    assert answered.snapshot().table.spot_checks.value.tolist() == [1]


def test_prediction_checks_drop_input_until_the_next_task_is_on_the_screen(truth, operator, delay_panel):  # noqa: F811
    page = operator.visit("Models")
    page.tabs.setCurrentWidget(tab := page.accepting)
    operator.settle()
    operator.read(tab.panel, first := tab.task[0])
    with delay_panel():
        enter_value(operator, tab.panel, "1")
        enter_value(operator, tab.panel, "2")
        tab.cannot_tell.click()
        assert operator.js(tab.panel, "document.querySelector('#heading').innerText").startswith(f"{first}:")
    operator.settle()
    assert get_known_items(operator.project) == [first]
    assert operator.project.snapshot().table.spot_checks.value.tolist() == [0]


@pytest.mark.parametrize("title", ["Tasks", "Inbox", "Pilot"])
def test_a_decision_and_its_explanation_go_to_the_item_on_the_screen(answered, operator, delay_panel, title):
    page = operator.visit(title)
    if title == "Pilot":
        page.tabs.setCurrentWidget(page.disputed)
    table = getattr(page, {"Tasks": "grid", "Inbox": "table", "Pilot": "disputed"}[title])
    card, rows = page.detail, table.source.rows
    table.select_rows(rows[:1])
    operator.settle()
    operator.wait(lambda: card.panel.is_current)
    first, decisions = card.panel.item, []
    answered.decide = lambda *arguments: decisions.append(arguments)
    card.why.setText("It barks")
    with delay_panel():
        table.select_rows(rows[1:2])
        assert not card.panel.is_current
        enter_value(operator, card.panel, "2\n")
        assert_screen_shows(operator, card.panel, first)
        card.why.setText("Still about the first item")
    operator.settle()
    operator.wait(lambda: card.panel.is_current)
    assert decisions == [(first, "kind", "dog", "It barks")]
    assert (card.panel.item != first, card.why.text()) == (True, "")


def test_a_value_for_many_items_is_not_stored_under_a_newly_selected_question(answered, operator, delay_panel):
    answered.add_question(Question("second kind", labels=("cat", "dog", "fox")))
    operator.settle()
    operator.visit("Tasks").grid.select_rows([3, 4])
    dialog = operator.act("Decide")
    dialog.source.setCurrentIndex(1)
    operator.read(dialog.panel, "pet3")
    with delay_panel():
        dialog.question.setCurrentText("second kind")
        messages = []
        dialog.panel.chosen.connect(lambda *choice: messages.append(choice))
        operator.js(dialog.panel, "(document.querySelector('#fields input').click(), panel.choose())")
        operator.wait(lambda: messages)
    operator.settle()
    assert get_known_items(answered) == []


def test_repeated_requests_for_a_task_do_not_keep_it_off_the_screen(answered, operator):
    page = operator.visit("Review")
    panel = page.detail.panel
    operator.read(panel, page.task[0])
    timer = QTimer(interval=0, timeout=lambda: panel.show_item("pet5"))  # as a stream of analyses does under load
    timer.start()
    try:
        operator.wait(lambda: panel.item == "pet5")
    finally:
        timer.stop()
    assert panel.is_current
