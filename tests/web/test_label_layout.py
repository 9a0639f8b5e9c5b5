"""A label's button is wide enough for its longest word."""

import pytest

from tcrowd_desktop import Question

pytestmark = pytest.mark.slow

COUNT_LINES = """(elements) => elements.map((element) => {
  const range = document.createRange();
  range.selectNodeContents(element.firstChild);
  return range.getClientRects().length;
})"""


@pytest.mark.parametrize("longest_label", ["pentagon", "WOMAN", "Mammographieaufnahme", "五角形の図形"])
def test_no_word_is_broken_at_any_viewport_width(project, visit, longest_label):
    project.add_question(Question("shape", labels=(longest_label, "dot", "arc", "line", "star", "oval")))
    page = visit(["pet0"], ["shape"])
    for width in range(360, 1500, 40):  # below that, the longest word exceeds a whole row
        page.set_viewport_size({"width": width, "height": 720})
        assert page.locator(".choice-text").evaluate_all(COUNT_LINES) == [1] * 6, width
