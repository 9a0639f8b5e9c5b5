"""The review panel shares the fields and the focus handling of the workers' page."""

import json

import pytest

from tcrowd_desktop.web.panel import describe_item, describe_reviews

pytestmark = pytest.mark.slow


def test_enter_decides_an_estimate_with_three_decimals_after_a_button_click(project, page, server):
    project.configure(guidelines="Count the years.")
    for worker in ("ann", "bob"):
        project.submit(worker, "pet0", {"age": 1.234})
    age_question = project.snapshot().whole_question("age")[0]
    state = describe_item(project.item("pet0"), [age_question], str, "Count the years.")
    state |= {"reviews": describe_reviews(project, project.latest(), "pet0"), "verb": "Decide"}
    page.goto(f"{server.address}/web/panel.html")
    page.evaluate("(state) => panel.show(state)", state)
    page.click("#guide")
    page.keyboard.press("Escape")
    with page.expect_console_message(lambda message: "chosen" in message.text) as console_event:
        page.keyboard.press("Enter")
    assert json.loads(console_event.value.text.removeprefix("tcrowd "))["chosen"][:3] == ["pet0", "age", 1.234]
