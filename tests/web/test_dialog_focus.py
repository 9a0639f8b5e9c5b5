"""Typing continues in a text box after a dialog closes."""

import pytest

from tcrowd_desktop import Question
from tests.web.test_browser import expect

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("kind", ["continuous", "text"])
def test_typing_continues_after_the_guidelines_close(project, visit, kind):
    project.add_question(Question("size", kind, guidelines="Measure it."))
    page = visit(["pet0"], ["size"])
    for typed_text, expected in [("57", "57"), ("8", "578")]:
        page.click("#guide")
        page.get_by_role("button", name="Close").click()
        expect(page.locator(".sheet")).to_have_count(0)
        page.keyboard.type(typed_text)
        expect(page.locator(".field :is(input, textarea)")).to_have_value(expected)
