"""The page and the project agree, however the project changes while the page is open."""

import pytest

from tcrowd_desktop import Question
from tests.web.test_browser import cut, expect, mend, saved, shows, stored

pytestmark = pytest.mark.slow


def choose_label(page, name):
    page.locator("#fields").get_by_text(name, exact=True).click()


def mark_first_word(page):
    box = page.locator(".spans-text").bounding_box()
    page.locator(".spans-text").dblclick(position={"x": 20, "y": min(box["height"] / 2, 20)})


def confirm_replacement(page, label):
    page.get_by_role("button", name="1 item not saved").click()
    expect(page.locator("#state")).to_contain_text("answered this item differently elsewhere")
    choose_label(page, label)
    saved(page)


def test_going_back_to_a_visit_that_was_asked_again_asks_before_it_replaces(project, visit):
    page = visit(["pet0"], ["kind"])
    choose_label(page, "fox")
    saved(page)
    project.ask_again("pet0")
    mend(page)
    choose_label(page, "cat")
    saved(page)
    page.keyboard.press("Alt+b")
    page.keyboard.press("Alt+b")
    expect(page.get_by_role("radio", name="fox")).to_be_checked()
    choose_label(page, "fox")
    confirm_replacement(page, "fox")
    assert stored(project) == {("pet0", "kind"): "fox"}


def test_an_answer_from_another_device_is_replaced_only_after_asking(project, visit):
    page = visit(["pet0"], ["kind"])
    choose_label(page, "fox")
    saved(page)
    project.submit("ann", "pet0", {"kind": "cat"})
    page.keyboard.press("Alt+b")
    choose_label(page, "fox")
    confirm_replacement(page, "fox")
    assert stored(project) == {("pet0", "kind"): "fox"}


def test_an_answer_that_a_restore_took_out_is_stored_again(project, visit):
    backup = project.back_up()
    page = visit(["pet0"], ["kind"])
    choose_label(page, "fox")
    saved(page)
    project.restore(backup.path)
    page.keyboard.press("Alt+b")
    choose_label(page, "fox")
    saved(page)
    assert stored(project) == {("pet0", "kind"): "fox"}


def test_a_reply_whose_acknowledgement_was_lost_leaves_a_task_that_is_asked_again_open(project, visit):
    page = visit(["pet0"], ["kind"])
    page.route("**/sync", lambda route: (route.fetch(), route.abort()))
    choose_label(page, "fox")
    expect(page.locator("#trouble")).to_contain_text("No connection")
    project.ask_again("pet0", note="Look at the tail.")
    mend(page)
    expect(page.locator("#note")).to_contain_text("Look at the tail.")
    saved(page)
    assert not stored(project)


@pytest.mark.parametrize("reloads", [False, True])
def test_a_tick_on_the_screen_follows_a_merge(project, visit, reloads):
    project.add_question(Question("marks", "ticks", ("spots", "scar", "collar")))
    page = visit(["pet0"], ["marks"])
    choose_label(page, "scar")
    project.merge_labels("marks", "scar", into="spots")
    if reloads:
        page.reload()
        expect(page.get_by_role("checkbox", name="spots")).to_be_checked()
    page.keyboard.press("Enter")
    saved(page)
    assert stored(project) == {("pet0", "marks: spots"): "yes", ("pet0", "marks: collar"): "no"}


def test_a_waiting_tick_of_a_split_option_is_chosen_again(project, visit):
    project.add_question(Question("marks", "ticks", ("spots", "scar")))
    page = visit(["pet0"], ["marks"])
    choose_label(page, "spots")
    choose_label(page, "scar")
    project.split_label("marks", "scar", ["cut", "burn"])
    page.keyboard.press("Enter")
    page.get_by_role("button", name="1 item not saved").click()
    expect(page.locator("#state")).to_contain_text("'scar' has been removed or split")
    choose_label(page, "burn")
    page.keyboard.press("Enter")
    saved(page)
    assert [question for (_, question), value in stored(project).items() if value == "yes"] == [
        "marks: spots",
        "marks: burn",
    ]
    assert not project.queue("ann")


def test_a_span_in_a_text_that_was_edited_meanwhile_is_marked_again(project, visit):
    project.add_question(Question("names", "spans", ("person",)))
    project.edit_items("pet0", {"text": "Alice wrote"})
    page = visit(["pet0"], ["names"])
    cut(page)
    mark_first_word(page)
    page.keyboard.press("Enter")
    project.edit_items("pet0", {"text": "Roberta told Alice"})
    mend(page)
    expect(page.locator("#trouble")).to_be_hidden()
    page.get_by_role("button", name="1 item not saved").click()
    expect(page.locator("#state")).to_contain_text("has been edited since")
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_contain_text("needs an answer")
    mark_first_word(page)
    page.keyboard.press("Enter")
    saved(page)
    assert stored(project) == {("pet0", "names"): [{"start": 0, "end": 7, "label": "person"}]}


def test_a_right_answer_from_the_feedback_cannot_be_copied_in(project, visit):
    page = visit(["pet0"], ["kind"])
    choose_label(page, "cat")
    saved(page)
    project.decide("pet0", "kind", "fox")
    page.click("#messages")
    expect(page.locator("dialog.sheet")).to_contain_text("The right answer: fox")
    page.keyboard.press("Escape")
    page.keyboard.press("Alt+b")
    choose_label(page, "fox")
    page.get_by_role("button", name="1 item not saved").click()
    expect(page.locator("#state")).to_contain_text("has been shown to you")
    page.click("#discard")
    saved(page)
    assert stored(project) == {("pet0", "kind"): "cat"}


def test_a_note_is_still_there_when_feedback_is_opened_again(project, visit):
    project.submit("ann", "pet1", {"kind": "dog"}, comment="Is it a wolf?")
    project.send_note("ann", "pet1", "Wolves count as dogs.")
    page = visit(["pet0"])
    for new_count in (1, 0):
        page.click("#messages")
        expect(page.locator("dialog.sheet")).to_contain_text("Wolves count as dogs.")
        expect(page.locator(".message.new")).to_have_count(new_count)
        page.keyboard.press("Escape")
        expect(page.locator("#messages")).to_have_text("Feedback")


@pytest.mark.parametrize("auto_refill", [True, False])
def test_a_refused_answer_does_not_hold_up_the_queue(project, visit, auto_refill):
    project.configure(auto_refill=auto_refill)
    page = visit(["pet0"], ["kind"])
    shows(page, 0)
    project.delete_label("kind", "fox")
    choose_label(page, "fox")
    expect(page.locator("#unsaved")).to_have_text("1 item not saved")
    if auto_refill:
        expect(page.locator("#desk")).to_be_visible()
    else:
        expect(page.locator("#why")).to_contain_text("operator")


def test_a_script_that_the_browser_cannot_run_is_not_called_a_lost_connection(project, server, page, give):
    page.route(
        "**/kinds/labels.js*", lambda route: route.fulfill(body="new Intl.Missing();", content_type="text/javascript")
    )
    page.goto(server.url(give("ann", ["pet0"])))
    expect(page.locator("#trouble")).to_contain_text("This browser cannot run the page")


def test_a_label_that_keeps_its_name_through_a_split_is_confirmed_once(project, visit):
    page = visit(["pet0"], ["kind"])
    project.split_label("kind", "cat", ["cat", "lynx"])
    choose_label(page, "cat")
    page.get_by_role("button", name="1 item not saved").click()
    expect(page.locator("#state")).to_contain_text("'cat' has been removed or split")
    choose_label(page, "cat")
    saved(page)
    assert stored(project) == {("pet0", "kind"): "cat"}


def test_the_order_on_the_screen_is_stored_with_the_answer(project, visit):
    project.add_items({"pet0": {"first": "Reply first", "second": "Reply second"}})
    project.add_question(Question("better", labels=("first", "second"), options={"compare": True}))
    page = visit(["pet0"], ["better"])
    expected = [text.split()[-1] for text in page.locator("#item .text", has_text="Reply").all_inner_texts()]
    page.keyboard.type("1")
    saved(page)
    assert project.answers()[["value", "shown_field_order"]].to_numpy().tolist() == [[expected[0], expected]]
