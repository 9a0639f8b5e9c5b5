"""The page never loses an answer, and never claims one that it has not saved."""

import time

import pytest

from tcrowd_desktop import Question
from tcrowd_desktop.web.server import Server

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect


def stored(project):
    return {(row.item, row.question): row.value for row in project.answers().itertuples()}


def saved(page):
    expect(page.locator("#status")).to_have_text("All saved")


def shows(page, number):
    expect(page.locator("#item .text")).to_have_text(f"Pet number {number}")


def cut(page):
    page.route("**/sync", lambda route: route.abort())


def mend(page):
    page.unroute_all(behavior="wait")
    page.evaluate("dispatchEvent(new Event('online'))")


def reasons(project):
    return [reason for (reason,) in project.file.db.execute("SELECT DISTINCT reason FROM skip")]


@pytest.fixture
def price(project):
    project.add_question(Question("price", "continuous", unit="USD"))


def test_labelling_by_keyboard_outlives_the_server(project, server, visit):
    project.add_items({"pet0": {"text": "<script>alert(1)</script> <b>bold</b>"}})
    page = visit(["pet0", "pet1", "pet2", "pet3"])
    url = page.url
    expect(page.locator("#item .text")).to_have_text("<script>alert(1)</script> <b>bold</b>")
    page.keyboard.type("244")
    expect(page.locator(".field .error:visible")).to_contain_text("from 0 to 30")
    page.keyboard.press("Backspace")
    page.keyboard.press("Enter")
    saved(page)

    server.stop()
    page.keyboard.type("11,5\n37\n")
    page.keyboard.press("Alt+b")
    page.keyboard.type("2\n19")
    expect(page.locator("#trouble")).to_contain_text("No connection")
    expect(page.locator("#unsaved")).to_have_text("2 items not saved")
    page.goto("about:blank")
    assert len(stored(project)) == 2

    with Server(project, port=server.port):
        page.goto(url)
        saved(page)
        shows(page, 3)
        page.keyboard.press("Enter")  # what was typed on the last item is still there
        expect(page.locator("#why")).to_contain_text("finished")
        expect(page.locator("#pace")).to_contain_text("4 today")
    assert [stored(project)[f"pet{n}", q] for n in range(4) for q in ("kind", "age")] == [
        *("dog", 4, "cat", 1.5),
        *("dog", 7, "cat", 9),
    ]
    assert (project.snapshot().seconds > 0).all()


def test_a_refused_answer_is_named_in_the_header_and_never_jumps_in(project, visit):
    page = visit(["pet0", "pet1"], ["age"])
    cut(page)
    page.keyboard.type("25\n1")
    project.edit_question("age", high=20)
    mend(page)
    expect(page.locator("#trouble")).to_be_hidden()
    page.wait_for_function("() => Object.values(localStorage).some((text) => text.includes('outside the range'))")
    expect(page.locator("#unsaved")).to_have_text("1 item not saved")
    shows(page, 1)
    page.keyboard.type("2\n")
    page.click("#unsaved")
    shows(page, 0)
    expect(page.locator("#state")).to_contain_text("outside the range")
    page.keyboard.type("15\n")
    saved(page)
    assert stored(project) == {("pet0", "age"): 15, ("pet1", "age"): 12}


def test_a_failing_disk_is_named_and_the_answer_is_saved_once_it_works(project, visit):
    page = visit(["pet0", "pet1"])
    with project.locked():
        project.file.db.execute("PRAGMA query_only = ON")
    page.keyboard.type("27\n")
    expect(page.locator("#trouble")).to_contain_text("read-only")
    page.get_by_role("button", name="1 item not saved").click()
    expect(page.get_by_role("textbox", name="age")).to_have_value("7")
    with project.locked():
        project.file.db.execute("PRAGMA query_only = OFF")
    saved(page)
    assert stored(project) == {("pet0", "kind"): "dog", ("pet0", "age"): 7}


def test_a_doubtful_comma_is_questioned_while_typing(project, price, visit):
    page = visit(["pet0", "pet1"], ["price"])
    page.route("**/sync", lambda route: (time.sleep(0.3), route.continue_()))
    page.keyboard.type("1,201")
    expect(page.locator(".field .error")).to_contain_text("may mean 1201 or 1.201")
    page.keyboard.press("Enter")
    shows(page, 0)
    page.keyboard.type("$1201\n1202\n")
    saved(page)
    assert list(stored(project).values()) == [1201, 1202]
    mend(page)


def test_an_item_that_comes_twice_keeps_both_visits(project, context, visit, give):
    page = visit(["pet0"], ["kind"])
    page.keyboard.type("1")
    saved(page)
    give("ann", ["pet0"], ["age"])
    mend(page)
    expect(page.get_by_role("textbox", name="age")).to_be_visible()
    cut(page)
    page.keyboard.press("Alt+b")
    page.keyboard.type("35\n")
    expect(page.locator("#unsaved")).to_have_text("2 items not saved")
    url = page.url
    page.close()
    (page := context.new_page()).goto(url)
    saved(page)
    assert stored(project) == {("pet0", "kind"): "fox", ("pet0", "age"): 5}


def test_changes_made_after_going_back_are_kept_even_after_a_reload(project, visit):
    page = visit(["pet0", "pet1", "pet2"])
    page.keyboard.press("Alt+s")
    page.keyboard.type("1")
    page.keyboard.type("24\n")
    saved(page)
    page.reload()
    shows(page, 2)
    page.keyboard.press("Alt+b")
    shows(page, 1)
    page.keyboard.type("3")
    expect(page.locator("#unsaved")).to_be_visible()
    page.keyboard.press("Alt+b")
    shows(page, 0)
    page.keyboard.press("Alt+s")
    page.keyboard.type("3")
    page.keyboard.press("Alt+b")
    page.keyboard.press("Alt+b")
    page.fill("#comment", "a ferret")
    page.keyboard.press("Enter")
    saved(page)
    assert stored(project) == {("pet1", "kind"): "fox", ("pet1", "age"): 4}
    assert reasons(project) == ["No label fits: a ferret"]


def test_an_unfinished_correction_is_not_called_saved(project, visit):
    page = visit(["pet0", "pet1", "pet2"], ["age"])
    page.keyboard.type("1\n2\n")
    page.keyboard.press("Alt+b")
    page.keyboard.type("99")
    page.keyboard.press("Alt+b")
    page.get_by_role("button", name="1 item not saved").click()
    page.get_by_role("button", name="Discard it").click()
    expect(page.get_by_role("textbox", name="age")).to_have_value("2")
    saved(page)


def test_a_waiting_answer_follows_renamed_and_merged_labels_and_questions(project, visit):
    project.add_question(Question("stars", "ordinal", ("1", "2", "3")))
    project.add_question(Question("marks", "ticks", ("spots", "scar")))
    page = visit(["pet0", "pet1"], ["kind", "stars", "marks"])
    cut(page)
    page.keyboard.type("321\n")
    for old, new in ("10", "21", "32"):
        project.rename_label("stars", old, new)
    project.merge_labels("kind", "fox", "dog")
    project.edit_question("kind", name="species")
    project.rename_label("marks", "spots", "dots")
    mend(page)
    saved(page)
    assert list(stored(project).values()) == ["dog", "1", "yes", "no"]
    page.keyboard.press("Alt+b")
    expect(page.get_by_role("radio", name="1", exact=True)).to_be_checked()
    expect(page.get_by_role("checkbox", name="dots")).to_be_checked()


def test_a_revoked_link_stops_the_page_and_the_new_link_sends_what_was_typed(project, server, visit):
    page = visit(["pet0", "pet1"])
    cut(page)
    page.keyboard.type("27\n35")
    project.revoke_link("ann")
    mend(page)
    expect(page.locator("#why")).to_contain_text("no longer works")
    expect(page.locator("#desk")).to_be_hidden()
    page.goto(server.url(project.make_links(["ann"])["ann"]))
    shows(page, 1)
    page.keyboard.press("Enter")
    saved(page)
    assert list(stored(project).values()) == ["dog", 7, "fox", 5]


def test_a_reply_whose_confirmation_is_lost_is_stored_once_and_can_be_corrected(project, visit):
    page = visit(["pet0", "pet1"], ["kind"])
    page.route("**/sync", lambda route: (route.fetch(), route.abort()))
    page.keyboard.type("1")
    expect(page.locator("#trouble")).to_be_visible()
    page.keyboard.press("Alt+b")
    page.keyboard.type("3")
    mend(page)
    saved(page)
    assert stored(project) == {("pet0", "kind"): "fox"}
    assert project.history()["action"].str.startswith("Gave").sum() == 2


def test_what_a_merged_worker_typed_is_sent_by_their_new_link_and_by_no_other(project, server, visit):
    page = visit(["pet0", "pet1"])
    cut(page)
    page.keyboard.type("27\n")
    project.merge_workers("ann", "bob")
    mend(page)
    links = project.make_links(["bob", "cy"])
    page.goto(server.url(links["cy"]))
    expect(page.locator("#why")).to_contain_text("Nothing has been handed out")
    expect(page.locator("#back-from-end")).to_be_hidden()
    page.goto(server.url(links["bob"]))
    saved(page)
    assert project.answers()[["worker", "value"]].to_numpy().tolist() == [["bob", "dog"], ["bob", 7]]


def test_waiting_spans_follow_swapped_labels(project, visit):
    project.add_question(Question("names", "spans", ("thing", "count")))
    page = visit(["pet0", "pet1"], ["names"])
    cut(page)
    page.locator(".taken").get_by_text("Pet").first.click(position={"x": 5, "y": 12}, click_count=2)
    page.click("#next")
    expect(page.locator("#unsaved")).to_be_visible()
    for old, new in (("thing", "spare"), ("count", "thing"), ("spare", "count")):
        project.rename_label("names", old, new)
    mend(page)
    saved(page)
    assert stored(project)["pet0", "names"] == [{"start": 0, "end": 3, "label": "count"}]


def test_the_page_waits_while_its_project_is_not_shared(project, server, visit):
    page = visit(["pet0", "pet1"])
    server.access.withdraw(project)
    page.keyboard.type("27\n")
    expect(page.locator("#why")).to_contain_text("no longer works")
    server.access.share(project)
    mend(page)
    saved(page)
    assert list(stored(project).values()) == ["dog", 7]


def test_a_second_tab_takes_over_from_the_first(project, context, visit):
    first = visit(["pet0", "pet1"])
    cut(first)
    first.keyboard.type("27\n")
    (second := context.new_page()).goto(first.url)
    expect(first.locator("#why")).to_contain_text("another tab")
    saved(second)
    assert list(stored(project).values()) == ["dog", 7]
