"""Drags that start beside the text, and double clicks."""

import pytest

from tcrowd_desktop import Question
from tests.web.test_browser import expect, saved, stored
from tests.web.test_text_fields import ENDS, LETTER, PHONE, drag, span, touch

pytestmark = pytest.mark.slow


@pytest.fixture
def spans_page(project, visit):
    project.add_items({"letter": {"text": LETTER}})
    project.add_question(Question("names", "spans", ("person", "place")))
    return visit(["letter"], ["names"])


def submit_spans(page, project):
    page.keyboard.press("Enter")
    saved(page)
    return stored(project)["letter", "names"]


def drag_between(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


@pytest.mark.parametrize("distance", [2, 10, 25])
def test_a_drag_from_left_of_a_line_marks_a_span(project, spans_page, distance):
    text_left = spans_page.locator(".spans-text").bounding_box()["x"]
    for words in ("I met", "Dear"):
        x, y = spans_page.evaluate(ENDS, words)[1]
        drag_between(spans_page, (text_left - distance, y), (x, y))
    assert submit_spans(spans_page, project) == [span("Dear"), span("I met")]


def test_a_drag_from_right_of_a_line_marks_a_span(project, spans_page):
    bounds = spans_page.locator(".spans-text").bounding_box()
    x, y = spans_page.evaluate(ENDS, "Smith")[0]
    drag_between(spans_page, (bounds["x"] + bounds["width"] + 20, y), (x, y))
    assert submit_spans(spans_page, project) == [span("Smith,")]


@pytest.mark.parametrize("context", [PHONE], indirect=True)
def test_a_touch_drag_from_left_of_a_line_marks_a_span(project, spans_page):
    x, y = spans_page.evaluate(ENDS, "I met 𠮷田 at")[1]
    touch(spans_page, (spans_page.locator(".spans-text").bounding_box()["x"] - 8, y), (x, y))
    assert submit_spans(spans_page, project) == [span("I met 𠮷田 at")]


@pytest.mark.parametrize("click_count", [2, 3])
def test_the_label_chosen_after_a_double_click_is_for_the_next_span(project, spans_page, click_count):
    spans_page.mouse.click(*spans_page.evaluate(ENDS, "Smith")[0], click_count=click_count)
    spans_page.get_by_role("radio", name="place").click()
    spans_page.mouse.dblclick(*spans_page.evaluate(ENDS, "Canada")[0])
    spans_page.keyboard.type("1")
    drag(spans_page, "office")
    assert submit_spans(spans_page, project) == [span("Smith"), span("Canada", "place"), span("office")]


@pytest.mark.parametrize("context", [PHONE], indirect=True)
def test_the_label_chosen_after_a_double_tap_is_for_the_next_span(project, spans_page):
    x, y = spans_page.evaluate(ENDS, "Smith")[0]
    session = spans_page.context.new_cdp_session(spans_page)
    for index, event_type in enumerate(["touchStart", "touchEnd"] * 2):
        points = [{"x": x, "y": y}] if event_type == "touchStart" else []
        event = {"type": event_type, "touchPoints": points, "timestamp": 1e9 + 0.06 * index}
        session.send("Input.dispatchTouchEvent", event)
    spans_page.get_by_role("radio", name="place").tap()
    assert submit_spans(spans_page, project) == [span("Smith")]


def test_a_single_click_on_a_double_clicked_word_selects_it_for_relabelling(project, spans_page):
    point = spans_page.evaluate(ENDS, "Smith")[0]
    spans_page.mouse.dblclick(*point)
    expect(spans_page.locator(".frame.selected")).to_have_count(0)
    spans_page.mouse.click(*point)
    spans_page.keyboard.type("2")
    assert submit_spans(spans_page, project) == [span("Smith", "place")]


def test_a_double_click_marks_the_whole_word_without_snapping(project, spans_page):
    spans_page.get_by_text("Whole words").click()
    spans_page.mouse.dblclick(*spans_page.evaluate(ENDS, "Smith")[0])
    assert submit_spans(spans_page, project) == [span("Smith")]
