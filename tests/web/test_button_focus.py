"""After a pointer click on a button, Enter saves the answer. After Tab, Enter activates the button."""

import pytest

from tcrowd_desktop import Question
from tests.web.test_boxes_field import box, near, street  # noqa: F401 (a fixture)
from tests.web.test_browser import expect, saved, shows, stored
from tests.web.test_text_fields import LETTER, drag, span

pytestmark = pytest.mark.slow


@pytest.fixture
def screen(street):  # noqa: F811
    return street()


@pytest.mark.parametrize(("button_name", "kept_count"), [("Undo", 1), ("No boxes", 0), ("Delete", 1)])
def test_enter_saves_a_box_drawn_after_a_button_click(screen, button_name, kept_count):
    screen.drag((500, 300), (600, 400))
    screen.drag((650, 300), (750, 400))
    screen.page.get_by_role("button", name=button_name).last.click()
    screen.drag((100, 100), (300, 200))
    screen.page.keyboard.press("Enter")
    assert screen.saved(by_next=False) == near(box(100, 100, 200, 100), *[box(500, 300, 100, 100)] * kept_count)


def test_enter_saves_a_box_drawn_while_tab_had_focused_a_button(screen):
    screen.page.keyboard.press("Tab")
    expect(screen.page.get_by_role("button", name="No boxes")).to_be_focused()
    screen.drag((100, 100), (300, 200))
    screen.page.keyboard.press("Enter")
    assert screen.saved(by_next=False) == near(box(100, 100, 200, 100))


@pytest.mark.parametrize("button_name", ["Zoom in", "Fit", "Switch between", "Feedback", "Skip"])
def test_enter_saves_after_a_click_on_a_button_outside_the_field(screen, button_name):
    page = screen.page
    screen.drag((100, 100), (300, 200))
    page.get_by_role("button", name=button_name).click()
    if page.locator("dialog[open]").count():
        page.keyboard.press("Escape")
    page.keyboard.press("Enter")
    assert screen.saved(by_next=False) == near(box(100, 100, 200, 100))


@pytest.mark.parametrize("key", ["Enter", "Space"])
def test_the_keyboard_activates_a_button_focused_with_tab(screen, key):
    for pressed_key in ("Tab", "Tab", key, "ArrowRight", key):
        screen.page.keyboard.press(pressed_key)
    expect(screen.page.get_by_role("button", name="Add a box")).to_be_focused()
    assert len(screen.saved()) == 2


def test_no_boxes_moves_the_keys_to_the_next_question(screen, project, visit):
    project.add_question(Question("weather", labels=("dry", "wet")))
    page = visit(["street"], ["weather"])
    page.get_by_role("button", name="No boxes").click()
    page.keyboard.type("2\n")
    saved(page)
    assert stored(project) == {("street", "cars"): [], ("street", "weather"): "wet"}


def test_enter_saves_spans_after_a_click_on_each_button(project, visit):
    project.add_items({"letter": {"text": LETTER}})
    project.add_question(Question("names", "spans", ("person", "place")))
    page = visit(["letter"], ["names"])
    drag(page, "Bank")
    for button_name in ("Undo", "Redo", "No spans", "Whole words", "Switch between"):
        page.get_by_role("button", name=button_name).click()
        assert not page.evaluate("document.activeElement.matches('button')")
    drag(page, "Smith")
    page.keyboard.press("Enter")
    saved(page)
    assert stored(project) == {("letter", "names"): [span("Smith")]}


def test_typing_continues_after_a_click_on_back_and_discard(project, visit):
    page = visit(["pet0", "pet1"], ["age"])
    page.keyboard.type("4\n")
    page.click("#back")
    page.keyboard.type("5")
    page.click("#discard")
    page.keyboard.type("6")
    page.click("#theme")
    page.keyboard.type(".5\n")
    shows(page, 1)
    saved(page)
    assert stored(project) == {("pet0", "age"): 6.5}
