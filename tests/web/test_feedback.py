"""What the operator tells a worker, on their page."""

import pytest

from tests.web.test_browser import expect, mend, saved, shows, stored


def sheet(page):
    return page.locator("dialog.sheet")


def test_guidelines_are_shown_once_between_items_and_can_be_searched(project, server, page, give):
    project.configure(guidelines="# Ears\n- Pointed: a fox\n- Floppy: a dog\n\n# Café cats\nThey purr. <i>Listen</i>")
    page.goto(server.url(give("ann", ["pet0", "pet1", "pet2"], ["kind"])))
    expect(sheet(page)).to_contain_text("They purr. <i>Listen</i>")
    for typed, left in (("floppy", "Ears\nFloppy: a dog"), ("cafe", "Café cats\n\nThey purr. <i>Listen</i>")):
        page.get_by_role("searchbox").fill(typed)
        assert sheet(page).locator(".markdown").inner_text().strip() == left
    with page.expect_response("**/seen"):
        page.get_by_role("button", name="Close").click()
    page.reload()
    shows(page, 0)
    project.describe_label("kind", "fox", definition="Red, with a white tip.")
    with page.expect_response("**/sync"):
        mend(page)
    expect(page.locator("#guide")).to_be_visible()
    expect(sheet(page)).to_have_count(0)
    page.keyboard.type("1")
    expect(sheet(page).locator(".notice")).to_contain_text("about 'kind'.")
    page.keyboard.press("Escape")
    shows(page, 1)
    page.keyboard.type("1")
    shows(page, 2)


def test_a_reply_and_an_item_that_is_asked_again_reach_the_worker(project, visit):
    page = visit(["pet0"], ["kind"])
    page.fill("#comment", "Is it a wolf?")
    page.get_by_text("dog").click()
    saved(page)
    project.send_note("ann", "pet0", "Wolves count as dogs.")
    mend(page)
    page.get_by_role("button", name="Feedback (1 new)").click()
    for text in ("Pet number 0", "You wrote: Is it a wolf?", "Wolves count as dogs."):
        expect(sheet(page)).to_contain_text(text)
    page.keyboard.press("Escape")
    expect(page.locator("#messages")).to_have_text("Feedback")
    project.ask_again(["pet0"], note="Look at the tail.")
    mend(page)
    expect(page.locator("#note")).to_contain_text("Look at the tail.")
    page.keyboard.type("3")
    expect(page.locator("#why")).to_contain_text("finished")
    assert stored(project) == {("pet0", "kind"): "fox"}


def test_the_coaching_sheet_shows_closed_mistakes_and_no_key_or_colleague(project, visit):
    for worker, kind in (("ann", "cat"), ("bob", "fox")):
        project.submit(worker, "pet3", {"kind": kind})
    project.decide("pet3", "kind", "fox", explanation="See the tail.")
    page = visit(["pet0"])
    with page.expect_response("**/feedback") as response:
        page.click("#messages")
    for text in ("Pet number 3", "You answered: cat", "The right answer: fox", "See the tail."):
        expect(sheet(page)).to_contain_text(text)
    assert "pet3" not in response.value.text() and "bob" not in response.value.text()


@pytest.mark.parametrize(("pass_mark", "ending"), [(0.5, "your answers count"), (0.9, "below the pass mark")])
def test_a_newcomer_practises_first(project, visit, pass_mark, ending):
    for item in ("pet4", "pet5"):
        project.set_gold(item, "kind", "fox", explanation="See the tail.")
    project.set_practice(["pet4", "pet5"], pass_mark)
    page = visit(["pet0"], ["kind"])
    expect(page.locator("#state")).to_contain_text("Practice")
    page.keyboard.type("1")
    expect(sheet(page)).to_contain_text("The right answer: fox")
    page.keyboard.press("Enter")
    shows(page, 5)
    page.keyboard.type("3")
    expect(sheet(page)).to_contain_text("You had 1 of 2 right")
    expect(sheet(page)).to_contain_text(ending)
    page.keyboard.press("Enter")
    expect(page.locator("#item" if pass_mark < 0.9 else "#why")).to_contain_text(
        "number 0" if pass_mark < 0.9 else "paused"
    )
    assert not stored(project)
