"""A field keeps its value, unsaved, while "Not applicable" is ticked or its condition is unmet."""

import pytest
from PIL import Image

from tcrowd_desktop import Question
from tests.web.test_boxes_field import SIZE, Screen, box, near
from tests.web.test_browser import expect, saved, stored
from tests.web.test_text_fields import LETTER, drag, span

pytestmark = pytest.mark.slow
LABELS = ("car", "bus")
EXPECTED_VALUES = {
    "boxes": near(box(100, 100, 200, 100)),
    "spans": [span("Bank", "car")],
    "categorical": "bus",
    "continuous": 2,
    "text": "2",
}


@pytest.fixture
def open_form(project, visit, tmp_path):
    """Opens an item with the question "kind" and a question "q" of the given kind."""

    def open_form(kind, **settings):
        Image.new("RGB", SIZE, "#9ab").save(tmp_path / "street.png")
        project.add_items({"street": {"photo": "street.png"} if kind == "boxes" else {"text": LETTER}})
        project.add_question(Question("q", kind, () if kind in ("continuous", "text") else LABELS, **settings))
        return visit(["street"], ["kind", "q"])

    return open_form


def enter_value(page, kind):
    if kind == "boxes":
        Screen(page, None).drag((100, 100), (300, 200))
    elif kind == "spans":
        drag(page, "Bank")
    else:
        page.keyboard.type("2")


def choose_pet(page, label):
    page.locator(".choice", has_text=label).click()


def open_inapplicable_form(open_form, kind):
    """Opens the form, enters a value for "q", and ticks "Not applicable" over it."""
    page = open_form(kind, optional=True)
    choose_pet(page, "dog")
    enter_value(page, kind)
    page.get_by_label("not applicable").check()
    return page


def submit_form(page, project):
    page.click("#next")
    saved(page)
    return {question: value for (_, question), value in stored(project).items()}


@pytest.mark.parametrize("kind", EXPECTED_VALUES)
def test_toggling_not_applicable_twice_restores_the_value(project, open_form, kind):
    page = open_inapplicable_form(open_form, kind)
    page.get_by_label("not applicable").uncheck()
    assert submit_form(page, project) == {"kind": "dog", "q": EXPECTED_VALUES[kind]}


def test_drawing_clears_not_applicable_and_keeps_the_earlier_boxes(project, open_form):
    page = open_form("boxes", optional=True)
    choose_pet(page, "dog")
    enter_value(page, "boxes")
    page.keyboard.press("Alt+n")
    Screen(page, project).drag((400, 300), (500, 400))
    expect(page.get_by_label("not applicable")).not_to_be_checked()
    assert submit_form(page, project)["q"] == near(box(100, 100, 200, 100), box(400, 300, 100, 100))


def test_no_boxes_clears_not_applicable(project, open_form):
    page = open_form("boxes", optional=True)
    choose_pet(page, "dog")
    page.get_by_text("No boxes").click()
    page.keyboard.press("Alt+n")
    page.get_by_text("No boxes").click()
    assert submit_form(page, project)["q"] == []


def test_not_applicable_is_saved_in_place_of_an_invalid_value(project, open_form):
    page = open_form("continuous", optional=True)
    page.keyboard.type("2abc")
    page.keyboard.press("Alt+n")
    assert submit_form(page, project) == {"kind": "dog", "q": "not applicable"}


def test_a_label_kept_under_not_applicable_meets_no_condition(project, open_form):
    project.edit_question("kind", optional=True)
    page = open_form("continuous", only_if={"kind": ["dog"]})
    page.keyboard.type("25")
    page.get_by_label("not applicable").check()
    assert submit_form(page, project) == {"kind": "not applicable"}


@pytest.mark.parametrize("kind", ["boxes", "spans"])
def test_drawing_is_impossible_while_the_condition_is_unmet(project, open_form, kind):
    page = open_form(kind, only_if={"kind": ["dog"]})
    enter_value(page, kind)
    shapes = page.locator(".boxes-view svg > *, .spans-layer > *")
    expect(shapes).to_have_count(0)
    page.keyboard.type("2")  # the key still goes to "kind"
    expect(page.get_by_role("radio", name="dog")).to_be_checked()
    page.keyboard.type("1\n")  # a label of "q"
    expect(shapes).to_have_count(0)
    expect(page.locator("#problem")).to_contain_text("'q' needs an answer")


@pytest.mark.parametrize("kind", ["boxes", "spans"])
def test_a_drawing_is_hidden_while_the_condition_is_unmet_and_returns(project, open_form, kind):
    page = open_form(kind, only_if={"kind": ["dog"]})
    choose_pet(page, "dog")
    enter_value(page, kind)
    shapes = page.locator(".boxes-view .box, .spans-layer .bar")
    choose_pet(page, "cat")
    expect(shapes).to_have_count(0)
    choose_pet(page, "dog")
    expect(shapes).to_have_count(1)
    assert submit_form(page, project) == {"kind": "dog", "q": EXPECTED_VALUES[kind]}


def reload_page(page):
    page.reload()
    page.wait_for_selector("#desk")


@pytest.mark.parametrize("kind", EXPECTED_VALUES)
def test_a_value_under_not_applicable_survives_a_reload(project, open_form, kind):
    page = open_inapplicable_form(open_form, kind)
    reload_page(page)
    expect(page.get_by_label("not applicable")).to_be_checked()
    page.get_by_label("not applicable").uncheck()
    assert submit_form(page, project) == {"kind": "dog", "q": EXPECTED_VALUES[kind]}


@pytest.mark.parametrize("kind", EXPECTED_VALUES)
def test_a_value_under_an_unmet_condition_survives_a_reload(project, open_form, kind):
    page = open_form(kind, only_if={"kind": ["dog"]})
    choose_pet(page, "dog")
    enter_value(page, kind)
    choose_pet(page, "cat")
    reload_page(page)
    choose_pet(page, "dog")
    assert submit_form(page, project) == {"kind": "dog", "q": EXPECTED_VALUES[kind]}


@pytest.mark.parametrize("is_conditional", [False, True])
def test_a_retained_value_is_never_sent(project, open_form, is_conditional):
    page = open_form("text", optional=True, only_if={"kind": ["dog"]})
    request_bodies = []
    page.on("request", lambda request: request_bodies.append(request.post_data or ""))
    choose_pet(page, "dog")
    page.keyboard.type("retained words")
    if is_conditional:
        choose_pet(page, "cat")
    else:
        page.get_by_label("not applicable").check()
    reload_page(page)
    assert submit_form(page, project) == ({"kind": "cat"} if is_conditional else {"kind": "dog", "q": "not applicable"})
    assert "retained words" not in "".join(request_bodies) + page.evaluate("JSON.stringify(localStorage)")


@pytest.mark.parametrize("kind", ["boxes", "spans"])
def test_conditional_questions_show_their_shared_field_once(project, visit, tmp_path, kind):
    Image.new("RGB", SIZE, "#9ab").save(tmp_path / "street.png")
    project.add_items({"street": {"photo": "street.png"} if kind == "boxes" else {"text": LETTER}})
    for pet in ("cat", "dog"):
        project.add_question(Question(f"{pet} parts", kind, LABELS, only_if={"kind": [pet]}))
    page = visit(["street"], ["kind", "cat parts", "dog parts"])
    copies = page.locator(".taken:visible")
    expect(copies).to_have_count(1)
    for pet in ("cat", "dog"):
        choose_pet(page, pet)
        expect(copies).to_have_count(1)
        expect(copies).to_be_in_viewport(ratio=0.99)
    page.evaluate("document.querySelector('.taken[hidden]').remove()")  # the helpers expect a single copy
    page.evaluate("new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))")
    enter_value(page, kind)
    assert submit_form(page, project) == {"kind": "dog", "dog parts": EXPECTED_VALUES[kind]}
